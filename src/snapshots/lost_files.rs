//! Finds the files that went or were emptied between snapshots, and tells them from those that moved.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::snapshot::{KeptFile, Snapshot, SnapshotEntry, SnapshotKind, is_at_or_below};
use super::store::SnapshotStore;
use crate::base::name_without_number;

/// A larger file is not read to learn whether it holds only white space.
const MAX_BLANK_BYTES: u64 = 256;

/// Finds the latest step at which files at or below `paths` went or were emptied, and returns the snapshot before it,
/// cut down to those files. The search ends at a change of branch, since another branch's files are not lost.
pub fn latest_loss(store: &SnapshotStore, now: &Snapshot, paths: &[String]) -> Option<Snapshot> {
    let mut later = now.clone();
    for file in store.files() {
        let Ok(earlier) = file.load() else { continue };
        if earlier.kind != SnapshotKind::Taken {
            continue;
        }
        if earlier.branch.is_some() && now.branch.is_some() && earlier.branch != now.branch {
            return None;
        }
        let mut lost = earlier.clone();
        let moved = moved_files(&earlier, &later);
        lost.entries.retain(|path, entry| {
            is_named(path, paths) && !moved.contains(path) && has_gone(store, entry, later.entries.get(path))
        });
        if !lost.entries.is_empty() {
            let moved_since = moved_files(&earlier, now);
            lost.entries.retain(|path, _| !moved_since.contains(path));
            for (path, entry) in earlier.entries {
                if entry == SnapshotEntry::EmptyDirectory && is_named(&path, paths) {
                    lost.entries.insert(path, entry);
                }
            }
            return Some(lost);
        }
        later = earlier;
    }
    None
}

pub(super) fn is_named(path: &str, paths: &[String]) -> bool {
    paths.is_empty() || paths.iter().any(|named| is_at_or_below(path, named))
}

fn has_gone(store: &SnapshotStore, entry: &SnapshotEntry, later: Option<&SnapshotEntry>) -> bool {
    let is_blank_file =
        |file: &KeptFile| file.size <= MAX_BLANK_BYTES && store.content(&file.id).is_some_and(|bytes| is_blank(&bytes));
    match (entry, later) {
        (SnapshotEntry::Directory | SnapshotEntry::EmptyDirectory | SnapshotEntry::Listed, _) => false,
        (_, None) => true,
        (SnapshotEntry::File(old), Some(SnapshotEntry::File(new))) => {
            old.id != new.id && is_blank_file(new) && !is_blank_file(old)
        }
        _ => false,
    }
}

pub(super) fn is_blank(bytes: &[u8]) -> bool {
    bytes.trim_ascii().is_empty()
}

/// Lists the files of `earlier` that `later` has only under a new path: with the same content, with the same name in a
/// folder that was filed or numbered anew, or with a name that no other file had, as a to-do that went to `done/`.
pub(super) fn moved_files(earlier: &Snapshot, later: &Snapshot) -> HashSet<String> {
    let lasting_name = |path: &str| name_without_number(Path::new(path), Path::new(""));
    let mut arrived_contents = HashSet::new();
    let mut arrived_names = HashSet::new();
    let mut arrived_file_names = HashSet::new();
    for (path, entry) in &later.entries {
        let is_directory = matches!(entry, SnapshotEntry::Directory | SnapshotEntry::EmptyDirectory);
        if !is_directory && !earlier.entries.contains_key(path) {
            arrived_contents.extend(entry.content_id());
            arrived_names.insert(lasting_name(path));
            arrived_file_names.insert(folder_and_name(path).1);
        }
    }
    let mut namesakes: HashMap<&str, usize> = HashMap::new();
    for path in earlier.entries.keys() {
        *namesakes.entry(folder_and_name(path).1).or_default() += 1;
    }
    let mut moved = HashSet::new();
    for (path, entry) in &earlier.entries {
        if later.entries.contains_key(path) {
            continue;
        }
        let (folder, name) = folder_and_name(path);
        let has_left_its_folder =
            later.entries.contains_key(folder) && namesakes.get(name) == Some(&1) && arrived_file_names.contains(name);
        if entry.content_id().is_some_and(|id| arrived_contents.contains(id))
            || arrived_names.contains(&lasting_name(path))
            || has_left_its_folder
        {
            moved.insert(path.clone());
        }
    }
    moved
}

fn folder_and_name(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}
