//! Status words and marks, reduced to six classes.

use std::fmt;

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

const UNVERIFIED: &[&str] = &["ready for verification", "pending verification", "awaiting verification"];

/// Where two phrases start with one word, the longer comes first.
const PHRASES: &[(Progress, &[&str])] = &[
    (Progress::Built, UNVERIFIED),
    (Progress::Unstarted, &["not started", "not yet started", "not planned", "not yet planned", "ready to plan"]),
    (Progress::Unstarted, &["pending", "discussed", "discussing", "tbd"]),
    (Progress::Planned, &["planning", "planned", "ready to execute"]),
    (Progress::Active, &["in progress", "building", "executing", "partial", "partially", "needs fixes", "paused"]),
    (Progress::Active, &["not complete", "not yet complete", "not done"]),
    (Progress::Built, &["built", "executed", "reviewing", "verifying"]),
    (Progress::Done, &["complete", "completed", "done", "verified", "shipped", "archived"]),
    (Progress::Dropped, &["deferred", "skipped", "cancelled", "canceled", "superseded", "dropped", "abandoned"]),
];

impl Progress {
    /// The class of the earliest status word, so `Planning complete` is planned; with no word, that of a mark.
    pub fn of(text: &str) -> Option<Self> {
        match Self::first_word(text).map(|(class, _)| class).or_else(|| Self::of_marks(text))? {
            Self::Done if words::says(text, UNVERIFIED) => Some(Self::Built),
            class => Some(class),
        }
    }

    /// The earliest status word, as it is spelled.
    pub fn first_word(text: &str) -> Option<(Self, &str)> {
        words::tails(text).find_map(|tail| Self::strip(tail).map(|(class, rest)| (class, words::before(tail, rest))))
    }

    /// The class of the status word that `text` starts with, and the rest.
    pub fn strip(text: &str) -> Option<(Self, &str)> {
        PHRASES.iter().find_map(|(class, phrases)| Some((*class, words::strip_any(text, phrases)?)))
    }

    /// The class of a text that is one status word or mark, and says nothing else.
    pub fn of_bare(text: &str) -> Option<Self> {
        match Self::strip(words::skip_symbols(text)) {
            Some((class, rest)) => words::skip_symbols(rest).is_empty().then_some(class),
            None => Self::of_marks(text).filter(|_| words::skip_symbols(text).is_empty()),
        }
    }

    pub fn of_marks(text: &str) -> Option<Self> {
        text.char_indices().find_map(|(at, mark)| match mark {
            // `string[]` is no checkbox.
            '[' if text[..at].ends_with(char::is_alphanumeric) => None,
            '[' => Self::strip_checkbox(&text[at..]).map(|(class, _)| class),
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

    /// The class of the checkbox that `text` starts with, and the rest.
    pub fn strip_checkbox(text: &str) -> Option<(Self, &str)> {
        let boxes = [("[ ]", Self::Unstarted), ("[]", Self::Unstarted), ("[x]", Self::Done), ("[~]", Self::Dropped)];
        boxes.into_iter().find_map(|(checkbox, class)| Some((class, words::strip_prefix(text, checkbox)?)))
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

pub fn is_in_progress(line: &str) -> bool {
    line.contains(['🚧', '🔄']) || words::says(line, &["in progress"])
}

/// Whether a line about a milestone marks it as the one being worked on.
pub fn is_ongoing(line: &str) -> bool {
    is_in_progress(line) || words::says(line, &["current"])
}

/// Whether a line about a milestone marks it as shipped.
pub fn is_shipped(line: &str) -> bool {
    (line.contains('✅') || words::says(line, &["shipped", "complete", "completed", "archived"])) && !is_ongoing(line)
}
