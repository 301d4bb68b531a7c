//! The text report of a review.

use super::plugin::Plugin;
use crate::report::Severity;
use crate::report::text::{FindingsLayout, Line, Page, Tone, counted};
use crate::workflows::flywheel::{Intake, JudgeStatus, Priority, Published, Reviewer, Trimmed};

const TOP_FINDINGS: usize = 5;
/// With this many reviewers failed, the review says little about the plan.
const MANY_FAILED: usize = 3;
const WARNING: Tone = Tone::Of(Severity::Warning);

pub struct Summary<'a> {
    pub name: &'a str,
    pub intake: &'a Intake,
    pub judge: JudgeStatus,
    pub published: &'a [Published],
    /// The reviewers' findings before merging, with those that the judge raised.
    pub total: usize,
    pub groups: usize,
    pub open_questions: &'a [String],
    pub trimmed: &'a [Trimmed],
    pub notices: &'a [String],
    /// How many saved reviews do not say what plan they are of.
    pub unrecorded: usize,
    pub filing: Filing<'a>,
    /// How to run only the reviewers that failed.
    pub retry: &'a str,
}

/// What became of the findings file.
#[derive(Clone, Copy)]
pub enum Filing<'a> {
    Written { path: &'a str, plugin: Plugin },
    NoSession,
    Failed,
}

impl Summary<'_> {
    /// When no file keeps the findings, they are printed in full before the summary. No file keeps unplaced lines.
    pub fn page(&self) -> Page {
        let mut opening = Vec::new();
        if !matches!(self.filing, Filing::Written { .. }) {
            opening.extend(self.published.iter().flat_map(in_full));
        }
        for (reviewer, text) in self.intake.unplaced_texts() {
            opening.push(Line::new(Tone::Strong, format!("{reviewer} also wrote:")));
            opening.extend(text.lines().map(|line| Line::plain(format!("   {line}"))));
            opening.push(Line::default());
        }
        opening.pop();
        let closing = [
            self.counts(),
            self.top_findings(),
            self.remarks(),
            self.failures(),
            self.ending(),
        ]
        .concat();
        Page {
            opening,
            layout: FindingsLayout::WhenVerbose,
            closing,
            ..Page::default()
        }
    }

    fn counts(&self) -> Vec<Line> {
        let rated = |priority| {
            self.published
                .iter()
                .filter(|each| each.entry.severity == priority)
                .count()
        };
        let severities = Priority::ALL.map(|priority| format!("{priority}={}", rated(priority)));
        let incomplete = self.intake.faults.iter().filter(|fault| fault.gap().is_some()).count();
        let wrong_tier = self
            .intake
            .concerns
            .iter()
            .filter(|concern| concern.is_wrong_tier())
            .count();
        vec![
            Line::new(Tone::Strong, format!("Plan Review — {}", self.name)),
            Line::plain(format!(
                "Reviewers: {} ran ({})",
                Reviewer::ALL.len(),
                Reviewer::names(&Reviewer::ALL)
            )),
            Line::plain(self.totals()),
            Line::plain(format!("Severity: {}", severities.join(", "))),
            Line::plain(format!("Wrong-location-tier violations: {wrong_tier}")),
            Line::plain(format!("Incomplete reviewer outputs: {incomplete}")),
        ]
    }

    /// Accounts for every finding, so that the last count is the sum of the severities.
    fn totals(&self) -> String {
        let own = self.intake.faults.len();
        let (total, groups) = (self.total + own, self.groups + own);
        let mut line = format!("Findings: {total} total → {groups} dedup groups");
        if own > 0 {
            line += &format!(" ({own} about the reviewers)");
        }
        if self.published.len() < groups {
            line += &format!(" → {} left after trims and plan-doctor.toml", self.published.len());
        }
        line
    }

    fn top_findings(&self) -> Vec<Line> {
        let mut entries: Vec<_> = self.published.iter().map(|each| &each.entry).collect();
        entries.sort_by_key(|entry| entry.severity);
        let top = entries.into_iter().take(TOP_FINDINGS).map(|entry| {
            Line::plain(format!("- {} ", entry.title)).then(tone(entry.severity), format!("({})", entry.severity))
        });
        let heading = (!self.published.is_empty()).then(|| Line::plain("Top findings:"));
        heading.into_iter().chain(top).collect()
    }

    fn remarks(&self) -> Vec<Line> {
        let questions = self
            .open_questions
            .iter()
            .map(|question| Line::plain(format!("Open question: {}", question.replace('\n', " "))));
        let trimmed = self.trimmed.iter().map(|trim| {
            Line::new(
                Tone::Faint,
                format!("Trimmed: {} ({}, {})", trim.title, trim.priority, trim.reason.as_str()),
            )
        });
        let notices = self
            .notices
            .iter()
            .map(|notice| Line::new(WARNING, "Notice:").then(Tone::Plain, format!(" {notice}")));
        let judge = match self.judge {
            JudgeStatus::Off if !self.intake.concerns.is_empty() => Some("No judge ran"),
            JudgeStatus::Failed => Some("The judge failed"),
            JudgeStatus::Ok | JudgeStatus::Off => None,
        };
        let judge = judge.map(|cause| {
            Line::plain(format!(
                "{cause}: only near-verbatim duplicates were merged, and nothing was tagged or trimmed."
            ))
        });
        let mut lines: Vec<Line> = questions.chain(trimmed).chain(notices).chain(judge).collect();
        if self.unrecorded > 0 {
            let reviews = counted(self.unrecorded, "saved review");
            lines.push(Line::new(
                Tone::Faint,
                format!("Taken to be of this plan: {reviews} with no record of one."),
            ));
        }
        lines
    }

    fn failures(&self) -> Vec<Line> {
        let failed = self.intake.faults.iter().filter(|fault| fault.is_failure());
        let described =
            failed.filter_map(|fault| Some(format!(" {} {}", fault.reviewer, fault.gap()?).replace('\n', " ")));
        let error = Tone::Of(Severity::Error);
        let mut lines: Vec<Line> = described
            .map(|text| Line::new(error, "Failed:").then(Tone::Plain, text))
            .collect();
        if lines.len() >= MANY_FAILED {
            let failed = format!("{} of {}", lines.len(), counted(Reviewer::ALL.len(), "reviewer"));
            lines.push(Line::new(
                error,
                format!("{failed} failed, so much of the plan is unreviewed."),
            ));
        }
        if !lines.is_empty() {
            lines.push(Line::plain(self.retry));
        }
        lines
    }

    fn ending(&self) -> Vec<Line> {
        match self.filing {
            Filing::Written { path, plugin } => vec![
                Line::plain(format!("Findings written to: {path}")),
                Line::plain(format!("Next step: {}", plugin.command("plan-consolidation"))),
            ],
            Filing::NoSession => vec![Line::plain(
                "No findings file was written: there is no Flywheel session.",
            )],
            Filing::Failed => vec![Line::plain(
                "No findings file was written, so the findings are printed in full.",
            )],
        }
    }
}

fn tone(priority: Priority) -> Tone {
    Tone::Of(priority.severity())
}

/// Ends with a blank line.
fn in_full(Published { entry, reviewers, .. }: &Published) -> Vec<Line> {
    let heading =
        Line::new(tone(entry.severity), entry.severity.to_string()).then(Tone::Strong, format!(" {}", entry.title));
    let raised_by = if reviewers.is_empty() {
        String::new()
    } else {
        format!(" ({})", Reviewer::names(reviewers))
    };
    let place = Line::new(Tone::Faint, format!("   {}{raised_by}", entry.location));
    let body = format!("{}\nFix: {}", entry.failure, entry.fix);
    let body = body
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| Line::plain(format!("   {line}")));
    [heading, place]
        .into_iter()
        .chain(body)
        .chain([Line::default()])
        .collect()
}
