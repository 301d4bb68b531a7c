//! Phase numbers that this branch and its base have both taken.

use std::path::Path;

use super::snapshot::{PhaseSnapshot, PhaseSnapshots, counterpart};
use crate::base::Base;
use crate::contract::TargetContext;
use crate::disk::{Entry, Files, ReadError};
use crate::git::BaseError;
use crate::report::Finding;
use crate::workflows::planning::model::{Planning, PlanningTree, split_kind};

/// Finds the numbers that `tree` and the base's tip gave to different phases. `base_tree` is `tree` at the merge base.
pub fn phases_taken(
    base: &Base,
    context: &TargetContext,
    tree: &PlanningTree,
    base_tree: Option<&PlanningTree>,
) -> Result<Vec<Finding>, BaseError> {
    let directory = context.path;
    let profile = context.profile;
    if base.tip.directory_id(directory) == base.merge_base.directory_id(directory) {
        return Ok(Vec::new());
    }
    let ours = new_phases(tree, base_tree);
    if ours.all().next().is_none() {
        return Ok(Vec::new());
    }
    let tip = Planning::read(&NumbersOnly(&base.tip), directory, profile);
    let Some(tip) = counterpart(tree, &tip) else {
        return Ok(Vec::new());
    };
    let theirs = new_phases(tip, base_tree);
    let clashes = clashes(&ours, &theirs);
    if clashes.is_empty() {
        return Ok(Vec::new());
    }
    let mut highest = highest_number(tree);
    for files in base.versions_of(directory)? {
        let id = files.directory_id(directory);
        // These two are loaded already, and most branches are one of them.
        let on_branch = if id == base.tip.directory_id(directory) {
            highest_number(tip)
        } else if id == base.merge_base.directory_id(directory) {
            base_tree.and_then(highest_number)
        } else {
            let planning = Planning::read(&NumbersOnly(files), directory, profile);
            counterpart(tree, &planning).and_then(highest_number)
        };
        highest = highest.max(on_branch);
    }
    let next_free = highest.map(|highest| highest.saturating_add(1).to_string());
    let mut findings = Vec::new();
    for (mine, other) in clashes {
        let what = format!("phase {}", mine.id);
        let finding = base.number_taken(mine.location.clone(), &what, &mine.name, &other.name, next_free.clone());
        findings.push(finding.with("phase", mine.id.to_string()));
    }
    Ok(findings)
}

/// Returns the phases of `tree` whose number was free at `base_tree`, or was freed by shipping the phase that had it.
fn new_phases<'a>(tree: &'a PlanningTree, base_tree: Option<&'a PlanningTree>) -> PhaseSnapshots<'a> {
    let at_base = base_tree.map(PhaseSnapshots::from_tree).unwrap_or_default();
    let mut new = PhaseSnapshots::default();
    for snapshot in PhaseSnapshots::from_tree(tree).all() {
        let was_free = at_base.with_id(snapshot.id).is_empty();
        if was_free
            || (!snapshot.is_shipped && at_base.matching(snapshot).is_empty() && tree.index().is_shipped(snapshot.id))
        {
            new.add(snapshot.clone());
        }
    }
    new
}

/// Returns for each number that both sides gave to different phases, ours and theirs.
fn clashes<'t, 'a>(
    ours: &'t PhaseSnapshots<'a>,
    theirs: &'t PhaseSnapshots<'a>,
) -> Vec<(&'t PhaseSnapshot<'a>, &'t PhaseSnapshot<'a>)> {
    let mut clashes = Vec::new();
    for mine in ours.all() {
        if let Some(other) = theirs.with_id(mine.id).first()
            && theirs.matching(mine).is_empty()
        {
            clashes.push((mine, other));
        }
    }
    clashes.dedup_by_key(|(mine, _)| mine.id);
    clashes
}

/// Returns the highest number that the tree has used or reserved. Backlog numbers do not count.
fn highest_number(tree: &PlanningTree) -> Option<u64> {
    let mut ids: Vec<_> = tree.phases.iter().map(|phase| &phase.id).collect();
    let mut highest = tree.archive.highest();
    if let Some(roadmap) = &tree.roadmap {
        ids.extend(roadmap.entries.iter().map(|entry| &entry.id));
        highest = highest.max(roadmap.highest());
    }
    let in_use = ids.iter().filter(|id| !id.is_backlog()).map(|id| id.number).max();
    highest.max(in_use)
}

/// A revision whose plans and summaries read as empty. They are most of its bytes, and give no phase its number.
struct NumbersOnly<'a>(&'a dyn Files);

impl Files for NumbersOnly<'_> {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        self.0.list(directory)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if split_kind(&stem).is_some() {
            Ok(Vec::new())
        } else {
            self.0.bytes(path)
        }
    }

    fn is_dir(&self, path: &Path) -> bool {
        self.0.is_dir(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.0.is_file(path)
    }
}
