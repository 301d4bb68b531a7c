//! The disk as it would be after a repair.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::rewrite::Rewrite;
use super::write::Repair;
use crate::disk::{Disk, Entry, EntryKind, Files, ReadError};

/// The real disk, with some files edited, created or deleted in memory.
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
        // Deletions come last, so that a kill cannot lose a file that is being moved.
        rewrites.sort_by_key(|rewrite| rewrite.after.is_none());
        let mut repair = Repair::default();
        for rewrite in rewrites {
            repair.add(rewrite);
        }
        repair
    }

    /// Returns the files that are created directly in `directory`, and the folders there that lead to others.
    fn new_entries(&self, directory: &Path) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (path, rewrite) in self.rewrites.range(directory.to_owned()..) {
            let Ok(below) = path.strip_prefix(directory) else { break };
            if let (None, Some(_), Some(name)) = (&rewrite.before, &rewrite.after, below.iter().next()) {
                let kind = if below == name {
                    EntryKind::File
                } else {
                    EntryKind::Directory
                };
                entries.push(Entry {
                    path: directory.join(name),
                    kind,
                });
            }
        }
        entries
    }
}

impl Files for Overlay {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let new_entries = self.new_entries(directory);
        let mut entries = match Disk.list(directory) {
            Err(ReadError::NotFound) if !new_entries.is_empty() => Vec::new(),
            listed => listed?,
        };
        entries.retain(|entry| self.get(&entry.path).is_none_or(|rewrite| rewrite.after.is_some()));
        if !new_entries.is_empty() {
            entries.extend(new_entries);
            entries.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
            entries.dedup_by(|a, b| a.path == b.path);
        }
        Ok(entries)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.get(path) {
            Some(rewrite) => rewrite.after.clone().ok_or(ReadError::NotFound),
            None => Disk.bytes(path),
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path) || !self.new_entries(path).is_empty()
    }

    fn is_file(&self, path: &Path) -> bool {
        match self.get(path) {
            Some(rewrite) => rewrite.after.is_some(),
            None => Disk.is_file(path),
        }
    }
}
