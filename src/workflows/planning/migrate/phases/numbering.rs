//! This module gives each phase and each directory an id of its own. What precedes the first restart keeps its id.

use std::collections::{HashMap, HashSet};

use super::matching::RoadmapPhase;
use super::merged::MergedDirectory;
use crate::workflows::planning::model::PhaseId;

/// The new ids, at the indices of the phases and of the directories.
pub struct NewIds {
    /// A shipped phase with no directory has none.
    pub phases: Vec<Option<PhaseId>>,
    pub directories: Vec<PhaseId>,
}

/// Numbers the shipped phases, then the others, then the directories of no phase. `phases` are in the order of time.
pub fn assign(phases: &[RoadmapPhase], directories: &[MergedDirectory]) -> NewIds {
    let mut ids = NewIds {
        phases: vec![None; phases.len()],
        directories: directories.iter().map(|merged| merged.id().clone()).collect(),
    };
    let mut pool = IdPool::default();
    let paired: HashSet<usize> = phases.iter().filter_map(|phase| phase.directory).collect();
    let mut unlisted = Vec::new();
    for (index, merged) in directories.iter().enumerate() {
        if merged.is_accepted {
            pool.taken.insert(merged.id().clone());
        } else if !paired.contains(&index) {
            unlisted.push(index);
        }
    }
    let order = numbering_order(phases, directories);
    let (shipped, unshipped) = order.split_at(phases.partition_point(|phase| phase.is_shipped));

    for &index in shipped {
        ids.phases[index] = pool.number_phase(&phases[index], directories);
    }
    // A finished directory that the roadmap does not list has a better right to its id than an unshipped phase has.
    unlisted.retain(|&index| !(directories[index].is_finished && pool.claim(directories[index].id())));
    for &index in unshipped {
        ids.phases[index] = pool.number_phase(&phases[index], directories);
    }
    // All whose ids are free claim them, before any other is given a new one.
    unlisted.retain(|&index| !pool.claim(directories[index].id()));
    for index in unlisted {
        ids.directories[index] = pool.above_all(directories[index].id());
    }
    for (phase, id) in phases.iter().zip(&ids.phases) {
        if let (Some(index), Some(id)) = (phase.directory, id) {
            ids.directories[index] = id.clone();
        }
    }
    ids
}

/// Where a phase and its directory differ, the directory's id counts.
fn old_id<'a>(phase: &RoadmapPhase<'a>, directories: &[MergedDirectory<'a>]) -> &'a PhaseId {
    phase.directory.map_or(phase.id, |index| directories[index].id())
}

/// Returns the phases' indices, milestone by milestone and within each by id.
fn numbering_order(phases: &[RoadmapPhase], directories: &[MergedDirectory]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..phases.len()).collect();
    for milestone in order.chunk_by_mut(|&a, &b| phases[a].milestone == phases[b].milestone) {
        milestone.sort_by_key(|&index| (old_id(&phases[index], directories), phases[index].directory.is_none()));
    }
    order
}

/// Hands out phase ids, each at most once.
#[derive(Default)]
struct IdPool {
    taken: HashSet<PhaseId>,
    /// The next phase gets at least this number.
    next_number: u64,
    /// This is the highest number given or claimed, outside the backlog.
    highest: u64,
    /// Each old whole number maps to what the latest phase that had it was given.
    new_numbers: HashMap<u64, u64>,
}

impl IdPool {
    /// Returns `None` for a shipped phase with no directory, which is not renumbered.
    fn number_phase(&mut self, phase: &RoadmapPhase, directories: &[MergedDirectory]) -> Option<PhaseId> {
        let old = old_id(phase, directories);
        match phase.directory {
            None if phase.is_shipped => {
                self.skip_past(old);
                None
            }
            Some(index) if directories[index].is_accepted => {
                self.skip_past(old);
                Some(old.clone())
            }
            _ => Some(self.next_id(old)),
        }
    }

    /// An id such as 2.1 follows phase 2 to its new number, if it can. Any other gets the next free whole number.
    fn next_id(&mut self, old: &PhaseId) -> PhaseId {
        let is_whole = *old == PhaseId::from_number(old.number);
        let mut following = old.clone();
        following.number = *self.new_numbers.get(&old.number).unwrap_or(&old.number);
        if !is_whole && self.claim(&following) {
            return following;
        }
        let new = self.claim_first_free(old.number.max(self.next_number));
        self.next_number = new.number + 1;
        if is_whole {
            self.new_numbers.insert(old.number, new.number);
        }
        new
    }

    /// Makes later phases start above one that keeps its id.
    fn skip_past(&mut self, id: &PhaseId) {
        if *id == PhaseId::from_number(id.number) {
            self.next_number = self.next_number.max(id.number + 1);
        }
        self.highest = self.highest.max(id.number);
    }

    /// Takes the id, and tells whether it was free.
    fn claim(&mut self, id: &PhaseId) -> bool {
        if !id.is_backlog() {
            self.highest = self.highest.max(id.number);
        }
        self.taken.insert(id.clone())
    }

    /// Returns an id above all others, but an idea in the backlog stays in the backlog.
    fn above_all(&mut self, old: &PhaseId) -> PhaseId {
        if !old.is_backlog() {
            return self.claim_first_free(self.highest + 1);
        }
        let mut id = PhaseId::from_number(old.number);
        id.decimals = vec![1];
        while !self.claim(&id) {
            id.decimals[0] += 1;
        }
        id
    }

    fn claim_first_free(&mut self, from: u64) -> PhaseId {
        let mut id = PhaseId::from_number(from);
        while id.is_backlog() || !self.claim(&id) {
            id.number += 1;
        }
        id
    }
}
