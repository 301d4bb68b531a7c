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
    #[error("has no saved review: cannot read {name}: {cause}")]
    NotSaved { name: String, cause: ReadError },
}

impl Answer {
    pub fn absent(breakdown: Breakdown) -> Self {
        Self { bytes: None, breakdown: Some(breakdown) }
    }

    /// Whether it is whole, and reads as a review.
    pub fn is_review(&self) -> bool {
        self.breakdown.is_none() && prose::parse(&self.text()).is_whole()
    }

    /// Whether it is a review, or a part of one that says something about the plan.
    pub fn is_worth_keeping(&self) -> bool {
        let parsed = prose::parse(&self.text());
        !(parsed.findings.is_empty() && parsed.unread.is_empty()) || (self.breakdown.is_none() && parsed.is_whole())
    }

    pub fn text(&self) -> String {
        prose::clean(Source::decode("", self.bytes.as_deref().unwrap_or_default()).text())
    }
}

fn ending(status: ExitStatus) -> String {
    status.code().map_or_else(|| status.to_string(), |code| format!("exit status {code}"))
}

fn stderr_end(stderr: &str) -> String {
    let text = prose::clean(stderr).split_whitespace().collect::<Vec<_>>().join(" ");
    let start = text.char_indices().nth_back(STDERR_CHARS - 1).map_or(0, |(at, _)| at);
    if text.is_empty() { text } else { format!(", and its stderr ends \"{}\"", &text[start..]) }
}
