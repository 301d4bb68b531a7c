//! The list of a checkout's plan files at one time. Their contents lie in the store.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::git::{ObjectId, TreeEntry};

pub(super) const VERSION: u64 = 1;

/// The plan files of one checkout at one time. Paths start at the project's root, and are written with `/`.
#[derive(Clone, Deserialize, Serialize)]
pub struct Snapshot {
    pub(super) version: u64,
    /// The id is part of the file's name, and is empty until the snapshot is saved.
    #[serde(skip)]
    pub id: String,
    pub kind: SnapshotKind,
    pub branch: Option<String>,
    pub(super) targets: Vec<String>,
    pub(super) entries: BTreeMap<String, SnapshotEntry>,
    /// These are the modes of the directories that not everyone may read, which must not come back open to all.
    #[serde(default)]
    pub(super) private_directories: BTreeMap<String, u32>,
}

/// How a snapshot came about.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SnapshotKind {
    /// It shows the disk as it was.
    Taken,
    /// It is another snapshot, with some files taken from git.
    Patched,
    /// It holds only what one `restore` changed, as it was before.
    Undo,
}

/// What a snapshot knows of one path. A link that a loader follows is kept as what it leads to.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum SnapshotEntry {
    /// What it held may not be kept.
    Directory,
    EmptyDirectory,
    File(KeptFile),
    /// The id is that of the link's text.
    Link(String),
    TooLarge,
    Unreadable,
    /// A loader saw this name outside its target, and did not read the file.
    Listed,
    /// The file was absent, until `restore` created it with the content of this id.
    Absent(String),
}

/// A file whose content is in the store.
#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub(super) struct KeptFile {
    pub id: String,
    pub size: u64,
    pub mode: Option<u32>,
    /// This is a hash of the size, the times and the inode. While it stays the same, the file need not be read again.
    pub stamp: Option<u64>,
    /// A loader reached the file through a link, and it really lay here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub behind_link: Option<String>,
}

impl SnapshotEntry {
    pub fn content_id(&self) -> Option<&str> {
        match self {
            Self::File(KeptFile { id, .. }) | Self::Link(id) => Some(id),
            _ => None,
        }
    }

    fn has_same_content(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(ours), Self::File(theirs)) => ours.id == theirs.id,
            _ => self == other,
        }
    }
}

impl Snapshot {
    pub(super) fn new(kind: SnapshotKind) -> Self {
        Self {
            version: VERSION,
            id: String::new(),
            kind,
            branch: None,
            targets: Vec::new(),
            entries: BTreeMap::new(),
            private_directories: BTreeMap::new(),
        }
    }

    pub fn has_same_files(&self, other: &Self) -> bool {
        let mut pairs = self.entries.iter().zip(&other.entries);
        self.entries.len() == other.entries.len()
            && pairs.all(|(ours, theirs)| ours.0 == theirs.0 && ours.1.has_same_content(theirs.1))
    }

    pub fn file_count(&self) -> usize {
        self.entries.values().filter_map(SnapshotEntry::content_id).count()
    }

    /// Whether it has a file or directory at or below `path`.
    pub fn has(&self, path: &str) -> bool {
        self.entries.keys().any(|entry| is_at_or_below(entry, path))
    }

    /// Lists what lies below `directory`, with paths that start there.
    pub(super) fn entries_below(&self, directory: &str) -> impl Iterator<Item = (&str, &SnapshotEntry)> {
        let prefix = format!("{directory}/");
        let entries = self.entries.range(prefix.clone()..);
        entries.map_while(move |(path, entry)| Some((path.strip_prefix(prefix.as_str())?, entry)))
    }

    /// Returns the target that a path lies in.
    pub(super) fn target_of(&self, path: &str) -> Option<&str> {
        let mut targets = self.targets.iter().map(String::as_str);
        targets.find(|target| is_at_or_below(path, target))
    }

    /// Lists the entries as git's trees have them, so that a snapshot is read as a commit is.
    pub(super) fn tree_entries(&self) -> Vec<(&str, TreeEntry)> {
        let mut entries = Vec::with_capacity(self.entries.len());
        for (path, entry) in &self.entries {
            let entry = match entry {
                SnapshotEntry::Directory | SnapshotEntry::EmptyDirectory => TreeEntry::Directory(ObjectId::empty()),
                SnapshotEntry::File(file) => TreeEntry::File(ObjectId::new(&file.id)),
                SnapshotEntry::Link(id) => TreeEntry::Link(ObjectId::new(id)),
                SnapshotEntry::Absent(_) => continue,
                _ => TreeEntry::File(ObjectId::not_kept()),
            };
            entries.push((path.as_str(), entry));
        }
        entries
    }
}

/// The root itself is written `.`.
pub(super) fn is_at_or_below(path: &str, directory: &str) -> bool {
    directory == "." || Path::new(path).starts_with(directory)
}
