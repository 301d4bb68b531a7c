//! The disk as it would be after a repair.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::rewrite::Rewrite;
use super::write::Repair;
use crate::disk::{Disk, Entry, Files, ReadError};

/// The real disk, with some files edited or deleted in memory.
#[derive(Default)]
pub(super) struct Overlay {
    rewrites: BTreeMap<PathBuf, Rewrite>,
}

impl Overlay {
    /// A second rewrite of a file is joined with the first, so `before` stays what is on disk.
    pub fn add(&mut self, rewrite: Rewrite) {
        match self.rewrites.get_mut(&rewrite.path) {
            Some(earlier) => earlier.after = rewrite.after,
            None => _ = self.rewrites.insert(rewrite.path.clone(), rewrite),
        }
    }

    pub fn get(&self, path: &Path) -> Option<&Rewrite> {
        self.rewrites.get(path)
    }

    pub fn into_repair(self) -> Repair {
        let mut rewrites: Vec<Rewrite> = self.rewrites.into_values().collect();
        // Deletions come last, so that a kill cannot leave a file deleted and the edits that go with it unmade.
        rewrites.sort_by_key(|rewrite| rewrite.after.is_none());
        let mut repair = Repair::default();
        for rewrite in rewrites {
            repair.add(rewrite);
        }
        repair
    }
}

impl Files for Overlay {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let mut entries = Disk.list(directory)?;
        entries.retain(|entry| self.get(&entry.path).is_none_or(|rewrite| rewrite.after.is_some()));
        Ok(entries)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.get(path) {
            Some(rewrite) => rewrite.after.clone().ok_or(ReadError::NotFound),
            None => Disk.bytes(path),
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        match self.get(path) {
            Some(rewrite) => rewrite.after.is_some(),
            None => Disk.is_file(path),
        }
    }
}
