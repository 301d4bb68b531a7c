//! These rules check the lane that a row is in.

use crate::report::text::shortened;
use crate::report::{Finding, Rule, Severity};
use crate::workflows::board::cell;
use crate::workflows::board::closing;
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::id::TicketId;
use crate::workflows::board::index::{BoardIndex, ColumnRole, IndexRow};
use crate::workflows::board::lane::Lane;
use crate::workflows::board::matching::RowMatches;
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

pub fn check<'b>(matches: &RowMatches<'b>) -> Vec<BoardFault<'b>> {
    let index = matches.index;
    let mut faults = Vec::new();
    for (ticket, rows) in matches.tickets.iter().zip(&matches.rows_by_ticket) {
        // If one of several rows is in the right lane, the only fault is that there are several.
        let is_placed = rows.iter().any(|row| ticket.status.fits(row.lane));
        if !is_placed && let Some(row) = rows.first() {
            faults.push(lane_drift(index, row, ticket));
        }
    }
    for matched in &matches.matched_rows {
        if matched.row.lane == Lane::AwaitingOwner {
            faults.push(awaits_owner(index, matched.id, matched.row));
        }
    }
    for row in &index.contents.rows {
        if row.is_in_other_folder && row.lane == Lane::AwaitingOwner {
            faults.push(awaits_owner(index, row.id, row));
        }
    }
    faults
}

/// Returns advice for the user if no rebuild may move the row to the `expected` lane.
fn advice_if_unmovable(index: &BoardIndex, row: &IndexRow, ticket: &Ticket, expected: Lane) -> Option<String> {
    // A row that moves keeps its own Title and Priority, and takes the rest from the ticket.
    let is_copied = |role| role == ColumnRole::Status || index.cell(row, role).is_none();
    let advice = if ticket.header.finished_outcome.is_some() {
        "make the ticket's header agree with its Outcome".to_owned()
    } else if row.lane == Lane::AwaitingOwner {
        format!("correct the ticket's Status, or ask the Owner to move the row to {expected}")
    } else if ticket.undecodable_cells().into_iter().any(is_copied) {
        "save the ticket as UTF-8, so that its row can be moved".to_owned()
    } else {
        return None;
    };
    Some(advice)
}

fn lane_drift<'b>(index: &BoardIndex, row: &'b IndexRow, ticket: &'b Ticket) -> BoardFault<'b> {
    let expected = ticket.status.lane();
    let fault = |advice: String| {
        let status = shortened(ticket.status_text());
        let message = format!(
            "ticket {} is \"{status}\", but its row is under {}",
            ticket.id, row.lane
        );
        let status_location = ticket.locate(&ticket.header.status);
        let finding = Finding::new(&LANE_DRIFT, index.locate(&row.id_range), message, advice)
            .label(format!("under {}", row.lane))
            .related(status_location, format!("belongs under {expected}"))
            .with("lane", row.lane.key())
            .with("expected_lane", expected.key());
        BoardFault::new(ticket.id, finding)
    };
    if let Some(advice) = advice_if_unmovable(index, row, ticket, expected) {
        return fault(advice);
    }
    if expected == Lane::Closed
        && let Some(doubt) = closing::doubt(index, row, ticket)
    {
        let advice = format!("{doubt}: correct the ticket's Status if work is left, or move the row to {expected}");
        return fault(advice).fixed_by(IndexFix::Move(row, ticket), Safety::OnRequest);
    }
    let advice = format!("correct the ticket's Status, or move the row to {expected}");
    fault(advice).fixed_by(IndexFix::Move(row, ticket), Safety::Sure)
}

fn awaits_owner(index: &BoardIndex, id: TicketId, row: &IndexRow) -> BoardFault<'static> {
    let filled_cell = |role| index.cell(row, role).filter(|text| !cell::is_blank(text));
    let mut message = match filled_cell(ColumnRole::Title) {
        Some(title) => format!("{id} \"{}\" waits for the Owner", shortened(title)),
        None => format!("{id} waits for the Owner"),
    };
    if let Some(need) = filled_cell(ColumnRole::WaitingOn) {
        message += &format!(": {}", shortened(need));
    }
    let advice = "nudge the Owner, who alone clears this lane";
    let finding = Finding::new(&STALE_AWAITING_OWNER, index.locate(&row.id_range), message, advice);
    BoardFault::new(id, finding)
}
