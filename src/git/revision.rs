//! Shows a commit's files at the paths that they have in the working tree.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::objects::{ObjectId, ObjectStore, StagedChange, TreeEntry};
use crate::disk::{Entry, EntryKind, Files, ReadError, read_bytes};

/// Each link and each `..` starts the descent anew.
const MAX_REDIRECTIONS: usize = 64;

/// The files of one commit, which a loader reads as it reads the disk.
#[derive(Clone)]
pub struct Revision {
    objects: Arc<ObjectStore>,
    commit: ObjectId,
    root: ObjectId,
    /// These directories have moved since. Each pair holds where one is now, and where this commit has it.
    moves: Vec<(PathBuf, PathBuf)>,
}

/// A file or directory, with the repository and the commit that hold it, which may be a submodule's.
#[derive(Clone)]
struct LocatedEntry {
    entry: TreeEntry,
    objects: Arc<ObjectStore>,
    commit: ObjectId,
}

/// The end of one walk from the root: the entry, or the path that a link or a `..` leads on to.
enum Descent {
    Arrived(LocatedEntry),
    Redirected(PathBuf),
}

impl Revision {
    pub fn new(objects: &Arc<ObjectStore>, commit: &ObjectId) -> Result<Self, ReadError> {
        Ok(Self {
            objects: Arc::clone(objects),
            commit: commit.clone(),
            root: objects.root_of(commit)?,
            moves: Vec::new(),
        })
    }

    /// Shows the same files where they have moved to. The first pair of a new and an old place that fits counts.
    pub fn moved(&self, moves: Vec<(PathBuf, PathBuf)>) -> Self {
        Self { moves, ..self.clone() }
    }

    /// Shows the files as they are after `changes`.
    pub(super) fn patched(self, changes: &[StagedChange]) -> Self {
        let root = self.objects.patched(&self.root, "", changes);
        Self {
            root: root.unwrap_or_else(ObjectId::empty),
            ..self
        }
    }

    pub(super) fn is_behind_broken_link(&self, path: &Path) -> bool {
        matches!(self.find(path), Err(ReadError::BrokenLink))
    }

    /// Returns the path at which this commit has the file.
    pub fn path_before_moves<'p>(&self, path: &'p Path) -> Cow<'p, Path> {
        for (new_place, old_place) in &self.moves {
            if let Ok(rest) = path.strip_prefix(new_place) {
                return Cow::Owned(old_place.join(rest));
            }
        }
        Cow::Borrowed(path)
    }

    /// Returns the new and the old place of the directory that has taken `path` along since this commit.
    pub fn move_of(&self, path: &Path) -> Option<&(PathBuf, PathBuf)> {
        self.moves.iter().find(|(new_place, _)| path.starts_with(new_place))
    }

    pub fn has(&self, path: &Path) -> bool {
        self.find(path).is_ok()
    }

    /// Whether `path` is a file with exactly this content.
    pub fn holds(&self, path: &Path, bytes: &[u8]) -> bool {
        matches!(self.find(path), Ok(LocatedEntry { entry: TreeEntry::File(id), .. }) if id.names_blob(bytes))
    }

    /// Returns the checkout and the commit that hold `path`. In a submodule they are the submodule's own.
    pub fn origin_of(&self, path: &Path) -> (PathBuf, ObjectId) {
        match path.parent().map(|parent| self.find(parent)) {
            Some(Ok(LocatedEntry { objects, commit, .. })) => (objects.top_level().to_owned(), commit),
            _ => (self.objects.top_level().to_owned(), self.commit.clone()),
        }
    }

    /// Returns an id that is equal for two revisions exactly when the directory is the same in both.
    pub fn directory_id(&self, path: &Path) -> Option<ObjectId> {
        match self.find(path).ok()?.entry {
            TreeEntry::Directory(id) => Some(id),
            _ => None,
        }
    }

    /// Finds the file or directory that `path` leads to, following links.
    fn find(&self, path: &Path) -> Result<LocatedEntry, ReadError> {
        let path = self.path_before_moves(path);
        let relative = path.strip_prefix(self.objects.top_level());
        let mut path = relative.map_err(|_| ReadError::NotFound)?.to_owned();
        for redirections in 0..MAX_REDIRECTIONS {
            match self.descend(&path) {
                Ok(Descent::Arrived(located)) => return Ok(located),
                Ok(Descent::Redirected(target)) => path = target,
                Err(ReadError::NotFound) if redirections > 0 => break,
                Err(error) => return Err(error),
            }
        }
        Err(ReadError::BrokenLink)
    }

    fn descend(&self, path: &Path) -> Result<Descent, ReadError> {
        let mut current = LocatedEntry {
            entry: TreeEntry::Directory(self.root.clone()),
            objects: Arc::clone(&self.objects),
            commit: self.commit.clone(),
        };
        let mut walked = PathBuf::with_capacity(path.as_os_str().len());
        let mut components = path.components();
        while let Some(component) = components.next() {
            match (component, &current.entry) {
                (Component::CurDir, _) => {}
                (Component::ParentDir, _) => {
                    let parent = walked.parent().ok_or(ReadError::NotFound)?;
                    return Ok(Descent::Redirected(parent.join(components)));
                }
                (Component::Normal(name), TreeEntry::Directory(id)) => {
                    match current.objects.tree(id)?.get(&*name.to_string_lossy()) {
                        None => return Err(ReadError::NotFound),
                        Some(TreeEntry::Link(id)) => {
                            let target = String::from_utf8_lossy(&current.objects.read(id)?).into_owned();
                            return Ok(Descent::Redirected(walked.join(target).join(components)));
                        }
                        Some(TreeEntry::Submodule(commit)) => current = self.submodule(&walked.join(name), commit),
                        Some(entry) => current.entry = entry.clone(),
                    }
                    walked.push(name);
                }
                _ => return Err(ReadError::NotFound),
            }
        }
        Ok(Descent::Arrived(current))
    }

    /// Enters a submodule. One that is not checked out, or lacks that commit, reads as an empty directory.
    fn submodule(&self, path: &Path, commit: &ObjectId) -> LocatedEntry {
        let (root, objects) = match self.objects.of_submodule(&self.objects.top_level().join(path)) {
            Some(objects) => (objects.root_of(commit).unwrap_or(ObjectId::empty()), objects),
            None => (ObjectId::empty(), Arc::clone(&self.objects)),
        };
        LocatedEntry {
            entry: TreeEntry::Directory(root),
            objects,
            commit: commit.clone(),
        }
    }
}

impl Files for Revision {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let located = self.find(directory)?;
        let TreeEntry::Directory(id) = located.entry else {
            return Err(ReadError::Io(std::io::ErrorKind::NotADirectory.into()));
        };
        let tree = located.objects.tree(&id)?;
        let mut entries = Vec::with_capacity(tree.len());
        for (name, entry) in tree.iter() {
            let path = directory.join(name);
            let kind = match entry {
                TreeEntry::Directory(_) | TreeEntry::Submodule(_) => EntryKind::Directory,
                TreeEntry::File(_) => EntryKind::File,
                TreeEntry::Link(_) => EntryKind::Link,
            };
            entries.push(Entry { path, kind });
        }
        Ok(entries)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let located = self.find(path)?;
        let TreeEntry::File(id) = located.entry else {
            return Err(ReadError::Directory);
        };
        // Most files have not changed, and hashing the working copy is several times quicker than asking git.
        match read_bytes(path) {
            Ok(bytes) if id.names_blob(&bytes) => Ok(bytes),
            _ => located.objects.read(&id),
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.directory_id(path).is_some()
    }

    fn is_file(&self, path: &Path) -> bool {
        let Ok(located) = self.find(path) else { return false };
        matches!(located.entry, TreeEntry::File(_))
    }
}
