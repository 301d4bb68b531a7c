//! Commits some paths, and nothing else that is staged.

use std::collections::{BTreeSet, HashSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::program::{GitError, command, output};
use crate::disk::journal::occupied;

pub fn is_ignored(path: &Path) -> bool {
    let Some((directory, name)) = path.parent().zip(path.file_name()) else { return false };
    output(directory, ["check-ignore".as_ref(), "-q".as_ref(), "--".as_ref(), name]).is_ok()
}

/// Commits what has changed at or below `paths`, which are relative to `directory`. False if nothing has.
///
/// `destination` tells where a tracked file has moved to, so that it stays tracked even if an ignore rule covers it.
pub fn commit(
    directory: &Path,
    message: &str,
    paths: &HashSet<&Path>,
    destination: impl Fn(&Path) -> PathBuf,
) -> Result<bool, GitError> {
    let covering = |file: &Path| file.ancestors().find_map(|path| paths.get(path).copied());
    let list = |arguments: &[&str]| -> Result<Vec<PathBuf>, GitError> {
        let names = output(directory, arguments)?;
        Ok(names.split(|&byte| byte == 0).map(path_of).filter(|file| covering(file).is_some()).collect())
    };
    let mut unstaged = list(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"])?;
    let moved = list(&["ls-files", "-z", "--deleted"])?.into_iter().map(|file| destination(&file));
    unstaged.extend(moved.filter(|file| occupied(&directory.join(file))));
    feed(
        directory,
        &["update-index", "--add", "--remove", "-z", "--stdin"],
        "",
        unstaged.iter().map(PathBuf::as_path),
    )?;

    let staged = list(&["diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"])?;
    let changed: BTreeSet<&Path> = staged.iter().filter_map(|file| covering(file)).collect();
    if changed.is_empty() {
        return Ok(false);
    }
    let arguments = ["commit", "--quiet", "--only", "-m", message, "--pathspec-from-file=-", "--pathspec-file-nul"];
    feed(directory, &arguments, ":(literal)", changed).map(|()| true)
}

/// Runs git with the paths on its standard input, where their number has no limit.
fn feed<'a>(
    directory: &Path,
    arguments: &[&str],
    prefix: &str,
    paths: impl IntoIterator<Item = &'a Path>,
) -> Result<(), GitError> {
    let names = paths.into_iter().flat_map(|path| [prefix.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\0"]);
    let mut input = tempfile::tempfile()?;
    input.write_all(&names.collect::<Vec<_>>().concat())?;
    input.rewind()?;
    let output = command(directory).args(arguments).stdin(input).output()?;
    if output.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    let stderr = if said.is_empty() { format!("git {} ended with {}", arguments[0], output.status) } else { said };
    Err(GitError::Failed { code: output.status.code(), stderr })
}

fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(name).into_owned().into();
}
