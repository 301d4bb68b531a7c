//! The claims of the items that have been finished since the merge base.
//!
//! The files of older items are often gone for good reasons that a squashed history does not show.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::list::{WorkItem, WorkList};
use crate::claims::{ClaimSource, FileClaim, without_dot_slash};
use crate::disk::Files;
use crate::report::{Finding, Location};
use crate::text::words::range_in;

/// What one target claims now, and did not claim at the merge base.
#[derive(Default)]
pub struct NewClaims {
    /// There is one for each document and file, at the place where the file is first named.
    pub claims: Vec<FileClaim>,
    pub unreadable: Vec<Finding>,
}

impl NewClaims {
    /// `base_list` is the work at the merge base, and `base_files` are the files there.
    pub fn find(list: &WorkList, base_list: &WorkList, files: &dyn Files, base_files: &dyn Files) -> Self {
        let project: Arc<Path> = list.project.as_path().into();
        let mut new = Self::default();
        let mut seen = HashSet::new();
        for claim_source in finished_only_in(list, base_list) {
            let source = match claim_source.read(files) {
                Ok(source) => source,
                Err(cause) => {
                    new.unreadable
                        .push(Finding::unreadable(claim_source.document(), &cause));
                    continue;
                }
            };
            for file in claim_source.claimed_files(&source) {
                if seen.insert((claim_source.document(), without_dot_slash(file).to_owned())) {
                    let location = Location::span(&source, range_in(source.text(), file));
                    new.claims.push(FileClaim {
                        file: file.to_owned(),
                        location,
                        project: Arc::clone(&project),
                    });
                }
            }
        }
        if !new.claims.is_empty() {
            // An item that was renamed or renumbered has new keys, but its claims are as old as they were.
            let old_files = claimed_files(&finished_only_in(base_list, list), base_files);
            new.claims
                .retain(|claim| !old_files.contains(without_dot_slash(&claim.file)));
        }
        new
    }
}

/// Returns the claims of the items that `list` has finished and `other` has not.
fn finished_only_in<'a>(list: &'a WorkList, other: &WorkList) -> Vec<&'a ClaimSource> {
    let other_keys: HashSet<&String> = items_and_parts(other).flat_map(|item| &item.finished_keys).collect();
    let mut claim_sources = Vec::new();
    for item in items_and_parts(list) {
        if !item.finished_keys.iter().any(|key| other_keys.contains(key)) {
            claim_sources.extend(&item.claims);
        }
    }
    claim_sources
}

fn items_and_parts(list: &WorkList) -> impl Iterator<Item = &WorkItem> {
    list.items.iter().chain(list.items.iter().flat_map(|item| &item.parts))
}

fn claimed_files(claim_sources: &[&ClaimSource], files: &dyn Files) -> HashSet<String> {
    let mut claimed = HashSet::new();
    for claim_source in claim_sources {
        let Ok(source) = claim_source.read(files) else { continue };
        for file in claim_source.claimed_files(&source) {
            claimed.insert(without_dot_slash(file).to_owned());
        }
    }
    claimed
}
