//! Loads one board: a folder's tickets and its index, each read once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::id::TicketId;
use super::index::{self, IndexFile, IndexRow};
use super::matching::find_id;
use super::ticket::{Ticket, states_status};
use crate::disk::{Entry, Files};
use crate::text::words::{leading_date, starts_with_digit, strip_suffix};

/// What a board tracks, which its directory's name tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardKind {
    Backlog,
    Bugs,
}

impl BoardKind {
    /// Returns the kind of board that a directory of this name may be.
    pub fn of_directory(directory: &Path) -> Option<Self> {
        let name = directory.file_name()?;
        let kinds = [Self::Backlog, Self::Bugs];
        kinds.into_iter().find(|kind| name.eq_ignore_ascii_case(kind.as_str()))
    }

    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Backlog => "backlog",
            Self::Bugs => "bugs",
        }
    }
}

/// A folder of tickets with its index.
#[derive(Debug)]
pub struct Board {
    pub directory: PathBuf,
    pub kind: BoardKind,
    /// The tickets are in order of file name, and so of ID.
    pub tickets: Arc<[Ticket]>,
    /// These files state a Status and start with a number, which is no ID.
    pub(super) misnumbered: Vec<PathBuf>,
    /// This says where a subfolder holds the ticket of an ID. It is filled only if a row lacks its ticket.
    pub(super) in_subfolders: HashMap<TicketId, PathBuf>,
    pub index_path: PathBuf,
    pub(super) index: IndexFile,
}

impl Board {
    /// Reads an absolute directory, given its listing. It is no board if it has another name, or has neither an index
    /// nor a ticket that states a status.
    pub fn read(files: &dyn Files, directory: &Path, entries: &[Entry]) -> Option<Self> {
        let kind = BoardKind::of_directory(directory)?;
        let index_entry = entries.iter().find(|entry| is_index(entry));
        let read_index = || index_entry.map_or(IndexFile::Absent, |entry| IndexFile::read(files, entry.path.clone()));
        let read_tickets = || {
            entries
                .par_iter()
                .filter_map(|entry| read_ticket(files, entry))
                .collect()
        };
        let (index, tickets): (_, Vec<Ticket>) = rayon::join(read_index, read_tickets);
        let is_board = match &index {
            IndexFile::Absent => tickets.iter().any(Ticket::may_state_status),
            IndexFile::Unreadable(unreadable) => unreadable.may_have_lanes || !tickets.is_empty(),
            IndexFile::Read(_) => true,
        };
        if !is_board {
            return None;
        }
        let lacks_ticket = |row: &IndexRow| !row.is_in_other_folder && find_id(&tickets, row.id).is_none();
        let in_subfolders = match &index {
            IndexFile::Read(index) if index.contents.rows.iter().any(lacks_ticket) => in_subfolders(files, entries),
            _ => HashMap::new(),
        };
        Some(Self {
            directory: directory.to_owned(),
            kind,
            tickets: tickets.into(),
            misnumbered: misnumbered(files, entries),
            in_subfolders,
            index_path: index_entry.map_or(directory.join(index::FILE_NAME), |entry| entry.path.clone()),
            index,
        })
    }

    pub fn has_readable_index(&self) -> bool {
        matches!(self.index, IndexFile::Read(_))
    }

    /// Returns the board as it would be with another index.
    pub fn with_index(&self, text: &str) -> Self {
        Self {
            directory: self.directory.clone(),
            kind: self.kind,
            tickets: Arc::clone(&self.tickets),
            misnumbered: self.misnumbered.clone(),
            in_subfolders: self.in_subfolders.clone(),
            index_path: self.index_path.clone(),
            index: IndexFile::of_text(&self.index_path, text),
        }
    }
}

fn is_index(entry: &Entry) -> bool {
    entry.name().eq_ignore_ascii_case(index::FILE_NAME)
}

fn read_ticket(files: &dyn Files, entry: &Entry) -> Option<Ticket> {
    let (id, _) = TicketId::of_file(&entry.name())?;
    if files.leads_to_dir(entry) {
        return None;
    }
    Some(Ticket::read(files, id, entry.path.clone()))
}

/// Finds the files such as `12-export.md` that would be tickets if their number had four digits.
fn misnumbered(files: &dyn Files, entries: &[Entry]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in entries {
        let name = entry.name();
        let has_other_number = starts_with_digit(&name) && TicketId::split(&name).is_none();
        if !has_other_number || leading_date(&name).is_some() || strip_suffix(&name, ".md").is_none() {
            continue;
        }
        if files.source(&entry.path).is_ok_and(|source| states_status(&source)) {
            found.push(entry.path.clone());
        }
    }
    found
}

/// Finds the tickets below a board's subfolders, such as `archive/0007-export.md` or `0007-export/README.md`.
fn in_subfolders(files: &dyn Files, entries: &[Entry]) -> HashMap<TicketId, PathBuf> {
    let mut found = HashMap::new();
    for folder in entries.iter().filter(|entry| files.leads_to_dir(entry)) {
        for file in files.below(&folder.path) {
            let ancestors = file.ancestors().take_while(|path| path.starts_with(&folder.path));
            let mut names = ancestors.filter_map(Path::file_name);
            if let Some(id) = names.find_map(|name| Some(TicketId::split(&name.to_string_lossy())?.0)) {
                found.entry(id).or_insert(file);
            }
        }
    }
    found
}
