//! Finds work of the user's that the commit of a repair would take in, or that a repair would delete.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::commit::{LIST_STAGED, LIST_UNSTAGED, covering};
use super::program::{GitError, command, input_file, listed_paths, output, output_text, path_list, path_of, run};
use crate::disk::Source;
use crate::repair::journal::Changes;
use crate::repair::{FileFix, Fix};

/// Tells whether `HEAD` holds the text of each file that the fix deletes.
pub fn can_restore_deletions(fix: &Fix) -> bool {
    fix.files.iter().all(|file| match file {
        FileFix::Delete(source) => is_committed(source),
        _ => true,
    })
}

fn is_committed(source: &Source) -> bool {
    let (Some(directory), Some(name)) = (source.path().parent(), source.path().file_name()) else {
        return false;
    };
    let object = format!("HEAD:./{}", name.display());
    let Ok(committed) = output_text(directory, &["cat-file", "blob", &object]) else {
        return false;
    };
    // Git may store other line endings than the checkout has.
    committed
        .trim_start_matches('\u{feff}')
        .lines()
        .eq(source.text().lines())
}

/// Returns a file at or below `paths` that is staged, or differs from `HEAD` by more than the applied `changes`.
///
/// It looks after the repair, so it also sees what was edited while a repair lay interrupted. Paths are relative to
/// `directory`. The files in `withheld` stay out of the commit anyway.
pub fn unsaved_work(
    directory: &Path,
    changes: &Changes,
    paths: &HashSet<&Path>,
    withheld: &HashSet<PathBuf>,
) -> Result<Option<PathBuf>, GitError> {
    let would_be_committed = |file: &PathBuf| covering(paths, file).is_some() && !withheld.contains(file);
    let staged = listed_paths(directory, LIST_STAGED)?;
    if let Some(file) = staged.into_iter().find(would_be_committed) {
        return Ok(Some(file));
    }
    if !listed_paths(directory, LIST_UNSTAGED)?.iter().any(would_be_committed) {
        return Ok(None);
    }

    // An index of what the repair alone would have made of `HEAD` lets git find every other difference.
    let prefix = output(directory, &["rev-parse", "--show-prefix"])?;
    let prefix = prefix.strip_suffix(b"\n").unwrap_or(&prefix);
    let destination = changes.destinations();
    let mut writes = HashMap::new();
    for write in &changes.writes {
        writes.insert(Path::new(&write.path), write);
    }
    let mut entries = Vec::new();
    // With nothing staged here, the index has these files as `HEAD` does: `MODE OBJECT STAGE\tPATH`.
    for entry in output(directory, &["ls-files", "--stage", "-z"])?.split(|&byte| byte == 0) {
        let Some(tab) = entry.iter().position(|&byte| byte == b'\t') else {
            continue;
        };
        let file = path_of(&entry[tab + 1..]);
        if covering(paths, &file).is_none() {
            continue;
        }
        let moved = destination(&file);
        let mut mode_and_object = String::from_utf8_lossy(&entry[..tab]).into_owned();
        if let Some(write) = writes.get(moved.as_path()) {
            let before = object_name(directory, &file, &write.before)?;
            if !mode_and_object.contains(&before) {
                return Ok(Some(moved));
            }
            mode_and_object = mode_and_object.replace(&before, &object_name(directory, &moved, &write.after)?);
        }
        let parts: Vec<_> = moved.iter().map(|part| part.as_encoded_bytes()).collect();
        entries.push(path_of(
            &[mode_and_object.as_bytes(), b"\t", prefix, &parts.join(&b'/')].concat(),
        ));
    }
    Ok(differing_from(directory, &entries)?
        .into_iter()
        .find(would_be_committed))
}

/// Lists the files that differ from a temporary index of these entries, each in the form of `ls-files --stage`.
fn differing_from(directory: &Path, entries: &[PathBuf]) -> Result<Vec<PathBuf>, GitError> {
    let scratch = tempfile::tempdir()?;
    let index = scratch.path().join("index");
    let mut git = command(directory);
    git.args(["-c", "core.splitIndex=false", "-c", "core.ignoreStat=false"]);
    git.args(["update-index", "-z", "--index-info"]);
    run(git.env("GIT_INDEX_FILE", &index).stdin(path_list("", entries)?))?;
    let differing = run(command(directory).env("GIT_INDEX_FILE", &index).args(LIST_UNSTAGED))?;
    Ok(differing.split(|&byte| byte == 0).map(path_of).collect())
}

/// Returns the name that git would store `text` under, as the content of `file`.
fn object_name(directory: &Path, file: &Path, text: &str) -> Result<String, GitError> {
    let mut git = command(directory);
    git.args(["hash-object", "--stdin", "--path"]).arg(file);
    let name = run(git.stdin(input_file(text.as_bytes())?))?;
    Ok(String::from_utf8_lossy(&name).trim().to_owned())
}
