//! `check --format agent-hook`: the input and exit codes of a Claude Code stop hook.
//!
//! To that caller exit 2 means "keep working", so an error that exited 2 would hold the agent for ever. Errors exit 1,
//! which is shown to the user and blocks nothing.

use std::io::{self, IsTerminal};

use serde::Deserialize;

use crate::check::NOTHING_TO_CHECK;
use crate::report::{Failure, Report, Threshold};

pub const ERROR_EXIT: u8 = 1;
/// The agent can mend a warning as cheaply as an error, and now is when it knows why.
pub const THRESHOLD: Threshold = Threshold::Warning;

#[derive(Default, Deserialize)]
struct Event {
    /// The agent is already continuing because a stop hook sent it back.
    #[serde(default)]
    stop_hook_active: bool,
}

/// Runs `check` unless the agent was already sent back in this turn, and keeps the findings that should stop it.
pub fn answer(threshold: Threshold, check: impl FnOnce() -> Result<Report, Failure>) -> Result<Report, Failure> {
    if read_event()?.stop_hook_active {
        return Ok(Report::default());
    }
    match check() {
        Ok(mut report) => {
            report.findings.retain(|finding| threshold.is_reached_by(finding.severity));
            Ok(Report { failed: !report.findings.is_empty(), ..report })
        }
        // A hook in the user's own settings also runs in projects that keep no plans.
        Err(failure) if failure.code == NOTHING_TO_CHECK => Ok(Report::default()),
        Err(failure) => Err(failure),
    }
}

/// With no input, as when a person tries the hook, it is the turn's first stop.
fn read_event() -> Result<Event, Failure> {
    if io::stdin().is_terminal() {
        return Ok(Event::default());
    }
    let first = serde_json::Deserializer::from_reader(io::stdin().lock()).into_iter().next().transpose();
    let invalid = |error| Failure::new("invalid_hook_input", format!("standard input is not a hook event: {error}"));
    first.map(Option::unwrap_or_default).map_err(invalid)
}
