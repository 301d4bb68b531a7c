//! Sums up the findings that the policy kept: a status for each check, the verdict and the next step.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::check::{CHECKS, HealthCheck};
use super::model::{Decision, Flavor, Planning, Profile, WorkflowAction};

use crate::repair::Grade;
use crate::report::text::{FindingsLayout, PageLine, Tone, counted, shortened};
use crate::report::{CHECK_BLOCKED, Finding, Report, Severity};

const ROW_CHARS: usize = 70;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CheckStatus {
    Pass,
    Skip,
    /// The check has findings, the worst of which has this severity.
    Found(Severity),
}

impl CheckStatus {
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

struct CheckOutcome {
    check: &'static HealthCheck,
    status: CheckStatus,
    summary: String,
}

/// Adds the keys and the text of `health` to a report that holds its findings.
pub fn describe(planning: &Planning, report: &mut Report) {
    let mut outcomes = Vec::new();
    let mut checks = Vec::new();
    report.text.opening = vec![title(&planning.profile)];
    for check in &CHECKS {
        let outcome = outcome(check, planning, &report.findings);
        checks.push(json!({"id": check.id, "status": outcome.status.as_str(), "summary": outcome.summary}));
        if check.belongs_elsewhere(&planning.profile).is_none() {
            report.text.opening.push(row(&outcome));
        }
        outcomes.push(outcome);
    }
    let state = planning.root.state.as_deref();
    let position = json!({
        "phase": state.and_then(|state| state.current_phase()).map(ToString::to_string),
        "plan": state.and_then(|state| state.plan.as_ref()).map(|plan| plan.value.to_string()),
    });
    let ids = planning.root.roadmap.iter().flat_map(|roadmap| roadmap.ids());
    let mut decisions = Vec::new();
    for decision in &planning.decisions {
        decisions.push(json!({"date": decision.date, "summary": decision.summary, "phase": decision.phase}));
    }
    report.set("profile", planning.profile.flavor.as_str());
    report.set("strict", planning.profile.is_strict());
    report.set("position", position);
    report.set("roadmap_phases", ids.map(ToString::to_string).collect::<Value>());
    report.set("checks", Value::from(checks));
    report.set("decisions", Value::from(decisions));
    report.text.layout = FindingsLayout::Sections(vec![(None, report.findings.len())]);
    let mut closing = recent_decisions(&planning.decisions);
    closing.extend(verdict(&planning.profile, &outcomes, report));
    report.text.closing = closing;
}

fn outcome(check: &'static HealthCheck, planning: &Planning, findings: &[Finding]) -> CheckOutcome {
    let mut counted_findings = Vec::new();
    for finding in findings {
        let only_says_blocked = *finding.rule == CHECK_BLOCKED && finding.severity == Severity::Info;
        if finding.key("check").is_some_and(|id| id == check.id) && !only_says_blocked {
            counted_findings.push(finding);
        }
    }
    let worst = counted_findings.iter().rev().max_by_key(|finding| finding.severity);
    let trees = check.trees(planning);
    let (status, summary) = if let Some(reason) = check.why_skipped(planning) {
        (CheckStatus::Skip, reason.to_owned())
    } else if let Some(worst) = worst {
        let mut summary = message_for_row(&worst.message).into_owned();
        if counted_findings.len() > 1 {
            summary += &format!(" (+{} more)", counted_findings.len() - 1);
        }
        (CheckStatus::Found(worst.severity), summary)
    } else if let Some(input) = trees.iter().find_map(|tree| check.missing_input(planning, tree)) {
        (CheckStatus::Skip, format!("cannot run without {input}"))
    } else {
        (CheckStatus::Pass, (check.describe_pass)(planning))
    };
    CheckOutcome { check, status, summary }
}

/// A message that is too long for a row loses its details.
fn message_for_row(message: &str) -> Cow<'_, str> {
    let details_start = [": ", " ("].iter().filter_map(|opener| message.find(opener)).min();
    let head = &message[..details_start.unwrap_or(message.len())];
    let ends_inside_quotes = head.matches('"').count() % 2 == 1;
    if message.chars().count() <= ROW_CHARS || ends_inside_quotes {
        return shortened(message);
    }
    shortened(head)
}

fn title(profile: &Profile) -> PageLine {
    let assumed = if profile.assumed { ", assumed" } else { "" };
    let strict = if profile.is_strict() { " in strict mode" } else { "" };
    PageLine::new(Tone::Strong, "Planning Health Check")
        .then(Tone::Plain, format!(" ({}{assumed}){strict}", profile.flavor.as_str()))
}

fn row(outcome: &CheckOutcome) -> PageLine {
    let CheckOutcome { check, status, summary } = outcome;
    let tone = if *status == CheckStatus::Skip {
        Tone::Faint
    } else {
        Tone::Plain
    };
    PageLine::new(status.tone(), format!("[{}]", status.as_str().to_uppercase()))
        .then(tone, format!("  {:<21}{summary}", check.title))
}

fn recent_decisions(decisions: &[Decision]) -> Vec<PageLine> {
    if decisions.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![PageLine::new(Tone::Strong, "Recent Decisions:")];
    for decision in decisions {
        let mut text = "- ".to_owned();
        if let Some(date) = &decision.date {
            text += &format!("{}: ", shortened(date));
        }
        text += &decision.summary;
        if let Some(phase) = &decision.phase {
            text += &format!(" (phase {})", shortened(phase));
        }
        lines.push(PageLine::plain(text));
    }
    lines.push(PageLine::default());
    lines
}

fn verdict(profile: &Profile, outcomes: &[CheckOutcome], report: &Report) -> Vec<PageLine> {
    let count = |status: CheckStatus| outcomes.iter().filter(|outcome| outcome.status == status).count();
    let failures = count(CheckStatus::Found(Severity::Error));
    let warnings = count(CheckStatus::Found(Severity::Warning));
    let passed = counted(
        count(CheckStatus::Pass) + count(CheckStatus::Found(Severity::Info)),
        "check",
    );
    let failed = if failures > 0 {
        format!(", {}", counted(failures, "failure"))
    } else {
        String::new()
    };
    let headline = if report.failed || failures > 0 {
        PageLine::new(Tone::Of(Severity::Error), "HEALTH CHECK FAILED")
    } else {
        PageLine::new(Tone::Good, "HEALTH CHECK PASSED")
    };
    let mut lines = vec![
        headline,
        PageLine::plain(format!("{passed} passed{failed}, {}", counted(warnings, "warning"))),
    ];
    for grade in [Grade::Sure, Grade::Likely] {
        let fixable: Vec<_> = report
            .findings
            .iter()
            .filter(|finding| finding.fix_grade() == Some(grade))
            .collect();
        if let Some(command) = fixable.first().and_then(|finding| finding.advice.call()) {
            let findings = counted(fixable.len(), "finding");
            lines.push(PageLine::plain(format!("`{command}` can repair {findings}")));
        }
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
    lines.push(PageLine::plain(format!("Next: {next}")));
    lines
}
