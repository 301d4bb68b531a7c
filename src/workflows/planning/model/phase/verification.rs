//! What a phase's verification and its user's acceptance test found.

use std::cmp::Reverse;

use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::phase::directory::PhaseDirectory;
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::status::ReportedOutcome;

/// A file whose frontmatter says that the work falls short.
pub struct Gaps<'a> {
    pub report: &'a PhaseDocument,
    pub status: Spanned<String>,
    /// It is an acceptance test, not the verification.
    pub is_blocker: bool,
}

/// These are a phase's verification reports, sorted by what they cover.
pub struct VerificationReports<'a> {
    /// The latest report on the phase as a whole.
    pub verdict: Option<&'a PhaseDocument>,
    /// Those on one topic, such as `03-SCHEMA-VERIFICATION.md`.
    pub side: Vec<&'a PhaseDocument>,
    /// Those on the whole phase that are not known to be older than the verdict, and the verdict itself.
    pub latest: Vec<&'a PhaseDocument>,
}

impl<'a> VerificationReports<'a> {
    pub fn for_phase(phase: &'a Phase) -> Self {
        let mut own = Vec::new();
        let mut side = Vec::new();
        for directory in &phase.directories {
            for report in directory.verifications.iter().map(AsRef::as_ref) {
                match round(report, directory) {
                    Some(round) => own.push((round, report)),
                    None => side.push(report),
                }
            }
        }
        // With no other, GSD takes a report of any name.
        if own.is_empty() {
            own = side.iter().map(|report| (1, *report)).collect();
        }
        // A checkout keeps no file times.
        let all_dated = own.len() > 1 && own.iter().all(|(_, report)| date(report).is_some());
        let latest = own
            .iter()
            .copied()
            .max_by_key(|(round, report)| (all_dated.then(|| date(report)), *round, Reverse(&report.name)));
        own.retain(|report| !latest.is_some_and(|latest| is_known_to_precede(*report, latest)));
        let reports = own.into_iter().map(|(_, report)| report).collect();
        Self {
            verdict: latest.map(|(_, report)| report),
            side,
            latest: reports,
        }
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
    let is_iso = |date: &&str| words::leading_date(date).is_some();
    if let (Some(one), Some(other)) = (date(report).filter(is_iso), date(later).filter(is_iso)) {
        let mut digits = one
            .bytes()
            .filter(u8::is_ascii_digit)
            .zip(other.bytes().filter(u8::is_ascii_digit));
        if let Some((own, others)) = digits.find(|(own, others)| own != others) {
            return own < others;
        }
    }
    round < later_round
}

/// What a report says. Gaps on its `Status` line count even where its frontmatter has a pass.
pub fn outcome(report: &PhaseDocument) -> ReportedOutcome {
    if !report.is_fully_readable() {
        return ReportedOutcome::Unknown;
    }
    let declared = report
        .declared_status()
        .map(|status| ReportedOutcome::from_status(&status.value));
    let stated = report
        .body
        .statuses
        .first()
        .map(|status| ReportedOutcome::from_status(status));
    let states_gaps = || {
        report
            .body
            .statuses
            .iter()
            .any(|status| ReportedOutcome::from_status(status) == ReportedOutcome::Gaps)
    };
    match (declared, stated) {
        // With no frontmatter to settle it, a later round may have been added below the first.
        (None, Some(ReportedOutcome::Succeeded)) if states_gaps() => ReportedOutcome::Unknown,
        (Some(ReportedOutcome::Succeeded), Some(ReportedOutcome::Gaps | ReportedOutcome::Stopped)) => {
            ReportedOutcome::Unknown
        }
        _ => declared.or(stated).unwrap_or(ReportedOutcome::Unknown),
    }
}

/// Each acceptance test that found a blocker, for which no plan was written.
pub fn open_blockers(phase: &Phase) -> Vec<Gaps<'_>> {
    let mut found = Vec::new();
    for report in phase
        .directories
        .iter()
        .flat_map(|directory| &directory.acceptance_tests)
    {
        let Some(status) = report
            .declared_status()
            .filter(|status| words::says(&status.value, &["diagnosed"]))
        else {
            continue;
        };
        if report.body.has_blocker && !phase.pairing.plans.iter().any(|plan| plan.file.document.closes_gaps()) {
            found.push(Gaps {
                report,
                status,
                is_blocker: true,
            });
        }
    }
    found
}

/// 1 for `03-VERIFICATION.md`, 2 for `03-RE-VERIFICATION.md` or `03-VERIFICATION-2.md`; `None` for a side report.
fn round(report: &PhaseDocument, directory: &PhaseDirectory) -> Option<u64> {
    let name = report.name.to_ascii_lowercase().replace('_', "-");
    let (before, after) = name.strip_suffix(".md")?.split_once("verification")?;
    let before = before.trim_end_matches('-');
    let again = before
        .strip_suffix("re")
        .filter(|rest| rest.is_empty() || rest.ends_with('-'));
    let prefix = again.unwrap_or(before).trim_end_matches('-');
    let has_project_code = prefix.ends_with(|c: char| c.is_ascii_digit())
        && words::strip_prefix(&directory.name.replace('_', "-"), prefix).is_some();
    if !(prefix.is_empty() || PhaseId::parse(prefix).is_some() || has_project_code) {
        return None;
    }
    let number = match after.trim_start_matches(['-', 'v']) {
        "" => 1,
        number => number.parse::<u32>().ok()?,
    };
    Some(u64::from(number) + u64::from(again.is_some()))
}

/// ISO dates sort as text.
pub fn date(report: &PhaseDocument) -> Option<&str> {
    let mut dates = ["verified", "verified_at", "date"]
        .into_iter()
        .filter_map(|key| report.frontmatter().text(key));
    dates.find(|date| words::starts_with_digit(date))
}
