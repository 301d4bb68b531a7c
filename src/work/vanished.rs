//! `work_vanished` for any workflow that lists its items: the items and documents that a feature, sprint or board lost.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::compared::{ComparedItem, ListKind, WorkGroup, parent_ids};
use super::comparison::WorkComparison;
use crate::base::{Base, Loss, is_gutted};
use crate::disk::reader::has_plan_extension;
use crate::disk::{Files, Source, file_name};
use crate::report::text::{agree, listed};
use crate::report::{Location, Severity};
use crate::text::words::says;

/// Fewer lost items are ordinary editing, unless they are half their list.
const FEWEST_LOST: usize = 3;
/// Open work is often merged, so one new item makes up for this many open ones.
const OPEN_ITEMS_PER_NEW_ITEM: usize = 3;
/// A short file with one of these words points to the story or ticket that took its place.
const SUPERSEDED: &[&str] = &["superseded", "replaced by", "merged into", "moved to", "duplicate of"];

/// What became of one list.
#[derive(Default)]
struct ListBalance<'a> {
    old_length: usize,
    removed: Vec<&'a ComparedItem>,
    added: usize,
    added_done: usize,
    done_now: usize,
    open_now: usize,
}

impl ListBalance<'_> {
    fn removed_done(&self) -> usize {
        self.removed.iter().filter(|item| item.is_done()).count()
    }

    /// Whether more was removed than the new items make up for, and than ordinary editing explains.
    fn is_loss(&self, kind: ListKind) -> bool {
        let removed_done = self.removed_done();
        let replaced_done = removed_done.min(self.added_done);
        let replaced_open = (self.added - replaced_done) * OPEN_ITEMS_PER_NEW_ITEM;
        let lost_open = (self.removed.len() - removed_done).saturating_sub(replaced_open);
        let lost = removed_done - replaced_done + lost_open;
        let is_half_of_list = lost > 1 && lost * 2 >= self.old_length;
        lost >= FEWEST_LOST || is_half_of_list || (lost_open > 0 && self.looks_finished(kind))
    }

    fn looks_finished(&self, kind: ListKind) -> bool {
        !kind.repeats_tracker() && self.done_now > 0 && self.open_now == 0
    }

    fn in_words(&self, kind: ListKind) -> String {
        let ids: Vec<&str> = self.removed.iter().map(|item| item.id.as_str()).collect();
        let done = self.removed_done();
        let open = ids.len() - done;
        let counted = kind.counted(ids.len());
        let ids = listed(&ids);
        match (done, open) {
            (0, _) => format!("{counted} (open: {ids})"),
            (_, 0) => format!("{counted} (finished: {ids})"),
            _ => format!("{counted} ({ids}; {done} finished, {open} open)"),
        }
    }
}

/// Why a file of the merge base is worth keeping.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FileRole {
    /// It describes a group's work, as a spec does.
    Document,
    /// It is one ticket or story.
    Item,
}

/// A document of the merge base that is deleted or gutted.
struct DamagedDocument {
    group: usize,
    old: Source,
    is_deleted: bool,
}

impl WorkComparison<'_> {
    /// Returns at most one loss for each feature, sprint or board.
    pub fn losses(&self) -> Vec<Loss> {
        let mut lost_documents = vec![Vec::new(); self.old.groups.len()];
        let damaged = self.damaged_documents();
        let deleted = damaged.iter().filter(|document| document.is_deleted);
        let ignored = self.base.newly_ignored(deleted.map(|document| document.old.path()));
        for document in &damaged {
            if !ignored.contains(document.old.path()) && !self.has_moved(&document.old, document.group) {
                lost_documents[document.group].push(document.old.path());
            }
        }
        let mut losses = Vec::new();
        for (group, documents) in lost_documents.into_iter().enumerate() {
            losses.extend(self.loss_of(group, documents));
        }
        losses
    }

    /// Returns the deleted files that held documents or removed items, unless their text has moved.
    pub fn deleted_files(&self) -> Vec<PathBuf> {
        let mut files = BTreeSet::new();
        for (item, is_removed) in self.old.items.iter().zip(&self.is_removed) {
            if *is_removed {
                files.insert(item.path.to_path_buf());
            }
        }
        for document in self.damaged_documents() {
            if !self.has_moved(&document.old, document.group) {
                files.insert(document.old.path().to_owned());
            }
        }
        files.into_iter().filter(|file| self.base.is_gone(file)).collect()
    }

    /// A ticket or story file that is deleted counts as an item of its list, and so is not among these.
    fn damaged_documents(&self) -> Vec<DamagedDocument> {
        let mut candidates = Vec::new();
        for (index, group) in self.old.groups.iter().enumerate() {
            candidates.extend(group.documents.iter().map(|file| (index, &**file, FileRole::Document)));
        }
        for item in self.old.items.iter().filter(|item| item.kind.has_file_per_item()) {
            candidates.push((item.group, &*item.path, FileRole::Item));
        }
        let base = self.base;
        let is_blank_form = self.old.is_blank_form.unwrap_or(|_| false);
        let damaged = candidates.into_par_iter();
        damaged
            .filter_map(|(group, file, role)| damage(base, group, file, role, is_blank_form))
            .collect()
    }

    fn loss_of(&self, index: usize, mut documents: Vec<&Path>) -> Option<Loss> {
        let group = &self.old.groups[index];
        if documents.is_empty() && !self.old_items(index).any(|(item, _)| self.is_removed[item]) {
            return None;
        }
        let mut lists = self.balances(index);
        let is_folder_gone = !has_documents(self.base.current, &group.path);
        // A folder whose items mostly live on elsewhere was merged or renamed, and its documents were written anew.
        let is_mostly_removed = lists.values().all(|list| list.removed.len() * 2 > list.old_length);
        let is_wholly_lost = is_folder_gone && is_mostly_removed && !documents.is_empty();
        if !is_wholly_lost {
            lists.retain(|kind, list| list.is_loss(*kind));
            documents.retain(|file| {
                file.parent()
                    .is_some_and(|folder| has_documents(self.base.current, folder))
            });
            if lists.is_empty() && documents.is_empty() {
                return None;
            }
        }

        let mut files: BTreeSet<&Path> = documents.iter().copied().collect();
        let removed = lists.values().flat_map(|list| &list.removed);
        files.extend(removed.clone().map(|item| &*item.path));
        let mut paths: Vec<PathBuf> = files.into_iter().map(Path::to_owned).collect();
        if is_folder_gone && self.base.current.lacks(&group.path) {
            paths = vec![group.path.clone()];
        }
        let place = if paths.len() == 1 { &paths[0] } else { &group.path };
        let location = Location::path(place);
        let message = self.message(group, &lists, &documents, is_wholly_lost);
        let mut loss = self.base.likely_meant_loss(location, message, paths);
        // The agent hook speaks again if more is lost.
        loss.finding.size = Some(removed.count() + documents.len());
        let has_lost_documents_in_place = !is_wholly_lost && !documents.is_empty();
        if !has_lost_documents_in_place && !self.is_half_built(index) {
            loss.finding.severity = Severity::Info;
        }
        Some(loss)
    }

    fn balances(&self, group: usize) -> BTreeMap<ListKind, ListBalance<'_>> {
        let mut lists: BTreeMap<ListKind, ListBalance> = BTreeMap::new();
        // A parent is only a heading for its subtasks, so its work is still there while they are.
        let kept_parents = parent_ids(self.old_items(group).filter(|&(index, _)| !self.is_removed[index]));
        let mut done_in_old_tracker = HashSet::new();
        for (index, item) in self.old_items(group).filter(|(_, item)| self.old.expects(item)) {
            if item.kind == ListKind::Tracker && item.is_done() {
                done_in_old_tracker.insert(&item.id);
            }
            let list = lists.entry(item.kind).or_default();
            list.old_length += 1;
            if self.is_removed[index] && !kept_parents.contains(&*item.id) {
                list.removed.push(item);
            }
        }
        for (index, item) in self.new_items(self.pairs.new_group[group]) {
            let Some(list) = lists.get_mut(&item.kind) else {
                continue;
            };
            list.done_now += usize::from(item.is_done());
            list.open_now += usize::from(item.is_open());
            if !self.pairs.was_there[index] && self.new.expects(item) {
                list.added += 1;
                // A later epic's stories are no new words for an earlier one's, even once they are built.
                let is_done = match item.kind {
                    ListKind::Epics => done_in_old_tracker.contains(&item.id),
                    _ => item.is_done(),
                };
                list.added_done += usize::from(is_done);
            }
        }
        lists
    }

    /// Whether the group has both finished and open items, taking the two revisions together. Owners clear away what is
    /// all finished or never begun as a matter of course.
    fn is_half_built(&self, group: usize) -> bool {
        let items = || self.old_items(group).chain(self.new_items(self.pairs.new_group[group]));
        items().any(|(_, item)| item.is_done()) && items().any(|(_, item)| item.is_open())
    }

    fn message(
        &self,
        group: &WorkGroup,
        lists: &BTreeMap<ListKind, ListBalance>,
        documents: &[&Path],
        is_wholly_lost: bool,
    ) -> String {
        let title = &group.title;
        let when = self.base.merge_base_phrase();
        let mut things: Vec<String> = lists.iter().map(|(kind, list)| list.in_words(*kind)).collect();
        let mut gutted = Vec::new();
        for file in documents {
            let name = file_name(file).into_owned();
            if self.base.current.is_file(file) {
                gutted.push(name);
            } else {
                things.push(name);
            }
        }
        let mut clauses = Vec::new();
        if is_wholly_lost {
            clauses.push(format!("{title} is gone; {when} it had {}", listed(&things)));
        } else if !things.is_empty() {
            clauses.push(format!(
                "{title} no longer has {}, which it had {when}",
                listed(&things)
            ));
        }
        if !gutted.is_empty() {
            let has = agree(gutted.len(), "has", "have");
            let names = listed(&gutted);
            clauses.push(format!(
                "{names} of {title} {has} almost none of the text that was there {when}"
            ));
        }
        let has_lost_open = |list: &ListBalance| list.removed_done() < list.removed.len();
        if lists
            .iter()
            .any(|(kind, list)| list.looks_finished(*kind) && has_lost_open(list))
        {
            clauses.push("what is left looks finished".to_owned());
        }
        clauses.join("; ")
    }
}

fn damage(
    base: &Base,
    group: usize,
    file: &Path,
    role: FileRole,
    is_blank_form: fn(&Source) -> bool,
) -> Option<DamagedDocument> {
    let old = base.merge_base.source(file).ok()?;
    let is_deleted = base.is_gone(file);
    let is_damaged = if is_deleted {
        role == FileRole::Document
    } else {
        let new = base.current.source(file).ok()?;
        let is_superseded = || role == FileRole::Item && says(new.text(), SUPERSEDED);
        (is_gutted(&old, &new) || is_blank_form(&new)) && !is_superseded()
    };
    if !is_damaged || is_blank_form(&old) {
        return None;
    }
    Some(DamagedDocument { group, old, is_deleted })
}

/// Whether a path is a file, or a folder with more in it than what a deletion leaves behind, such as `.DS_Store`.
fn has_documents(files: &dyn Files, path: &Path) -> bool {
    let entries = files.list(path).unwrap_or_default();
    files.is_file(path) || entries.iter().any(|entry| has_plan_extension(&entry.name()))
}
