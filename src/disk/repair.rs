//! A repair as a value: computed from a model, previewed as a diff, then applied.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use similar::TextDiff;

use super::lock;
use super::project::Project;
use super::read::{MAX_FILE_BYTES, ReadError, read_bytes};
use super::source::Source;
use super::write::{self, Staged};

const BOM: &str = "\u{feff}";
/// Past this, the diff is still right but may not be the shortest.
const DIFF_EFFORT: Duration = Duration::from_secs(1);
/// Each lock is an open file, and macOS allows a process 256.
const HOMES_AT_ONCE: usize = 32;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct RepairError {
    pub path: PathBuf,
    pub cause: Refusal,
    /// How many files of the repair, in their order, had been replaced by then.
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

/// The text completes "cannot repair FILE: ...".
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
    Io(#[from] io::Error),
}

/// Replaces a range of a source's text; an empty range inserts.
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

/// The edits to one file that repair a finding.
#[derive(Clone, Debug)]
pub struct Patch {
    pub source: Arc<Source>,
    pub edits: Vec<Edit>,
}

/// The edited text, or `None` when edits overlap. Insertions at one offset keep their order.
pub fn edited(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    // Two findings may call for the same change.
    edits.dedup_by(|a, b| a.range == b.range && a.text == b.text && !a.range.is_empty());
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        result.push_str(text.get(copied..edit.range.start)?);
        result.push_str(&edit.text);
        copied = edit.range.end;
    }
    result.push_str(text.get(copied..)?);
    Some(result)
}

/// One file's whole text, BOM included, before and after.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// The workflow's own directory, which no link may take the write out of.
    pub home: PathBuf,
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<String>,
    pub after: String,
}

impl Rewrite {
    pub fn edit(home: &Path, source: &Source, edits: Vec<Edit>) -> Result<Self, RepairError> {
        let text =
            edited(source.text(), edits).ok_or_else(|| RepairError::new(source.path(), Refusal::OverlappingEdits))?;
        Self::replace(home, source, &text)
    }

    /// `text` stands for [`Source::text`]; the BOM is put back.
    pub fn replace(home: &Path, source: &Source, text: &str) -> Result<Self, RepairError> {
        if source.encoding() != encoding_rs::UTF_8 {
            return Err(RepairError::new(
                source.path(),
                Refusal::NotUtf8(source.encoding().name()),
            ));
        }
        if source.had_errors() {
            return Err(RepairError::new(source.path(), Refusal::InvalidBytes));
        }
        let bom = if source.has_bom() { BOM } else { "" };
        Ok(Self {
            home: home.to_owned(),
            path: source.path().to_owned(),
            before: Some(format!("{bom}{}", source.text())),
            after: format!("{bom}{text}"),
        })
    }

    pub fn create(home: &Path, path: PathBuf, text: String) -> Self {
        Self {
            home: home.to_owned(),
            path,
            before: None,
            after: text,
        }
    }

    pub fn changes_something(&self) -> bool {
        self.before.as_ref() != Some(&self.after)
    }

    /// A unified diff that `git apply` takes from the project's root.
    pub fn diff(&self, project: &Project) -> String {
        let path = project.relative(&self.path);
        let old_name = if self.before.is_some() {
            format!("a/{path}")
        } else {
            "/dev/null".to_owned()
        };
        let before = self.before.as_deref().unwrap_or_default();
        let diff = TextDiff::configure()
            .timeout(DIFF_EFFORT)
            .diff_lines(before, self.after.as_str());
        diff.unified_diff().header(&old_name, &format!("b/{path}")).to_string()
    }

    /// The file to write, with links resolved, if it is still as it was read.
    fn target(&self) -> Result<PathBuf, Refusal> {
        let unchanged = match (read_bytes(&self.path), &self.before) {
            (Ok(bytes), Some(before)) => bytes == before.as_bytes(),
            (Err(ReadError::NotFound), None) => true,
            (Err(ReadError::Io(error)), _) => return Err(error.into()),
            _ => false,
        };
        if !unchanged {
            return Err(Refusal::ChangedSinceRead);
        }
        if self.after.len() as u64 > MAX_FILE_BYTES {
            return Err(Refusal::TooLarge);
        }
        write::require_writable(&self.path)?;
        let target = match (&self.before, self.path.parent(), self.path.file_name()) {
            (None, Some(directory), Some(name)) => directory.canonicalize()?.join(name),
            _ => self.path.canonicalize()?,
        };
        if target.starts_with(self.home.canonicalize()?) {
            Ok(target)
        } else {
            Err(Refusal::LeavesHome)
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Repair {
    rewrites: Vec<Rewrite>,
}

impl Repair {
    /// A rewrite that changes nothing is left out, so its file is not touched.
    pub fn add(&mut self, rewrite: Rewrite) {
        if rewrite.changes_something() {
            self.rewrites.push(rewrite);
        }
    }

    pub fn append(&mut self, mut other: Self) {
        self.rewrites.append(&mut other.rewrites);
    }

    pub fn file_count(&self) -> usize {
        self.rewrites.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty()
    }

    pub fn diff(&self, project: &Project) -> String {
        self.rewrites.iter().map(|rewrite| rewrite.diff(project)).collect()
    }

    /// Where each file really lies, if all are still as they were read.
    pub fn verify(&self) -> Result<Vec<PathBuf>, RepairError> {
        targets_of(&self.rewrites)
    }

    pub fn apply(&self) -> Result<(), RepairError> {
        self.verify()?;
        let mut written = 0;
        let homes: Vec<&[Rewrite]> = self.rewrites.chunk_by(|a, b| a.home == b.home).collect();
        let mut rest = self.rewrites.as_slice();
        for batch in homes.chunks(HOMES_AT_ONCE) {
            let (rewrites, later) = rest.split_at(batch.iter().map(|of_home| of_home.len()).sum());
            apply_together(rewrites, &mut written).map_err(|error| RepairError {
                files_written: written,
                ..error
            })?;
            rest = later;
        }
        Ok(())
    }
}

fn targets_of(rewrites: &[Rewrite]) -> Result<Vec<PathBuf>, RepairError> {
    rewrites
        .iter()
        .map(|rewrite| rewrite.target().map_err(|cause| RepairError::new(&rewrite.path, cause)))
        .collect()
}

/// Has every new text complete on disk before it replaces the first file.
fn apply_together(rewrites: &[Rewrite], written: &mut usize) -> Result<(), RepairError> {
    let _turns = lock_homes(rewrites)?;
    let targets = targets_of(rewrites)?;
    for directory in targets
        .iter()
        .filter_map(|target| target.parent())
        .collect::<BTreeSet<_>>()
    {
        write::remove_leftovers(directory);
    }
    let mut staged = Vec::new();
    for (rewrite, target) in rewrites.iter().zip(&targets) {
        staged.push(
            Staged::new(target, rewrite.after.as_bytes()).map_err(|error| RepairError::new(&rewrite.path, error))?,
        );
    }
    // Editors and agents take no lock, and syncing the new texts may have taken a while.
    targets_of(rewrites)?;
    for (rewrite, file) in rewrites.iter().zip(staged) {
        file.install().map_err(|error| RepairError::new(&rewrite.path, error))?;
        *written += 1;
    }
    Ok(())
}

/// Each once and in order, so that no run waits for itself or for one that waits for it.
fn lock_homes(rewrites: &[Rewrite]) -> Result<Vec<Option<File>>, RepairError> {
    let homes: BTreeSet<PathBuf> = rewrites
        .iter()
        .filter_map(|each| each.home.canonicalize().ok())
        .collect();
    homes
        .iter()
        .map(|home| lock::briefly(home).map_err(|error| RepairError::new(home, error)))
        .collect()
}
