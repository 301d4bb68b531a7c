//! Holds what a reviewer or the judge sent back, and says how complete that is.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use super::prose;
use crate::disk::{ReadError, Source};

const STDERR_CHARS: usize = 300;

/// What a model printed, and what went wrong if it did not finish.
pub struct Answer {
    pub bytes: Option<Vec<u8>>,
    pub breakdown: Option<Breakdown>,
}

/// Why an answer is not whole. The text follows the name of whoever owed it.
#[derive(Debug, thiserror::Error)]
pub enum Breakdown {
    #[error("was stopped at the timeout of {} s", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("ended with {}{}", ending(*.status), stderr_end(.stderr_tail))]
    Crashed { status: ExitStatus, stderr_tail: String },
    #[error("was stopped after it printed more than 8 MiB")]
    Runaway,
    #[error("could not be started: {0}")]
    NotStarted(io::Error),
    #[error("crashed or was stopped before it had finished {name}")]
    SavedUnfinished { name: String },
    #[error("has a saved review of another plan, or of {plan} before it changed")]
    OfAnotherPlan { plan: String },
    #[error("has no saved review: cannot read {name}: {cause}")]
    NotSaved { name: String, cause: ReadError },
}

/// How much of a review an answer holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completeness {
    Nothing,
    /// It is a part of a review, which says something about the plan.
    Partial,
    /// It is whole, and reads as a review.
    Whole,
}

impl Answer {
    pub fn absent(breakdown: Breakdown) -> Self {
        Self {
            bytes: None,
            breakdown: Some(breakdown),
        }
    }

    /// Parses the whole answer, to tell how much of a review it holds.
    pub fn completeness(&self) -> Completeness {
        let parsed = prose::parse(&self.text());
        if self.breakdown.is_none() && parsed.is_whole() {
            Completeness::Whole
        } else if parsed.findings.is_empty() && parsed.blockers.is_empty() {
            Completeness::Nothing
        } else {
            Completeness::Partial
        }
    }

    /// A second failure does not cost the findings that the first one left.
    pub fn may_replace(&self, earlier: Completeness) -> bool {
        earlier == Completeness::Nothing || self.completeness() == Completeness::Whole
    }

    pub fn text(&self) -> String {
        prose::clean(Source::decode("", self.bytes.as_deref().unwrap_or_default()).text())
    }
}

fn ending(status: ExitStatus) -> String {
    match status.code() {
        Some(code) => format!("exit status {code}"),
        None => status.to_string(),
    }
}

fn stderr_end(stderr: &str) -> String {
    let text = prose::clean(stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    let start = text
        .char_indices()
        .nth_back(STDERR_CHARS - 1)
        .map_or(0, |(index, _)| index);
    if text.is_empty() {
        text
    } else {
        format!(", and its stderr ends \"{}\"", &text[start..])
    }
}
