//! Finds the claimed files that the repository has never had.
//!
//! A file may be absent with nothing wrong. The cheapest reasons are tried first, and git is asked only about the rest.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::path::{is_source, name_key, without_dot_slash, without_extension};
use crate::disk::{is_checkout, relative_to};
use crate::git::{GitError, paths};
use crate::report::Location;

/// A source file that a finished item names.
pub struct FileClaim {
    /// The path is kept as it is written.
    pub file: String,
    pub location: Location,
    /// The path starts at this directory, unless it starts at the top of the repository or beside its document.
    pub project: Arc<Path>,
}

/// A claim whose file is not in the working tree. Its paths are as git writes them: from the top level, with `/`.
pub struct AbsentFile<'a> {
    pub claim: &'a FileClaim,
    document: String,
    /// The document has a past to compare with, even if git does not list it.
    pub has_past: bool,
    /// The file would be at one of these. There is at least one.
    places: Vec<String>,
    name_key: String,
}

impl<'a> AbsentFile<'a> {
    /// Returns `None` if the file is there, or if it is not this repository's to have.
    pub fn new(claim: &'a FileClaim, top_level: &Path) -> Option<Self> {
        let file = without_dot_slash(&claim.file);
        let document = &claim.location.path;
        for start in [&*claim.project, top_level, document.parent()?] {
            if start.join(file).exists() || leaves_repository(start, file) {
                return None;
            }
        }
        let (first_directory, _) = file.split_once('/')?;
        let mut places = Vec::new();
        for start in [&*claim.project, top_level] {
            if start.starts_with(top_level) && start.join(first_directory).is_dir() {
                places.push(relative_to(top_level, &start.join(file)));
            }
        }
        // Where not even the first directory is there, the code lives in another repository.
        if places.is_empty() || !document.starts_with(top_level) {
            return None;
        }
        let document = relative_to(top_level, document);
        Some(Self {
            claim,
            document,
            has_past: false,
            places,
            name_key: name_key(file),
        })
    }

    fn directories(&self) -> impl Iterator<Item = &str> {
        self.places
            .iter()
            .flat_map(|place| place.match_indices('/').map(|(end, _)| &place[..end]))
    }
}

/// Keeps the files that the repository has never had, under any like name. It starts at most three processes.
pub fn keep_never_seen(absent: &mut Vec<AbsentFile>, top_level: &Path) -> Result<(), GitError> {
    for drop_explained in [drop_listed, drop_ignored, drop_committed] {
        if !absent.is_empty() {
            drop_explained(absent, top_level)?;
        }
    }
    Ok(())
}

/// Drops a file if git lists one of a like name, if it lies in a submodule, or if git does not list its document,
/// which then has no history by which to call anything new.
fn drop_listed(absent: &mut Vec<AbsentFile>, top_level: &Path) -> Result<(), GitError> {
    let mut unseen_keys = HashSet::new();
    let mut unseen_documents = HashSet::new();
    let mut unseen_directories = HashSet::new();
    let mut unseen_stems = HashSet::new();
    for file in absent.iter() {
        unseen_keys.insert(file.name_key.clone());
        unseen_documents.insert(file.document.clone());
        unseen_directories.extend(file.directories().map(str::to_owned));
        unseen_stems.extend(file.places.iter().map(|place| without_extension(place).to_owned()));
    }
    paths::each_listed(top_level, |listed| {
        unseen_documents.remove(listed);
        // The only directories that git lists are submodules.
        unseen_directories.remove(listed);
        unseen_stems.remove(without_extension(listed));
        if is_source(listed) {
            unseen_keys.remove(&name_key(listed));
        }
        ControlFlow::Continue(())
    })?;
    absent.retain(|file| {
        let is_in_submodule = file.directories().any(|path| !unseen_directories.contains(path));
        let mut stems = file.places.iter().map(|place| without_extension(place));
        let has_like_name = !unseen_keys.contains(&file.name_key) || stems.any(|stem| !unseen_stems.contains(stem));
        !has_like_name && !is_in_submodule && (file.has_past || !unseen_documents.contains(&file.document))
    });
    Ok(())
}

/// Drops what git ignores, since build output is absent from a fresh clone.
fn drop_ignored(absent: &mut Vec<AbsentFile>, top_level: &Path) -> Result<(), GitError> {
    let ignored = paths::ignored_among(top_level, absent.iter().flat_map(|file| &file.places))?;
    absent.retain(|file| !file.places.iter().any(|place| ignored.contains(place)));
    Ok(())
}

/// Drops what any commit holds: the file was renamed or deleted, or it waits on another branch.
fn drop_committed(absent: &mut Vec<AbsentFile>, top_level: &Path) -> Result<(), GitError> {
    let mut unseen: HashSet<String> = absent.iter().map(|file| file.name_key.clone()).collect();
    paths::each_ever_committed(top_level, |committed| {
        if is_source(committed) {
            unseen.remove(&name_key(committed));
        }
        if unseen.is_empty() {
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    })?;
    absent.retain(|file| unseen.contains(&file.name_key));
    Ok(())
}

/// Returns whether the path goes through a link or another checkout, whose files this repository knows nothing of.
fn leaves_repository(start: &Path, file: &str) -> bool {
    let mut walked = PathBuf::from(start);
    for part in file.split('/') {
        walked.push(part);
        if walked.is_symlink() || is_checkout(&walked) {
            return true;
        }
        if !walked.is_dir() {
            break;
        }
    }
    false
}
