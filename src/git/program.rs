//! Calls the `git` program.

use std::ffi::OsStr;
use std::io;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Unavailable(#[from] io::Error),
    #[error("{stderr}")]
    Failed { code: Option<i32>, stderr: String },
}

impl GitError {
    /// Git may fail without a word, as when a hook or a signal ends it.
    pub(super) fn ended(subcommand: &str, status: ExitStatus, stderr: &[u8]) -> Self {
        let said = String::from_utf8_lossy(stderr).trim().to_owned();
        let stderr = if said.is_empty() { format!("git {subcommand} ended with {status}") } else { said };
        Self::Failed { code: status.code(), stderr }
    }
}

/// What git sets for hooks and `rebase --exec`, and editors for their own calls. Each would make git take another
/// repository or root than the project's, or read our paths in another way. `GIT_INDEX_FILE` is not among them: in a
/// hook it names what is about to be committed.
const REDIRECTIONS: [&str; 13] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CEILING_DIRECTORIES",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// `git`, for the checkout that holds `directory`, and run there. It takes no optional lock and fetches nothing.
pub fn command(directory: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(directory).stdin(Stdio::null()).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
    for name in REDIRECTIONS {
        command.env_remove(name);
    }
    command
}

/// The standard output of a call that succeeds.
pub fn output(directory: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, GitError> {
    let output = command(directory).args(arguments).output()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    Err(GitError::Failed { code: output.status.code(), stderr })
}
