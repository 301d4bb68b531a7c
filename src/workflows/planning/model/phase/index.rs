//! What the roadmap and the archive together know of a phase id.

use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::archive::MilestoneArchive;
use crate::workflows::planning::model::roadmap::Roadmap;

/// The index looks a phase id up in both the roadmap and the archive.
#[derive(Clone, Copy)]
pub struct PhaseIndex<'a> {
    pub roadmap: Option<&'a Roadmap>,
    pub archive: &'a MilestoneArchive,
}

impl PhaseIndex<'_> {
    /// It belongs to a milestone that has shipped.
    pub fn is_shipped(&self, id: &PhaseId) -> bool {
        let by_roadmap = self.roadmap.is_some_and(|roadmap| {
            roadmap.in_shipped_range.covers(id)
                || roadmap
                    .entries_with(&PhaseId::from_number(id.number))
                    .first()
                    .is_some_and(|entry| entry.is_history)
                || roadmap
                    .entries
                    .first()
                    .is_some_and(|first| !first.id.is_backlog() && id.number < first.id.number)
        });
        by_roadmap || self.archive.has_phase(id)
    }

    /// As [`Self::is_shipped`], but only where something says so, and not for lying below the roadmap's first number.
    pub fn is_recorded_as_shipped(&self, id: &PhaseId) -> bool {
        let by_roadmap = |roadmap: &Roadmap| {
            roadmap.in_shipped_range.covers(id)
                || roadmap.entries_with(id).first().is_some_and(|entry| entry.is_history)
        };
        self.roadmap.is_some_and(by_roadmap) || self.archive.has_phase(id)
    }

    /// It is an entry, lies in a range, or is old.
    pub fn is_known(&self, id: &PhaseId) -> bool {
        self.roadmap
            .is_some_and(|roadmap| !roadmap.entries_with(id).is_empty() || roadmap.in_range.covers(id))
            || self.is_shipped(id)
    }
}
