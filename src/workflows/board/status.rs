//! Reads what a ticket's Status means, and says which lanes it may be in.

use super::lane::Lane;
use crate::text::vocabulary::{Meaning, OwnStage, WrittenStatus, strip_short_of_done};
use crate::text::words::{DASHES, says, skip_symbols};

/// What the Status of a ticket means for its row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TicketStatus {
    Open,
    /// The ticket is open, and is listed under Epics if the index has a table there.
    Epic,
    Awaiting,
    Done,
    /// The Status says done, and `Awaiting Owner` later in its text.
    DoneAwaiting,
    Closed,
    /// The work is put off. Some owners keep such work in sight, and others close it.
    Deferred,
    Unknown,
}

const AWAITING_OWNER: &str = "awaiting owner";

const STAGES: &[OwnStage<TicketStatus>] = &[
    (TicketStatus::Epic, Meaning::NotStarted, &["epic"]),
    (TicketStatus::Awaiting, Meaning::Blocked, &[AWAITING_OWNER]),
    (TicketStatus::Closed, Meaning::Done, &["closed"]),
    (TicketStatus::Closed, Meaning::Dropped, &["duplicate"]),
    (TicketStatus::Deferred, Meaning::Dropped, &["deferred", "postponed"]),
];

impl TicketStatus {
    /// Only the start counts: `In progress — phases 1–2 done` is open.
    pub fn parse(text: &str) -> Self {
        // `Not done yet` does not say whether the work is open or waits for the Owner.
        if strip_short_of_done(skip_symbols(text)).is_some() {
            return Self::Unknown;
        }
        let written = read(text);
        written.stage.unwrap_or(match written.stated {
            Meaning::NotStarted | Meaning::UnderWay | Meaning::Blocked => Self::Open,
            Meaning::Done if says(written.remark, &[AWAITING_OWNER]) => Self::DoneAwaiting,
            Meaning::Done => Self::Done,
            Meaning::Dropped => Self::Closed,
            Meaning::Unknown => Self::Unknown,
        })
    }

    pub fn is_open(self) -> bool {
        matches!(self, Self::Open | Self::Epic)
    }

    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::DoneAwaiting | Self::Closed)
    }

    /// Returns the lane that a new or misplaced row goes to.
    pub fn lane(self) -> Lane {
        match self {
            Self::Open | Self::Epic | Self::Deferred | Self::Unknown => Lane::Open,
            Self::Awaiting | Self::DoneAwaiting => Lane::AwaitingOwner,
            Self::Done | Self::Closed => Lane::Closed,
        }
    }

    /// Whether a row may be in this lane. A Done ticket is not edited again when the Owner closes it.
    pub fn fits(self, lane: Lane) -> bool {
        match self {
            Self::Deferred | Self::Unknown => true,
            Self::Done | Self::DoneAwaiting => lane != Lane::Open,
            _ => lane == self.lane(),
        }
    }
}

fn read(text: &str) -> WrittenStatus<'_, TicketStatus> {
    WrittenStatus::read_with(text, STAGES)
}

/// Whether nobody is expected to do the ticket's work.
pub fn is_dropped(text: &str) -> bool {
    read(text).meaning == Meaning::Dropped
}

/// Whether a status starts as done, and goes on to say that work is left.
pub fn is_hedged(text: &str) -> bool {
    read(text).is_hedged()
}

/// Whether a status holds more than its keyword and a date.
pub fn has_remark(text: &str) -> bool {
    let written = read(text);
    let says_nothing = |c: char| {
        (c.is_ascii() && !c.is_alphabetic()) || DASHES.contains(&c) || Meaning::of_mark(c) == Some(Meaning::Done)
    };
    written.is_hedged() || !written.remark.chars().all(says_nothing)
}

/// Whether a Status cell says nothing that its lane does not.
pub fn is_only_keyword(text: &str) -> bool {
    read(text).is_bare
}

/// Whether a Status cell is merely behind a finished ticket, and does not dispute it.
pub fn only_lags(text: &str) -> bool {
    let written = read(text);
    written.is_bare && written.meaning != Meaning::Blocked && !says(text, &["reopened", "re opened", "reverted"])
}
