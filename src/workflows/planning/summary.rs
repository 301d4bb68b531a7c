//! Sums up the findings that the policy kept: a status for each check, the verdict and the next step.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::check::Check;
use super::model::{Decision, Flavor, Planning, PlanningTree, Profile, WorkflowAction};
use super::rules::config::OPTIONS;
use crate::report::text::{FindingsLayout, Line, Tone, counted, shortened};
use crate::report::{CHECK_BLOCKED, Finding, Report, Severity};

const ROW_CHARS: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Pass,
    Skip,
    /// That of its worst finding.
    Found(Severity),
}

impl Status {
    fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Skip => "skip",
            Self::Found(Severity::Info) => "info",
            Self::Found(Severity::Warning) => "warn",
            Self::Found(Severity::Error) => "fail",
        }
    }

    fn tone(self) -> Tone {
        match self {
            Self::Pass => Tone::Good,
            Self::Skip => Tone::Faint,
            Self::Found(severity) => Tone::Of(severity),
        }
    }
}

struct Outcome {
    check: Check,
    status: Status,
    summary: String,
}

/// Adds the keys and the text of `health` to a report that holds its findings.
pub fn describe(planning: &Planning, report: &mut Report) {
    let outcomes = Check::ALL.map(|check| outcome(check, planning, &report.findings));
    let state = planning.root.state.as_deref();
    let position = json!({
        "phase": state.and_then(|state| state.current_phase()).map(ToString::to_string),
        "plan": state.and_then(|state| state.plan.as_ref()).map(|plan| plan.value.to_string()),
    });
    let ids = planning
        .root
        .roadmap
        .iter()
        .flat_map(|roadmap| roadmap.ids())
        .map(ToString::to_string);
    let checks = outcomes
        .iter()
        .map(|each| json!({"id": each.check.id(), "status": each.status.as_str(), "summary": each.summary}));
    let decisions = planning
        .decisions
        .iter()
        .map(|each| json!({"date": each.date, "summary": each.summary, "phase": each.phase}));
    report.set("profile", planning.profile.flavor.as_str());
    report.set("strict", planning.profile.is_strict());
    report.set("position", position);
    report.set("roadmap_phases", ids.collect::<Value>());
    report.set("checks", checks.collect::<Value>());
    report.set("decisions", decisions.collect::<Value>());
    let own = outcomes
        .iter()
        .filter(|outcome| outcome.check.belongs_elsewhere(&planning.profile).is_none());
    report.text.opening = std::iter::once(title(&planning.profile)).chain(own.map(row)).collect();
    report.text.layout = FindingsLayout::Sections(vec![(None, report.findings.len())]);
    report.text.closing = [
        recent_decisions(&planning.decisions),
        verdict(&planning.profile, &outcomes, report),
    ]
    .concat();
}

fn outcome(check: Check, planning: &Planning, findings: &[Finding]) -> Outcome {
    let only_says_blocked = |finding: &Finding| *finding.rule == CHECK_BLOCKED && finding.severity == Severity::Info;
    let own = findings
        .iter()
        .filter(|finding| finding.key("check").is_some_and(|id| id == check.id()));
    let own: Vec<&Finding> = own.filter(|finding| !only_says_blocked(finding)).collect();
    let worst = own.iter().rev().max_by_key(|finding| finding.severity);
    let blocker = || {
        check
            .trees(planning)
            .into_iter()
            .find_map(|tree| check.blocker(planning, tree))
    };
    let (status, summary) = match (check.why_skipped(planning), worst) {
        (Some(reason), _) => (Status::Skip, reason.to_owned()),
        (None, Some(worst)) => {
            let more = if own.len() > 1 {
                format!(" (+{} more)", own.len() - 1)
            } else {
                String::new()
            };
            (Status::Found(worst.severity), format!("{}{more}", gist(&worst.message)))
        }
        (None, None) => match blocker() {
            Some(needs) => (Status::Skip, format!("cannot run without {needs}")),
            None => (Status::Pass, what_was_read(check, planning)),
        },
    };
    Outcome { check, status, summary }
}

/// A message that is too long for a row loses its details.
fn gist(message: &str) -> Cow<'_, str> {
    let head = [": ", " ("]
        .iter()
        .filter_map(|details| message.split_once(details))
        .min_by_key(|(head, _)| head.len());
    let is_outside_quotes = |(head, _): &(&str, &str)| head.matches('"').count() % 2 == 0;
    let head = head
        .filter(is_outside_quotes)
        .filter(|_| message.chars().count() > ROW_CHARS);
    shortened(head.map_or(message, |(head, _)| head))
}

/// What a check that passed has looked at.
fn what_was_read(check: Check, planning: &Planning) -> String {
    let trees = check.trees(planning);
    let total = |count: &dyn Fn(&PlanningTree) -> usize| trees.iter().map(|tree| count(tree)).sum::<usize>();
    match check {
        Check::Structure => {
            format!(
                "{} present",
                counted(total(&|tree| planning.required_files(tree).count()), "required file")
            )
        }
        Check::ConfigValidity if planning.config.is_none() => "no config.json, so the defaults apply".to_owned(),
        Check::ConfigValidity => "config.json is valid".to_owned(),
        Check::PhaseConsistency => {
            let listed = total(&|tree| tree.roadmap.as_ref().map_or(0, |roadmap| roadmap.ids().len()));
            format!(
                "{} in the roadmap, {} on disk",
                counted(listed, "phase"),
                total(&|tree| tree.checked_phases().count())
            )
        }
        Check::PlanSummaryPairing => match total(&|tree| tree.plan_counts().1) {
            0 => "no plans in phases/".to_owned(),
            plans => format!(
                "{}, {} with a summary",
                counted(plans, "plan"),
                total(&|tree| tree.plan_counts().0)
            ),
        },
        Check::StateAccuracy => match trees.as_slice() {
            [tree] => position(tree),
            _ => format!("{} read", counted(trees.len(), "position")),
        },
        Check::FrontmatterValidity if planning.profile.is_strict() => {
            counted(
                total(&|tree| tree.directories.iter().map(|directory| directory.files().count()).sum()),
                "file",
            ) + " read"
        }
        Check::FrontmatterValidity => match total(&|tree| tree.live().map(|phase| phase.pairing.plans.len()).sum()) {
            0 => "no unshipped plans".to_owned(),
            plans => format!("{} checked", counted(plans, "unshipped plan")),
        },
        // What a stale STATE.md disagrees with is shown under its own check.
        Check::RoadmapStateSync => "the roadmap is up to date".to_owned(),
        Check::HookLog => "no recent hook failed".to_owned(),
        Check::ConfigCompleteness => format!("all {} options are set", OPTIONS.len()),
        Check::RoadmapFormat => "Kata's current format".to_owned(),
        Check::PhaseCollisions => "no phase number is used twice".to_owned(),
        Check::RequirementsSync => {
            match total(&|tree| tree.requirements.as_ref().map_or(0, |file| file.listed.len())) {
                0 => "no requirement has a row to compare".to_owned(),
                count => format!("{} checked", counted(count, "requirement")),
            }
        }
    }
}

fn position(tree: &PlanningTree) -> String {
    let plan = tree
        .state
        .as_ref()
        .and_then(|state| state.plan.as_ref())
        .map(|plan| format!(", plan {}", plan.value));
    match tree.current_id() {
        Some(id) if tree.stated.is_milestone_closed() => format!("the milestone ended with phase {id}"),
        Some(id) => format!("at phase {id}{}", plan.unwrap_or_default()),
        None => "no phase is under way".to_owned(),
    }
}

fn title(profile: &Profile) -> Line {
    let assumed = if profile.assumed { ", assumed" } else { "" };
    let strict = if profile.is_strict() { " in strict mode" } else { "" };
    Line::new(Tone::Strong, "Planning Health Check")
        .then(Tone::Plain, format!(" ({}{assumed}){strict}", profile.flavor.as_str()))
}

fn row(outcome: &Outcome) -> Line {
    let Outcome { check, status, summary } = outcome;
    let tone = if *status == Status::Skip {
        Tone::Faint
    } else {
        Tone::Plain
    };
    Line::new(status.tone(), format!("[{}]", status.as_str().to_uppercase()))
        .then(tone, format!("  {:<21}{summary}", check.title()))
}

fn recent_decisions(decisions: &[Decision]) -> Vec<Line> {
    if decisions.is_empty() {
        return Vec::new();
    }
    let lines = decisions.iter().map(|decision| {
        let date = decision
            .date
            .as_ref()
            .map(|date| format!("{}: ", shortened(date)))
            .unwrap_or_default();
        let phase = decision
            .phase
            .as_ref()
            .map(|phase| format!(" (phase {})", shortened(phase)))
            .unwrap_or_default();
        Line::plain(format!("- {date}{}{phase}", decision.summary))
    });
    std::iter::once(Line::new(Tone::Strong, "Recent Decisions:"))
        .chain(lines)
        .chain([Line::default()])
        .collect()
}

fn verdict(profile: &Profile, outcomes: &[Outcome], report: &Report) -> Vec<Line> {
    let count = |status: Status| outcomes.iter().filter(|outcome| outcome.status == status).count();
    let (failures, warnings) = (
        count(Status::Found(Severity::Error)),
        count(Status::Found(Severity::Warning)),
    );
    let passed = counted(count(Status::Pass) + count(Status::Found(Severity::Info)), "check");
    let failed = if failures > 0 {
        format!(", {}", counted(failures, "failure"))
    } else {
        String::new()
    };
    let headline = match report.failed || failures > 0 {
        true => Line::new(Tone::Of(Severity::Error), "HEALTH CHECK FAILED"),
        false => Line::new(Tone::Good, "HEALTH CHECK PASSED"),
    };
    let mut lines = vec![
        headline,
        Line::plain(format!("{passed} passed{failed}, {}", counted(warnings, "warning"))),
    ];
    let fixable: Vec<_> = report.findings.iter().filter(|finding| finding.is_fixable()).collect();
    if let Some(command) = fixable.first().and_then(|finding| finding.advice.call()) {
        lines.push(Line::plain(format!(
            "`{command}` can repair {}",
            counted(fixable.len(), "finding")
        )));
    }
    let next = match (failures, profile.flavor) {
        (1.., _) => "fix the failures, then run health again".to_owned(),
        _ if report.failed => "fix the findings, then run health again".to_owned(),
        (0, Flavor::Towline) => {
            let [status, config] =
                [WorkflowAction::ShowProgress, WorkflowAction::Configure].map(|action| profile.command(action));
            format!(
                "{status} to see where you are, {} to go on, {config} for settings",
                profile.spell("continue")
            )
        }
        (0, _) => profile.command(WorkflowAction::ShowProgress),
    };
    lines.push(Line::plain(format!("Next: {next}")));
    lines
}
