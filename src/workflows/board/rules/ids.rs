//! These rules keep one ID for one ticket.

use std::cmp::Reverse;
use std::ops::Range;

use crate::report::{Finding, Rule, Severity};
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::id::TicketId;
use crate::workflows::board::matching::{self, RowMatches};
use crate::workflows::board::ticket::Ticket;

/// A message names this many files of a collision; `files` has them all.
const FILES_NAMED: usize = 4;

pub static ID_COLLISION: Rule = Rule {
    id: "id_collision",
    severity: Severity::Error,
    naming_keys: &["id"],
    summary: "Two or more ticket files share an ID.",
    why: "Two branches or two agents each took the next number, and every mention of it is now ambiguous. Only the \
          Owner can say which ticket keeps it, so `board --write` touches no row of this ID. After the file is \
          renamed, it relinks the row and keeps its notes.",
    bad: "backlog/0002-export.md\nbacklog/0002-import.md",
    good: "backlog/0002-export.md\nbacklog/0003-import.md",
};

pub static NEXT_ID_UNSAFE: Rule = Rule {
    id: "next_id_unsafe",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "The index shows an ID above the highest in the folder.",
    why: "A new ticket takes the number after the folder's highest, so it would come to reuse an ID that the index \
          already gives to something else. Rows and links count; bare numbers in notes do not.",
    bad: "backlog/0003-search.md\nbacklog/STATUS.md:  waits on [0004](0004-sync.md)",
    good: "backlog/0003-search.md\nbacklog/0004-sync.md\nbacklog/STATUS.md:  waits on [0004](0004-sync.md)",
};

/// Each collision is offered free IDs of its own, so that following all the advice makes no new one.
pub fn collisions(tickets: &[Ticket], highest_shown: Option<TicketId>) -> Vec<BoardFault<'static>> {
    let Some(mut highest_taken) = tickets.last().map(|ticket| ticket.id).max(highest_shown) else {
        return Vec::new();
    };
    let mut faults = Vec::new();
    for group in matching::collisions(tickets) {
        faults.push(BoardFault::new(group[0].id, collision(group, highest_taken.next())));
        for _ in 1..group.len() {
            highest_taken = highest_taken.next();
        }
    }
    faults
}

fn collision(group: &[Ticket], free: TicketId) -> Finding {
    let files: Vec<String> = group.iter().map(|ticket| ticket.file_name().into_owned()).collect();
    let count = files.len();
    let mut named = files[..count.min(FILES_NAMED)].join(", ");
    if count > FILES_NAMED {
        named += ", …";
    }
    let first = &group[0];
    let message = format!("{count} files share the ID {}: {named}", first.id);
    let advice = format!("renumber all but one of {named}; the next free ID is {free}");
    let mut finding = Finding::new(&ID_COLLISION, first.locate(&first.header.title), message, advice);
    for other in group.iter().take(FILES_NAMED).skip(1) {
        finding = finding.related(other.locate(&other.header.title), "has the same ID");
    }
    finding = finding.label("has the ID").of_size(count);
    finding.with("files", files).with("next_id", free.to_string())
}

/// Reports the highest of `shown_ids`, if it is above the folder's. `row_faults` are in the order of the index.
pub fn next_id_unsafe(
    matches: &RowMatches,
    mut shown_ids: Vec<(TicketId, &Range<usize>)>,
    row_faults: &[BoardFault],
) -> Option<BoardFault<'static>> {
    let highest = matches.tickets.last().map(|ticket| ticket.id);
    shown_ids.retain(|&(id, _)| Some(id) > highest);
    let &(id, range) = shown_ids.iter().max_by_key(|(id, range)| (*id, Reverse(range.start)))?;
    let folder = match highest {
        Some(highest) => format!("ends at {highest}"),
        None => "has no tickets".to_owned(),
    };
    let message = format!("the index shows {id}, but the folder {folder}, so a new ticket would reuse an ID");
    let mut advice = format!("number the next ticket {}", id.next());
    let is_fixed_by_drops = are_all_dropped(&shown_ids, row_faults);
    if is_fixed_by_drops {
        advice += ", or delete the rows that have no file";
    }
    let finding = Finding::new(&NEXT_ID_UNSAFE, matches.index.locate(range), message, advice);
    let fault = BoardFault::new(id, finding.with("next_id", id.next().to_string()));
    if is_fixed_by_drops {
        return Some(fault.fixed_by_others(Safety::OnRequest));
    }
    Some(fault)
}

/// Whether each of the IDs stands in a row that the fix of some fault drops.
fn are_all_dropped(ids: &[(TicketId, &Range<usize>)], row_faults: &[BoardFault]) -> bool {
    let mut dropped = Vec::new();
    for fault in row_faults {
        if let Some(IndexFix::Drop(row)) = fault.fix {
            dropped.push(&row.span);
        }
    }
    ids.iter().all(|(_, range)| {
        let next_dropped = dropped.get(dropped.partition_point(|span| span.end <= range.start));
        next_dropped.is_some_and(|span| span.contains(&range.start))
    })
}
