//! Commits some paths, and nothing else that is staged.

use std::collections::{BTreeSet, HashSet};
use std::env;
use std::path::{Path, PathBuf};

use super::program::{GitError, command, names, path_list, run};
use crate::repair::journal::occupied;

/// Set for the hooks of a commit that we make.
const OUR_COMMIT: &str = "PLAN_DOCTOR_COMMITTING";

/// Whether a hook of `git commit` runs us. A second commit would break that one, or go into its temporary index.
pub fn is_within_a_commit() -> bool {
    env::var_os("GIT_INDEX_FILE").is_some()
}

/// Whether a hook runs us for a commit that another plan-doctor is making.
pub fn is_within_our_commit() -> bool {
    env::var_os(OUR_COMMIT).is_some()
}

/// Commits what has changed at or below `paths`, which are relative to `directory`. False if nothing has.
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
    let list = |arguments: &[&str]| -> Result<Vec<PathBuf>, GitError> {
        Ok(names(directory, arguments)?
            .into_iter()
            .filter(|file| covering(paths, file).is_some())
            .collect())
    };
    let mut unstaged = list(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"])?;
    unstaged.retain(|file| !withheld.contains(file));
    let moved = list(&["ls-files", "-z", "--deleted"])?
        .into_iter()
        .map(|file| destination(&file));
    unstaged.extend(moved.filter(|file| occupied(&directory.join(file))));
    feed(
        directory,
        &["update-index", "--add", "--remove", "-z", "--stdin"],
        "",
        unstaged.iter().map(PathBuf::as_path),
    )?;

    let staged = list(&["diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"])?;
    let changed: BTreeSet<&Path> = staged.iter().filter_map(|file| covering(paths, file)).collect();
    if changed.is_empty() {
        return Ok(false);
    }
    let arguments = [
        "commit",
        "--quiet",
        "--only",
        "-m",
        message,
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
    ];
    feed(directory, &arguments, ":(literal)", changed).map(|()| true)
}

/// The one of `paths` that is `file` or holds it.
pub(super) fn covering<'a>(paths: &HashSet<&'a Path>, file: &Path) -> Option<&'a Path> {
    file.ancestors().find_map(|path| paths.get(path).copied())
}

/// Runs git with the paths on its standard input, and tells its hooks that the commit is ours.
fn feed<'a>(
    directory: &Path,
    arguments: &[&str],
    prefix: &str,
    paths: impl IntoIterator<Item = &'a Path>,
) -> Result<(), GitError> {
    let mut git = command(directory);
    git.args(arguments)
        .env(OUR_COMMIT, "1")
        .stdin(path_list(prefix, paths)?);
    run(&mut git).map(drop)
}
