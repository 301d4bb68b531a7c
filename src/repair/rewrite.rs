//! The change to one file, and the reasons for which it may be refused.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use super::fix::{Edit, edited};
use super::line_diff::unified_hunks;
use crate::disk::{MAX_FILE_BYTES, Project, ReadError, Source, read_bytes, write};

const BOM: &str = "\u{feff}";

/// A file that could not be repaired, and why.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct RepairError {
    pub path: PathBuf,
    pub cause: Refusal,
    /// How many files of the repair, in their order, had been written by then.
    pub files_written: usize,
}

impl RepairError {
    pub fn new(path: &Path, cause: impl Into<Refusal>) -> Self {
        Self {
            path: path.to_owned(),
            cause: cause.into(),
            files_written: 0,
        }
    }
}

/// Why a file is not written. The text completes "cannot repair FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("it is encoded as {0}; save it as UTF-8 first")]
    NotUtf8(&'static str),
    #[error("it holds bytes that are not valid UTF-8, which a rewrite would lose; save it as UTF-8 first")]
    InvalidBytes,
    #[error("a symbolic link takes it out of its workflow's directory")]
    LeavesHome,
    #[error("it changed after it was read; run the command again")]
    ChangedSinceRead,
    #[error("it would grow past the limit of 16 MiB, and could not be read again")]
    TooLarge,
    #[error("two edits overlap")]
    OverlappingEdits,
    #[error("the repaired files would not read back as meant; edit them by hand")]
    Unloadable,
    #[error(transparent)]
    FolderNotCreated(io::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// All of one file's bytes, before and after a repair.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// The workflow's own directory, which no link may take the write out of.
    pub home: PathBuf,
    pub path: PathBuf,
    /// This is `None` for a file that is created.
    pub before: Option<Vec<u8>>,
    /// This is `None` for a file that is deleted.
    pub after: Option<Vec<u8>>,
}

impl Rewrite {
    pub fn edit(home: &Path, source: &Source, edits: Vec<Edit>) -> Result<Self, RepairError> {
        match edited(source.text(), edits) {
            Some(text) => Self::replace(home, source, &text),
            None => Err(RepairError::new(source.path(), Refusal::OverlappingEdits)),
        }
    }

    /// `text` takes the place of [`Source::text`], and a BOM is kept.
    pub fn replace(home: &Path, source: &Source, text: &str) -> Result<Self, RepairError> {
        Ok(Self {
            after: Some(encoded_like(source, text)),
            ..Self::delete(home, source)?
        })
    }

    pub fn create(home: &Path, path: PathBuf, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            home: home.to_owned(),
            path,
            before: None,
            after: Some(bytes.into()),
        }
    }

    pub fn delete(home: &Path, source: &Source) -> Result<Self, RepairError> {
        let path = source.path();
        if source.encoding() != encoding_rs::UTF_8 {
            return Err(RepairError::new(path, Refusal::NotUtf8(source.encoding().name())));
        }
        if source.had_errors() {
            return Err(RepairError::new(path, Refusal::InvalidBytes));
        }
        let before = Some(encoded_like(source, source.text()));
        Ok(Self {
            home: home.to_owned(),
            path: path.to_owned(),
            before,
            after: None,
        })
    }

    pub fn changes_something(&self) -> bool {
        self.before != self.after
    }

    pub fn text_before(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.before.as_deref().unwrap_or_default())
    }

    pub fn text_after(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.after.as_deref().unwrap_or_default())
    }

    /// Returns a unified diff that `git apply` takes from the project's root.
    pub fn diff(&self, project: &Project) -> String {
        let path = project.relative(&self.path);
        let old_name = if self.before.is_some() {
            &format!("a/{path}")
        } else {
            "/dev/null"
        };
        let new_name = if self.after.is_some() {
            &format!("b/{path}")
        } else {
            "/dev/null"
        };
        let hunks = unified_hunks(&self.text_before(), &self.text_after());
        if hunks.is_empty() {
            return hunks;
        }
        format!("--- {old_name}\n+++ {new_name}\n{hunks}")
    }

    /// Returns where the file really lies, if it may be written and is still as it was read.
    pub(super) fn verify(&self) -> Result<PathBuf, Refusal> {
        let is_unchanged = match read_bytes(&self.path) {
            Ok(bytes) => self.before == Some(bytes),
            Err(ReadError::NotFound) => self.before.is_none(),
            Err(ReadError::Io(error)) => return Err(error.into()),
            Err(_) => false,
        };
        if !is_unchanged {
            return Err(Refusal::ChangedSinceRead);
        }
        if self.after.as_ref().map_or(0, Vec::len) as u64 > MAX_FILE_BYTES {
            return Err(Refusal::TooLarge);
        }
        write::require_writable(&self.path)?;
        let real = real_path(&self.path)?;
        if real.starts_with(real_path(&self.home)?) {
            Ok(real)
        } else {
            Err(Refusal::LeavesHome)
        }
    }
}

fn encoded_like(source: &Source, text: &str) -> Vec<u8> {
    let bom = if source.has_bom() { BOM } else { "" };
    [bom, text].concat().into_bytes()
}

/// Resolves the links in a path. The file and its folders need not exist yet.
pub(super) fn real_path(path: &Path) -> io::Result<PathBuf> {
    match (dunce::canonicalize(path), path.parent(), path.file_name()) {
        (Err(_), Some(folder), Some(name)) => Ok(real_path(folder)?.join(name)),
        (resolved, ..) => resolved,
    }
}
