//! The check `roadmap_state_sync`: STATE.md and the roadmap tell one story.

use super::state_position::behind_disk;
use super::wording::{moving_position, set_position, summarised, texts};
use super::{handoff, roadmap_drift};
use crate::report::text::{agree, numbered};
use crate::report::{Finding, Rule, Severity};
use crate::workflows::planning::model::{PhaseProgress, PlanningTree, Roadmap, RoadmapEntry, StateFile};

pub static STATUS_MISMATCH: Rule = Rule {
    id: "status_mismatch",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "The roadmap calls the current phase done, and STATE.md does not.",
    why: "Depending on which file it believes, the next agent repeats finished work or skips unfinished work. A phase \
          that awaits verification is fine, since the roadmap is updated first. In strict mode either file calling \
          the phase done without the other is an error.",
    bad: "ROADMAP.md:  | 2. Import | Complete |\nSTATE.md:    Phase: 2 of 3\n             Status: In progress",
    good: "ROADMAP.md:  | 2. Import | Complete |\nSTATE.md:    Phase: 2 of 3\n             Status: Phase complete",
};

pub static STATE_BEHIND_ROADMAP: Rule = Rule {
    id: "state_behind_roadmap",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "The roadmap has finished phases beyond the one that STATE.md names.",
    why: "The next agent resumes from an old position. The current phase must be done itself, so phases taken out of \
          turn are fine, as is an inserted phase such as 2.1. In strict mode every later done phase is a finding.",
    bad: "ROADMAP.md:  - [x] Phase 1: Store\n             - [x] Phase 2: Import\nSTATE.md:    Phase: 1 of 3",
    good: "ROADMAP.md:  - [x] Phase 1: Store\n             - [x] Phase 2: Import\nSTATE.md:    Phase: 3 of 3",
};

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let (Some(state), Some(roadmap)) = (tree.state.as_deref(), tree.roadmap.as_deref()) else {
        return Vec::new();
    };

    let mut findings = stale_state(tree, state, roadmap);
    // The disk is the better witness of the same fault.
    if behind_disk(tree, state).is_some() {
        findings = findings
            .into_iter()
            .map(|finding| finding.grouped_under(state.source.path(), u8::MAX))
            .collect();
    }
    findings.extend(roadmap_drift::check(tree, roadmap));
    findings.extend(handoff::check(tree));
    findings
}

fn stale_state(tree: &PlanningTree, state: &StateFile, roadmap: &Roadmap) -> Vec<Finding> {
    let Some(current) = tree.current_entry().filter(|entry| entry.is_done()) else {
        return Vec::new();
    };
    let stated = &tree.stated;
    // Numbers restart, so a shipped entry with no directory may not be the phase that STATE.md means.
    let is_surely_current = current.is_live() || tree.current_phase().is_some();
    let has_not_begun = stated.is(PhaseProgress::Unstarted) || stated.is(PhaseProgress::Planned);
    let mut findings = Vec::new();
    if stated.is(PhaseProgress::Active) || (is_surely_current && has_not_begun) {
        let advice = mismatch_advice(tree, state, current);
        findings.extend(mismatch(tree, state, roadmap, current, advice));
    }
    if !stated.is_milestone_closed()
        && !current.id.is_decimal()
        && (is_surely_current || stated.is(PhaseProgress::Done))
    {
        let history_counts = !roadmap.repeats_ids();
        let is_later =
            |entry: &&RoadmapEntry| entry.id.number > current.id.number && (entry.is_live() || history_counts);
        let later: Vec<_> = roadmap
            .phases()
            .filter(|entry| entry.is_done())
            .filter(is_later)
            .collect();
        findings.extend(behind_roadmap(tree, state, roadmap, &later));
    }
    // The two read as one, apart from the faults of the check `state_accuracy`.
    findings
        .into_iter()
        .map(|finding| moving_position(finding, tree, state).grouped_under(&tree.path, 0))
        .collect()
}

/// Says which of the two files the phase's own plans and summaries bear out.
fn mismatch_advice(tree: &PlanningTree, state: &StateFile, entry: &RoadmapEntry) -> String {
    match tree.phase_of(entry) {
        Some(phase) if phase.is_finished() || tree.finished_grade(phase).is_some() => set_position(tree, state),
        Some(phase) if phase.pairing.unsummarised().next().is_some() => format!(
            "{}, so reopen phase {} in ROADMAP.md",
            summarised(&phase.pairing),
            entry.id
        ),
        _ => correct_either_file(entry),
    }
}

pub fn correct_either_file(entry: &RoadmapEntry) -> String {
    let id = &entry.id;
    if entry.is_done() {
        format!("if phase {id} is finished, advance STATE.md; if not, reopen it in ROADMAP.md")
    } else {
        format!("if phase {id} is finished, mark it so in ROADMAP.md; if not, correct STATE.md")
    }
}

pub fn mismatch(
    tree: &PlanningTree,
    state: &StateFile,
    roadmap: &Roadmap,
    entry: &RoadmapEntry,
    advice: String,
) -> Option<Finding> {
    let id = &entry.id;
    let on_roadmap = entry.progress?;
    let in_state = tree.stated.progress.as_ref()?;
    let message = format!(
        "phase {id} is {} in STATE.md, but {on_roadmap} on the roadmap",
        in_state.value
    );

    let finding = Finding::new(&STATUS_MISMATCH, state.locate(&in_state.span), message, advice)
        .related(roadmap.locate(entry), format!("{on_roadmap} here"))
        .with("phase", id.to_string())
        .with("roadmap_status", on_roadmap.as_str())
        .with("state_status", in_state.value.as_str());
    Some(finding)
}

pub fn behind_roadmap(
    tree: &PlanningTree,
    state: &StateFile,
    roadmap: &Roadmap,
    later: &[&RoadmapEntry],
) -> Option<Finding> {
    let current = state.current_phase()?;
    let first = later.first()?;
    let last = later.last()?;
    let ids = texts(later.iter().map(|entry| &entry.id));
    let done = format!("{} {}", numbered("phase", &ids), agree(ids.len(), "is", "are"));
    let message = format!("STATE.md is at phase {current}, but {done} already done on the roadmap");
    let advice = set_position(tree, state);
    let finding = Finding::new(&STATE_BEHIND_ROADMAP, state.locate_position(), message, advice)
        .related(roadmap.locate(last), format!("phase {} is done", last.id))
        .with("phase", first.id.to_string())
        .standing_for("phases", ids);
    Some(finding)
}
