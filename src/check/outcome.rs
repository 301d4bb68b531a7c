//! What one run of `check` found, target by target.

use std::path::{Path, PathBuf};

use super::suppressions::Counts;
use super::target::CheckTarget;
use crate::disk::Project;
use crate::policy::baseline::{self, BaselineCoverage};
use crate::report::{Failure, Finding, Threshold, fold, folded_count};
use crate::work::{PlanChanges, TargetProgress};

/// All that one run of `check` found, and how much it left out.
pub struct PipelineOutcome {
    pub(super) coverage: BaselineCoverage,
    /// This is the absolute form of the request's paths.
    pub searched: Vec<PathBuf>,
    pub sections: Vec<CheckSection>,
    pub counts: Counts,
    pub notices: Vec<String>,
    /// The id of the merge base, if there was a base and it has a commit.
    pub merge_base: Option<String>,
}

impl PipelineOutcome {
    pub fn targets(&self) -> impl Iterator<Item = &CheckTarget> {
        self.sections.iter().filter_map(|section| section.target.as_ref())
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.sections.iter().flat_map(|section| &section.findings)
    }

    /// Joins related findings as a reader sees them. Whatever acts on single faults must run before this.
    pub fn folded(mut self) -> Self {
        for section in &mut self.sections {
            section.findings = fold(std::mem::take(&mut section.findings));
        }
        self
    }

    /// Moves every finding into the baseline, except those that stand for something unchecked.
    pub fn write_baseline(&mut self, project: &Project) -> Result<(), Failure> {
        let findings = self.sections.iter().flat_map(|section| &section.findings);
        baseline::write(project, &self.coverage, findings)?;
        for section in &mut self.sections {
            let recorded = section.findings.extract_if(.., |finding| !finding.is_unchecked);
            self.counts.baselined += folded_count(&recorded.collect::<Vec<_>>());
            section.threshold = Threshold::Never;
        }
        Ok(())
    }
}

/// One target's findings or, with no target, some that concern the project as a whole.
pub struct CheckSection {
    pub target: Option<CheckTarget>,
    pub findings: Vec<Finding>,
    /// These findings were left out because the merge base has them too.
    pub preexisting: Vec<Finding>,
    /// This is false for a project that is only being set up, and so lacks files as a matter of course.
    pub has_begun: bool,
    /// The base had work that is missing now, though it may be too little to be a loss.
    pub has_less_work: bool,
    pub progress: Option<TargetProgress>,
    /// This says what was done to the items since the merge base.
    pub changes: Option<PlanChanges>,
    /// The PATH with which `fix` reaches all of the target.
    pub home: Option<PathBuf>,
    pub(super) threshold: Threshold,
}

impl CheckSection {
    pub(super) fn new(target: Option<CheckTarget>, findings: Vec<Finding>, fail_on: Option<Threshold>) -> Self {
        let info = target.as_ref().map(|target| &target.workflow.info);
        let threshold = fail_on.unwrap_or(info.map_or(Threshold::Warning, |info| info.fails_on));
        let workflow = info.map(|info| info.name);
        let findings = findings.into_iter().map(|finding| finding.with("workflow", workflow));
        Self {
            target,
            findings: findings.collect(),
            preexisting: Vec::new(),
            has_begun: true,
            has_less_work: false,
            progress: None,
            changes: None,
            home: None,
            threshold,
        }
    }

    pub fn place(&self) -> Option<&Path> {
        self.target.as_ref().map(|target| target.path.as_path())
    }

    pub fn failed(&self) -> bool {
        self.failures().next().is_some()
    }

    /// Lists the findings that make the check fail.
    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| self.threshold.is_reached_by(finding.severity))
    }
}
