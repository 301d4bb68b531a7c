//! The disk as it would be after a repair.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::files::{Disk, Files};
use super::listing::Entry;
use super::read::ReadError;

/// New texts for some files that exist.
#[derive(Debug, Default)]
pub struct Overlay(BTreeMap<PathBuf, String>);

impl Overlay {
    pub fn set(&mut self, path: PathBuf, text: String) {
        self.0.insert(path, text);
    }
}

impl Files for Overlay {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        Disk.list(directory)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.0.get(path) {
            Some(text) => Ok(text.as_bytes().to_vec()),
            None => Disk.bytes(path),
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        Disk.is_dir(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path)
    }
}
