//! What an index holds. Every range is a byte range of its source.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::row::{Cells, Row};
use crate::disk::Source;
use crate::report::Location;
use crate::text::link::Target;
use crate::workflows::board::cell;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::lane::Area;

#[derive(Debug)]
pub struct Index {
    pub source: Source,
    pub contents: Contents,
}

#[derive(Debug, Default)]
pub struct Contents {
    pub sections: Vec<Section>,
    /// The tables that have an `ID` column.
    pub tables: Vec<Table>,
    pub rows: Vec<Row>,
    pub citations: Vec<Citation>,
    pub mentions: Mentions,
}

/// From one `#` or `##` heading to the next.
#[derive(Debug)]
pub struct Section {
    pub area: Area,
    /// After its last line that is not blank or a closing rule.
    pub end: usize,
    /// Whole lines such as `*(none yet)*`.
    pub empty_marks: Vec<Range<usize>>,
}

#[derive(Debug)]
pub struct Table {
    pub area: Area,
    pub columns: Vec<Column>,
    /// The place of each column that has a role.
    pub places: BTreeMap<Role, usize>,
    pub indent: String,
    /// The whole lines under the delimiter, up to the first blank one.
    pub body: Range<usize>,
    pub placeholders: Vec<Range<usize>>,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// As the header spells it.
    pub name: String,
    /// Folded, for matching.
    pub key: String,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Id,
    Title,
    Priority,
    Status,
    Closed,
    Detail,
    WaitingOn,
    Other,
}

impl Column {
    /// Of two columns with one name, only the first has a role.
    pub fn named(names: &[&str]) -> Vec<Self> {
        let mut roles = vec![
            ("id", Role::Id),
            ("title", Role::Title),
            ("priority", Role::Priority),
            ("status", Role::Status),
            ("closed", Role::Closed),
            ("detail", Role::Detail),
            ("waiting on", Role::WaitingOn),
        ];
        let column = |name: &&str| {
            let key = cell::plain(name).to_lowercase();
            let role = roles
                .iter()
                .position(|(known, _)| *known == key)
                .map_or(Role::Other, |at| roles.remove(at).1);
            Self {
                name: (*name).to_owned(),
                key,
                role,
            }
        };
        names.iter().map(column).collect()
    }

    pub fn places(columns: &[Self]) -> BTreeMap<Role, usize> {
        columns
            .iter()
            .map(|column| column.role)
            .zip(0..)
            .filter(|(role, _)| *role != Role::Other)
            .collect()
    }
}

/// A link to a ticket's name that lists nothing.
#[derive(Debug)]
pub struct Citation {
    pub id: TicketId,
    pub target: Target,
    pub range: Range<usize>,
}

/// IDs that need no row, if their ticket is of the right kind.
#[derive(Debug, Default)]
pub struct Mentions {
    pub under_epics: HashSet<TicketId>,
    pub in_closed_prose: HashSet<TicketId>,
    pub in_other_tables: HashSet<TicketId>,
}

impl Index {
    pub fn columns(&self, cells: &Cells) -> &[Column] {
        &self.contents.tables[cells.table].columns
    }

    pub fn places(&self, cells: &Cells) -> &BTreeMap<Role, usize> {
        &self.contents.tables[cells.table].places
    }

    /// The text of a row's cell, if its table has that column.
    pub fn cell<'a>(&self, row: &'a Row, role: Role) -> Option<&'a str> {
        let cells = row.cells()?;
        Some(cells.text(*self.places(cells).get(&role)?))
    }

    pub fn is_malformed(&self, row: &Row) -> bool {
        row.cells()
            .is_some_and(|cells| cells.ranges.len() > self.columns(cells).len())
    }

    pub fn locate(&self, range: &Range<usize>) -> Location {
        Location::span(&self.source, range.clone())
    }

    /// A row's cell, or else its ID.
    pub fn locate_cell(&self, row: &Row, role: Role) -> Location {
        let range = row
            .cells()
            .and_then(|cells| cells.range(*self.places(cells).get(&role)?));
        self.locate(range.as_ref().unwrap_or(&row.id_range))
    }
}
