//! These rules give each ticket exactly one sound row.

use std::collections::HashSet;

use crate::disk::relative_to;
use crate::report::{Finding, Rule, Severity};
use crate::text::link::LinkTarget;
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::folder::Board;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::index::{BoardIndex, IndexRow};
use crate::workflows::board::lane::Lane;
use crate::workflows::board::matching::{self, MatchedRow, RowMatches};
use crate::workflows::board::status::{self, TicketStatus};
use crate::workflows::board::ticket::Ticket;

/// A finding points at no more than this many of a ticket's other rows.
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

pub fn check<'b>(board: &Board, matches: &RowMatches<'b>) -> Vec<BoardFault<'b>> {
    let index = matches.index;
    let mut faults = Vec::new();
    for matched in &matches.matched_rows {
        // A row with only an ID that several files share may list any of them.
        if matched.ticket.is_none() && matching::find_id(matches.tickets, matched.id).is_none() {
            faults.push(missing(board, index, matched.row));
        }
    }
    for matched in &matches.matched_rows {
        faults.extend(malformed(index, matched));
    }
    // A ticket can get its row only once it has an ID of its own, so the collision is the one fault.
    let shared_ids: HashSet<TicketId> = matching::collisions(matches.tickets).map(|group| group[0].id).collect();
    for (ticket, rows) in matches.tickets.iter().zip(&matches.rows_by_ticket) {
        if rows.len() > 1 {
            faults.push(duplicate(index, ticket, rows));
        } else if rows.is_empty() && !shared_ids.contains(&ticket.id) && !needs_no_row(index, ticket) {
            faults.push(unlisted(ticket));
        }
    }
    faults
}

/// Reports each ticket of a board that has no index. An ID that several files share is passed over here too.
pub fn all_unlisted(tickets: &[Ticket]) -> impl Iterator<Item = BoardFault<'_>> {
    let groups = tickets.chunk_by(|a, b| a.id == b.id);
    groups.filter(|group| group.len() == 1).flatten().map(unlisted)
}

fn needs_no_row(index: &BoardIndex, ticket: &Ticket) -> bool {
    let mentions = &index.contents.mentions;
    mentions.in_other_tables.contains(&ticket.id)
        || (ticket.status == TicketStatus::Epic && mentions.under_epics.contains(&ticket.id))
        || (ticket.status.is_finished() && mentions.in_closed_prose.contains(&ticket.id))
}

fn unlisted(ticket: &Ticket) -> BoardFault<'_> {
    let is_legible = ticket.unreadable.is_none() && ticket.undecodable_cells().is_empty();
    let advice = match ticket.unreadable {
        Some(_) => "make it readable, so that a row can be added",
        None if is_legible => "add a row for it",
        None => "its title or header holds bytes that do not decode: save it as UTF-8, so that a row can be added",
    };
    let message = format!("ticket {} has no row in the index", ticket.id);
    let finding = Finding::new(&UNLISTED_TICKET, ticket.locate(&ticket.header.title), message, advice);
    let fault = BoardFault::new(ticket.id, finding);
    if !is_legible {
        return fault;
    }
    let would_close_live_work = ticket.status.lane() == Lane::Closed && status::is_hedged(ticket.status_text());
    fault.fixed_by(IndexFix::Add(ticket), Safety::on_request_if(would_close_live_work))
}

fn missing<'b>(board: &Board, index: &BoardIndex, row: &'b IndexRow) -> BoardFault<'b> {
    let id = row.id;
    let fault = |advice: &str| {
        let message = format!("{id} has a row under {}, but no ticket file", row.lane);
        let finding = Finding::new(&MISSING_TICKET, index.locate(&row.id_range), message, advice);
        BoardFault::new(id, finding)
    };
    if let Some(file) = board.in_subfolders.get(&id) {
        let file = relative_to(&board.directory, file);
        fault(&format!("link the row to {file}, or move that file back"))
    } else if row.leads_to_other_file || row.target == Some(LinkTarget::External) {
        let advice = format!("its link leads to no ticket of this folder: write one, named {id}-TITLE.md");
        fault(&advice)
    } else if row.lane == Lane::AwaitingOwner {
        fault("restore the file, or ask the Owner to remove the row")
    } else {
        fault("restore the file, or delete the row if the Owner says that its notes may go")
            .fixed_by(IndexFix::Drop(row), Safety::OnRequest)
    }
}

fn duplicate(index: &BoardIndex, ticket: &Ticket, rows: &[&IndexRow]) -> BoardFault<'static> {
    let message = format!("ticket {} has {} rows", ticket.id, rows.len());
    let advice = "gather the notes in one row, and delete the rest";
    let mut finding = Finding::new(&DUPLICATE_ROW, index.locate(&rows[0].id_range), message, advice)
        .label(format!("under {}", rows[0].lane));
    for row in rows[1..].iter().take(ROWS_SHOWN) {
        finding = finding.related(index.locate(&row.id_range), format!("again under {}", row.lane));
    }
    BoardFault::new(ticket.id, finding.of_size(rows.len()))
}

/// Reports a row that has a cell past its table's last column.
fn malformed(index: &BoardIndex, matched: &MatchedRow) -> Option<BoardFault<'static>> {
    let cells = matched.row.cells.as_ref()?;
    let columns = index.columns(cells).len();
    let first_extra_cell = cells.range(columns)?;
    let id = matched.id;
    let count = cells.ranges.len();
    let message = format!("the row of {id} has {count} cells, but its table has {columns}");
    let advice = r"write each `|` inside a cell as `\|`";
    let finding = Finding::new(&MALFORMED_ROW, index.locate(&first_extra_cell), message, advice);
    Some(BoardFault::new(id, finding.label("past the last column")))
}
