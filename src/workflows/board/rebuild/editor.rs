//! Adds rows to an index and removes them, as edits that keep every other byte.

use std::collections::{BTreeMap, HashMap};

use super::new_row::{NewRow, table_line};
use crate::repair::{self, Edit};
use crate::text::words::is_among;
use crate::workflows::board::cell::{self, NOTHING};
use crate::workflows::board::fault::Repairer;
use crate::workflows::board::folder::BoardKind;
use crate::workflows::board::index::{BoardIndex, IndexColumn, IndexRow, IndexSection, IndexTable};
use crate::workflows::board::lane::{IndexSectionKind, Lane};
use crate::workflows::board::status::TicketStatus;

/// Returns an index with the three lanes and no rows.
pub fn empty_index(kind: BoardKind) -> String {
    let title = match kind {
        BoardKind::Backlog => "Backlog",
        BoardKind::Bugs => "Bugs",
    };
    let sections = Lane::ALL.map(|lane| new_section(lane, &[]).join("\n"));
    format!("# {title}\n\n{}\n", sections.join("\n\n"))
}

/// The place that a new row goes to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RowDestination {
    /// The row joins the table at this position among the index's tables.
    Table(usize),
    /// The row joins a lane that has no table.
    Lane(Lane),
}

/// The edits to an index that are gathered so far. New rows are placed last, in [`Self::finish`].
pub struct IndexEditor<'b> {
    index: &'b BoardIndex,
    repairer: Repairer,
    epics_table: Option<usize>,
    lane_tables: [Option<usize>; 3],
    edits: Vec<Edit>,
    new_rows: BTreeMap<RowDestination, Vec<NewRow<'b>>>,
    /// This counts the bytes that leave each table's body.
    removed_bytes: HashMap<usize, usize>,
}

impl<'b> IndexEditor<'b> {
    pub fn new(index: &'b BoardIndex, repairer: Repairer) -> Self {
        let tables = &index.contents.tables;
        let first_table = |kind| tables.iter().position(|table| table.section_kind == kind);
        Self {
            index,
            repairer,
            epics_table: first_table(IndexSectionKind::Epics),
            lane_tables: Lane::ALL.map(|lane| first_table(IndexSectionKind::Lane(lane))),
            edits: Vec::new(),
            new_rows: BTreeMap::new(),
            removed_bytes: HashMap::new(),
        }
    }

    pub fn edit(&mut self, edits: Vec<Edit>) {
        self.edits.extend(edits);
    }

    pub fn remove(&mut self, row: &IndexRow) {
        self.edits.push(Edit::replace(row.span.clone(), ""));
        let Some(cells) = &row.cells else { return };
        if self.index.contents.tables[cells.table].body.contains(&row.span.start) {
            *self.removed_bytes.entry(cells.table).or_default() += row.span.len();
        }
    }

    /// Adds a ticket's first row.
    pub fn add(&mut self, new_row: NewRow<'b>) {
        match self.epics_table {
            Some(table) if new_row.ticket.status == TicketStatus::Epic => {
                let destination = RowDestination::Table(table);
                self.new_rows.entry(destination).or_default().push(new_row);
            }
            _ => self.add_to_lane(new_row),
        }
    }

    pub fn add_to_lane(&mut self, new_row: NewRow<'b>) {
        let lane = new_row.ticket.status.lane();
        let destination = self.lane_tables[lane as usize].map_or(RowDestination::Lane(lane), RowDestination::Table);
        self.new_rows.entry(destination).or_default().push(new_row);
    }

    /// Returns the new text, or `None` if edits overlap. New rows keep the order in which they came.
    pub fn finish(mut self) -> Option<String> {
        let BoardIndex { source, contents } = self.index;
        let mut new_sections = Vec::new();
        self.mark_emptied_tables();
        for (destination, new_rows) in std::mem::take(&mut self.new_rows) {
            match destination {
                RowDestination::Table(table) => self.append_to_table(&contents.tables[table], &new_rows),
                RowDestination::Lane(lane) => match self.section(lane) {
                    Some(section) => self.append_to_section(lane, section, &new_rows),
                    None => new_sections.push(new_section(lane, &new_rows)),
                },
            }
        }
        let mut text = repair::edited(source.text(), std::mem::take(&mut self.edits))?;
        for lines in new_sections {
            if !text.ends_with('\n') {
                text += &source.newline().repeat(2);
            } else if !ends_with_blank_line(&text) {
                text += source.newline();
            }
            text += &self.joined(&lines);
        }
        // A file that had no final line ending gets none.
        if !source.text().ends_with('\n') && text.ends_with('\n') && !ends_with_blank_line(&text) {
            let ending = if text.ends_with("\r\n") { "\r\n" } else { "\n" };
            text.truncate(text.len() - ending.len());
        }
        Some(text)
    }

    fn section(&self, lane: Lane) -> Option<&'b IndexSection> {
        let sections = &self.index.contents.sections;
        sections
            .iter()
            .find(|section| section.kind == IndexSectionKind::Lane(lane))
    }

    /// Puts a row of dashes into each table that loses all its rows and gains none.
    fn mark_emptied_tables(&mut self) {
        for (position, table) in self.index.contents.tables.iter().enumerate() {
            let is_emptied = self.removed_bytes.get(&position) == Some(&table.body.len());
            if is_emptied && !self.new_rows.contains_key(&RowDestination::Table(position)) {
                let line = table.indent.clone() + &placeholder(table.columns.len());
                self.insert(table.body.end, &[line]);
            }
        }
    }

    fn append_to_table(&mut self, table: &IndexTable, new_rows: &[NewRow]) {
        for placeholder in &table.placeholders {
            self.edits.push(Edit::replace(placeholder.clone(), ""));
        }
        let mut lines = Vec::new();
        for new_row in new_rows {
            lines.push(table.indent.clone() + &new_row.table_row(&table.columns));
        }
        self.insert(table.body.end, &lines);
    }

    /// Adds rows to a lane that has no table: to its list if it has one, and else in a new table.
    fn append_to_section(&mut self, lane: Lane, section: &IndexSection, new_rows: &[NewRow]) {
        if let Some(last_item) = self.index.contents.rows.iter().rfind(|row| row.lane == lane) {
            let items: Vec<String> = new_rows.iter().map(NewRow::list_item).collect();
            return self.insert(last_item.span.end, &items);
        }
        let text = self.index.source.text();
        let replaced = match section.italic_notes.as_slice() {
            [note] if self.says_lane_is_empty(&text[note.clone()]) => note.clone(),
            _ => section.end..section.end,
        };
        let mut lines = new_table(lane, new_rows);
        if !ends_with_blank_line(&text[..replaced.start]) {
            lines.insert(0, String::new());
        }
        let next_line = text[replaced.end..].lines().next().unwrap_or_default();
        if !next_line.trim().is_empty() {
            lines.push(String::new());
        }
        self.edits.push(Edit::replace(replaced.clone(), ""));
        self.insert(replaced.end, &lines);
    }

    /// Whether a note says no more than `*(none yet)*`. In another language only its length can tell.
    fn says_lane_is_empty(&self, note: &str) -> bool {
        const WORDS: &[&str] = &[
            "none", "nothing", "no", "empty", "yet", "here", "so", "far", "tickets", "items",
        ];
        const SHORT_BYTES: usize = 20;
        let words = cell::words(note);
        let is_short_translation = !note.is_ascii() && words.concat().len() <= SHORT_BYTES;
        words.iter().all(|word| is_among(word, WORDS))
            || (is_short_translation && self.repairer == Repairer::BoardWrite)
    }

    /// Inserts whole lines after the line that ends at `offset`. The file's last line may lack its ending.
    fn insert(&mut self, offset: usize, lines: &[String]) {
        let source = &self.index.source;
        let removes_line = |edit: &Edit| edit.range.end == offset && edit.text.is_empty() && !edit.range.is_empty();
        let mut text = self.joined(lines);
        if !source.text()[..offset].ends_with('\n') && !self.edits.iter().any(removes_line) {
            text.insert_str(0, source.newline());
        }
        self.edits.push(Edit::replace(offset..offset, text));
    }

    fn joined(&self, lines: &[String]) -> String {
        let newline = self.index.source.newline();
        lines.join(newline) + newline
    }
}

fn new_section(lane: Lane, new_rows: &[NewRow]) -> Vec<String> {
    let mut lines = vec![format!("## {lane}"), String::new()];
    lines.extend(new_table(lane, new_rows));
    lines
}

fn new_table(lane: Lane, new_rows: &[NewRow]) -> Vec<String> {
    let names = lane.default_columns();
    let columns: Vec<IndexColumn> = names.iter().map(|name| IndexColumn::new(name)).collect();
    let dashes: Vec<String> = names.iter().map(|name| "-".repeat(name.len() + 2)).collect();
    let mut lines = vec![table_line(names.iter().copied()), format!("|{}|", dashes.join("|"))];
    lines.extend(new_rows.iter().map(|new_row| new_row.table_row(&columns)));
    if new_rows.is_empty() {
        lines.push(placeholder(names.len()));
    }
    lines
}

fn placeholder(columns: usize) -> String {
    table_line(std::iter::repeat_n(NOTHING, columns))
}

fn ends_with_blank_line(text: &str) -> bool {
    text.lines().next_back().is_some_and(|line| line.trim().is_empty())
}
