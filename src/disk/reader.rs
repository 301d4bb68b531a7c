//! Reads a tree's files, and keeps account of those that cannot be read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::disk::{Entry, EntryKind, Files, ReadError, Source};
use crate::process::locked;

/// A file or directory that could not be read, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: String,
}

/// Reads the files of one tree, and records each failure. The threads that load the tree share it.
pub struct Reader<'a> {
    files: &'a dyn Files,
    unreadable: Mutex<Vec<Unreadable>>,
}

impl<'a> Reader<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Self {
            files,
            unreadable: Mutex::default(),
        }
    }

    pub fn read(&self, path: &Path) -> Option<Arc<Source>> {
        self.ok_or_record(path, self.files.source(path)).map(Arc::new)
    }

    /// Reads a file that no check needs, so it is no fault if it cannot be read.
    pub fn read_if_possible(&self, path: &Path) -> Option<Arc<Source>> {
        self.files.source(path).ok().map(Arc::new)
    }

    /// Notes that a file cannot be used, and why.
    pub fn refuse(&self, path: &Path, cause: String) {
        let path = path.to_owned();
        locked(&self.unreadable).push(Unreadable { path, cause });
    }

    /// A directory that cannot be listed reads as empty.
    pub fn list(&self, path: &Path) -> Listing {
        let entries = self.ok_or_record(path, self.files.list(path)).unwrap_or_default();
        let (directories, files) = entries.into_iter().partition(|entry| self.stands_for_directory(entry));
        Listing { directories, files }
    }

    /// Lists the directory `name` in `parent`. The listing is empty if there is none.
    pub fn list_child(&self, parent: &Listing, name: &str) -> Listing {
        match parent.find(name, Case::Any) {
            Some(entry) => self.list(&entry.path),
            None => Listing::default(),
        }
    }

    pub fn into_unreadable(self) -> Vec<Unreadable> {
        let mut unreadable = self.unreadable.into_inner().unwrap_or_else(PoisonError::into_inner);
        unreadable.sort();
        unreadable
    }

    /// A link that leads nowhere is tried as whatever its name suggests, so that it is reported.
    fn stands_for_directory(&self, entry: &Entry) -> bool {
        if entry.kind != EntryKind::Link {
            return entry.kind == EntryKind::Directory;
        }
        self.files.is_dir(&entry.path) || (!self.files.is_file(&entry.path) && !has_plan_extension(&entry.name()))
    }

    fn ok_or_record<T>(&self, path: &Path, outcome: Result<T, ReadError>) -> Option<T> {
        outcome.map_err(|error| self.refuse(path, error.to_string())).ok()
    }
}

/// Whether a name must have the letter case that is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Exact,
    Any,
}

/// A directory's entries. Names are looked up here, not by opening paths, so every file system gives one answer.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    directories: Vec<Entry>,
    files: Vec<Entry>,
}

impl Listing {
    /// Finds the entry of exactly this name or, if `case` allows, of this name in another letter case.
    pub fn find(&self, name: &str, case: Case) -> Option<&Entry> {
        let entries = || self.files.iter().chain(&self.directories);
        let exact = entries().find(|entry| entry.name_bytes() == name.as_bytes());
        if exact.is_some() || case == Case::Exact {
            return exact;
        }
        entries().find(|entry| entry.name_bytes().eq_ignore_ascii_case(name.as_bytes()))
    }

    pub fn directories(&self) -> impl Iterator<Item = &Entry> {
        self.directories.iter().filter(is_visible)
    }

    pub fn files(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().filter(is_visible)
    }
}

fn is_visible(entry: &&Entry) -> bool {
    !entry.name_bytes().starts_with(b".")
}

pub fn has_plan_extension(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".md") || name.ends_with(".json")
}
