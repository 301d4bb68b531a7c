//! What the words of a status mean.

use crate::progress::DROPPED_WORDS;
use crate::text::words::{before, says, skip_symbols, strip_any, strip_phrase};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Backlog,
    Ready,
    Active,
    Review,
    Done,
    Dropped,
}

const STAGES: &[(Stage, &[&str])] = &[
    (Stage::Done, &["done", "complete", "completed", "deployed"]),
    (Stage::Backlog, &["backlog", "todo", "not started"]),
    (Stage::Ready, &["ready for dev", "ready for development", "draft", "drafted"]),
    (Stage::Active, &["in progress", "inprogress", "contexted"]),
    (Stage::Review, PLAIN_REVIEW),
    (Stage::Review, &["dev complete"]),
    (Stage::Dropped, DROPPED_WORDS),
    (Stage::Dropped, &["won't do", "removed", "obsolete", "deprecated"]),
];
const PLAIN_REVIEW: &[&str] = &["review", "in review", "ready for review"];
const HEDGES_OF_OPEN: &[&str] = &["done", "complete", "completed", "passed", "approved"];
const HEDGES_OF_DONE: &[&str] = &["pending", "awaiting", "partial", "partially", "except", "ready for"];
/// Words that are struck, or stand behind an empty box, are what the status is not.
const DISCLAIMERS: &[&str] = &["~~", "[ ]"];
/// Usual in a story's file, yet of no one stage: `Approved` may mean "start" or "passed".
const STAGELESS: &[&str] = &["approved", "ready for done", "blocked"];

impl Stage {
    /// By the words that a status starts with. One that goes on to say otherwise has no stage.
    pub fn of(written: &str) -> Option<Self> {
        let status = skip_symbols(written);
        if DISCLAIMERS.iter().any(|mark| before(written, status).contains(mark)) {
            return None;
        }
        if strip_phrase(status, "pending").is_some_and(|rest| skip_symbols(rest).is_empty()) {
            return Some(Self::Backlog);
        }
        let (stage, rest) = STAGES.iter().find_map(|(stage, words)| Some((*stage, strip_any(status, words)?)))?;
        let hedges = match stage {
            Self::Done => HEDGES_OF_DONE,
            Self::Dropped => &[],
            _ => HEDGES_OF_OPEN,
        };
        (!says(rest, hedges)).then_some(stage)
    }

    pub fn is_open(self) -> bool {
        !matches!(self, Self::Done | Self::Dropped)
    }
}

/// Whether a story's file may say this.
pub fn is_known(status: &str) -> bool {
    Stage::of(status).is_some() || strip_any(skip_symbols(status), STAGELESS).is_some()
}

/// Whether it says "review" and nothing else, so that replacing it loses no remark.
pub fn is_plain_review(status: &str) -> bool {
    strip_any(status, PLAIN_REVIEW) == Some("")
}
