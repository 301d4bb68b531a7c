//! The check `state_accuracy`: STATE.md agrees with itself and with the files on disk.

use std::collections::HashSet;

use super::state_conflict::{conflicts, stale_pointers};
use super::state_figures::{self, STATE_COUNTER_IMPOSSIBLE, above_total};
use super::state_plan;
use super::state_position::{ahead_of_disk, behind_disk, stale_next_step};
use super::wording::set_position;

use crate::report::text::{counted, numbered};
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::{
    CountUnit, Phase, PhaseProgress, PlanningTree, PositionCounter, Roadmap, StateFile,
};
use crate::workflows::planning::repair::figures::raise_plan_total;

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
    if tree.unknown_current_phase().is_some() {
        findings.extend(stale_phase(tree, state, "is neither in the roadmap nor on disk"));
    }
    findings.extend(conflicts(tree, state));
    findings.extend(behind_disk(tree, state).or_else(|| state_plan::behind_summaries(tree, state)));
    findings.extend(ahead_of_disk(tree, state));
    findings.extend(impossible_phase(tree, state));
    findings.extend(impossible_plan(tree, state));
    findings.extend(absent_plan(tree, state));
    let recount = "count the current phase's summaries and plans, and write those";
    findings.extend(above_total(state, ["plans_complete", "plans_total"], recount));
    findings.extend(wrong_plan_count(tree, state));
    findings.extend(state_figures::check(tree, state));
    findings.extend(stale_pointers(tree, state));
    findings.extend(stale_next_step(tree, state));
    if state.phase.is_none() && !needs_no_position(tree) {
        if tree.live().any(Phase::is_open) {
            findings.extend(no_position(state, &set_position(tree, state)));
        } else {
            findings.extend(no_position(state, ADD_A_POSITION));
        }
    }
    // The reader sees one finding for a stale file, which names the others. Above, the worst come first.
    let mut ranked = Vec::new();
    for (rank, finding) in findings.into_iter().enumerate() {
        ranked.push(finding.grouped_under(state.source.path(), rank as u8));
    }
    ranked
}

pub fn stale_phase(tree: &PlanningTree, state: &StateFile, fault: &str) -> Option<Finding> {
    let id = state.current_phase()?;
    let message = format!("STATE.md is at phase {id}, which {fault}");
    let location = state.locate_position();
    let advice = set_position(tree, state);
    let finding = Finding::new(&STATE_PHASE_STALE, location, message, advice);
    Some(finding.with("phase", id.to_string()))
}

fn impossible_phase(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let counter = state.phase_counter.as_ref()?;
    if !is_above_total(counter) || counts_phases(tree, state, counter) {
        return None;
    }
    let reached = counter.reached;
    let advice = match tree.roadmap.as_deref().and_then(Roadmap::highest) {
        Some(last) if last >= reached => format!("the roadmap goes up to phase {last}, so write `{reached} of {last}`"),
        _ => set_position(tree, state),
    };
    Some(counter_above_total(state, "phase", counter, advice))
}

fn impossible_plan(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let counter = state.plan_counter.as_ref().filter(|counter| is_above_total(counter))?;
    let Some(phase) = tree
        .current_phase()
        .filter(|phase| phase.pairing.plans.len() as u64 >= counter.reached)
    else {
        return Some(counter_above_total(state, "plan", counter, set_position(tree, state)));
    };
    let plans = counted(phase.pairing.plans.len(), "plan");
    let advice = format!("phase {} has {plans}, so make that the total", phase.id);
    let finding = counter_above_total(state, "plan", counter, advice);
    let edits = raise_plan_total(tree, state, phase).unwrap_or_default();
    Some(finding.repaired_by(tree.profile.fix_command(), &state.source, edits))
}

fn is_above_total(counter: &PositionCounter) -> bool {
    counter.total.value > 0 && counter.reached > counter.total.value
}

fn counter_above_total(state: &StateFile, field: &str, counter: &PositionCounter, advice: String) -> Finding {
    let message = format!(
        "STATE.md is at {field} {} of only {}",
        counter.reached, counter.total.value
    );
    Finding::new(&STATE_COUNTER_IMPOSSIBLE, state.locate(&counter.span), message, advice).with("field", field)
}

/// Tells whether the B of `Phase: A of B` is how many phases there are, rather than the last number.
fn counts_phases(tree: &PlanningTree, state: &StateFile, counter: &PositionCounter) -> bool {
    let total = counter.total.value;
    if state
        .total(CountUnit::Phases)
        .is_some_and(|phases| phases.value == total)
    {
        return true;
    }
    let Some(roadmap) = &tree.roadmap else { return false };
    phase_counts(roadmap, counter.reached).contains(&total)
}

/// Returns the sizes of the groups that a phase number belongs to: the live phases, its milestone, a range.
fn phase_counts(roadmap: &Roadmap, number: u64) -> Vec<u64> {
    let phase_lines = roadmap.lines.iter().filter(|line| line.id.number == number);
    let milestone = phase_lines.filter_map(|line| line.scope.milestone).next_back();
    let mut in_milestone = HashSet::new();
    for line in &roadmap.lines {
        if milestone.is_some() && line.scope.milestone == milestone {
            in_milestone.insert(&line.id);
        }
    }
    let live = roadmap.live().count();
    let not_inserted = roadmap.live().filter(|entry| !entry.id.is_decimal()).count();
    let mut counts = vec![live as u64, not_inserted as u64, in_milestone.len() as u64];
    for range in &roadmap.ranges {
        if range.numbers.contains(&number) {
            counts.push(range.numbers.end() - range.numbers.start() + 1);
        }
    }
    counts
}

fn absent_plan(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let phase = tree.current_phase()?;
    let plan = state.plan.as_ref()?;
    let exists = phase.pairing.files().any(|file| file.number == plan.value);
    if exists || state.plan_is_count || phase.pairing.plans.is_empty() {
        return None;
    }
    stale_plan(tree, state, phase)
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
    let location = state.locate(&plan.span);
    let advice = set_position(tree, state);
    let finding = Finding::new(&STATE_PLAN_STALE, location, message, advice);
    let finding = finding.with("phase", phase.id.to_string());
    Some(finding.with("plan", plan.value.to_string()))
}

fn wrong_plan_count(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let phase = tree.current_phase()?;
    let total = &state.plan_counter.as_ref()?.total;
    let stated = total.value;
    let actual = phase.pairing.plans.len();
    if stated == 0 || actual == 0 || is_fair_total(tree, phase, stated) {
        return None;
    }
    let stated_plans = counted(stated as usize, "plan");
    let message = format!(
        "STATE.md counts {stated_plans} in phase {}, but it has {actual}",
        phase.id
    );
    let mut advice = format!("change the total to {actual}");
    let mut edits = Vec::new();
    if stated < actual as u64 {
        edits = raise_plan_total(tree, state, phase).unwrap_or_default();
    } else {
        advice += ", or restore the missing plans";
    }
    let on_disk = format!("{} on disk", counted(actual, "plan"));
    let finding = Finding::new(&STATE_PLAN_COUNT_WRONG, state.locate(&total.span), message, advice)
        .related(Location::path(&phase.directory().path), on_disk)
        .with("stated", stated)
        .with("actual", actual);
    Some(finding.repaired_by(tree.profile.fix_command(), &state.source, edits))
}

/// Tells whether `stated` is one of the ways in which projects count a phase's plans.
fn is_fair_total(tree: &PlanningTree, phase: &Phase, stated: u64) -> bool {
    let plans = &phase.pairing.plans;
    let without_gap_closures = plans.iter().filter(|plan| !plan.file.document.closes_gaps()).count();
    let with_dropped = plans.len() + phase.pairing.dropped.len();
    let mut counts = vec![plans.len(), with_dropped, without_gap_closures];
    if phase.is_done() {
        counts.push(phase.pairing.summaries.len());
    }
    if tree.stated.is_milestone_closed() {
        counts.push(tree.plan_counts().1);
    }
    let is_announced = stated >= plans.len() as u64 && phase.announced_plans().any(|count| count == stated);
    is_announced || counts.contains(&(stated as usize))
}

/// STATE.md needs no position once the work is over, or in a workstream that has only just been made.
fn needs_no_position(tree: &PlanningTree) -> bool {
    let is_new = tree.workstream.is_some() && tree.directories.is_empty() && tree.stated.is(PhaseProgress::Unstarted);
    is_new || tree.stated.is(PhaseProgress::Done)
}

pub fn no_position(state: &StateFile, advice: &str) -> Option<Finding> {
    if state.phase.is_some() || state.plan.is_some() {
        return None;
    }

    let location = state.locate_position();
    let message = "STATE.md names no current phase or plan";
    Some(Finding::new(&STATE_NO_POSITION, location, message, advice))
}
