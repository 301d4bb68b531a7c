//! A repository's objects, read on demand through one `git cat-file` process.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use sha2::Digest;

use super::program::command;
use crate::disk::{MAX_FILE_BYTES, ReadError};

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
        let digits = digest.iter().flat_map(|byte| [byte >> 4, byte & 15]);
        Self::new(&digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect::<String>())
    }

    /// Whether this is the id of a file that holds `bytes`.
    pub fn names_blob(&self, bytes: &[u8]) -> bool {
        fn hash<D: Digest>(bytes: &[u8]) -> ObjectId {
            ObjectId::of_digest(
                &D::new().chain_update(format!("blob {}\0", bytes.len())).chain_update(bytes).finalize(),
            )
        }
        *self == if self.0.len() == 40 { hash::<sha1::Sha1>(bytes) } else { hash::<sha2::Sha256>(bytes) }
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
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = git.spawn()?;
        let pipes =
            process.stdin.take().zip(process.stdout.take().map(BufReader::new)).ok_or(io::ErrorKind::BrokenPipe)?;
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
        let open = || path.join(".git").exists().then(|| Self::open(path).ok().map(Arc::new))?;
        locked(&self.submodules).entry(path.to_owned()).or_insert_with(open).clone()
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
        let first_line = text.split(|&byte| byte == b'\n').next().and_then(|line| line.strip_prefix(b"tree "));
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
        let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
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

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Each entry is `MODE NAME`, a NUL and the raw id.
fn parse_tree(mut bytes: &[u8], id_length: usize) -> Tree {
    let mut tree = Tree::new();
    while let Some(end) = bytes.iter().position(|&byte| byte == 0)
        && let Some((raw_id, rest)) = bytes[end + 1..].split_at_checked(id_length)
    {
        let id = ObjectId::of_digest(raw_id);
        match String::from_utf8_lossy(&bytes[..end]).split_once(' ') {
            None => None,
            Some(("160000", name)) => tree.insert(name.to_owned(), Node::Submodule(id)),
            Some(("40000", name)) => tree.insert(name.to_owned(), Node::Directory(id)),
            Some(("120000", name)) => tree.insert(name.to_owned(), Node::Link(id)),
            Some((_, name)) => tree.insert(name.to_owned(), Node::File(id)),
        };
        bytes = rest;
    }
    tree
}
