//! A board's rules are pure functions from the loaded board to its faults.

mod cells;
mod ids;
mod index_file;
mod lanes;
mod rows;
mod tickets;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::fault::{BoardFault, Repairer};
use super::folder::Board;
use super::id::TicketId;
use super::index::{IndexFile, IndexRow};
use super::matching::RowMatches;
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

/// These faults put an ID too much in doubt to repair. No row of such an ID is added, moved, dropped or edited.
static REPAIR_BLOCKERS: [&Rule; 3] = [&ids::ID_COLLISION, &rows::DUPLICATE_ROW, &rows::MALFORMED_ROW];
/// These faults of a row may be no more than symptoms of a blocker.
static ROW_SYMPTOMS: [&Rule; 5] = [
    &rows::MISSING_TICKET,
    &lanes::LANE_DRIFT,
    &cells::TITLE_DRIFT,
    &cells::PRIORITY_DRIFT,
    &cells::BROKEN_LINK,
];

/// Returns every fault of the board in order of ID, before the policy has screened them.
pub fn check(board: &Board, repairer: Repairer) -> Vec<BoardFault<'_>> {
    let mut faults = Vec::from_iter(index_file::check(board));
    match &board.index {
        IndexFile::Absent => {
            faults.extend(rows::all_unlisted(&board.tickets));
            faults.extend(check_ticket_files(board, None));
        }
        IndexFile::Unreadable(_) => faults.extend(check_ticket_files(board, None)),
        IndexFile::Read(index) => {
            let matches = RowMatches::new(index, &board.tickets);
            let shown_ids = matches.shown_ids();
            faults.extend(rows::check(board, &matches));
            faults.extend(lanes::check(&matches));
            faults.extend(cells::check(&matches));
            let file_faults = check_ticket_files(board, shown_ids.iter().map(|&(id, _)| id).max());
            faults.extend(point_at_rows(&matches, file_faults));
            faults = block_doubtful_repairs(&board.directory, faults);
            faults.extend(cells::dead_citations(&matches));
            faults.extend(ids::next_id_unsafe(&matches, shown_ids, &faults));
        }
    }
    for fault in &mut faults {
        fault.finding.keys.insert(0, ("board", board.kind.as_str().into()));
    }
    faults.sort_by_key(|fault| fault.id);
    let faults = faults.into_iter();
    faults.map(|fault| fault.offered_to(repairer, board)).collect()
}

/// Runs the rules that need no index. `highest_shown` is the highest ID in the index, if there is one.
fn check_ticket_files(board: &Board, highest_shown: Option<TicketId>) -> Vec<BoardFault<'_>> {
    let mut faults = ids::collisions(&board.tickets, highest_shown);
    faults.extend(tickets::misnumbered(&board.misnumbered).map(|finding| BoardFault::new(None, finding)));
    for ticket in board.tickets.iter() {
        for finding in tickets::check(ticket) {
            faults.push(BoardFault::new(ticket.id, finding));
        }
    }
    faults
}

/// Makes each fault of a ticket file point at the ticket's first row if it has one, and show the file beside it.
fn point_at_rows<'b>(matches: &RowMatches, mut faults: Vec<BoardFault<'b>>) -> Vec<BoardFault<'b>> {
    if faults.is_empty() {
        return faults;
    }
    let mut first_rows: HashMap<TicketId, &IndexRow> = HashMap::with_capacity(matches.matched_rows.len());
    for matched in &matches.matched_rows {
        first_rows.entry(matched.id).or_insert(matched.row);
    }
    for BoardFault { finding, id, .. } in &mut faults {
        let stays_in_file = [&FILE_UNREADABLE, &MERGE_CONFLICT_MARKER].contains(&finding.rule);
        if !stays_in_file && let Some(row) = id.and_then(|id| first_rows.get(&id)) {
            let in_ticket = std::mem::replace(&mut finding.location, matches.index.locate(&row.id_range));
            let label = finding.label.take().unwrap_or_default();
            finding.related.insert(0, (in_ticket, label));
        }
    }
    faults
}

/// Takes the repair from each symptom of a blocked ID, and groups it under that ID's first blocker. A symptom stays a
/// finding of its own, so that accepting the blocker does not hide it.
fn block_doubtful_repairs<'b>(directory: &Path, faults: Vec<BoardFault<'b>>) -> Vec<BoardFault<'b>> {
    let is_blocker = |fault: &&BoardFault| REPAIR_BLOCKERS.contains(&fault.finding.rule);
    let blocked_ids: HashSet<TicketId> = faults.iter().filter(is_blocker).filter_map(|fault| fault.id).collect();
    let mut grouped_ids = HashSet::new();
    let mut result = Vec::with_capacity(faults.len());
    for mut fault in faults {
        if let Some(id) = fault.id.filter(|id| blocked_ids.contains(id)) {
            let subject = directory.join(id.to_string());
            if is_blocker(&&fault) && grouped_ids.insert(id) {
                fault.finding = fault.finding.grouped_under(subject, 0);
            } else if ROW_SYMPTOMS.contains(&fault.finding.rule) {
                fault.finding = fault.finding.grouped_under(subject, 1);
                fault.leave_to_user(format!(
                    "correct the index by hand; a rebuild touches no row of {id} while files share that ID, or its \
                     row is repeated or malformed"
                ));
            }
        }
        result.push(fault);
    }
    result
}
