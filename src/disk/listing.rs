//! Lists directories in byte order, so that every file system gives one answer.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf, is_separator};

use super::read::ReadError;

/// What a directory entry itself is. A link is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Directory,
    Link,
    Special,
}

impl From<fs::FileType> for EntryKind {
    fn from(kind: fs::FileType) -> Self {
        match kind {
            _ if kind.is_file() => Self::File,
            _ if kind.is_dir() => Self::Directory,
            _ if kind.is_symlink() => Self::Link,
            _ => Self::Special,
        }
    }
}

/// One name in a directory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: PathBuf,
    pub kind: EntryKind,
}

impl Entry {
    /// Returns the name as text. Open the entry through `path`, since a name need not be UTF-8.
    pub fn name(&self) -> Cow<'_, str> {
        file_name(&self.path)
    }

    /// Returns the name without parsing the path, for the lookups that go over every entry.
    pub(super) fn name_bytes(&self) -> &[u8] {
        let path = self.path.as_os_str().as_encoded_bytes();
        let mut parts = path.rsplit(|&byte| is_separator(byte.into()));
        parts.next().unwrap_or(path)
    }
}

/// Returns the last part of a path as text.
pub fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

pub fn list(directory: &Path) -> Result<Vec<Entry>, ReadError> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(directory).map_err(|error| ReadError::opening(directory, error))? {
        let entry = entry?;
        let path = entry.path();
        let kind = entry.file_type()?.into();
        entries.push(Entry { path, kind });
    }
    entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(entries)
}
