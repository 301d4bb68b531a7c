//! Patches a snapshot with what git did since, so that a pull or a switch of branch is not taken for the agent's work.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use super::snapshot::{KeptFile, Snapshot, SnapshotEntry, SnapshotKind};
use super::store::SnapshotStore;
use crate::disk::is_absent;
use crate::git::{HeadMove, MoveCause, ObjectId, ObjectStore};

/// The new content of some paths, with the checkout that has it. It is `None` for a file that was deleted.
type Patch<'a> = BTreeMap<&'a str, Option<(&'a Path, &'a ObjectId)>>;

/// The snapshots that one turn is compared with. Those that the advice for a loss may name are saved.
pub struct PatchedBases {
    /// This is the base with all that git brought, or `None` if git brought no plan file.
    pub with_brought: Option<Snapshot>,
    /// This lacks what a pull or a rebase brought, and so shows the errors that the two sides make together.
    pub before_pull: Option<Snapshot>,
    /// This also has the files that the turn's own commits added, if some of them are gone again.
    pub with_committed: Option<Snapshot>,
}

impl PatchedBases {
    /// `now` is the snapshot at the end of the turn.
    pub fn new(store: &SnapshotStore, base: &Snapshot, now: &Snapshot, moves: &[HeadMove]) -> io::Result<Self> {
        let mut brought = Patch::new();
        let mut switched = Patch::new();
        let mut committed = Patch::new();
        for head_move in moves {
            for (path, content) in &head_move.changes {
                if !is_plan_file(path, base) && !is_plan_file(path, now) {
                    continue;
                }
                let path = path.as_str();
                let content = content.as_ref().map(|id| (head_move.top_level.as_path(), id));
                if head_move.cause == MoveCause::Commit {
                    if content.is_some() {
                        committed.insert(path, content);
                    }
                    continue;
                }
                committed.remove(path);
                brought.insert(path, content);
                if head_move.cause == MoveCause::Switch {
                    switched.insert(path, content);
                }
            }
        }
        let mut with_brought = patched(store, base, &brought, now);
        let mut before_pull = None;
        if brought != switched {
            before_pull = Some(patched(store, base, &switched, now).unwrap_or_else(|| base.clone()));
        }
        let latest = with_brought.as_ref().unwrap_or(base);
        committed.retain(|path, _| !latest.entries.contains_key(*path) && is_absent(&store.root().join(path)));
        let mut with_committed = patched(store, latest, &committed, now);
        for snapshot in with_brought.iter_mut().chain(&mut with_committed) {
            store.save(snapshot)?;
        }
        Ok(Self {
            with_brought,
            before_pull,
            with_committed,
        })
    }
}

/// Whether a snapshot would have kept the file. Outside a target, that is a document beside one that it has kept.
fn is_plan_file(path: &str, snapshot: &Snapshot) -> bool {
    if snapshot.target_of(path).is_some() {
        return true;
    }
    if let Some(entry) = snapshot.entries.get(path) {
        return entry.content_id().is_some();
    }
    let Some((directory, _)) = path.rsplit_once('/') else {
        return false;
    };
    let mut below = snapshot.entries_below(directory);
    path.ends_with(".md") && below.any(|(name, entry)| entry.content_id().is_some() && !name.contains('/'))
}

/// Returns `None` if there is nothing to patch, or if a repository's objects cannot be opened.
fn patched(store: &SnapshotStore, base: &Snapshot, patch: &Patch, now: &Snapshot) -> Option<Snapshot> {
    if patch.is_empty() {
        return None;
    }
    let mut repositories = HashMap::new();
    let mut snapshot = base.clone();
    snapshot.id.clear();
    snapshot.kind = SnapshotKind::Patched;
    snapshot.targets.extend(now.targets.iter().cloned());
    snapshot.targets.sort();
    snapshot.targets.dedup();
    for (&path, &content) in patch {
        let Some((top_level, id)) = content else {
            snapshot.entries.remove(path);
            remove_emptied_directories(&mut snapshot, path);
            continue;
        };
        let objects = repositories
            .entry(top_level)
            .or_insert_with(|| ObjectStore::open(top_level));
        let entry = match objects.as_ref().ok()?.read(id) {
            Ok(bytes) => SnapshotEntry::File(KeptFile {
                id: store.keep(&bytes),
                size: bytes.len() as u64,
                mode: None,
                stamp: None,
                behind_link: None,
            }),
            Err(_) => SnapshotEntry::Unreadable,
        };
        snapshot.entries.insert(path.to_owned(), entry);
    }
    Some(snapshot)
}

/// Git removes a directory with its last file.
fn remove_emptied_directories(snapshot: &mut Snapshot, file: &str) {
    for directory in Path::new(file).ancestors().skip(1).filter_map(Path::to_str) {
        if snapshot.entries_below(directory).next().is_some() {
            return;
        }
        snapshot.entries.remove(directory);
    }
}
