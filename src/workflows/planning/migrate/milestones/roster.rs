//! The phases of each milestone. Here a phase is one id in one milestone, which is known by its index.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::workflows::planning::model::{EntryLine, PhaseId, PhaseProgress, Slug};

#[derive(Clone, Debug, Default)]
pub struct Phase {
    /// Each name that its lines give it.
    pub slugs: BTreeSet<Slug>,
    pub progress: Option<PhaseProgress>,
}

impl Phase {
    /// Or dropped.
    pub fn is_done(&self) -> bool {
        self.progress.is_some_and(PhaseProgress::is_finished)
    }
}

#[derive(Debug, Default)]
pub struct Roster {
    phases: HashMap<usize, BTreeMap<PhaseId, Phase>>,
    by_id: HashMap<PhaseId, Vec<usize>>,
    by_name: HashMap<(PhaseId, Slug), Vec<usize>>,
}

impl Roster {
    pub fn add(&mut self, milestone: usize, entry: &EntryLine) {
        let phase = self
            .phases
            .entry(milestone)
            .or_default()
            .entry(entry.id.clone())
            .or_insert_with(|| {
                self.by_id.entry(entry.id.clone()).or_default().push(milestone);
                Phase::default()
            });
        phase.progress = phase.progress.max(entry.progress());
        if phase.slugs.insert(entry.slug.clone()) {
            self.by_name
                .entry((entry.id.clone(), entry.slug.clone()))
                .or_default()
                .push(milestone);
        }
    }

    /// Takes the status, and nothing else, from an entry that makes no phase.
    pub fn note_status(&mut self, milestone: usize, entry: &EntryLine) {
        if let Some(phase) = self
            .phases
            .get_mut(&milestone)
            .and_then(|phases| phases.get_mut(&entry.id))
        {
            phase.progress = phase.progress.max(entry.progress());
        }
    }

    /// In id order, less the backlog.
    pub fn phases(&self, milestone: usize) -> impl DoubleEndedIterator<Item = (&PhaseId, &Phase)> {
        self.phases
            .get(&milestone)
            .into_iter()
            .flatten()
            .filter(|(id, _)| !id.is_backlog())
    }

    pub fn phase(&self, milestone: usize, id: &PhaseId) -> Option<&Phase> {
        self.phases.get(&milestone)?.get(id)
    }

    pub fn with_id(&self, id: &PhaseId) -> &[usize] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    /// The milestones that list this id under this name.
    pub fn listing(&self, id: &PhaseId, slug: &Slug) -> &[usize] {
        self.by_name.get(&(id.clone(), slug.clone())).map_or(&[], Vec::as_slice)
    }

    pub fn lists(&self, milestone: usize, entry: &EntryLine) -> bool {
        self.phase(milestone, &entry.id)
            .is_some_and(|phase| phase.slugs.contains(&entry.slug))
    }

    /// Whether the entry could be a line about the milestone's phase: neither is done while the other is not.
    pub fn agrees(&self, milestone: usize, entry: &EntryLine) -> bool {
        let both = self
            .phase(milestone, &entry.id)
            .and_then(|phase| phase.progress)
            .zip(entry.progress());
        both.is_none_or(|(own, claimed)| own.is_finished() == claimed.is_finished())
    }

    /// The milestone that lists the entry's id and name; of several, the last that agrees with it.
    pub fn namesake(&self, entry: &EntryLine) -> Option<usize> {
        let listing = self.listing(&entry.id, &entry.slug);
        listing
            .iter()
            .rfind(|&&milestone| self.agrees(milestone, entry))
            .or(listing.last())
            .copied()
    }

    /// The only milestone whose phase has the entry's id and a longer or shorter form of its name.
    pub fn lookalike(&self, entry: &EntryLine) -> Option<usize> {
        let is_alike = |phase: &Phase| phase.slugs.iter().any(|slug| slug.resembles(&entry.slug));
        let mut found = self
            .with_id(&entry.id)
            .iter()
            .filter(|&&each| self.phase(each, &entry.id).is_some_and(is_alike));
        found.next().filter(|_| found.next().is_none()).copied()
    }
}
