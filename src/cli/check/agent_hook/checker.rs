//! Runs `check` for the hook, and keeps the findings that an agent at work should hear.

use crate::base::WORK_VANISHED;
use crate::check::{self, INVALID_BASE, PipelineOutcome, Request};
use crate::cli::check::CheckArguments;
use crate::cli::session::Session;
use crate::git::Against;
use crate::report::{Failure, Finding, Threshold};

/// The agent can mend a warning as cheaply as an error, and now is when it knows why.
const THRESHOLD: Threshold = Threshold::Warning;

/// The check that the hook's arguments ask for, in one checkout.
pub struct HookChecker<'a> {
    pub request: Request<'a>,
    pub session: &'a Session,
}

impl<'a> HookChecker<'a> {
    pub fn new(arguments: &'a CheckArguments, session: &'a Session) -> Self {
        let request = Request {
            // A hook in the user's own settings also runs in projects that keep no plans.
            allows_no_target: true,
            counts_progress: true,
            ..arguments.request(session)
        };
        Self { request, session }
    }

    /// A path may lie outside the project, and `--base` may move, so equal snapshots then prove nothing.
    pub fn sees_only_what_snapshots_hold(&self) -> bool {
        self.request.base.is_none() && self.request.paths.is_empty()
    }

    /// Compares with `--base`, or else with `HEAD`, or else with nothing.
    pub fn run_against_commit(&self) -> Result<PipelineOutcome, Failure> {
        if self.request.base.is_none() && self.session.project.git_top_level().is_some() {
            match self.run(Some(Against::Ref("HEAD"))) {
                Err(failure) if failure.code == INVALID_BASE => {
                    let notice = format!("cannot compare with the last commit: {failure}");
                    self.session.notice(&notice);
                }
                outcome => return outcome,
            }
        }
        self.run(self.request.base)
    }

    pub fn run(&self, base: Option<Against>) -> Result<PipelineOutcome, Failure> {
        let request = Request { base, ..self.request };
        let mut outcome = check::run(&request, &self.session.policy)?;
        for section in &mut outcome.sections {
            let has_begun = section.has_begun;
            let is_worth_saying = |finding: &Finding| self.is_worth_saying(finding, has_begun);
            section.findings.retain(is_worth_saying);
            // No baseline accepts an unreadable file, but telling the agent of it a second time helps nobody.
            for finding in &mut section.findings {
                finding.is_unchecked = false;
            }
        }
        Ok(outcome)
    }

    pub fn is_worth_saying(&self, finding: &Finding, has_begun: bool) -> bool {
        // The configuration's `fail_on` is for CI, where a warning may be let through that an agent should mend.
        let threshold = self.session.fail_on;
        if is_loss(finding) {
            // Owners often clear finished work away, so that is only info. An agent that does so is still asked once.
            return threshold.is_none_or(|threshold| threshold.is_reached_by(finding.severity));
        }
        threshold.unwrap_or(THRESHOLD).is_reached_by(finding.severity)
            && finding.is_due(has_begun, || finding.location.path.exists())
    }
}

pub fn is_loss(finding: &Finding) -> bool {
    finding.rule == &WORK_VANISHED
}
