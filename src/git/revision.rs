//! A commit's files, seen at the paths that they have in the working tree.

use std::path::{Component, Path, PathBuf};

use super::objects::{Node, ObjectId, Objects};
use crate::disk::{Entry, EntryKind, Files, ReadError, read_bytes};

const MAX_LINKS_FOLLOWED: usize = 16;

pub struct Revision<'a> {
    objects: &'a Objects,
    top_level: &'a Path,
    root: ObjectId,
}

impl<'a> Revision<'a> {
    pub fn new(objects: &'a Objects, top_level: &'a Path, commit: &ObjectId) -> Result<Self, ReadError> {
        Ok(Self { objects, top_level, root: objects.root_of(commit)? })
    }

    /// Equal for two revisions exactly when the directory is the same in both.
    pub fn directory_id(&self, path: &Path) -> Option<ObjectId> {
        match self.find(path) {
            Ok(Node::Directory(id)) => Some(id),
            _ => None,
        }
    }

    /// What `path` leads to; never a link.
    fn find(&self, path: &Path) -> Result<Node, ReadError> {
        let mut path = path.strip_prefix(self.top_level).map_err(|_| ReadError::NotFound)?.to_owned();
        for links_followed in 0..MAX_LINKS_FOLLOWED {
            match self.descend(&path) {
                Ok(Step::Arrived(node)) => return Ok(node),
                Ok(Step::Redirected(target)) => path = target,
                Err(ReadError::NotFound) if links_followed > 0 => break,
                Err(error) => return Err(error),
            }
        }
        Err(ReadError::BrokenLink)
    }

    fn descend(&self, path: &Path) -> Result<Step, ReadError> {
        let (mut node, mut parents, mut walked) = (Node::Directory(self.root.clone()), Vec::new(), PathBuf::new());
        let mut components = path.components();
        while let Some(component) = components.next() {
            match (component, &node) {
                (Component::CurDir, _) => {}
                (Component::ParentDir, _) => {
                    node = parents.pop().ok_or(ReadError::NotFound)?;
                    walked.pop();
                }
                (Component::Normal(name), Node::Directory(id)) => {
                    let child =
                        self.objects.tree(id)?.get(&*name.to_string_lossy()).cloned().ok_or(ReadError::NotFound)?;
                    if let Node::Link(id) = &child {
                        let target = String::from_utf8_lossy(&self.objects.read(id)?).into_owned();
                        return Ok(Step::Redirected(walked.join(target).join(components)));
                    }
                    parents.push(std::mem::replace(&mut node, child));
                    walked.push(name);
                }
                _ => return Err(ReadError::NotFound),
            }
        }
        Ok(Step::Arrived(node))
    }
}

enum Step {
    Arrived(Node),
    Redirected(PathBuf),
}

impl Files for Revision<'_> {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let Node::Directory(id) = self.find(directory)? else {
            return Err(ReadError::Io(std::io::ErrorKind::NotADirectory.into()));
        };
        let tree = self.objects.tree(&id)?;
        let entries = tree.iter().map(|(name, node)| {
            let kind = match node {
                Node::Directory(_) => EntryKind::Directory,
                Node::File(_) => EntryKind::File,
                Node::Link(_) => EntryKind::Link,
            };
            Entry { path: directory.join(name), kind }
        });
        Ok(entries.collect())
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let Node::File(id) = self.find(path)? else { return Err(ReadError::Directory) };
        // Most files have not changed, and hashing the working copy is several times quicker than asking git.
        match read_bytes(path) {
            Ok(bytes) if id.names_blob(&bytes) => Ok(bytes),
            _ => self.objects.read(&id),
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.directory_id(path).is_some()
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.find(path), Ok(Node::File(_)))
    }
}
