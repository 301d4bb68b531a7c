//! The paths that a repository has, ignores or ever had. A long history's run to megabytes, so they are streamed.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::program::{GitError, command, names, path_list, run, stream};

/// The files of the index, relative to `directory`. In a commit hook, those that the commit will have.
pub fn tracked_files(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    names(directory, &["ls-files", "-z"])
}

/// The files of `commit` that the index has neither in place nor moved, relative to `top_level`.
pub fn staged_deletions(top_level: &Path, commit: &str) -> Result<Vec<PathBuf>, GitError> {
    names(
        top_level,
        &[
            "diff-index",
            "--cached",
            "-M100%",
            "--diff-filter=D",
            "--name-only",
            "-z",
            commit,
            "--",
        ],
    )
}

/// The untracked files that an ignore rule covers, relative to `directory`.
pub fn ignored_files(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    names(
        directory,
        &["ls-files", "-z", "--others", "--ignored", "--exclude-standard"],
    )
}

/// The untracked files that no ignore rule covers, relative to `directory`.
pub fn untracked_files(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    names(directory, &["ls-files", "-z", "--others", "--exclude-standard"])
}

/// The tracked files that a sparse checkout keeps off the disk, relative to `directory`.
pub fn skipped_files(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    let tagged = names(directory, &["ls-files", "-z", "-t"])?;
    Ok(tagged
        .iter()
        .filter_map(|line| Some(line.to_str()?.strip_prefix("S ")?.into()))
        .collect())
}

/// What is tracked, and what is untracked but not ignored.
pub fn each_listed(top_level: &Path, visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    stream(
        command(top_level).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]),
        visit,
    )
}

/// What each commit of any ref touched, newest first. Pathspecs would make git many times slower.
pub fn each_ever_committed(top_level: &Path, visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    let mut git = command(top_level);
    git.args(["log", "--all", "--no-renames", "--format=", "--name-only", "-z"]);
    // These undo settings that would hide the first commit's files, or start gpg for each commit.
    git.args(["--root", "--no-show-signature"]);
    // Git would otherwise write to a pipe once for each commit.
    stream(git.env("GIT_FLUSH", "0"), visit)
}

/// Those of the paths that git would ignore, whether or not they exist.
pub fn ignored_among<'a>(
    top_level: &Path,
    paths: impl Iterator<Item = &'a String>,
) -> Result<HashSet<String>, GitError> {
    // After `./`, a colon is part of a name and starts no pathspec magic.
    let input = path_list("./", paths.map(Path::new))?;
    let mut ignored = HashSet::new();
    let outcome = stream(
        command(top_level).args(["check-ignore", "-z", "--stdin"]).stdin(input),
        |path| {
            ignored.insert(path.trim_start_matches("./").to_owned());
            ControlFlow::Continue(())
        },
    );
    match outcome {
        // It exits 1 for "none of them".
        Ok(()) | Err(GitError::Failed { code: Some(1), .. }) => Ok(ignored),
        Err(error) => Err(error),
    }
}

/// Whether an ignore rule covers `path`, and nothing in it is tracked.
pub fn is_ignored(path: &Path) -> bool {
    path.parent()
        .zip(path.file_name())
        .is_some_and(|(directory, name)| check_ignore(directory, &[], name.as_ref()))
}

/// Whether an ignore rule covers `path`, tracked or not. A directory that is absent needs a slash at its end.
pub fn would_ignore(top_level: &Path, path: &Path) -> bool {
    check_ignore(top_level, &["--no-index"], path)
}

fn check_ignore(directory: &Path, options: &[&str], path: &Path) -> bool {
    run(command(directory)
        .args(["check-ignore", "--quiet"])
        .args(options)
        .arg("--")
        .arg(path))
    .is_ok()
}
