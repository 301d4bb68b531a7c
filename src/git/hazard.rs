//! Finds the states of a checkout in which moving and committing files can destroy something.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::checkout::own_directory;
use super::commit::covering;
use super::paths::{skipped_files, untracked_files};
use super::program::output;
use crate::repair::journal::occupied;

/// A state of the checkout that forbids a commit. Its paths are relative to the directory that was asked about.
#[derive(Debug, thiserror::Error)]
pub enum Hazard {
    /// Aborting the operation deletes whatever was staged or committed since it began.
    #[error("git is in the middle of {0}; finish or abort that first")]
    Unfinished(&'static str),
    #[error("git has conflicts that are not resolved; resolve them first")]
    Conflicts,
    #[error("aborting the rebase that is under way would delete the untracked {}; finish the rebase first", .0.display())]
    UntrackedInRebase(PathBuf),
    #[error("this sparse checkout lacks {}; add all of the directory with `git sparse-checkout add` first", .0.display())]
    Sparse(PathBuf),
}

/// Returns what speaks against changing `paths`, which are relative to `directory`, in the checkout at `top_level`.
///
/// A git that cannot answer cannot stage or commit either, so its failure is left for the commit to report.
pub fn hazard(top_level: &Path, directory: &Path, paths: &HashSet<&Path>) -> Option<Hazard> {
    let git_directory = own_directory(top_level)?;
    if let Some(operation) = unfinished_operation(top_level, &git_directory) {
        return Some(Hazard::Unfinished(operation));
    }
    if !output(top_level, &["ls-files", "--unmerged"]).ok()?.is_empty() {
        return Some(Hazard::Conflicts);
    }
    if git_directory.join("rebase-merge").exists() {
        let untracked = untracked_files(directory).ok()?;
        if let Some(file) = untracked.into_iter().find(|file| covering(paths, file).is_some()) {
            return Some(Hazard::UntrackedInRebase(file));
        }
    }
    let skipped = skipped_files(directory).ok()?;
    let absent = skipped.into_iter().find(|file| !occupied(&directory.join(file)))?;
    Some(Hazard::Sparse(absent))
}

fn unfinished_operation(top_level: &Path, git_directory: &Path) -> Option<&'static str> {
    let has = |name: &str| git_directory.join(name).exists();
    // A repository that keeps its refs in a reftable has no file for these.
    let has_ref = |name: &str| has(name) || output(top_level, &["rev-parse", "--quiet", "--verify", name]).is_ok();
    // A rebase that stops for `edit` leaves `amend`, and one that runs `exec` has not stopped.
    let is_at_conflict = has("rebase-merge/stopped-sha") && !has("rebase-merge/amend");
    let operations = [
        (has("MERGE_HEAD"), "a merge"),
        (is_at_conflict, "a rebase with conflicts"),
        (has("rebase-apply"), "a rebase or `git am`"),
        (has_ref("CHERRY_PICK_HEAD"), "a cherry-pick"),
        (has_ref("REVERT_HEAD"), "a revert"),
        (has("sequencer"), "a cherry-pick or revert"),
        (has("BISECT_LOG"), "a bisection"),
    ];
    let (_, name) = operations.into_iter().find(|(is_under_way, _)| *is_under_way)?;
    Some(name)
}
