//! Commits some paths, and nothing else that is staged.

use std::collections::{BTreeSet, HashSet};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::program::{GitError, command, listed_paths, path_list, run};
use crate::repair::journal::occupied;

/// This variable is set for the hooks of a commit that we make.
const OUR_COMMIT: &str = "PLAN_DOCTOR_COMMITTING";
/// With these arguments, git lists the files that are changed, deleted or untracked.
pub const LIST_UNSTAGED: &[&str] = &["ls-files", "-z", "--modified", "--others", "--exclude-standard"];
pub const LIST_STAGED: &[&str] = &["diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"];

/// Whether a hook of `git commit` runs us. A second commit would break that one, or go into its temporary index.
pub fn is_within_a_commit() -> bool {
    env::var_os("GIT_INDEX_FILE").is_some()
}

/// Whether a hook runs us for a commit that another plan-doctor is making.
pub fn is_within_our_commit() -> bool {
    env::var_os(OUR_COMMIT).is_some()
}

/// Commits what has changed at or below `paths`, which are relative to `directory`. Returns false if nothing has.
///
/// The untracked files in `withheld` stay untracked. `destination` tells where a tracked file has moved to, so that it
/// stays tracked even if an ignore rule covers it.
pub fn commit(
    directory: &Path,
    message: &str,
    paths: &HashSet<&Path>,
    withheld: &HashSet<PathBuf>,
    destination: impl Fn(&Path) -> PathBuf,
) -> Result<bool, GitError> {
    let mut unstaged = listed_paths(directory, LIST_UNSTAGED)?;
    unstaged.retain(|file| covering(paths, file).is_some() && !withheld.contains(file));
    for deleted in listed_paths(directory, &["ls-files", "-z", "--deleted"])? {
        let moved = destination(&deleted);
        if covering(paths, &deleted).is_some() && occupied(&directory.join(&moved)) {
            unstaged.push(moved);
        }
    }
    let mut git = command_for_our_commit(directory);
    git.args(["update-index", "--add", "--remove", "-z", "--stdin"]);
    run(git.stdin(path_list("", unstaged)?))?;

    let staged = listed_paths(directory, LIST_STAGED)?;
    let changed: BTreeSet<&Path> = staged.iter().filter_map(|file| covering(paths, file)).collect();
    if changed.is_empty() {
        return Ok(false);
    }
    let mut git = command_for_our_commit(directory);
    git.args(["commit", "--quiet", "--only", "-m", message]);
    git.args(["--pathspec-from-file=-", "--pathspec-file-nul"]);
    run(git.stdin(path_list(":(literal)", changed)?))?;
    Ok(true)
}

/// Returns the one of `paths` that is `file` or holds it.
pub(super) fn covering<'a>(paths: &HashSet<&'a Path>, file: &Path) -> Option<&'a Path> {
    file.ancestors().find_map(|path| paths.get(path).copied())
}

/// Prepares a call of git that tells its hooks that the commit is ours.
fn command_for_our_commit(directory: &Path) -> Command {
    let mut git = command(directory);
    git.env(OUR_COMMIT, "1");
    git
}
