//! One board: a folder's tickets and its index, each read once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::id::TicketId;
use super::index::{self, IndexFile, Row};
use super::ticket::Ticket;
use crate::disk::{Entry, EntryKind, Files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Backlog,
    Bugs,
}

impl Kind {
    /// The kind of board that a directory of this name may be.
    pub fn of_directory(directory: &Path) -> Option<Self> {
        let name = directory.file_name()?;
        [Self::Backlog, Self::Bugs]
            .into_iter()
            .find(|kind| name.eq_ignore_ascii_case(kind.as_str()))
    }

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Backlog => "backlog",
            Self::Bugs => "bugs",
        }
    }
}

#[derive(Debug)]
pub struct Board {
    pub directory: PathBuf,
    pub kind: Kind,
    /// In order of file name, and so of ID.
    pub tickets: Arc<[Ticket]>,
    /// Where a subfolder holds the ticket of an ID. It is filled only if a row lacks its ticket.
    pub(super) in_subfolders: HashMap<TicketId, PathBuf>,
    pub index_path: PathBuf,
    pub(super) index: IndexFile,
}

impl Board {
    /// Reads an absolute directory, given its listing. It is no board if it has another name, or has neither an index
    /// nor a ticket that states a status.
    pub fn read(files: &dyn Files, directory: &Path, entries: &[Entry]) -> Option<Self> {
        let kind = Kind::of_directory(directory)?;
        let is_index = |entry: &&Entry| {
            entry
                .path
                .file_name()
                .is_some_and(|name| name.eq_ignore_ascii_case(index::FILE_NAME))
        };
        let index_path = entries.iter().find(is_index).map(|entry| entry.path.clone());
        let read_ticket = |entry: &Entry| {
            let (id, _) = TicketId::of_file(&entry.name())?;
            let is_directory = entry.kind != EntryKind::File && files.is_dir(&entry.path);
            (!is_directory).then(|| Ticket::read(files, id, entry.path.clone()))
        };
        let (index, tickets): (_, Vec<_>) = rayon::join(
            || {
                index_path
                    .clone()
                    .map_or(IndexFile::Absent, |path| IndexFile::read(files, path))
            },
            || entries.par_iter().filter_map(read_ticket).collect(),
        );
        let is_board = match &index {
            IndexFile::Absent => tickets.iter().any(Ticket::may_state_status),
            IndexFile::Unreadable(unreadable) => unreadable.may_have_lanes || !tickets.is_empty(),
            IndexFile::Read(_) => true,
        };
        if !is_board {
            return None;
        }
        let lacks_ticket = |row: &Row| !row.foreign && tickets.binary_search_by_key(&row.id, |each| each.id).is_err();
        let in_subfolders = match &index {
            IndexFile::Read(index) if index.contents.rows.iter().any(lacks_ticket) => in_subfolders(files, entries),
            _ => HashMap::new(),
        };
        Some(Self {
            directory: directory.to_owned(),
            kind,
            tickets: tickets.into(),
            in_subfolders,
            index_path: index_path.unwrap_or_else(|| directory.join(index::FILE_NAME)),
            index,
        })
    }

    pub fn has_readable_index(&self) -> bool {
        matches!(self.index, IndexFile::Read(_))
    }

    /// The board as it would be with another index.
    pub fn with_index(&self, text: &str) -> Self {
        Self {
            directory: self.directory.clone(),
            kind: self.kind,
            tickets: Arc::clone(&self.tickets),
            in_subfolders: self.in_subfolders.clone(),
            index_path: self.index_path.clone(),
            index: IndexFile::of_text(&self.index_path, text),
        }
    }
}

/// The tickets below a board's subfolders, as `archive/0007-export.md` or `0007-export/README.md`.
fn in_subfolders(files: &dyn Files, entries: &[Entry]) -> HashMap<TicketId, PathBuf> {
    let mut found = HashMap::new();
    for folder in entries
        .iter()
        .filter(|entry| entry.kind != EntryKind::File && files.is_dir(&entry.path))
    {
        for file in files.below(&folder.path) {
            let places = file.ancestors().take_while(|place| place.starts_with(&folder.path));
            let mut names = places.filter_map(Path::file_name);
            if let Some(id) = names.find_map(|name| Some(TicketId::split(&name.to_string_lossy())?.0)) {
                found.entry(id).or_insert(file);
            }
        }
    }
    found
}
