//! The phases of one revision, in the form in which two revisions are compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::report::Location;
use crate::workflows::planning::model::{
    ArchivedDirectory, EntryLine, Phase, PhaseId, PhaseProgress, Planning, PlanningTree, Roadmap, RoadmapEntry, Signal,
    SignalKind, Slug,
};

const MARKS: [SignalKind; 3] = [SignalKind::Checkbox, SignalKind::Cell, SignalKind::StatusLine];

/// A directory with its roadmap entry, an entry alone, or an archived directory.
#[derive(Clone)]
pub struct PhaseSnapshot<'a> {
    pub id: &'a PhaseId,
    /// The directory's name, else the entry's.
    pub name: String,
    pub location: Location,
    pub phase: Option<&'a Phase>,
    pub directory_slug: Option<&'a Slug>,
    pub progress: Option<PhaseProgress>,
    pub is_shipped: bool,
    /// More than one where several archived milestones have this number and name.
    pub copies: usize,
    /// What its lines in the roadmap say. `None` if it has none.
    listing: Option<RoadmapListing<'a>>,
}

#[derive(Clone)]
struct RoadmapListing<'a> {
    names: BTreeSet<&'a Slug>,
    /// Those on the lines that say done. Two milestones that are both live may share a number, and so an entry.
    done_names: BTreeSet<&'a Slug>,
    /// The least advanced of each of the [`MARKS`], with the name on its line.
    lowest: [Option<(&'a Signal, &'a Slug)>; 3],
}

impl<'a> RoadmapListing<'a> {
    fn from_lines(lines: &[&'a EntryLine]) -> Self {
        let signals = || {
            lines
                .iter()
                .copied()
                .flat_map(|line| line.signals.iter().map(|mark| (mark, &line.slug)))
        };
        let named = || lines.iter().copied().filter(|line| !line.slug.is_empty());
        Self {
            names: named().map(|line| &line.slug).collect(),
            done_names: named()
                .filter(|line| line.progress() == Some(PhaseProgress::Done))
                .map(|line| &line.slug)
                .collect(),
            lowest: MARKS.map(|kind| {
                signals()
                    .filter(|(mark, _)| mark.kind == kind)
                    .min_by_key(|(mark, _)| mark.progress)
            }),
        }
    }

    fn from_entry(entry: &'a RoadmapEntry) -> Self {
        Self::from_lines(&entry.lines.iter().map(Arc::as_ref).collect::<Vec<_>>())
    }
}

impl<'a> PhaseSnapshot<'a> {
    fn from_phase(phase: &'a Phase, listing: Option<RoadmapListing<'a>>) -> Self {
        Self {
            id: &phase.id,
            name: phase.directory().name.clone(),
            location: Location::path(&phase.directory().path),
            phase: Some(phase),
            directory_slug: Some(&phase.slug),
            progress: phase.progress(),
            is_shipped: phase.is_history,
            copies: 1,
            listing,
        }
    }

    fn from_entry(entry: &'a RoadmapEntry, roadmap: &Roadmap) -> Self {
        let named = entry.lines.iter().find(|line| !line.slug.is_empty());
        Self {
            id: &entry.id,
            name: named.map(|line| line.name.clone()).unwrap_or_default(),
            location: match named {
                Some(line) => Location::span(&roadmap.source, line.id_span.clone()),
                None => roadmap.locate(entry),
            },
            phase: None,
            directory_slug: None,
            progress: entry.progress,
            is_shipped: entry.is_history,
            copies: 1,
            listing: Some(RoadmapListing::from_entry(entry)),
        }
    }

    fn from_archived(directory: &'a ArchivedDirectory, copies: usize) -> Self {
        Self {
            id: &directory.name.id,
            name: directory
                .path
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            location: Location::path(&directory.path),
            phase: None,
            directory_slug: Some(&directory.name.slug),
            progress: None,
            is_shipped: true,
            copies,
            listing: None,
        }
    }

    /// Of the directory and of each roadmap line, since names drift from slugs.
    fn slugs(&self) -> impl Iterator<Item = &'a Slug> {
        let in_roadmap = self.listing.iter().flat_map(|listing| &listing.names).copied();
        self.directory_slug
            .filter(|slug| !slug.is_empty())
            .into_iter()
            .chain(in_roadmap)
    }

    fn has_name_like(&self, name: &Slug) -> bool {
        self.slugs().next().is_none() || self.slugs().any(|own| own.resembles(name))
    }

    pub fn is_archived(&self) -> bool {
        self.phase.is_none() && self.listing.is_none()
    }

    pub fn has_entry(&self) -> bool {
        self.listing.is_some()
    }

    /// Whether its roadmap entry is about what was done in `at_base`. Once numbers restart, an old directory may
    /// lie under a new entry.
    pub fn has_entry_of(&self, at_base: &PhaseSnapshot) -> bool {
        let Some(RoadmapListing { names, .. }) = &self.listing else {
            return true;
        };
        let is_named = |old: &Slug| names.contains(old) || names.iter().any(|name| old.resembles(name));
        match &at_base.listing {
            _ if names.is_empty() => true,
            Some(RoadmapListing { done_names, .. }) if !done_names.is_empty() => {
                done_names.iter().copied().any(is_named)
            }
            _ => at_base.slugs().any(is_named),
        }
    }

    /// A box, cell or status line that said done in `at_base` and no longer does, although another may.
    pub fn lowered_mark(&self, at_base: &PhaseSnapshot) -> Option<&'a Signal> {
        for (now, then) in self
            .listing
            .as_ref()?
            .lowest
            .into_iter()
            .zip(at_base.listing.as_ref()?.lowest)
        {
            let (Some((now, name)), Some((then, _))) = (now, then) else {
                continue;
            };
            // The line may be that of another milestone's phase with this number.
            if !now.progress.is_finished() && then.progress == PhaseProgress::Done && at_base.has_name_like(name) {
                return Some(now);
            }
        }
        None
    }

    /// Its own marks come first, since a phase still to come may have a number that a shipped range covers.
    pub fn is_done(&self) -> bool {
        self.progress
            .map_or(self.is_shipped, |progress| progress == PhaseProgress::Done)
    }

    /// Where the roadmap states nothing, the summaries tell.
    pub fn is_unfinished(&self) -> bool {
        let by_summaries = || self.phase.is_some_and(|phase| phase.pairing.all_plans_ran());
        !self.is_shipped && !self.progress.map_or_else(by_summaries, PhaseProgress::is_finished)
    }
}

/// The snapshots of one tree, in the order of their ids, found by id and name.
#[derive(Default)]
pub struct PhaseSnapshots<'a> {
    by_id: BTreeMap<&'a PhaseId, Vec<PhaseSnapshot<'a>>>,
    /// Places in `by_id`. Those with no name are under `None`.
    by_name: HashMap<(&'a PhaseId, Option<&'a Slug>), Vec<usize>>,
}

impl<'a> PhaseSnapshots<'a> {
    pub fn from_tree(tree: &'a PlanningTree) -> Self {
        let mut snapshots = Self::default();
        let lines = lines_by_name(tree);
        let mut with_directory = HashSet::new();
        for phase in &tree.phases {
            // Phases of one number may share an entry, of which each has only the lines with its own name.
            let listing = phase
                .entry
                .as_ref()
                .map(|entry| match lines.get(&(Arc::as_ptr(entry), &phase.slug)) {
                    Some(own) if phase.shares_id => RoadmapListing::from_lines(own),
                    _ => RoadmapListing::from_entry(entry),
                });
            with_directory.extend(phase.entry.as_ref().map(Arc::as_ptr));
            snapshots.add(PhaseSnapshot::from_phase(phase, listing));
        }
        if let Some(roadmap) = &tree.roadmap {
            for entry in roadmap
                .entries
                .iter()
                .filter(|entry| !with_directory.contains(&Arc::as_ptr(entry)))
            {
                snapshots.add(PhaseSnapshot::from_entry(entry, roadmap));
            }
        }
        let mut archived = BTreeMap::new();
        for directory in &tree.archive.directories {
            archived
                .entry((&directory.name.id, &directory.name.slug))
                .or_insert((directory, 0))
                .1 += 1;
        }
        for (directory, copies) in archived.into_values() {
            snapshots.add(PhaseSnapshot::from_archived(directory, copies));
        }
        snapshots
    }

    pub fn add(&mut self, snapshot: PhaseSnapshot<'a>) {
        let same_id = self.by_id.entry(snapshot.id).or_default();
        let mut names: Vec<Option<&Slug>> = snapshot.slugs().map(Some).collect();
        if names.is_empty() {
            names.push(None);
        }
        for name in names {
            self.by_name.entry((snapshot.id, name)).or_default().push(same_id.len());
        }
        same_id.push(snapshot);
    }

    pub fn all(&self) -> impl Iterator<Item = &PhaseSnapshot<'a>> {
        self.by_id.values().flatten()
    }

    pub fn with_id(&self, id: &PhaseId) -> &[PhaseSnapshot<'a>] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    /// Those with its id and one of its names. One with no name could be any phase of that id.
    pub fn matching(&self, snapshot: &PhaseSnapshot<'a>) -> Vec<&PhaseSnapshot<'a>> {
        let same_id = self.with_id(snapshot.id);
        if snapshot.slugs().next().is_none() {
            return same_id.iter().collect();
        }
        let mut places: BTreeSet<usize> = BTreeSet::new();
        for name in snapshot.slugs().map(Some).chain([None]) {
            places.extend(self.by_name.get(&(snapshot.id, name)).into_iter().flatten());
        }
        places.into_iter().map(|place| &same_id[place]).collect()
    }
}

fn lines_by_name(tree: &PlanningTree) -> HashMap<(*const RoadmapEntry, &Slug), Vec<&EntryLine>> {
    let mut lines: HashMap<_, Vec<&EntryLine>> = HashMap::new();
    for entry in tree.roadmap.iter().flat_map(|roadmap| &roadmap.entries) {
        for line in &entry.lines {
            lines.entry((Arc::as_ptr(entry), &line.slug)).or_default().push(line);
        }
    }
    lines
}

/// The tree of `other` that is the same workstream as `tree`, or the root.
pub fn counterpart<'a>(tree: &PlanningTree, other: &'a Planning) -> Option<&'a PlanningTree> {
    other.trees().find(|other| other.workstream == tree.workstream)
}
