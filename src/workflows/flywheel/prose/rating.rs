//! The ways of writing a severity.

use super::markup::{is_among, words};
use crate::workflows::flywheel::priority::Priority;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rating {
    pub priority: Priority,
    /// Written as a P number, which wins over a word.
    pub is_number: bool,
}

/// The words that may stand beside a severity without saying anything else.
const FILLER: &str = "severity priority level risk must should could fix fixed be to have nice optional block blocks \
    blocking non finding findings issue issues problem problems concerns items suggestions improvements and or before \
    merge merging implementation recommended required address consider nits blockers nitpicks";

impl Rating {
    pub fn of_word(word: &str) -> Option<Self> {
        let (priority, is_number) = match word.as_bytes() {
            [b'P' | b'p', b'0' | b'1'] => (Priority::P1, true),
            [b'P' | b'p', b'2'] => (Priority::P2, true),
            [b'P' | b'p', b'3' | b'4'] => (Priority::P3, true),
            _ if word.len() > 9 => return None,
            _ if is_among(word, "critical blocker blockers high") => (Priority::P1, false),
            _ if is_among(word, "medium moderate major important") => (Priority::P2, false),
            _ if is_among(word, "low minor nit nits nitpick trivial") => (Priority::P3, false),
            _ => return None,
        };
        Some(Self { priority, is_number })
    }

    /// The first P number, else the first word.
    pub fn best(ratings: impl IntoIterator<Item = Self>) -> Option<Self> {
        ratings.into_iter().min_by_key(|rating| !rating.is_number)
    }

    pub fn anywhere_in(text: &str) -> Option<Self> {
        Self::best(words(text).filter_map(Self::of_word))
    }

    /// The rating of a text that says nothing else, such as `P1 — must fix (2)`.
    pub fn alone_in(text: &str) -> Option<Self> {
        words(text).all(Self::is_part_of_one).then(|| Self::anywhere_in(text)).flatten()
    }

    pub fn is_part_of_one(word: &str) -> bool {
        Self::of_word(word).is_some() || is_among(word, FILLER) || word.parse::<u8>().is_ok()
    }
}
