//! Reading a tree's files, and keeping account of those that cannot be read.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::disk::{Entry, EntryKind, Files, ReadError, Source};
use crate::process::locked;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unreadable {
    pub path: PathBuf,
    pub cause: String,
}

/// Shared by the threads that load one tree.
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
        self.noting(path, self.files.source(path)).map(Arc::new)
    }

    /// For a file that no check needs, so that it is no fault if it cannot be read.
    pub fn read_if_possible(&self, path: &Path) -> Option<Arc<Source>> {
        self.files.source(path).ok().map(Arc::new)
    }

    /// Notes that a file cannot be used, and why.
    pub fn refuse(&self, path: &Path, cause: String) {
        let unreadable = Unreadable {
            path: path.to_owned(),
            cause,
        };
        locked(&self.unreadable).push(unreadable);
    }

    /// A directory that cannot be listed reads as empty.
    pub fn list(&self, path: &Path) -> Listing {
        let entries = self.noting(path, self.files.list(path)).unwrap_or_default();
        let (directories, files) = entries.into_iter().partition(|entry| self.stands_for_directory(entry));
        Listing { directories, files }
    }

    /// The listing of the directory `name` in `parent`; empty if there is none.
    pub fn list_child(&self, parent: &Listing, name: &str) -> Listing {
        parent
            .find(name, Case::Any)
            .map(|entry| self.list(&entry.path))
            .unwrap_or_default()
    }

    pub fn into_unreadable(self) -> Vec<Unreadable> {
        let mut unreadable = self.unreadable.into_inner().unwrap_or_else(PoisonError::into_inner);
        unreadable.sort();
        unreadable
    }

    /// A link that leads nowhere is tried as whatever its name suggests, so that it is reported.
    fn stands_for_directory(&self, entry: &Entry) -> bool {
        let may_have_been_one = || !self.files.is_file(&entry.path) && !has_plan_extension(&entry.name());
        match entry.kind {
            EntryKind::Link => self.files.is_dir(&entry.path) || may_have_been_one(),
            kind => kind == EntryKind::Directory,
        }
    }

    fn noting<T>(&self, path: &Path, outcome: Result<T, ReadError>) -> Option<T> {
        outcome.map_err(|error| self.refuse(path, error.to_string())).ok()
    }
}

/// Whether a name must have the letter case that is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Exact,
    Any,
}

/// Names are looked up here, never by opening a path, so that every file system gives one answer.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    directories: Vec<Entry>,
    files: Vec<Entry>,
}

impl Listing {
    /// The entry of exactly this name or, if `case` allows, of this name in another letter case.
    pub fn find(&self, name: &str, case: Case) -> Option<&Entry> {
        let entries = || self.files.iter().chain(&self.directories);
        let in_any_case = || entries().find(|entry| case == Case::Any && entry.name().eq_ignore_ascii_case(name));
        entries().find(|entry| entry.name() == name).or_else(in_any_case)
    }

    pub fn directories(&self) -> impl Iterator<Item = &Entry> {
        self.directories.iter().filter(is_visible)
    }

    pub fn files(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().filter(is_visible)
    }
}

fn is_visible(entry: &&Entry) -> bool {
    !entry.name().starts_with('.')
}

pub fn has_plan_extension(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".md") || name.ends_with(".json")
}
