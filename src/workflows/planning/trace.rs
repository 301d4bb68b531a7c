//! The phases of one revision, in the form in which two revisions are compared.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::model::{
    ArchivedDirectory, EntryLine, Phase, PhaseId, PhaseProgress, PlanningTree, Roadmap, RoadmapEntry, Signal,
    SignalKind, Slug,
};
use crate::report::Location;

const MARKS: [SignalKind; 3] = [SignalKind::Checkbox, SignalKind::Cell, SignalKind::StatusLine];

/// A directory with its roadmap entry, an entry alone, or an archived directory.
#[derive(Clone)]
pub struct Trace<'a> {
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
    listed: Option<Listed<'a>>,
}

#[derive(Clone)]
struct Listed<'a> {
    names: BTreeSet<&'a Slug>,
    /// Those on the lines that say done. Two milestones that are both live may share a number, and so an entry.
    done_names: BTreeSet<&'a Slug>,
    /// The least advanced of each of the [`MARKS`], with the name on its line.
    lowest: [Option<(&'a Signal, &'a Slug)>; 3],
}

impl<'a> Listed<'a> {
    fn of(lines: &[&'a EntryLine]) -> Self {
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

    fn of_entry(entry: &'a RoadmapEntry) -> Self {
        Self::of(&entry.lines.iter().map(Arc::as_ref).collect::<Vec<_>>())
    }
}

impl<'a> Trace<'a> {
    fn of_phase(phase: &'a Phase, listed: Option<Listed<'a>>) -> Self {
        Self {
            id: &phase.id,
            name: phase.directory().name.clone(),
            location: Location::path(&phase.directory().path),
            phase: Some(phase),
            directory_slug: Some(&phase.slug),
            progress: phase.progress(),
            is_shipped: phase.is_history,
            copies: 1,
            listed,
        }
    }

    fn of_entry(entry: &'a RoadmapEntry, roadmap: &Roadmap) -> Self {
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
            listed: Some(Listed::of_entry(entry)),
        }
    }

    fn of_archived(directory: &'a ArchivedDirectory, copies: usize) -> Self {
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
            listed: None,
        }
    }

    /// Of the directory and of each roadmap line, since names drift from slugs.
    fn slugs(&self) -> impl Iterator<Item = &'a Slug> {
        let in_roadmap = self.listed.iter().flat_map(|listed| &listed.names).copied();
        self.directory_slug
            .filter(|slug| !slug.is_empty())
            .into_iter()
            .chain(in_roadmap)
    }

    fn answers_to(&self, name: &Slug) -> bool {
        self.slugs().next().is_none() || self.slugs().any(|own| own.resembles(name))
    }

    pub fn is_archived(&self) -> bool {
        self.phase.is_none() && self.listed.is_none()
    }

    pub fn has_entry(&self) -> bool {
        self.listed.is_some()
    }

    /// Whether its roadmap entry is about what was done in `earlier`. Once numbers restart, an old directory may
    /// lie under a new entry.
    pub fn has_entry_of(&self, earlier: &Trace) -> bool {
        let Some(Listed { names, .. }) = &self.listed else {
            return true;
        };
        let is_named = |old: &Slug| names.contains(old) || names.iter().any(|name| old.resembles(name));
        match &earlier.listed {
            _ if names.is_empty() => true,
            Some(Listed { done_names, .. }) if !done_names.is_empty() => done_names.iter().copied().any(is_named),
            _ => earlier.slugs().any(is_named),
        }
    }

    /// A box, cell or status line that said done in `earlier` and no longer does, although another may.
    pub fn lowered_mark(&self, earlier: &Trace) -> Option<&'a Signal> {
        for (now, then) in self
            .listed
            .as_ref()?
            .lowest
            .into_iter()
            .zip(earlier.listed.as_ref()?.lowest)
        {
            let (Some((now, name)), Some((then, _))) = (now, then) else {
                continue;
            };
            // The line may be that of another milestone's phase with this number.
            if !now.progress.is_finished() && then.progress == PhaseProgress::Done && earlier.answers_to(name) {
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

/// Traces in the order of their ids, found by id and name.
#[derive(Default)]
pub struct Traces<'a> {
    by_id: BTreeMap<&'a PhaseId, Vec<Trace<'a>>>,
    /// Places in `by_id`. Those with no name are under `None`.
    by_name: HashMap<(&'a PhaseId, Option<&'a Slug>), Vec<usize>>,
}

impl<'a> Traces<'a> {
    pub fn of(tree: &'a PlanningTree) -> Self {
        let mut traces = Self::default();
        let lines = lines_by_name(tree);
        let mut with_directory = HashSet::new();
        for phase in &tree.phases {
            // Phases of one number may share an entry, of which each has only the lines with its own name.
            let listed = phase
                .entry
                .as_ref()
                .map(|entry| match lines.get(&(Arc::as_ptr(entry), &phase.slug)) {
                    Some(own) if phase.shares_id => Listed::of(own),
                    _ => Listed::of_entry(entry),
                });
            with_directory.extend(phase.entry.as_ref().map(Arc::as_ptr));
            traces.add(Trace::of_phase(phase, listed));
        }
        if let Some(roadmap) = &tree.roadmap {
            for entry in roadmap
                .entries
                .iter()
                .filter(|entry| !with_directory.contains(&Arc::as_ptr(entry)))
            {
                traces.add(Trace::of_entry(entry, roadmap));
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
            traces.add(Trace::of_archived(directory, copies));
        }
        traces
    }

    pub fn add(&mut self, trace: Trace<'a>) {
        let same_id = self.by_id.entry(trace.id).or_default();
        let mut names: Vec<Option<&Slug>> = trace.slugs().map(Some).collect();
        if names.is_empty() {
            names.push(None);
        }
        for name in names {
            self.by_name.entry((trace.id, name)).or_default().push(same_id.len());
        }
        same_id.push(trace);
    }

    pub fn all(&self) -> impl Iterator<Item = &Trace<'a>> {
        self.by_id.values().flatten()
    }

    pub fn with_id(&self, id: &PhaseId) -> &[Trace<'a>] {
        self.by_id.get(id).map_or(&[], Vec::as_slice)
    }

    /// Those with its id and one of its names. One with no name could be any phase of that id.
    pub fn same_as(&self, trace: &Trace<'a>) -> Vec<&Trace<'a>> {
        let same_id = self.with_id(trace.id);
        if trace.slugs().next().is_none() {
            return same_id.iter().collect();
        }
        let mut places: BTreeSet<usize> = BTreeSet::new();
        for name in trace.slugs().map(Some).chain([None]) {
            places.extend(self.by_name.get(&(trace.id, name)).into_iter().flatten());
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
