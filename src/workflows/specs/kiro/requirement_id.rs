//! Reads the word for a requirement, and the number after it, as headings and references write them.

use std::fmt;

use crate::text::words::{self, starts_with_digit};

/// The labels are in lower case. A word comes before the shorter ones that it starts with.
const LABELS: &[&str] = &[
    "requirements",
    "requirement",
    "requisitos",
    "requisito",
    "requisiti",
    "requerimientos",
    "requerimiento",
    "reqs",
    "req",
    "exigences",
    "exigence",
    "anforderungen",
    "anforderung",
    "требования",
    "требование",
    "要件",
    "需求",
    "요구사항",
];

/// Returns what follows the label that `text` starts with.
pub fn strip_label(text: &str) -> Option<&str> {
    let initial = text.bytes().next()?;
    if initial.is_ascii() {
        let mut labels = LABELS.iter().filter(|label| words::may_start_with(label, initial));
        return labels.find_map(|label| words::strip_prefix(text, label));
    }
    for label in LABELS.iter().filter(|label| !label.is_ascii()) {
        if let Some((head, rest)) = text.split_at_checked(label.len())
            && head.to_lowercase() == *label
        {
            return Some(rest);
        }
    }
    None
}

/// Returns the text from the number onwards, if `text` starts as `Requirement 2` or `REQ-2` does.
pub fn strip_label_before_number(text: &str) -> Option<&str> {
    let rest = strip_label(text)?.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '-' | '.' | '#'));
    starts_with_digit(rest).then_some(rest)
}

/// The id of a requirement or criterion: `2` is a requirement, and `2.3` its third criterion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequirementId {
    pub requirement: u64,
    pub criterion: Option<u64>,
}

impl RequirementId {
    /// Returns the id that `text` starts with, and the rest.
    pub fn split(text: &str) -> Option<(Self, &str)> {
        let (requirement, mut rest) = words::number(text)?;
        let mut criterion = None;
        if let Some((number, after_number)) = rest.strip_prefix('.').and_then(words::number) {
            criterion = Some(number);
            rest = after_number;
        }
        Some((Self { requirement, criterion }, rest))
    }
}

impl fmt::Display for RequirementId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.criterion {
            Some(criterion) => write!(formatter, "{}.{criterion}", self.requirement),
            None => write!(formatter, "{}", self.requirement),
        }
    }
}
