//! What a reviewer or the judge sent back.

use std::io;
use std::process::ExitStatus;
use std::time::Duration;

use super::prose;
use crate::disk::{ReadError, Source};

const STDERR_CHARS: usize = 300;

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Worth {
    Nothing,
    /// A part of a review, which says something about the plan.
    Part,
    /// It is whole, and reads as a review.
    Review,
}

impl Answer {
    pub fn absent(breakdown: Breakdown) -> Self {
        Self {
            bytes: None,
            breakdown: Some(breakdown),
        }
    }

    /// This reads the whole answer.
    pub fn worth(&self) -> Worth {
        let parsed = prose::parse(&self.text());
        if self.breakdown.is_none() && parsed.is_whole() {
            Worth::Review
        } else if parsed.findings.is_empty() && parsed.blockers.is_empty() {
            Worth::Nothing
        } else {
            Worth::Part
        }
    }

    /// A second failure does not cost the findings that the first one left.
    pub fn may_replace(&self, earlier: Worth) -> bool {
        earlier == Worth::Nothing || self.worth() == Worth::Review
    }

    pub fn text(&self) -> String {
        prose::clean(Source::decode("", self.bytes.as_deref().unwrap_or_default()).text())
    }
}

fn ending(status: ExitStatus) -> String {
    status
        .code()
        .map_or_else(|| status.to_string(), |code| format!("exit status {code}"))
}

fn stderr_end(stderr: &str) -> String {
    let text = prose::clean(stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    let start = text.char_indices().nth_back(STDERR_CHARS - 1).map_or(0, |(at, _)| at);
    if text.is_empty() {
        text
    } else {
        format!(", and its stderr ends \"{}\"", &text[start..])
    }
}
