//! Knows the ways of writing a severity.

use std::borrow::Cow;

use crate::text::words::{is_among, range_in, says, words};
use crate::workflows::flywheel::review::findings_file::Priority;

/// A severity, and how it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    pub priority: Priority,
    /// It was written as a P number, which wins over a word.
    pub is_number: bool,
}

/// These are each priority's numbers, then its words. A hyphen in a term counts as a space.
const TERMS: [(Priority, &[&str], &[&str]); 3] = [
    (
        Priority::P1,
        &["p0", "p1", "priority 0", "priority 1", "severity 0", "severity 1"],
        &[
            "critical",
            "severe",
            "high",
            "blocker",
            "blockers",
            "blocking",
            "showstopper",
            "showstoppers",
            "must fix",
        ],
    ),
    (
        Priority::P2,
        &["p2", "priority 2", "severity 2"],
        &["medium", "moderate", "major", "important"],
    ),
    (
        Priority::P3,
        &["p3", "p4", "priority 3", "priority 4", "severity 3", "severity 4"],
        &["low", "minor", "nit", "nits", "nitpick", "trivial", "non blocking"],
    ),
];

/// These words may stand beside a severity without saying anything else.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "severity", "priority", "level", "risk", "must", "should", "could", "fix", "fixed", "be", "to", "have", "nice",
    "optional", "block", "blocks", "non", "finding", "findings", "issue", "issues", "problem", "problems", "concerns",
    "items", "suggestions", "improvements", "and", "or", "before", "merge", "merging", "shipping", "release",
    "implementation", "recommended", "required", "address", "consider", "nitpicks", "found", "identified",
];
/// After these, a severity is one that the finding does not have: `P2 (not P1)`, `P3, down from P1`.
pub const HEDGES: &[&str] = &[
    "not", "no", "from", "than", "below", "was", "would", "could", "if", "unless",
];

impl Rating {
    /// Reads one of a text's [`terms`] as a severity.
    pub fn of_word(term: &str) -> Option<Self> {
        let mut term = Cow::Borrowed(term);
        if term.contains('-') {
            term = term.replace('-', " ").into();
        }
        for (priority, numbers, names) in TERMS {
            let is_number = is_among(&term, numbers);
            if is_number || is_among(&term, names) {
                return Some(Self { priority, is_number });
            }
        }
        None
    }

    /// Returns the worst P number, or else the worst word.
    pub fn worst(ratings: impl IntoIterator<Item = Self>) -> Option<Self> {
        ratings.into_iter().min_by_key(|it| (!it.is_number, it.priority))
    }

    /// Reads the value of a `Severity:` label. Of two ratings the worse counts, since one may correct the other.
    pub fn stated_in(value: &str) -> Option<Self> {
        let unstruck: Vec<&str> = value.split("~~").step_by(2).collect();
        let mut ratings = Vec::new();
        for clause in unstruck.join(" ").split([',', ';', '(', ')', '—', '→', '>']) {
            let mut is_hedged = false;
            for term in terms(clause) {
                is_hedged = is_among(term, HEDGES) || (is_hedged && !is_among(term, &["to", "but", "now"]));
                // `Medium (high likelihood)` rates something else as high.
                let is_adjective = is_among(term, &["high"]) && !ratings.is_empty() && !says(clause, &["to high"]);
                if !is_hedged && (!is_adjective || Self::alone_in(clause).is_some()) {
                    ratings.extend(Self::of_word(term));
                }
            }
        }
        Self::worst(ratings)
    }

    /// Reads a text that says nothing but a severity, such as `P1 — must fix (2)`.
    pub fn alone_in(text: &str) -> Option<Self> {
        if !words(text).all(Self::is_rating_word) {
            return None;
        }
        Self::worst(terms(text).filter_map(Self::of_word))
    }

    /// Tells whether a word is a severity, or may stand beside one without saying anything else.
    pub fn is_rating_word(word: &str) -> bool {
        Self::of_word(word).is_some() || is_among(word, FILLER) || word.parse::<u8>().is_ok()
    }
}

/// Returns the words of a text, with `Priority 1` or `must-fix` as one.
pub fn terms(text: &str) -> impl Iterator<Item = &str> {
    let mut words = words(text).peekable();
    std::iter::from_fn(move || {
        let word = words.next()?;
        if let Some(next) = words.peek() {
            let pair = &text[range_in(text, word).start..range_in(text, next).end];
            if Rating::of_word(pair).is_some() {
                words.next();
                return Some(pair);
            }
        }
        Some(word)
    })
}
