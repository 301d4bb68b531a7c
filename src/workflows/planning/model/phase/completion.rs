//! Whether a phase is finished by the evidence of its own files. Every rule and repair asks here.

use crate::workflows::planning::model::phase::assembly::Phase;
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::phase::verification::{self, Gaps, VerificationReports};
use crate::workflows::planning::model::status::ReportedOutcome;

/// This tells whether a phase's own files show it finished, and which file stands in the way.
#[derive(Clone, Copy, Debug)]
pub enum Completion<'a> {
    /// It has no plan, or one that has not run to its end.
    PlansToRun,
    /// Every plan has run, and this file says that something is still open.
    LeftOpenBy(&'a PhaseDocument),
    /// Every plan has run, and we cannot tell what this file says.
    Unclear(&'a PhaseDocument),
    Finished,
}

impl Phase {
    pub fn completion(&self) -> Completion<'_> {
        if !self.pairing.all_plans_ran() {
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

    /// This asks less than `is_finished`: work was done, perhaps with no plan, and no file says or may hide that any is left.
    pub fn leaves_nothing_open(&self) -> bool {
        let is_settled = |(file, outcome): &(&PhaseDocument, ReportedOutcome)| {
            file.is_fully_readable() && matches!(outcome, ReportedOutcome::Succeeded | ReportedOutcome::Unknown)
        };
        self.pairing.has_summary()
            && self.pairing.unsummarised().next().is_none()
            && self.evidence().iter().all(is_settled)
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
