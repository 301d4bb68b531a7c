//! One ticket file.

mod header;
mod label;

use std::borrow::Cow;
use std::path::PathBuf;

use super::id::TicketId;
use super::index::Role;
use super::status::Status;
use crate::disk::{Files, ReadError};
use crate::report::Location;
use crate::text::item::Item;
use crate::text::link;
use crate::text::markdown::conflict_line;
use crate::text::unfinished::stated_statuses;
use crate::text::vocabulary::Meaning;
pub(super) use header::Field;
use header::Header;

#[derive(Debug)]
pub struct Ticket {
    pub id: TicketId,
    pub path: PathBuf,
    pub(super) header: Header,
    pub(super) status: Status,
    /// A file that cannot be read still holds its ID and keeps its row. Its header is empty.
    pub(super) unreadable: Option<ReadError>,
    /// The line that opens an unresolved merge conflict.
    pub(super) conflict: Option<Box<Location>>,
    /// It says that it is finished, and has a checkbox that is not ticked.
    pub(super) has_open_box: bool,
    /// It says that it is finished, and some line of it says otherwise.
    pub(super) is_disputed: bool,
    name_start: usize,
}

impl Ticket {
    pub fn read(files: &dyn Files, id: TicketId, path: PathBuf) -> Self {
        let mut has_open_box = false;
        let mut is_disputed = false;
        let (header, conflict, unreadable) = match files.source(&path) {
            Ok(source) => {
                let conflict = conflict_line(&source).map(|line| Box::new(Location::line(&source, line)));
                let header = Header::parse(&source, id);
                has_open_box = header.settled_status().is_finished() && holds_open_box(source.text());
                is_disputed = header.settled_status().is_finished() && source.text().lines().any(reopens);
                (header, conflict, None)
            }
            Err(error) => (Header::default(), None, Some(error)),
        };
        let name_start = path.as_os_str().len() - path.file_name().unwrap_or_default().len();
        Self {
            id,
            path,
            status: header.settled_status(),
            header,
            unreadable,
            conflict,
            has_open_box,
            is_disputed,
            name_start,
        }
    }

    /// A file that cannot be read may state one too.
    pub(super) fn may_state_status(&self) -> bool {
        self.header.status.is_some() || self.unreadable.is_some()
    }

    pub fn file_name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.name_bytes())
    }

    /// Bytes that are not UTF-8 are written as in a link, so that none is lost.
    pub fn slug(&self) -> String {
        let name = str::from_utf8(self.name_bytes()).map_or_else(|_| link::encoded(self.name_bytes()), str::to_owned);
        TicketId::of_file(&name)
            .map(|(_, slug)| slug.to_owned())
            .unwrap_or_default()
    }

    /// The heading less its prefix, or else the slug.
    pub fn title(&self) -> Cow<'_, str> {
        let heading = self.header.title.as_ref().filter(|title| !title.value.is_empty());
        heading.map_or_else(|| self.slug().into(), |title| title.value.as_str().into())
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

    /// The cells whose text in this ticket holds bytes that did not decode.
    pub(super) fn garbled_cells(&self) -> Vec<Role> {
        let title = self.title();
        let texts = [
            (Role::Title, &*title),
            (Role::Status, self.status_text()),
            (Role::Priority, self.priority().unwrap_or_default()),
        ];
        texts
            .iter()
            .filter(|(_, text)| text.contains(char::REPLACEMENT_CHARACTER))
            .map(|(role, _)| *role)
            .collect()
    }

    /// `[0007](0007-export.md)`
    pub(super) fn link(&self) -> String {
        format!("[{}]({})", self.id, link::encoded(self.name_bytes()))
    }

    /// Where a field of this ticket stands, or else the file.
    pub(super) fn locate(&self, field: &Option<Field>) -> Location {
        field
            .as_ref()
            .map_or_else(|| Location::path(&self.path), |field| field.location(&self.path))
    }
}

fn reopens(line: &str) -> bool {
    if line.contains("REOPENED") {
        return true;
    }
    line.contains("Status")
        && stated_statuses(line, &["status"])
            .iter()
            .any(|status| Meaning::of(status).is_owed())
}

fn holds_open_box(text: &str) -> bool {
    let lines = text.lines().filter(|line| line.contains('['));
    let mut items = lines.filter_map(|line| Item::parse_text(line.trim_start_matches(['>', ' ', '\t'])));
    items.any(|item| item.is_unticked())
}
