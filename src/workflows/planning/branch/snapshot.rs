//! The phases of one revision, in the form in which two revisions are compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::report::Location;
use crate::workflows::planning::model::{
    ArchivedDirectory, EntryLine, Phase, PhaseId, PhaseProgress, Planning, PlanningTree, Roadmap, RoadmapEntry, Signal,
    SignalKind, Slug,
};

const MARKS: [SignalKind; 3] = [SignalKind::Checkbox, SignalKind::Cell, SignalKind::StatusLine];

/// One phase at one revision: a directory with its roadmap entry, an entry alone, or an archived directory.
#[derive(Clone)]
pub struct PhaseSnapshot<'a> {
    pub id: &'a PhaseId,
    /// This is the directory's name, or else the entry's.
    pub name: String,
    pub location: Location,
    pub phase: Option<&'a Phase>,
    pub directory_slug: Option<&'a Slug>,
    pub progress: Option<PhaseProgress>,
    pub is_shipped: bool,
    /// There is more than one copy where several archived milestones have this number and name.
    pub copies: usize,
    /// This is `None` if the roadmap has no line for the phase.
    listing: Option<RoadmapListing<'a>>,
}

/// What a phase's lines in the roadmap say.
#[derive(Clone, Default)]
struct RoadmapListing<'a> {
    names: BTreeSet<&'a Slug>,
    /// These names are on lines that say done. Two live milestones may share a number, and so an entry.
    done_names: BTreeSet<&'a Slug>,
    /// This holds the least advanced of each of the [`MARKS`], with the name on its line.
    lowest: [Option<(&'a Signal, &'a Slug)>; 3],
}

impl<'a> RoadmapListing<'a> {
    fn from_lines(lines: &[&'a EntryLine]) -> Self {
        let mut listing = Self::default();
        for line in lines {
            if !line.slug.is_empty() {
                listing.names.insert(&line.slug);
                if line.progress() == Some(PhaseProgress::Done) {
                    listing.done_names.insert(&line.slug);
                }
            }
            for signal in &line.signals {
                if let Some(index) = MARKS.iter().position(|kind| *kind == signal.kind)
                    && listing.lowest[index].is_none_or(|(lowest, _)| signal.progress < lowest.progress)
                {
                    listing.lowest[index] = Some((signal, &line.slug));
                }
            }
        }
        listing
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
        let name = directory.path.file_name().unwrap_or_default();
        Self {
            id: &directory.name.id,
            name: name.to_string_lossy().into_owned(),
            location: Location::path(&directory.path),
            phase: None,
            directory_slug: Some(&directory.name.slug),
            progress: None,
            is_shipped: true,
            copies,
            listing: None,
        }
    }

    /// Returns the names of the directory and of each roadmap line, since the two drift apart.
    fn slugs(&self) -> impl Iterator<Item = &'a Slug> {
        let in_roadmap = self.listing.iter().flat_map(|listing| &listing.names).copied();
        let of_directory = self.directory_slug.filter(|slug| !slug.is_empty());
        of_directory.into_iter().chain(in_roadmap)
    }

    fn has_name_like(&self, name: &Slug) -> bool {
        self.slugs().next().is_none() || self.slugs().any(|slug| slug.resembles(name))
    }

    pub fn is_archived(&self) -> bool {
        self.phase.is_none() && self.listing.is_none()
    }

    pub fn has_entry(&self) -> bool {
        self.listing.is_some()
    }

    /// Tells whether its roadmap entry is about what was done in `at_base`. Once numbers restart, an old directory may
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

    /// Finds a box, cell or status line that said done in `at_base` and no longer does, although another may.
    pub fn lowered_mark(&self, at_base: &PhaseSnapshot) -> Option<&'a Signal> {
        let marks = self.listing.as_ref()?.lowest;
        let base_marks = at_base.listing.as_ref()?.lowest;
        for pair in marks.into_iter().zip(base_marks) {
            let (Some((now, name)), Some((before, _))) = pair else {
                continue;
            };
            // The line may be that of another milestone's phase with this number.
            if !now.progress.is_finished() && before.progress == PhaseProgress::Done && at_base.has_name_like(name) {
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
    /// The values are indices into `by_id`. Snapshots with no name are under `None`.
    by_name: HashMap<(&'a PhaseId, Option<&'a Slug>), Vec<usize>>,
}

impl<'a> PhaseSnapshots<'a> {
    pub fn from_tree(tree: &'a PlanningTree) -> Self {
        let mut snapshots = Self::default();
        let lines = lines_by_name(tree);
        let mut with_directory = HashSet::new();
        for phase in &tree.phases {
            // Phases of one number may share an entry, of which each has only the lines with its own name.
            let mut listing = None;
            if let Some(entry) = &phase.entry {
                with_directory.insert(Arc::as_ptr(entry));
                listing = match lines.get(&(Arc::as_ptr(entry), &phase.slug)) {
                    Some(named_lines) if phase.shares_id => Some(RoadmapListing::from_lines(named_lines)),
                    _ => Some(RoadmapListing::from_entry(entry)),
                };
            }
            snapshots.add(PhaseSnapshot::from_phase(phase, listing));
        }
        if let Some(roadmap) = &tree.roadmap {
            for entry in &roadmap.entries {
                if !with_directory.contains(&Arc::as_ptr(entry)) {
                    snapshots.add(PhaseSnapshot::from_entry(entry, roadmap));
                }
            }
        }
        let mut archived = BTreeMap::new();
        for directory in &tree.archive.directories {
            let key = (&directory.name.id, &directory.name.slug);
            let (_, copies) = archived.entry(key).or_insert((directory, 0));
            *copies += 1;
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

    /// Returns the snapshots with this id and one of these names. One with no name could be any phase of that id.
    pub fn matching(&self, snapshot: &PhaseSnapshot<'a>) -> Vec<&PhaseSnapshot<'a>> {
        let same_id = self.with_id(snapshot.id);
        if snapshot.slugs().next().is_none() {
            return same_id.iter().collect();
        }
        let mut indices: BTreeSet<usize> = BTreeSet::new();
        for name in snapshot.slugs().map(Some).chain([None]) {
            indices.extend(self.by_name.get(&(snapshot.id, name)).into_iter().flatten());
        }
        indices.into_iter().map(|index| &same_id[index]).collect()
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

/// Returns the tree of `other` that is the same workstream as `tree`, or the root.
pub fn counterpart<'a>(tree: &PlanningTree, other: &'a Planning) -> Option<&'a PlanningTree> {
    other.trees().find(|other| other.workstream == tree.workstream)
}
