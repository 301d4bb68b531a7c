//! Finds the commits that a branch is compared with. Nothing is fetched, and no ref, index or file is touched.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::objects::{ObjectId, ObjectStore};
use super::paths::skipped_files;
use super::program::{GitError, output_text};
use super::revision::Revision;
use super::snapshot_base::SnapshotBase;

/// The reason why the working tree cannot be compared with another commit.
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
    #[error("the copy of a file is damaged")]
    DamagedSnapshot,
    #[error(transparent)]
    Git(#[from] GitError),
}

/// What the working tree is compared with.
#[derive(Clone, Copy)]
pub enum Against<'a> {
    /// The user typed this name of a commit.
    Ref(&'a str),
    /// This is the id of a commit that is compared with as it is, such as the other parent of a merge.
    Commit(&'a str),
    /// The agent hook took this snapshot earlier in the session.
    Snapshot(&'a SnapshotBase),
}

impl<'a> Against<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Ref(name) | Self::Commit(name) => name,
            Self::Snapshot(_) => "the last stop",
        }
    }
}

/// The two commits of a comparison: the base, and its merge base with `HEAD`.
pub struct History {
    objects: Arc<ObjectStore>,
    /// Both commits are `None` before the first commit.
    base: Option<ObjectId>,
    merge_base: Option<ObjectId>,
    is_snapshot: bool,
    left_out_of_checkout: OnceLock<HashSet<PathBuf>>,
}

impl History {
    pub fn new(top_level: Option<&Path>, against: Against) -> Result<Self, BaseError> {
        let name = match against {
            Against::Ref(name) | Against::Commit(name) => name,
            Against::Snapshot(snapshot) => {
                return Ok(Self {
                    objects: Arc::clone(&snapshot.objects),
                    base: Some(snapshot.commit.clone()),
                    merge_base: Some(snapshot.commit.clone()),
                    is_snapshot: true,
                    left_out_of_checkout: OnceLock::new(),
                });
            }
        };
        let top_level = top_level.ok_or(BaseError::NoRepository)?;
        let objects = Arc::new(ObjectStore::open(top_level).map_err(GitError::from)?);
        let (base, merge_base) = match resolve(top_level, name) {
            Ok(commit) if name == "HEAD" || matches!(against, Against::Commit(_)) => {
                (Some(commit.clone()), Some(commit))
            }
            Err(BaseError::Unknown(_)) if name == "HEAD" => (None, None),
            resolved => {
                let base = resolved?;
                let merge_base = find_merge_base(top_level, base.as_str(), name)?;
                (Some(base), Some(merge_base))
            }
        };
        Ok(Self {
            objects,
            base,
            merge_base,
            is_snapshot: false,
            left_out_of_checkout: OnceLock::new(),
        })
    }

    pub fn base(&self) -> Result<Revision, BaseError> {
        self.revision(&self.base.clone().unwrap_or_else(ObjectId::empty))
    }

    pub fn merge_base(&self) -> Result<Revision, BaseError> {
        self.revision(&self.merge_base.clone().unwrap_or_else(ObjectId::empty))
    }

    /// Returns `None` for a snapshot, which is no commit that git knows.
    pub fn base_id(&self) -> Option<&str> {
        self.base.as_ref().filter(|_| !self.is_snapshot).map(ObjectId::as_str)
    }

    /// Returns `None` for a snapshot, which is no commit that git knows.
    pub fn merge_base_id(&self) -> Option<&str> {
        if self.is_snapshot {
            return None;
        }
        self.merge_base.as_ref().map(ObjectId::as_str)
    }

    /// Lists the files and directories of the merge base whose own name is wanted.
    pub fn paths_at_merge_base(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>, BaseError> {
        let Some(merge_base) = &self.merge_base else {
            return Ok(Vec::new());
        };
        Ok(self.objects.search(merge_base, is_wanted)?)
    }

    /// Whether a sparse checkout is why the file is not on disk.
    pub fn is_left_out_of_checkout(&self, file: &Path) -> bool {
        let top_level = self.objects.top_level();
        let list_skipped = || HashSet::from_iter(skipped_files(top_level).unwrap_or_default());
        let left_out = self.left_out_of_checkout.get_or_init(list_skipped);
        file.strip_prefix(top_level).is_ok_and(|file| left_out.contains(file))
    }

    /// Returns the tip of every local and remote-tracking branch, each commit once.
    pub fn branches(&self) -> Result<Vec<Revision>, BaseError> {
        let arguments = ["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"];
        let listed = output_text(self.objects.top_level(), &arguments)?;
        let tips: HashSet<ObjectId> = listed.lines().map(ObjectId::new).collect();
        tips.iter().map(|tip| self.revision(tip)).collect()
    }

    /// Fails if an object that a loader asked for was not there, since the comparison would be incomplete.
    pub fn ensure_all_was_read(&self) -> Result<(), BaseError> {
        match self.objects.first_missing() {
            Some(_) if self.is_snapshot => Err(BaseError::DamagedSnapshot),
            Some(id) => Err(BaseError::MissingObject(id.as_str().to_owned())),
            None => Ok(()),
        }
    }

    fn revision(&self, commit: &ObjectId) -> Result<Revision, BaseError> {
        Revision::new(&self.objects, commit).map_err(|_| BaseError::MissingObject(commit.as_str().to_owned()))
    }
}

fn resolve(top_level: &Path, name: &str) -> Result<ObjectId, BaseError> {
    let commit = format!("{name}^{{commit}}");
    let arguments = ["rev-parse", "--quiet", "--verify", "--end-of-options", &commit];
    ask_for_commit(top_level, &arguments, name)?.ok_or_else(|| BaseError::Unknown(name.to_owned()))
}

fn find_merge_base(top_level: &Path, commit: &str, name: &str) -> Result<ObjectId, BaseError> {
    let merge_base = ask_for_commit(top_level, &["merge-base", commit, "HEAD"], name)?;
    merge_base.ok_or_else(|| BaseError::NoMergeBase(name.to_owned()))
}

/// Asks a question about `name` to which git exits 1 for "there is none". In a shallow clone that proves nothing.
fn ask_for_commit(top_level: &Path, arguments: &[&str], name: &str) -> Result<Option<ObjectId>, BaseError> {
    match output_text(top_level, arguments) {
        Ok(id) => Ok(Some(ObjectId::new(&id))),
        Err(GitError::Failed { code: Some(1), .. }) if is_shallow(top_level) => {
            Err(BaseError::Shallow(name.to_owned()))
        }
        Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn is_shallow(top_level: &Path) -> bool {
    output_text(top_level, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer.starts_with("true"))
}
