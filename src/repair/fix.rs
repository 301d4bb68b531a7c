//! What a finding asks to have changed.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::disk::Source;

/// The changes that put one finding right. They are made together or not at all.
#[derive(Clone, Debug)]
pub struct Fix {
    pub grade: Grade,
    /// A likely fix says here what speaks for it, for the person who is asked.
    pub evidence: Option<String>,
    pub files: Vec<FileFix>,
}

impl Fix {
    pub fn sure(files: Vec<FileFix>) -> Self {
        Self {
            grade: Grade::Sure,
            evidence: None,
            files,
        }
    }

    /// Fixes that rest on the same facts should give the same `evidence`, which is then shown once.
    pub fn likely(evidence: impl Into<String>, files: Vec<FileFix>) -> Self {
        Self {
            grade: Grade::Likely,
            evidence: Some(evidence.into()),
            files,
        }
    }
}

/// How far a fix can be trusted. The greater grade is the more doubtful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// It is the only right repair, so it may be made unattended.
    Sure,
    /// The evidence points to it, but a person should look first.
    Likely,
}

/// What a fix does to one file.
#[derive(Clone, Debug)]
pub enum FileFix {
    /// The edits may add and remove lines.
    Edit(Arc<Source>, Vec<Edit>),
    Delete(Arc<Source>),
    /// The fixes of this file depend on each other, so its workflow writes it anew from all of them.
    Rebuild(PathBuf),
}

impl FileFix {
    pub fn path(&self) -> &Path {
        match self {
            Self::Edit(source, _) | Self::Delete(source) => source.path(),
            Self::Rebuild(path) => path,
        }
    }
}

/// New text for a range of a source's text. An empty range inserts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
}

impl Edit {
    pub fn replace(range: Range<usize>, text: impl Into<String>) -> Self {
        Self {
            range,
            text: text.into(),
        }
    }
}

/// Returns the edited text, or `None` if edits overlap. Insertions at one offset keep their order.
pub fn edited(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    // Two findings may call for the same change.
    edits.dedup_by(|a, b| a == b && !a.range.is_empty());
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(text.get(copied..edit.range.start)?);
        result.push_str(&edit.text);
        copied = edit.range.end;
    }
    result.push_str(text.get(copied..)?);
    Some(result)
}
