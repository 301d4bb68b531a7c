//! Reads a repository's objects on demand, through one `git cat-file` process.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use sha2::Digest;

use super::program::{GitError, command, output_text};
use crate::disk::{MAX_FILE_BYTES, ReadError, is_checkout, read_bytes};
use crate::process::locked;

/// The name of a git object in hexadecimal: 40 digits of SHA-1, or 64 of SHA-256.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(Arc<str>);

impl ObjectId {
    pub fn new(hex: &str) -> Self {
        Self(hex.trim().into())
    }

    /// Returns the id that stands for a commit or a directory that holds nothing.
    pub fn empty() -> Self {
        Self::new("")
    }

    /// Returns the id that stands for a file of which a snapshot has only the name.
    pub fn not_kept() -> Self {
        Self::new("-")
    }

    /// Returns the id under which a snapshot keeps these bytes.
    pub fn of_content(bytes: &[u8]) -> Self {
        Self::of_blob::<sha1::Sha1>(bytes)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn of_digest(digest: &[u8]) -> Self {
        const DIGITS: &[u8; 16] = b"0123456789abcdef";
        let mut hex = String::with_capacity(digest.len() * 2);
        for byte in digest {
            hex.push(DIGITS[usize::from(byte >> 4)].into());
            hex.push(DIGITS[usize::from(byte & 15)].into());
        }
        Self(hex.into())
    }

    fn of_blob<D: Digest>(bytes: &[u8]) -> Self {
        let header = format!("blob {}\0", bytes.len());
        Self::of_digest(&D::new().chain_update(header).chain_update(bytes).finalize())
    }

    /// Whether this is the id of a file that holds `bytes`.
    pub fn names_blob(&self, bytes: &[u8]) -> bool {
        if self.0.len() == 40 {
            *self == Self::of_blob::<sha1::Sha1>(bytes)
        } else {
            *self == Self::of_blob::<sha2::Sha256>(bytes)
        }
    }
}

/// What a name in a git tree stands for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TreeEntry {
    Directory(ObjectId),
    File(ObjectId),
    Link(ObjectId),
    /// The id is that of a commit in its own repository.
    Submodule(ObjectId),
}

impl TreeEntry {
    pub fn new(mode: &str, id: ObjectId) -> Self {
        match mode.trim_start_matches('0') {
            "160000" => Self::Submodule(id),
            "40000" => Self::Directory(id),
            "120000" => Self::Link(id),
            _ => Self::File(id),
        }
    }
}

/// What a raw diff of git says became of one path.
pub(super) enum RawChange {
    Deleted,
    Written(TreeEntry),
}

impl RawChange {
    /// Reads `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`. Returns `None` for a path that is unmerged.
    pub fn parse(header: &str) -> Option<Self> {
        let words: Vec<&str> = header.split(' ').collect();
        match words[..] {
            [.., "D"] => Some(Self::Deleted),
            [_, mode, _, id, status] if status != "U" => Some(Self::Written(TreeEntry::new(mode, ObjectId::new(id)))),
            _ => None,
        }
    }
}

/// A path from the top level, and what is there now. That is `None` for a file that is deleted.
pub type StagedChange = (String, Option<TreeEntry>);

/// The entries of one directory in a commit, by name.
pub type GitTree = BTreeMap<String, TreeEntry>;

/// A repository's objects, with the trees that were read so far.
pub struct ObjectStore {
    top_level: PathBuf,
    origin: ObjectOrigin,
    trees: Mutex<HashMap<ObjectId, Arc<GitTree>>>,
    /// This holds the top directory of each commit that was asked for.
    roots: Mutex<HashMap<ObjectId, ObjectId>>,
    first_missing: OnceLock<ObjectId>,
    /// A submodule is opened when a path first leads into it. It is `None` if it is not checked out.
    submodules: Mutex<HashMap<PathBuf, Option<Arc<ObjectStore>>>>,
}

/// Where objects are read from.
enum ObjectOrigin {
    Git {
        process: Child,
        pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
    },
    /// The directory has a snapshot's files, each named by its id. All of its trees are known from the start.
    Snapshot(PathBuf),
}

/// Reads a file of a snapshot from the directory `contents`. Returns `None` if it is gone or damaged.
pub fn read_kept_content(contents: &Path, id: &ObjectId) -> Option<Vec<u8>> {
    let bytes = read_bytes(&contents.join(id.as_str())).ok()?;
    id.names_blob(&bytes).then_some(bytes)
}

impl ObjectStore {
    pub fn open(top_level: &Path) -> io::Result<Self> {
        let mut git = command(top_level);
        git.args(["cat-file", "--batch"]).stderr(Stdio::null());
        let mut process = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let requests = process.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let answers = process.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let pipes = Mutex::new((requests, BufReader::new(answers)));
        Ok(Self::new(top_level, ObjectOrigin::Git { process, pipes }))
    }

    /// Holds one commit, which has the id of its top directory.
    pub(super) fn of_snapshot(
        root: &Path,
        contents: PathBuf,
        commit: &ObjectId,
        trees: HashMap<ObjectId, Arc<GitTree>>,
    ) -> Self {
        let store = Self::new(root, ObjectOrigin::Snapshot(contents));
        *locked(&store.trees) = trees;
        locked(&store.roots).insert(commit.clone(), commit.clone());
        store
    }

    fn new(top_level: &Path, origin: ObjectOrigin) -> Self {
        Self {
            top_level: top_level.to_owned(),
            origin,
            trees: Mutex::default(),
            roots: Mutex::default(),
            first_missing: OnceLock::new(),
            submodules: Mutex::default(),
        }
    }

    pub fn top_level(&self) -> &Path {
        &self.top_level
    }

    /// Returns the objects of the submodule that is checked out at the absolute `path`.
    pub fn of_submodule(&self, path: &Path) -> Option<Arc<Self>> {
        let mut submodules = locked(&self.submodules);
        let store = submodules.entry(path.to_owned()).or_insert_with(|| {
            if !is_checkout(path) {
                return None;
            }
            Self::open(path).ok().map(Arc::new)
        });
        store.clone()
    }

    /// Returns an object that was wanted and is not in the repository, as in a partial clone.
    pub fn first_missing(&self) -> Option<&ObjectId> {
        self.first_missing.get()
    }

    /// Returns the id of the top directory of a commit.
    pub fn root_of(&self, commit: &ObjectId) -> Result<ObjectId, ReadError> {
        if let Some(root) = locked(&self.roots).get(commit) {
            return Ok(root.clone());
        }
        let text = self.read(commit)?;
        let text = String::from_utf8_lossy(&text);
        let first_line = text.lines().next().unwrap_or_default();
        let root = ObjectId::new(first_line.strip_prefix("tree ").unwrap_or_default());
        locked(&self.roots).insert(commit.clone(), root.clone());
        Ok(root)
    }

    pub fn tree(&self, id: &ObjectId) -> Result<Arc<GitTree>, ReadError> {
        if let Some(tree) = locked(&self.trees).get(id) {
            return Ok(Arc::clone(tree));
        }
        let tree = Arc::new(parse_tree(&self.read(id)?, id.0.len() / 2));
        locked(&self.trees).insert(id.clone(), Arc::clone(&tree));
        Ok(tree)
    }

    /// Makes a directory in memory from `directory` and `changes`, whose paths all start with `prefix`. Returns `None`
    /// if nothing is left in it.
    pub fn patched(&self, directory: &ObjectId, prefix: &str, changes: &[StagedChange]) -> Option<ObjectId> {
        // A tree that cannot be read is noted as missing, which fails the run.
        let mut tree = Arc::unwrap_or_clone(self.tree(directory).unwrap_or_default());
        let child_of = |(path, _): &StagedChange| {
            let below = &path[prefix.len()..];
            below.split_inclusive('/').next().unwrap_or_default().to_owned()
        };
        for of_one_child in changes.chunk_by(|a, b| child_of(a) == child_of(b)) {
            let child = child_of(&of_one_child[0]);
            let name = child.trim_end_matches('/');
            let old = match tree.remove(name) {
                Some(TreeEntry::Directory(id)) => id,
                _ => ObjectId::empty(),
            };
            let entry = if child.ends_with('/') {
                let patched = self.patched(&old, &format!("{prefix}{child}"), of_one_child);
                patched.map(TreeEntry::Directory)
            } else {
                of_one_child[0].1.clone()
            };
            if let Some(entry) = entry {
                tree.insert(name.to_owned(), entry);
            }
        }
        if tree.is_empty() {
            return None;
        }
        let id = ObjectId::new(&format!("staged/{prefix}"));
        locked(&self.trees).insert(id.clone(), Arc::new(tree));
        Some(id)
    }

    /// Lists the files and directories of a commit whose own name is wanted. Git lists the whole commit for this, so
    /// the trees at and below those directories are cached, and need no request each.
    pub fn search(&self, commit: &ObjectId, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, GitError> {
        if matches!(self.origin, ObjectOrigin::Snapshot(_)) {
            return Ok(self.search_snapshot(is_wanted));
        }
        let listed = output_text(&self.top_level, &["ls-tree", "-r", "-t", "-z", commit.as_str()])?;
        let mut found = Vec::new();
        let mut wanted_trees: HashMap<&str, (ObjectId, GitTree)> = HashMap::new();
        // Each line is `MODE TYPE ID`, a tab and the path. A directory comes before what it holds.
        for line in listed.split('\0') {
            let Some((header, path)) = line.split_once('\t') else {
                continue;
            };
            let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
            let parent_tree = wanted_trees.get_mut(parent);
            if is_wanted(name) {
                found.push(self.top_level.join(path));
            } else if parent_tree.is_none() {
                continue;
            }
            let Some((mode, _)) = header.split_once(' ') else {
                continue;
            };
            let id = header.rsplit(' ').next().unwrap_or_default();
            let entry = TreeEntry::new(mode, ObjectId::new(id));
            if let Some((_, tree)) = parent_tree {
                tree.insert(name.to_owned(), entry.clone());
            }
            if let TreeEntry::Directory(id) = entry {
                wanted_trees.insert(path, (id, GitTree::new()));
            }
        }
        locked(&self.trees).extend(wanted_trees.into_values().map(|(id, tree)| (id, Arc::new(tree))));
        Ok(found)
    }

    /// The id of a snapshot's directory is its path.
    fn search_snapshot(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for (id, tree) in locked(&self.trees).iter() {
            for name in tree.keys().filter(|name| is_wanted(name)) {
                found.push(self.top_level.join(id.as_str().trim_matches('/')).join(name));
            }
        }
        found.sort();
        found
    }

    pub fn read(&self, id: &ObjectId) -> Result<Vec<u8>, ReadError> {
        if id.0.is_empty() {
            return Ok(Vec::new());
        }
        let bytes = self.request(id);
        if matches!(bytes, Err(ReadError::Io(_))) {
            self.first_missing.get_or_init(|| id.clone());
        }
        bytes
    }

    /// Asks git for an object. The answer is `ID TYPE SIZE`, the bytes and a newline; or `ID missing`.
    fn request(&self, id: &ObjectId) -> Result<Vec<u8>, ReadError> {
        let pipes = match &self.origin {
            ObjectOrigin::Git { pipes, .. } => pipes,
            ObjectOrigin::Snapshot(_) if *id == ObjectId::not_kept() => return Err(ReadError::TooLarge),
            ObjectOrigin::Snapshot(contents) => {
                return read_kept_content(contents, id).ok_or_else(|| io::Error::other("its copy is damaged").into());
            }
        };
        let (requests, answers) = &mut *locked(pipes);
        requests.write_all(format!("{}\n", id.0).as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2).unwrap_or_default();
        let size: u64 = size.parse().map_err(|_| io::Error::other("git does not have it"))?;
        if size > MAX_FILE_BYTES {
            io::copy(&mut answers.take(size + 1), &mut io::sink())?;
            return Err(ReadError::TooLarge);
        }
        let mut bytes = vec![0; size as usize + 1];
        answers.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for ObjectStore {
    fn drop(&mut self) {
        if let ObjectOrigin::Git { process, .. } = &mut self.origin {
            let _ = process.kill();
            let _ = process.wait();
        }
    }
}

/// Reads a tree object, in which each entry is `MODE NAME`, a NUL and the raw id.
fn parse_tree(mut bytes: &[u8], id_length: usize) -> GitTree {
    let mut tree = GitTree::new();
    while let Some(end) = bytes.iter().position(|&byte| byte == 0)
        && let Some((raw_id, rest)) = bytes[end + 1..].split_at_checked(id_length)
    {
        if let Some((mode, name)) = String::from_utf8_lossy(&bytes[..end]).split_once(' ') {
            tree.insert(name.to_owned(), TreeEntry::new(mode, ObjectId::of_digest(raw_id)));
        }
        bytes = rest;
    }
    tree
}
