//! The commits that a branch is compared with. Nothing is fetched, and no ref, index or file is touched.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::head::{Head, is_object_id};
use super::objects::{ObjectId, Objects};
use super::paths::skipped_files;
use super::program::{GitError, output};
use super::revision::Revision;

#[derive(Debug, thiserror::Error)]
pub enum BaseError {
    #[error(
        "--base needs a git repository, and this directory is in none; run it in a checkout, or name one with -C DIR"
    )]
    NoRepository,
    #[error("git knows no commit called `{0}`; check the name, or fetch that branch first")]
    Unknown(String),
    #[error("`{0}` and HEAD have no commit in common")]
    NoMergeBase(String),
    #[error(
        "this clone is shallow and does not reach the commit where `{0}` and HEAD part; deepen it with \
         `git fetch --unshallow` and fetch that branch (with actions/checkout, set `fetch-depth: 0`)"
    )]
    Shallow(String),
    #[error("the repository lacks the object {0}, which the comparison needs; use a clone made without `--filter`")]
    MissingObject(String),
    #[error(transparent)]
    Git(#[from] GitError),
}

/// What the working tree is compared with.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    /// As the user typed it.
    Ref(&'a str),
    /// Where the checkout stood when an agent's session began.
    Start(&'a Head),
    /// Where it stood when that agent last stopped.
    LastStop(&'a Head),
}

impl<'a> Against<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Ref(name) => name,
            Self::Start(_) => "the start of this session",
            Self::LastStop(_) => "the last stop",
        }
    }
}

pub struct History {
    objects: Arc<Objects>,
    /// Both are `None` before the first commit.
    base: Option<ObjectId>,
    fork: Option<ObjectId>,
    left_out_of_checkout: OnceLock<HashSet<PathBuf>>,
}

impl History {
    pub fn new(top_level: Option<&Path>, against: Against) -> Result<Self, BaseError> {
        let top_level = top_level.ok_or(BaseError::NoRepository)?;
        let objects = Arc::new(Objects::open(top_level).map_err(GitError::from)?);
        let (base, fork) = match against {
            Against::Ref(name) => match resolve(top_level, name) {
                Ok(base) if name == "HEAD" => (Some(base.clone()), Some(base)),
                Ok(base) => (Some(base.clone()), Some(merge_base(top_level, base.as_str(), name)?)),
                Err(BaseError::Unknown(_)) if name == "HEAD" => (None, None),
                Err(error) => return Err(error),
            },
            Against::Start(start) | Against::LastStop(start) => {
                let fork = fork_since(top_level, start)?;
                (fork.clone(), fork)
            }
        };
        Ok(Self {
            objects,
            base,
            fork,
            left_out_of_checkout: OnceLock::new(),
        })
    }

    pub fn base(&self) -> Result<Revision, BaseError> {
        self.revision(&self.base.clone().unwrap_or_else(ObjectId::nothing))
    }

    /// The merge base of the base and HEAD.
    pub fn merge_base(&self) -> Result<Revision, BaseError> {
        self.revision(&self.fork.clone().unwrap_or_else(ObjectId::nothing))
    }

    pub fn merge_base_id(&self) -> Option<&str> {
        self.fork.as_ref().map(ObjectId::as_str)
    }

    /// The files and directories of the merge base whose own name is wanted.
    pub fn paths_at_merge_base(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, BaseError> {
        let Some(fork) = &self.fork else { return Ok(Vec::new()) };
        Ok(self.objects.search(fork, is_wanted)?)
    }

    /// Whether a sparse checkout is why the file is not on disk.
    pub fn is_left_out_of_checkout(&self, file: &Path) -> bool {
        let top_level = self.objects.top_level();
        let left_out = self
            .left_out_of_checkout
            .get_or_init(|| HashSet::from_iter(skipped_files(top_level).unwrap_or_default()));
        file.strip_prefix(top_level).is_ok_and(|file| left_out.contains(file))
    }

    /// The tip of every local and remote-tracking branch, each commit once.
    pub fn branches(&self) -> Result<Vec<Revision>, BaseError> {
        let listed = output(
            self.objects.top_level(),
            ["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"],
        )?;
        let tips: HashSet<ObjectId> = String::from_utf8_lossy(&listed).lines().map(ObjectId::new).collect();
        tips.iter().map(|tip| self.revision(tip)).collect()
    }

    /// Fails if an object that a loader asked for was not there, since the comparison would be incomplete.
    pub fn ensure_all_was_read(&self) -> Result<(), BaseError> {
        self.objects
            .first_missing()
            .map_or(Ok(()), |id| Err(BaseError::MissingObject(id.as_str().to_owned())))
    }

    fn revision(&self, commit: &ObjectId) -> Result<Revision, BaseError> {
        Revision::new(&self.objects, commit).map_err(|_| BaseError::MissingObject(commit.as_str().to_owned()))
    }
}

/// On the same branch that is the very commit, so that what a reset or an amend dropped is seen. What another branch
/// never had is no loss.
fn fork_since(top_level: &Path, start: &Head) -> Result<Option<ObjectId>, BaseError> {
    let Some(commit) = &start.commit else { return Ok(None) };
    if !is_object_id(commit) {
        return Err(BaseError::Unknown(commit.clone()));
    }
    let now = Head::read(top_level)?;
    if now.commit == start.commit || (now.branch.is_some() && now.branch == start.branch) {
        return Ok(Some(ObjectId::new(commit)));
    }
    merge_base(top_level, commit, commit).map(Some)
}

fn resolve(top_level: &Path, name: &str) -> Result<ObjectId, BaseError> {
    let arguments = [
        "rev-parse",
        "--quiet",
        "--verify",
        "--end-of-options",
        &format!("{name}^{{commit}}"),
    ];
    ask(top_level, &arguments, name, BaseError::Unknown)
}

fn merge_base(top_level: &Path, commit: &str, name: &str) -> Result<ObjectId, BaseError> {
    ask(top_level, &["merge-base", commit, "HEAD"], name, BaseError::NoMergeBase)
}

/// For a question about `name` that exits 1 for "there is none".
fn ask(
    top_level: &Path,
    arguments: &[&str],
    name: &str,
    absent: fn(String) -> BaseError,
) -> Result<ObjectId, BaseError> {
    match output(top_level, arguments) {
        Ok(id) => Ok(ObjectId::new(&String::from_utf8_lossy(&id))),
        Err(GitError::Failed { code: Some(1), .. }) if is_shallow(top_level) => {
            Err(BaseError::Shallow(name.to_owned()))
        }
        Err(GitError::Failed { code: Some(1), .. }) => Err(absent(name.to_owned())),
        Err(error) => Err(error.into()),
    }
}

fn is_shallow(top_level: &Path) -> bool {
    output(top_level, ["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer.starts_with(b"true"))
}
