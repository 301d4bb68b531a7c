//! Calls the `git` program.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

/// The reason why a call of git gave no answer.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("cannot run git: {0}")]
    Unavailable(#[from] io::Error),
    #[error("{stderr}")]
    Failed { code: Option<i32>, stderr: String },
}

impl GitError {
    /// Git may fail without a word, as when a hook or a signal ends it.
    fn from_exit(git: &Command, status: ExitStatus, stderr: &[u8]) -> Self {
        let mut stderr = String::from_utf8_lossy(stderr).trim().to_owned();
        if stderr.is_empty() {
            let subcommand = git.get_args().next().unwrap_or_default();
            stderr = format!("git {} ended with {status}", subcommand.display());
        }
        Self::Failed {
            code: status.code(),
            stderr,
        }
    }
}

/// Git sets these for hooks and `rebase --exec`, as editors do for their calls. Each would make git take another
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

/// Prepares a call of git in `directory`, for its checkout. It takes no optional lock and fetches nothing.
pub fn command(directory: &Path) -> Command {
    let mut command = Command::new("git");
    command.current_dir(directory).stdin(Stdio::null());
    command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
    for name in REDIRECTIONS {
        command.env_remove(name);
    }
    command
}

/// Runs a [`command`], and returns its standard output if it succeeds.
pub fn run(git: &mut Command) -> Result<Vec<u8>, GitError> {
    let output = git.output()?;
    if !output.status.success() {
        return Err(GitError::from_exit(git, output.status, &output.stderr));
    }
    Ok(output.stdout)
}

pub fn output(directory: &Path, arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    run(command(directory).args(arguments))
}

pub fn output_text(directory: &Path, arguments: &[&str]) -> Result<String, GitError> {
    Ok(String::from_utf8_lossy(&output(directory, arguments)?).into_owned())
}

/// Returns the paths that a call with `-z` lists.
pub fn listed_paths(directory: &Path, arguments: &[&str]) -> Result<Vec<PathBuf>, GitError> {
    let listed = output(directory, arguments)?;
    let names = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(path_of).collect())
}

/// Visits each NUL-ended path of the output, and ends git as soon as the visitor has seen enough.
pub fn stream(git: &mut Command, mut visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    // A file, since a full pipe that nobody reads would stop git.
    let mut errors = tempfile::tempfile()?;
    let mut child = git.stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
    let stdout = child.stdout.take().ok_or(io::Error::from(io::ErrorKind::BrokenPipe))?;
    for path in BufReader::new(stdout).split(0) {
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
    let mut stderr = Vec::new();
    errors.rewind()?;
    errors.read_to_end(&mut stderr)?;
    Err(GitError::from_exit(git, status, &stderr))
}

/// Lists paths for git's standard input, where their number has no limit. Each stands between `prefix` and a NUL.
pub fn path_list(prefix: &str, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> io::Result<File> {
    let mut list = Vec::new();
    for path in paths {
        list.extend(prefix.as_bytes());
        list.extend(path.as_ref().as_os_str().as_encoded_bytes());
        list.push(0);
    }
    input_file(&list)
}

/// Puts the bytes in a temporary file, for git to read as its standard input.
pub fn input_file(bytes: &[u8]) -> io::Result<File> {
    let mut input = tempfile::tempfile()?;
    input.write_all(bytes)?;
    input.rewind()?;
    Ok(input)
}

pub fn path_of(name: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(name).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(name).into_owned().into();
}
