//! Rules that give each ticket exactly one sound row.

use std::collections::HashSet;

use crate::disk::relative_to;
use crate::report::{Finding, Rule, Severity};
use crate::text::link::Target;
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::folder::Board;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::index::{Index, Row};
use crate::workflows::board::lane::Lane;
use crate::workflows::board::roster::{self, MatchedRow, Roster};
use crate::workflows::board::status::{self, Status};
use crate::workflows::board::ticket::Ticket;

/// How many of a ticket's other rows a finding points at.
const ROWS_SHOWN: usize = 4;

pub static MISSING_TICKET: Rule = Rule {
    id: "missing_ticket",
    severity: Severity::Error,
    naming_keys: &["id"],
    summary: "A row of the index belongs to no ticket file.",
    why: "The file was deleted or never committed, so the index offers work that nobody can read. The row may \
          hold the only copy of its notes, so `fix` leaves it. `board --write` drops it after asking, unless it is \
          under Awaiting Owner, its link leads somewhere, or its ticket lies in a subfolder.",
    bad: "backlog/STATUS.md:  | [0002](0002-export.md) | Export | Open |",
    good: "backlog/STATUS.md:  | [0002](0002-export.md) | Export | Open |\nbacklog/0002-export.md",
};

pub static UNLISTED_TICKET: Rule = Rule {
    id: "unlisted_ticket",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A ticket has no row in the index.",
    why: "Work that is not in the index is not picked up, and gets filed again. A link in a note or an Epics table is \
          not a row. No row is needed for an Epic linked under Epics, a finished ticket named in the prose of Closed, \
          or a ticket in an ID table under another heading, such as Icebox. `board --write` adds the row.",
    bad: "backlog/0002-export.md\nbacklog/STATUS.md:  | — | — | — |",
    good: "backlog/0002-export.md\nbacklog/STATUS.md:  | [0002](0002-export.md) | Export | Open |",
};

pub static DUPLICATE_ROW: Rule = Rule {
    id: "duplicate_row",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A ticket has several rows.",
    why: "A row was copied to its new lane and not removed from the old, or a merge kept both sides. Either row may \
          have the newer notes, so `board --write` touches no row of this ID.",
    bad: "## Open\n| [0002](0002-export.md) | Export |\n## Closed\n| [0002](0002-export.md) | Export |",
    good: "## Open\n| — | — |\n## Closed\n| [0002](0002-export.md) | Export |",
};

pub static MALFORMED_ROW: Rule = Rule {
    id: "malformed_row",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "A row has more cells than its table has columns.",
    why: "A pipe splits a cell even inside backticks. The later cells shift, and those past the last column are not \
          displayed at all. `board --write` touches no row of this ID.",
    bad: "| [0003](0003-search.md) | Search | Open — try `a | b` |",
    good: "| [0003](0003-search.md) | Search | Open — try `a \\| b` |",
};

pub fn check<'b>(board: &Board, roster: &Roster<'b>) -> impl Iterator<Item = BoardFault<'b>> {
    let index = roster.index;
    // A row with only an ID that several files share may list any of them.
    let lost = roster
        .matched_rows
        .iter()
        .filter(|matched| matched.ticket.is_none() && !roster.has_file(matched.id));
    let missing = lost.map(|matched| missing(board, index, matched.row));
    // A ticket can get its row only once it has an ID of its own, so the collision is the one fault.
    let shared: HashSet<TicketId> = roster::collisions(roster.tickets).map(|group| group[0].id).collect();
    let malformed = roster
        .matched_rows
        .iter()
        .filter_map(|matched| malformed(index, matched));
    let of_tickets = roster
        .tickets
        .iter()
        .zip(&roster.rows_of)
        .filter_map(move |(ticket, rows)| match rows.as_slice() {
            [] if shared.contains(&ticket.id) || is_mentioned(index, ticket) => None,
            [] => Some(unlisted(ticket)),
            [_] => None,
            [first, others @ ..] => Some(duplicate(index, ticket, first, others)),
        });
    missing.chain(malformed).chain(of_tickets)
}

/// For a board with no index. An ID that several files share is passed over here too.
pub fn all_unlisted(tickets: &[Ticket]) -> impl Iterator<Item = BoardFault<'_>> {
    let alone = tickets
        .chunk_by(|a, b| a.id == b.id)
        .filter(|group| group.len() == 1)
        .flatten();
    alone.map(|ticket| unlisted(ticket))
}

fn is_mentioned(index: &Index, ticket: &Ticket) -> bool {
    let mentions = &index.contents.mentions;
    mentions.in_other_tables.contains(&ticket.id)
        || (ticket.status == Status::Epic && mentions.under_epics.contains(&ticket.id))
        || (ticket.status.is_finished() && mentions.in_closed_prose.contains(&ticket.id))
}

fn unlisted(ticket: &Ticket) -> BoardFault<'_> {
    let is_legible = ticket.unreadable.is_none() && ticket.garbled_cells().is_empty();
    let advice = match ticket.unreadable {
        Some(_) => "make it readable, so that a row can be added",
        None if is_legible => "add a row for it",
        None => "its title or header holds bytes that do not decode: save it as UTF-8, so that a row can be added",
    };
    let message = format!("ticket {} has no row in the index", ticket.id);
    let finding = Finding::new(&UNLISTED_TICKET, ticket.locate(&ticket.header.title), message, advice);
    let fault = BoardFault::new(ticket.id, finding);
    let would_close_live_work = ticket.status.lane() == Lane::Closed && status::is_hedged(ticket.status_text());
    let safety = if would_close_live_work {
        Safety::OnRequest
    } else {
        Safety::Sure
    };
    if is_legible {
        fault.fixed_by(IndexFix::Add(ticket), safety)
    } else {
        fault
    }
}

fn missing<'b>(board: &Board, index: &Index, row: &'b Row) -> BoardFault<'b> {
    let message = format!("{} has a row under {}, but no ticket file", row.id, row.lane);
    let fault = |advice: &str| {
        BoardFault::new(
            row.id,
            Finding::new(&MISSING_TICKET, index.locate(&row.id_range), message, advice),
        )
    };
    if let Some(file) = board.in_subfolders.get(&row.id) {
        fault(&format!(
            "link the row to {}, or move that file back",
            relative_to(&board.directory, file)
        ))
    } else if row.leads_to_other_file || row.target == Some(Target::External) {
        fault(&format!(
            "its link leads to no ticket of this folder: write one, named {}-TITLE.md",
            row.id
        ))
    } else if row.lane == Lane::AwaitingOwner {
        fault("restore the file, or ask the Owner to remove the row")
    } else {
        fault("restore the file, or delete the row if the Owner says that its notes may go")
            .fixed_by(IndexFix::Drop(row), Safety::OnRequest)
    }
}

fn duplicate(index: &Index, ticket: &Ticket, first: &Row, others: &[&Row]) -> BoardFault<'static> {
    let message = format!("ticket {} has {} rows", ticket.id, others.len() + 1);
    let advice = "gather the notes in one row, and delete the rest";
    let finding = Finding::new(&DUPLICATE_ROW, index.locate(&first.id_range), message, advice);
    let finding = others
        .iter()
        .take(ROWS_SHOWN)
        .fold(finding.label(format!("under {}", first.lane)), |finding, row| {
            finding.related(index.locate(&row.id_range), format!("again under {}", row.lane))
        });
    BoardFault::new(ticket.id, finding.of_size(others.len() + 1))
}

fn malformed(index: &Index, matched: &MatchedRow) -> Option<BoardFault<'static>> {
    let cells = matched.row.cells()?;
    let columns = index.columns(cells).len();
    let location = index.locate(&cells.range(columns)?);
    let message = format!(
        "the row of {} has {} cells, but its table has {columns}",
        matched.id,
        cells.ranges.len()
    );
    let finding = Finding::new(
        &MALFORMED_ROW,
        location,
        message,
        r"write each `|` inside a cell as `\|`",
    );
    Some(BoardFault::new(matched.id, finding.label("past the last column")))
}
