//! Summaries and roadmap phases that the merge base has, and that nothing accounts for now.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::snapshot::counterpart;
use crate::base::{Base, Loss, MovedFiles};
use crate::disk::Files;
use crate::disk::reader::has_plan_extension;
use crate::report::Location;
use crate::report::text::numbered;
use crate::text::markdown::Markdown;
use crate::text::words::{plain_words, starts_with_digit};
use crate::workflows::planning::model::{
    CoveredNumbers, Phase, PhaseDirectory, PhaseId, PhaseProgress, PlanFile, Planning, PlanningTree, Roadmap,
    RoadmapEntry, Slug, entry_lines, phase_ranges,
};

/// One summary that is gone is `progress_regressed`, and one phase that is gone was cancelled.
pub const FEWEST_LOST: usize = 2;

/// Returns the losses that are errors.
pub fn losses(now: &Planning, at_merge_base: &Planning, base: &Base) -> Vec<Loss> {
    let moved_files = LazyCell::new(|| MovedFiles::new(base, &now.root.path));
    let mut losses = Vec::new();
    for base_tree in at_merge_base.trees() {
        let tree = counterpart(base_tree, now);
        let summaries = absent_summaries(base_tree, tree, base);
        let entries = absent_entries(base_tree, tree, now, base);
        if summaries.len() < FEWEST_LOST && entries.len() < FEWEST_LOST {
            continue;
        }
        let change = TreeChange {
            base_tree,
            shipped: ShippedPhases::new(base_tree, tree),
            moved_files: &moved_files,
            base,
        };
        losses.extend(change.lost_summaries(summaries));
        losses.extend(change.lost_entries(entries, tree));
    }
    losses
}

/// Returns the ids of the phases that were live at the merge base, and have shipped since.
pub fn shipped_since(now: &Planning, at_merge_base: &Planning) -> HashSet<String> {
    let mut ids = HashSet::new();
    for base_tree in at_merge_base.trees() {
        let shipped = ShippedPhases::new(base_tree, counterpart(base_tree, now));
        for entry in base_tree.roadmap.iter().flat_map(|roadmap| roadmap.live()) {
            if shipped.covers(&entry.id, names_of(entry)) {
                ids.insert(entry.id.to_string());
            }
        }
        for phase in base_tree.live().filter(|phase| shipped.covers_phase(phase)) {
            ids.insert(phase.id.to_string());
        }
    }
    ids
}

/// Returns the summaries that are neither at their path nor in the same phase under another name, or only as a blank
/// file.
fn absent_summaries<'a>(
    base_tree: &'a PlanningTree,
    now: Option<&PlanningTree>,
    base: &Base,
) -> Vec<(&'a Phase, &'a PlanFile)> {
    let mut by_name = HashSet::new();
    let mut by_number = HashSet::new();
    for phase in now.iter().flat_map(|now| &now.phases) {
        let mut numbers = HashSet::new();
        for plan in phase.pairing.plans.iter().filter(|plan| plan.has_summary) {
            numbers.insert(plan.file.number);
        }
        for directory in &phase.directories {
            numbers.extend(directory.summaries.iter().map(|summary| summary.number));
        }
        for blank in phase.pairing.files().filter(|file| file.document.is_blank_report) {
            numbers.remove(&blank.number);
        }
        // Only a directory that is new can be an old one that was renumbered or renamed.
        let is_new = !base.merge_base.is_dir(&phase.directory().path);
        for number in numbers {
            by_name.insert((Some(&phase.id), &phase.slug, number));
            if is_new {
                by_name.insert((None, &phase.slug, number));
                by_number.insert((&phase.id, number));
            }
        }
    }
    let mut absent = Vec::new();
    for phase in &base_tree.phases {
        for summary in phase.pairing.summaries.iter().chain(&phase.pairing.stopped) {
            let is_kept = by_name.contains(&(Some(&phase.id), &phase.slug, summary.number))
                || by_name.contains(&(None, &phase.slug, summary.number))
                || by_number.contains(&(&phase.id, summary.number));
            if !is_kept {
                absent.push((phase, summary));
            }
        }
    }
    absent
}

/// Returns the entries of which the roadmap has neither the number nor the name.
fn absent_entries<'a>(
    base_tree: &'a PlanningTree,
    tree: Option<&PlanningTree>,
    now: &Planning,
    base: &Base,
) -> Vec<&'a RoadmapEntry> {
    let Some(old) = &base_tree.roadmap else {
        return Vec::new();
    };
    let new = tree.and_then(|tree| tree.roadmap.as_deref());
    let cannot_tell = match new {
        Some(new) => new.unclosed.is_some() || tree.is_some_and(PlanningTree::is_mid_merge),
        None => !base.is_gone_or_blanked(old.source.path()),
    };
    if cannot_tell {
        return Vec::new();
    }
    // A phase may have moved to another workstream.
    let mut names = HashSet::new();
    for roadmap in now.trees().filter_map(|tree| tree.roadmap.as_deref()) {
        names.extend(roadmap.lines.iter().map(|line| &line.slug));
    }
    let is_absent = |entry: &&RoadmapEntry| {
        entry.progress != Some(PhaseProgress::Dropped)
            && new.is_none_or(|new| new.entries_with(&entry.id).is_empty())
            && !names_of(entry).any(|name| names.contains(name))
    };
    old.phases().filter(is_absent).collect()
}

fn names_of(entry: &RoadmapEntry) -> impl Iterator<Item = &Slug> {
    let slugs = entry.lines.iter().map(|line| &line.slug);
    slugs.filter(|slug| !slug.is_empty())
}

/// What is needed to tell whether something that one tree had at the merge base is lost, or has only moved.
struct TreeChange<'a> {
    base_tree: &'a PlanningTree,
    shipped: ShippedPhases<'a>,
    moved_files: &'a MovedFiles<'a>,
    base: &'a Base<'a>,
}

impl TreeChange<'_> {
    fn lost_summaries(&self, mut absent: Vec<(&Phase, &PlanFile)>) -> Option<Loss> {
        absent.retain(|(phase, summary)| {
            !self.shipped.covers_phase(phase) && self.moved_files.is_lost(&summary.document.path)
        });
        if absent.len() < FEWEST_LOST {
            return None;
        }
        let directories = absent.iter().flat_map(|(phase, _)| &phase.directories);
        let emptied: HashSet<&PathBuf> = directories.map(|directory| &directory.path).collect();
        // What went with the summaries comes back too, but not the plans that were dropped from some other phase.
        let mut lost = HashSet::new();
        for PhaseDirectory { path, .. } in self.base_tree.directories.iter().map(AsRef::as_ref) {
            let files = self.base.merge_base.below(path).into_iter();
            if emptied.contains(path) {
                lost.extend(files.filter(|file| self.moved_files.is_name_lost(file)));
            } else if self.base.current.lacks(path) {
                lost.extend(files.filter(|file| self.moved_files.is_lost(file)));
            }
        }
        let paths = self.base.paths_of(&lost, &self.base_tree.path);
        let phases = distinct_ids(absent.iter().map(|(phase, _)| &phase.id));
        let count = absent.len();
        let when = self.base.merge_base_phrase();
        let is_any_blank = absent
            .iter()
            .any(|(_, summary)| self.base.current.is_file(&summary.document.path));
        let state = if is_any_blank { "empty or gone" } else { "gone" };
        let message = format!(
            "{count} summaries of {} were there {when}, and are {state}",
            numbered("phase", &phases)
        );
        let location = Location::path(self.base_tree.path.join("phases"));
        Some(self.naming_phases(self.base.loss(location, message, paths), phases))
    }

    fn lost_entries(&self, mut absent: Vec<&RoadmapEntry>, now: Option<&PlanningTree>) -> Option<Loss> {
        let old = self.base_tree.roadmap.as_ref()?;
        let new = now.and_then(|now| now.roadmap.as_deref());
        let in_range = new.map(vouching_ranges).unwrap_or_default();
        absent.retain(|entry| !in_range.covers(&entry.id) && !self.shipped.covers(&entry.id, names_of(entry)));
        if absent.len() >= FEWEST_LOST {
            let kept = self.names_in_new_roadmaps();
            absent.retain(|entry| !names_of(entry).any(|name| kept.contains(name)));
        }
        let has_moved = self.base.is_gone(old.source.path()) && !self.moved_files.is_lost(old.source.path());
        if absent.len() < FEWEST_LOST || has_moved || self.has_archive_grown(now, &absent) {
            return None;
        }
        let phases = distinct_ids(absent.iter().map(|entry| &entry.id));
        let listed = numbered("phase", &phases);
        let when = self.base.merge_base_phrase();
        let message = format!("the roadmap had {listed} {when}, and now neither it nor the archive does");
        let location = match new {
            Some(new) => Location::line(&new.source, 1),
            None => Location::path(old.source.path()),
        };
        let loss = self.base.loss(location, message, vec![old.source.path().to_owned()]);
        Some(self.naming_phases(loss, phases))
    }

    /// Some projects put the old roadmap beside the live one, as `ROADMAP-v1.md`. It accounts for what it lists.
    fn names_in_new_roadmaps(&self) -> HashSet<Slug> {
        let mut names = HashSet::new();
        for file in &self.moved_files.arrived {
            let below = file.strip_prefix(self.moved_files.target).unwrap_or(file);
            if below.to_string_lossy().to_lowercase().contains("roadmap")
                && let Ok(source) = self.base.current.source(file)
            {
                names.extend(entry_lines(&Markdown::parse(&source)).into_iter().map(|line| line.slug));
            }
        }
        names
    }

    /// A workstream is archived in its own folder, or in that of the root.
    fn has_archive_grown(&self, now: Option<&PlanningTree>, absent: &[&RoadmapEntry]) -> bool {
        let target = self.moved_files.target;
        let is_archived = |file: &PathBuf| {
            (is_in_archive(file, &self.base_tree.path) || is_in_archive(file, target))
                && may_record_phases(self.base.current, file, target, absent)
        };
        now.is_some_and(|now| now.archive.summary_length() > self.base_tree.archive.summary_length())
            || self.moved_files.arrived.iter().any(is_archived)
    }

    fn naming_phases(&self, mut loss: Loss, phases: Vec<String>) -> Loss {
        let finding = loss.finding.with("phase", phases.first().cloned());
        loss.finding = self
            .base_tree
            .name_workstream_in(finding.standing_for("phases", phases));
        loss
    }
}

/// Tells whether it is a document in the tree's `milestones/`, or in an `archive/` of the project's own.
fn is_in_archive(file: &Path, tree: &Path) -> bool {
    let Some(folders) = file.strip_prefix(tree).ok().and_then(Path::parent) else {
        return false;
    };
    let folders = folders.to_string_lossy().to_lowercase();
    ["milestones", "archive"].iter().any(|name| folders.starts_with(name))
        && has_plan_extension(&file.to_string_lossy())
}

/// Tells whether a file is named for a roadmap or a version, or names half of the `absent` phases.
fn may_record_phases(files: &dyn Files, file: &Path, target: &Path, absent: &[&RoadmapEntry]) -> bool {
    let path = file
        .strip_prefix(target)
        .unwrap_or(file)
        .to_string_lossy()
        .to_lowercase();
    let mut parts = path.split(['/', '\\']);
    if path.contains("roadmap") || parts.any(|part| part.strip_prefix('v').is_some_and(starts_with_digit)) {
        return true;
    }
    let Ok(source) = files.source(file) else { return false };
    let text = format!(" {} {} ", plain_words(&path), plain_words(source.text()));
    let is_named = |entry: &&&RoadmapEntry| {
        let mut names = entry.lines.iter().map(|line| plain_words(&line.name));
        text.contains(&format!(" phase {} ", plain_words(&entry.id.to_string())))
            || names.any(|name| text.contains(&format!(" {name} ")))
    };
    absent.iter().filter(is_named).count() * 2 >= absent.len()
}

/// Strict mode reads no ranges, yet they account for phases there too.
fn vouching_ranges(roadmap: &Roadmap) -> CoveredNumbers {
    let ranges = phase_ranges(&Markdown::parse(&roadmap.source));
    CoveredNumbers::new(ranges.iter().filter(|range| !range.is_in_progress()))
}

/// Returns each id once, as text. The ids must be in order.
fn distinct_ids<'a>(ids: impl Iterator<Item = &'a PhaseId>) -> Vec<String> {
    let mut distinct_ids: Vec<String> = ids.map(PhaseId::to_string).collect();
    distinct_ids.dedup();
    distinct_ids
}

/// What says that a phase of the merge base has shipped, by then or since.
///
/// A gap below the roadmap's first number says nothing here, since an overwritten roadmap has one too.
struct ShippedPhases<'a> {
    base_tree: &'a PlanningTree,
    now: Option<&'a PlanningTree>,
    /// The names that the archive and the roadmap's history have for each number.
    names: HashMap<PhaseId, HashSet<Slug>>,
    /// Numbers that have shipped were in use again, so a number alone proves nothing.
    has_restarted: bool,
}

impl<'a> ShippedPhases<'a> {
    fn new(base_tree: &'a PlanningTree, now: Option<&'a PlanningTree>) -> Self {
        let mut names: HashMap<PhaseId, HashSet<Slug>> = HashMap::new();
        let latest = now.unwrap_or(base_tree);
        for (id, name) in latest.archive.names() {
            names.entry(id).or_default().insert(name);
        }
        if let Some(now) = now
            && let Some(roadmap) = &now.roadmap
        {
            for entry in roadmap.entries.iter().filter(|entry| entry.is_history) {
                let known = names.entry(entry.id.clone()).or_default();
                known.extend(names_of(entry).cloned());
            }
        }
        let mut live = base_tree.roadmap.iter().flat_map(|roadmap| roadmap.live());
        let has_restarted =
            live.any(|entry| !entry.is_finished() && base_tree.index().is_recorded_as_shipped(&entry.id));
        Self {
            base_tree,
            now,
            names,
            has_restarted,
        }
    }

    fn covers_phase(&self, phase: &Phase) -> bool {
        let had_shipped = match &phase.entry {
            Some(entry) => entry.is_history,
            None => self.base_tree.index().is_shipped(&phase.id),
        };
        let in_roadmap = phase.entry.iter().flat_map(|entry| names_of(entry));
        had_shipped || self.covers(&phase.id, in_roadmap.chain([&phase.slug]))
    }

    fn covers<'s>(&self, id: &PhaseId, mut names: impl Iterator<Item = &'s Slug>) -> bool {
        let Some(now) = self.now else { return false };
        if !self.base_tree.index().is_recorded_as_shipped(id) {
            return now.index().is_recorded_as_shipped(id);
        }
        match self.names.get(id) {
            Some(shipped) => names.any(|name| shipped.contains(name) || shipped.iter().any(|old| old.resembles(name))),
            None => !self.has_restarted && now.index().is_recorded_as_shipped(id),
        }
    }
}
