//! Finds the features of a `specs` directory.

use std::path::PathBuf;

use rayon::prelude::*;

use crate::disk::Entry;
use crate::disk::reader::{Case, Listing, Reader};

const ARCHIVES: &[&str] = &["archive", "archived", "completed", "done"];

/// A directory that holds one of a feature's files.
pub struct FeatureDirectory {
    pub path: PathBuf,
    pub name: String,
    pub listing: Listing,
    pub is_archived: bool,
}

/// Finds the directories that hold one of `file_names`, among the children of `specs` and one level further down.
pub fn features(reader: &Reader, specs: &Listing, file_names: &[&str]) -> Vec<FeatureDirectory> {
    let children: Vec<&Entry> = candidates(specs).collect();
    children
        .into_par_iter()
        .flat_map_iter(|child| features_at(reader, child, file_names))
        .collect()
}

pub fn holds_any(listing: &Listing, file_names: &[&str]) -> bool {
    file_names.iter().any(|name| listing.find(name, Case::Any).is_some())
}

/// Returns `child` if it is a feature. Otherwise it is taken for a group, and the features in it are returned.
fn features_at(reader: &Reader, child: &Entry, file_names: &[&str]) -> Vec<FeatureDirectory> {
    let listing = reader.list(&child.path);
    if holds_any(&listing, file_names) {
        return vec![FeatureDirectory::new(child, listing, false)];
    }
    let is_archived = ARCHIVES.iter().any(|name| child.name().eq_ignore_ascii_case(name));
    let mut features = Vec::new();
    for member in candidates(&listing) {
        let listing = reader.list(&member.path);
        if holds_any(&listing, file_names) {
            features.push(FeatureDirectory::new(member, listing, is_archived));
        }
    }
    features
}

/// Lists the subdirectories, except those that are named like templates or start with an underscore.
fn candidates(listing: &Listing) -> impl Iterator<Item = &Entry> {
    listing
        .directories()
        .filter(|entry| !entry.name().starts_with('_') && !entry.name().eq_ignore_ascii_case("templates"))
}

impl FeatureDirectory {
    fn new(entry: &Entry, listing: Listing, is_archived: bool) -> Self {
        Self {
            path: entry.path.clone(),
            name: entry.name().into_owned(),
            listing,
            is_archived,
        }
    }
}
