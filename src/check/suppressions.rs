//! Leaves out what the configuration hides, what the merge base already had and what the baseline accepts.

use std::path::Path;

use crate::policy::baseline::Coverage;
use crate::policy::{Policy, Screened};
use crate::report::{AcceptedFindings, Finding, drop_consequences, folded_count};

/// How many findings were left out, by cause.
#[derive(Default)]
pub struct Counts {
    pub ignored: usize,
    pub baselined: usize,
    pub preexisting: usize,
    /// Not left out: entries of the baseline whose fault is gone, and which would accept it again.
    pub mended: usize,
}

pub struct Suppressions<'a> {
    policy: &'a Policy,
    /// What is left of the baseline.
    accepted: AcceptedFindings,
    counts: Counts,
}

impl<'a> Suppressions<'a> {
    pub fn new(policy: &'a Policy, accepted: AcceptedFindings) -> Self {
        Self {
            policy,
            accepted,
            counts: Counts::default(),
        }
    }

    /// The findings to report, and those that were there before. `at_fork` holds the findings of the same `place` at
    /// the merge base.
    pub fn apply(
        &mut self,
        place: Option<&Path>,
        findings: Vec<Finding>,
        mut at_fork: Vec<Finding>,
    ) -> (Vec<Finding>, Vec<Finding>) {
        let project = self.policy.project();
        let Screened {
            kept: mut findings,
            ignored,
        } = self.policy.screen(findings);
        for finding in &mut at_fork {
            self.policy.set_level(finding);
        }
        let preexisting = AcceptedFindings::of(&at_fork, project).take_in(place, &mut findings, project);
        self.counts.ignored += ignored;
        self.counts.preexisting += folded_count(&preexisting);
        // An old finding that is in the baseline too uses up its entry, which would otherwise excuse a new one.
        self.accepted.spend_on(&preexisting, project);
        self.counts.baselined += folded_count(&self.accepted.take_from(&mut findings, project));
        // A fault that has outgrown its entry leaves that unspent, yet is not mended.
        self.accepted.forget(&findings, project);
        drop_consequences(&mut findings);
        (findings, preexisting)
    }

    pub fn finish(self, coverage: &Coverage) -> Counts {
        let unspent = self
            .accepted
            .0
            .iter()
            .filter(|(entry, left)| left.count > 0 && coverage.includes(entry));
        Counts {
            mended: unspent.count(),
            ..self.counts
        }
    }
}
