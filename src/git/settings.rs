//! What follows from a repository's configuration, which only git can work out.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::program::{GitError, output};

pub fn hooks_directory(top_level: &Path) -> Result<PathBuf, GitError> {
    let answer = output(top_level, ["rev-parse", "--git-path", "hooks"])?;
    Ok(top_level.join(String::from_utf8_lossy(&answer).trim_end_matches(['\r', '\n'])))
}

/// Whether an ignore rule covers `path`, tracked or not. A directory that is absent needs a slash at its end.
pub fn would_ignore(top_level: &Path, path: &Path) -> bool {
    let arguments = ["check-ignore", "--quiet", "--no-index", "--"].map(OsStr::new);
    output(top_level, arguments.into_iter().chain([path.as_os_str()])).is_ok()
}
