//! Status words and marks: how far a phase is, and how a piece of work ended.

use std::fmt;

use super::id::PhaseId;
use crate::text::words;

/// In the order of progress. Where one phase has several, the last wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Progress {
    Unstarted,
    Planned,
    Active,
    Built,
    Done,
    Dropped,
}

const UNVERIFIED: &[&str] =
    &["ready for verification", "pending verification", "awaiting verification", "not verified", "not yet verified"];
/// Here it is a check of the work that is pending, and not the work.
const CHECK_PENDING: &[&str] = &[
    "verification pending",
    "uat pending",
    "checkpoint pending",
    "pending uat",
    "pending checkpoint",
    "pending human verification",
    "pending manual verification",
];
const DONE: &[&str] = &["complete", "completed", "done", "verified", "shipped", "archived"];
/// Each of these takes back a done word that follows it.
const QUALIFIERS: &[&str] = &[
    "not",
    "never",
    "isn't",
    "isn’t",
    "almost",
    "near",
    "nearly",
    "close to",
    "substantially",
    "mostly",
    "largely",
    "partly",
    "partially",
    "half",
    "being",
    "cannot be",
    "to be",
    "yet to be",
    "will be",
];
/// What may stand between the two, as in `not yet fully done` and `2 of 3 plans done`.
const BETWEEN: &[&str] =
    &["yet", "fully", "quite", "been", "all", "marked", "as", "plan", "plans", "tasks", "phases", "waves"];

/// Where two phrases start with one word, the longer comes first.
const PHRASES: &[(Progress, &[&str])] = &[
    (Progress::Built, UNVERIFIED),
    (Progress::Unstarted, &["not started", "not yet started", "not planned", "not yet planned", "ready to plan"]),
    (Progress::Unstarted, &["pending", "discussed", "discussing", "tbd"]),
    (Progress::Planned, &["planning", "planned", "ready to execute"]),
    (Progress::Active, &["in progress", "building", "executing", "partial", "partially", "needs fixes", "paused"]),
    (Progress::Planned, &["not executed", "not yet executed", "not built", "not yet built"]),
    (Progress::Active, &["incomplete", "unfinished"]),
    (Progress::Built, &["built", "executed", "reviewing", "verifying"]),
    (Progress::Done, DONE),
    (Progress::Dropped, crate::progress::DROPPED_WORDS),
];

impl Progress {
    /// The progress of the earliest status word, so `Planning complete` is planned; with no word, that of a mark.
    pub fn of(text: &str) -> Option<Self> {
        let closing_gaps = || words::says(text, &["gap closure"]).then_some(Self::Active);
        match Self::first_word(text)
            .map(|(progress, _)| progress)
            .or_else(|| Self::of_marks(text))
            .or_else(closing_gaps)?
        {
            Self::Done if words::says(text, UNVERIFIED) || awaits_check(text) => Some(Self::Built),
            Self::Unstarted if awaits_check(text) => Some(Self::Active),
            Self::Done if closes_only_a_wave(text) => Some(Self::Active),
            progress => Some(progress),
        }
    }

    /// The earliest status word, as it is spelled.
    pub fn first_word(text: &str) -> Option<(Self, &str)> {
        phrase_starts(text)
            .find_map(|tail| Self::strip(tail).map(|(progress, rest)| (progress, words::before(tail, rest))))
    }

    /// The progress of the status word that `text` starts with, and the rest.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        PHRASES
            .iter()
            .find_map(|(progress, phrases)| Some((*progress, words::strip_any(text, phrases)?)))
            .or_else(|| strip_short_of_done(text))
    }

    /// The progress of a text that is one status word or mark, and says nothing else.
    pub fn of_bare(text: &str) -> Option<Self> {
        match Self::strip(words::skip_symbols(text)) {
            Some((progress, rest)) => words::skip_symbols(rest).is_empty().then_some(progress),
            None => Self::of_marks(text).filter(|_| words::skip_symbols(text).is_empty()),
        }
    }

    pub fn of_marks(text: &str) -> Option<Self> {
        text.char_indices().find_map(|(at, mark)| match mark {
            // `string[]` is no checkbox.
            '[' if text[..at].ends_with(char::is_alphanumeric) => None,
            '[' => Self::strip_checkbox(&text[at..]).map(|(progress, _)| progress),
            _ => Self::of_mark(mark),
        })
    }

    pub fn of_mark(mark: char) -> Option<Self> {
        match mark {
            '✅' | '✓' | '✔' => Some(Self::Done),
            '🚧' | '🔄' => Some(Self::Active),
            _ => None,
        }
    }

    /// The progress of the checkbox that `text` starts with, and the rest.
    pub fn strip_checkbox(text: &str) -> Option<(Self, &str)> {
        let inside = text.strip_prefix('[')?.trim_start();
        let marks = [("x", Self::Done), ("~", Self::Dropped), ("", Self::Unstarted)];
        let (progress, rest) =
            marks.into_iter().find_map(|(mark, progress)| Some((progress, words::strip_prefix(inside, mark)?)))?;
        Some((progress, rest.trim_start().strip_prefix(']')?))
    }

    /// Done or dropped: no more work is expected.
    pub fn is_finished(self) -> bool {
        self >= Self::Done
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Unstarted => "unstarted",
            Self::Planned => "planned",
            Self::Active => "active",
            Self::Built => "built",
            Self::Done => "done",
            Self::Dropped => "dropped",
        }
    }
}

/// Completes "phase 2 is ...".
impl fmt::Display for Progress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Unstarted => "not started",
            Self::Planned => "only planned",
            Self::Active => "in progress",
            other => other.as_str(),
        })
    }
}

/// The start of each word, less the numbers that are no share of the work: `Phase 2 of 5 complete`, `2026/01/09`.
fn phrase_starts(text: &str) -> impl Iterator<Item = &str> {
    words::tails(text).filter(|tail| {
        let before = words::before(text, tail);
        let continues_name =
            || before.ends_with(['/', '.']) || words::strip_suffix(before.trim_end(), "phase").is_some();
        !(words::starts_with_digit(tail) && continues_name())
    })
}

/// `UAT pending`, but not `Pending UAT of phase 1`, which another phase waits for.
fn awaits_check(text: &str) -> bool {
    words::says(text, CHECK_PENDING) && PhaseId::mentions(text).next().is_none()
}

/// `Wave 1 complete`, but not `Wave 2 of 2 complete` or `Wave 2 done, phase complete`.
fn closes_only_a_wave(text: &str) -> bool {
    let number =
        words::strip_phrase(words::skip_symbols(text), "wave").and_then(|rest| words::number(rest.trim_start()));
    let rest = number.and_then(|(_, rest)| words::strip_any(words::skip_symbols(rest), DONE));
    rest.is_some_and(|rest| !words::says(rest, DONE))
}

/// A done word that is negated or partial: `not completed`, `almost done`, `50% complete`, `1/3 plans done`.
fn strip_short_of_done(text: &str) -> Option<(Progress, &str)> {
    let (progress, rest) =
        words::strip_any(text, QUALIFIERS).map(|rest| (Progress::Active, rest)).or(strip_share(text))?;
    let is_gap = |c: char| c.is_whitespace() || "*_-".contains(c);
    let mut rest = rest.trim_start_matches(is_gap);
    while let Some(after) = words::strip_any(rest, BETWEEN) {
        rest = after.trim_start_matches(is_gap);
    }
    Some((progress, words::strip_any(rest, DONE).or_else(|| words::strip_any(rest, &["finished", "passed"]))?))
}

/// `50%`, `1/3` or `1 of 3`, if that is less than the whole.
fn strip_share(text: &str) -> Option<(Progress, &str)> {
    let (part, rest) = words::number(text)?;
    let rest = rest.strip_prefix('.').and_then(words::number).map_or(rest, |(_, rest)| rest).trim_start();
    let (whole, rest) = match rest.strip_prefix('%') {
        Some(rest) => (100, rest),
        None => words::number(rest.strip_prefix('/').or_else(|| words::strip_phrase(rest, "of"))?.trim_start())?,
    };
    (part < whole).then_some((if part == 0 { Progress::Unstarted } else { Progress::Active }, rest))
}

/// Whether the text has a done word, and takes it back.
pub fn falls_short(text: &str) -> bool {
    phrase_starts(text).any(|tail| strip_short_of_done(tail).is_some())
}

/// How a plan or a verification ended, by its own status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    /// It is partial, or awaits someone.
    Open,
    Gaps,
    /// Blocked, halted or failed.
    Stopped,
    Unknown,
}

impl Outcome {
    pub fn of(status: &str) -> Self {
        const SUCCESS: &[&str] = &["pass", "passed", "approved", "success", "successful", "resolved", "finished"];
        const WAITING: &[&str] =
            &["awaiting", "awaits", "waiting", "pending", "needed", "needs", "required", "ready for"];
        /// Each takes back a pass or a done word, wherever it stands: `passed_with_gaps`, `Complete (task 3 blocked)`.
        const RESERVATIONS: &[&str] = &["with gaps", "partial", "partially", "incomplete", "blocked"];
        let status = words::skip_symbols(status);
        let starts_with = |phrases| words::strip_any(status, phrases).is_some();
        let progress = Progress::first_word(status).map(|(progress, _)| progress);
        if starts_with(&["blocked", "halted", "failed", "fail"]) {
            Self::Stopped
        } else if starts_with(&["gaps"]) {
            Self::Gaps
        } else if starts_with(&["aborted", "stopped", "interrupted", "on hold"])
            || words::says(status, WAITING)
            || words::says(status, RESERVATIONS)
            || falls_short(status)
        {
            Self::Open
        } else if starts_with(SUCCESS) || starts_with(DONE) {
            Self::Succeeded
        } else if words::says(status, &["checkpoint", "testing", "diagnosed"])
            || progress.is_some_and(|progress| progress < Progress::Built)
        {
            Self::Open
        } else if progress == Some(Progress::Done) {
            Self::Succeeded
        } else {
            Self::Unknown
        }
    }
}
