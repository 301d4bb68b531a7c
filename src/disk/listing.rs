//! Directory listings in byte order, so that every file system gives one answer.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use super::read::ReadError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Directory,
    Link,
    Special,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    /// What the entry itself is; a link is not followed.
    pub kind: EntryKind,
}

impl Entry {
    /// The name as text. Open the entry through `path`, since a name need not be UTF-8.
    pub fn name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }
}

pub fn list(directory: &Path) -> Result<Vec<Entry>, ReadError> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(directory).map_err(|error| ReadError::opening(directory, error))? {
        let entry = entry?;
        let kind = match entry.file_type()? {
            kind if kind.is_file() => EntryKind::File,
            kind if kind.is_dir() => EntryKind::Directory,
            kind if kind.is_symlink() => EntryKind::Link,
            _ => EntryKind::Special,
        };
        entries.push(Entry { path: entry.path(), kind });
    }
    entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(entries)
}
