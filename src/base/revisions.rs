//! The base's tip and the merge base, beside the files that are judged.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::file_gains::FileGains;
use crate::disk::{Files, Project};
use crate::git::{Against, BaseError, History, Revision, SnapshotBase};
use crate::process::locked;

/// The branch that the working tree is compared with: its tip, and the commit that the two have in common.
pub struct Base<'a> {
    pub(super) against: Against<'a>,
    pub project: &'a Project,
    pub(super) history: &'a History,
    /// These are the files that are judged: those on disk, in the index or in a commit.
    pub current: &'a dyn Files,
    /// Whether the next commit is judged, so that advice must mend the index.
    pub is_staged: bool,
    pub tip: Revision,
    pub merge_base: Revision,
    /// The branches are listed once, and only if a number is taken.
    branches: OnceLock<Vec<Revision>>,
    listing_branches: Mutex<()>,
    /// The project is searched once, and only if something is missing.
    pub(super) gains: OnceLock<FileGains>,
}

impl<'a> Base<'a> {
    pub fn new(
        against: Against<'a>,
        history: &'a History,
        project: &'a Project,
        current: &'a dyn Files,
    ) -> Result<Self, BaseError> {
        Ok(Self {
            against,
            project,
            history,
            current,
            is_staged: false,
            tip: history.base()?,
            merge_base: history.merge_base()?,
            branches: OnceLock::new(),
            listing_branches: Mutex::new(()),
            gains: OnceLock::new(),
        })
    }

    /// Returns the base for a target that has moved. Each of `moves` pairs a new place with the old one.
    pub fn moved(&self, moves: Vec<(PathBuf, PathBuf)>) -> Self {
        Self {
            tip: self.tip.moved(moves.clone()),
            merge_base: self.merge_base.moved(moves),
            branches: OnceLock::new(),
            listing_branches: Mutex::new(()),
            gains: OnceLock::new(),
            ..*self
        }
    }

    /// Returns the agent hook's snapshot, if the base is one. Unlike a commit, it also has the files that git ignores.
    pub fn snapshot(&self) -> Option<&'a SnapshotBase> {
        match self.against {
            Against::Snapshot(snapshot) => Some(snapshot),
            _ => None,
        }
    }

    /// How a message names the time of the merge base, as in "it was done where this branch began".
    pub fn merge_base_phrase(&self) -> &'static str {
        match self.against {
            Against::Ref("HEAD") => "in the last commit",
            Against::Ref(_) => "where this branch began",
            Against::Commit(_) => "on the other side of the merge",
            Against::Snapshot(_) => "earlier in this session",
        }
    }

    /// The base and every branch, less those in which `directory` is absent or the same as in an earlier one.
    pub fn versions_of(&self, directory: &Path) -> Result<impl Iterator<Item = &Revision>, BaseError> {
        let _only_one_lists = locked(&self.listing_branches);
        if self.branches.get().is_none() {
            let branches = self.history.branches()?;
            self.branches.get_or_init(|| branches);
        }
        let mut seen = HashSet::new();
        let all = std::iter::once(&self.tip).chain(self.branches.get().into_iter().flatten());
        Ok(all.filter(move |revision| revision.directory_id(directory).is_some_and(|id| seen.insert(id))))
    }
}
