//! Finds the features of a `specs` directory.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::disk::archives::is_archive_folder;
use crate::disk::reader::{Case, Listing, Reader};
use crate::disk::{Entry, EntryKind};
use crate::text::words::is_among;

pub const SPECS: &str = "specs";
/// A feature has at most this many groups between it and its `specs`.
const MOST_GROUPS: usize = 4;
/// A group with one of these names is an archive too.
const FINISHED_GROUPS: &[&str] = &["completed", "done"];

/// A directory that holds one of a feature's files.
pub struct FeatureDirectory {
    pub path: PathBuf,
    pub name: String,
    pub listing: Listing,
    pub is_archived: bool,
}

/// Finds the directories that hold one of `file_names`, among the children of `specs` and in their groups.
pub fn features(reader: &Reader, specs: &Listing, file_names: &[&str]) -> Vec<FeatureDirectory> {
    let children: Vec<&Entry> = candidates(specs).collect();
    children
        .into_par_iter()
        .flat_map_iter(|child| features_at(reader, child, file_names, 0))
        .collect()
}

pub fn holds_any(listing: &Listing, file_names: &[&str]) -> bool {
    file_names.iter().any(|name| listing.find(name, Case::Any).is_some())
}

/// Returns the `specs` directory that a feature lies in, perhaps within groups.
pub fn specs_above(feature: &Path) -> Option<&Path> {
    let mut above = feature.ancestors().skip(1).take(MOST_GROUPS + 1);
    above.find(|folder| folder.ends_with(SPECS))
}

/// Returns `child` if it is a feature, and the features in it unless it has tasks of its own: a group may have a spec.
/// `groups` is the number of groups that it lies in.
fn features_at(reader: &Reader, child: &Entry, file_names: &[&str], groups: usize) -> Vec<FeatureDirectory> {
    let listing = reader.list(&child.path);
    let is_feature = holds_any(&listing, file_names);
    // A link in a group may lead back up.
    let is_last_level = groups == MOST_GROUPS || (groups > 0 && child.kind == EntryKind::Link);
    let mut features = Vec::new();
    if !is_last_level && !holds_any(&listing, &["tasks.md"]) {
        for member in candidates(&listing) {
            features.extend(features_at(reader, member, file_names, groups + 1));
        }
    }
    if is_feature {
        // A feature's other folders, such as its checklists, may have a requirements.md too.
        features.retain(|inner| holds_any(&inner.listing, &["tasks.md"]));
        features.insert(0, FeatureDirectory::new(child, listing));
    } else if is_archive(child) {
        for feature in &mut features {
            feature.is_archived = true;
        }
    }
    features
}

fn is_archive(entry: &Entry) -> bool {
    let name = entry.name();
    is_archive_folder(&name) || is_among(name.trim_start_matches('_'), FINISHED_GROUPS)
}

/// Lists the subdirectories, except those that are named like templates, or start with an underscore and are no archive.
fn candidates(listing: &Listing) -> impl Iterator<Item = &Entry> {
    let is_hidden = |entry: &Entry| entry.name().starts_with('_') && !is_archive(entry);
    listing
        .directories()
        .filter(move |entry| !is_hidden(entry) && !entry.name().eq_ignore_ascii_case("templates"))
}

impl FeatureDirectory {
    pub fn new(entry: &Entry, listing: Listing) -> Self {
        Self {
            path: entry.path.clone(),
            name: entry.name().into_owned(),
            listing,
            is_archived: false,
        }
    }
}
