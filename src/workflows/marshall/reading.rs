//! Reads files and directories as plan-marshall does, and no more leniently.

use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::disk::{Entry, EntryKind, Files, ReadError};
use crate::text::json::Invalid;

/// Why plan-marshall could not read a JSON file. The text completes "cannot read FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum JsonFileError {
    #[error(transparent)]
    File(#[from] ReadError),
    #[error("it starts with a {0} byte-order mark, which plan-marshall cannot read")]
    ByteOrderMark(&'static str),
    #[error("it is not valid UTF-8")]
    NotUtf8,
    #[error(transparent)]
    Json(#[from] Invalid),
}

impl JsonFileError {
    /// Returns whether there is no such file, as opposed to one that is damaged.
    pub fn is_absence(&self) -> bool {
        match self {
            Self::File(ReadError::Io(error)) => error.kind() == ErrorKind::NotADirectory,
            other => matches!(other, Self::File(ReadError::NotFound | ReadError::BrokenLink)),
        }
    }
}

/// Reads a file as plan-marshall does, which takes plain UTF-8 and nothing else.
pub fn read_text(files: &dyn Files, path: &Path) -> Result<String, JsonFileError> {
    Ok(decode(&files.bytes(path)?)?.into_owned())
}

/// Works as [`read_text`], and copies nothing.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, JsonFileError> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Err(JsonFileError::ByteOrderMark(encoding.name()));
    }
    let text = UTF_8.decode_without_bom_handling_and_without_replacement(bytes);
    text.ok_or(JsonFileError::NotUtf8)
}

/// Lists a directory that the workflow creates only when it needs it.
pub fn list_if_present(files: &dyn Files, directory: &Path) -> Result<Vec<Entry>, ReadError> {
    match files.list(directory) {
        Err(ReadError::NotFound) => Ok(Vec::new()),
        Err(ReadError::Io(error)) if error.kind() == ErrorKind::NotADirectory => Ok(Vec::new()),
        listed => listed,
    }
}

pub fn leads_to_directory(files: &dyn Files, entry: &Entry) -> bool {
    entry.kind == EntryKind::Directory || (entry.kind == EntryKind::Link && may_be_directory(files, &entry.path))
}

pub fn leads_to_file(files: &dyn Files, entry: &Entry) -> bool {
    entry.kind == EntryKind::File || (entry.kind == EntryKind::Link && files.is_file(&entry.path))
}

/// What permissions hide is taken to be there, so that reading it fails aloud and nothing is called missing.
pub fn may_be_directory(files: &dyn Files, path: &Path) -> bool {
    files.is_dir(path)
        || matches!(files.list(path), Err(ReadError::Io(error)) if error.kind() == ErrorKind::PermissionDenied)
}
