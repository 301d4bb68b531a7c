//! The reasons why a claimed file may be absent with nothing wrong, cheapest first. Git is asked only about what is left.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::finished::Claim;
use super::path::{from_base, is_source, name_key, without_extension};
use crate::disk::is_checkout;
use crate::git::{GitError, paths};

/// A claim that the working tree does not excuse. Its paths are as git writes them: from the top level, with `/`.
pub struct Absent<'a> {
    pub claim: &'a Claim,
    document: String,
    /// Where the file would be. Never empty.
    places: Vec<String>,
    name_key: String,
}

impl<'a> Absent<'a> {
    pub fn of(claim: &'a Claim, top_level: &Path) -> Option<Self> {
        let (file, document) = (from_base(&claim.file), &claim.location.path);
        let bases = [&*claim.project, top_level, document.parent()?];
        if bases
            .iter()
            .any(|base| base.join(file).exists() || leads_elsewhere(base, file))
        {
            return None;
        }
        // Where not even the first directory is there, the code lives in another repository.
        let (first_part, _) = file.split_once('/')?;
        let homes = bases[..2].iter().filter(|base| base.join(first_part).is_dir());
        let places: Vec<String> = homes
            .filter_map(|base| as_git_writes(&base.join(file), top_level))
            .collect();
        let document = as_git_writes(document, top_level)?;
        (!places.is_empty()).then(|| Self {
            claim,
            document,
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

/// Leaves the claims whose file the repository has never had, under any like name. Starts at most three processes.
pub fn drop_excused(absent: &mut Vec<Absent>, top_level: &Path) -> Result<(), GitError> {
    for excuse in [drop_listed, drop_ignored, drop_committed] {
        if !absent.is_empty() {
            excuse(absent, top_level)?;
        }
    }
    Ok(())
}

/// Drops a claim if a file of a like name is listed, if it lies in a submodule, or if git does not list its document,
/// which then has no past by which to call anything new.
fn drop_listed(absent: &mut Vec<Absent>, top_level: &Path) -> Result<(), GitError> {
    let mut unseen_keys: HashSet<String> = absent.iter().map(|each| each.name_key.clone()).collect();
    let mut unseen_documents: HashSet<String> = absent.iter().map(|each| each.document.clone()).collect();
    let mut unseen_directories: HashSet<String> = absent.iter().flat_map(Absent::directories).map(Into::into).collect();
    let places = absent.iter().flat_map(|each| &each.places);
    let mut unseen_stems: HashSet<String> = places.map(|place| without_extension(place).to_owned()).collect();
    paths::each_listed(top_level, |listed| {
        unseen_documents.remove(listed);
        // Git lists no directory, but for a submodule.
        unseen_directories.remove(listed);
        unseen_stems.remove(without_extension(listed));
        if is_source(listed) {
            unseen_keys.remove(&name_key(listed));
        }
        ControlFlow::Continue(())
    })?;
    absent.retain(|each| {
        !unseen_documents.contains(&each.document)
            && unseen_keys.contains(&each.name_key)
            && each
                .directories()
                .all(|directory| unseen_directories.contains(directory))
            && each
                .places
                .iter()
                .all(|place| unseen_stems.contains(without_extension(place)))
    });
    Ok(())
}

/// Build output is absent from a fresh clone.
fn drop_ignored(absent: &mut Vec<Absent>, top_level: &Path) -> Result<(), GitError> {
    let ignored = paths::ignored_among(top_level, absent.iter().flat_map(|each| &each.places))?;
    absent.retain(|each| !each.places.iter().any(|place| ignored.contains(place)));
    Ok(())
}

/// The file was renamed or deleted, or waits on another branch.
fn drop_committed(absent: &mut Vec<Absent>, top_level: &Path) -> Result<(), GitError> {
    let mut unseen: HashSet<String> = absent.iter().map(|each| each.name_key.clone()).collect();
    paths::each_ever_committed(top_level, |committed| {
        if is_source(committed) {
            unseen.remove(&name_key(committed));
        }
        if unseen.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    absent.retain(|each| unseen.contains(&each.name_key));
    Ok(())
}

/// Whether the path goes through a link or another checkout, whose files this repository knows nothing of.
fn leads_elsewhere(base: &Path, file: &str) -> bool {
    let mut walked = PathBuf::from(base);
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

fn as_git_writes(path: &Path, top_level: &Path) -> Option<String> {
    let parts: Vec<_> = path
        .strip_prefix(top_level)
        .ok()?
        .iter()
        .map(|part| part.to_string_lossy())
        .collect();
    Some(parts.join("/"))
}
