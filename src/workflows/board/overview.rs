//! A board's progress: its tickets by lane.

use std::collections::HashMap;

use super::folder::Board;
use super::index::IndexFile;
use super::lane::Lane;
use super::status;
use crate::progress::{Item, Next, Overview, State, Tally};
use crate::report::text::agree;

pub fn of(board: &Board) -> Overview {
    let mut listed_in = HashMap::new();
    if let IndexFile::Read(index) = &board.index {
        listed_in.extend(
            index
                .contents
                .rows
                .iter()
                .filter(|row| !row.foreign)
                .map(|row| (row.id, row.lane)),
        );
    }
    let mut tallies = Lane::ALL.map(|_| Tally::default());
    let mut next = None;
    for ticket in board
        .tickets
        .iter()
        .filter(|ticket| !status::is_dropped(ticket.status_text()))
    {
        // Only the index says whether the Owner has closed a ticket that is done.
        let listed = listed_in
            .get(&ticket.id)
            .copied()
            .filter(|lane| ticket.status.fits(*lane));
        let lane = listed.unwrap_or(ticket.status.lane());
        tallies[lane as usize].count(ticket.status.is_finished() || lane == Lane::Closed);
        if next.is_none() && lane == Lane::Open {
            next = Some(Next {
                id: ticket.id.to_string(),
                description: format!("{} {}", ticket.id, ticket.title()),
            });
        }
    }
    let waiting = tallies[Lane::AwaitingOwner as usize].total;
    let remark = (waiting > 0).then(|| format!("{waiting} {} the owner", agree(waiting, "awaits", "await")));
    let items = Lane::ALL
        .into_iter()
        .zip(tallies)
        .filter(|(_, parts)| parts.total > 0)
        .map(|(lane, parts)| item(lane, parts))
        .collect();
    Overview {
        remark,
        ..Overview::of_parts("tickets", items, next)
    }
}

fn item(lane: Lane, parts: Tally) -> Item {
    let state = match lane {
        Lane::Open => State::Todo,
        Lane::AwaitingOwner => State::Active,
        Lane::Closed => State::Done,
    };
    Item {
        id: lane.key().to_owned(),
        title: lane.to_string(),
        state,
        parts,
    }
}
