//! These rules of the check `state_accuracy` ask that STATE.md does not contradict itself.

use super::wording::{moving_position, set_position, texts};
use crate::repair::{Edit, Grade};
use crate::report::text::{numbered, shortened};
use crate::report::{Finding, Rule, Severity};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::{
    EntryLine, Phase, PhaseId, PhaseProgress, PlanningTree, StateFile, closing_progress, looks_ahead, says_done,
    versions_in,
};
use crate::workflows::planning::repair::position::{refocus, rename_milestone};
use crate::workflows::planning::repair::roadmap::RoadmapRepair;
use crate::workflows::planning::repair::{GradedEdits, attach};

pub static STATE_CONFLICT: Rule = Rule {
    id: "state_conflict",
    severity: Severity::Warning,
    naming_keys: &["field"],
    summary: "Two parts of STATE.md contradict each other.",
    why: "Scripts read the frontmatter and agents read the body, so they act on different facts. `field` says what \
          differs: the `phase`, the `milestone`, the `status`, a `percent` of 0 beside finished work, a `progress` \
          bar far below the counters, a `total_phases` that counts only directories, a `focus` or a `table` that \
          treats a finished phase as open, or a second `frontmatter` block.",
    bad: "---\ncurrent_phase: 3\n---\nPhase: 2 of 3",
    good: "---\ncurrent_phase: 3\n---\nPhase: 3 of 3",
};

const CONTRADICTED: &str = "contradicted here";

pub fn conflicts(tree: &PlanningTree, state: &StateFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(two_blocks(tree, state));
    findings.extend(two_phases(tree, state).map(|finding| moving_position(finding, tree, state)));
    findings.extend(two_milestones(state).or_else(|| other_milestone(tree, state)));
    findings.extend(two_statuses(tree, state).map(|finding| moving_position(finding, tree, state)));
    findings
}

/// Reports the parts that the workflow's scripts leave as they were when they move the position.
pub fn stale_pointers(tree: &PlanningTree, state: &StateFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(stale_focus(tree, state));
    findings.extend(stale_table(tree, state));
    findings
}

fn stale_focus(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let line = state.focus_line.as_ref()?;
    let (id, _) = PhaseId::strip(words::strip_phrase(words::skip_symbols(&line.value), "phase")?.trim_start())?;
    let tells_story =
        says_done(&line.value) || words::says(&line.value, &["next"]) || PhaseId::mentions(&line.value).count() > 1;
    let (is_behind, position) = match tree.current_id() {
        Some(current) => (id < *current, format!("is at phase {current}")),
        None => (
            tree.stated.is_milestone_closed(),
            "calls the milestone complete".to_owned(),
        ),
    };
    if !is_behind || tells_story {
        return None;
    }
    if !tree.is_done(&id) && !tree.phases_with(&id).iter().any(|phase| tree.verdict(phase).is_some()) {
        return None;
    }
    let message = format!("STATE.md {position}, but its focus is phase {id}, which is finished");
    let advice = "make `Current focus` say where the work is";
    let mut finding = Finding::new(&STATE_CONFLICT, state.locate(&line.span), message, advice)
        .related(state.locate_position(), "the position")
        .with("field", "focus");
    finding.is_transient = true;
    Some(attach(finding, tree, &state.source, refocus(tree, state, &id)))
}

fn stale_table(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let mut stale: Vec<(&EntryLine, &Phase)> = Vec::new();
    for row in &state.phase_rows {
        if let [phase] = tree.phases_with(&row.id)
            && row
                .progress()
                .is_some_and(|progress| progress <= PhaseProgress::Planned)
            && phase.entry.as_ref().is_some_and(|entry| entry.has_name_like(&row.slug))
            && tree
                .verdict(phase)
                .is_some_and(|verdict| !verdict.is_held || phase.is_done())
        {
            stale.push((row, phase));
        }
    }
    let (first, _) = stale.first()?;
    let phases = numbered("phase", &texts(stale.iter().map(|(row, _)| &row.id)));
    let message = format!("a table in STATE.md has {phases} still to do, though that work is finished");
    let location = state.locate(&first.signals.first()?.span);
    let mut finding = Finding::new(
        &STATE_CONFLICT,
        location,
        message,
        format!("mark {phases} complete there"),
    );
    finding.is_transient = true;
    let repair = mark_rows_done(tree, state, &stale);
    Some(attach(finding.with("field", "table"), tree, &state.source, repair))
}

fn mark_rows_done(tree: &PlanningTree, state: &StateFile, rows: &[(&EntryLine, &Phase)]) -> Option<GradedEdits> {
    let repair = RoadmapRepair::new(tree, state.source.text(), &state.phase_rows);
    let mut edits = Vec::new();
    for (row, phase) in rows {
        // The table only copies the roadmap.
        if !tree.is_wholly_read() || !(phase.is_marked_done_everywhere() || tree.finished_grade(phase).is_some()) {
            return None;
        }
        edits.extend(repair.mark_line_done(row, phase)?);
    }
    Some(GradedEdits {
        grade: Grade::Likely,
        evidence: "each plan of the phases that its table calls pending has a summary".to_owned(),
        edits,
    })
}

/// Reports a `milestone:` that is older than the one in which the roadmap has the current phase.
fn other_milestone(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let roadmap = tree.roadmap.as_deref()?;
    let entry = tree.current_entry().filter(|entry| entry.is_live())?;
    let (stated, stated_spelling) = state.milestone()?;
    let (own, spelling) = roadmap.milestone_version(entry)?;
    if stated >= own || tree.stated.is_milestone_closed() {
        return None;
    }
    let message = format!(
        "STATE.md is in milestone {stated_spelling}, but at phase {}, which belongs to {spelling}",
        entry.id
    );
    let advice = format!("write `milestone: {spelling}`, with its name");
    let head = state.frontmatter.scalar("milestone")?;
    let finding = Finding::new(&STATE_CONFLICT, state.locate(&head.span), message, advice).with("field", "milestone");
    let mut finding = finding.related(roadmap.locate(entry), format!("in {spelling}"));
    // The workflow's scripts write this key anew at every step.
    finding.is_transient = true;
    Some(attach(
        finding,
        tree,
        &state.source,
        rename_milestone(tree, state, entry),
    ))
}

fn two_blocks(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let repeated = state.repeated_key.as_ref()?;
    let first = &state.frontmatter.field(&repeated.value)?.key;
    let message = "STATE.md has more than one frontmatter block";
    let advice = "keep the first block, which is the one that scripts read and write, and delete the others";
    let finding =
        Finding::new(&STATE_CONFLICT, state.locate(&first.span), message, advice).with("field", "frontmatter");
    let finding = finding.related(state.locate(&repeated.span), "a second block");
    let outdated = state.outdated_blocks.clone().filter(|_| tree.is_wholly_read());
    let repair = outdated.map(|blocks| GradedEdits {
        grade: Grade::Likely,
        evidence: "its first block of frontmatter has replaced the others".to_owned(),
        edits: vec![Edit::replace(blocks, "")],
    });
    Some(attach(finding, tree, &state.source, repair))
}

fn two_phases(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let first = state.named_phases.first()?;
    let other = state.named_phases.iter().find(|other| other.value != first.value)?;
    let message = format!("STATE.md is both at phase {} and at phase {}", first.value, other.value);
    let advice = set_position(tree, state);
    let finding = Finding::new(&STATE_CONFLICT, state.locate(&first.span), message, advice).with("field", "phase");
    Some(finding.related(state.locate(&other.span), CONTRADICTED))
}

fn two_milestones(state: &StateFile) -> Option<Finding> {
    let head = state.frontmatter.scalar("milestone")?;
    let body = state.milestone_line.as_ref()?;
    let in_head = state.milestone()?;
    let in_body = versions_in(&body.value);
    if in_body.iter().any(|(version, _)| *version == in_head.0) {
        return None;
    }
    let other = in_body.first()?;
    let (_, later) = other.max(&in_head);
    let message = format!("STATE.md is both in milestone {} and in {}", in_head.1, other.1);
    let advice = format!("the later one is {later}, so name that in both places, unless it has not begun");
    let finding = Finding::new(&STATE_CONFLICT, state.locate(&head.span), message, advice).with("field", "milestone");
    Some(finding.related(state.locate(&body.span), CONTRADICTED))
}

fn two_statuses(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let head = state.frontmatter.scalar("status")?;
    let is_unfinished = |line: &&Spanned<String>| {
        let is_at_work = match PhaseProgress::from_text(&line.value) {
            // "Planning next milestone" goes well with a finished one.
            Some(PhaseProgress::Unstarted | PhaseProgress::Planned) => !looks_ahead(&line.value, state.current_phase()),
            progress => progress == Some(PhaseProgress::Active),
        };
        is_at_work && !says_done(&line.value)
    };
    let there = match PhaseProgress::from_text(&head.value)? {
        PhaseProgress::Done if state.status_line.is_none() && tree.stated.is_milestone_closed() => {
            let line = state.phase_line.as_ref()?;
            if closing_progress(&line.value) != Some(PhaseProgress::Active) {
                return None;
            }
            line.span.clone()
        }
        PhaseProgress::Done => state.status_line.as_ref().filter(is_unfinished)?.span.clone(),
        PhaseProgress::Active => tree.stated.milestone_end.clone().filter(|end| *end != head.span)?,
        _ => return None,
    };
    let body = state.source.text().get(there.clone())?;
    let message = format!(
        "STATE.md says both \"{}\" and \"{}\"",
        shortened(&head.value),
        shortened(body)
    );
    let advice = set_position(tree, state);
    let finding = Finding::new(&STATE_CONFLICT, state.locate(&head.span), message, advice).with("field", "status");
    Some(finding.related(state.locate(&there), CONTRADICTED))
}
