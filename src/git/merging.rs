//! Finds the commits that git is bringing into a checkout, and those whose message accepts a removal.

use std::env;
use std::path::{Path, PathBuf};

use super::checkout::{is_object_id, own_directory};
use super::program::{GitError, listed_paths, output_text};
use crate::disk::Source;

/// A line of a commit's message that starts with this says that the work which is gone was removed on purpose.
pub const REMOVAL_TRAILER: &str = "Plan-Removed";
/// Where only a pre-commit hook runs the check, it sees no message, so the user gives git this beside the trailer.
pub const REMOVAL_SETTING: &str = "plan-doctor.removed";

/// Lists the commits that are being merged into `HEAD`.
pub fn merged_commits(top_level: &Path) -> Vec<String> {
    let mut commits = commits_in(top_level, "MERGE_HEAD");
    if commits.is_empty() {
        // `git merge` runs its hook before it writes that file, and names each commit in a variable.
        for (name, _) in env::vars_os() {
            if let Some(commit) = name.to_string_lossy().strip_prefix("GITHEAD_")
                && is_object_id(commit)
            {
                commits.push(commit.to_owned());
            }
        }
    }
    commits
}

/// Lists the commits at which a merge, a rebase, a cherry-pick or a revert has stopped.
pub fn commits_being_applied(top_level: &Path) -> Vec<String> {
    let mut commits = Vec::new();
    for name in ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"] {
        commits.extend(commits_in(top_level, name));
    }
    // Git may leave `REBASE_HEAD` behind when the rebase is over.
    if let Some(directory) = own_directory(top_level)
        && (directory.join("rebase-merge").exists() || directory.join("rebase-apply").exists())
    {
        commits.extend(commits_in(top_level, "REBASE_HEAD"));
    }
    commits
}

/// Lists the commits in one of git's own files, such as `MERGE_HEAD`.
pub(super) fn commits_in(top_level: &Path, name: &str) -> Vec<String> {
    let Some(Ok(source)) = own_directory(top_level).map(|directory| Source::read(directory.join(name))) else {
        return Vec::new();
    };
    let ids = source.text().lines().filter(|line| is_object_id(line));
    ids.map(str::to_owned).collect()
}

/// Lists the files in which the index differs from `HEAD`, relative to `top_level`. A merge has touched no others.
pub fn staged_paths(top_level: &Path) -> Result<Vec<PathBuf>, GitError> {
    listed_paths(top_level, super::commit::LIST_STAGED)
}

/// Returns the latest commit that all of `commits` come from, if their histories are related.
pub fn common_ancestor(top_level: &Path, commits: &[&str]) -> Result<Option<String>, GitError> {
    match output_text(top_level, &[&["merge-base", "--octopus"], commits].concat()) {
        Ok(id) => Ok(Some(id.trim().to_owned())),
        Err(GitError::Failed { code: Some(1), .. }) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Lists the commits since `base` that have [`REMOVAL_TRAILER`] with a reason, newest first. The line may stand
/// anywhere in the message, since a squash or a later paragraph moves it from the end.
pub fn commits_accepting_removal(top_level: &Path, base: &str) -> Result<Vec<String>, GitError> {
    let pattern = format!("--grep=^[[:space:]]*{REMOVAL_TRAILER}:[[:space:]]*[^[:space:]]");
    let range = format!("{base}..HEAD");
    let listed = output_text(top_level, &["rev-list", "-i", "-E", &pattern, &range, "--"])?;
    Ok(listed.lines().map(str::to_owned).collect())
}

/// Whether the commit that is being made was given [`REMOVAL_SETTING`].
pub fn is_removal_announced(top_level: &Path) -> bool {
    output_text(top_level, &["config", "--type=bool", REMOVAL_SETTING]).is_ok_and(|value| value.trim() == "true")
}

/// Whether a message that is yet to be committed has what [`commits_accepting_removal`] looks for.
pub fn accepts_removal(message: &str) -> bool {
    // `git commit --verbose` shows the diff below this line, and that is no part of the message.
    let scissors = "------------------------ >8 ------------------------";
    let lines = message.lines().take_while(|line| !line.ends_with(scissors));
    let mut trailers = lines.filter_map(|line| line.trim().split_once(':'));
    trailers.any(|(key, reason)| key.eq_ignore_ascii_case(REMOVAL_TRAILER) && !reason.is_empty())
}
