//! Calls the `git` program.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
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
    fn ended(git: &Command, status: ExitStatus, stderr: &[u8]) -> Self {
        let subcommand = git.get_args().next().unwrap_or_default().to_string_lossy();
        let said = String::from_utf8_lossy(stderr).trim().to_owned();
        let stderr = if said.is_empty() {
            format!("git {subcommand} ended with {status}")
        } else {
            said
        };
        Self::Failed {
            code: status.code(),
            stderr,
        }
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
    command
        .current_dir(directory)
        .stdin(Stdio::null())
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1");
    for name in REDIRECTIONS {
        command.env_remove(name);
    }
    command
}

/// The standard output of a call that succeeds.
pub fn output(directory: &Path, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>, GitError> {
    run(command(directory).args(arguments))
}

/// As [`output`], for a [`command`] that needs more than arguments.
pub fn run(git: &mut Command) -> Result<Vec<u8>, GitError> {
    let output = git.output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(GitError::ended(git, output.status, &output.stderr))
    }
}

/// What a command lists under `-z`.
pub fn names(directory: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>, GitError> {
    let listed = output(directory, arguments)?;
    Ok(listed
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
        .map(path_of)
        .collect())
}

/// Visits each NUL-ended path of the output, and ends git as soon as the visitor has seen enough.
pub fn stream(git: &mut Command, mut visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    // A file, since a full pipe that nobody reads would stop git.
    let mut errors = tempfile::tempfile()?;
    let mut child = git.stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
    for path in child
        .stdout
        .take()
        .into_iter()
        .flat_map(|output| BufReader::new(output).split(0))
    {
        if visit(&String::from_utf8_lossy(&path?)).is_break() {
            child.kill()?;
            child.wait()?;
            return Ok(());
        }
    }
    let status = child.wait()?;
    if status.success() {
        return Ok(());
    }
    let mut said = Vec::new();
    errors.rewind()?;
    errors.read_to_end(&mut said)?;
    Err(GitError::ended(git, status, &said))
}

/// Paths for git's standard input, where their number has no limit. Each has `prefix` before it and a NUL after it.
pub fn path_list<'a>(prefix: &str, paths: impl IntoIterator<Item = &'a Path>) -> io::Result<File> {
    let parts = paths
        .into_iter()
        .flat_map(|path| [prefix.as_bytes(), path.as_os_str().as_encoded_bytes(), b"\0"]);
    let mut input = tempfile::tempfile()?;
    input.write_all(&parts.collect::<Vec<_>>().concat())?;
    input.rewind()?;
    Ok(input)
}

pub fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(name).into_owned().into();
}
