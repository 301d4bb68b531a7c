//! The ways of writing a severity.

use super::markup::words;
use crate::text::words::{is_among, range_in, strip_prefix};
use crate::workflows::flywheel::priority::Priority;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    pub priority: Priority,
    /// Written as a P number, which wins over a word.
    pub is_number: bool,
}

/// The words that may stand beside a severity without saying anything else.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "severity", "priority", "level", "risk", "must", "should", "could", "fix", "fixed", "be", "to", "have", "nice",
    "optional", "block", "blocks", "blocking", "non", "finding", "findings", "issue", "issues", "problem", "problems",
    "concerns", "items", "suggestions", "improvements", "and", "or", "before", "merge", "merging", "implementation",
    "recommended", "required", "address", "consider", "nits", "blockers", "nitpicks",
];

impl Rating {
    /// `word` is one of a text's [`terms`].
    pub fn of_word(word: &str) -> Option<Self> {
        let (priority, is_number) =
            match word.strip_prefix(['P', 'p']).filter(|rest| rest.len() == 1).or(spelled_number(word)) {
                Some("0" | "1") => (Priority::P1, true),
                Some("2") => (Priority::P2, true),
                Some("3" | "4") => (Priority::P3, true),
                _ if word.len() > 9 => return None,
                _ if is_among(word, &["critical", "blocker", "blockers", "high"]) => (Priority::P1, false),
                _ if is_among(word, &["medium", "moderate", "major", "important"]) => (Priority::P2, false),
                _ if is_among(word, &["low", "minor", "nit", "nits", "nitpick", "trivial"]) => (Priority::P3, false),
                _ => return None,
            };
        Some(Self { priority, is_number })
    }

    /// The first P number, else the first word.
    pub fn best(ratings: impl IntoIterator<Item = Self>) -> Option<Self> {
        ratings.into_iter().min_by_key(|rating| !rating.is_number)
    }

    pub fn anywhere_in(text: &str) -> Option<Self> {
        Self::best(terms(text).filter_map(Self::of_word))
    }

    /// The rating of a text that says nothing else, such as `P1 — must fix (2)`.
    pub fn alone_in(text: &str) -> Option<Self> {
        words(text).all(Self::is_part_of_one).then(|| Self::anywhere_in(text)).flatten()
    }

    pub fn is_part_of_one(word: &str) -> bool {
        Self::of_word(word).is_some() || is_among(word, FILLER) || word.parse::<u8>().is_ok()
    }
}

/// The words of a text, with `Priority 1` as one.
pub fn terms(text: &str) -> impl Iterator<Item = &str> {
    let mut words = words(text).peekable();
    std::iter::from_fn(move || {
        let word = words.next()?;
        let with = |next: &str| &text[range_in(text, word).start..range_in(text, next).end];
        Some(words.next_if(|next| spelled_number(with(next)).is_some()).map_or(word, with))
    })
}

/// The digit of `Priority 1` or `severity-2`.
pub fn spelled_number(term: &str) -> Option<&str> {
    let rest = strip_prefix(term, "priority").or_else(|| strip_prefix(term, "severity"))?;
    rest.strip_prefix([' ', '-']).filter(|digit| matches!(*digit, "0" | "1" | "2" | "3" | "4"))
}
