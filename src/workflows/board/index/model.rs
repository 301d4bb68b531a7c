//! These types describe what an index holds. Every range is a byte range of its source.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::row::{IndexRow, RowCells};
use crate::disk::Source;
use crate::report::Location;
use crate::text::link::LinkTarget;
use crate::workflows::board::cell;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::lane::IndexSectionKind;

/// An index that could be read, with its text.
#[derive(Debug)]
pub struct BoardIndex {
    pub source: Source,
    pub contents: IndexContents,
}

/// Everything that the parser finds in an index, in the order of the file.
#[derive(Debug, Default)]
pub struct IndexContents {
    pub sections: Vec<IndexSection>,
    /// Only the tables that have an `ID` column are here.
    pub tables: Vec<IndexTable>,
    pub rows: Vec<IndexRow>,
    pub citations: Vec<TicketCitation>,
    pub mentions: TicketMentions,
}

/// The part of an index from one `#` or `##` heading to the next.
#[derive(Debug)]
pub struct IndexSection {
    pub kind: IndexSectionKind,
    /// The section ends after its last line that is neither blank nor a closing rule.
    pub end: usize,
    /// These are whole lines such as `*(none yet)*`, which name no ticket.
    pub italic_notes: Vec<Range<usize>>,
}

/// A table that has an `ID` column.
#[derive(Debug)]
pub struct IndexTable {
    pub section_kind: IndexSectionKind,
    pub columns: Vec<IndexColumn>,
    /// This holds the position of each column that has a role.
    pub column_by_role: BTreeMap<ColumnRole, usize>,
    pub indent: String,
    /// The body is the whole lines under the delimiter, up to the first blank one.
    pub body: Range<usize>,
    /// These are the rows that hold nothing but dashes.
    pub placeholders: Vec<Range<usize>>,
}

/// A column of a table in the index.
#[derive(Clone, Debug)]
pub struct IndexColumn {
    /// The name is as the header spells it.
    pub name: String,
    /// The key is the name in plain lower case, for matching.
    pub key: String,
    pub role: ColumnRole,
}

/// What a column holds, as far as its name tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnRole {
    Id,
    Title,
    Priority,
    Status,
    Closed,
    Detail,
    WaitingOn,
    Other,
}

impl ColumnRole {
    /// Returns the word that messages use for a cell which a rebuild updates.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Id => "link",
            Self::Title => "title",
            Self::Priority => "priority",
            _ => "cell",
        }
    }
}

impl IndexColumn {
    pub fn new(name: &str) -> Self {
        let key = cell::plain(name).to_lowercase();
        let role = match key.as_str() {
            "id" => ColumnRole::Id,
            "title" => ColumnRole::Title,
            "priority" => ColumnRole::Priority,
            "status" => ColumnRole::Status,
            "closed" => ColumnRole::Closed,
            "detail" => ColumnRole::Detail,
            "waiting on" => ColumnRole::WaitingOn,
            _ => ColumnRole::Other,
        };
        let name = name.to_owned();
        Self { name, key, role }
    }
}

/// A link to a ticket's name that lists nothing.
#[derive(Debug)]
pub struct TicketCitation {
    pub id: TicketId,
    pub target: LinkTarget,
    pub range: Range<usize>,
}

/// The IDs that an index names outside its rows. They need no row, if their ticket is of the right kind.
#[derive(Debug, Default)]
pub struct TicketMentions {
    pub under_epics: HashSet<TicketId>,
    pub in_closed_prose: HashSet<TicketId>,
    pub in_other_tables: HashSet<TicketId>,
}

impl BoardIndex {
    pub fn columns(&self, cells: &RowCells) -> &[IndexColumn] {
        &self.contents.tables[cells.table].columns
    }

    /// Returns the position of the column that has this role in a row's table.
    pub fn find_column(&self, cells: &RowCells, role: ColumnRole) -> Option<usize> {
        self.contents.tables[cells.table].column_by_role.get(&role).copied()
    }

    /// Returns the text of a row's cell, if its table has that column.
    pub fn cell<'a>(&self, row: &'a IndexRow, role: ColumnRole) -> Option<&'a str> {
        let cells = row.cells.as_ref()?;
        Some(cells.text(self.find_column(cells, role)?))
    }

    /// Whether the row has more cells than its table has columns.
    pub fn is_malformed(&self, row: &IndexRow) -> bool {
        let Some(cells) = &row.cells else { return false };
        cells.ranges.len() > self.columns(cells).len()
    }

    pub fn locate(&self, range: &Range<usize>) -> Location {
        Location::span(&self.source, range.clone())
    }

    /// Locates a row's cell, or its ID if it has no such cell.
    pub fn locate_cell(&self, row: &IndexRow, role: ColumnRole) -> Location {
        let cells = row.cells.as_ref();
        let range = cells.and_then(|cells| cells.range(self.find_column(cells, role)?));
        self.locate(range.as_ref().unwrap_or(&row.id_range))
    }
}
