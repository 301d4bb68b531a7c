//! A finding's severity in Flywheel's terms.

use std::fmt;

use crate::report::Severity;

/// Ordered worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub enum Priority {
    P1,
    P2,
    P3,
}

impl Priority {
    pub const ALL: [Self; 3] = [Self::P1, Self::P2, Self::P3];

    pub fn severity(self) -> Severity {
        match self {
            Self::P1 => Severity::Error,
            Self::P2 => Severity::Warning,
            Self::P3 => Severity::Info,
        }
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}
