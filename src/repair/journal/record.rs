//! The stored form of a journal. Its paths are relative to its home, the directory that holds it.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u64 = 1;
/// A journal holds each file twice, so it may be larger than any one of them.
pub(super) const MAX_BYTES: u64 = 128 * 1024 * 1024;

/// A repair as it is stored while it is being made. `R` is the workflow's name for the repair.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Journal<R> {
    version: u64,
    pub repair: R,
    /// This is 2 once every directory has left its old name. Otherwise a finished rename looks like one not begun.
    pub(super) pass: u8,
    /// The message of the commit that ends the repair.
    pub commit: Option<String>,
    /// The files that git ignored before the repair, by the names that it gives them. None of them is committed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<String>,
    #[serde(flatten)]
    pub changes: Changes,
}

/// The changes of a repair, in the order in which they are made. Each path is as the earlier changes leave it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// These directories are emptied into others.
    pub merges: Vec<Move>,
    pub dirs: Vec<DirectoryMove>,
    pub files: Vec<Move>,
    pub writes: Vec<Write>,
}

/// The move of a file, or of all that a directory holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    pub to: String,
}

/// The move of a directory. It goes by way of a temporary name, because `to` may be another directory's `from`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DirectoryMove {
    pub from: String,
    pub via: String,
    pub to: String,
}

/// The whole text of a file before and after the repair.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub path: String,
    pub before: String,
    pub after: String,
}

/// Why a stored journal is not applied. The text completes "cannot apply the journal: ...".
#[derive(Debug, thiserror::Error)]
pub enum InvalidJournal {
    #[error("it is not a regular file of at most 128 MiB")]
    NotRegular,
    #[error("it cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("it does not parse: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error("it has version {0}, and this program knows version {VERSION}")]
    Version(u64),
    #[error("it has pass {0}, and there are only passes 1 and 2")]
    Pass(u8),
    #[error("`{0}` is not a plain path below the journal's directory")]
    Escapes(String),
    #[error("`{0}` is a symbolic link")]
    Link(String),
}

impl<R> Journal<R> {
    pub fn new(repair: R, commit: Option<String>, ignored: Vec<String>, changes: Changes) -> Self {
        Self {
            version: VERSION,
            repair,
            pass: 1,
            commit,
            ignored,
            changes,
        }
    }
}

impl<R: DeserializeOwned> Journal<R> {
    /// A journal can arrive with a clone, so nothing in it is trusted.
    pub fn read(home: &Path, name: &str) -> Result<Option<Self>, InvalidJournal> {
        #[derive(Deserialize)]
        struct JournalVersion {
            version: u64,
        }
        let bytes = match read_regular(&home.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other?.ok_or(InvalidJournal::NotRegular)?,
        };
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        let JournalVersion { version } = serde_json::from_str(&text)?;
        if version != VERSION {
            return Err(InvalidJournal::Version(version));
        }
        let journal: Self = serde_json::from_str(&text)?;
        if !matches!(journal.pass, 1 | 2) {
            return Err(InvalidJournal::Pass(journal.pass));
        }
        journal.changes.confine(home)?;
        Ok(Some(journal))
    }
}

impl Changes {
    pub fn absorb(&mut self, other: Self) {
        self.merges.extend(other.merges);
        self.dirs.extend(other.dirs);
        self.files.extend(other.files);
        self.writes.extend(other.writes);
    }

    /// Returns every path that is moved, moved to or written.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let moves = self
            .merges
            .iter()
            .chain(&self.files)
            .flat_map(|step| [&step.from, &step.to]);
        let dirs = self.dirs.iter().flat_map(|step| [&step.from, &step.via, &step.to]);
        moves
            .chain(dirs)
            .chain(self.writes.iter().map(|write| &write.path))
            .map(String::as_str)
    }

    /// Checks that no path can lead out of `home`.
    pub fn confine(&self, home: &Path) -> Result<(), InvalidJournal> {
        self.paths().try_for_each(|path| confine(home, path))
    }

    /// Tells where a file will be once the moves are made.
    pub fn destinations(&self) -> impl Fn(&Path) -> PathBuf + '_ {
        let stages: [HashMap<&Path, &Path>; 3] = [
            self.merges
                .iter()
                .map(|step| (step.from.as_ref(), step.to.as_ref()))
                .collect(),
            self.dirs
                .iter()
                .map(|step| (step.from.as_ref(), step.to.as_ref()))
                .collect(),
            self.files
                .iter()
                .map(|step| (step.from.as_ref(), step.to.as_ref()))
                .collect(),
        ];
        move |path| stages.iter().fold(path.to_owned(), after_moves)
    }
}

/// Returns where `path` lies once it, or the nearest directory above it that `moves` names, has moved.
fn after_moves(path: PathBuf, moves: &HashMap<&Path, &Path>) -> PathBuf {
    for from in path.ancestors() {
        if let Some(to) = moves.get(from)
            && let Ok(rest) = path.strip_prefix(from)
        {
            return to.iter().chain(rest).collect();
        }
    }
    path
}

/// Checks that `path` stays below `home`, out of `.git`, and passes through no link.
pub(super) fn confine(home: &Path, path: &str) -> Result<(), InvalidJournal> {
    let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if path.is_empty() || path.contains('\0') || !Path::new(path).components().all(is_plain) {
        return Err(InvalidJournal::Escapes(path.to_owned()));
    }
    // This drops a trailing slash, which would have the last link followed.
    let plain: PathBuf = Path::new(path).components().collect();
    match plain
        .ancestors()
        .find(|part| !part.as_os_str().is_empty() && home.join(part).is_symlink())
    {
        Some(link) => Err(InvalidJournal::Link(link.to_string_lossy().into_owned())),
        None => Ok(()),
    }
}

/// Returns `None` for anything but a regular file within the limit.
pub(super) fn read_regular(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let metadata = fs::symlink_metadata(path)?;
    if metadata.is_file() && metadata.len() <= MAX_BYTES {
        fs::read(path).map(Some)
    } else {
        Ok(None)
    }
}
