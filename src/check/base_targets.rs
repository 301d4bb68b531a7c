//! The targets of the merge base: which of them have moved, and which are gone.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::request::{Audits, Request, audit_all};
use super::search::Search;
use super::target::{CheckTarget, drop_repeats, markers};
use crate::base::Base;
use crate::contract::{Marker, RegisteredWorkflow, TargetAudit, TargetContext, add_claim_findings};
use crate::disk::{Entry, EntryKind, Files, Fingerprint, Project};
use crate::git::{self, Against, BaseError, History, Revision};
use crate::policy::Policy;
use crate::report::Location;
use crate::report::text::counted;

/// The targets that the merge base has, and the history from which they are read.
pub struct BaseTargets<'a> {
    against: Against<'a>,
    history: History,
    /// The paths of the merge base that have a marker's name.
    marked: Vec<PathBuf>,
}

impl<'a> BaseTargets<'a> {
    pub fn open(against: Against<'a>, workflows: &[RegisteredWorkflow], project: &Project) -> Result<Self, BaseError> {
        let history = History::new(project.git_top_level(), against)?;
        let markers: Vec<&Marker> = markers(workflows).collect();
        let marked = history.paths_at_merge_base(|name| markers.iter().any(|marker| marker.has_name(name)))?;
        Ok(Self {
            against,
            history,
            marked,
        })
    }

    pub fn base_id(&self) -> Option<&str> {
        self.history.base_id()
    }

    pub fn merge_base(&self) -> Result<Revision, BaseError> {
        self.history.merge_base()
    }

    pub fn merge_base_id(&self) -> Option<&str> {
        self.history.merge_base_id()
    }

    /// Compares each target with what it was, wherever that lay, and adds the targets that are gone.
    pub fn audit(
        &self,
        mut targets: Vec<CheckTarget>,
        searched: &[PathBuf],
        request: &Request,
        policy: &Policy,
    ) -> Result<Audits, BaseError> {
        let mut base = Base::new(self.against, &self.history, policy.project(), request.files)?;
        base.is_staged = request.is_staged;
        let base = &base;
        let old_targets = self.targets(base, request.workflows);
        targets.retain(|target| !is_emptied(target, base));
        let origins = origins(&targets, &old_targets, base);
        let mut audits = audit_all(targets, |new| {
            let moved = origins.get(&new.path).map(|old| base.moved(moves(new, old)));
            (new.workflow.audit)(&request.context(new, policy), Some(moved.as_ref().unwrap_or(base)))
        })?;

        let mut accounted_for = HashSet::new();
        for (target, _) in &audits {
            accounted_for.insert(target.path.clone());
            accounted_for.extend(origins.get(&target.path).map(|old| old.path.clone()));
        }
        let search = Search::new(request.workflows, policy);
        for old in old_targets.iter().filter(|old| !accounted_for.contains(&old.path)) {
            if search.would_find(old, searched)
                && let Some(audit) = vanished_audit(old, base, &request.context(old, policy))
            {
                audits.push((old.clone(), audit));
            }
        }
        self.history.ensure_all_was_read()?;
        let by_path = audits.iter_mut().map(|(target, audit)| (&*target.path, audit));
        add_claim_findings(by_path.collect(), base);
        if base.snapshot().is_some() {
            // Nothing accepts what could not be checked, but an agent need not hear of an old unreadable file.
            for (_, audit) in &mut audits {
                for finding in audit.findings.iter_mut().chain(&mut audit.base_findings) {
                    finding.is_unchecked = false;
                }
            }
        }
        Ok(audits)
    }

    fn targets(&self, base: &Base, workflows: &'static [RegisteredWorkflow]) -> Vec<CheckTarget> {
        let was_present = |path: &Path, marker: Marker| marker.is_in(&base.merge_base, path);
        let mut targets = Vec::new();
        for path in &self.marked {
            targets.extend(CheckTarget::marked_where(path, workflows, was_present));
            targets.extend(CheckTarget::pointed_to_by(path, &base.merge_base, workflows));
        }
        drop_repeats(&mut targets);
        targets
    }
}

/// Pairs the new places of a target with the old. Its holder counts, since a workflow may read what lies beside it.
fn moves(new: &CheckTarget, old: &CheckTarget) -> Vec<(PathBuf, PathBuf)> {
    vec![
        (new.path.clone(), old.path.clone()),
        (new.holder.clone(), old.holder.clone()),
    ]
}

/// Maps the path of each target that has moved to the target that it was. A file in common tells which.
fn origins<'p>(
    current: &[CheckTarget],
    old_targets: &'p [CheckTarget],
    base: &Base,
) -> HashMap<PathBuf, &'p CheckTarget> {
    let mut origins = HashMap::new();
    let arrived: Vec<&CheckTarget> = current
        .iter()
        .filter(|target| !base.merge_base.has(&target.path))
        .collect();
    if arrived.is_empty() {
        return origins;
    }
    let mut holders: HashMap<(PathBuf, Fingerprint), Vec<&CheckTarget>> = HashMap::new();
    let departed: Vec<&CheckTarget> = old_targets.iter().filter(|old| is_emptied(old, base)).collect();
    for &old in &departed {
        for file in contents(&base.merge_base, &old.path) {
            holders.entry(file).or_default().push(old);
        }
    }
    if holders.is_empty() {
        return origins;
    }
    let mut claimed = HashSet::new();
    for new in arrived {
        // Many projects may have the same settings, so the rarest file tells the most.
        let files = contents(base.current, &new.path);
        let shared = files.iter().filter_map(|file| holders.get(file));
        let mut candidates = match shared.min_by_key(|targets| targets.len()) {
            Some(holders_of_rarest) => holders_of_rarest.iter(),
            None if departed.len() == 1 => departed.iter(),
            None => continue,
        };
        if let Some(old) = candidates.find(|old| !claimed.contains(&old.path) && is_mostly_in(old, new, base)) {
            claimed.insert(&old.path);
            origins.insert(new.path.clone(), *old);
        }
    }
    origins
}

/// Each file's path within the target, and what it holds.
fn contents(files: &dyn Files, target: &Path) -> Vec<(PathBuf, Fingerprint)> {
    let describe = |file: PathBuf| Some((file.strip_prefix(target).ok()?.to_owned(), files.fingerprint(&file)?));
    files.below(target).into_iter().filter_map(describe).collect()
}

/// Whether both are of one workflow, and at least half of the old target's file names are in the new one.
fn is_mostly_in(old: &CheckTarget, new: &CheckTarget, base: &Base) -> bool {
    let old_files = base.merge_base.below(&old.path);
    let new_files = base.current.below(&new.path);
    let names: HashSet<_> = new_files.iter().map(|file| file.strip_prefix(&new.path).ok()).collect();
    let is_kept = |file: &&PathBuf| names.contains(&file.strip_prefix(&old.path).ok());
    let kept = old_files.iter().filter(is_kept).count();
    old.workflow.info.name == new.workflow.info.name && kept * 2 >= old_files.len()
}

/// Whether its files are gone, and nothing but empty directories has taken their place.
fn is_emptied(old: &CheckTarget, base: &Base) -> bool {
    let is_empty = base.current.lacks(&old.path) || holds_only_directories(base.current, &old.path);
    is_empty && matches!(base.merge_base.below(&old.path).first(), Some(file) if base.is_gone(file))
}

fn holds_only_directories(files: &dyn Files, directory: &Path) -> bool {
    let Ok(entries) = files.list(directory) else {
        return false;
    };
    let is_empty = |entry: &Entry| entry.kind == EntryKind::Directory && holds_only_directories(files, &entry.path);
    entries.iter().all(is_empty)
}

/// Reports a target of the merge base that is none any more.
fn vanished_audit(old: &CheckTarget, base: &Base, context: &TargetContext) -> Option<TargetAudit> {
    let is_target = old.workflow.is_target;
    if !is_emptied(old, base) && (base.current.lacks(&old.path) || is_target(base.current, context)) {
        return None;
    }
    let old_files = base.merge_base.below(&old.path).into_iter();
    let lost: HashSet<PathBuf> = old_files.filter(|file| base.is_gone(file)).collect();
    // Git matches a pattern such as `plans/` only to a path that ends in a slash.
    let git_path = if matches!(old.marker, Marker::File(_)) {
        old.path.clone()
    } else {
        old.path.join("")
    };
    if lost.is_empty() || !is_target(&base.merge_base, context) {
        return None;
    }
    if base.snapshot().is_none() && git::would_ignore(context.root, &git_path) {
        return None;
    }
    let removed = (old.workflow.removed_work)(context, base);
    let mut audit = TargetAudit::new(Vec::new());
    audit.changes = removed.as_ref().map(|removed| removed.changes);
    if removed.as_ref().is_some_and(|removed| removed.has_moved) {
        return Some(audit);
    }
    let mut paths = vec![old.path.clone()];
    let mut message = format!("{} is gone", base.project.relative(&old.path));
    let when = base.merge_base_phrase();
    if lost.contains(&old.path) {
        // The stories of a tracker lie beside it.
        let files = removed.iter().flat_map(|removed| &removed.files);
        paths.extend(files.filter(|file| **file != old.path).cloned());
        if paths.len() > 1 {
            message += &format!(", with {} of its work", counted(paths.len() - 1, "other file"));
        }
        message += &format!("; it was there {when}");
        let folder = old.extent(context.root);
        if base.snapshot().is_some() && base.current.lacks(folder) {
            paths.retain(|path| !path.starts_with(folder));
            paths.insert(0, folder.to_owned());
        }
    } else {
        paths = base.paths_of(&lost, &old.path);
        message += &format!(", with {} that it held {when}", counted(lost.len(), "file"));
    }
    let loss = base.likely_meant_loss(Location::path(&old.path), message, paths);
    audit.findings.push(loss.finding);
    Some(audit)
}
