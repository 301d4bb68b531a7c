//! Whether a phase is finished by the evidence of its own files. Every rule and repair asks here.

use std::sync::Arc;

use crate::text::words;
use crate::workflows::planning::model::phase::assembly::Phase;
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::phase::verification::{self, Gaps, VerificationReports};
use crate::workflows::planning::model::status::ReportedOutcome;

/// This tells whether a phase's own files show it finished, and which file stands in the way.
#[derive(Clone, Copy, Debug)]
pub enum Completion<'a> {
    /// It has no plan, or one that is unwritten or has not run to its end.
    PlansToRun,
    /// Every plan has run, and this file says that something is still open.
    LeftOpenBy(&'a PhaseDocument),
    /// Every plan has run, and we cannot tell what this file says.
    Unclear(&'a PhaseDocument),
    Finished,
}

impl Phase {
    pub fn completion(&self) -> Completion<'_> {
        if !self.has_run() {
            return Completion::PlansToRun;
        }
        let evidence = self.evidence();
        let mut completion = Completion::Finished;
        for (file, outcome) in evidence {
            match (outcome, completion) {
                (ReportedOutcome::Unknown, Completion::Finished) => completion = Completion::Unclear(file),
                (ReportedOutcome::Succeeded | ReportedOutcome::Unknown, _) => {}
                _ => return Completion::LeftOpenBy(file),
            }
        }
        completion
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.completion(), Completion::Finished)
    }

    /// Tells whether work was done, perhaps with no plan, and no file says or may hide that any is left, other than
    /// checks that await a person.
    pub fn leaves_nothing_open(&self) -> bool {
        let is_settled = |(file, outcome): &(&PhaseDocument, ReportedOutcome)| {
            let is_open = !matches!(outcome, ReportedOutcome::Succeeded | ReportedOutcome::Unknown);
            file.is_fully_readable() && (!is_open || self.awaits_person(file))
        };
        self.pairing.has_summary()
            && self.pairing.unsummarised().next().is_none()
            && self.unwritten_plans().is_empty()
            && self.evidence().iter().all(is_settled)
    }

    /// Tells whether the file is a verification or an acceptance test that found no fault, and waits for someone.
    pub fn awaits_person(&self, file: &PhaseDocument) -> bool {
        let Some(status) = file.stated_status() else {
            return false;
        };
        let status = words::letters(&status);
        let has_file = |files: &[Arc<PhaseDocument>]| files.iter().any(|other| std::ptr::eq(&**other, file));
        let directories = || self.directories.iter();
        if directories().any(|directory| has_file(&directory.verifications)) {
            let in_body = file
                .body
                .statuses
                .first()
                .map(|stated| ReportedOutcome::from_status(stated));
            let finds_gaps = matches!(in_body, Some(ReportedOutcome::Gaps | ReportedOutcome::Stopped));
            return words::is_among(&status, &["humanneeded", "needshuman"]) && !finds_gaps;
        }
        let is_test = directories().any(|directory| has_file(&directory.acceptance_tests));
        is_test && !file.body.has_failed_test && words::is_among(&status, &["partial", "testing", "pending"])
    }

    /// Lists its latest verification and its acceptance tests.
    pub fn reports(&self) -> impl Iterator<Item = &PhaseDocument> {
        self.acceptance_tests()
            .chain(VerificationReports::for_phase(self).verdict)
    }

    pub fn has_unclear_file(&self) -> bool {
        self.evidence()
            .iter()
            .any(|(_, outcome)| *outcome == ReportedOutcome::Unknown)
    }

    pub fn has_verification(&self) -> bool {
        self.directories
            .iter()
            .any(|directory| !directory.verifications.is_empty())
    }

    pub fn has_passed_verification(&self) -> bool {
        VerificationReports::for_phase(self).has_passed()
    }

    /// Returns what its verification and its acceptance tests found wanting.
    pub fn gaps(&self) -> Vec<Gaps<'_>> {
        let mut gaps = Vec::from_iter(VerificationReports::for_phase(self).gaps());
        gaps.extend(verification::open_blockers(self));
        gaps
    }

    pub fn acceptance_tests(&self) -> impl Iterator<Item = &PhaseDocument> {
        let directories = self.directories.iter();
        directories
            .flat_map(|directory| &directory.acceptance_tests)
            .map(AsRef::as_ref)
    }

    /// Returns each file that has a say, with what it says.
    fn evidence(&self) -> Vec<(&PhaseDocument, ReportedOutcome)> {
        let reports = VerificationReports::for_phase(self);
        let mut evidence = Vec::new();
        for report in reports.verdict.iter().chain(&reports.side) {
            evidence.push((*report, verification::outcome(report)));
        }
        for gaps in verification::open_blockers(self) {
            evidence.push((gaps.report, ReportedOutcome::Gaps));
        }
        for summary in &self.pairing.stopped {
            evidence.push((summary.document.as_ref(), ReportedOutcome::Stopped));
        }
        for file in self.directories.iter().flat_map(|directory| directory.documents()) {
            if !file.is_fully_readable() {
                evidence.push((file, ReportedOutcome::Unknown));
            }
        }
        // A pass comes after the summaries were written, and settles what they left open.
        if !reports.has_passed() {
            let summaries = self.pairing.summaries.iter().map(|summary| summary.document.as_ref());
            evidence.extend(
                summaries
                    .chain(self.acceptance_tests())
                    .map(|file| (file, stated_outcome(file))),
            );
            let unpaired = self.directories.iter().flat_map(|directory| &directory.unpaired_plans);
            evidence.extend(unpaired.map(|plan| (plan.as_ref(), ReportedOutcome::Unknown)));
        }
        evidence
    }
}

/// Most summaries state no status: that one was written says that its plan finished.
fn stated_outcome(file: &PhaseDocument) -> ReportedOutcome {
    if file.body.has_failed_self_check {
        return ReportedOutcome::Open;
    }
    for status in &file.body.statuses {
        let outcome = ReportedOutcome::from_status(status);
        if !matches!(outcome, ReportedOutcome::Succeeded | ReportedOutcome::Unknown) {
            return outcome;
        }
    }
    match file.declared_status() {
        Some(status) => ReportedOutcome::from_status(&status.value),
        None => ReportedOutcome::Succeeded,
    }
}
