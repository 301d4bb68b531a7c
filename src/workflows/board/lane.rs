//! Defines the three lanes of an index, and reads the headings that open its sections.

use std::fmt;

use super::cell::{EMPHASIS, after_phrase};

/// One of the three lists of an index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Open,
    AwaitingOwner,
    Closed,
}

impl Lane {
    pub const ALL: [Self; 3] = [Self::Open, Self::AwaitingOwner, Self::Closed];

    /// Returns the lane's name as reports spell it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::AwaitingOwner => "awaiting_owner",
            Self::Closed => "closed",
        }
    }

    /// Returns the columns of a table that is created for the lane.
    pub fn default_columns(self) -> &'static [&'static str] {
        match self {
            Self::Open => &["ID", "Title", "Priority", "Status", "Agents"],
            Self::AwaitingOwner => &["ID", "Title", "Waiting on", "Detail"],
            Self::Closed => &["ID", "Title", "Closed", "Detail"],
        }
    }
}

impl fmt::Display for Lane {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Open => "Open",
            Self::AwaitingOwner => "Awaiting Owner",
            Self::Closed => "Closed",
        })
    }
}

/// What a section of the index is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IndexSectionKind {
    Lane(Lane),
    Epics,
    Other,
}

impl IndexSectionKind {
    /// A name stands alone or before punctuation, so `Open questions` and `Open-source work` are no lanes.
    pub fn of_heading(heading: &str) -> Self {
        const NAMES: [(&str, IndexSectionKind); 5] = [
            ("open", IndexSectionKind::Lane(Lane::Open)),
            ("awaiting owner", IndexSectionKind::Lane(Lane::AwaitingOwner)),
            ("closed", IndexSectionKind::Lane(Lane::Closed)),
            ("done", IndexSectionKind::Lane(Lane::Closed)),
            ("epics", IndexSectionKind::Epics),
        ];
        for (name, kind) in NAMES {
            let Some(rest) = after_phrase(heading, name) else {
                continue;
            };
            let after_spaces = rest.trim_start_matches(|c: char| c.is_whitespace() || EMPHASIS.contains(&c));
            let next = rest.strip_prefix('-').unwrap_or(after_spaces);
            if !next.starts_with(char::is_alphanumeric) {
                return kind;
            }
        }
        Self::Other
    }
}
