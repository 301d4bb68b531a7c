//! Shows a snapshot of the plan files as a commit, so that one piece of code compares the disk with either.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::objects::{GitTree, ObjectId, ObjectStore, TreeEntry};

/// A snapshot that the disk is compared with.
pub struct SnapshotBase {
    pub id: String,
    /// These files have gone into a stash since, from which they should come back.
    pub stashed: Vec<PathBuf>,
    pub(super) objects: Arc<ObjectStore>,
    /// This made-up commit has the snapshot's files.
    pub(super) commit: ObjectId,
}

impl SnapshotBase {
    /// `entries` have paths from `root`, and `contents` is the directory in which each file is named by its id.
    pub fn new(id: &str, root: &Path, contents: PathBuf, entries: Vec<(&str, TreeEntry)>) -> Self {
        let mut trees: HashMap<&str, GitTree> = HashMap::from([("", GitTree::new())]);
        for (mut path, mut entry) in entries {
            if matches!(entry, TreeEntry::Directory(_)) {
                trees.entry(path).or_default();
                entry = TreeEntry::Directory(directory_id(path));
            }
            // A snapshot need not list the directories that lead to a file.
            loop {
                let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
                let is_known = trees.contains_key(parent);
                trees.entry(parent).or_default().insert(name.to_owned(), entry);
                if is_known {
                    break;
                }
                path = parent;
                entry = TreeEntry::Directory(directory_id(parent));
            }
        }
        let trees = trees
            .into_iter()
            .map(|(path, tree)| (directory_id(path), Arc::new(tree)));
        let commit = directory_id("");
        Self {
            id: id.to_owned(),
            stashed: Vec::new(),
            objects: Arc::new(ObjectStore::of_snapshot(root, contents, &commit, trees.collect())),
            commit,
        }
    }
}

/// A snapshot's directories are known by their path.
fn directory_id(path: &str) -> ObjectId {
    ObjectId::new(&format!("/{path}/"))
}
