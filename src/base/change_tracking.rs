//! Learns what has changed since the merge base from the very reads that load the working tree.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::disk::{Entry, EntryKind, Files, ReadError, Source};
use crate::git::Revision;
use crate::process::locked;

/// The current files, which compare all that is read from them with the merge base.
pub struct ChangeTrackingFiles<'a> {
    current: &'a dyn Files,
    merge_base: &'a Revision,
    /// For each path, whether it is known to be as it was. A directory's answer covers only the names in it.
    is_same: Mutex<HashMap<PathBuf, bool>>,
}

impl<'a> ChangeTrackingFiles<'a> {
    pub fn new(current: &'a dyn Files, merge_base: &'a Revision) -> Self {
        Self {
            current,
            merge_base,
            is_same: Mutex::default(),
        }
    }

    /// The paths that differ from the merge base, could not be read or were never listed, and the directories above
    /// them. What a loader made of any other directory, it would make of it at the merge base too.
    pub fn changed(&self) -> HashSet<PathBuf> {
        let mut changed = HashSet::new();
        for (path, is_same) in locked(&self.is_same).iter() {
            if !is_same {
                changed.extend(path.ancestors().map(Path::to_owned));
            }
        }
        changed
    }

    fn note_change(&self, file: &Path) {
        locked(&self.is_same).insert(file.to_owned(), false);
    }
}

impl Files for ChangeTrackingFiles<'_> {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let listed = self.current.list(directory);
        let entries = listed.as_deref().unwrap_or_default();
        // A link of the same name may lead elsewhere.
        let is_same = listed.is_ok()
            && entries.iter().all(|entry| entry.kind != EntryKind::Link)
            && self.merge_base.list(directory).is_ok_and(|old| old == entries);
        let mut answers = locked(&self.is_same);
        answers.insert(directory.to_owned(), is_same);
        for below in entries.iter().filter(|entry| entry.kind == EntryKind::Directory) {
            answers.entry(below.path.clone()).or_insert(false);
        }
        listed
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let read = self.current.bytes(path);
        if !read.as_ref().is_ok_and(|bytes| self.merge_base.holds(path, bytes)) {
            self.note_change(path);
        }
        read
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.current.is_dir(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.current.is_file(path)
    }

    fn source(&self, path: &Path) -> Result<Source, ReadError> {
        let source = Source::decode(path, &self.bytes(path)?).within_limits();
        source.inspect_err(|_| self.note_change(path))
    }
}
