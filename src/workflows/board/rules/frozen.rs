//! IDs that are too much in doubt to repair. No row of one is added, moved, dropped or edited.

use std::collections::HashSet;
use std::path::Path;

use super::{cells, ids, lanes, rows};
use crate::report::Rule;
use crate::workflows::board::fault::BoardFault;
use crate::workflows::board::id::TicketId;

static CAUSES: [&Rule; 3] = [&ids::ID_COLLISION, &rows::DUPLICATE_ROW, &rows::MALFORMED_ROW];
/// The faults of a row, which may be no more than signs of a cause.
static SIGNS: [&Rule; 5] = [
    &rows::MISSING_TICKET,
    &lanes::LANE_DRIFT,
    &cells::TITLE_DRIFT,
    &cells::PRIORITY_DRIFT,
    &cells::BROKEN_LINK,
];

/// Takes the repair from each fault of a frozen ID's rows, and has it read as part of the ID's first cause. It stays a
/// finding of its own, so that accepting the cause does not hide it.
pub fn freeze<'b>(directory: &Path, faults: Vec<BoardFault<'b>>) -> Vec<BoardFault<'b>> {
    let is_cause = |fault: &BoardFault| CAUSES.contains(&fault.finding.rule);
    let frozen: HashSet<TicketId> = faults
        .iter()
        .filter(|fault| is_cause(fault))
        .filter_map(|fault| fault.id)
        .collect();
    let mut explained = HashSet::new();
    let mut result = Vec::with_capacity(faults.len());
    for mut fault in faults {
        if let Some(id) = fault.id.filter(|id| frozen.contains(id)) {
            let subject = directory.join(id.to_string());
            if is_cause(&fault) && explained.insert(id) {
                fault.finding = fault.finding.grouped_under(subject, 0);
            } else if SIGNS.contains(&fault.finding.rule) {
                fault.finding = fault.finding.grouped_under(subject, 1);
                fault = fault.left_to_the_user(format!(
                    "correct the index by hand; a rebuild touches no row of {id} while files share that ID, or its \
                     row is repeated or malformed"
                ));
            }
        }
        result.push(fault);
    }
    result
}
