//! The check `state_accuracy`: STATE.md agrees with itself and with the files on disk.

use std::collections::HashSet;

use super::state_conflict::conflicts;
use super::state_figures::{self, STATE_COUNTER_IMPOSSIBLE, above_total, wrong_progress};
use super::state_position::{ahead_of_disk, behind_disk, stale_next_step};
use super::wording::set_position;
use crate::repair::Edit;
use crate::report::text::{counted, numbered};
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::{
    CountUnit, Phase, PhaseId, PhaseProgress, PlanningTree, PositionCounter, Roadmap, StateFile,
};
use crate::workflows::planning::repair::plan_total;

pub static STATE_PHASE_STALE: Rule = Rule {
    id: "state_phase_stale",
    severity: Severity::Error,
    naming_keys: &["phase"],
    summary: "STATE.md names a current phase that does not exist.",
    why: "The next agent resumes from this line. The phase is in neither the roadmap, the archive nor `phases/`, and \
          is not the next number either. In strict mode the current phase must have a directory.",
    bad: "ROADMAP.md:  phases 1 to 3\nSTATE.md:    Phase: 7 of 7",
    good: "ROADMAP.md:  phases 1 to 3\nSTATE.md:    Phase: 2 of 3",
};

pub static STATE_PLAN_STALE: Rule = Rule {
    id: "state_plan_stale",
    severity: Severity::Warning,
    naming_keys: &["phase", "plan"],
    summary: "STATE.md names a current plan that its phase does not have.",
    why: "The next agent looks for a file that is not there. `Plan: 2 of 3` may be a count, so it is judged only in \
          strict mode, where this is an error.",
    bad: "STATE.md:  Plan: 02-04\nphases/02-import/02-01-PLAN.md",
    good: "STATE.md:  Plan: 02-01\nphases/02-import/02-01-PLAN.md",
};

pub static STATE_PLAN_COUNT_WRONG: Rule = Rule {
    id: "state_plan_count_wrong",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "The total in `Plan: A of B` is not the number of plans in the phase.",
    why: "An agent that trusts a low total closes the phase with plans still to run. The total may leave out \
          gap-closure plans, take in dropped ones, or be a greater count that the roadmap announces. `fix` raises a \
          total that is too low.",
    bad: "STATE.md:  Plan: 1 of 1\nphases/02-import/02-01-PLAN.md\nphases/02-import/02-02-PLAN.md",
    good: "STATE.md:  Plan: 1 of 2\nphases/02-import/02-01-PLAN.md\nphases/02-import/02-02-PLAN.md",
};

pub static STATE_NO_POSITION: Rule = Rule {
    id: "state_no_position",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "STATE.md names no current phase or plan.",
    why: "That is normal in a new project and between milestones. At any other time the position was lost. In strict \
          mode this is a warning.",
    bad: "## Current Position\n\nWorking on the importer.",
    good: "## Current Position\n\nPhase: 2 of 3 (Import)\nPlan: 1 of 2",
};

pub const ADD_A_POSITION: &str =
    "nothing, in a new project; otherwise add `Phase: N` and `Plan: N` under `## Current Position`";

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let Some(state) = tree.state.as_deref() else {
        return Vec::new();
    };

    let mut findings = Vec::new();
    if unheard_of_phase(tree).is_some() {
        findings.extend(stale_phase(tree, state, "is neither in the roadmap nor on disk"));
    }
    findings.extend(conflicts(tree, state));
    findings.extend(behind_disk(tree, state));
    findings.extend(ahead_of_disk(tree, state));
    findings.extend(impossible_phase(tree, state));
    findings.extend(impossible_plan(tree, state));
    findings.extend(absent_plan(tree, state));
    findings.extend(above_total(
        state,
        ["plans_complete", "plans_total"],
        "count the current phase's summaries and plans, and write those",
    ));
    findings.extend(wrong_plan_count(tree, state));
    findings.extend(state_figures::check(tree, state));
    findings.extend(stale_next_step(tree, state));
    if state.phase.is_none() && !needs_no_position(tree) {
        if tree.live().any(Phase::is_open) {
            findings.extend(no_position(state, &set_position(tree, state)));
        } else {
            findings.extend(no_position(state, ADD_A_POSITION));
        }
    }
    // The reader sees one finding for a stale file, which names the others. Above, the worst come first.
    findings
        .into_iter()
        .zip(0..)
        .map(|(finding, rank)| finding.grouped_under(state.source.path(), rank))
        .collect()
}

/// The current phase, if nothing vouches for it and it is not the next number either.
pub fn unheard_of_phase(tree: &PlanningTree) -> Option<&PhaseId> {
    // With no roadmap here or in the archive, the fault is the missing file.
    let has_roadmap = tree.roadmap.is_some() || (!tree.has("ROADMAP.md") && tree.archive.has_roadmap());
    let id = tree.current_id().filter(|id| has_roadmap && !tree.knows_phase(id))?;
    let listed = tree.roadmap.iter().flat_map(|roadmap| roadmap.highest());
    let on_disk = tree.checked_phases().map(|phase| phase.id.number);
    let highest = listed.chain(on_disk).chain(tree.archive.highest()).max().unwrap_or(0);
    (id.number != highest + 1).then_some(id)
}

pub fn stale_phase(tree: &PlanningTree, state: &StateFile, fault: &str) -> Option<Finding> {
    let id = state.current_phase()?;
    let message = format!("STATE.md is at phase {id}, which {fault}");
    let finding = Finding::new(
        &STATE_PHASE_STALE,
        state.locate_position(),
        message,
        set_position(tree, state),
    );
    Some(finding.with("phase", id.to_string()))
}

fn impossible_phase(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let counter = state
        .phase_counter
        .as_ref()
        .filter(|counter| overflows(counter) && !counts_phases(tree, state, counter))?;
    let last = tree
        .roadmap
        .as_ref()
        .and_then(|roadmap| roadmap.highest())
        .filter(|last| *last >= counter.reached);
    let advice = match last {
        Some(last) => format!(
            "the roadmap goes up to phase {last}, so write `{} of {last}`",
            counter.reached
        ),
        None => set_position(tree, state),
    };
    Some(impossible(state, "phase", counter, advice))
}

fn impossible_plan(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let counter = state.plan_counter.as_ref().filter(|counter| overflows(counter))?;
    let Some(phase) = tree
        .current_phase()
        .filter(|phase| phase.pairing.plans.len() as u64 >= counter.reached)
    else {
        return Some(impossible(state, "plan", counter, set_position(tree, state)));
    };
    let advice = format!(
        "phase {} has {}, so make that the total",
        phase.id,
        counted(phase.pairing.plans.len(), "plan")
    );
    let finding = impossible(state, "plan", counter, advice);
    Some(finding.repaired_by(
        tree.profile.fix_command(),
        &state.source,
        raised_total(tree, state, phase),
    ))
}

fn overflows(counter: &PositionCounter) -> bool {
    counter.total.value > 0 && counter.reached > counter.total.value
}

fn impossible(state: &StateFile, field: &str, counter: &PositionCounter, advice: String) -> Finding {
    let message = format!(
        "STATE.md is at {field} {} of only {}",
        counter.reached, counter.total.value
    );
    Finding::new(&STATE_COUNTER_IMPOSSIBLE, state.locate(&counter.span), message, advice).with("field", field)
}

/// Whether the B of `Phase: A of B` is how many phases there are, rather than the last number.
fn counts_phases(tree: &PlanningTree, state: &StateFile, counter: &PositionCounter) -> bool {
    let total = counter.total.value;
    state
        .total(CountUnit::Phases)
        .is_some_and(|phases| phases.value == total)
        || tree
            .roadmap
            .as_ref()
            .is_some_and(|roadmap| phase_counts(roadmap, counter.reached).contains(&total))
}

/// The sizes of the groups that a phase number belongs to: the live phases, its milestone, a range.
fn phase_counts(roadmap: &Roadmap, number: u64) -> Vec<u64> {
    let own_lines = roadmap.lines.iter().filter(|line| line.id.number == number);
    let milestone = own_lines.filter_map(|line| line.scope.milestone).next_back();
    let in_milestone = roadmap
        .lines
        .iter()
        .filter(|line| milestone.is_some() && line.scope.milestone == milestone);
    let entries = [
        roadmap.live().count(),
        roadmap.live().filter(|entry| !entry.id.is_decimal()).count(),
        in_milestone.map(|line| &line.id).collect::<HashSet<_>>().len(),
    ];
    let ranges = roadmap
        .ranges
        .iter()
        .map(|range| &range.numbers)
        .filter(|numbers| numbers.contains(&number));
    entries
        .into_iter()
        .map(|count| count as u64)
        .chain(ranges.map(|numbers| numbers.end() - numbers.start() + 1))
        .collect()
}

fn absent_plan(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let (phase, plan) = (
        tree.current_phase()?,
        state.plan.as_ref().filter(|_| !state.plan_is_count)?,
    );
    let exists = phase.pairing.files().any(|file| file.number == plan.value);
    stale_plan(tree, state, phase).filter(|_| !phase.pairing.plans.is_empty() && !exists)
}

pub fn stale_plan(tree: &PlanningTree, state: &StateFile, phase: &Phase) -> Option<Finding> {
    let plan = state.plan.as_ref()?;
    let numbers: Vec<_> = phase.pairing.plans.iter().map(|plan| plan.file.number).collect();
    let held = if numbers.is_empty() {
        "no plans".to_owned()
    } else {
        format!("only {}", numbered("plan", &numbers))
    };
    let message = format!("STATE.md is at plan {}, but phase {} has {held}", plan.value, phase.id);
    let finding = Finding::new(
        &STATE_PLAN_STALE,
        state.locate(&plan.span),
        message,
        set_position(tree, state),
    );
    Some(
        finding
            .with("phase", phase.id.to_string())
            .with("plan", plan.value.to_string()),
    )
}

fn wrong_plan_count(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let (phase, total) = (tree.current_phase()?, &state.plan_counter.as_ref()?.total);
    let (work, stated, actual) = (&phase.pairing, total.value, phase.pairing.plans.len());
    let counts = [
        actual,
        actual + work.dropped.len(),
        work.plans
            .iter()
            .filter(|plan| !plan.file.document.closes_gaps())
            .count(),
        if phase.is_done() { work.summaries.len() } else { actual },
        if tree.stated.is_milestone_closed() {
            tree.plan_counts().1
        } else {
            actual
        },
    ];
    let is_low = stated < actual as u64;
    let is_announced = !is_low && phase.announced_plans().any(|count| count == stated);
    if stated == 0 || actual == 0 || is_announced || counts.iter().any(|&count| count as u64 == stated) {
        return None;
    }
    let message = format!(
        "STATE.md counts {} in phase {}, but it has {actual}",
        counted(stated as usize, "plan"),
        phase.id
    );
    let advice = format!(
        "change the total to {actual}{}",
        if is_low { "" } else { ", or restore the missing plans" }
    );
    let finding = Finding::new(&STATE_PLAN_COUNT_WRONG, state.locate(&total.span), message, advice)
        .related(
            Location::path(&phase.directory().path),
            format!("{} on disk", counted(actual, "plan")),
        )
        .with("stated", stated)
        .with("actual", actual);
    let edits = if is_low {
        raised_total(tree, state, phase)
    } else {
        Vec::new()
    };
    Some(finding.repaired_by(tree.profile.fix_command(), &state.source, edits))
}

fn raised_total(tree: &PlanningTree, state: &StateFile, phase: &Phase) -> Vec<Edit> {
    plan_total::raised(state, phase)
        .filter(|_| tree.is_wholly_read())
        .unwrap_or_default()
}

/// The work is over, or this is a workstream that has only just been made.
fn needs_no_position(tree: &PlanningTree) -> bool {
    let is_new = tree.workstream.is_some() && tree.directories.is_empty() && tree.stated.is(PhaseProgress::Unstarted);
    is_new || tree.stated.is(PhaseProgress::Done)
}

pub fn no_position(state: &StateFile, advice: &str) -> Option<Finding> {
    if state.phase.is_some() || state.plan.is_some() {
        return None;
    }

    Some(Finding::new(
        &STATE_NO_POSITION,
        state.locate_position(),
        "STATE.md names no current phase or plan",
        advice,
    ))
}
