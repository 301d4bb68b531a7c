//! Where a loader reads from: the disk, or a git revision seen at the same paths.

use std::path::Path;

use super::listing::{Entry, list};
use super::read::{ReadError, read_bytes};
use super::source::Source;

/// Paths are absolute, and links are followed.
pub trait Files: Sync {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError>;

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    fn is_dir(&self, path: &Path) -> bool;

    fn is_file(&self, path: &Path) -> bool;

    fn source(&self, path: &Path) -> Result<Source, ReadError> {
        Source::decode(path, &self.bytes(path)?).within_limits()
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
}
