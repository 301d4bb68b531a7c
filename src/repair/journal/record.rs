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

/// `R` is the workflow's name for the repair.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Journal<R> {
    version: u64,
    pub repair: R,
    /// 2 once every directory has left its old name. Without this mark a finished rename looks like one not begun.
    pub(super) pass: u8,
    /// The message of the commit that ends the repair.
    pub commit: Option<String>,
    /// The files that git ignored before the repair, by the names that it gives them. None of them is committed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ignored: Vec<String>,
    #[serde(flatten)]
    pub changes: Changes,
}

/// In the order in which they are made. Each path is the one that the earlier changes have led to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// Directories to empty into others.
    pub merges: Vec<Move>,
    pub dirs: Vec<DirectoryMove>,
    pub files: Vec<Move>,
    pub writes: Vec<Write>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Move {
    pub from: String,
    pub to: String,
}

/// Goes by way of a temporary name, because `to` may be another directory's `from`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DirectoryMove {
    pub from: String,
    pub via: String,
    pub to: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Write {
    pub path: String,
    pub before: String,
    pub after: String,
}

/// The text completes "cannot apply the journal: ...".
#[derive(Debug, thiserror::Error)]
pub enum Invalid {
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
    pub fn read(home: &Path, name: &str) -> Result<Option<Self>, Invalid> {
        #[derive(Deserialize)]
        struct Head {
            version: u64,
        }
        let bytes = match read_regular(&home.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other?.ok_or(Invalid::NotRegular)?,
        };
        let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
        let Head { version } = serde_json::from_str(&text)?;
        if version != VERSION {
            return Err(Invalid::Version(version));
        }
        let journal: Self = serde_json::from_str(&text)?;
        if !matches!(journal.pass, 1 | 2) {
            return Err(Invalid::Pass(journal.pass));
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

    /// Every path that is moved, moved to or written.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let moves = self
            .merges
            .iter()
            .chain(&self.files)
            .flat_map(|each| [&each.from, &each.to]);
        let dirs = self.dirs.iter().flat_map(|each| [&each.from, &each.via, &each.to]);
        moves
            .chain(dirs)
            .chain(self.writes.iter().map(|write| &write.path))
            .map(String::as_str)
    }

    /// Checks that no path can lead out of `home`.
    pub fn confine(&self, home: &Path) -> Result<(), Invalid> {
        self.paths().try_for_each(|path| confine(home, path))
    }

    /// Tells where a file will be once the moves are made.
    pub fn destinations(&self) -> impl Fn(&Path) -> PathBuf + '_ {
        let stages: [HashMap<&Path, &Path>; 3] = [
            self.merges
                .iter()
                .map(|each| (each.from.as_ref(), each.to.as_ref()))
                .collect(),
            self.dirs
                .iter()
                .map(|each| (each.from.as_ref(), each.to.as_ref()))
                .collect(),
            self.files
                .iter()
                .map(|each| (each.from.as_ref(), each.to.as_ref()))
                .collect(),
        ];
        move |path| {
            stages.iter().fold(path.to_owned(), |path, moves| {
                let moved = path
                    .ancestors()
                    .find_map(|from| Some((moves.get(from)?, path.strip_prefix(from).ok()?)));
                moved.map(|(to, rest)| to.iter().chain(rest).collect()).unwrap_or(path)
            })
        }
    }
}

pub(super) fn confine(home: &Path, path: &str) -> Result<(), Invalid> {
    let is_plain = |part: Component| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
    if path.is_empty() || path.contains('\0') || !Path::new(path).components().all(is_plain) {
        return Err(Invalid::Escapes(path.to_owned()));
    }
    // Without a trailing slash, which would have the last link followed.
    let plain: PathBuf = Path::new(path).components().collect();
    match plain
        .ancestors()
        .find(|part| !part.as_os_str().is_empty() && home.join(part).is_symlink())
    {
        Some(link) => Err(Invalid::Link(link.to_string_lossy().into_owned())),
        None => Ok(()),
    }
}

/// `None` for anything but a regular file within the limit.
pub(super) fn read_regular(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let metadata = fs::symlink_metadata(path)?;
    (metadata.is_file() && metadata.len() <= MAX_BYTES)
        .then(|| fs::read(path))
        .transpose()
}
