//! What a branch did to the phases, told from the model at two revisions.

use std::collections::HashSet;

use super::snapshot::{PhaseSnapshot, PhaseSnapshots};
use crate::base::PROGRESS_REGRESSED;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::{
    Phase, PhaseProgress, PlanningTree, ReportedOutcome, SignalKind, StateFolder, VerificationReports, verification,
};

pub static RULES: &[&Rule] = &[&ARCHIVE_RESURRECTED];

static ARCHIVE_RESURRECTED: Rule = Rule {
    id: "archive_resurrected",
    severity: Severity::Warning,
    naming_keys: &["workstream", "phase"],
    summary: "A phase directory that was archived where the branch began is live again.",
    why: "Merging a branch that is older than the archiving brings the directory back, and the workflow then takes \
          shipped work for work to do. Only `check --base` reports this.",
    bad: "merge base:  milestones/v1.0-phases/01-store/\nthis branch: phases/01-store/",
    good: "merge base:  milestones/v1.0-phases/01-store/\nthis branch: milestones/v1.0-phases/01-store/",
};

/// Returns the regressions of `tree` since the merge base `base_tree`. `when` is how a message names that time.
pub fn check(tree: &PlanningTree, base_tree: &PlanningTree, when: &str) -> Vec<Finding> {
    let snapshots = PhaseSnapshots::from_tree(tree);
    let at_base = PhaseSnapshots::from_tree(base_tree);
    let mut findings = Vec::new();
    for snapshot in snapshots.all().filter(|snapshot| !snapshot.is_archived()) {
        let before = at_base.matching(snapshot);
        let shipped_since = tree.index().is_shipped(snapshot.id) && !base_tree.index().is_shipped(snapshot.id);
        let has_namesake = copies(&snapshots.matching(snapshot)) > copies(&before);
        let mut found = resurrection(snapshot, &before, when);
        // In either case the earlier phase was put away, and this is a new one with its number and name.
        if found.is_none() && !shipped_since && !has_namesake {
            found = reopening(snapshot, &before, tree, when)
                .or_else(|| lost_summary(snapshot, &before, when))
                .or_else(|| blanked_summary(snapshot, &before, when));
        }
        findings.extend(found.map(|finding| finding.with("phase", snapshot.id.to_string())));
    }
    findings
}

fn copies(snapshots: &[&PhaseSnapshot]) -> usize {
    snapshots.iter().map(|snapshot| snapshot.copies).sum()
}

fn resurrection(snapshot: &PhaseSnapshot, at_base: &[&PhaseSnapshot], when: &str) -> Option<Finding> {
    let phase = snapshot.phase?;
    let archived = at_base
        .iter()
        .find(|old| old.is_archived() && old.directory_slug == Some(&phase.slug))?;
    let mut live_at_base = at_base.iter().filter_map(|old| old.phase);
    if live_at_base.any(|old| old.slug == phase.slug) {
        return None;
    }
    let message = format!(
        "phases/{} is live again, but was already archived {when}",
        phase.directory().label
    );
    let advice = "compare it with the archived copy, and keep only that one; if it is new work, give it a new number";
    let finding = Finding::new(&ARCHIVE_RESURRECTED, snapshot.location.clone(), message, advice);
    Some(finding.related(archived.location.clone(), "it was archived as"))
}

/// Reports a phase that was done and is no longer, with nothing in its files to say why.
fn reopening(snapshot: &PhaseSnapshot, at_base: &[&PhaseSnapshot], tree: &PlanningTree, when: &str) -> Option<Finding> {
    let (location, state) = no_longer_marked_done(snapshot, at_base, tree).or_else(|| moved_back(snapshot, at_base))?;
    if let Some(phase) = snapshot.phase
        && (has_gaps(phase) || has_new_plan(phase, at_base))
    {
        return None;
    }
    let message = format!("phase {} was done {when}, and {state}", snapshot.id);
    let advice = "mark it done again, unless it was reopened on purpose";
    Some(Finding::new(&PROGRESS_REGRESSED, location, message, advice))
}

/// Returns where and how the roadmap has stopped calling the phase done.
fn no_longer_marked_done(
    snapshot: &PhaseSnapshot,
    at_base: &[&PhaseSnapshot],
    tree: &PlanningTree,
) -> Option<(Location, String)> {
    if !(at_base.iter().all(|old| old.is_done()) && at_base.iter().any(|old| snapshot.has_entry_of(old))) {
        return None;
    }
    if snapshot.progress != Some(PhaseProgress::Dropped)
        && let Some(roadmap) = &tree.roadmap
        && let Some(mark) = at_base.iter().find_map(|old| snapshot.lowered_mark(old))
    {
        let state = match mark.kind {
            SignalKind::Checkbox => "its box is no longer ticked".to_owned(),
            _ => format!("is now {}", mark.progress),
        };
        return Some((Location::span(&roadmap.source, mark.span.clone()), state));
    }
    // A shipped phase may lose its entry, whichever folder its directory was left in.
    if !snapshot.is_unfinished() || (!snapshot.has_entry() && tree.index().is_shipped(snapshot.id)) {
        return None;
    }
    let state = match snapshot.progress {
        Some(progress) => format!("is now {progress}"),
        None => "is no longer marked so".to_owned(),
    };
    if let Some(roadmap) = &tree.roadmap
        && let Some(entry) = roadmap.live_entry(snapshot.id)
    {
        return Some((roadmap.locate(entry), state));
    }
    Some((snapshot.location.clone(), state))
}

/// Finds that the directory was moved out of Kata's `completed/`.
fn moved_back(snapshot: &PhaseSnapshot, at_base: &[&PhaseSnapshot]) -> Option<(Location, String)> {
    let phase = snapshot.phase?;
    let has_moved_back = phase_at_base(phase, at_base)?.directory().folder == StateFolder::Completed
        && matches!(phase.directory().folder, StateFolder::Pending | StateFolder::Active);
    let state = format!("its directory is back at phases/{}", phase.directory().label);
    has_moved_back.then(|| (snapshot.location.clone(), state))
}

fn has_gaps(phase: &Phase) -> bool {
    let verdict = VerificationReports::for_phase(phase).verdict.map(verification::outcome);
    matches!(verdict, Some(ReportedOutcome::Gaps | ReportedOutcome::Stopped))
        || !verification::open_blockers(phase).is_empty()
}

fn has_new_plan(phase: &Phase, at_base: &[&PhaseSnapshot]) -> bool {
    let mut old = HashSet::new();
    if let Some(before) = phase_at_base(phase, at_base) {
        old.extend(before.pairing.plans.iter().map(|plan| plan.file.number));
    }
    phase.pairing.unsummarised().any(|plan| !old.contains(&plan.number))
}

fn lost_summary(snapshot: &PhaseSnapshot, at_base: &[&PhaseSnapshot], when: &str) -> Option<Finding> {
    let phase = snapshot.phase?;
    let plans = &phase_at_base(phase, at_base)?.pairing.plans;
    let summarised: HashSet<_> = plans
        .iter()
        .filter(|plan| plan.has_summary)
        .map(|plan| plan.file.number)
        .collect();
    // A new plan beside one summary for the whole phase has lost nothing.
    let plan = phase
        .pairing
        .unsummarised()
        .find(|plan| summarised.contains(&plan.number))?;
    let stopped = &phase.pairing.stopped;
    let state = if stopped.iter().any(|summary| summary.number == plan.number) {
        "it now says that the plan did not finish"
    } else {
        "now has none"
    };
    let message = format!("{} had a summary {when}, and {state}", plan.document.name);
    let advice = "restore the summary from version control, unless the plan is meant to run again";
    let location = Location::path(&plan.document.path);
    Some(Finding::new(&PROGRESS_REGRESSED, location, message, advice))
}

fn blanked_summary(snapshot: &PhaseSnapshot, at_base: &[&PhaseSnapshot], when: &str) -> Option<Finding> {
    let phase = snapshot.phase?;
    let old = &phase_at_base(phase, at_base)?.pairing.summaries;
    let had_text = |number| {
        old.iter()
            .any(|old| old.number == number && !old.document.is_blank_report)
    };
    let mut summaries = phase.pairing.summaries.iter();
    let summary = summaries.find(|summary| summary.document.is_blank_report && had_text(summary.number))?;
    let message = format!("{} had text {when}, and is now empty", summary.document.name);
    let advice = "restore the summary from version control, or delete it if the plan is meant to run again";
    let location = Location::path(&summary.document.path);
    Some(Finding::new(&PROGRESS_REGRESSED, location, message, advice))
}

fn phase_at_base<'a>(phase: &Phase, at_base: &[&PhaseSnapshot<'a>]) -> Option<&'a Phase> {
    at_base
        .iter()
        .filter_map(|old| old.phase)
        .max_by_key(|old| old.slug == phase.slug)
}
