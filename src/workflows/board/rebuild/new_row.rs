//! Writes the row that joins a lane: a new one, or a moved one with every note of the old.

use std::collections::HashMap;
use std::ops::Range;

use super::update;
use crate::text::words::DASHES;
use crate::workflows::board::cell::{self, EMPHASIS, NOTHING};
use crate::workflows::board::id::first_date;
use crate::workflows::board::index::{BoardIndex, ColumnRole, IndexColumn, IndexRow, RowCells};
use crate::workflows::board::status::is_only_keyword;
use crate::workflows::board::ticket::Ticket;

/// A row's contents, apart from the shape of any table. All text is escaped for a cell.
pub struct NewRow<'b> {
    pub ticket: &'b Ticket,
    link: String,
    title: String,
    priority: String,
    carried: Vec<CarriedCell>,
}

/// The text of a cell that a moved row takes along, with the column that it stood in.
struct CarriedCell {
    column: IndexColumn,
    text: String,
}

impl<'b> NewRow<'b> {
    pub fn new(ticket: &'b Ticket) -> Self {
        Self {
            ticket,
            link: ticket.link(),
            title: cell::escaped(&ticket.title()),
            priority: cell::escaped(ticket.priority().unwrap_or_default()),
            carried: Vec::new(),
        }
    }

    /// A link, Title or Priority that disagrees with the ticket changes only if it is among `updates`.
    pub fn moved(index: &BoardIndex, row: &IndexRow, ticket: &'b Ticket, updates: &[ColumnRole]) -> Self {
        let mut new_row = Self::new(ticket);
        let text = index.source.text();
        new_row.link = if updates.contains(&ColumnRole::Id) || row.target.is_none() {
            cell::with_pipes_escaped(&update::relinked(index, row, ticket))
        } else {
            cell::with_pipes_escaped(&text[row.id_range.clone()])
        };
        if let Some(cells) = &row.cells {
            new_row.take_cells(index, row, cells, updates);
        } else {
            let before_link = &text[row.span.start..row.id_range.start];
            let after_link = &text[row.id_range.end..row.span.end];
            new_row.carry(&IndexColumn::new("Detail"), &item_text(before_link, after_link));
        }
        new_row
    }

    /// Takes over the old row's cells, so that no note or comment in it is lost.
    fn take_cells(&mut self, index: &BoardIndex, row: &IndexRow, cells: &RowCells, updates: &[ColumnRole]) {
        let text = index.source.text();
        // A carried cell keeps its comments. Those in other cells or beside the row are gathered into one note.
        let mut unsearched_start = row.span.start;
        let mut comments = Vec::new();
        for (position, column) in index.columns(cells).iter().enumerate() {
            let Some(outer) = cells.outer_range(position) else {
                break;
            };
            let shown = cells.text(position);
            match column.role {
                ColumnRole::Id => self.take_id(cells, position, row),
                ColumnRole::Title => self.take_title(shown, updates.contains(&ColumnRole::Title)),
                ColumnRole::Priority => self.take_priority(column, shown, updates.contains(&ColumnRole::Priority)),
                _ => {
                    comments.extend(comments_in(text, cells, unsearched_start..outer.start));
                    unsearched_start = outer.end;
                    self.carry(column, text[outer].trim());
                }
            }
        }
        comments.extend(comments_in(text, cells, unsearched_start..row.span.end));
        self.carry(&IndexColumn::new(""), &comments.join(" "));
    }

    /// Keeps whatever the ID cell says after the ID.
    fn take_id(&mut self, cells: &RowCells, column: usize, row: &IndexRow) {
        let end = cells.ranges[column].end;
        let rest = cells.line[row.id_range.end - cells.start..end].trim_start_matches(EMPHASIS);
        self.link.push_str(rest);
    }

    fn take_title(&mut self, shown: &str, is_updated: bool) {
        self.title = if is_updated || cell::is_title(shown, &self.ticket.title()) {
            self.refreshed(ColumnRole::Title, shown)
        } else {
            shown.to_owned()
        };
    }

    fn take_priority(&mut self, column: &IndexColumn, shown: &str, is_updated: bool) {
        let wanted = self.ticket.priority().unwrap_or_default();
        self.priority = if is_updated || cell::shows_priority(shown, wanted) {
            self.refreshed(ColumnRole::Priority, shown)
        } else {
            shown.to_owned()
        };
        // The new table may have no such column, and then only what the ticket says can be left out.
        if !cell::keeps_words(&self.priority, wanted) {
            self.carry(column, &self.priority.clone());
        }
    }

    /// Returns a Title or Priority cell with the ticket's value, if it has one, followed by the cell's own note.
    fn refreshed(&self, role: ColumnRole, shown: &str) -> String {
        match update::value_from_ticket(role, shown, self.ticket) {
            Some((value, replaced_length)) => value + &shown[replaced_length..],
            None => shown.to_owned(),
        }
    }

    /// Keeps a cell's text for the new row, unless it is blank or a mere status keyword.
    fn carry(&mut self, column: &IndexColumn, text: &str) {
        let says_nothing = cell::is_blank(text) || (column.role == ColumnRole::Status && is_only_keyword(text));
        if !says_nothing {
            self.carried.push(CarriedCell {
                column: column.clone(),
                text: text.to_owned(),
            });
        }
    }

    /// Writes the row for a table with these columns. Carried text that has no column there becomes a note.
    pub fn table_row(&self, columns: &[IndexColumn]) -> String {
        let mut cells: Vec<String> = columns.iter().map(|column| self.fresh_cell(column.role)).collect();
        let mut free_columns: HashMap<&str, usize> = HashMap::new();
        for (position, column) in columns.iter().enumerate() {
            if !column.key.is_empty() {
                free_columns.entry(&column.key).or_insert(position);
            }
        }
        let mut notes = Vec::new();
        for carried in &self.carried {
            let role = carried.column.role;
            match free_columns.remove(carried.column.key.as_str()) {
                // The Status is always the ticket's, so the old one can only be a note.
                Some(position) if columns[position].role == role && role != ColumnRole::Status => {
                    cells[position].clone_from(&carried.text)
                }
                _ => notes.push(carried.as_note()),
            }
        }
        let find_column = |role| columns.iter().position(|column| column.role == role);
        if find_column(ColumnRole::Title).is_none() && self.title_has_remark() {
            notes.push(format!("Title: {}", self.title));
        }
        if !notes.is_empty() {
            let notes_column = find_column(ColumnRole::Detail).or(find_column(ColumnRole::Status));
            let position = notes_column.unwrap_or(columns.len() - 1);
            cells[position] = with_notes(columns[position].role, &cells[position], &notes.join("; "));
        }
        table_line(cells.iter().map(|text| if text.is_empty() { NOTHING } else { text }))
    }

    /// Writes the row for a lane that is a list.
    pub fn list_item(&self) -> String {
        let notes = self
            .carried
            .iter()
            .map(CarriedCell::as_note)
            .collect::<Vec<_>>()
            .join("; ");
        let mut parts = vec![self.link.as_str(), &self.title, &notes];
        parts.retain(|part| !part.is_empty());
        format!("- {}", parts.join(" — "))
    }

    fn title_has_remark(&self) -> bool {
        !cell::is_blank(&self.title) && cell::plain(&self.title) != cell::plain(&self.ticket.title())
    }

    /// Returns what a cell holds before any carried text is put into it.
    fn fresh_cell(&self, role: ColumnRole) -> String {
        match role {
            ColumnRole::Id => self.link.clone(),
            ColumnRole::Title => self.title.clone(),
            ColumnRole::Priority => self.priority.clone(),
            ColumnRole::Status => cell::escaped(self.ticket.status_text()),
            ColumnRole::Closed => first_date(self.ticket.status_text()).unwrap_or_default().to_owned(),
            ColumnRole::Detail | ColumnRole::WaitingOn | ColumnRole::Other => String::new(),
        }
    }
}

impl CarriedCell {
    fn as_note(&self) -> String {
        match self.column.name.as_str() {
            _ if self.column.role == ColumnRole::Status => format!("Was: {}", self.text),
            "" => self.text.clone(),
            name => format!("{name}: {}", self.text),
        }
    }
}

pub fn table_line<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    format!("| {} |", cells.collect::<Vec<_>>().join(" | "))
}

/// Appends notes to a cell. In an ID, Title or Priority cell they take the form that a later update keeps.
fn with_notes(role: ColumnRole, text: &str, notes: &str) -> String {
    match role {
        ColumnRole::Title => format!("{text} *({notes})*"),
        _ if text.is_empty() => notes.to_owned(),
        ColumnRole::Id | ColumnRole::Priority => format!("{text} — {notes}"),
        _ => format!("{text}; {notes}"),
    }
}

/// Returns what a list item says after its link, on one line.
fn item_text(before_link: &str, after_link: &str) -> String {
    let emphasis = &before_link[before_link.trim_end_matches(EMPHASIS).len()..];
    // Emphasis that opens before the link and does not close right after it has to open again.
    let reopened = if after_link.starts_with(emphasis) { "" } else { emphasis };
    let mut text = after_link.strip_prefix(emphasis).unwrap_or(after_link).trim_start();
    if let Some(rest) = text.strip_prefix(|c| c == ':' || DASHES.contains(&c))
        && rest.starts_with(char::is_whitespace)
    {
        text = rest;
    }
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    cell::with_pipes_escaped(&format!("{reopened}{}", lines.join(" ")))
}

/// Returns the HTML comments that open in a row's `range` of the whole file's text.
fn comments_in<'a>(file_text: &'a str, cells: &RowCells, range: Range<usize>) -> Vec<&'a str> {
    let mut comments = Vec::new();
    let mut from = range.start;
    while let Some(distance) = file_text[from..range.end].find("<!--") {
        let start = from + distance;
        from = start + 1;
        // The Markdown reader has blanked out a real comment in the row's line, and not a `<!--` in code.
        let offset_in_row = start - cells.start;
        let is_blanked = cells.line.as_bytes().get(offset_in_row) == Some(&b' ');
        if is_blanked {
            let closing = file_text[start..range.end].find("-->");
            from = closing.map_or(range.end, |distance| start + distance + "-->".len());
            comments.push(file_text[start..from].trim_end());
        }
    }
    comments
}
