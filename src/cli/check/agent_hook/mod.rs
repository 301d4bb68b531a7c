//! `check --format agent-hook`: the hook of Claude Code, Codex and Gemini CLI.
//!
//! To those callers exit 2 means "keep working", so an error that exited 2 would hold the agent for ever. Errors exit
//! 1, which is shown to the user and blocks nothing.

mod event;

use super::Arguments;
use crate::check::NOTHING_TO_CHECK;
use crate::cli::session::Session;
use crate::report::{Failure, Report, Threshold};
use event::Event;

pub const ERROR_EXIT: u8 = 1;
/// The agent can mend a warning as cheaply as an error, and now is when it knows why.
const THRESHOLD: Threshold = Threshold::Warning;
/// Set for the agents that `review` starts. They may not write, so they can mend nothing.
const REVIEWER_VARIABLE: &str = "PLAN_DOCTOR_REVIEWER";

/// The findings that should send the agent back. `session` is an error if the configuration is.
pub fn answer(arguments: &Arguments, session: Result<Session, Failure>) -> Result<Report, Failure> {
    let event = Event::read();
    if std::env::var_os(REVIEWER_VARIABLE).is_some() || event?.must_be_let_go() {
        return Ok(Report::default());
    }
    let session = &session?;
    match super::run(arguments, session) {
        Ok(mut report) => {
            report.findings.retain(|finding| session.threshold(THRESHOLD).is_reached_by(finding.severity));
            Ok(Report { failed: !report.findings.is_empty(), ..report })
        }
        // A hook in the user's own settings also runs in projects that keep no plans.
        Err(failure) if failure.code == NOTHING_TO_CHECK => Ok(Report::default()),
        Err(failure) => Err(failure),
    }
}
