//! What a ticket's Status means, and the lanes it may be in.

use super::cell::{EMPHASIS, after_phrase};
use super::lane::Lane;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Open,
    /// Open, and listed under Epics if the index has a table there.
    Epic,
    Awaiting,
    Done,
    /// Done, with `Awaiting Owner` later in its text.
    DoneAwaiting,
    Closed,
    Unknown,
}

const AWAITING_OWNER: &str = "awaiting owner";

const KEYWORDS: [(&str, Status); 18] = [
    ("open", Status::Open),
    ("in progress", Status::Open),
    ("blocked", Status::Open),
    ("reopened", Status::Open),
    ("todo", Status::Open),
    ("to do", Status::Open),
    ("epic", Status::Epic),
    (AWAITING_OWNER, Status::Awaiting),
    ("done", Status::Done),
    ("fixed", Status::Done),
    ("resolved", Status::Done),
    ("closed", Status::Closed),
    ("cancelled", Status::Closed),
    ("canceled", Status::Closed),
    ("won't fix", Status::Closed),
    ("wontfix", Status::Closed),
    ("duplicate", Status::Closed),
    ("superseded", Status::Closed),
];

impl Status {
    /// Only the start counts: `In progress — phases 1–2 done` is open.
    pub fn of(text: &str) -> Self {
        match keyword(current(text)) {
            Some((Self::Open, rest)) if offers_choices(rest) => Self::Unknown,
            Some((Self::Done, rest)) if says_awaiting_owner(rest) => Self::DoneAwaiting,
            Some((status, _)) => status,
            None => Self::Unknown,
        }
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::Epic)
    }

    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::DoneAwaiting | Self::Closed)
    }

    /// The lane that a new or misplaced row goes to.
    pub fn lane(self) -> Lane {
        match self {
            Self::Open | Self::Epic | Self::Unknown => Lane::Open,
            Self::Awaiting | Self::DoneAwaiting => Lane::AwaitingOwner,
            Self::Done | Self::Closed => Lane::Closed,
        }
    }

    /// A Done ticket is not edited again, so it still reads the same after the Owner has closed it.
    pub fn fits(self, lane: Lane) -> bool {
        match self {
            Self::Unknown => true,
            Self::Done | Self::DoneAwaiting => lane != Lane::Open,
            _ => lane == self.lane(),
        }
    }
}

/// Whether a ticket was closed without being done.
pub fn is_dropped(text: &str) -> bool {
    let start = current(text).trim_start_matches(|c: char| !c.is_alphanumeric());
    Status::of(text) == Status::Closed && after_phrase(start, "closed").is_none()
}

/// What follows a status that is struck out.
fn current(text: &str) -> &str {
    let struck_out = text.strip_prefix("~~").and_then(|rest| rest.split_once("~~"));
    struck_out.map_or(text, |(_, current)| current)
}

/// Whether a Status cell says nothing that its lane does not.
pub fn is_only_keyword(text: &str) -> bool {
    keyword(text).is_some_and(|(_, rest)| rest.chars().all(|c| c == '.' || EMPHASIS.contains(&c)))
}

fn keyword(text: &str) -> Option<(Status, &str)> {
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    KEYWORDS.into_iter().find_map(|(word, status)| Some((status, after_phrase(text, word)?)))
}

/// The template's `Open | In Progress | …`, never filled in. `Open | blocked on legal` offers no choice.
fn offers_choices(rest: &str) -> bool {
    let next = rest.trim_start_matches(|c: char| c == ' ' || c == '\\' || EMPHASIS.contains(&c));
    next.starts_with('|') && next.split('|').any(|choice| is_only_keyword(choice.trim_end_matches([' ', '\\'])))
}

fn says_awaiting_owner(text: &str) -> bool {
    text.match_indices(['a', 'A']).any(|(at, _)| after_phrase(&text[at..], AWAITING_OWNER).is_some())
}
