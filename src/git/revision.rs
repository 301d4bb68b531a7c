//! A commit's files, seen at the paths that they have in the working tree.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::objects::{Node, ObjectId, Objects};
use crate::disk::{Entry, EntryKind, Files, ReadError, read_bytes};

/// Each link and each `..` starts the descent anew.
const MAX_REDIRECTIONS: usize = 64;

#[derive(Clone)]
pub struct Revision {
    objects: Arc<Objects>,
    commit: ObjectId,
    root: ObjectId,
    /// Directories that have moved since: where each is now, and where this commit has it.
    moves: Vec<(PathBuf, PathBuf)>,
}

/// A file or directory, with the repository and the commit that hold it, which may be a submodule's.
#[derive(Clone)]
struct Found {
    node: Node,
    objects: Arc<Objects>,
    commit: ObjectId,
}

enum Step {
    Arrived(Found),
    Redirected(PathBuf),
}

impl Revision {
    pub fn new(objects: &Arc<Objects>, commit: &ObjectId) -> Result<Self, ReadError> {
        Ok(Self {
            objects: Arc::clone(objects),
            commit: commit.clone(),
            root: objects.root_of(commit)?,
            moves: Vec::new(),
        })
    }

    /// The same files, seen where they have moved to. Of the pairs of new and old place, the first that fits counts.
    pub fn moved(&self, moves: Vec<(PathBuf, PathBuf)>) -> Self {
        Self { moves, ..self.clone() }
    }

    /// Where this commit itself has `path`.
    fn own_path<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        let moved = self
            .moves
            .iter()
            .find_map(|(now, then)| Some(then.join(path.strip_prefix(now).ok()?)));
        moved.map_or(Cow::Borrowed(path), Cow::Owned)
    }

    /// The directory that has taken `path` along since: where it is now, and where this commit has it.
    pub fn move_of(&self, path: &Path) -> Option<&(PathBuf, PathBuf)> {
        self.moves.iter().find(|(now, _)| path.starts_with(now))
    }

    pub fn has(&self, path: &Path) -> bool {
        self.find(path).is_ok()
    }

    /// Whether `path` is a file with exactly this content.
    pub fn holds(&self, path: &Path, bytes: &[u8]) -> bool {
        matches!(self.find(path), Ok(Found { node: Node::File(id), .. }) if id.names_blob(bytes))
    }

    /// The checkout and the commit that hold `path`. In a submodule they are the submodule's own.
    pub fn origin_of(&self, path: &Path) -> (PathBuf, ObjectId) {
        match path.parent().map(|parent| self.find(parent)) {
            Some(Ok(Found { objects, commit, .. })) => (objects.top_level().to_owned(), commit),
            _ => (self.objects.top_level().to_owned(), self.commit.clone()),
        }
    }

    /// Equal for two revisions exactly when the directory is the same in both.
    pub fn directory_id(&self, path: &Path) -> Option<ObjectId> {
        match self.find(path).ok()?.node {
            Node::Directory(id) => Some(id),
            _ => None,
        }
    }

    /// What `path` leads to: a file or a directory.
    fn find(&self, path: &Path) -> Result<Found, ReadError> {
        let path = self.own_path(path);
        let mut path = path
            .strip_prefix(self.objects.top_level())
            .map_err(|_| ReadError::NotFound)?
            .to_owned();
        for redirections in 0..MAX_REDIRECTIONS {
            match self.descend(&path) {
                Ok(Step::Arrived(found)) => return Ok(found),
                Ok(Step::Redirected(target)) => path = target,
                Err(ReadError::NotFound) if redirections > 0 => break,
                Err(error) => return Err(error),
            }
        }
        Err(ReadError::BrokenLink)
    }

    fn descend(&self, path: &Path) -> Result<Step, ReadError> {
        let node = Node::Directory(self.root.clone());
        let mut here = Found {
            node,
            objects: Arc::clone(&self.objects),
            commit: self.commit.clone(),
        };
        let mut walked = PathBuf::with_capacity(path.as_os_str().len());
        let mut components = path.components();
        while let Some(component) = components.next() {
            match (component, &here.node) {
                (Component::CurDir, _) => {}
                (Component::ParentDir, _) => {
                    let parent = walked.parent().ok_or(ReadError::NotFound)?;
                    return Ok(Step::Redirected(parent.join(components)));
                }
                (Component::Normal(name), Node::Directory(id)) => {
                    match here.objects.tree(id)?.get(&*name.to_string_lossy()) {
                        None => return Err(ReadError::NotFound),
                        Some(Node::Link(id)) => {
                            let target = String::from_utf8_lossy(&here.objects.read(id)?).into_owned();
                            return Ok(Step::Redirected(walked.join(target).join(components)));
                        }
                        Some(Node::Submodule(commit)) => here = self.submodule(&walked.join(name), commit),
                        Some(node) => here.node = node.clone(),
                    }
                    walked.push(name);
                }
                _ => return Err(ReadError::NotFound),
            }
        }
        Ok(Step::Arrived(here))
    }

    /// One that is not checked out, or lacks that commit, reads as an empty directory.
    fn submodule(&self, path: &Path, commit: &ObjectId) -> Found {
        let own = self.objects.of_submodule(&self.objects.top_level().join(path));
        let root = own
            .as_ref()
            .and_then(|objects| objects.root_of(commit).ok())
            .unwrap_or_else(ObjectId::nothing);
        let objects = own.unwrap_or_else(|| Arc::clone(&self.objects));
        Found {
            node: Node::Directory(root),
            objects,
            commit: commit.clone(),
        }
    }
}

impl Files for Revision {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let Found {
            node: Node::Directory(id),
            objects,
            ..
        } = self.find(directory)?
        else {
            return Err(ReadError::Io(std::io::ErrorKind::NotADirectory.into()));
        };
        let tree = objects.tree(&id)?;
        let entries = tree.iter().map(|(name, node)| {
            let kind = match node {
                Node::Directory(_) | Node::Submodule(_) => EntryKind::Directory,
                Node::File(_) => EntryKind::File,
                Node::Link(_) => EntryKind::Link,
            };
            Entry {
                path: directory.join(name),
                kind,
            }
        });
        Ok(entries.collect())
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let Found {
            node: Node::File(id),
            objects,
            ..
        } = self.find(path)?
        else {
            return Err(ReadError::Directory);
        };
        // Most files have not changed, and hashing the working copy is several times quicker than asking git.
        match read_bytes(path) {
            Ok(bytes) if id.names_blob(&bytes) => Ok(bytes),
            _ => objects.read(&id),
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.directory_id(path).is_some()
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(
            self.find(path),
            Ok(Found {
                node: Node::File(_),
                ..
            })
        )
    }
}
