//! Phase numbers that this branch and its base have both taken.

use std::path::Path;

use super::branch;
use super::model::{Planning, PlanningTree, split_kind};
use super::trace::{Trace, Traces};
use crate::base::Base;
use crate::contract::TargetContext;
use crate::disk::{Entry, Files, ReadError};
use crate::git::BaseError;
use crate::report::Finding;

/// `tree` is one tree of the `.planning` at `at`, and `at_fork` is that tree at the merge base.
pub fn phases_taken(
    base: &Base,
    context: &TargetContext,
    tree: &PlanningTree,
    at_fork: Option<&PlanningTree>,
) -> Result<Vec<Finding>, BaseError> {
    let TargetContext {
        path: directory,
        profile,
        ..
    } = *context;
    if base.tip.directory_id(directory) == base.fork.directory_id(directory) {
        return Ok(Vec::new());
    }
    let ours = new_phases(tree, at_fork);
    if ours.all().next().is_none() {
        return Ok(Vec::new());
    }
    let tip = Planning::read(&NumbersOnly(&base.tip), directory, profile);
    let Some(tip) = branch::counterpart(tree, &tip) else {
        return Ok(Vec::new());
    };
    let theirs = new_phases(tip, at_fork);
    let clashes = clashes(&ours, &theirs);
    if clashes.is_empty() {
        return Ok(Vec::new());
    }
    let elsewhere = base
        .versions_of(directory)?
        .filter_map(|files| match files.directory_id(directory) {
            // These two are loaded already, and most branches are one of them.
            id if id == base.tip.directory_id(directory) => highest_number(tip),
            id if id == base.fork.directory_id(directory) => highest_number(at_fork?),
            _ => highest_number(branch::counterpart(
                tree,
                &Planning::read(&NumbersOnly(files), directory, profile),
            )?),
        });
    let highest = elsewhere.chain(highest_number(tree)).max();
    let next_free = highest.map(|highest| highest.saturating_add(1).to_string());
    let findings = clashes.into_iter().map(|(mine, other)| {
        let what = format!("phase {}", mine.id);
        base.number_taken(mine.location.clone(), &what, &mine.name, &other.name, next_free.clone())
            .with("phase", mine.id.to_string())
    });
    Ok(findings.collect())
}

/// The phases of `side` whose number was free at `fork`, or was freed by shipping the phase that had it.
fn new_phases<'a>(side: &'a PlanningTree, fork: Option<&'a PlanningTree>) -> Traces<'a> {
    let earlier = fork.map(Traces::of).unwrap_or_default();
    let mut new = Traces::default();
    for trace in Traces::of(side).all() {
        let was_free = earlier.with_id(trace.id).is_empty();
        if was_free || (!trace.is_shipped && earlier.same_as(trace).is_empty() && side.index().is_shipped(trace.id)) {
            new.add(trace.clone());
        }
    }
    new
}

/// For each number that both sides gave to different phases, ours and theirs.
fn clashes<'t, 'a>(ours: &'t Traces<'a>, theirs: &'t Traces<'a>) -> Vec<(&'t Trace<'a>, &'t Trace<'a>)> {
    let mut clashes = Vec::new();
    for mine in ours.all() {
        if let Some(other) = theirs.with_id(mine.id).first()
            && theirs.same_as(mine).is_empty()
        {
            clashes.push((mine, other));
        }
    }
    clashes.dedup_by_key(|(mine, _)| mine.id);
    clashes
}

/// The highest number that the tree has used or reserved, less the backlog.
fn highest_number(tree: &PlanningTree) -> Option<u64> {
    let entries = tree
        .roadmap
        .iter()
        .flat_map(|roadmap| &roadmap.entries)
        .map(|entry| &entry.id);
    let ids = tree
        .phases
        .iter()
        .map(|phase| &phase.id)
        .chain(entries)
        .filter(|id| !id.is_backlog());
    let reserved = tree.roadmap.as_ref().and_then(|roadmap| roadmap.highest());
    ids.map(|id| id.number)
        .chain(reserved)
        .chain(tree.archive.highest())
        .max()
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
