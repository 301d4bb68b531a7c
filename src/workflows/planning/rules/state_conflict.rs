//! Part of the check `state_accuracy`: STATE.md contradicts itself.

use std::ops::Range;

use super::wording::set_position;
use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::text::words::Spanned;
use crate::workflows::planning::model::{
    PhaseProgress, PlanningTree, StateFile, closing_progress, looks_ahead, says_done, versions_in,
};

pub static STATE_CONFLICT: Rule = Rule {
    id: "state_conflict",
    severity: Severity::Warning,
    naming_keys: &["field"],
    summary: "Two parts of STATE.md contradict each other.",
    why: "Scripts read the frontmatter and agents read the body, so they act on different facts. `field` says what \
          differs: the `phase`, the `milestone`, the `status`, a `percent` of 0 beside finished work, or a second \
          `frontmatter` block.",
    bad: "---\ncurrent_phase: 3\n---\nPhase: 2 of 3",
    good: "---\ncurrent_phase: 3\n---\nPhase: 3 of 3",
};

const CONTRADICTED: &str = "contradicted here";

struct Conflict {
    field: &'static str,
    message: String,
    advice: String,
    here: Range<usize>,
    there: Range<usize>,
    label: &'static str,
}

pub fn conflicts(tree: &PlanningTree, state: &StateFile) -> Vec<Finding> {
    let all = [
        two_blocks(state),
        two_phases(tree, state),
        two_milestones(state),
        two_statuses(tree, state),
    ];
    let mut findings = Vec::new();
    for Conflict {
        field,
        message,
        advice,
        here,
        there,
        label,
    } in all.into_iter().flatten()
    {
        let finding = Finding::new(&STATE_CONFLICT, state.locate(&here), message, advice);
        findings.push(finding.related(state.locate(&there), label).with("field", field));
    }
    findings
}

fn two_blocks(state: &StateFile) -> Option<Conflict> {
    let again = state.repeated_key.as_ref()?;
    Some(Conflict {
        field: "frontmatter",
        message: "STATE.md has more than one frontmatter block".into(),
        advice: "keep the first block, which is the one that scripts read and write, and delete the others".into(),
        here: state.frontmatter.field(&again.value)?.key.span.clone(),
        there: again.span.clone(),
        label: "a second block",
    })
}

fn two_phases(tree: &PlanningTree, state: &StateFile) -> Option<Conflict> {
    let first = state.named_phases.first()?;
    let other = state.named_phases.iter().find(|other| other.value != first.value)?;
    Some(Conflict {
        field: "phase",
        message: format!("STATE.md is both at phase {} and at phase {}", first.value, other.value),
        advice: set_position(tree, state),
        here: first.span.clone(),
        there: other.span.clone(),
        label: CONTRADICTED,
    })
}

fn two_milestones(state: &StateFile) -> Option<Conflict> {
    let (head, body) = (state.frontmatter.scalar("milestone")?, state.milestone_line.as_ref()?);
    let (own, listed) = (state.milestone()?, versions_in(&body.value));
    let other = listed
        .first()
        .filter(|_| listed.iter().all(|(version, _)| *version != own.0))?;
    Some(Conflict {
        field: "milestone",
        message: format!("STATE.md is both in milestone {} and in {}", own.1, other.1),
        advice: format!(
            "the later one is {}, so name that in both places, unless it has not begun",
            other.max(&own).1
        ),
        here: head.span.clone(),
        there: body.span.clone(),
        label: CONTRADICTED,
    })
}

fn two_statuses(tree: &PlanningTree, state: &StateFile) -> Option<Conflict> {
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
        PhaseProgress::Done if state.status_line.is_none() && tree.stated.is_milestone_closed() => state
            .phase_line
            .as_ref()
            .filter(|line| closing_progress(&line.value) == Some(PhaseProgress::Active))?
            .span
            .clone(),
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
    Some(Conflict {
        field: "status",
        message,
        advice: set_position(tree, state),
        here: head.span.clone(),
        there,
        label: CONTRADICTED,
    })
}
