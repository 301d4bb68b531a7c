//! What follows from a repository's configuration, which only git can work out.

use std::path::{Path, PathBuf};

use super::program::{GitError, output};

pub fn hooks_directory(top_level: &Path) -> Result<PathBuf, GitError> {
    let answer = output(top_level, ["rev-parse", "--git-path", "hooks"])?;
    Ok(top_level.join(String::from_utf8_lossy(&answer).trim_end_matches(['\r', '\n'])))
}
