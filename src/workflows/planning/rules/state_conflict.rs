//! Part of the check `state_accuracy`: STATE.md contradicts itself.

use std::collections::HashSet;
use std::ops::Range;

use super::state::Stale;
use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::{PhaseId, Version};
use crate::workflows::planning::model::roadmap::Roadmap;
use crate::workflows::planning::model::state::{Counter, State, looks_ahead};
use crate::workflows::planning::model::status::Progress;
use crate::workflows::planning::model::tree::Tree;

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

pub static STATE_COUNTER_IMPOSSIBLE: Rule = Rule {
    id: "state_counter_impossible",
    severity: Severity::Warning,
    naming_keys: &["field"],
    summary: "A counter in STATE.md is above its own total.",
    why: "One of the two numbers was not updated, and any progress worked out from them is wrong. `Phase: 12 of 2` is \
          fine when the milestone has two phases.",
    bad: "progress:\n  total_plans: 3\n  completed_plans: 5",
    good: "progress:\n  total_plans: 6\n  completed_plans: 5",
};

/// The frontmatter's counters, each with its total.
const COUNTERS: [(&str, &str); 3] =
    [("completed_phases", "total_phases"), ("completed_plans", "total_plans"), ("plans_complete", "plans_total")];

struct Conflict {
    field: &'static str,
    message: String,
    here: Range<usize>,
    there: Range<usize>,
}

pub fn conflicts(tree: &Tree, state: &State) -> Vec<Finding> {
    let all =
        [two_blocks(state), two_phases(state), two_milestones(state), two_statuses(tree, state), zero_percent(state)];
    let mut findings = Vec::new();
    for Conflict { field, message, here, there } in all.into_iter().flatten() {
        let (label, fix) = match field {
            "frontmatter" => ("a second block", "keep one block, with the values that are true now"),
            _ => ("contradicted here", "correct whichever of the two is out of date"),
        };
        let finding = Finding::new(&STATE_CONFLICT, state.locate(&here), message, fix);
        let stale = if field == "percent" { Stale::Figure } else { Stale::Contradiction };
        findings.push(stale.mark(state, finding.related(state.locate(&there), label).with("field", field)));
    }
    findings
}

fn two_blocks(state: &State) -> Option<Conflict> {
    let again = state.repeated_key.as_ref()?;
    let (here, there) = (state.frontmatter.field(&again.value)?.key.span.clone(), again.span.clone());
    Some(Conflict { field: "frontmatter", message: "STATE.md has more than one frontmatter block".into(), here, there })
}

fn two_phases(state: &State) -> Option<Conflict> {
    let statuses = state.status_line.iter().chain(state.frontmatter.scalar("status"));
    let executing = statuses.filter_map(|status| {
        let (id, _) = PhaseId::strip(words::strip_phrase(&status.value, "executing phase")?.trim_start())?;
        Some(Spanned::new(id, status.span.clone()))
    });
    let mut claims = state.named_phases.iter().cloned().chain(executing);
    let first = claims.next()?;
    let other = claims.find(|other| other.value != first.value)?;
    let message = format!("STATE.md is both at phase {} and at phase {}", first.value, other.value);
    Some(Conflict { field: "phase", message, here: first.span, there: other.span })
}

fn two_milestones(state: &State) -> Option<Conflict> {
    let (head, body) = (state.frontmatter.scalar("milestone")?, state.milestone_line.as_ref()?);
    let ((version, spelling), (_, other)) =
        (Version::mentions(&head.value).next()?, Version::mentions(&body.value).next()?);
    Version::mentions(&body.value).all(|(listed, _)| listed != version).then(|| Conflict {
        field: "milestone",
        message: format!("STATE.md is both in milestone {spelling} and in {other}"),
        here: head.span.clone(),
        there: body.span.clone(),
    })
}

fn two_statuses(tree: &Tree, state: &State) -> Option<Conflict> {
    let head = state.frontmatter.scalar("status")?;
    let is_unfinished = |line: &&Spanned<String>| {
        let is_at_work = match Progress::of(&line.value) {
            // "Planning next milestone" goes well with a finished one.
            Some(Progress::Unstarted | Progress::Planned) => !looks_ahead(&line.value, state.current_phase()),
            class => class == Some(Progress::Active),
        };
        is_at_work && !words::says(&line.value, &["complete", "completed", "done"])
    };
    let there = match Progress::of(&head.value)? {
        Progress::Done => state.status_line.as_ref().filter(is_unfinished)?.span.clone(),
        Progress::Active => tree.standing.milestone_end.clone().filter(|end| *end != head.span)?,
        _ => return None,
    };
    let body = state.source.text().get(there.clone())?;
    let message = format!("STATE.md says both \"{}\" and \"{}\"", shortened(&head.value), shortened(body));
    Some(Conflict { field: "status", message, here: head.span.clone(), there })
}

fn zero_percent(state: &State) -> Option<Conflict> {
    let percent = state.frontmatter.count("progress.percent").filter(|percent| percent.value == 0)?;
    let finished = |key| count(state, key).filter(|count| count.value > 0);
    let (plans, _) = (finished("completed_plans")?, finished("completed_phases")?);
    let message = format!("STATE.md puts progress at 0%, and completed plans at {}", plans.value);
    Some(Conflict { field: "percent", message, here: percent.span, there: plans.span })
}

pub fn impossible_counters(tree: &Tree, state: &State) -> Vec<Finding> {
    let overflows = |counter: &&Counter| counter.total.value > 0 && counter.reached > counter.total.value;
    let phase = state.phase_counter.as_ref().filter(overflows).filter(|counter| !counts_phases(tree, state, counter));
    let in_body = [("phase", phase), ("plan", state.plan_counter.as_ref().filter(overflows))];
    let fix = "correct whichever number is out of date";
    let in_body = in_body.into_iter().filter_map(|(field, counter)| {
        let Counter { reached, total, span } = counter?;
        let message = format!("STATE.md is at {field} {reached} of only {}", total.value);
        Some(Finding::new(&STATE_COUNTER_IMPOSSIBLE, state.locate(span), message, fix).with("field", field))
    });
    let in_head = COUNTERS.into_iter().filter_map(|(field, total_field)| {
        let reached = count(state, field)?;
        let total = count(state, total_field).filter(|total| total.value > 0 && reached.value > total.value)?;
        let message = format!("STATE.md has `{field}: {}` above `{total_field}: {}`", reached.value, total.value);
        let finding = Finding::new(&STATE_COUNTER_IMPOSSIBLE, state.locate(&reached.span), message, fix);
        Some(finding.related(state.locate(&total.span), "the total").with("field", field))
    });
    in_body.chain(in_head).map(|finding| Stale::Figure.mark(state, finding)).collect()
}

/// Whether the B of `Phase: A of B` is how many phases there are, rather than the last number.
fn counts_phases(tree: &Tree, state: &State, counter: &Counter) -> bool {
    let total = counter.total.value;
    count(state, "total_phases").is_some_and(|phases| phases.value == total)
        || tree.roadmap.as_ref().is_some_and(|roadmap| phase_counts(roadmap, counter.reached).contains(&total))
}

/// The sizes of the groups that a phase number belongs to: the live phases, its milestone, a range.
fn phase_counts(roadmap: &Roadmap, number: u64) -> Vec<u64> {
    let own_lines = roadmap.lines.iter().filter(|line| line.id.number == number);
    let milestone = own_lines.filter_map(|line| line.scope.milestone).next_back();
    let in_milestone = roadmap.lines.iter().filter(|line| milestone.is_some() && line.scope.milestone == milestone);
    let entries = [
        roadmap.live().count(),
        roadmap.live().filter(|entry| !entry.id.is_decimal()).count(),
        in_milestone.map(|line| &line.id).collect::<HashSet<_>>().len(),
    ];
    let ranges = roadmap.ranges.iter().map(|range| &range.numbers).filter(|numbers| numbers.contains(&number));
    entries
        .into_iter()
        .map(|count| count as u64)
        .chain(ranges.map(|numbers| numbers.end() - numbers.start() + 1))
        .collect()
}

/// GSD nests its counters under `progress`; Towline does not.
fn count(state: &State, key: &str) -> Option<Spanned<u64>> {
    state.frontmatter.count(&format!("progress.{key}")).or_else(|| state.frontmatter.count(key))
}
