//! The check `state_accuracy`: STATE.md agrees with itself and with the files on disk.

use super::state_conflict::{conflicts, impossible_counters};
use super::wording::summarised;
use crate::report::text::{counted, numbered};
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::words::Spanned;
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::state::State;
use crate::workflows::planning::model::status::Progress;
use crate::workflows::planning::model::tree::Tree;
use crate::workflows::planning::repair::{plan_total, progress};

/// A figure from here up is taken to mean "finished".
const NEARLY_ALL: u64 = 95;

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

pub static STATE_BEHIND_DISK: Rule = Rule {
    id: "state_behind_disk",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "STATE.md describes a point that the work has already passed.",
    why: "The next agent will plan or run finished work again. STATE.md calls its phase unstarted though it has a \
          summary, or only planned though every plan has one, or stands at a finished phase while a later one is \
          finished too.",
    bad: "STATE.md:  Phase: 1 of 3\n           Status: Ready to plan\nphases/01-store/01-01-SUMMARY.md",
    good: "STATE.md:  Phase: 2 of 3\n           Status: Ready to plan\nphases/01-store/01-01-SUMMARY.md",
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

pub static STATE_PROGRESS_WRONG: Rule = Rule {
    id: "state_progress_wrong",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "The progress figure in STATE.md cannot be right.",
    why: "Projects count phases or plans, of a milestone or of all time, so a figure is judged only when nothing is \
          left to do and it is still below 95%; `fix` then sets it to 100. In strict mode it must be within a point \
          of the share of plans that have a summary, and this is an error.",
    bad: "ROADMAP.md:  every phase ticked\nSTATE.md:    Progress: [████░░░░░░] 40%",
    good: "ROADMAP.md:  every phase ticked\nSTATE.md:    Progress: [██████████] 100%",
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

pub fn check(tree: &Tree) -> Vec<Finding> {
    let Some(state) = tree.state.as_deref() else { return Vec::new() };
    if tree.profile.is_strict() {
        return strict(tree, state);
    }
    let mut findings = Vec::new();
    let stale_phase = unheard_of_phase(tree).and_then(|_| stale_phase(state, "is neither in the roadmap nor on disk"));
    findings.extend(stale_phase.map(|finding| Stale::Phase.mark(state, finding)));
    findings.extend(conflicts(tree, state));
    findings.extend(behind_disk(tree, state).into_iter().map(|finding| Stale::Position.mark(state, finding)));
    findings.extend(absent_plan(tree, state).map(|finding| Stale::Plan.mark(state, finding)));
    findings.extend(impossible_counters(tree, state));
    findings.extend(wrong_plan_count(tree, state).map(|finding| Stale::Figure.mark(state, finding)));
    findings.extend(unfinished_progress(tree, state).map(|finding| Stale::Figure.mark(state, finding)));
    let is_new = tree.standing.is(Progress::Unstarted) && tree.directories.is_empty() && tree.workstream.is_some();
    let no_position = no_position(state).filter(|_| !tree.standing.is(Progress::Done) && !is_new);
    findings.extend(no_position.map(|finding| Stale::Figure.mark(state, finding)));
    findings
}

/// What is out of date in STATE.md, the worst first. The reader sees one finding for the file, which names the others.
#[derive(Clone, Copy)]
pub enum Stale {
    Phase,
    Contradiction,
    Position,
    Plan,
    Figure,
}

impl Stale {
    pub fn mark(self, state: &State, finding: Finding) -> Finding {
        finding.sign_of(state.source.path(), self as u8)
    }
}

fn strict(tree: &Tree, state: &State) -> Vec<Finding> {
    let phase =
        tree.current_id().filter(|id| !tree.is_on_disk(id)).and_then(|_| stale_phase(state, "has no directory"));
    let plan = tree.current_phase().zip(state.plan.as_ref()).and_then(|(phase, plan)| {
        let exists = phase.work.plans.iter().any(|own| own.file.number == plan.value);
        stale_plan(state, phase).filter(|_| !exists)
    });
    let figure = state.percentages.first().filter(|figure| figure.value.abs_diff(tree.actual_progress()) > 1);
    let errors = phase.into_iter().chain(plan).chain(figure.map(|figure| wrong_progress(tree, state, figure)));
    let warning = no_position(state).map(|finding| finding.severity(Severity::Warning));
    errors.map(|finding| finding.severity(Severity::Error)).chain(warning).collect()
}

/// The current phase, if nothing vouches for it and it is not the next number either.
pub fn unheard_of_phase(tree: &Tree) -> Option<&PhaseId> {
    // With no roadmap here or in the archive, the fault is the missing file.
    let has_roadmap = tree.roadmap.is_some() || (!tree.has("ROADMAP.md") && tree.archive.has_roadmap());
    let id = tree.current_id().filter(|id| has_roadmap && !tree.has_heard_of(id))?;
    let listed = tree.roadmap.iter().flat_map(|roadmap| roadmap.highest());
    let on_disk = tree.checked_phases().map(|phase| phase.id.number);
    let highest = listed.chain(on_disk).chain(tree.archive.highest()).max().unwrap_or(0);
    (id.number != highest + 1).then_some(id)
}

fn stale_phase(state: &State, fault: &str) -> Option<Finding> {
    let id = state.current_phase()?;
    let (message, fix) =
        (format!("STATE.md is at phase {id}, which {fault}"), "set the real current phase in STATE.md");
    Some(Finding::new(&STATE_PHASE_STALE, state.locate_position(), message, fix).with("phase", id.to_string()))
}

pub fn behind_disk(tree: &Tree, state: &State) -> Option<Finding> {
    let (phase, standing) = (tree.current_phase()?, &tree.standing);
    let (id, work) = (&phase.id, &phase.work);
    let outrun = standing.class.as_ref().filter(|class| match class.value {
        Progress::Unstarted => work.has_summary(),
        class => class == Progress::Planned && work.is_full(),
    });
    let (location, message, evidence) = match outrun {
        Some(class) => {
            let message = format!("STATE.md has phase {id} {}, but {}", class.value, summarised(work));
            (state.locate(&class.span), message, phase)
        }
        None if work.is_full() && !standing.is_over() && !id.is_decimal() => {
            let later = tree.live().rfind(|later| later.id.number > id.number && later.work.is_full())?;
            let message = format!("STATE.md is at phase {id}, but it and phase {} have run all their plans", later.id);
            (state.locate_position(), message, later)
        }
        None => return None,
    };
    let summary = Location::path(&evidence.work.summaries.last()?.document.path);
    let fix = "set the phase, plan and status in STATE.md to where the work stands";
    let finding = Finding::new(&STATE_BEHIND_DISK, location, message, fix);
    Some(finding.related(summary, "the work has got this far").with("phase", id.to_string()))
}

fn absent_plan(tree: &Tree, state: &State) -> Option<Finding> {
    let (phase, plan) = (tree.current_phase()?, state.plan.as_ref().filter(|_| !state.plan_is_count)?);
    let exists = phase.work.files().any(|file| file.number == plan.value);
    stale_plan(state, phase).filter(|_| !phase.work.plans.is_empty() && !exists)
}

fn stale_plan(state: &State, phase: &Phase) -> Option<Finding> {
    let plan = state.plan.as_ref()?;
    let numbers: Vec<_> = phase.work.plans.iter().map(|plan| plan.file.number).collect();
    let held = if numbers.is_empty() { "no plans".to_owned() } else { format!("only {}", numbered("plan", &numbers)) };
    let message = format!("STATE.md is at plan {}, but phase {} has {held}", plan.value, phase.id);
    let finding =
        Finding::new(&STATE_PLAN_STALE, state.locate(&plan.span), message, "set the real current plan in STATE.md");
    Some(finding.with("phase", phase.id.to_string()).with("plan", plan.value.to_string()))
}

fn wrong_plan_count(tree: &Tree, state: &State) -> Option<Finding> {
    let (phase, total) = (tree.current_phase()?, &state.plan_counter.as_ref()?.total);
    let (work, stated, actual) = (&phase.work, total.value, phase.work.plans.len());
    let counts = [
        actual,
        actual + work.dropped.len(),
        work.plans.iter().filter(|plan| !plan.file.document.closes_gaps()).count(),
        if phase.is_done() { work.summaries.len() } else { actual },
    ];
    let is_low = stated < actual as u64;
    let is_announced = !is_low && phase.announced().any(|count| count == stated);
    if stated == 0 || actual == 0 || is_announced || counts.iter().any(|&count| count as u64 == stated) {
        return None;
    }
    let message =
        format!("STATE.md counts {} in phase {}, but it has {actual}", counted(stated as usize, "plan"), phase.id);
    let fix = format!("change the total to {actual}{}", if is_low { "" } else { ", or restore the missing plans" });
    let finding = Finding::new(&STATE_PLAN_COUNT_WRONG, state.locate(&total.span), message, fix)
        .related(Location::path(&phase.directory().path), format!("{} on disk", counted(actual, "plan")))
        .with("stated", stated)
        .with("actual", actual);
    let edits = (is_low && tree.is_wholly_read()).then(|| plan_total::raised(state, work)).flatten();
    Some(finding.repaired_by(tree.profile.fix_command(), &state.source, edits.unwrap_or_default()))
}

fn unfinished_progress(tree: &Tree, state: &State) -> Option<Finding> {
    let figure = state.percentages.first().filter(|figure| figure.value < NEARLY_ALL)?;
    let (phase, entry, roadmap) = (tree.current_phase()?, tree.current_entry()?, tree.roadmap.as_ref()?);
    let nothing_is_left = phase.work.is_full()
        && roadmap.highest() <= Some(phase.id.number)
        && entry.is_finished()
        && roadmap.live().all(|entry| entry.is_finished())
        && tree.actual_progress() == 100;
    // Between milestones STATE.md may keep the last phase beside the 0% of the next milestone.
    let is_fresh_start = figure.value == 0 && phase.is_history && tree.standing.class.is_none();
    (nothing_is_left && !is_fresh_start).then(|| {
        let edits = progress::completed(tree, state, phase).filter(|_| tree.is_wholly_read());
        wrong_progress(tree, state, figure).repaired_by(
            tree.profile.fix_command(),
            &state.source,
            edits.unwrap_or_default(),
        )
    })
}

fn wrong_progress(tree: &Tree, state: &State, figure: &Spanned<u64>) -> Finding {
    let (actual, (summarised, total)) = (tree.actual_progress(), tree.plan_tally());
    let evidence = match tree.profile.is_strict() {
        true => format!("{summarised} of {} run is {actual}%", counted(total, "plan")),
        false => "every phase is finished and every plan has a summary".to_owned(),
    };
    let message = format!("STATE.md puts progress at {}%, but {evidence}", figure.value);
    Finding::new(&STATE_PROGRESS_WRONG, state.locate(&figure.span), message, format!("change the figure to {actual}"))
        .with("stated", figure.value)
        .with("actual", actual)
}

fn no_position(state: &State) -> Option<Finding> {
    let fix = "nothing, in a new project; otherwise add `Phase: N` and `Plan: N` under `## Current Position`";
    (state.phase.is_none() && state.plan.is_none()).then(|| {
        Finding::new(&STATE_NO_POSITION, state.locate_position(), "STATE.md names no current phase or plan", fix)
    })
}
