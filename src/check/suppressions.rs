//! Leaves out what the configuration hides, what the merge base already had and what the baseline accepts.

use std::path::Path;

use crate::policy::Policy;
use crate::policy::baseline::BaselineCoverage;
use crate::report::{AcceptedFindings, Finding, drop_consequences, folded_count};

/// How many findings were left out, by cause.
#[derive(Default)]
pub struct Counts {
    pub ignored: usize,
    pub baselined: usize,
    pub preexisting: usize,
    /// This counts the baseline's entries whose fault is gone, and which would accept it again.
    pub mended: usize,
}

/// Filters the findings of one run, and counts what it leaves out.
pub struct Suppressions<'a> {
    policy: &'a Policy,
    /// What is left of the baseline.
    accepted: AcceptedFindings,
    pub counts: Counts,
}

impl<'a> Suppressions<'a> {
    pub fn new(policy: &'a Policy, accepted: AcceptedFindings) -> Self {
        Self {
            policy,
            accepted,
            counts: Counts::default(),
        }
    }

    /// Returns the findings to report, and those that were there before. `base_findings` are those of the same `place`
    /// at the merge base.
    pub fn apply(
        &mut self,
        place: Option<&Path>,
        findings: Vec<Finding>,
        mut base_findings: Vec<Finding>,
    ) -> (Vec<Finding>, Vec<Finding>) {
        let project = self.policy.project();
        let screened = self.policy.screen(findings);
        let mut findings = screened.kept;
        for finding in &mut base_findings {
            self.policy.set_level(finding);
        }
        let preexisting = AcceptedFindings::of(&base_findings, project).take_in(place, &mut findings, project);
        self.counts.ignored += screened.ignored;
        self.counts.preexisting += folded_count(&preexisting);
        // An old finding that is in the baseline too uses up its entry, which would otherwise excuse a new one.
        self.accepted.spend_on(&preexisting, project);
        self.counts.baselined += folded_count(&self.accepted.take_from(&mut findings, project));
        // A fault that has outgrown its entry leaves that unspent, yet is not mended.
        self.accepted.forget(&findings, project);
        drop_consequences(&mut findings);
        (findings, preexisting)
    }

    pub fn finish(mut self, coverage: &BaselineCoverage) -> Counts {
        for (entry, allowance) in &self.accepted.0 {
            if allowance.count > 0 && coverage.includes(entry) {
                self.counts.mended += 1;
            }
        }
        self.counts
    }
}
