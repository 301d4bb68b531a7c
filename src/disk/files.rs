//! Lets a loader read from the disk, or from a git revision that is seen at the same paths.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::listing::{Entry, EntryKind, list};
use super::read::{ReadError, is_absent, read_bytes};
use super::source::Source;

/// A hash that is equal for files with the same content, whatever line endings a checkout has given them.
pub type Fingerprint = [u8; 32];

/// A tree of files to read from. Paths are absolute, and links are followed.
pub trait Files: Sync {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError>;

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    fn is_dir(&self, path: &Path) -> bool;

    fn is_file(&self, path: &Path) -> bool;

    /// Whether nothing is at `path`.
    fn lacks(&self, path: &Path) -> bool {
        !self.is_file(path) && !self.is_dir(path)
    }

    /// Whether an entry is a directory, or a link to one.
    fn leads_to_dir(&self, entry: &Entry) -> bool {
        entry.kind == EntryKind::Directory || (entry.kind == EntryKind::Link && self.is_dir(&entry.path))
    }

    fn source(&self, path: &Path) -> Result<Source, ReadError> {
        Source::decode(path, &self.bytes(path)?).within_limits()
    }

    /// Lists the files at or below `path`, except those in `.git`. Links below it are listed, and not followed.
    fn below(&self, path: &Path) -> Vec<PathBuf> {
        if self.is_file(path) {
            return vec![path.to_owned()];
        }
        let mut files = Vec::new();
        let mut directories = vec![path.to_owned()];
        while let Some(directory) = directories.pop() {
            for entry in self.list(&directory).unwrap_or_default() {
                match entry.kind {
                    _ if entry.name() == ".git" => {}
                    EntryKind::Directory => directories.push(entry.path),
                    _ => files.push(entry.path),
                }
            }
        }
        files
    }

    fn fingerprint(&self, path: &Path) -> Option<Fingerprint> {
        let mut bytes = self.bytes(path).ok()?;
        bytes.retain(|byte| *byte != b'\r');
        Some(Sha256::digest(bytes).into())
    }
}

/// The files as they are now.
pub struct Disk;

impl Files for Disk {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        list(directory)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        read_bytes(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn lacks(&self, path: &Path) -> bool {
        is_absent(path)
    }
}
