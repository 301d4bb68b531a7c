//! What a branch did to the phases, told from the model at two revisions.

use std::collections::HashSet;

use super::model::{
    Phase, PhaseProgress, Planning, PlanningTree, ReportedOutcome, SignalKind, StateFolder, VerificationReports,
    verification,
};
use super::trace::{Trace, Traces};
use crate::report::{Finding, Location, Rule, Severity};

pub static RULES: &[&Rule] = &[&PROGRESS_REGRESSED, &ARCHIVE_RESURRECTED];

static PROGRESS_REGRESSED: Rule = Rule {
    id: "progress_regressed",
    severity: Severity::Warning,
    naming_keys: &["workstream", "phase"],
    summary: "A phase that was done where the branch began is unfinished again, or lost a summary.",
    why: "A stale copy of the plan files has usually overwritten newer ones, and the next agent will do the work again. \
          Archiving, renumbering and a new milestone that restarts its numbers are not regressions, and neither is a \
          phase reopened for the gaps in its verification or for a new plan. Only `check --base` reports this.",
    bad: "merge base:  - [x] Phase 2: Import\nthis branch: - [ ] Phase 2: Import",
    good: "merge base:  - [x] Phase 2: Import\nthis branch: - [x] Phase 2: Import",
};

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

/// The tree of `other` that stands where `tree` does.
pub fn counterpart<'a>(tree: &PlanningTree, other: &'a Planning) -> Option<&'a PlanningTree> {
    other.trees().find(|other| other.workstream == tree.workstream)
}

/// The regressions of `now` since the merge base `fork`. `then` is how a message names that time.
pub fn check(now: &PlanningTree, fork: &PlanningTree, then: &str) -> Vec<Finding> {
    let (traces, earlier) = (Traces::of(now), Traces::of(fork));
    let mut findings = Vec::new();
    for trace in traces.all().filter(|trace| !trace.is_archived()) {
        let before = earlier.same_as(trace);
        let shipped_since = now.index().is_shipped(trace.id) && !fork.index().is_shipped(trace.id);
        let has_namesake = copies(&traces.same_as(trace)) > copies(&before);
        let mut found = resurrection(trace, &before, then);
        // In either case the earlier phase was put away, and this is a new one with its number and name.
        if found.is_none() && !shipped_since && !has_namesake {
            found = reopening(trace, &before, now, then)
                .or_else(|| lost_summary(trace, &before, then))
                .or_else(|| blanked_summary(trace, &before, then));
        }
        findings.extend(found.map(|finding| finding.with("phase", trace.id.to_string())));
    }
    findings
}

fn copies(traces: &[&Trace]) -> usize {
    traces.iter().map(|trace| trace.copies).sum()
}

fn resurrection(trace: &Trace, earlier: &[&Trace], then: &str) -> Option<Finding> {
    let phase = trace.phase?;
    let archived = earlier
        .iter()
        .find(|old| old.is_archived() && old.directory_slug == Some(&phase.slug))?;
    if earlier
        .iter()
        .any(|old| old.phase.is_some_and(|old| old.slug == phase.slug))
    {
        return None;
    }
    let message = format!(
        "phases/{} is live again, but was already archived {then}",
        phase.directory().label
    );
    let advice = "compare it with the archived copy, and keep only that one; if it is new work, give it a new number";
    let finding = Finding::new(&ARCHIVE_RESURRECTED, trace.location.clone(), message, advice);
    Some(finding.related(archived.location.clone(), "it was archived as"))
}

/// A phase that was done and is no longer, with nothing in its files to say why.
fn reopening(trace: &Trace, earlier: &[&Trace], now: &PlanningTree, then: &str) -> Option<Finding> {
    let (location, state) = unmarked(trace, earlier, now).or_else(|| moved_back(trace, earlier))?;
    if trace
        .phase
        .is_some_and(|phase| has_gaps(phase) || has_new_plan(phase, earlier))
    {
        return None;
    }
    let message = format!("phase {} was done {then}, and {state}", trace.id);
    let advice = "mark it done again, unless it was reopened on purpose";
    Some(Finding::new(&PROGRESS_REGRESSED, location, message, advice))
}

/// Where and how the roadmap has stopped calling the phase done.
fn unmarked(trace: &Trace, earlier: &[&Trace], now: &PlanningTree) -> Option<(Location, String)> {
    if !(earlier.iter().all(|old| old.is_done()) && earlier.iter().any(|old| trace.has_entry_of(old))) {
        return None;
    }
    if trace.progress != Some(PhaseProgress::Dropped)
        && let Some(roadmap) = &now.roadmap
        && let Some(mark) = earlier.iter().find_map(|old| trace.lowered_mark(old))
    {
        let state = match mark.kind {
            SignalKind::Checkbox => "its box is no longer ticked".to_owned(),
            _ => format!("is now {}", mark.progress),
        };
        return Some((Location::span(&roadmap.source, mark.span.clone()), state));
    }
    // A shipped phase may lose its entry, whichever folder its directory was left in.
    if !trace.is_unfinished() || (!trace.has_entry() && now.index().is_shipped(trace.id)) {
        return None;
    }
    let entry = now
        .roadmap
        .as_ref()
        .and_then(|roadmap| Some(roadmap.locate(roadmap.live_entry(trace.id)?)));
    let state = trace.progress.map_or("is no longer marked so".to_owned(), |progress| {
        format!("is now {progress}")
    });
    Some((entry.unwrap_or_else(|| trace.location.clone()), state))
}

/// Out of Kata's `completed/`.
fn moved_back(trace: &Trace, earlier: &[&Trace]) -> Option<(Location, String)> {
    let phase = trace.phase?;
    let has_moved_back = earlier_self(phase, earlier)?.directory().folder == StateFolder::Completed
        && matches!(phase.directory().folder, StateFolder::Pending | StateFolder::Active);
    let state = format!("its directory is back at phases/{}", phase.directory().label);
    has_moved_back.then(|| (trace.location.clone(), state))
}

fn has_gaps(phase: &Phase) -> bool {
    let verdict = VerificationReports::for_phase(phase).verdict.map(verification::outcome);
    matches!(verdict, Some(ReportedOutcome::Gaps | ReportedOutcome::Stopped))
        || !verification::open_blockers(phase).is_empty()
}

fn has_new_plan(phase: &Phase, earlier: &[&Trace]) -> bool {
    let plans = earlier_self(phase, earlier)
        .into_iter()
        .flat_map(|before| &before.pairing.plans);
    let old: HashSet<_> = plans.map(|plan| plan.file.number).collect();
    phase.pairing.unsummarised().any(|plan| !old.contains(&plan.number))
}

fn lost_summary(trace: &Trace, earlier: &[&Trace], then: &str) -> Option<Finding> {
    let phase = trace.phase?;
    let plans = &earlier_self(phase, earlier)?.pairing.plans;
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
    let is_stopped = phase
        .pairing
        .stopped
        .iter()
        .any(|summary| summary.number == plan.number);
    let state = if is_stopped {
        "it now says that the plan did not finish"
    } else {
        "now has none"
    };
    let message = format!("{} had a summary {then}, and {state}", plan.document.name);
    let advice = "restore the summary from version control, unless the plan is meant to run again";
    Some(Finding::new(
        &PROGRESS_REGRESSED,
        Location::path(&plan.document.path),
        message,
        advice,
    ))
}

fn blanked_summary(trace: &Trace, earlier: &[&Trace], then: &str) -> Option<Finding> {
    let phase = trace.phase?;
    let old = &earlier_self(phase, earlier)?.pairing.summaries;
    let mut blank = phase
        .pairing
        .summaries
        .iter()
        .filter(|summary| summary.document.is_blank_report);
    let summary = blank.find(|new| {
        old.iter()
            .any(|old| old.number == new.number && !old.document.is_blank_report)
    })?;
    let message = format!("{} had text {then}, and is now empty", summary.document.name);
    let advice = "restore the summary from version control, or delete it if the plan is meant to run again";
    Some(Finding::new(
        &PROGRESS_REGRESSED,
        Location::path(&summary.document.path),
        message,
        advice,
    ))
}

fn earlier_self<'a>(phase: &Phase, earlier: &[&Trace<'a>]) -> Option<&'a Phase> {
    earlier
        .iter()
        .filter_map(|old| old.phase)
        .max_by_key(|old| old.slug == phase.slug)
}
