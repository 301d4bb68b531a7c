//! Phases are assembled from their directories on disk and their entries in the roadmap.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::repair::Grade;
use crate::text::words;
use crate::workflows::planning::model::id::{PhaseId, PlanNumber, Slug, share_a_word};
use crate::workflows::planning::model::phase::archive::PhaseIndex;
use crate::workflows::planning::model::phase::directory::{PhaseDirectory, StateFolder};
use crate::workflows::planning::model::phase::pairing::PairedPlans;
use crate::workflows::planning::model::phase::plan_file::PlanFile;
use crate::workflows::planning::model::profile::Mode;
use crate::workflows::planning::model::roadmap::{EntryLine, Roadmap, RoadmapEntry};
use crate::workflows::planning::model::status::PhaseProgress;

/// A phase joins its directories on disk to its entry in the roadmap.
#[derive(Clone, Debug)]
pub struct Phase {
    pub id: PhaseId,
    pub slug: Slug,
    /// This is never empty, the most advanced first. More than one is a split phase.
    pub directories: Vec<Arc<PhaseDirectory>>,
    pub pairing: PairedPlans,
    pub entry: Option<Arc<RoadmapEntry>>,
    /// Another phase on disk has its id.
    pub shares_id: bool,
    /// The phase has shipped, so fewer rules apply. Every other phase is live.
    pub is_history: bool,
    /// The tree works this out when it is first asked.
    pub verdict: OnceLock<Option<PhaseVerdict>>,
}

/// The one judgement of a phase that is finished. The roadmap, the requirements, STATE.md and handoffs are held
/// against it.
#[derive(Clone, Copy, Debug)]
pub struct PhaseVerdict {
    pub grade: Grade,
    /// Something in its reach is not understood, or may be open, so no repair rests on the verdict.
    pub is_held: bool,
}

impl Phase {
    pub fn directory(&self) -> &PhaseDirectory {
        &self.directories[0]
    }

    /// Returns the progress of its entry, or else that of its state folder.
    pub fn progress(&self) -> Option<PhaseProgress> {
        self.entry
            .as_ref()
            .and_then(|entry| entry.progress)
            .or(self.directory().folder.progress())
    }

    pub fn is_live(&self) -> bool {
        !self.is_history
    }

    pub fn is_done(&self) -> bool {
        self.progress() == Some(PhaseProgress::Done)
    }

    /// Tells whether it is done, and no place in the roadmap says less.
    pub fn is_marked_done_everywhere(&self) -> bool {
        let lags = |entry: &RoadmapEntry| entry.signals().any(|signal| signal.progress < PhaseProgress::Done);
        self.is_done() && !self.live_entry().is_some_and(lags)
    }

    /// Tells whether it is live, and neither done nor dropped.
    pub fn is_open(&self) -> bool {
        self.is_live() && !self.progress().is_some_and(PhaseProgress::is_finished)
    }

    pub fn live_entry(&self) -> Option<&RoadmapEntry> {
        self.entry.as_deref().filter(|entry| entry.is_live())
    }

    /// Numbers restart. The archive knows it by number and name, and the unfinished entry shares only the number.
    fn is_left_from_earlier_milestone(&self, index: PhaseIndex) -> bool {
        let is_other_work = |entry: &RoadmapEntry| !entry.is_finished() && !entry.has_name_like(&self.slug);
        self.directory().folder == StateFolder::Flat
            && self.live_entry().is_some_and(is_other_work)
            && index.archive.lists(&self.id, &self.slug)
    }

    /// Returns the plans that the roadmap lists for an open phase, and that have no file.
    pub fn unwritten_plans(&self) -> Vec<PlanNumber> {
        let Some(entry) = self.entry.as_ref().filter(|entry| !entry.is_finished()) else {
            return Vec::new();
        };
        let written: HashSet<PlanNumber> = self.pairing.files().map(|file| file.number).collect();
        let promised = entry
            .plans()
            .filter(|plan| !plan.is_ticked && !plan.is_struck && !plan.is_placeholder);
        promised
            .map(|plan| plan.number)
            .filter(|number| !written.contains(number))
            .collect()
    }

    /// Counts its plans, written or not.
    pub fn plan_total(&self) -> usize {
        self.pairing.plans.len() + self.listed_orphans().count() + self.unwritten_plans().len()
    }

    /// Yields the summaries whose plans were not kept, though the roadmap lists them.
    pub fn listed_orphans(&self) -> impl Iterator<Item = &PlanFile> {
        let mut listed: HashSet<PlanNumber> = HashSet::new();
        // Every count of plans asks this, and few phases have such a summary.
        if !self.pairing.orphans.is_empty() {
            let items = self.entry.iter().flat_map(|entry| entry.plans());
            listed.extend(items.map(|item| item.number));
        }
        let orphans = self.pairing.orphans.iter();
        orphans.filter(move |summary| !summary.is_for_phase && listed.contains(&summary.number))
    }

    /// Counts the plans that were written, including those of which only a summary is left.
    pub fn known_plans(&self) -> usize {
        if self.pairing.plans.is_empty() {
            return self.pairing.summaries.len();
        }
        self.pairing.plans.len() + self.listed_orphans().count()
    }

    /// Tells whether it has plans, each of which has run, and the roadmap lists no more.
    pub fn has_run(&self) -> bool {
        self.pairing.all_plans_ran() && self.unwritten_plans().is_empty()
    }

    /// Tells whether its directory shares a word with the roadmap's name for it. Numbers are used again.
    pub fn is_named_as_on_roadmap(&self) -> bool {
        self.entry.as_ref().is_some_and(|entry| {
            // A name in a script without spaces gets an English directory, and the two cannot be compared.
            let shares_word = |line: &Arc<EntryLine>| {
                share_a_word(&line.name, &self.directory().name) || line.name.contains(words::is_unspaced)
            };
            entry.has_name_like(&self.slug) || entry.lines.iter().any(shares_word)
        })
    }

    /// Yields each number of plans that its entry announces.
    pub fn announced_plans(&self) -> impl Iterator<Item = u64> {
        self.entry.iter().flat_map(|entry| entry.announced_plans())
    }
}

/// Returns the phases of the directories that have an id, in id order.
pub fn assemble(directories: &[Arc<PhaseDirectory>], index: PhaseIndex, mode: Mode) -> Vec<Phase> {
    let names = EntriesByName::new(index.roadmap);
    let mut by_name: BTreeMap<(&PhaseId, &Slug), Vec<Arc<PhaseDirectory>>> = BTreeMap::new();
    for directory in directories {
        if let Some(name) = &directory.parsed {
            by_name
                .entry((&name.id, &name.slug))
                .or_default()
                .push(Arc::clone(directory));
        }
    }
    let mut groups = Vec::new();
    for ((id, slug), mut namesakes) in by_name {
        namesakes.sort_by_key(|directory| Reverse(directory.folder));
        let is_split_phase = mode == Mode::Native && names.milestones_listing(id, slug) < namesakes.len();
        let per_phase = if is_split_phase { namesakes.len() } else { 1 };
        for group in namesakes.chunks(per_phase) {
            groups.push((id, slug, group.to_vec()));
        }
    }
    let phases = groups.into_par_iter().map(|(id, slug, directories)| Phase {
        id: id.clone(),
        slug: slug.clone(),
        pairing: PairedPlans::pair(&directories, mode),
        directories,
        entry: None,
        shares_id: false,
        is_history: false,
        verdict: OnceLock::new(),
    });
    let mut phases: Vec<Phase> = phases.collect();
    for same_id in phases.chunk_by_mut(|a, b| a.id == b.id) {
        let shares_id = same_id.len() > 1;
        for phase in same_id {
            phase.shares_id = shares_id;
            phase.entry = index
                .roadmap
                .and_then(|roadmap| names.entry_of(phase, roadmap, mode))
                .cloned();
            if mode == Mode::Native && phase.is_left_from_earlier_milestone(index) {
                phase.entry = None;
            }
            if mode == Mode::Native
                && let Some(entry) = &phase.entry
            {
                let struck = entry.plans().filter(|plan| plan.is_struck);
                phase.pairing.call_off(&struck.map(|plan| plan.number).collect());
            }
            phase.is_history = match (phase.directory().folder, &phase.entry) {
                (StateFolder::Completed, _) => true,
                (_, Some(entry)) => entry.is_history,
                (folder, None) => folder == StateFolder::Flat && mode == Mode::Native && index.is_shipped(&phase.id),
            };
        }
    }
    phases
}

/// The roadmap's entries by name.
#[derive(Default)]
struct EntriesByName<'a> {
    /// History entries come before the live one.
    by_id_and_name: HashMap<(&'a PhaseId, &'a Slug), Vec<&'a Arc<RoadmapEntry>>>,
    history_by_name: HashMap<&'a Slug, &'a Arc<RoadmapEntry>>,
}

impl<'a> EntriesByName<'a> {
    fn new(roadmap: Option<&'a Roadmap>) -> Self {
        let mut names = Self::default();
        for entry in roadmap.into_iter().flat_map(|roadmap| &roadmap.entries) {
            let slugs: HashSet<&Slug> = entry.lines.iter().map(|line| &line.slug).collect();
            for slug in slugs {
                if slug.is_empty() {
                    continue;
                }
                names.by_id_and_name.entry((&entry.id, slug)).or_default().push(entry);
                if entry.is_history {
                    names.history_by_name.insert(slug, entry);
                }
            }
        }
        names
    }

    fn named(&self, id: &PhaseId, slug: &Slug) -> Vec<&'a Arc<RoadmapEntry>> {
        self.by_id_and_name.get(&(id, slug)).cloned().unwrap_or_default()
    }

    fn milestones_listing(&self, id: &PhaseId, slug: &Slug) -> usize {
        let mut milestones = HashSet::new();
        for entry in self.named(id, slug) {
            for line in entry.lines.iter().filter(|line| line.slug == *slug) {
                milestones.extend(line.scope.milestone);
            }
        }
        milestones.len()
    }

    /// Matches by id and name, then a renumbered history entry by name, then by id, since names drift from slugs.
    fn entry_of(&self, phase: &Phase, roadmap: &'a Roadmap, mode: Mode) -> Option<&'a Arc<RoadmapEntry>> {
        let folder = phase.directory().folder;
        let may_be_history = mode == Mode::Strict || !matches!(folder, StateFolder::Pending | StateFolder::Active);
        let named = self.named(&phase.id, &phase.slug);
        let exact = if folder == StateFolder::Completed && phase.shares_id {
            named.first()
        } else {
            named.last()
        };
        if let Some(entry) = exact {
            return Some(entry);
        }
        if may_be_history && let Some(renumbered) = self.history_by_name.get(&phase.slug) {
            return Some(renumbered);
        }
        if mode == Mode::Native && phase.shares_id {
            return None;
        }
        let by_id = roadmap.entries_with(&phase.id).last()?;
        (may_be_history || by_id.is_live()).then_some(by_id)
    }
}
