//! Reads one ticket file.

mod header;

use std::borrow::Cow;
use std::path::PathBuf;

use super::id::TicketId;
use super::index::ColumnRole;
use super::status::TicketStatus;
use crate::disk::{Files, ReadError, Source};
use crate::report::Location;
use crate::text::item::Item;
use crate::text::link;
use crate::text::unfinished::stated_statuses;
use crate::text::vocabulary::Meaning;
use crate::text::words::lines_with;
use header::{HeaderField, TicketHeader};

/// A ticket file, of which only the header is kept.
#[derive(Debug)]
pub struct Ticket {
    pub id: TicketId,
    pub path: PathBuf,
    pub(super) header: TicketHeader,
    pub(super) status: TicketStatus,
    /// A file that cannot be read still holds its ID and keeps its row. Its header is empty.
    pub(super) unreadable: Option<ReadError>,
    /// This is the line that opens an unresolved merge conflict.
    pub(super) conflict: Option<Box<Location>>,
    /// The ticket says that it is finished, and has a checkbox that is not ticked.
    pub(super) has_open_box: bool,
    /// The ticket says that it is finished, and some line of it says otherwise.
    pub(super) is_disputed: bool,
    /// This is the offset of the file's name in `path`.
    name_start: usize,
}

impl Ticket {
    pub fn read(files: &dyn Files, id: TicketId, path: PathBuf) -> Self {
        let mut ticket = Self {
            id,
            name_start: path.as_os_str().len() - path.file_name().unwrap_or_default().len(),
            path,
            header: TicketHeader::default(),
            status: TicketStatus::Unknown,
            unreadable: None,
            conflict: None,
            has_open_box: false,
            is_disputed: false,
        };
        match files.source(&ticket.path) {
            Ok(source) => {
                ticket.conflict = Location::merge_conflict(&source).map(Box::new);
                ticket.header = TicketHeader::parse(&source, id);
                ticket.status = ticket.header.certain_status();
                ticket.has_open_box = ticket.status.is_finished() && holds_open_box(source.text());
                ticket.is_disputed = ticket.status.is_finished() && calls_ticket_open(source.text());
            }
            Err(error) => ticket.unreadable = Some(error),
        }
        ticket
    }

    /// Whether the ticket has a Status, or might have one that cannot be read.
    pub(super) fn may_state_status(&self) -> bool {
        self.header.status.is_some() || self.unreadable.is_some()
    }

    pub fn file_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.name_bytes())
    }

    /// Bytes that are not UTF-8 are written as in a link, so that none is lost.
    pub fn slug(&self) -> String {
        let name = match str::from_utf8(self.name_bytes()) {
            Ok(name) => name.to_owned(),
            Err(_) => link::encoded(self.name_bytes()),
        };
        TicketId::of_file(&name).map_or("", |(_, slug)| slug).to_owned()
    }

    /// Returns the heading without its prefix, or else the slug.
    pub fn title(&self) -> Cow<'_, str> {
        match &self.header.title {
            Some(title) if !title.value.is_empty() => Cow::Borrowed(&title.value),
            _ => Cow::Owned(self.slug()),
        }
    }

    pub(super) fn name_bytes(&self) -> &[u8] {
        &self.path.as_os_str().as_encoded_bytes()[self.name_start..]
    }

    pub(super) fn status_text(&self) -> &str {
        self.header.status.as_ref().map_or("", |status| &status.value)
    }

    pub(super) fn priority(&self) -> Option<&str> {
        self.header.priority.as_ref().map(|priority| priority.value.as_str())
    }

    /// Returns the cells whose text in this ticket holds bytes that did not decode.
    pub(super) fn undecodable_cells(&self) -> Vec<ColumnRole> {
        let mut roles = Vec::new();
        for (role, text) in [
            (ColumnRole::Title, &*self.title()),
            (ColumnRole::Status, self.status_text()),
            (ColumnRole::Priority, self.priority().unwrap_or_default()),
        ] {
            if text.contains(char::REPLACEMENT_CHARACTER) {
                roles.push(role);
            }
        }
        roles
    }

    /// Returns a link such as `[0007](0007-export.md)`.
    pub(super) fn link(&self) -> String {
        format!("[{}]({})", self.id, link::encoded(self.name_bytes()))
    }

    /// Locates a field of this ticket, or the file if the ticket lacks that field.
    pub(super) fn locate(&self, field: &Option<HeaderField>) -> Location {
        match field {
            Some(field) => field.location(&self.path),
            None => Location::path(&self.path),
        }
    }
}

pub fn states_status(source: &Source) -> bool {
    TicketHeader::parse(source, TicketId::default()).status.is_some()
}

fn calls_ticket_open(text: &str) -> bool {
    if text.contains("REOPENED") {
        return true;
    }
    let is_open = |status: &String| Meaning::of(status).is_owed();
    let mut lines = lines_with(text, |rest| memchr::memmem::find(rest.as_bytes(), b"Status"));
    lines.any(|line| stated_statuses(line, &["status"]).iter().any(is_open))
}

fn holds_open_box(text: &str) -> bool {
    let lines = lines_with(text, |rest| memchr::memchr(b'[', rest.as_bytes()));
    let mut items = lines.filter_map(|line| Item::parse_text(line.trim_start_matches(['>', ' ', '\t'])));
    items.any(|item| item.is_unticked())
}
