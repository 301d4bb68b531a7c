//! A board's work: its tickets, in their lanes.

use std::collections::HashMap;

use super::folder::Board;
use super::index::IndexFile;
use super::lane::Lane;
use super::status::{self, TicketStatus};
use crate::disk::file_name;
use crate::report::text::agree;
use crate::work::{WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};

pub fn list(board: &Board) -> WorkList {
    let mut list = WorkList {
        unit: Some(WorkUnit::Tickets),
        ..WorkList::default()
    };
    for (lane, tickets) in Lane::ALL.into_iter().zip(tickets_by_lane(board)) {
        let count = tickets.len();
        if count == 0 {
            continue;
        }
        if lane == Lane::AwaitingOwner {
            list.remark = Some(format!("{count} {} the owner", agree(count, "awaits", "await")));
        }
        let mut item = WorkItem::new(lane.key(), lane.to_string(), lane_state(lane));
        if tickets.iter().all(|ticket| ticket.state == WorkState::Unread) {
            item.state = WorkState::Unread;
        }
        item.parts = tickets;
        list.items.push(item);
    }
    for path in &board.misnumbered {
        let item = WorkItem::unread(file_name(path), "its number does not have four digits");
        list.items.push(item.at(WorkLocation::line(&**path, 1)));
    }
    list
}

/// Dropped tickets are left out.
fn tickets_by_lane(board: &Board) -> [Vec<WorkItem>; 3] {
    let mut listed_lanes = HashMap::new();
    if let IndexFile::Read(index) = &board.index {
        for row in index.contents.rows.iter().filter(|row| !row.is_in_other_folder) {
            listed_lanes.insert(row.id, row.lane);
        }
    }
    let mut lanes: [Vec<WorkItem>; 3] = Default::default();
    for ticket in board.tickets.iter() {
        if status::is_dropped(ticket.status_text()) {
            continue;
        }
        // Only the index says whether the Owner has closed a ticket that is done.
        let lane = match listed_lanes.get(&ticket.id) {
            Some(&lane) if ticket.status.fits(lane) => lane,
            _ => ticket.status.lane(),
        };
        let state = if ticket.status == TicketStatus::Unknown {
            WorkState::Unread
        } else if ticket.status.is_finished() {
            WorkState::Done
        } else {
            lane_state(lane)
        };
        let item = WorkItem::new(ticket.id.to_string(), ticket.title(), state);
        lanes[lane as usize].push(item.at(WorkLocation::line(&*ticket.path, 1)));
    }
    lanes
}

fn lane_state(lane: Lane) -> WorkState {
    match lane {
        Lane::Open => WorkState::Todo,
        Lane::AwaitingOwner => WorkState::Waiting,
        Lane::Closed => WorkState::Done,
    }
}
