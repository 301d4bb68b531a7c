//! Rules that keep one ID for one ticket.

use crate::report::{Finding, Rule, Severity};
use crate::workflows::board::fault::{BoardFault, IndexFix, Safety};
use crate::workflows::board::id::TicketId;
use crate::workflows::board::roster::{self, Roster};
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
    let Some(mut taken) = tickets.last().map(|ticket| ticket.id).max(highest_shown) else {
        return Vec::new();
    };
    let fault = |group: &[Ticket]| {
        let free = taken.next();
        taken = group[1..].iter().fold(taken, |taken, _| taken.next());
        BoardFault::new(group[0].id, collision(group, free))
    };
    roster::collisions(tickets).map(fault).collect()
}

fn collision(group: &[Ticket], free: TicketId) -> Finding {
    let files: Vec<String> = group.iter().map(|ticket| ticket.file_name().into_owned()).collect();
    let named = files[..files.len().min(FILES_NAMED)].join(", ") + if files.len() > FILES_NAMED { ", …" } else { "" };
    let message = format!("{} files share the ID {}: {named}", files.len(), group[0].id);
    let advice = format!("renumber all but one of {named}; the next free ID is {free}");
    let heading = |ticket: &Ticket| ticket.locate(&ticket.header.title);
    let finding = Finding::new(&ID_COLLISION, heading(&group[0]), message, advice).label("has the ID");
    let others = group.iter().take(FILES_NAMED).skip(1);
    let finding = others.fold(finding, |finding, other| {
        finding.related(heading(other), "has the same ID")
    });
    finding
        .of_size(files.len())
        .with("files", files)
        .with("next_id", free.to_string())
}

/// `others` are the faults of the rows, in the order of the index.
pub fn next_id_unsafe(roster: &Roster, others: &[BoardFault]) -> Option<BoardFault<'static>> {
    let highest = roster.tickets.last().map(|ticket| ticket.id);
    let above = || roster.shown_ids().filter(|&(id, _)| Some(id) > highest);
    let (id, range) = above().max_by_key(|&(id, range)| (id, std::cmp::Reverse(range.start)))?;
    let dropped: Vec<_> = others
        .iter()
        .filter_map(|fault| {
            if let Some(IndexFix::Drop(row)) = fault.fix {
                Some(&row.span)
            } else {
                None
            }
        })
        .collect();
    let is_dropped = |at: usize| {
        dropped
            .get(dropped.partition_point(|row| row.end <= at))
            .is_some_and(|row| row.contains(&at))
    };
    let is_curable = above().all(|(_, range)| is_dropped(range.start));
    let folder = highest.map_or_else(|| "has no tickets".to_owned(), |highest| format!("ends at {highest}"));
    let message = format!("the index shows {id}, but the folder {folder}, so a new ticket would reuse an ID");
    let or_drop = if is_curable {
        ", or delete the rows that have no file"
    } else {
        ""
    };
    let advice = format!("number the next ticket {}{or_drop}", id.next());
    let finding = Finding::new(&NEXT_ID_UNSAFE, roster.index.locate(range), message, advice);
    let fault = BoardFault::new(id, finding.with("next_id", id.next().to_string()));
    Some(if is_curable {
        fault.fixed_by_others(Safety::OnRequest)
    } else {
        fault
    })
}
