//! Writes the text report of a review.

use super::findings_file::{FindingsFile, Priority};
use super::intake::Intake;
use super::judge::JudgeStatus;
use super::published::PublishedFinding;
use super::reviewer::Reviewer;
use super::subject::ReviewSubject;
use super::synthesis::Synthesis;
use crate::report::Severity;
use crate::report::text::{FindingsLayout, Page, PageLine, Tone, counted};

const TOP_FINDINGS: usize = 5;
/// With this many reviewers failed, the review says little about the plan.
const MANY_FAILED: usize = 3;
const WARNING: Tone = Tone::Of(Severity::Warning);
const ERROR: Tone = Tone::Of(Severity::Error);

/// Everything that the text report of a review tells.
pub struct ReviewSummary<'a> {
    pub subject: &'a ReviewSubject,
    pub intake: &'a Intake,
    pub judge: JudgeStatus,
    pub synthesis: &'a Synthesis,
    pub notices: &'a [String],
    /// This is the findings file, if one was written.
    pub written: Option<&'a FindingsFile>,
    /// This says how to run only the reviewers that failed.
    pub retry_advice: &'a str,
}

impl ReviewSummary<'_> {
    /// When no file keeps the findings, they are printed in full before the summary. No file keeps unplaced lines.
    pub fn page(&self) -> Page {
        let mut opening = Vec::new();
        if self.written.is_none() {
            opening.extend(self.synthesis.published.iter().flat_map(in_full));
        }
        for (reviewer, text) in self.intake.unplaced_texts() {
            opening.push(PageLine::new(Tone::Strong, format!("{reviewer} also wrote:")));
            opening.extend(text.lines().map(|line| PageLine::plain(format!("   {line}"))));
            opening.push(PageLine::default());
        }
        opening.pop();
        let mut closing = self.counts();
        self.add_top_findings(&mut closing);
        self.add_remarks(&mut closing);
        self.add_failures(&mut closing);
        self.add_file_outcome(&mut closing);
        Page {
            opening,
            layout: FindingsLayout::WhenVerbose,
            closing,
            ..Page::default()
        }
    }

    fn counts(&self) -> Vec<PageLine> {
        let mut severities = Vec::new();
        for priority in Priority::ALL {
            let published = self.synthesis.published.iter();
            let count = published.filter(|finding| finding.entry.severity == priority).count();
            severities.push(format!("{priority}={count}"));
        }
        let Intake { faults, concerns, .. } = self.intake;
        let incomplete = faults.iter().filter(|fault| fault.gap().is_some()).count();
        let wrong_tier = concerns.iter().filter(|concern| concern.is_wrong_tier()).count();
        let reviewers = Reviewer::names(&Reviewer::ALL);
        vec![
            PageLine::new(Tone::Strong, format!("Plan Review — {}", self.subject.name)),
            PageLine::plain(format!("Reviewers: {} ran ({reviewers})", Reviewer::ALL.len())),
            PageLine::plain(self.totals()),
            PageLine::plain(format!("Severity: {}", severities.join(", "))),
            PageLine::plain(format!("Wrong-location-tier violations: {wrong_tier}")),
            PageLine::plain(format!("Incomplete reviewer outputs: {incomplete}")),
        ]
    }

    /// Accounts for every finding, so that the last count is the sum of the severities.
    fn totals(&self) -> String {
        let faults = self.intake.faults.len();
        let total = self.synthesis.total + faults;
        let groups = self.synthesis.groups + faults;
        let published = self.synthesis.published.len();
        let mut line = format!("Findings: {total} total → {groups} dedup groups");
        if faults > 0 {
            line += &format!(" ({faults} about the reviewers)");
        }
        if published < groups {
            line += &format!(" → {published} left after trims and plan-doctor.toml");
        }
        line
    }

    fn add_top_findings(&self, lines: &mut Vec<PageLine>) {
        let mut entries = self.synthesis.entries();
        entries.sort_by_key(|entry| entry.severity);
        if !entries.is_empty() {
            lines.push(PageLine::plain("Top findings:"));
        }
        for entry in entries.iter().take(TOP_FINDINGS) {
            let title = PageLine::plain(format!("- {} ", entry.title));
            lines.push(title.then(Tone::Of(entry.severity.severity()), format!("({})", entry.severity)));
        }
    }

    fn add_remarks(&self, lines: &mut Vec<PageLine>) {
        for question in &self.synthesis.open_questions {
            lines.push(PageLine::plain(format!(
                "Open question: {}",
                question.replace('\n', " ")
            )));
        }
        for trim in &self.synthesis.trimmed {
            let text = format!("Trimmed: {} ({}, {})", trim.title, trim.priority, trim.reason.as_str());
            lines.push(PageLine::new(Tone::Faint, text));
        }
        for notice in self.notices {
            lines.push(PageLine::new(WARNING, "Notice:").then(Tone::Plain, format!(" {notice}")));
        }
        let effect = "only near-verbatim duplicates were merged, and nothing was tagged or trimmed.";
        if self.judge == JudgeStatus::Failed {
            lines.push(PageLine::plain(format!("The judge failed: {effect}")));
        } else if self.judge == JudgeStatus::Off && !self.intake.concerns.is_empty() {
            lines.push(PageLine::plain(format!("No judge ran: {effect}")));
        }
        if self.intake.unrecorded > 0 {
            let reviews = counted(self.intake.unrecorded, "saved review");
            let text = format!("Taken to be of this plan: {reviews} with no record of one.");
            lines.push(PageLine::new(Tone::Faint, text));
        }
    }

    fn add_failures(&self, lines: &mut Vec<PageLine>) {
        for fault in self.intake.faults.iter().filter(|fault| fault.is_failure()) {
            let Some(gap) = fault.gap() else { continue };
            let text = format!(" {} {gap}", fault.reviewer).replace('\n', " ");
            lines.push(PageLine::new(ERROR, "Failed:").then(Tone::Plain, text));
        }
        let failed = self.intake.reviewers_failed();
        if failed >= MANY_FAILED {
            let reviewers = counted(Reviewer::ALL.len(), "reviewer");
            let text = format!("{failed} of {reviewers} failed, so much of the plan is unreviewed.");
            lines.push(PageLine::new(ERROR, text));
        }
        if failed > 0 {
            lines.push(PageLine::plain(self.retry_advice));
        }
    }

    fn add_file_outcome(&self, lines: &mut Vec<PageLine>) {
        if let Some(file) = self.written {
            let next_step = file.plugin.command("plan-consolidation");
            lines.push(PageLine::plain(format!("Findings written to: {}", file.name)));
            lines.push(PageLine::plain(format!("Next step: {next_step}")));
            return;
        }
        lines.push(PageLine::plain(match self.subject.findings_file {
            Some(_) => "No findings file was written, so the findings are printed in full.",
            None => "No findings file was written: there is no Flywheel session.",
        }));
    }
}

/// Returns all that a finding says, and a blank line.
fn in_full(PublishedFinding { entry, reviewers, .. }: &PublishedFinding) -> Vec<PageLine> {
    let priority = PageLine::new(Tone::Of(entry.severity.severity()), entry.severity.to_string());
    let mut place = format!("   {}", entry.location);
    if !reviewers.is_empty() {
        place += &format!(" ({})", Reviewer::names(reviewers));
    }
    let heading = priority.then(Tone::Strong, format!(" {}", entry.title));
    let mut lines = vec![heading, PageLine::new(Tone::Faint, place)];
    let body = format!("{}\nFix: {}", entry.failure, entry.fix);
    for line in body.lines().filter(|line| !line.is_empty()) {
        lines.push(PageLine::plain(format!("   {line}")));
    }
    lines.push(PageLine::default());
    lines
}
