//! Gives each phase and each directory an id of its own. What precedes the first restart keeps the one it has.

use std::collections::{HashMap, HashSet};

use super::matching::Slot;
use super::place::Place;
use crate::workflows::planning::model::id::PhaseId;

pub struct Numbers {
    /// `None` for a shipped phase with no directory.
    pub slots: Vec<Option<PhaseId>>,
    pub places: Vec<PhaseId>,
}

/// `slots` are in the order of time.
pub fn assign(slots: &[Slot], places: &[Place]) -> Numbers {
    let own = |slot: &Slot<'_>| slot.place.map_or(slot.id, |place| places[place].id()).clone();
    let mut order: Vec<usize> = (0..slots.len()).collect();
    for milestone in order.chunk_by_mut(|&a, &b| slots[a].milestone == slots[b].milestone) {
        milestone.sort_by_cached_key(|&index| (own(&slots[index]), slots[index].place.is_none()));
    }
    let (shipped, live) = order.split_at(slots.partition_point(|slot| slot.is_shipped));
    let seated: HashSet<usize> = slots.iter().filter_map(|slot| slot.place).collect();
    let mut strays: Vec<usize> =
        (0..places.len()).filter(|index| !seated.contains(index) && !places[*index].is_spared).collect();

    let spared = places.iter().filter(|place| place.is_spared).map(|place| place.id().clone());
    let mut counter = Counter { taken: spared.collect(), ..Counter::default() };
    let mut numbers =
        Numbers { slots: vec![None; slots.len()], places: places.iter().map(|place| place.id().clone()).collect() };
    let mut number = |counter: &mut Counter, indices: &[usize]| {
        for &index in indices {
            let (slot, id) = (&slots[index], own(&slots[index]));
            let keeps_id = slot.place.map_or(slot.is_shipped, |place| places[place].is_spared);
            let new = if keeps_id { counter.pass(id) } else { counter.give(id) };
            if let Some(place) = slot.place {
                numbers.places[place] = new.clone();
            }
            numbers.slots[index] = Some(new).filter(|_| slot.place.is_some() || !slot.is_shipped);
        }
    };
    number(&mut counter, shipped);
    strays.retain(|&index| !(places[index].is_finished && counter.claim(places[index].id())));
    number(&mut counter, live);
    strays.retain(|&index| !counter.claim(places[index].id()));
    for index in strays {
        numbers.places[index] = counter.above_all(places[index].id());
    }
    numbers
}

#[derive(Default)]
struct Counter {
    taken: HashSet<PhaseId>,
    /// The last whole number given.
    last: Option<u64>,
    /// The highest number given or claimed, outside the backlog.
    highest: u64,
    /// For each whole number, what the latest phase that had it was given.
    successors: HashMap<u64, u64>,
}

impl Counter {
    fn give(&mut self, own: PhaseId) -> PhaseId {
        let is_whole = own == PhaseId::whole(own.number);
        let follower = PhaseId { number: *self.successors.get(&own.number).unwrap_or(&own.number), ..own.clone() };
        if !is_whole && self.claim(&follower) {
            return follower;
        }
        let new = self.first_free(self.last.map_or(own.number, |last| own.number.max(last + 1)));
        self.last = Some(new.number);
        if is_whole {
            self.successors.insert(own.number, new.number);
        }
        new
    }

    /// A phase that keeps its id whatever comes; later ones still start above it.
    fn pass(&mut self, own: PhaseId) -> PhaseId {
        if own == PhaseId::whole(own.number) {
            self.last = self.last.max(Some(own.number));
        }
        self.highest = self.highest.max(own.number);
        own
    }

    /// Whether the id was free.
    fn claim(&mut self, id: &PhaseId) -> bool {
        if !id.is_backlog() {
            self.highest = self.highest.max(id.number);
        }
        self.taken.insert(id.clone())
    }

    /// An idea in the backlog stays in the backlog.
    fn above_all(&mut self, own: &PhaseId) -> PhaseId {
        if !own.is_backlog() {
            return self.first_free(self.highest + 1);
        }
        let mut id = PhaseId { decimals: vec![1], ..PhaseId::whole(own.number) };
        while !self.claim(&id) {
            id.decimals[0] += 1;
        }
        id
    }

    fn first_free(&mut self, from: u64) -> PhaseId {
        let mut id = PhaseId::whole(from);
        while id.is_backlog() || !self.claim(&id) {
            id.number += 1;
        }
        id
    }
}
