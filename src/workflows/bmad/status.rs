//! Reads a status as one of BMAD's stages, on top of the status words that all workflows share.

use crate::text::unfinished::{is_finished, is_unreserved};
use crate::text::vocabulary::{Meaning, OwnStage, WrittenStatus};
use crate::text::words::{before, says, skip_symbols, starts_with_word, strip_any, strip_phrase, tails};

/// How far a story or an epic has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SprintStage {
    Backlog,
    Ready,
    Active,
    Blocked,
    Review,
    Done,
    Dropped,
}

const OWN_STAGES: &[OwnStage<SprintStage>] = &[
    (
        SprintStage::Ready,
        Meaning::NotStarted,
        &["ready for dev", "ready for development", "draft", "drafted"],
    ),
    (SprintStage::Active, Meaning::UnderWay, &["contexted"]),
    (SprintStage::Review, Meaning::UnderWay, PLAIN_REVIEW),
    (
        SprintStage::Review,
        Meaning::UnderWay,
        &["dev complete", "awaiting review", "ready for code review"],
    ),
];
const PLAIN_REVIEW: &[&str] = &["review", "in review", "ready for review"];
/// These are usual in a story's file, yet of no one stage: `Approved` may mean "start" or "passed".
const STAGELESS: &[&str] = &["approved", "ready for done"];

impl SprintStage {
    /// Reads the words that a status starts with. A status that goes on to say otherwise has no stage.
    pub fn parse(written: &str) -> Option<Self> {
        let status = WrittenStatus::read_with(written, OWN_STAGES);
        if status.is_hedged() || (!status.is_bare && is_unclear(written, status.remark)) {
            return None;
        }
        let stage = match (status.stage, status.meaning) {
            (Some(stage), _) => stage,
            (None, Meaning::NotStarted) => Self::Backlog,
            (None, Meaning::UnderWay) => Self::Active,
            (None, Meaning::Blocked) => return Some(Self::Blocked),
            (None, Meaning::Done) if is_qualified(status.remark) => return None,
            (None, Meaning::Done) => Self::Done,
            (None, Meaning::Dropped) => Self::Dropped,
            (None, Meaning::Unknown) => return None,
        };
        // Behind an empty box stands what the status is not.
        let is_unchosen = before(written, skip_symbols(written)).contains("[ ]");
        if is_unchosen || (stage.is_open() && says_finished(status.remark)) {
            return None;
        }
        Some(stage)
    }

    pub fn is_open(self) -> bool {
        !matches!(self, Self::Done | Self::Dropped)
    }

    /// Whether work on it has started and is not over.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Active | Self::Blocked | Self::Review)
    }
}

/// Whether a status with a remark is ambiguous: `✅ Ready` may mean ready to start, and `Pending sign-off` is far from
/// the backlog.
fn is_unclear(written: &str, remark: &str) -> bool {
    let stated = skip_symbols(before(written, remark));
    stated.is_empty() || (strip_phrase(stated, "pending").is_some() && starts_with_word(remark.trim_start()))
}

/// Whether a word is joined to the status, and makes it one of the writer's own: `done-locally`.
fn is_qualified(remark: &str) -> bool {
    let joined = remark.strip_prefix(['-', '_']);
    joined.is_some_and(|word| word.starts_with(char::is_alphabetic) && !is_finished(word))
}

fn says_finished(remark: &str) -> bool {
    let starts_with_done = |text| matches!(Meaning::strip(text), Some((Meaning::Done, _)));
    says(remark, &["passed", "approved"]) || tails(remark).any(starts_with_done)
}

/// Whether the status is one that story files are known to use, with or without a stage.
pub fn is_known(status: &str) -> bool {
    SprintStage::parse(status).is_some() || strip_any(skip_symbols(status), STAGELESS).is_some()
}

/// Whether the status says "review" and nothing else, so that replacing it loses no remark.
pub fn is_plain_review(status: &str) -> bool {
    strip_any(status, PLAIN_REVIEW) == Some("")
}

/// Whether the status names a stage and nothing else, so that replacing it loses no remark.
pub fn is_plain(status: &str) -> bool {
    WrittenStatus::read_with(status, OWN_STAGES).is_bare
}

/// Whether the status says "done" and nothing else.
pub fn is_plain_done(status: &str) -> bool {
    let status = WrittenStatus::read(status);
    status.is_bare && status.meaning == Meaning::Done
}

/// Whether a later line of a story says no more than that it is finished or waits for its review.
pub fn is_review_or_finished(written: &str) -> bool {
    // A log of the story's way ends with where it stands: `drafted → review`.
    let written = written.rsplit(['→', '>']).next().unwrap_or(written).trim();
    let status = WrittenStatus::read_with(written, OWN_STAGES);
    // BMAD's review marks each criterion that is met with this word.
    let is_met = skip_symbols(written).eq_ignore_ascii_case("implemented");
    is_met || is_finished(written) || (status.stage == Some(SprintStage::Review) && is_unreserved(status.remark))
}
