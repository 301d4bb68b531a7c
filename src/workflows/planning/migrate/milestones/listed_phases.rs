//! This module keeps the phases that the roadmap lists for each milestone. A milestone is given by its index.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::workflows::planning::model::{EntryLine, PhaseId, PhaseProgress, Slug};

/// What the roadmap's lines say of one id in one milestone.
#[derive(Clone, Debug, Default)]
pub struct ListedPhase {
    /// Each line may give it another name.
    pub slugs: BTreeSet<Slug>,
    pub progress: Option<PhaseProgress>,
}

impl ListedPhase {
    /// A phase is finished if it is done or dropped.
    pub fn is_finished(&self) -> bool {
        self.progress.is_some_and(PhaseProgress::is_finished)
    }

    pub fn has_name_like(&self, name: &Slug) -> bool {
        self.slugs.iter().any(|slug| slug.resembles(name))
    }
}

/// The phases of all milestones, with the milestones that have each id and each name.
#[derive(Debug, Default)]
pub struct ListedPhases {
    by_milestone: HashMap<usize, BTreeMap<PhaseId, ListedPhase>>,
    by_id: HashMap<PhaseId, Vec<usize>>,
    by_name: HashMap<(PhaseId, Slug), Vec<usize>>,
}

impl ListedPhases {
    pub fn add(&mut self, milestone: usize, entry: &EntryLine) {
        let phases = self.by_milestone.entry(milestone).or_default();
        if !phases.contains_key(&entry.id) {
            self.by_id.entry(entry.id.clone()).or_default().push(milestone);
        }
        let phase = phases.entry(entry.id.clone()).or_default();
        phase.progress = phase.progress.max(entry.progress());
        if phase.slugs.insert(entry.slug.clone()) {
            let name = (entry.id.clone(), entry.slug.clone());
            self.by_name.entry(name).or_default().push(milestone);
        }
    }

    /// Takes the progress, and nothing else, from an entry that only repeats a phase.
    pub fn add_progress(&mut self, milestone: usize, entry: &EntryLine) {
        if let Some(phase) = self.by_milestone.entry(milestone).or_default().get_mut(&entry.id) {
            phase.progress = phase.progress.max(entry.progress());
        }
    }

    /// Returns a milestone's phases in id order, without the backlog.
    pub fn in_milestone(&self, milestone: usize) -> impl DoubleEndedIterator<Item = (&PhaseId, &ListedPhase)> {
        let phases = self.by_milestone.get(&milestone).into_iter().flatten();
        phases.filter(|(id, _)| !id.is_backlog())
    }

    fn get(&self, milestone: usize, id: &PhaseId) -> Option<&ListedPhase> {
        self.by_milestone.get(&milestone)?.get(id)
    }

    pub fn milestones_with_id(&self, id: &PhaseId) -> &[usize] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn milestones_with_name(&self, id: &PhaseId, slug: &Slug) -> &[usize] {
        self.by_name.get(&(id.clone(), slug.clone())).map_or(&[], Vec::as_slice)
    }

    /// Tells whether the milestone has a phase with the entry's id and name.
    pub fn contains(&self, milestone: usize, entry: &EntryLine) -> bool {
        let phase = self.get(milestone, &entry.id);
        phase.is_some_and(|phase| phase.slugs.contains(&entry.slug))
    }

    /// Tells whether the entry could be about the milestone's phase: neither is done while the other is not.
    pub fn progress_agrees(&self, milestone: usize, entry: &EntryLine) -> bool {
        let listed = self.get(milestone, &entry.id).and_then(|phase| phase.progress);
        match (listed, entry.progress()) {
            (Some(listed), Some(claimed)) => listed.is_finished() == claimed.is_finished(),
            _ => true,
        }
    }

    /// Returns the milestone that lists the entry's id and name. Of several, it is the last whose progress agrees.
    pub fn milestone_by_name(&self, entry: &EntryLine) -> Option<usize> {
        let candidates = self.milestones_with_name(&entry.id, &entry.slug);
        let agrees = |milestone: &&usize| self.progress_agrees(**milestone, entry);
        candidates.iter().rfind(agrees).or(candidates.last()).copied()
    }

    /// Returns the only milestone whose phase has the entry's id and a longer or shorter form of its name.
    pub fn milestone_by_similar_name(&self, entry: &EntryLine) -> Option<usize> {
        let mut similar = Vec::new();
        for &milestone in self.milestones_with_id(&entry.id) {
            if self.get(milestone, &entry.id)?.has_name_like(&entry.slug) {
                similar.push(milestone);
            }
        }
        if similar.len() == 1 { similar.pop() } else { None }
    }
}
