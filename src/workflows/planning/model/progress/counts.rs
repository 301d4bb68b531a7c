//! What the figures of STATE.md may count: the phases and plans of this milestone, or of all time.

use crate::repair::Grade;
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::phase::share::Share;
use crate::workflows::planning::model::roadmap::RoadmapEntry;
use crate::workflows::planning::model::state::{CountUnit, StateFile};
use crate::workflows::planning::model::status::PhaseProgress;
use crate::workflows::planning::model::tree::PlanningTree;

/// This is the work of one group of phases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgressCounts {
    /// Done are those that the roadmap ticks and their files do not deny, and those that their files prove finished.
    pub phases: Share,
    /// This is how many the roadmap ticks.
    pub ticked: u64,
    /// This is how many have a directory.
    pub on_disk: u64,
    /// This is how many are ticked or have run every plan, which is the most that anyone would count as complete.
    most_done: u64,
    /// It is `None` if the disk does not show them one by one, as when a done phase is archived.
    pub plans: Option<Share>,
}

impl ProgressCounts {
    /// Counts each scope: the live phases, the current milestone, and every phase. An unticked phase counts as done if
    /// its verdict is no more doubtful than `grade`.
    pub fn for_each_scope(tree: &PlanningTree, grade: Grade) -> Vec<Self> {
        let Some(roadmap) = &tree.roadmap else {
            return Vec::new();
        };
        let milestone = tree.current_entry().and_then(RoadmapEntry::milestone);
        let mut in_milestone = Vec::new();
        if milestone.is_some() {
            in_milestone.extend(roadmap.phases().filter(|entry| entry.milestone() == milestone));
        }
        let mut counts = Vec::new();
        for entries in [roadmap.live().collect(), in_milestone, roadmap.phases().collect()] {
            if !entries.is_empty() {
                counts.extend(Self::count(tree, &entries, grade));
            }
        }
        counts
    }

    /// Returns the counts that the frontmatter's totals show to be meant.
    pub fn matching_state(tree: &PlanningTree, state: &StateFile, grade: Grade) -> Option<Self> {
        let scopes = Self::for_each_scope(tree, grade);
        let matches =
            |counts: &Self| [CountUnit::Phases, CountUnit::Plans].map(|unit| counts.has_stated_total(state, unit));
        let best = scopes.iter().map(matches).max()?;
        if best.contains(&true) {
            return sole_value(scopes.into_iter().filter(|counts| matches(counts) == best));
        }
        // Some versions of GSD count the phases that have a directory. A likely repair goes on counting as they do.
        let stated = state.total(CountUnit::Phases).filter(|_| grade == Grade::Likely)?.value;
        let mut counts = sole_value(scopes.into_iter().filter(|counts| counts.on_disk == stated))?;
        counts.phases.total = stated;
        (counts.most_done <= stated).then_some(counts)
    }

    fn share(&self, unit: CountUnit) -> Option<Share> {
        match unit {
            CountUnit::Phases => Some(self.phases),
            CountUnit::Plans => self.plans,
        }
    }

    /// Returns what a counter that now says `stated` should say. It may count phases that the files do not prove finished.
    pub fn corrected(&self, unit: CountUnit, stated: u64) -> Option<Share> {
        let share = self.share(unit).filter(|share| share.total > 0)?;
        // Besides the phase that has just run, some are done by one file and open by another. We cannot choose.
        let is_disputed = share.done < self.ticked || share.done + 1 < self.most_done;
        if unit == CountUnit::Phases && stated > self.most_done && is_disputed {
            return None;
        }
        let is_arguable = unit == CountUnit::Phases && (share.done..=self.most_done).contains(&stated);
        let done = if is_arguable { stated } else { share.done };
        Some(Share { done, ..share })
    }

    pub fn has_stated_total(&self, state: &StateFile, unit: CountUnit) -> bool {
        let totals = self.share(unit).zip(state.total(unit));
        totals.is_some_and(|(share, stated)| share.total == stated.value && stated.value > 0)
    }

    /// Returns `None` if it is not clear which files are those of an entry, or some of them cannot be read.
    fn count(tree: &PlanningTree, entries: &[&RoadmapEntry], grade: Grade) -> Option<Self> {
        let mut phases = Share::default();
        let mut plans = Share::default();
        let mut ticked = 0;
        let mut on_disk = 0;
        let mut most_done = 0;
        let mut shows_all_plans = true;
        for entry in entries {
            if entry.progress == Some(PhaseProgress::Dropped) {
                continue;
            }
            let phase = tree.phase_of(entry);
            let is_doubtful = match phase {
                Some(phase) => phase.shares_id || tree.has_unreadable_in(phase),
                None => entry.is_live() && tree.is_on_disk(&entry.id),
            };
            if is_doubtful {
                return None;
            }
            let phase_plans = phase.map(Share::from_plans).unwrap_or_default();
            phases.total += 1;
            phases.done += u64::from(phase.map_or(entry.is_done(), |phase| counts_as_done(tree, phase, grade)));
            on_disk += u64::from(phase.is_some());
            ticked += u64::from(entry.is_done());
            let has_run = |phase: &Phase| phase.pairing.has_summary() && phase.pairing.unsummarised().next().is_none();
            most_done += u64::from(entry.is_done() || phase.is_some_and(has_run));
            plans.done += phase_plans.done;
            plans.total += phase_plans.total;
            shows_all_plans &= phase_plans.total > 0 || !(entry.is_done() || entry.is_history);
            shows_all_plans &= phase.is_none_or(|phase| phase.pairing.summaries.len() as u64 == phase_plans.done);
        }
        Some(Self {
            phases,
            ticked,
            on_disk,
            most_done,
            plans: shows_all_plans.then_some(plans),
        })
    }
}

fn counts_as_done(tree: &PlanningTree, phase: &Phase, grade: Grade) -> bool {
    if phase.is_done() {
        return phase.pairing.unsummarised().next().is_none() && tree.file_denying_done(phase).is_none();
    }
    tree.finished_grade(phase).is_some_and(|found| found <= grade)
}

/// Returns the value, if all are the same.
pub fn sole_value<T: PartialEq>(values: impl IntoIterator<Item = T>) -> Option<T> {
    let mut values = values.into_iter();
    let first = values.next()?;
    values.all(|other| other == first).then_some(first)
}
