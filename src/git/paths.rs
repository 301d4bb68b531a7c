//! Lists the paths that a repository has, ignores or ever had. Lists that can run to megabytes are streamed.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::program::{GitError, command, listed_paths, path_list, path_of, run, stream};

/// Lists the untracked files that an ignore rule covers, relative to `directory`.
pub fn ignored_files(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    let arguments = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard"];
    listed_paths(directory, &arguments)
}

/// Lists the untracked files that no ignore rule covers, relative to `directory`.
pub fn untracked_files(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    listed_paths(directory, &["ls-files", "-z", "--others", "--exclude-standard"])
}

/// Lists the tracked files that a sparse checkout keeps off the disk, relative to `directory`.
pub fn skipped_files(directory: &Path) -> Result<Vec<PathBuf>, GitError> {
    let mut skipped = Vec::new();
    for line in listed_paths(directory, &["ls-files", "-z", "-t"])? {
        if let Some(file) = line.to_str().unwrap_or_default().strip_prefix("S ") {
            skipped.push(file.into());
        }
    }
    Ok(skipped)
}

/// Visits what is tracked, and what is untracked but not ignored.
pub fn each_listed(top_level: &Path, visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    let arguments = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    stream(command(top_level).args(arguments), visit)
}

/// Visits what each commit of any ref touched, newest first. Pathspecs would make git many times slower.
pub fn each_ever_committed(top_level: &Path, visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    let mut git = command(top_level);
    git.args(["log", "--all", "--no-renames", "--format=", "--name-only", "-z"]);
    // These undo settings that would hide the first commit's files, or start gpg for each commit.
    git.args(["--root", "--no-show-signature"]);
    // Git would otherwise write to a pipe once for each commit.
    stream(git.env("GIT_FLUSH", "0"), visit)
}

/// Returns those of `files`, which lie below `directory`, that the last commit to touch any of them touched.
pub fn last_committed(directory: &Path, files: &[&Path]) -> Result<HashSet<PathBuf>, GitError> {
    let mut git = command(directory);
    git.args([
        "--literal-pathspecs",
        "log",
        "-1",
        "--no-merges",
        "--no-renames",
        "--root",
    ]);
    git.args([
        "--no-show-signature",
        "--format=",
        "--name-only",
        "--relative",
        "-z",
        "--",
    ]);
    git.args(files.iter().filter_map(|file| file.strip_prefix(directory).ok()));
    let listed = run(&mut git)?;
    let names = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(|name| directory.join(path_of(name))).collect())
}

/// Returns those of the paths that git would ignore, whether or not they exist or are tracked.
pub fn ignored_among<'a>(
    top_level: &Path,
    paths: impl Iterator<Item = &'a String>,
) -> Result<HashSet<String>, GitError> {
    let mut git = command(top_level);
    // After `./`, a colon is part of a name and starts no pathspec magic.
    git.args(["check-ignore", "--no-index", "-z", "--stdin"])
        .stdin(path_list("./", paths)?);
    let mut ignored = HashSet::new();
    let outcome = stream(&mut git, |path| {
        ignored.insert(path.trim_start_matches("./").to_owned());
        ControlFlow::Continue(())
    });
    match outcome {
        // It exits 1 for "none of them".
        Ok(()) | Err(GitError::Failed { code: Some(1), .. }) => Ok(ignored),
        Err(error) => Err(error),
    }
}

/// Whether an ignore rule covers `path`, and nothing in it is tracked.
pub fn is_ignored(path: &Path) -> bool {
    match (path.parent(), path.file_name()) {
        (Some(directory), Some(name)) => check_ignore(directory, &[], name.as_ref()),
        _ => false,
    }
}

/// Whether an ignore rule covers `path`, tracked or not. A directory that is absent needs a slash at its end.
pub fn would_ignore(top_level: &Path, path: &Path) -> bool {
    check_ignore(top_level, &["--no-index"], path)
}

fn check_ignore(directory: &Path, options: &[&str], path: &Path) -> bool {
    let mut git = command(directory);
    git.args(["check-ignore", "--quiet"]).args(options).arg("--").arg(path);
    run(&mut git).is_ok()
}
