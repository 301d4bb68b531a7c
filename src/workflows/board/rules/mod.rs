//! The checks: pure functions from a loaded board to its faults.

mod cells;
mod frozen;
mod ids;
mod index_file;
mod lanes;
mod rows;
mod tickets;

use std::collections::HashMap;

use super::fault::{BoardFault, Repairer};
use super::folder::Board;
use super::id::TicketId;
use super::index::{IndexFile, Row};
use super::roster::Roster;
use crate::report::{FILE_UNREADABLE, MERGE_CONFLICT_MARKER, Rule};
pub(super) use ids::ID_COLLISION;
pub(super) use lanes::STALE_AWAITING_OWNER;

pub static RULES: &[&Rule] = &[
    &ids::ID_COLLISION,
    &rows::MISSING_TICKET,
    &rows::UNLISTED_TICKET,
    &lanes::LANE_DRIFT,
    &ids::NEXT_ID_UNSAFE,
    &lanes::STALE_AWAITING_OWNER,
    &cells::TITLE_DRIFT,
    &cells::PRIORITY_DRIFT,
    &tickets::STATUS_CONFLICT,
    &tickets::UNKNOWN_STATUS,
    &cells::BROKEN_LINK,
    &rows::DUPLICATE_ROW,
    &tickets::HEADER_ID_MISMATCH,
    &rows::MALFORMED_ROW,
    &index_file::MISSING_INDEX,
    &index_file::UNREADABLE_INDEX,
];

/// Every fault of the board, unscreened, in order of ID.
pub fn check(board: &Board, repairer: Repairer) -> Vec<BoardFault<'_>> {
    let mut faults: Vec<BoardFault> = index_file::check(board).into_iter().collect();
    let of_files = |highest_shown| {
        ids::collisions(&board.tickets, highest_shown)
            .into_iter()
            .chain(board.tickets.iter().flat_map(tickets::check))
    };
    match &board.index {
        IndexFile::Absent => faults.extend(rows::all_unlisted(&board.tickets).chain(of_files(None))),
        IndexFile::Unreadable(_) => faults.extend(of_files(None)),
        IndexFile::Read(index) => {
            let roster = Roster::new(index, &board.tickets);
            faults.extend(
                rows::check(board, &roster)
                    .chain(lanes::check(&roster))
                    .chain(cells::check(&roster)),
            );
            faults.extend(at_rows(
                &roster,
                of_files(roster.shown_ids().map(|(id, _)| id).max()).collect(),
            ));
            faults = frozen::freeze(&board.directory, faults);
            faults.extend(cells::dead_citations(&roster));
            faults.extend(ids::next_id_unsafe(&roster, &faults));
        }
    }
    for fault in &mut faults {
        fault.finding.keys.insert(0, ("board", board.kind.as_str().into()));
    }
    faults.sort_by_key(|fault| fault.id);
    faults
        .into_iter()
        .map(|fault| fault.offered_to(repairer, board))
        .collect()
}

/// A fault of a ticket file points at the ticket's row if it has one, and shows the file beside it.
fn at_rows<'b>(roster: &Roster, mut faults: Vec<BoardFault<'b>>) -> Vec<BoardFault<'b>> {
    if faults.is_empty() {
        return faults;
    }
    let first_rows: HashMap<TicketId, &Row> = roster
        .matched_rows
        .iter()
        .rev()
        .map(|matched| (matched.id, matched.row))
        .collect();
    let stays_in_file = |fault: &BoardFault| [&FILE_UNREADABLE, &MERGE_CONFLICT_MARKER].contains(&fault.finding.rule);
    for BoardFault { finding, id, .. } in faults.iter_mut().filter(|fault| !stays_in_file(fault)) {
        if let Some(row) = id.and_then(|id| first_rows.get(&id)) {
            let in_ticket = std::mem::replace(&mut finding.location, roster.index.locate(&row.id_range));
            finding
                .related
                .insert(0, (in_ticket, finding.label.take().unwrap_or_default()));
        }
    }
    faults
}
