//! Learns what has changed since the merge base from the very reads that load the working tree.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::disk::{Disk, Entry, EntryKind, Files, ReadError, Source};
use crate::git::Revision;

/// The disk, with each answer held against that of the merge base.
pub struct Watched<'a> {
    fork: &'a Revision,
    changed: Mutex<HashSet<PathBuf>>,
}

impl<'a> Watched<'a> {
    pub fn new(fork: &'a Revision) -> Self {
        Self { fork, changed: Mutex::default() }
    }

    /// Each path that read otherwise than at the merge base or could not be read, and the directories above it. What
    /// a loader made of any other directory, it would make of it at the merge base too.
    pub fn into_changed(self) -> HashSet<PathBuf> {
        self.changed.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn note_change(&self, path: &Path) {
        self.changed.lock().unwrap_or_else(PoisonError::into_inner).extend(path.ancestors().map(Path::to_owned));
    }
}

impl Files for Watched<'_> {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let listed = Disk.list(directory);
        let is_same = match (&listed, self.fork.list(directory)) {
            // A link of the same name may lead elsewhere.
            (Ok(now), Ok(then)) => *now == then && now.iter().all(|entry| entry.kind != EntryKind::Link),
            _ => false,
        };
        if !is_same {
            self.note_change(directory);
        }
        listed
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let read = Disk.bytes(path);
        if !read.as_ref().is_ok_and(|bytes| self.fork.holds(path, bytes)) {
            self.note_change(path);
        }
        read
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }

    fn source(&self, path: &Path) -> Result<Source, ReadError> {
        let source = Source::decode(path, &self.bytes(path)?).within_limits();
        source.inspect_err(|_| self.note_change(path))
    }
}
