//! These rules of the check `state_accuracy` ask that STATE.md's position is where the work stands.

use super::wording::{moving_position, set_position, summarised, texts};
use crate::report::text::{agree, numbered};
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::{
    Phase, PhaseId, PhaseProgress, PlanningTree, Roadmap, RoadmapEntry, StateFile, Version, closing_progress,
};

pub static STATE_BEHIND_DISK: Rule = Rule {
    id: "state_behind_disk",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "STATE.md describes a point that the work has already passed.",
    why: "The next agent will plan or run finished work again. STATE.md calls its phase unstarted though it has a \
          summary, or is still executing a phase that is verified or past the plan that it names, or stands at a \
          finished phase while a later one is finished too. Or its `completed_phases` or `completed_plans` is two or more \
          too low. `fix --likely` moves the position, unless its lines hold prose. \"Ready to plan\" beside plans that have not run is info, as is a `Plan:` that \
          lags within its phase.",
    bad: "STATE.md:  Phase: 1 of 3\n           Status: Ready to plan\nphases/01-store/01-01-SUMMARY.md",
    good: "STATE.md:  Phase: 2 of 3\n           Status: Ready to plan\nphases/01-store/01-01-SUMMARY.md",
};

pub static STATE_AHEAD_OF_DISK: Rule = Rule {
    id: "state_ahead_of_disk",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "STATE.md describes a point that the work has not reached.",
    why: "The next agent will skip work, or archive a milestone that is half built. STATE.md calls the milestone \
          complete while phases of it are open, or the phase complete while most of its plans have not run, or stands \
          in a phase that depends on one not begun, or at a backlog item that has no plans. \
          `status: completed` in the frontmatter alone is not judged.",
    bad: "ROADMAP.md:  - [x] Phase 1: Store\n             - [ ] Phase 2: Import\nSTATE.md:    Status: Milestone complete",
    good: "ROADMAP.md:  - [x] Phase 1: Store\n             - [x] Phase 2: Import\nSTATE.md:    Status: Milestone complete",
};

pub static STATE_NEXT_STEP_STALE: Rule = Rule {
    id: "state_next_step_stale",
    severity: Severity::Info,
    naming_keys: &["phase"],
    summary: "STATE.md's next step is to plan or run a phase that is done.",
    why: "The workflows' scripts keep the position up and leave this line as it was, so an agent that reads it goes \
          back into finished work. The line is `Next:`, `Next step:`, `Next action:` or `Resume with:`. Where there \
          are several, as in a log of sessions, all must be stale. Closing gaps and starting a milestone are not \
          judged.",
    bad: "ROADMAP.md:  - [x] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\n             Next step: /gsd-plan-phase 1",
    good: "ROADMAP.md:  - [x] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\n             Next step: /gsd-plan-phase 2",
};

/// Reports that the work has passed the position in STATE.md. That is one fault, so only the plainest evidence is given.
pub fn behind_disk(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let phase = tree.current_phase()?;
    let finding = match status_behind_summaries(tree, state, phase).or_else(|| later_phase_has_run(tree, state, phase))
    {
        Some(finding) => moving_position(finding, tree, state),
        None => already_planned(tree, state, phase)?,
    };
    Some(finding.with("phase", phase.id.to_string()))
}

fn status_behind_summaries(tree: &PlanningTree, state: &StateFile, phase: &Phase) -> Option<Finding> {
    let pairing = &phase.pairing;
    let said = match (&tree.stated.progress, &tree.stated.executing) {
        (Some(progress), _) if progress.value == PhaseProgress::Unstarted => progress.clone(),
        (_, Some(executing)) => Spanned::new(PhaseProgress::Active, executing.clone()),
        (progress, None) => left_executing(state, phase).or(progress.clone())?,
    };
    let is_at_earlier_plan = state
        .plan_counter
        .as_ref()
        .is_some_and(|counter| counter.reached < counter.total.value.min(pairing.plans.len() as u64));
    let verified = match said.value {
        PhaseProgress::Unstarted if pairing.has_summary() => "",
        PhaseProgress::Planned if pairing.all_plans_ran() => "",
        PhaseProgress::Active if pairing.all_plans_ran() && phase.has_passed_verification() => {
            " and its verification passed"
        }
        PhaseProgress::Active if pairing.all_plans_ran() && is_at_earlier_plan => "",
        _ => return None,
    };
    let message = format!(
        "STATE.md has phase {} {}, but {}{verified}",
        phase.id,
        said.value,
        summarised(pairing)
    );
    behind_summary_of(tree, state, state.locate(&said.span), message, phase)
}

/// Finds the `— EXECUTING` that still ends the `Phase:` line of a phase that is verified and done.
fn left_executing(state: &StateFile, phase: &Phase) -> Option<Spanned<PhaseProgress>> {
    let line = state.phase_line.as_ref()?;
    let is_stale = closing_progress(&line.value) == Some(PhaseProgress::Active)
        && phase.progress().is_none_or(|progress| progress == PhaseProgress::Done)
        && phase.has_passed_verification();
    is_stale.then(|| Spanned::new(PhaseProgress::Active, line.span.clone()))
}

fn later_phase_has_run(tree: &PlanningTree, state: &StateFile, phase: &Phase) -> Option<Finding> {
    if !phase.pairing.all_plans_ran() || tree.stated.is_milestone_closed() || phase.id.is_decimal() {
        return None;
    }
    let later_phases = || tree.live().filter(|later| later.id.number > phase.id.number);
    let (later, fault) = match later_phases().rfind(|later| later.pairing.all_plans_ran()) {
        Some(later) => (later, format!("it and phase {} have run all their plans", later.id)),
        None if tree.stated.executing.is_some() && tree.finished_grade(phase).is_some() => {
            let later = later_phases().rfind(|later| later.pairing.has_summary())?;
            (later, format!("it is finished, and phase {} is under way", later.id))
        }
        None => return None,
    };
    let message = format!("STATE.md is at phase {}, but {fault}", phase.id);
    behind_summary_of(tree, state, state.locate_position(), message, later)
}

fn behind_summary_of(
    tree: &PlanningTree,
    state: &StateFile,
    location: Location,
    message: String,
    evidence: &Phase,
) -> Option<Finding> {
    let summary = Location::path(&evidence.pairing.summaries.last()?.document.path);
    let finding = Finding::new(&STATE_BEHIND_DISK, location, message, set_position(tree, state));
    Some(finding.related(summary, "its last summary"))
}

fn already_planned(tree: &PlanningTree, state: &StateFile, phase: &Phase) -> Option<Finding> {
    let stated = tree.stated.progress.as_ref()?;
    let plan = &phase.pairing.plans.first()?.file;
    let status = state.source.text().get(stated.span.clone())?;
    let says_unplanned = words::says(status, &["ready to plan", "not planned", "not yet planned"]);
    if stated.value != PhaseProgress::Unstarted || !says_unplanned || !phase.is_open() {
        return None;
    }
    let message = format!("STATE.md is ready to plan phase {}, but it has plans already", phase.id);
    let advice = "set the status to \"Ready to execute\"";
    let finding =
        Finding::new(&STATE_BEHIND_DISK, state.locate(&stated.span), message, advice).severity(Severity::Info);
    Some(finding.related(Location::path(&plan.document.path), "planned here"))
}

pub fn stale_next_step(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    for step in &state.next_steps {
        if !is_left_behind(tree, &step.as_ref()?.value) {
            return None;
        }
    }
    let step = state.next_steps.last()?.as_ref()?;
    let message = format!("STATE.md's next step goes back to phase {}, which is done", step.value);
    let advice = "delete that line, or make it say what comes next";
    let finding = Finding::new(&STATE_NEXT_STEP_STALE, state.locate(&step.span), message, advice);
    Some(finding.with("phase", step.value.to_string()))
}

fn is_left_behind(tree: &PlanningTree, id: &PhaseId) -> bool {
    let has_plan_to_run = tree
        .phases_with(id)
        .iter()
        .any(|phase| phase.pairing.unsummarised().next().is_some());
    tree.is_done(id) && tree.state_has_moved_past(id) && !has_plan_to_run
}

pub fn ahead_of_disk(tree: &PlanningTree, state: &StateFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    let roadmap = tree.roadmap.as_deref();
    findings.extend(roadmap.and_then(|roadmap| milestone_closed_early(tree, state, roadmap)));
    findings.extend(phase_closed_early(tree, state));
    findings.extend(roadmap.and_then(|roadmap| in_backlog(tree, state, roadmap)));
    findings.extend(roadmap.and_then(|roadmap| dependency_not_begun(tree, state, roadmap)));
    findings
}

/// Reports that STATE.md calls the milestone complete while phases of it are open.
fn milestone_closed_early(tree: &PlanningTree, state: &StateFile, roadmap: &Roadmap) -> Option<Finding> {
    let closing = tree.stated.milestone_end.as_ref()?;
    let said = state.source.text().get(closing.clone())?;
    // A bare "Shipped" may mean only the phase.
    if !words::says(said, &["milestone", "milestones", "phases"]) || is_of_an_earlier_milestone(state, said) {
        return None;
    }
    let reached = match tree.current_id() {
        Some(_) => tree.current_entry()?,
        None => roadmap
            .live()
            .filter(|entry| entry.is_done() || is_in_stated_milestone(state, roadmap, entry))
            .last()?,
    };
    if !reached.is_live() {
        return None;
    }
    // By `Phase: 2 of 2`, a phase 3 is for later.
    let last_number = match &state.phase_counter {
        Some(counter) if counter.total.value >= reached.id.number => counter.total.value,
        _ => u64::MAX,
    };
    let mut open = Vec::new();
    for entry in roadmap.live() {
        let is_in_milestone = entry.milestone() == reached.milestone() && entry.id.number <= last_number;
        if is_in_milestone && is_still_open(tree, entry) {
            open.push(entry);
        }
    }
    let first = open.first()?;
    let ids = texts(open.iter().map(|entry| &entry.id));
    let phases = numbered("phase", &ids);
    let are = agree(ids.len(), "is", "are");
    let message = format!("STATE.md calls the milestone complete, but {phases} {are} still open");
    let advice = format!("{}; or mark {phases} deferred in ROADMAP.md", set_position(tree, state));
    let finding = Finding::new(&STATE_AHEAD_OF_DISK, state.locate(closing), message, advice);
    let finding = finding.related(roadmap.locate(first), "open here");
    Some(finding.with("phase", reached.id.to_string()))
}

fn is_in_stated_milestone(state: &StateFile, roadmap: &Roadmap, entry: &RoadmapEntry) -> bool {
    match (state.milestone(), roadmap.milestone_version(entry)) {
        (Some((stated, _)), Some((own, _))) => stated == own,
        _ => false,
    }
}

/// A backlog item that has plans was taken up on purpose.
fn in_backlog(tree: &PlanningTree, state: &StateFile, roadmap: &Roadmap) -> Option<Finding> {
    let id = state.current_phase().filter(|id| id.is_backlog())?;
    if tree.phases_with(id).iter().any(|phase| !phase.pairing.plans.is_empty()) {
        return None;
    }
    let open = roadmap.live().find(|entry| is_still_open(tree, entry));
    let fault = match open {
        Some(open) => format!("while phase {} is still open", open.id),
        None => "which is no phase of the milestone".to_owned(),
    };
    let message = format!("STATE.md is at backlog item {id}, {fault}");
    let advice = set_position(tree, state);
    let mut finding = Finding::new(&STATE_AHEAD_OF_DISK, state.locate_position(), message, advice);
    match open {
        Some(open) => finding = finding.related(roadmap.locate(open), "open here"),
        // Between milestones, the item may be about to be taken up.
        None if roadmap.live().next().is_none() => return None,
        None => finding.is_transient = true,
    }
    Some(moving_position(finding.with("phase", id.to_string()), tree, state))
}

/// A phase whose plans have all run is not open. Otherwise the roadmap decides or, where it is silent, the plans do.
fn is_still_open(tree: &PlanningTree, entry: &RoadmapEntry) -> bool {
    let pairing = tree.phase_of(entry).map(|phase| &phase.pairing);
    let has_plan_to_run = pairing.is_some_and(|pairing| pairing.unsummarised().next().is_some());
    if !has_plan_to_run && pairing.is_some_and(|pairing| pairing.has_summary()) {
        return false;
    }
    match entry.progress {
        Some(progress) => progress < PhaseProgress::Built,
        None => has_plan_to_run,
    }
}

/// Recognises `Previous milestone shipped`, or `Milestone v1.0 complete` where the same words or the frontmatter name
/// v1.1.
fn is_of_an_earlier_milestone(state: &StateFile, said: &str) -> bool {
    let mut named = Version::mentions(said).map(|(version, _)| version);
    let closed = named.next();
    let current = state.milestone().map(|(version, _)| version);
    words::says(said, &["previous milestone"])
        || closed.is_some_and(|closed| named.chain(current).any(|version| version > closed))
}

/// Where the roadmap calls the phase done too, the fault is `summary_missing`.
fn phase_closed_early(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let phase = tree.current_phase().filter(|phase| phase.is_open())?;
    let closing = tree.stated.phase_end.as_ref()?;
    let to_run: Vec<_> = phase.pairing.unsummarised().collect();
    if to_run.len() * 2 <= phase.pairing.plans.len() {
        return None;
    }
    let message = format!(
        "STATE.md calls phase {} complete, but {}",
        phase.id,
        summarised(&phase.pairing)
    );
    let location = state.locate(closing);
    let advice = set_position(tree, state);
    let finding = Finding::new(&STATE_AHEAD_OF_DISK, location, message, advice);
    let finding = finding.related(Location::path(&to_run[0].document.path), "has not run");
    Some(finding.with("phase", phase.id.to_string()))
}

fn dependency_not_begun(tree: &PlanningTree, state: &StateFile, roadmap: &Roadmap) -> Option<Finding> {
    let current = tree
        .current_entry()
        .filter(|entry| entry.is_live() && !entry.is_finished())?;
    // Work that was done out of turn is no fault of STATE.md.
    if tree.current_phase().is_some_and(|phase| phase.pairing.has_summary()) {
        return None;
    }
    let mut targets = current.lines.iter().flat_map(|line| &line.depends_on);
    let target = targets.find(|target| target.value < current.id && has_not_begun(tree, roadmap, &target.value))?;
    let message = format!(
        "STATE.md is at phase {}, which depends on phase {}, and that has not begun",
        current.id, target.value
    );
    let location = state.locate_position();
    let advice = set_position(tree, state);
    let finding = Finding::new(&STATE_AHEAD_OF_DISK, location, message, advice);
    let dependency = Location::span(&roadmap.source, target.span.clone());
    let finding = finding.related(dependency, "needed first");
    Some(finding.with("phase", current.id.to_string()))
}

/// Several phases may be planned in a row before any is executed.
fn has_not_begun(tree: &PlanningTree, roadmap: &Roadmap, id: &PhaseId) -> bool {
    let Some(entry) = roadmap.live_entry(id) else {
        return false;
    };
    let pairing = tree.phase_of(entry).map(|phase| &phase.pairing);
    let has_work = pairing.is_some_and(|pairing| {
        pairing.has_summary()
            || !pairing.stopped.is_empty()
            || (!pairing.plans.is_empty() && tree.stated.executing.is_none())
    });
    let is_unstarted = match entry.progress {
        Some(progress) => progress <= PhaseProgress::Planned,
        None => !tree.phases.is_empty(),
    };
    is_unstarted && !has_work && !tree.archive.has_directory(id)
}
