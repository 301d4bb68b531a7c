//! Rules about the lane that a row is in.

use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::workflows::board::cell;
use crate::workflows::board::closing;
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::id::TicketId;
use crate::workflows::board::index::{Index, Role, Row};
use crate::workflows::board::lane::Lane;
use crate::workflows::board::roster::Roster;
use crate::workflows::board::ticket::Ticket;

pub static LANE_DRIFT: Rule = Rule {
    id: "lane_drift",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A row is not in the lane that its ticket's Status calls for.",
    why: "Finished work under Open is picked up again, and live work under Closed is forgotten. Done is right under \
          both Awaiting Owner and Closed. Either side may be the stale one, so `board --write` asks before it moves \
          the row with its notes, and never takes one out of Awaiting Owner. `fix` closes a row only if its \
          ticket has no open box, and neither has a remark.",
    bad: "0002-export.md:  **Status:** Done\nSTATUS.md:       ## Open\n                 | [0002](0002-export.md) | Export |",
    good: "0002-export.md:  **Status:** Done\nSTATUS.md:       ## Closed\n                 | [0002](0002-export.md) | Export |",
};

pub static STALE_AWAITING_OWNER: Rule = Rule {
    id: "stale_awaiting_owner",
    severity: Severity::Info,
    naming_keys: &["id"],
    summary: "A row is parked under Awaiting Owner.",
    why: "No agent picks these up, so they wait until someone reminds the Owner. Every row of the lane is reported, \
          since nothing records when a row arrived.",
    bad: "## Awaiting Owner\n| [0004](0004-colours.md) | Colours | Commit |",
    good: "## Closed\n| [0004](0004-colours.md) | Colours | 2026-05-14 |",
};

pub fn check<'b>(roster: &Roster<'b>) -> impl Iterator<Item = BoardFault<'b>> {
    let index = roster.index;
    let drifted = roster.tickets.iter().zip(&roster.rows_of).filter_map(|(ticket, rows)| {
        // If one of several rows is in the right lane, the only fault is that there are several.
        let is_placed = rows.iter().any(|row| ticket.status.fits(row.lane));
        rows.first().filter(|_| !is_placed).map(|row| drift(index, row, ticket))
    });
    let foreign = index
        .contents
        .rows
        .iter()
        .filter(|row| row.foreign)
        .map(|row| (row.id, row));
    let rows = roster
        .matched_rows
        .iter()
        .map(|matched| (matched.id, matched.row))
        .chain(foreign);
    drifted.chain(
        rows.filter(|(_, row)| row.lane == Lane::AwaitingOwner)
            .map(|(id, row)| parked(index, id, row)),
    )
}

/// Why a rebuild may not move a row.
enum Obstacle {
    FinishedOutcome,
    OwnersLane,
    GarbledTicket,
}

impl Obstacle {
    fn of(index: &Index, row: &Row, ticket: &Ticket) -> Option<Self> {
        // A row that moves keeps its own Title and Priority, and takes the rest from the ticket.
        let is_copied = |role: Role| role == Role::Status || index.cell(row, role).is_none();
        if ticket.header.finished_outcome.is_some() {
            Some(Self::FinishedOutcome)
        } else if row.lane == Lane::AwaitingOwner {
            Some(Self::OwnersLane)
        } else {
            ticket
                .garbled_cells()
                .into_iter()
                .any(is_copied)
                .then_some(Self::GarbledTicket)
        }
    }
}

fn drift<'b>(index: &Index, row: &'b Row, ticket: &'b Ticket) -> BoardFault<'b> {
    let (expected, obstacle) = (ticket.status.lane(), Obstacle::of(index, row, ticket));
    let doubt = if expected == Lane::Closed {
        closing::doubt(index, row, ticket)
    } else {
        None
    };
    let advice = match obstacle {
        None => match doubt {
            Some(doubt) => {
                format!("{doubt}: correct the ticket's Status if work is left, or move the row to {expected}")
            }
            None => format!("correct the ticket's Status, or move the row to {expected}"),
        },
        Some(Obstacle::FinishedOutcome) => "make the ticket's header agree with its Outcome".to_owned(),
        Some(Obstacle::OwnersLane) => {
            format!("correct the ticket's Status, or ask the Owner to move the row to {expected}")
        }
        Some(Obstacle::GarbledTicket) => "save the ticket as UTF-8, so that its row can be moved".to_owned(),
    };
    let message = format!(
        "ticket {} is \"{}\", but its row is under {}",
        ticket.id,
        shortened(ticket.status_text()),
        row.lane
    );
    let finding = Finding::new(&LANE_DRIFT, index.locate(&row.id_range), message, advice)
        .label(format!("under {}", row.lane))
        .related(
            ticket.locate(&ticket.header.status),
            format!("belongs under {expected}"),
        )
        .with("lane", row.lane.key())
        .with("expected_lane", expected.key());
    let safety = if doubt.is_some() {
        Safety::OnRequest
    } else {
        Safety::Sure
    };
    let fault = BoardFault::new(ticket.id, finding);
    if obstacle.is_none() {
        fault.fixed_by(IndexFix::Move(row, ticket), safety)
    } else {
        fault
    }
}

fn parked(index: &Index, id: TicketId, row: &Row) -> BoardFault<'static> {
    let filled = |role| {
        index
            .cell(row, role)
            .filter(|text| !cell::is_blank(text))
            .map(shortened)
    };
    let title = filled(Role::Title)
        .map(|title| format!(" \"{title}\""))
        .unwrap_or_default();
    let need = filled(Role::WaitingOn)
        .map(|need| format!(": {need}"))
        .unwrap_or_default();
    let message = format!("{id}{title} waits for the Owner{need}");
    let advice = "nudge the Owner, who alone clears this lane";
    BoardFault::new(
        id,
        Finding::new(&STALE_AWAITING_OWNER, index.locate(&row.id_range), message, advice),
    )
}
