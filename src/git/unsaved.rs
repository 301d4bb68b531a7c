//! Finds work of the user's that the commit of a repair would take in.

use std::collections::{HashMap, HashSet};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use super::commit::covering;
use super::program::{GitError, command, names, output, path_list, path_of, run};
use crate::repair::journal::Changes;

/// Gives a file at or below `paths` that is staged, or differs from `HEAD` by more than the applied `changes`.
///
/// It looks after the repair, so it also sees what was edited while a repair lay interrupted. Paths are relative to
/// `directory`. The files in `withheld` stay out of the commit anyway.
pub fn unsaved_work(
    directory: &Path,
    changes: &Changes,
    paths: &HashSet<&Path>,
    withheld: &HashSet<PathBuf>,
) -> Result<Option<PathBuf>, GitError> {
    let is_taken_in = |file: &PathBuf| covering(paths, file).is_some() && !withheld.contains(file);
    let staged = names(
        directory,
        &["diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"],
    )?;
    if let Some(file) = staged.into_iter().find(is_taken_in) {
        return Ok(Some(file));
    }
    if !names(directory, DIFFERING)?.iter().any(is_taken_in) {
        return Ok(None);
    }

    // An index of what the repair alone would have made of `HEAD` lets git find every other difference.
    let prefix = output(directory, ["rev-parse", "--show-prefix"])?;
    let prefix = prefix.strip_suffix(b"\n").unwrap_or(&prefix);
    let destination = changes.destinations();
    let writes: HashMap<&Path, _> = changes
        .writes
        .iter()
        .map(|write| (Path::new(&write.path), write))
        .collect();
    let mut entries = Vec::new();
    // With nothing staged here, the index has these files as `HEAD` does: `MODE OBJECT STAGE\tPATH`.
    for entry in output(directory, ["ls-files", "--stage", "-z"])?.split(|&byte| byte == 0) {
        let Some(tab) = entry.iter().position(|&byte| byte == b'\t') else {
            continue;
        };
        let file = path_of(&entry[tab + 1..]);
        if covering(paths, &file).is_none() {
            continue;
        }
        let moved = destination(&file);
        let mut head = String::from_utf8_lossy(&entry[..tab]).into_owned();
        if let Some(write) = writes.get(moved.as_path()) {
            let before = object_name(directory, &file, &write.before)?;
            if !head.contains(&before) {
                return Ok(Some(moved));
            }
            head = head.replace(&before, &object_name(directory, &moved, &write.after)?);
        }
        let parts: Vec<_> = moved.iter().map(|part| part.as_encoded_bytes()).collect();
        entries.push(path_of(&[head.as_bytes(), b"\t", prefix, &parts.join(&b'/')].concat()));
    }
    let scratch = tempfile::tempdir()?;
    let index = scratch.path().join("index");
    let input = path_list("", entries.iter().map(PathBuf::as_path))?;
    let fill = [
        "-c",
        "core.splitIndex=false",
        "-c",
        "core.ignoreStat=false",
        "update-index",
        "-z",
        "--index-info",
    ];
    run(command(directory).env("GIT_INDEX_FILE", &index).args(fill).stdin(input))?;
    let differing = run(command(directory).env("GIT_INDEX_FILE", &index).args(DIFFERING))?;
    Ok(differing.split(|&byte| byte == 0).map(path_of).find(is_taken_in))
}

/// Lists the files that are changed, deleted or untracked.
const DIFFERING: &[&str] = &["ls-files", "-z", "--modified", "--others", "--exclude-standard"];

/// Gives the name that git would store `text` under, as the content of `file`.
fn object_name(directory: &Path, file: &Path, text: &str) -> Result<String, GitError> {
    let mut input = tempfile::tempfile()?;
    input.write_all(text.as_bytes())?;
    input.rewind()?;
    let name = run(command(directory)
        .args(["hash-object", "--stdin", "--path"])
        .arg(file)
        .stdin(input))?;
    Ok(String::from_utf8_lossy(&name).trim().to_owned())
}
