//! Gives each phase and each directory an id of its own. What precedes the first restart keeps the one it has.

use std::collections::{HashMap, HashSet};

use super::matching::RoadmapPhase;
use super::merged::MergedDirectory;
use crate::workflows::planning::model::PhaseId;

/// The new ids, at the indices of the phases and of the directories.
pub struct Numbers {
    /// `None` for a shipped phase with no directory.
    pub phases: Vec<Option<PhaseId>>,
    pub directories: Vec<PhaseId>,
}

/// `phases` are in the order of time.
pub fn assign(phases: &[RoadmapPhase], directories: &[MergedDirectory]) -> Numbers {
    let mut numbering = Numbering::new(phases, directories);
    let order = numbering.order();
    let (shipped, live) = order.split_at(phases.partition_point(|phase| phase.is_shipped));

    numbering.number(shipped);
    // A finished directory that the roadmap does not list has a better right to its id than a live phase has.
    let mut strays = Vec::new();
    for index in numbering.unlisted_directories() {
        let keeps_id = directories[index].is_finished && numbering.counter.claim(directories[index].id());
        if !keeps_id {
            strays.push(index);
        }
    }
    numbering.number(live);
    numbering.number_strays(strays);
    numbering.numbers
}

struct Numbering<'a> {
    phases: &'a [RoadmapPhase<'a>],
    directories: &'a [MergedDirectory<'a>],
    counter: Counter,
    numbers: Numbers,
}

impl<'a> Numbering<'a> {
    fn new(phases: &'a [RoadmapPhase<'a>], directories: &'a [MergedDirectory<'a>]) -> Self {
        let taken = directories
            .iter()
            .filter(|merged| merged.is_accepted)
            .map(|merged| merged.id().clone())
            .collect();
        let present_ids = directories.iter().map(|merged| merged.id().clone()).collect();
        let numbers = Numbers {
            phases: vec![None; phases.len()],
            directories: present_ids,
        };
        Self {
            phases,
            directories,
            counter: Counter {
                taken,
                ..Counter::default()
            },
            numbers,
        }
    }

    /// That of its directory, where the two differ.
    fn present_id(&self, phase: &RoadmapPhase) -> PhaseId {
        phase
            .directory
            .map_or(phase.id, |index| self.directories[index].id())
            .clone()
    }

    /// The phases' indices, milestone by milestone and within each by id.
    fn order(&self) -> Vec<usize> {
        let phases = self.phases;
        let mut order: Vec<usize> = (0..phases.len()).collect();
        for milestone in order.chunk_by_mut(|&a, &b| phases[a].milestone == phases[b].milestone) {
            milestone.sort_by_cached_key(|&index| (self.present_id(&phases[index]), phases[index].directory.is_none()));
        }
        order
    }

    /// Those of no phase, less the accepted ones, which stay as they are.
    fn unlisted_directories(&self) -> Vec<usize> {
        let paired: HashSet<usize> = self.phases.iter().filter_map(|phase| phase.directory).collect();
        (0..self.directories.len())
            .filter(|&at| !paired.contains(&at) && !self.directories[at].is_accepted)
            .collect()
    }

    fn number(&mut self, indices: &[usize]) {
        for &index in indices {
            let phase = &self.phases[index];
            let id = self.present_id(phase);
            let keeps_id = phase
                .directory
                .map_or(phase.is_shipped, |at| self.directories[at].is_accepted);
            let new = if keeps_id {
                self.counter.pass(id)
            } else {
                self.counter.give(id)
            };
            if let Some(directory) = phase.directory {
                self.numbers.directories[directory] = new.clone();
            }
            if phase.directory.is_some() || !phase.is_shipped {
                self.numbers.phases[index] = Some(new);
            }
        }
    }

    /// All whose ids are free claim them, before any other is given a new one.
    fn number_strays(&mut self, strays: Vec<usize>) {
        let mut displaced = Vec::new();
        for index in strays {
            if !self.counter.claim(self.directories[index].id()) {
                displaced.push(index);
            }
        }
        for index in displaced {
            self.numbers.directories[index] = self.counter.above_all(self.directories[index].id());
        }
    }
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
        let is_whole = own == PhaseId::from_number(own.number);
        let follower = PhaseId {
            number: *self.successors.get(&own.number).unwrap_or(&own.number),
            ..own.clone()
        };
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
        if own == PhaseId::from_number(own.number) {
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
        let mut id = PhaseId {
            decimals: vec![1],
            ..PhaseId::from_number(own.number)
        };
        while !self.claim(&id) {
            id.decimals[0] += 1;
        }
        id
    }

    fn first_free(&mut self, from: u64) -> PhaseId {
        let mut id = PhaseId::from_number(from);
        while id.is_backlog() || !self.claim(&id) {
            id.number += 1;
        }
        id
    }
}
