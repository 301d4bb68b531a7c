//! The word for a requirement, and the number after it, as headings and references write them.

use std::fmt;

use crate::text::words::{self, starts_with_digit};

/// In lower case. A word comes before the shorter ones that it starts with.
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

/// What follows the label that `text` starts with.
pub fn strip_label(text: &str) -> Option<&str> {
    let initial = text.chars().next()?.to_lowercase().next()?;
    let mut labels = LABELS.iter().filter(|label| label.starts_with(initial));
    labels.find_map(|label| {
        let (head, rest) = text.split_at_checked(label.len())?;
        let is_label = head.eq_ignore_ascii_case(label) || (!head.is_ascii() && head.to_lowercase() == *label);
        is_label.then_some(rest)
    })
}

/// The text from the number onwards, if `text` starts as `Requirement 2` or `REQ-2` does.
pub fn strip_label_before_number(text: &str) -> Option<&str> {
    let rest = strip_label(text)?.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '-' | '.' | '#'));
    starts_with_digit(rest).then_some(rest)
}

/// `2` is a requirement, and `2.3` its third criterion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RequirementId {
    pub requirement: u64,
    pub criterion: Option<u64>,
}

impl RequirementId {
    /// The id that `text` starts with, and the rest.
    pub fn split(text: &str) -> Option<(Self, &str)> {
        let (requirement, rest) = words::number(text)?;
        Some(match rest.strip_prefix('.').and_then(words::number) {
            Some((criterion, rest)) => (
                Self {
                    requirement,
                    criterion: Some(criterion),
                },
                rest,
            ),
            None => (
                Self {
                    requirement,
                    criterion: None,
                },
                rest,
            ),
        })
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
