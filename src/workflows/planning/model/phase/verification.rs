//! What a phase's verification and its user's acceptance test found.

use std::cmp::Reverse;

use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::assembly::Phase;
use crate::workflows::planning::model::phase::directory::PhaseDirectory;
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::status::ReportedOutcome;

/// Gaps are recorded by a file whose frontmatter says that the work falls short.
pub struct Gaps<'a> {
    pub report: &'a PhaseDocument,
    pub status: Spanned<String>,
    /// It is an acceptance test, not the verification.
    pub is_blocker: bool,
}

/// These are a phase's verification reports, sorted by what they cover.
pub struct VerificationReports<'a> {
    /// This is the latest report on the phase as a whole.
    pub verdict: Option<&'a PhaseDocument>,
    /// These cover one topic, such as `03-SCHEMA-VERIFICATION.md`.
    pub side: Vec<&'a PhaseDocument>,
    /// These are the verdict and the other reports on the whole phase that are not known to be older.
    pub latest: Vec<&'a PhaseDocument>,
}

impl<'a> VerificationReports<'a> {
    pub fn for_phase(phase: &'a Phase) -> Self {
        let mut rounds = Vec::new();
        let mut side = Vec::new();
        for directory in &phase.directories {
            for report in &directory.verifications {
                match round(report, directory) {
                    Some(round) => rounds.push((round, report.as_ref())),
                    None => side.push(report.as_ref()),
                }
            }
        }
        // With no other, GSD takes a report of any name.
        if rounds.is_empty() {
            rounds = side.iter().map(|report| (1, *report)).collect();
        }
        // A checkout keeps no file times, so the reports' dates and rounds decide which is the newest.
        let all_dated = rounds.len() > 1 && rounds.iter().all(|(_, report)| date(report).is_some());
        let newest = rounds.iter().copied().max_by_key(|(round, report)| {
            let date = if all_dated { date(report) } else { None };
            (date, *round, Reverse(&report.name))
        });
        if let Some(newest) = newest {
            rounds.retain(|report| !is_known_to_precede(*report, newest));
        }
        let verdict = newest.map(|(_, report)| report);
        let latest = rounds.into_iter().map(|(_, report)| report).collect();
        Self { verdict, side, latest }
    }

    pub fn has_passed(&self) -> bool {
        self.verdict
            .is_some_and(|report| outcome(report) == ReportedOutcome::Succeeded)
    }

    /// Only frontmatter is read for this, since prose gives false alarms.
    pub fn gaps(&self) -> Option<Gaps<'a>> {
        let report = self.verdict.filter(|report| report.conflict.is_none())?;
        let status = report.declared_status()?;
        let falls_short = matches!(
            ReportedOutcome::from_status(&status.value),
            ReportedOutcome::Gaps | ReportedOutcome::Stopped
        ) || status.value.eq_ignore_ascii_case("partial");
        falls_short.then_some(Gaps {
            report,
            status,
            is_blocker: false,
        })
    }
}

/// Goes by the dates as far as both give them, and then by the rounds.
fn is_known_to_precede((round, report): (u64, &PhaseDocument), (later_round, later): (u64, &PhaseDocument)) -> bool {
    if std::ptr::eq(report, later) {
        return false;
    }
    if let Some(digits) = date_digits(report)
        && let Some(later_digits) = date_digits(later)
    {
        for (digit, later_digit) in digits.zip(later_digits) {
            if digit != later_digit {
                return digit < later_digit;
            }
        }
    }
    round < later_round
}

/// Yields the digits of a report's date, if that is in ISO form.
fn date_digits(report: &PhaseDocument) -> Option<impl Iterator<Item = u8>> {
    let date = date(report)?;
    words::leading_date(date)?;
    Some(date.bytes().filter(u8::is_ascii_digit))
}

/// Returns what a report says. Gaps on its `Status` line count even where its frontmatter has a pass.
pub fn outcome(report: &PhaseDocument) -> ReportedOutcome {
    if !report.is_fully_readable() {
        return ReportedOutcome::Unknown;
    }
    let in_frontmatter = report.declared_status();
    let declared = in_frontmatter.map(|status| ReportedOutcome::from_status(&status.value));
    let in_body = report.body.statuses.iter();
    let mut outcomes = in_body.map(|status| ReportedOutcome::from_status(status));
    let stated = outcomes.next();
    match (declared, stated) {
        // With no frontmatter to settle it, a later round may have been added below the first.
        (None, Some(ReportedOutcome::Succeeded)) if outcomes.any(|later| later == ReportedOutcome::Gaps) => {
            ReportedOutcome::Unknown
        }
        (Some(ReportedOutcome::Succeeded), Some(ReportedOutcome::Gaps | ReportedOutcome::Stopped)) => {
            ReportedOutcome::Unknown
        }
        _ => declared.or(stated).unwrap_or(ReportedOutcome::Unknown),
    }
}

/// Returns each acceptance test that found a blocker, for which no plan was written.
pub fn open_blockers(phase: &Phase) -> Vec<Gaps<'_>> {
    let mut found = Vec::new();
    for directory in &phase.directories {
        for report in &directory.acceptance_tests {
            if let Some(status) = report.declared_status()
                && words::says(&status.value, &["diagnosed"])
                && report.body.has_blocker
                && !phase.pairing.plans.iter().any(|plan| plan.file.document.closes_gaps())
            {
                found.push(Gaps {
                    report,
                    status,
                    is_blocker: true,
                });
            }
        }
    }
    found
}

/// Returns 1 for `03-VERIFICATION.md`, 2 for `03-RE-VERIFICATION.md` or `03-VERIFICATION-2.md`. A side report has none.
fn round(report: &PhaseDocument, directory: &PhaseDirectory) -> Option<u64> {
    let name = report.name.to_ascii_lowercase().replace('_', "-");
    let (before, after) = name.strip_suffix(".md")?.split_once("verification")?;
    let before = before.trim_end_matches('-');
    let is_repeat = before == "re" || before.ends_with("-re");
    let prefix = if is_repeat { before.strip_suffix("re")? } else { before };
    let prefix = prefix.trim_end_matches('-');
    let has_project_code = prefix.ends_with(|c: char| c.is_ascii_digit())
        && words::strip_prefix(&directory.name.replace('_', "-"), prefix).is_some();
    if !(prefix.is_empty() || PhaseId::parse(prefix).is_some() || has_project_code) {
        return None;
    }
    let number = match after.trim_start_matches(['-', 'v']) {
        "" => 1,
        number => number.parse::<u32>().ok()?,
    };
    Some(u64::from(number) + u64::from(is_repeat))
}

/// Returns the date in the frontmatter. ISO dates sort as text.
pub fn date(report: &PhaseDocument) -> Option<&str> {
    let mut dates = ["verified", "verified_at", "date"]
        .into_iter()
        .filter_map(|key| report.frontmatter().text(key));
    dates.find(|date| words::starts_with_digit(date))
}
