//! The six reviewers.

use std::fmt;
use std::str::FromStr;

/// In the order that numbers their findings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reviewer {
    Architecture,
    CodeQuality,
    Patterns,
    Performance,
    DataIntegrity,
    Elegance,
}

impl Reviewer {
    pub const ALL: [Self; 6] = [
        Self::Architecture,
        Self::CodeQuality,
        Self::Patterns,
        Self::Performance,
        Self::DataIntegrity,
        Self::Elegance,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Architecture => "reviewer-architecture",
            Self::CodeQuality => "reviewer-code-quality",
            Self::Patterns => "reviewer-patterns",
            Self::Performance => "reviewer-performance",
            Self::DataIntegrity => "reviewer-data-integrity",
            Self::Elegance => "reviewer-elegance",
        }
    }

    pub fn names(reviewers: &[Self]) -> String {
        reviewers
            .iter()
            .map(|reviewer| reviewer.name())
            .collect::<Vec<_>>()
            .join(", ")
    }
}

impl fmt::Display for Reviewer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// With or without `reviewer-`.
impl FromStr for Reviewer {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let is_meant = |reviewer: &Self| {
            matches!(
                reviewer.name().strip_suffix(&typed.to_lowercase()),
                Some("" | "reviewer-")
            )
        };
        Self::ALL
            .into_iter()
            .find(is_meant)
            .ok_or_else(|| format!("the reviewers are {}", Self::names(&Self::ALL)))
    }
}
