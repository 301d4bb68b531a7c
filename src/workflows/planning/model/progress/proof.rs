//! Whether a phase is proved finished. A check needs a sign of trouble to speak; a repair needs everything in its reach
//! to be understood and finished.

use crate::repair::Grade;
use crate::text::unfinished::is_unreserved;
use crate::text::vocabulary::{Meaning, after_strike, strip_share};
use crate::text::words;
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::phase::roadmap_notes::RoadmapNotes;
use crate::workflows::planning::model::phase::verification::VerificationReports;
use crate::workflows::planning::model::phase::work_left::WorkLeft;
use crate::workflows::planning::model::status::ReportedOutcome;
use crate::workflows::planning::model::tree::PlanningTree;

/// A doubt is a place that says, or may say, that a phase has work left.
#[derive(Clone, Copy, Debug)]
pub enum Doubt<'a> {
    File(&'a PhaseDocument),
    RoadmapLine(usize),
}

impl PlanningTree {
    /// Returns the first doubt about a phase whose plans have all run.
    pub fn doubt_about<'a>(&self, phase: &'a Phase) -> Option<Doubt<'a>> {
        if let Some(file) = phase.unproven_summary().or_else(|| phase.unproven_report()) {
            return Some(Doubt::File(file));
        }
        // A hint is often of a person's check, so it stands until the roadmap or later work shows the phase accepted.
        if let Some(summary) = phase.summary_short_of(Grade::Sure)
            && !phase.is_done()
            && self.later_phase_with_summary(phase).is_none()
        {
            return Some(Doubt::File(summary));
        }
        let mut plans = phase.pairing.plans.iter().map(|plan| plan.file.document.as_ref());
        if let Some(plan) = plans.find(|plan| is_blocked(plan)) {
            return Some(Doubt::File(plan));
        }
        self.doubt_on_roadmap(phase, Grade::Likely).map(Doubt::RoadmapLine)
    }

    /// Returns the number of the first line of the roadmap that keeps a repair of this grade from a phase.
    pub fn doubt_on_roadmap(&self, phase: &Phase, grade: Grade) -> Option<usize> {
        let roadmap = self.roadmap.as_ref()?;
        let notes = self.roadmap_notes[grade as usize].get_or_init(|| RoadmapNotes::of(roadmap, grade));
        notes.first_about(roadmap, phase, grade)
    }
}

impl Phase {
    /// Returns the first summary that does not prove its plan finished.
    pub fn unproven_summary(&self) -> Option<&PhaseDocument> {
        self.summary_short_of(Grade::Likely)
    }

    /// Returns the first summary that keeps a repair of this grade from its plan.
    pub fn summary_short_of(&self, grade: Grade) -> Option<&PhaseDocument> {
        let mut summaries = self.pairing.summaries.iter().map(|summary| summary.document.as_ref());
        summaries.find(|summary| !self.is_proved_by(summary, grade))
    }

    /// A verification comes after the summaries. If it found no gaps, a likely repair reads past their mere hints.
    pub fn is_proved_by(&self, summary: &PhaseDocument, grade: Grade) -> bool {
        match work_left_in(summary) {
            WorkLeft::Unmentioned => true,
            WorkLeft::Hinted => grade == Grade::Likely && self.is_verified_without_gaps(),
            WorkLeft::Stated => false,
        }
    }

    /// Tells whether its verification passed, or leaves only checks for a person.
    pub fn is_verified_without_gaps(&self) -> bool {
        let verdict = VerificationReports::for_phase(self).verdict;
        self.has_passed_verification() || verdict.is_some_and(|report| self.awaits_person(report))
    }

    fn unproven_report(&self) -> Option<&PhaseDocument> {
        let reports = VerificationReports::for_phase(self);
        let mut current = reports.latest.iter().chain(&reports.side);
        if let Some(report) =
            current.find(|report| report.body.has_open_box || !(is_clear_pass(report) || self.awaits_person(report)))
        {
            return Some(report);
        }
        // An acceptance test keeps what it found, also once plans have closed the gaps and the phase has passed.
        if reports.has_passed() && self.pairing.plans.iter().any(|plan| plan.file.document.closes_gaps()) {
            return None;
        }
        let is_resolved =
            |test: &PhaseDocument| test.declared_status().is_some_and(|status| status.value == "resolved");
        self.acceptance_tests()
            .find(|test| work_left_in(test) != WorkLeft::Unmentioned && !is_resolved(test) && !self.awaits_person(test))
    }
}

/// Most summaries state no status: that one was written says that its plan finished.
fn work_left_in(file: &PhaseDocument) -> WorkLeft {
    let declared = file.declared_status().map(|status| status.value);
    let mut statuses = declared.iter().chain(&file.body.statuses);
    let count = |key| file.declared(key).and_then(|count| count.value.parse::<u32>().ok());
    if file.is_blank_report || !statuses.all(|status| is_clear_success(status)) {
        return WorkLeft::Stated;
    }
    if count("tasks_completed").is_some_and(|completed| Some(completed) < count("tasks_total")) {
        return file.body.work_left.max(WorkLeft::Hinted);
    }
    file.body.work_left
}

/// Its later `Status` lines are those of single checks, which the verdict has weighed.
fn is_clear_pass(report: &PhaseDocument) -> bool {
    let declared = report.declared_status().map(|status| status.value);
    let mut statuses: Vec<&String> = declared.iter().chain(report.body.statuses.first()).collect();
    // When a person approves, only the frontmatter is brought up to date.
    if declared.is_some()
        && statuses
            .get(1)
            .is_some_and(|stated| words::says(stated, &["human needed"]))
    {
        statuses.pop();
    }
    let falls_short = report
        .declared("score")
        .is_some_and(|score| strip_share(&score.value).is_some());
    !statuses.is_empty() && !falls_short && statuses.iter().all(|status| is_clear_success(status))
}

/// A plan keeps the `pending` that it was written with, but someone has set `blocked`.
fn is_blocked(plan: &PhaseDocument) -> bool {
    plan.declared_status()
        .is_some_and(|status| Meaning::of(&status.value) == Meaning::Blocked)
}

/// `Passed with warnings` is a success to a check, and proves nothing to a repair.
pub(super) fn is_clear_success(status: &str) -> bool {
    let worded = words::skip_symbols(after_strike(status));
    // A mark does not vouch for the words after it.
    if worded.starts_with(char::is_alphabetic)
        && !worded.starts_with("x]")
        && ReportedOutcome::from_status(worded) != ReportedOutcome::Succeeded
    {
        return false;
    }
    // A warning sign before the words takes them back.
    if words::before(after_strike(status), worded).contains('⚠') {
        return false;
    }
    let after_first_word = worded.trim_start_matches(char::is_alphanumeric);
    ReportedOutcome::from_status(status) == ReportedOutcome::Succeeded && is_unreserved(after_first_word)
}
