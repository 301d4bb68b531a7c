//! A repository's objects, read on demand through one `git cat-file` process.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, OnceLock};

use sha2::Digest;

use super::program::{GitError, command, output};
use crate::disk::{MAX_FILE_BYTES, ReadError, is_checkout};
use crate::process::locked;

/// In hexadecimal: 40 digits of SHA-1, or 64 of SHA-256.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(Arc<str>);

impl ObjectId {
    pub fn new(hex: &str) -> Self {
        Self(hex.trim().into())
    }

    /// Stands for a commit or a directory that holds nothing.
    pub fn nothing() -> Self {
        Self::new("")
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

    /// Whether this is the id of a file that holds `bytes`.
    pub fn names_blob(&self, bytes: &[u8]) -> bool {
        fn hash<D: Digest>(bytes: &[u8]) -> ObjectId {
            ObjectId::of_digest(
                &D::new()
                    .chain_update(format!("blob {}\0", bytes.len()))
                    .chain_update(bytes)
                    .finalize(),
            )
        }
        *self
            == if self.0.len() == 40 {
                hash::<sha1::Sha1>(bytes)
            } else {
                hash::<sha2::Sha256>(bytes)
            }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Directory(ObjectId),
    File(ObjectId),
    Link(ObjectId),
    /// With the commit of its own repository.
    Submodule(ObjectId),
}

impl Node {
    fn new(mode: &str, id: ObjectId) -> Self {
        match mode.trim_start_matches('0') {
            "160000" => Self::Submodule(id),
            "40000" => Self::Directory(id),
            "120000" => Self::Link(id),
            _ => Self::File(id),
        }
    }
}

pub type Tree = BTreeMap<String, Node>;

pub struct Objects {
    top_level: PathBuf,
    process: Child,
    pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
    trees: Mutex<HashMap<ObjectId, Arc<Tree>>>,
    /// The top directory of each commit that was asked for.
    roots: Mutex<HashMap<ObjectId, ObjectId>>,
    first_missing: OnceLock<ObjectId>,
    /// Opened when a path first leads into one. `None` if it is not checked out.
    submodules: Mutex<HashMap<PathBuf, Option<Arc<Objects>>>>,
}

impl Objects {
    pub fn open(top_level: &Path) -> io::Result<Self> {
        let mut git = command(top_level);
        git.args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = git.spawn()?;
        let pipes = process
            .stdin
            .take()
            .zip(process.stdout.take().map(BufReader::new))
            .ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            top_level: top_level.to_owned(),
            process,
            pipes: Mutex::new(pipes),
            trees: Mutex::default(),
            roots: Mutex::default(),
            first_missing: OnceLock::new(),
            submodules: Mutex::default(),
        })
    }

    pub fn top_level(&self) -> &Path {
        &self.top_level
    }

    /// The objects of the submodule that is checked out at the absolute `path`.
    pub fn of_submodule(&self, path: &Path) -> Option<Arc<Self>> {
        let open = || is_checkout(path).then(|| Self::open(path).ok().map(Arc::new))?;
        locked(&self.submodules)
            .entry(path.to_owned())
            .or_insert_with(open)
            .clone()
    }

    /// An object that was wanted and is not in the repository, as in a partial clone.
    pub fn first_missing(&self) -> Option<&ObjectId> {
        self.first_missing.get()
    }

    /// The id of the top directory of a commit.
    pub fn root_of(&self, commit: &ObjectId) -> Result<ObjectId, ReadError> {
        if let Some(root) = locked(&self.roots).get(commit) {
            return Ok(root.clone());
        }
        let text = self.read(commit)?;
        let first_line = text
            .split(|&byte| byte == b'\n')
            .next()
            .and_then(|line| line.strip_prefix(b"tree "));
        let root = ObjectId::new(&String::from_utf8_lossy(first_line.unwrap_or_default()));
        locked(&self.roots).insert(commit.clone(), root.clone());
        Ok(root)
    }

    pub fn tree(&self, id: &ObjectId) -> Result<Arc<Tree>, ReadError> {
        if let Some(tree) = locked(&self.trees).get(id) {
            return Ok(Arc::clone(tree));
        }
        let tree = Arc::new(parse_tree(&self.read(id)?, id.0.len() / 2));
        locked(&self.trees).insert(id.clone(), Arc::clone(&tree));
        Ok(tree)
    }

    /// The files and directories of a commit whose own name is wanted. Git lists the whole commit for this, so the
    /// directories at and below those are kept, and need no request each.
    pub fn search(&self, commit: &ObjectId, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, GitError> {
        let listed = output(&self.top_level, ["ls-tree", "-r", "-t", "-z", commit.as_str()])?;
        let listed = String::from_utf8_lossy(&listed);
        let mut found = Vec::new();
        let mut kept: HashMap<&str, (ObjectId, Tree)> = HashMap::new();
        // Each entry is `MODE TYPE ID`, a tab and the path. A directory comes before what it holds.
        for (about, path) in listed.split('\0').filter_map(|entry| entry.split_once('\t')) {
            let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
            let holder = kept.get_mut(parent);
            if is_wanted(name) {
                found.push(self.top_level.join(path));
            } else if holder.is_none() {
                continue;
            }
            let Some(((mode, _), (_, id))) = about.split_once(' ').zip(about.rsplit_once(' ')) else {
                continue;
            };
            let node = Node::new(mode, ObjectId::new(id));
            if let Some((_, tree)) = holder {
                tree.insert(name.to_owned(), node.clone());
            }
            if let Node::Directory(id) = node {
                kept.insert(path, (id, Tree::new()));
            }
        }
        locked(&self.trees).extend(kept.into_values().map(|(id, tree)| (id, Arc::new(tree))));
        Ok(found)
    }

    pub fn read(&self, id: &ObjectId) -> Result<Vec<u8>, ReadError> {
        if id.0.is_empty() {
            return Ok(Vec::new());
        }
        self.request(id).inspect_err(|error| {
            if matches!(error, ReadError::Io(_)) {
                self.first_missing.get_or_init(|| id.clone());
            }
        })
    }

    /// The answer is `ID TYPE SIZE`, the bytes and a newline; or `ID missing`.
    fn request(&self, id: &ObjectId) -> Result<Vec<u8>, ReadError> {
        let (requests, answers) = &mut *locked(&self.pipes);
        requests.write_all(format!("{}\n", id.0).as_bytes())?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let size = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| io::Error::other("git does not have it"))?;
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

impl Drop for Objects {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Each entry is `MODE NAME`, a NUL and the raw id.
fn parse_tree(mut bytes: &[u8], id_length: usize) -> Tree {
    let mut tree = Tree::new();
    while let Some(end) = bytes.iter().position(|&byte| byte == 0)
        && let Some((raw_id, rest)) = bytes[end + 1..].split_at_checked(id_length)
    {
        if let Some((mode, name)) = String::from_utf8_lossy(&bytes[..end]).split_once(' ') {
            tree.insert(name.to_owned(), Node::new(mode, ObjectId::of_digest(raw_id)));
        }
        bytes = rest;
    }
    tree
}
