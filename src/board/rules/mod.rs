//! The checks: pure functions from a loaded board to its faults.

mod cells;
mod ids;
mod index_file;
mod lanes;
mod rows;
mod tickets;

use serde_json::Value;

use super::fault::Fault;
use super::folder::Board;
use super::index::IndexFile;
use super::roster::Roster;
use crate::report::Rule;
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
pub fn check(board: &Board) -> Vec<Fault<'_>> {
    let mut faults: Vec<Fault> = index_file::check(board).into_iter().collect();
    let mut highest_shown = None;
    match &board.index {
        IndexFile::Absent => faults.extend(rows::all_unlisted(&board.tickets)),
        IndexFile::Unreadable(_) => {}
        IndexFile::Read(index) => {
            let roster = Roster::new(index, &board.tickets);
            highest_shown = roster.shown_ids().map(|(id, _)| id).max();
            faults.extend(rows::check(&roster).chain(lanes::check(&roster)).chain(cells::check(&roster)));
            faults.extend(ids::next_id_unsafe(&roster, &faults));
        }
    }
    faults.extend(ids::collisions(&board.tickets, highest_shown));
    faults.extend(board.tickets.iter().flat_map(tickets::check));
    for fault in &mut faults {
        let id = fault.id.map_or(Value::Null, |id| id.to_string().into());
        let common = [("board", board.kind.as_str().into()), ("id", id), ("fixable", fault.fixable.into())];
        fault.finding.keys.splice(0..0, common);
    }
    faults.sort_by_key(|fault| fault.id);
    faults
}
