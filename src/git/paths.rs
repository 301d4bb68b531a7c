//! The paths that a repository has, ignores or ever had. A long history's run to megabytes, so they are streamed.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{Command, Stdio};

use super::program::{GitError, command};

/// What is tracked, and what is untracked but not ignored.
pub fn each_listed(top_level: &Path, visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    stream(command(top_level).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]), visit)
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
    let mut input = tempfile::tempfile()?;
    // After `./`, a colon is part of a name and starts no pathspec magic.
    input.write_all(paths.flat_map(|path| ["./", path, "\0"]).collect::<String>().as_bytes())?;
    input.rewind()?;
    let mut ignored = HashSet::new();
    let outcome = stream(command(top_level).args(["check-ignore", "-z", "--stdin"]).stdin(input), |path| {
        ignored.insert(path.trim_start_matches("./").to_owned());
        ControlFlow::Continue(())
    });
    match outcome {
        // It exits 1 for "none of them".
        Ok(()) | Err(GitError::Failed { code: Some(1), .. }) => Ok(ignored),
        Err(error) => Err(error),
    }
}

/// Visits each NUL-ended path of the output, and ends git as soon as the visitor has seen enough.
fn stream(git: &mut Command, mut visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), GitError> {
    // A file, since a full pipe that nobody reads would stop git.
    let mut errors = tempfile::tempfile()?;
    let mut child = git.stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
    for path in child.stdout.take().into_iter().flat_map(|output| BufReader::new(output).split(0)) {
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
    Err(GitError::ended(&git.get_args().next().unwrap_or_default().to_string_lossy(), status, &said))
}
