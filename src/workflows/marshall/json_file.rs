//! Reads a JSON file no more leniently than plan-marshall does.

use std::io::ErrorKind;
use std::path::Path;

use crate::disk::{Files, ReadError};
use crate::text::json::Invalid;

/// The text completes "cannot read FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error(transparent)]
    File(#[from] ReadError),
    #[error("it starts with a {0} byte-order mark, which plan-marshall cannot read")]
    ByteOrderMark(&'static str),
    #[error("it is not valid UTF-8")]
    NotUtf8,
    #[error(transparent)]
    Json(#[from] Invalid),
}

impl Unreadable {
    /// There is no such file, as opposed to one that is damaged.
    pub fn is_absence(&self) -> bool {
        match self {
            Self::File(ReadError::Io(error)) => error.kind() == ErrorKind::NotADirectory,
            other => matches!(other, Self::File(ReadError::NotFound | ReadError::BrokenLink)),
        }
    }
}

/// Reads a file as plan-marshall does, which takes plain UTF-8 and nothing else.
pub fn read_text(files: &dyn Files, path: &Path) -> Result<String, Unreadable> {
    let bytes = files.bytes(path)?;
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&bytes) {
        return Err(Unreadable::ByteOrderMark(encoding.name()));
    }
    String::from_utf8(bytes).map_err(|_| Unreadable::NotUtf8)
}
