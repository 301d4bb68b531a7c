//! Decides whether STATE.md's position may move to where the work stands, and moves all its parts together.

use super::GradedEdits;
use super::figures::{FigureRepair, replace_digits};
use super::position_text::{PositionWriter, routine, set_scalar, stopped_edits};
use crate::disk::Source;
use crate::repair::{Edit, Grade, edited};
use crate::text::words;
use crate::workflows::planning::model::{
    ActualPosition, MilestoneLabel, NeededStep, Phase, PhaseId, PhaseProgress, PlanningTree, Roadmap, RoadmapEntry,
    Slug, StateFile, says_done,
};

/// Returns the edits that make every part of the position, and the figures, agree with the files.
pub fn move_position(tree: &PlanningTree, state: &StateFile) -> Option<GradedEdits> {
    let roadmap = tree.roadmap.as_deref()?;
    if tree.profile.is_strict()
        || !tree.is_wholly_read()
        || tree.stated.is_milestone_closed()
        || state.repeated_key.is_some()
    {
        return None;
    }
    let position = ActualPosition::find(tree)?;
    let entry = roadmap.entries_with(position.id).last()?;
    if !may_move(tree, state, roadmap, &position, entry) {
        return None;
    }
    let writer = PositionWriter {
        tree,
        state,
        entry,
        position: Some(&position),
    };
    let mut edits = writer.body_edits(&position)?;
    edits.extend(writer.frontmatter_edits(&position)?);
    edits.extend(writer.focus_edit());
    edits.extend(stopped_edits(tree, state, position.id));
    let figures = FigureRepair::new(tree, state, Vec::new(), Grade::Likely);
    edits.extend(figures.follow_position().unwrap_or_else(|| figures.repair(&[])));
    edits.retain(|edit| state.source.text()[edit.range.clone()] != edit.text);

    let moved = edited(state.source.text(), edits.clone())?;
    let moved = StateFile::parse(Source::decode(state.source.path(), moved.as_bytes()).into());
    if moved.current_phase() != Some(position.id) || moved.named_phases.iter().any(|named| named.value != *position.id)
    {
        return None;
    }
    Some(GradedEdits {
        grade: Grade::Likely,
        evidence: position_fact(&position),
        edits,
    })
}

/// Returns the edits that move `Plan:` on in a phase of which `run` plans have run: to the last of them where STATE.md
/// calls its plan complete, and else to the next.
pub fn advance_plan(tree: &PlanningTree, state: &StateFile, phase: &Phase, run: usize) -> Option<GradedEdits> {
    let is_clear = tree.is_wholly_read() && tree.owns_its_entry(phase) && phase.unproven_summary().is_none();
    if !is_clear || tree.profile.is_strict() || state.frontmatter.has("current_plan") {
        return None;
    }
    let text = state.source.text();
    let stated = state.plan.as_ref()?;
    let line = routine(state.plan_line.as_ref()?)?;
    // A further number, as in `1 of 4 (02-01 complete)`, would be left behind.
    let numbers = |text: &str| {
        text.split(|c: char| !c.is_ascii_digit())
            .filter(|digits| !digits.is_empty())
            .count()
    };
    if numbers(&line.value) > 1 + usize::from(state.plan_counter.is_some()) {
        return None;
    }
    let mut places = vec![stated.span.clone()];
    let mut is_complete = says_done(&line.value);
    if let Some(status) = &state.status_line
        && let Some(rest) = words::after_each(&routine(status)?.value, &["plan"]).next()
        && let Some((number, after)) = words::number(rest.trim_start())
    {
        if number != stated.value.number || numbers(after) > 0 {
            return None;
        }
        let digits = words::range_in(&status.value, words::before(rest.trim_start(), after));
        places.push(status.span.start + digits.start..status.span.start + digits.end);
        is_complete |= says_done(after);
    }
    let reached = if is_complete { run } else { run + 1 };
    if state
        .plan_counter
        .as_ref()
        .is_some_and(|counter| counter.total.value < reached as u64)
    {
        return None;
    }
    let mut edits = Vec::new();
    for place in places {
        edits.push(replace_digits(text, place, reached)?);
    }
    edits.extend(stopped_edits(tree, state, &phase.id));
    edits.extend(FigureRepair::new(tree, state, Vec::new(), Grade::Likely).repair(&[]));
    Some(GradedEdits {
        grade: Grade::Likely,
        evidence: format!("the first {run} plans of phase {} have a summary", phase.id),
        edits,
    })
}

/// Returns the edit that makes `Current focus` name the current phase, or what follows a milestone that is closed.
pub fn refocus(tree: &PlanningTree, state: &StateFile, stale: &PhaseId) -> Option<GradedEdits> {
    if !tree.is_wholly_read() {
        return None;
    }
    if tree.current_id().is_none() {
        let line = state.focus_line.as_ref()?;
        let entry = tree.roadmap.as_ref()?.entries_with(stale).last();
        let (_, rest) = PhaseId::strip(words::strip_phrase(&line.value, "phase")?.trim_start())?;
        let is_slug = !words::skip_symbols(rest).contains(' ');
        if !is_slug && !entry?.lines.iter().any(|line| line.slug == Slug::new(rest)) {
            return None;
        }
        return Some(GradedEdits {
            grade: Grade::Likely,
            evidence: "it calls the milestone complete".to_owned(),
            edits: vec![Edit::replace(line.span.clone(), "Planning next milestone")],
        });
    }
    let entry = tree.current_entry()?;
    let writer = PositionWriter {
        tree,
        state,
        entry,
        position: None,
    };
    Some(GradedEdits {
        grade: Grade::Likely,
        evidence: format!("its position is phase {}", entry.id),
        edits: vec![writer.focus_edit()?],
    })
}

/// Returns the edits that make the frontmatter name the milestone in which the roadmap has this phase.
pub fn rename_milestone(tree: &PlanningTree, state: &StateFile, entry: &RoadmapEntry) -> Option<GradedEdits> {
    let milestone = MilestoneLabel::first_in(tree.roadmap.as_ref()?.milestone_title(entry)?)?;
    if !tree.is_wholly_read() || state.repeated_key.is_some() {
        return None;
    }
    let mut edits = vec![set_scalar(
        state,
        state.frontmatter.scalar("milestone")?,
        &milestone.spelling,
    )];
    if let Some(name) = state.frontmatter.scalar("milestone_name") {
        if milestone.name.is_empty() {
            return None;
        }
        edits.push(set_scalar(state, name, &milestone.name));
    }
    // The body names the old milestone too, or the finding would be another. Only a bare name can be replaced.
    if let Some(line) = &state.milestone_line {
        if line.value.contains(' ') {
            return None;
        }
        edits.push(Edit::replace(line.span.clone(), milestone.spelling.as_str()));
    }
    edits.retain(|edit| state.source.text()[edit.range.clone()] != edit.text);
    Some(GradedEdits {
        grade: Grade::Likely,
        evidence: format!("the roadmap has phase {} in {milestone}", entry.id),
        edits,
    })
}

/// Says why the work stands at this position.
pub fn position_fact(position: &ActualPosition) -> String {
    let id = position.id;
    match position.step {
        NeededStep::Plan if position.has_begun() => {
            format!("the roadmap lists plans of phase {id} that are not written")
        }
        NeededStep::Plan => format!("phase {id} is next, and has no plans"),
        NeededStep::Execute(next) => format!("the next plan is {}", next.document.name),
        NeededStep::Verify | NeededStep::Settle => format!("phase {id} has run, and is not closed"),
        NeededStep::Nothing => format!("the work has reached the end of phase {id}"),
    }
}

/// The position only moves forward within its milestone, to the first unfinished phase after the last finished one.
fn may_move(
    tree: &PlanningTree,
    state: &StateFile,
    roadmap: &Roadmap,
    position: &ActualPosition,
    entry: &RoadmapEntry,
) -> bool {
    let Some(stated) = state.current_phase() else {
        return false;
    };
    // What follows a milestone that has shipped is for its owner to say.
    if entry.is_history {
        return false;
    }
    if let Some(phase) = position.phase {
        let passes_doubt = phase.unproven_summary().is_some() && !matches!(position.step, NeededStep::Settle);
        if passes_doubt || !tree.owns_its_entry(phase) {
            return false;
        }
    }
    // Whether to go back to a phase that the work has passed over is for its owner to say too.
    if *stated != entry.id
        && tree
            .live()
            .any(|later| later.id.number > entry.id.number && !later.id.is_backlog() && later.pairing.has_summary())
    {
        return false;
    }
    // With summaries and no plans, there is no telling which plan is next.
    let has_lost_plans = position.has_begun() && position.phase.is_some_and(|phase| phase.pairing.plans.is_empty());
    if has_lost_plans && !matches!(position.step, NeededStep::Nothing) {
        return false;
    }
    if stated.is_backlog() {
        return !matches!(position.step, NeededStep::Nothing) || is_over(tree, entry);
    }
    let Some(current) = tree.current_entry().filter(|current| current.id <= entry.id) else {
        return false;
    };
    let leaves_milestone =
        current.milestone() != entry.milestone() && current.milestone().is_some() && entry.milestone().is_some();
    let names_milestone = state.milestone().is_some() || state.milestone_line.is_some();
    let is_named_already = state
        .milestone()
        .is_some_and(|(named, _)| roadmap.milestone_version(entry).is_some_and(|(own, _)| own == named));
    if leaves_milestone && names_milestone && !is_named_already {
        return false;
    }
    match position.step {
        NeededStep::Nothing => return is_over(tree, entry),
        NeededStep::Verify if entry.is_done() || position.phase.is_some_and(|phase| tree.is_held(phase)) => {
            return false;
        }
        _ => {}
    }
    let passed = roadmap
        .phases()
        .filter(|other| (&current.id..&entry.id).contains(&&other.id));
    let last_passed = passed
        .filter(|other| other.progress != Some(PhaseProgress::Dropped))
        .last();
    last_passed.is_none_or(|last| is_over(tree, last))
}

/// The roadmap's word is enough for a phase that has no plan left to run, unless STATE.md still stands in it.
fn is_over(tree: &PlanningTree, entry: &RoadmapEntry) -> bool {
    let is_current = tree.current_id() == Some(&entry.id);
    match tree.phase_of(entry) {
        Some(phase) if tree.finished_grade(phase).is_some() => true,
        Some(phase) => !is_current && phase.is_marked_done_everywhere() && tree.verdict(phase).is_some(),
        None => !is_current && entry.is_done(),
    }
}
