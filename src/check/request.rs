//! What a run of the pipeline is asked to do, and the audit of its targets side by side.

use std::path::PathBuf;

use rayon::prelude::*;

use super::target::CheckTarget;
use crate::contract::{LoadPurpose, RegisteredWorkflow, TargetAudit, TargetContext};
use crate::disk::{Disk, Files};
use crate::git::{Against, BaseError};
use crate::policy::{Policy, ProfileChoice};
use crate::report::Threshold;

/// Each target, with what its checks found.
pub(super) type Audits = Vec<(CheckTarget, TargetAudit)>;

/// What to check, and how.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub workflows: &'static [RegisteredWorkflow],
    /// The paths are as the user typed them. An empty list means the whole project.
    pub paths: &'a [PathBuf],
    pub base: Option<Against<'a>>,
    /// Without this, it is an error to find no target.
    pub allows_no_target: bool,
    /// The index is judged, in place of the disk.
    pub is_staged: bool,
    /// The index is about to be committed with this message.
    pub commit_message: Option<&'a str>,
    /// The targets are loaded from these. The pipeline puts the index or a commit here.
    pub files: &'a dyn Files,
    pub reads_baseline: bool,
    /// This replaces each workflow's own threshold.
    pub fail_on: Option<Threshold>,
    /// This replaces the profile in the configuration.
    pub profile: Option<ProfileChoice>,
    pub counts_progress: bool,
}

impl<'a> Request<'a> {
    /// A plain `check` of `paths`.
    pub fn new(workflows: &'static [RegisteredWorkflow], paths: &'a [PathBuf]) -> Self {
        Self {
            workflows,
            paths,
            base: None,
            allows_no_target: false,
            is_staged: false,
            commit_message: None,
            files: &Disk,
            reads_baseline: true,
            fail_on: None,
            profile: None,
            counts_progress: false,
        }
    }

    pub(super) fn context<'t>(&self, target: &'t CheckTarget, policy: &'t Policy) -> TargetContext<'t>
    where
        'a: 't,
    {
        let profile = self.profile.unwrap_or(policy.profile());
        let purpose = match self.base {
            _ if self.counts_progress => LoadPurpose::Status,
            Some(_) => LoadPurpose::CompareOrRepair,
            None => LoadPurpose::Check,
        };
        TargetContext {
            profile,
            purpose,
            files: self.files,
            ..TargetContext::new(&target.path, policy)
        }
    }
}

/// Audits the targets in parallel, and leaves out the candidates that turn out to be no target.
pub(super) fn audit_all(
    targets: Vec<CheckTarget>,
    audit: impl Fn(&CheckTarget) -> Result<Option<TargetAudit>, BaseError> + Sync,
) -> Result<Audits, BaseError> {
    let audits = targets
        .into_par_iter()
        .map(|target| Ok(audit(&target)?.map(|audit| (target, audit))));
    audits.filter_map(Result::transpose).collect()
}
