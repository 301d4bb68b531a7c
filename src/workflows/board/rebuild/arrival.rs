//! Writes the row that joins a lane: a new one, or a moved one with every note of the old.

use std::collections::HashMap;
use std::ops::Range;

use super::update;
use crate::text::words::DASHES;
use crate::workflows::board::cell::{self, EMPHASIS, NOTHING};
use crate::workflows::board::id::first_date;
use crate::workflows::board::index::{Cells, Column, Index, Role, Row};
use crate::workflows::board::status::is_only_keyword;
use crate::workflows::board::ticket::Ticket;

/// A row's contents, apart from the shape of any table. All text is escaped for a cell.
pub struct Arrival<'b> {
    pub ticket: &'b Ticket,
    link: String,
    title: String,
    priority: String,
    carried: Vec<Carried>,
}

struct Carried {
    column: Column,
    text: String,
}

impl<'b> Arrival<'b> {
    pub fn new(ticket: &'b Ticket) -> Self {
        let (title, priority) = (
            cell::escaped(&ticket.title()),
            cell::escaped(ticket.priority().unwrap_or_default()),
        );
        Self {
            ticket,
            link: ticket.link(),
            title,
            priority,
            carried: Vec::new(),
        }
    }

    /// A link, Title or Priority that disagrees with the ticket changes only if it is among `updates`.
    pub fn moved(index: &Index, row: &Row, ticket: &'b Ticket, updates: &[Role]) -> Self {
        let mut arrival = Self::new(ticket);
        let text = index.source.text();
        let is_relinked = updates.contains(&Role::Id) || row.target.is_none();
        let link = if is_relinked {
            &update::relinked(index, row, ticket)
        } else {
            &text[row.id_range.clone()]
        };
        arrival.link = cell::with_pipes_escaped(link);
        match row.cells() {
            Some(cells) => arrival.take_cells(index, row, cells, updates),
            None => {
                let (before, after) = (
                    &text[row.span.start..row.id_range.start],
                    &text[row.id_range.end..row.span.end],
                );
                arrival.carry_as("Detail", &item_text(before, after));
            }
        }
        arrival
    }

    fn take_cells(&mut self, index: &Index, row: &Row, cells: &Cells, updates: &[Role]) {
        let text = index.source.text();
        // What is read of a derived cell is in the ticket, but a comment in it or beside the row is not.
        let mut uncarried = row.span.start;
        let mut comments = Vec::new();
        for (at, column) in index.columns(cells).iter().enumerate() {
            let (shown, Some(outer)) = (cells.text(at), cells.outer_range(at)) else {
                break;
            };
            match column.role {
                Role::Id => self.take_id(cells, at, row),
                Role::Title => self.take_title(shown, updates.contains(&Role::Title)),
                Role::Priority => self.take_priority(column, shown, updates.contains(&Role::Priority)),
                _ => {
                    comments.extend(comments_in(text, cells, uncarried..outer.start));
                    uncarried = outer.end;
                    self.carry(column, text[outer].trim());
                }
            }
        }
        comments.extend(comments_in(text, cells, uncarried..row.span.end));
        self.carry_as("", &comments.join(" "));
    }

    /// Keeps whatever the ID cell says after the ID.
    fn take_id(&mut self, cells: &Cells, column: usize, row: &Row) {
        let end = cells.ranges[column].end;
        let rest = cells.line[row.id_range.end - cells.start..end].trim_start_matches(EMPHASIS);
        self.link.push_str(rest);
    }

    fn take_title(&mut self, shown: &str, update: bool) {
        let current = update || cell::is_title(shown, &self.ticket.title());
        self.title = match update::derived(Role::Title, shown, self.ticket).filter(|_| current) {
            Some((title, stale)) => title + &shown[stale..],
            None => shown.to_owned(),
        };
    }

    fn take_priority(&mut self, column: &Column, shown: &str, update: bool) {
        let current = update
            || self
                .ticket
                .priority()
                .is_some_and(|wanted| cell::shows_priority(shown, wanted));
        self.priority = match update::derived(Role::Priority, shown, self.ticket).filter(|_| current) {
            Some((priority, stale)) => priority + &shown[stale..],
            None => shown.to_owned(),
        };
        // The new table may have no such column, and then only what the ticket says can be left out.
        if !cell::keeps_words(&self.priority, self.ticket.priority().unwrap_or_default()) {
            self.carry(column, &self.priority.clone());
        }
    }

    fn carry(&mut self, column: &Column, text: &str) {
        let says_nothing = cell::is_blank(text) || (column.role == Role::Status && is_only_keyword(text));
        if !says_nothing {
            self.carried.push(Carried {
                column: column.clone(),
                text: text.to_owned(),
            });
        }
    }

    fn carry_as(&mut self, name: &str, text: &str) {
        for column in Column::named(&[name]).iter() {
            self.carry(column, text);
        }
    }

    pub fn table_row(&self, columns: &[Column]) -> String {
        let mut cells: Vec<String> = columns.iter().map(|column| self.fresh_cell(column.role)).collect();
        let named = columns
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, column)| !column.key.is_empty());
        let mut free: HashMap<&str, usize> = named.map(|(at, column)| (column.key.as_str(), at)).collect();
        let mut notes = Vec::new();
        for carried in &self.carried {
            let shared = free.remove(carried.column.key.as_str());
            match shared.filter(|&at| columns[at].role == carried.column.role && columns[at].role != Role::Status) {
                Some(at) => cells[at].clone_from(&carried.text),
                None => notes.push(carried.as_note()),
            }
        }
        let place = |role| columns.iter().position(|column| column.role == role);
        if place(Role::Title).is_none() && self.title_has_remark() {
            notes.push(format!("Title: {}", self.title));
        }
        let home = place(Role::Detail)
            .or_else(|| place(Role::Status))
            .unwrap_or(columns.len() - 1);
        if !notes.is_empty() {
            cells[home] = with_notes(columns[home].role, &cells[home], &notes.join("; "));
        }
        table_line(cells.iter().map(|text| if text.is_empty() { NOTHING } else { text }))
    }

    pub fn list_item(&self) -> String {
        let notes = self.carried.iter().map(Carried::as_note).collect::<Vec<_>>().join("; ");
        let parts = [self.link.as_str(), &self.title, &notes];
        format!(
            "- {}",
            parts
                .into_iter()
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join(" — ")
        )
    }

    fn title_has_remark(&self) -> bool {
        !cell::is_blank(&self.title) && cell::plain(&self.title) != cell::plain(&self.ticket.title())
    }

    fn fresh_cell(&self, role: Role) -> String {
        match role {
            Role::Id => self.link.clone(),
            Role::Title => self.title.clone(),
            Role::Priority => self.priority.clone(),
            Role::Status => cell::escaped(self.ticket.status_text()),
            Role::Closed => first_date(self.ticket.status_text()).unwrap_or_default().to_owned(),
            Role::Detail | Role::WaitingOn | Role::Other => String::new(),
        }
    }
}

impl Carried {
    fn as_note(&self) -> String {
        match self.column.name.as_str() {
            _ if self.column.role == Role::Status => format!("Was: {}", self.text),
            "" => self.text.clone(),
            name => format!("{name}: {}", self.text),
        }
    }
}

pub fn table_line<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    cells.fold("|".to_owned(), |line, text| line + " " + text + " |")
}

/// In a derived cell, notes take the form that a later update keeps.
fn with_notes(role: Role, text: &str, notes: &str) -> String {
    match role {
        Role::Title => format!("{text} *({notes})*"),
        _ if text.is_empty() => notes.to_owned(),
        Role::Id | Role::Priority => format!("{text} — {notes}"),
        _ => format!("{text}; {notes}"),
    }
}

/// What a list item says after its link, on one line.
fn item_text(before_link: &str, after_link: &str) -> String {
    let opened = &before_link[before_link.trim_end_matches(EMPHASIS).len()..];
    let closed = after_link.strip_prefix(opened);
    let text = closed.unwrap_or(after_link).trim_start();
    let separated = text
        .strip_prefix(|c| c == ':' || DASHES.contains(&c))
        .filter(|rest| rest.starts_with(char::is_whitespace));
    let lines: Vec<&str> = separated
        .unwrap_or(text)
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    cell::with_pipes_escaped(&format!(
        "{}{}",
        if closed.is_some() { "" } else { opened },
        lines.join(" ")
    ))
}

/// The HTML comments that open in a source range of a row.
fn comments_in<'a>(text: &'a str, cells: &Cells, range: Range<usize>) -> Vec<&'a str> {
    let (mut comments, mut from) = (Vec::new(), range.start);
    while let Some(start) = text[from..range.end].find("<!--").map(|at| from + at) {
        from = start + 1;
        if cells.line.as_bytes().get(start - cells.start) == Some(&b' ') {
            from = text[start..range.end]
                .find("-->")
                .map_or(range.end, |at| start + at + "-->".len());
            comments.push(text[start..from].trim_end());
        }
    }
    comments
}
