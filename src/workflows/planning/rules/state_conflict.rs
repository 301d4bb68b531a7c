//! These rules of the check `state_accuracy` ask that STATE.md does not contradict itself.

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

pub fn conflicts(tree: &PlanningTree, state: &StateFile) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(two_blocks(state));
    findings.extend(two_phases(tree, state));
    findings.extend(two_milestones(state));
    findings.extend(two_statuses(tree, state));
    findings
}

fn two_blocks(state: &StateFile) -> Option<Finding> {
    let repeated = state.repeated_key.as_ref()?;
    let first = &state.frontmatter.field(&repeated.value)?.key;
    let message = "STATE.md has more than one frontmatter block";
    let advice = "keep the first block, which is the one that scripts read and write, and delete the others";
    let finding =
        Finding::new(&STATE_CONFLICT, state.locate(&first.span), message, advice).with("field", "frontmatter");
    Some(finding.related(state.locate(&repeated.span), "a second block"))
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
