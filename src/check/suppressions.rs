//! Leaves out what the configuration hides, what the merge base already had and what the baseline accepts.

use std::collections::HashSet;
use std::path::Path;

use crate::disk::Files;
use crate::policy::Policy;
use crate::policy::baseline::{self, BaselineCoverage};
use crate::report::{AcceptedFindings, Finding, Identity, Severity, drop_consequences, folded_count};

/// These rules say that two things have one number. A merge or a rebase turns `number_taken_on_base` into one of them.
const COLLISIONS: [&str; 4] = [
    "id_collision",
    "phase_collision",
    "roadmap_phase_duplicate",
    "feature_collision",
];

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
    has_base: bool,
    /// The merge base has these entries of the baseline too. Its findings are old anyway, so they accept no others.
    entries_of_base: HashSet<Identity>,
    deliberate_losses: AcceptedFindings,
    pub counts: Counts,
}

impl<'a> Suppressions<'a> {
    pub fn new(policy: &'a Policy, accepted: AcceptedFindings) -> Self {
        Self {
            policy,
            accepted,
            has_base: false,
            entries_of_base: HashSet::new(),
            deliberate_losses: AcceptedFindings::default(),
            counts: Counts::default(),
        }
    }

    /// Prepares for findings that are compared with `merge_base`, of which `deliberate_losses` are to be info.
    pub fn compare_with(&mut self, merge_base: &dyn Files, mut deliberate_losses: Vec<Finding>) {
        let project = self.policy.project();
        self.has_base = true;
        for finding in &mut deliberate_losses {
            self.policy.set_level(finding);
        }
        self.deliberate_losses = AcceptedFindings::of(&deliberate_losses, project);
        for (entry, old) in baseline::read_other(merge_base, project).0 {
            // Plans that git does not track have no findings at the base, so only their entries can accept them.
            let path = project.root().join(&entry.path);
            let has_past = path
                .ancestors()
                .find(|path| path.exists())
                .is_some_and(|path| !merge_base.lacks(path));
            if has_past && self.accepted.0.get(&entry) == Some(&old) {
                self.entries_of_base.insert(entry);
            }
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
        for finding in &findings {
            for identity in self.entries_of_base_for(finding) {
                self.accepted.0.remove(&identity);
            }
        }
        self.counts.baselined += folded_count(&self.accepted.take_from(&mut findings, project));
        // A fault that has outgrown its entry leaves that unspent, yet is not mended.
        self.accepted.forget(&findings, project);
        if self.has_base {
            self.raise_collisions(&mut findings);
        }
        for mut loss in self.deliberate_losses.take_from(&mut findings, project) {
            loss.severity = Severity::Info;
            loss.advice = "nothing, since a commit says that this was meant".into();
            findings.push(loss);
        }
        drop_consequences(&mut findings);
        (findings, preexisting)
    }

    fn entries_of_base_for(&self, finding: &Finding) -> Vec<Identity> {
        if self.entries_of_base.is_empty() {
            return Vec::new();
        }
        let mut identities = Identity::of_members(finding, self.policy.project());
        identities.retain(|identity| self.entries_of_base.contains(identity));
        identities
    }

    /// A collision that is new is still cheap to mend, so it is an error, unless the configuration sets its level.
    fn raise_collisions(&self, findings: &mut [Finding]) {
        for finding in findings {
            if finding.severity == Severity::Warning && COLLISIONS.contains(&finding.rule.id) {
                finding.severity = Severity::Error;
                self.policy.set_level(finding);
            }
        }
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
