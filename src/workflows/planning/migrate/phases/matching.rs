//! Finds the roadmap's phase for each directory.

use std::collections::HashMap;
use std::path::Path;

use super::place::Place;
use crate::report::Failure;
use crate::workflows::planning::migrate::milestones::{Milestones, Phase, Stage};
use crate::workflows::planning::migrate::refusal;
use crate::workflows::planning::model::directory::Folder;
use crate::workflows::planning::model::id::{PhaseId, Slug};

/// A phase of the roadmap, which takes at most one directory.
pub struct Slot<'m> {
    pub milestone: usize,
    pub id: &'m PhaseId,
    pub is_shipped: bool,
    phase: &'m Phase,
    pub place: Option<usize>,
}

impl Slot<'_> {
    pub fn is_done(&self) -> bool {
        self.is_shipped || self.phase.is_done()
    }

    fn fits(&self, place: &Place) -> bool {
        match place.directory().folder {
            Folder::Active | Folder::Pending => !self.is_shipped,
            Folder::Flat | Folder::Completed => self.is_done() || !place.is_finished,
        }
    }
}

/// Every phase in the order of time, with its directory.
pub fn pair<'m>(home: &Path, milestones: &'m Milestones, places: &[Place]) -> Result<Vec<Slot<'m>>, Failure> {
    let slots = milestones.chronology().into_iter().flat_map(|milestone| {
        let is_shipped = milestones.all[milestone].stage == Stage::Shipped;
        milestones.roster.phases(milestone).map(move |(id, phase)| Slot {
            milestone,
            id,
            is_shipped,
            phase,
            place: None,
        })
    });
    let mut slots: Vec<Slot> = slots.collect();
    let (mut by_id, mut by_slug) = (HashMap::<&PhaseId, Vec<usize>>::new(), HashMap::<&Slug, Vec<usize>>::new());
    for (index, slot) in slots.iter().enumerate() {
        by_id.entry(slot.id).or_default().push(index);
        slot.phase
            .slugs
            .iter()
            .filter(|slug| !slug.is_empty())
            .for_each(|slug| by_slug.entry(slug).or_default().push(index));
    }
    let with_id = |place: &Place| by_id.get(place.id()).map_or(&[][..], Vec::as_slice);
    let with_slug = |place: &Place| by_slug.get(&place.name.slug).map_or(&[][..], Vec::as_slice);
    let is_namesake = |slot: &Slot, place: &Place| slot.phase.slugs.contains(&place.name.slug);
    let is_alike = |slot: &Slot, place: &Place| slot.phase.slugs.iter().any(|slug| slug.resembles(&place.name.slug));

    let mut waiting: Vec<usize> = (0..places.len()).filter(|&index| !places[index].id().is_backlog()).collect();
    waiting.sort_by_key(|&index| !places[index].is_finished);
    let mut round = Round { places, slots: &mut slots, waiting };
    round.seat(with_id, |slot, place| is_namesake(slot, place) && slot.fits(place));
    round.seat(with_id, is_namesake);
    for place in round.waiting.iter().map(|&index| &places[index]).filter(|place| !place.is_spared) {
        let taken = with_id(place).iter().map(|&slot| &round.slots[slot]).find(|slot| is_namesake(slot, place));
        if let Some(rival) = taken.and_then(|slot| slot.place) {
            return Err(rivals(home, &places[rival], place));
        }
    }
    round.seat(with_slug, |slot, place| slot.fits(place));
    round.seat(with_id, |slot, place| is_alike(slot, place) && slot.fits(place));
    let (free, left) = (
        tally(round.slots.iter().filter(|slot| slot.place.is_none()).map(|slot| slot.id)),
        tally(round.waiting.iter().map(|&index| places[index].id())),
    );
    round.seat(with_id, |slot, place| {
        free.get(slot.id) == Some(&1) && left.get(place.id()) == Some(&1) && slot.fits(place)
    });
    Ok(slots)
}

struct Round<'r, 'm> {
    places: &'r [Place<'r>],
    slots: &'r mut [Slot<'m>],
    waiting: Vec<usize>,
}

impl Round<'_, '_> {
    /// Gives each waiting directory the earliest free phase that suits it.
    fn seat<'c>(&mut self, candidates: impl Fn(&Place) -> &'c [usize], suits: impl Fn(&Slot, &Place) -> bool) {
        self.waiting.retain(|&index| {
            let place = &self.places[index];
            let found = candidates(place)
                .iter()
                .find(|&&slot| self.slots[slot].place.is_none() && suits(&self.slots[slot], place));
            found.map(|&slot| self.slots[slot].place = Some(index)).is_none()
        });
    }
}

fn tally<'a>(ids: impl Iterator<Item = &'a PhaseId>) -> HashMap<&'a PhaseId, usize> {
    let mut counts = HashMap::new();
    for id in ids {
        *counts.entry(id).or_default() += 1;
    }
    counts
}

fn rivals(home: &Path, one: &Place, other: &Place) -> Failure {
    let paths = [one, other].map(|place| refusal::within(home, &place.directory().path));
    let problem = format!("{} and {} are both phase {} of one milestone in ROADMAP.md", paths[0], paths[1], one.id());
    refusal::ambiguous(problem, "give one of them another number or milestone", paths.into())
}
