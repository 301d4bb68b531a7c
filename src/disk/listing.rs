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

#[derive(Clone, Debug, PartialEq, Eq)]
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
        entries.push(Entry {
            path: entry.path(),
            kind: entry.file_type()?.into(),
        });
    }
    entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(entries)
}
