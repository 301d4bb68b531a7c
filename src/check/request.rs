//! What a run of the pipeline is asked to do, and the audit of its targets side by side.

use std::path::PathBuf;

use rayon::prelude::*;

use super::target::Target;
use crate::git::{Against, BaseError};
use crate::policy::{Policy, ProfileChoice};
use crate::report::Threshold;
use crate::workflow::{Audit, Context, Registered, Wanted};

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub workflows: &'static [Registered],
    /// As the user typed them; none means the whole project.
    pub paths: &'a [PathBuf],
    pub base: Option<Against<'a>>,
    /// Finding none is otherwise an error.
    pub allows_no_target: bool,
    pub is_tracked_only: bool,
    pub reads_baseline: bool,
    /// Replaces each workflow's own threshold.
    pub fail_on: Option<Threshold>,
    /// Replaces that of the configuration.
    pub profile: Option<ProfileChoice>,
    pub counts_progress: bool,
}

impl<'a> Request<'a> {
    /// A plain `check` of `paths`.
    pub fn new(workflows: &'static [Registered], paths: &'a [PathBuf]) -> Self {
        Self {
            workflows,
            paths,
            base: None,
            allows_no_target: false,
            is_tracked_only: false,
            reads_baseline: true,
            fail_on: None,
            profile: None,
            counts_progress: false,
        }
    }

    pub(super) fn context<'t>(&self, target: &'t Target, policy: &'t Policy) -> Context<'t> {
        let profile = self.profile.unwrap_or(policy.profile());
        let wanted = match self.base {
            _ if self.counts_progress => Wanted::Progress,
            Some(_) => Wanted::Model,
            None => Wanted::Findings,
        };
        Context {
            profile,
            wanted,
            ..Context::new(&target.path, policy)
        }
    }
}

/// Leaves out the candidates that turn out to be no target.
pub(super) fn audit_all(
    targets: Vec<Target>,
    audit: impl Fn(&Target) -> Result<Option<Audit>, BaseError> + Sync,
) -> Result<Vec<(Target, Audit)>, BaseError> {
    let audits = targets
        .into_par_iter()
        .map(|target| Ok(audit(&target)?.map(|audit| (target, audit))));
    audits.filter_map(Result::transpose).collect()
}
