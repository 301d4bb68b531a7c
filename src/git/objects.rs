//! A repository's objects, read on demand through one `git cat-file` process.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use sha2::Digest;

use crate::disk::{MAX_FILE_BYTES, ReadError};

/// In hexadecimal: 40 digits of SHA-1, or 64 of SHA-256.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(String);

impl ObjectId {
    pub fn new(hex: &str) -> Self {
        Self(hex.trim().to_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn of_digest(digest: &[u8]) -> Self {
        Self(
            digest
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .filter_map(|digit| char::from_digit(digit.into(), 16))
                .collect(),
        )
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
}

pub type Tree = BTreeMap<String, Node>;

pub struct Objects {
    process: Child,
    pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
    trees: Mutex<HashMap<ObjectId, Arc<Tree>>>,
    first_missing: OnceLock<ObjectId>,
}

impl Objects {
    pub fn open(mut git: std::process::Command) -> io::Result<Self> {
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = git.spawn()?;
        let pipes =
            process.stdin.take().zip(process.stdout.take().map(BufReader::new)).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { process, pipes: Mutex::new(pipes), trees: Mutex::default(), first_missing: OnceLock::new() })
    }

    /// An object that was wanted and is not in the repository, as in a partial clone.
    pub fn first_missing(&self) -> Option<&ObjectId> {
        self.first_missing.get()
    }

    /// The id of the top directory of a commit.
    pub fn root_of(&self, commit: &ObjectId) -> Result<ObjectId, ReadError> {
        let text = self.read(commit)?;
        let first_line = text.split(|&byte| byte == b'\n').next().and_then(|line| line.strip_prefix(b"tree "));
        first_line.map(|hex| ObjectId::new(&String::from_utf8_lossy(hex))).ok_or(ReadError::NotFound)
    }

    pub fn tree(&self, id: &ObjectId) -> Result<Arc<Tree>, ReadError> {
        let trees = || self.trees.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = trees().get(id) {
            return Ok(Arc::clone(tree));
        }
        let tree = Arc::new(parse_tree(&self.read(id)?, id.0.len() / 2));
        trees().insert(id.clone(), Arc::clone(&tree));
        Ok(tree)
    }

    pub fn read(&self, id: &ObjectId) -> Result<Vec<u8>, ReadError> {
        self.request(id).inspect_err(|error| {
            if matches!(error, ReadError::Io(_)) {
                self.first_missing.get_or_init(|| id.clone());
            }
        })
    }

    /// The answer is `ID TYPE SIZE`, the bytes and a newline; or `ID missing`.
    fn request(&self, id: &ObjectId) -> Result<Vec<u8>, ReadError> {
        let (requests, answers) = &mut *self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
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

/// Each entry is `MODE NAME`, a NUL and the raw id. Submodules are left out: their files have no past here.
fn parse_tree(mut bytes: &[u8], id_length: usize) -> Tree {
    let mut tree = Tree::new();
    while let Some(end) = bytes.iter().position(|&byte| byte == 0)
        && let Some((raw_id, rest)) = bytes[end + 1..].split_at_checked(id_length)
    {
        let id = ObjectId::of_digest(raw_id);
        match String::from_utf8_lossy(&bytes[..end]).split_once(' ') {
            Some(("160000", _)) | None => None,
            Some(("40000", name)) => tree.insert(name.to_owned(), Node::Directory(id)),
            Some(("120000", name)) => tree.insert(name.to_owned(), Node::Link(id)),
            Some((_, name)) => tree.insert(name.to_owned(), Node::File(id)),
        };
        bytes = rest;
    }
    tree
}
