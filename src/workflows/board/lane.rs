//! The three lanes of an index, and the headings that open its sections.

use std::fmt;

use super::cell::{EMPHASIS, after_phrase};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Open,
    AwaitingOwner,
    Closed,
}

impl Lane {
    pub const ALL: [Self; 3] = [Self::Open, Self::AwaitingOwner, Self::Closed];

    /// As reports spell it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::AwaitingOwner => "awaiting_owner",
            Self::Closed => "closed",
        }
    }

    /// The columns of a table that is created for the lane.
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
pub enum Area {
    Lane(Lane),
    Epics,
    Other,
}

impl Area {
    /// A name stands alone or before punctuation, so `Open questions` and `Open-source work` are no lanes.
    pub fn of_heading(heading: &str) -> Self {
        const NAMES: [(&str, Area); 5] = [
            ("open", Area::Lane(Lane::Open)),
            ("awaiting owner", Area::Lane(Lane::AwaitingOwner)),
            ("closed", Area::Lane(Lane::Closed)),
            ("done", Area::Lane(Lane::Closed)),
            ("epics", Area::Epics),
        ];
        let ends_name = |rest: &str| {
            let next = rest.trim_start_matches(|c: char| c.is_whitespace() || EMPHASIS.contains(&c));
            !rest
                .strip_prefix('-')
                .unwrap_or(next)
                .starts_with(char::is_alphanumeric)
        };
        let named = NAMES
            .into_iter()
            .find(|(name, _)| after_phrase(heading, name).is_some_and(ends_name));
        named.map_or(Self::Other, |(_, area)| area)
    }
}
