//! The commits that a branch is compared with. Nothing is fetched, and no ref, index or file is touched.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::objects::{ObjectId, Objects};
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

pub struct History {
    top_level: PathBuf,
    objects: Arc<Objects>,
    base: ObjectId,
    fork: ObjectId,
}

impl History {
    pub fn against(top_level: Option<&Path>, base_name: &str) -> Result<Self, BaseError> {
        let top_level = top_level.ok_or(BaseError::NoRepository)?;
        let objects = Arc::new(Objects::open(top_level).map_err(GitError::from)?);
        // Both questions exit 1 for "there is none".
        let ask = |arguments: &[&str], absent: fn(String) -> BaseError| match output(top_level, arguments) {
            Ok(id) => Ok(ObjectId::new(&String::from_utf8_lossy(&id))),
            Err(GitError::Failed { code: Some(1), .. }) if is_shallow(top_level) => {
                Err(BaseError::Shallow(base_name.to_owned()))
            }
            Err(GitError::Failed { code: Some(1), .. }) => Err(absent(base_name.to_owned())),
            Err(error) => Err(error.into()),
        };
        let commit = format!("{base_name}^{{commit}}");
        let base = ask(&["rev-parse", "--quiet", "--verify", "--end-of-options", &commit], BaseError::Unknown)?;
        let fork = ask(&["merge-base", base.as_str(), "HEAD"], BaseError::NoMergeBase)?;
        Ok(Self { top_level: top_level.to_owned(), objects, base, fork })
    }

    pub fn base(&self) -> Result<Revision<'_>, BaseError> {
        self.revision(&self.base)
    }

    /// The merge base of the base and HEAD.
    pub fn fork(&self) -> Result<Revision<'_>, BaseError> {
        self.revision(&self.fork)
    }

    pub fn fork_id(&self) -> &str {
        self.fork.as_str()
    }

    /// The tip of every local and remote-tracking branch, each commit once.
    pub fn branches(&self) -> Result<Vec<Revision<'_>>, BaseError> {
        let listed = output(&self.top_level, ["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"])?;
        let tips: HashSet<ObjectId> = String::from_utf8_lossy(&listed).lines().map(ObjectId::new).collect();
        tips.iter().map(|tip| self.revision(tip)).collect()
    }

    /// Fails if an object that a loader asked for was not there, since the comparison would be incomplete.
    pub fn ensure_all_was_read(&self) -> Result<(), BaseError> {
        self.objects.first_missing().map_or(Ok(()), |id| Err(BaseError::MissingObject(id.as_str().to_owned())))
    }

    fn revision(&self, commit: &ObjectId) -> Result<Revision<'_>, BaseError> {
        Revision::new(&self.objects, commit).map_err(|_| BaseError::MissingObject(commit.as_str().to_owned()))
    }
}

fn is_shallow(top_level: &Path) -> bool {
    output(top_level, ["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer.starts_with(b"true"))
}
