//! What the figures of STATE.md may count: the phases and plans of this milestone, or of all time.

use super::phase::Phase;
use super::roadmap::Entry;
use super::share::Share;
use super::state::{State, Unit};
use super::status::Progress;
use super::tree::Tree;

/// The work of one group of phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    /// Done are those that the roadmap ticks and their files do not deny, and those that their files prove finished.
    pub phases: Share,
    /// How many the roadmap ticks.
    pub ticked: u64,
    /// How many are ticked or have run every plan, which is the most that anyone would count as complete.
    most_done: u64,
    /// `None` if the disk does not show them one by one, as when a done phase is archived.
    pub plans: Option<Share>,
}

impl Tally {
    /// One for each base: the live phases, the current milestone, and every phase.
    pub fn all(tree: &Tree) -> Vec<Self> {
        let Some(roadmap) = &tree.roadmap else {
            return Vec::new();
        };
        let milestone = tree.current_entry().and_then(Entry::milestone);
        let bases: [Vec<&Entry>; 3] = [
            roadmap.live().collect(),
            roadmap
                .phases()
                .filter(|entry| milestone.is_some() && entry.milestone() == milestone)
                .collect(),
            roadmap.phases().collect(),
        ];
        bases
            .iter()
            .filter(|entries| !entries.is_empty())
            .filter_map(|entries| Self::of(tree, entries))
            .collect()
    }

    /// The one that the frontmatter's totals show to be meant.
    pub fn meant(tree: &Tree, state: &State) -> Option<Self> {
        let tallies = Self::all(tree);
        let matches = |tally: &Self| [Unit::Phases, Unit::Plans].map(|unit| tally.has_stated_total(state, unit));
        let best = tallies
            .iter()
            .map(matches)
            .max()
            .filter(|matched| matched.contains(&true))?;
        the_only(tallies.into_iter().filter(|tally| matches(tally) == best))
    }

    fn share(&self, unit: Unit) -> Option<Share> {
        if unit == Unit::Phases {
            Some(self.phases)
        } else {
            self.plans
        }
    }

    /// What a counter that now says `stated` should say. It may count phases that the files do not prove finished.
    pub fn corrected(&self, unit: Unit, stated: u64) -> Option<Share> {
        let share = self.share(unit).filter(|share| share.total > 0)?;
        // Besides the phase that has just run, some are done by one file and open by another. We cannot choose.
        let is_disputed = share.done < self.ticked || share.done + 1 < self.most_done;
        if unit == Unit::Phases && stated > self.most_done && is_disputed {
            return None;
        }
        let is_arguable = unit == Unit::Phases && (share.done..=self.most_done).contains(&stated);
        Some(if is_arguable {
            Share { done: stated, ..share }
        } else {
            share
        })
    }

    pub fn has_stated_total(&self, state: &State, unit: Unit) -> bool {
        let totals = self.share(unit).zip(state.total(unit));
        totals.is_some_and(|(share, stated)| share.total == stated.value && stated.value > 0)
    }

    /// `None` if it is not clear which files are those of an entry, or some of them cannot be read.
    fn of(tree: &Tree, entries: &[&Entry]) -> Option<Self> {
        let (mut phases, mut plans, mut ticked, mut most_done) = (Share::default(), Share::default(), 0, 0);
        let mut shows_all_plans = true;
        for entry in entries.iter().filter(|entry| entry.progress != Some(Progress::Dropped)) {
            let phase = tree.phase_of(entry);
            let is_doubtful = match phase {
                Some(phase) => phase.is_twin || tree.has_unreadable_in(phase),
                None => entry.is_live() && tree.is_on_disk(&entry.id),
            };
            if is_doubtful {
                return None;
            }
            let own = phase.map(Share::of_plans).unwrap_or_default();
            phases.total += 1;
            phases.done += u64::from(phase.map_or(entry.is_done(), |phase| counts_as_done(tree, phase)));
            ticked += u64::from(entry.is_done());
            most_done += u64::from(entry.is_done() || phase.is_some_and(|phase| phase.work.is_full()));
            plans = Share {
                done: plans.done + own.done,
                total: plans.total + own.total,
            };
            shows_all_plans &= own.total > 0 || !(entry.is_done() || entry.is_history);
            shows_all_plans &= phase.is_none_or(|phase| phase.work.summaries.len() as u64 == own.done);
        }
        Some(Self {
            phases,
            ticked,
            most_done,
            plans: shows_all_plans.then_some(plans),
        })
    }
}

fn counts_as_done(tree: &Tree, phase: &Phase) -> bool {
    if phase.is_done() {
        return phase.work.unsummarised().next().is_none() && tree.objection_to(phase).is_none();
    }
    let is_left_behind = tree.is_behind_state(&phase.id) || phase.has_passed_verification();
    phase.is_finished() && is_left_behind && tree.doubt_about(phase).is_none()
}

/// The value, if all are the same.
pub fn the_only<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}
