//! Holds the bookkeeping warnings of one stop until the next.
//!
//! A workflow writes a summary, STATE.md, the roadmap and the requirements one after another, and an agent may stop in
//! between. What still disagrees at the next stop was no such moment, and is said.

use serde::{Deserialize, Serialize};

use super::checker::HookChecker;
use crate::check::{CheckSection, PipelineOutcome};
use crate::disk::Project;
use crate::report::{AcceptedFindings, Finding, Severity, drop_consequences};

/// The warnings that were new at the last stop, and were not said.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub struct HeldWarnings {
    findings: AcceptedFindings,
}

impl HeldWarnings {
    pub fn is_empty(&self) -> bool {
        self.findings.0.is_empty()
    }

    /// Makes news of those that still stand. The base has them by now, so the check took them for old.
    pub fn release(&self, outcome: &mut PipelineOutcome, checker: &HookChecker) {
        let session = checker.session;
        let mut held = self.findings.clone();
        for section in &mut outcome.sections {
            let Some(target) = &section.target else { continue };
            let mut standing = held.take_in(Some(&target.path), &mut section.preexisting, &session.project);
            standing.retain(|finding| checker.is_worth_saying(finding, section.has_begun));
            let home = section.home.as_ref().unwrap_or(&target.path);
            session.policy.withdraw_forbidden_fixes(&mut standing, home);
            for finding in &mut standing {
                finding.may_be_mid_step = false;
            }
            section.findings.append(&mut standing);
            drop_consequences(&mut section.findings);
        }
    }

    /// Takes out the news if all of it can wait. An agent that is sent back anyway may as well hear everything.
    pub fn hold_next(&self, outcome: &mut PipelineOutcome, project: &Project) -> Self {
        let can_all_wait = |section: &CheckSection| {
            // A warning may be the only sign of work that went missing.
            let can_wait = |finding: &Finding| !section.has_less_work && self.can_wait(finding, project);
            section.findings.iter().all(can_wait)
        };
        if !outcome.sections.iter().all(can_all_wait) {
            return Self::default();
        }
        let held = AcceptedFindings::of(outcome.findings(), project);
        for section in &mut outcome.sections {
            section.findings.clear();
        }
        Self { findings: held }
    }

    /// A file that is wrong in another way at each stop would otherwise never be spoken of.
    fn can_wait(&self, finding: &Finding, project: &Project) -> bool {
        let path = project.relative(&finding.location.path);
        let has_file_waited = self.findings.0.keys().any(|held| held.path == path);
        finding.may_be_mid_step && finding.severity == Severity::Warning && !has_file_waited
    }
}
