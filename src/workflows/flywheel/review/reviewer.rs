//! Names the six reviewers.

use std::fmt;
use std::str::FromStr;

/// One of the six reviewers. Their order numbers their findings.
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
        let names: Vec<&str> = reviewers.iter().map(|reviewer| reviewer.name()).collect();
        names.join(", ")
    }
}

impl fmt::Display for Reviewer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A name may be typed with or without `reviewer-`.
impl FromStr for Reviewer {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let typed = typed.to_lowercase();
        for reviewer in Self::ALL {
            if reviewer.name() == typed || reviewer.name() == format!("reviewer-{typed}") {
                return Ok(reviewer);
            }
        }
        Err(format!("the reviewers are {}", Self::names(&Self::ALL)))
    }
}
