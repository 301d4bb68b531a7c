//! The work in `.planning/`: the live phases with their plans, and the finished summaries with their lists of files.
//!
//! The summaries show how far a phase is, whatever STATE.md says.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::model::{
    Completion, DocumentRole, EntryLine, Mode, Phase, PhaseDirectory, PhaseDocument, PhaseId, PhaseProgress,
    PlanFileKind, Planning, PlanningTree, ReportedOutcome, split_kind,
};
use crate::claims::{ClaimSource, FileLists};
use crate::contract::RevisionPair;
use crate::disk::Entry;
use crate::disk::reader::Reader;
use crate::text::words::{starts_with_digit, strip_phrase, strip_prefix, strip_suffix};
use crate::work::{WorkItem, WorkList, WorkState, WorkUnit};

static FILE_LISTS: FileLists = FileLists {
    keys: &[
        "key-files",
        "key-files.created",
        "key-files.modified",
        "key_files",
        "key_files.created",
        "key_files.modified",
    ],
    is_section: is_file_list,
};
/// `milestones/v1.0/phases/completed/01-store/plans` is the deepest that summaries lie.
const MAX_DEPTH: usize = 6;

pub fn list(planning: &Planning, pair: Option<RevisionPair<Planning>>) -> WorkList {
    let mut list = WorkList::default();
    for tree in planning.trees() {
        let workstream = match &tree.workstream {
            Some(name) => format!("{name}: "),
            None => String::new(),
        };
        for phase in live_phases(tree) {
            list.items.push(phase.item(&workstream));
        }
        if tree.roadmap.is_some() || !tree.phases.is_empty() || has_shipped(tree) {
            list.unit = Some(WorkUnit::Phases);
        }
    }
    list.flavor = Some(planning.profile.flavor.as_str());
    if list.items.is_empty() && planning.trees().any(has_shipped) {
        list.remark = Some("between milestones".to_owned());
    }
    if let Some(pair) = pair {
        list.items.extend(finished_summaries(planning, &pair));
        list.project = planning.root.path.parent().unwrap_or(&planning.root.path).to_owned();
    }
    list
}

fn has_shipped(tree: &PlanningTree) -> bool {
    let mut entries = tree.roadmap.iter().flat_map(|roadmap| &roadmap.entries);
    tree.archive.highest().is_some()
        || tree.phases.iter().any(|phase| phase.is_history)
        || entries.any(|entry| entry.is_history)
}

/// A live phase has lines in the roadmap, a directory, or both.
struct LivePhase<'a> {
    id: &'a PhaseId,
    lines: Vec<&'a EntryLine>,
    on_disk: Option<&'a Phase>,
}

fn live_phases(tree: &PlanningTree) -> Vec<LivePhase<'_>> {
    let mut phases = Vec::new();
    for entry in tree.roadmap.iter().flat_map(|roadmap| roadmap.live()) {
        let id = &entry.id;
        let lines = entry.lines.iter().map(Arc::as_ref);
        let mut directories: Vec<&Phase> = tree.phases_with(id).iter().collect();
        // Kata moves a finished phase to completed/ long before its milestone ships.
        directories.retain(|phase| phase.live_entry().is_some());
        if directories.len() <= 1 {
            phases.push(LivePhase::new(id, lines.collect(), directories.pop()));
            continue;
        }
        // Phases that share a number share an entry too, and each has the lines that bear its name.
        for phase in directories {
            let own_lines = lines.clone().filter(|line| line.slug == phase.slug).collect();
            phases.push(LivePhase::new(id, own_lines, Some(phase)));
        }
    }
    for phase in tree.live() {
        if phase.live_entry().is_none() && !phase.id.is_backlog() {
            phases.push(LivePhase::new(&phase.id, Vec::new(), Some(phase)));
        }
    }
    phases.sort_by_key(|phase| phase.id);
    phases
}

impl<'a> LivePhase<'a> {
    fn new(id: &'a PhaseId, lines: Vec<&'a EntryLine>, on_disk: Option<&'a Phase>) -> Self {
        Self { id, lines, on_disk }
    }

    /// `workstream` goes before the phase's name, as `api: `.
    fn item(&self, workstream: &str) -> WorkItem {
        let mut plans = Vec::new();
        for plan in self.on_disk.iter().flat_map(|phase| &phase.pairing.plans) {
            let state = WorkState::done_if(plan.has_summary);
            plans.push(WorkItem::new(plan.file.number.to_string(), "", state));
        }
        let name = self.name();
        let mut item = WorkItem::with_parts(self.id.to_string(), format!("{workstream}{name}"), plans);
        item.state = self.overriding_state(!item.parts.is_empty()).unwrap_or(item.state);
        if item.is_open() {
            let phase = format!("{workstream}phase {} {name}", item.id);
            let phase = phase.trim_end();
            item.description = Some(if let Some(plan) = item.parts.iter().find(|plan| plan.is_open()) {
                format!("{phase}, plan {}", plan.id)
            } else if let Some(file) = self.blocking_file() {
                format!("{phase}, {}", file.name)
            } else {
                phase.to_owned()
            });
        }
        item
    }

    fn name(&self) -> &str {
        if let Some(line) = self.lines.iter().find(|line| !line.name.is_empty()) {
            return &line.name;
        }
        let number_and_slug = self.on_disk.and_then(|phase| phase.directory().name.split_once('-'));
        number_and_slug.map_or("", |(_, slug)| slug)
    }

    /// Returns the file that keeps the phase open although every plan has run.
    fn blocking_file(&self) -> Option<&PhaseDocument> {
        match self.on_disk?.completion() {
            Completion::LeftOpenBy(file) => Some(file),
            _ => None,
        }
    }

    /// Returns the phase's state where it does not follow from its plans alone.
    fn overriding_state(&self, has_plans: bool) -> Option<WorkState> {
        let on_roadmap = self.lines.iter().filter_map(|line| line.progress()).max();
        let stated = on_roadmap.or_else(|| self.on_disk?.directory().folder.progress());
        let has_only_summaries = !has_plans && self.on_disk.is_some_and(|phase| phase.pairing.has_summary());
        match stated {
            Some(PhaseProgress::Dropped) => Some(WorkState::Dropped),
            // With no plan the roadmap is the only evidence: the work was done by hand, or its files were archived.
            Some(PhaseProgress::Done) if !has_plans => Some(WorkState::Done),
            Some(PhaseProgress::Done) => None,
            None if has_only_summaries => Some(WorkState::Done),
            _ if has_only_summaries || self.blocking_file().is_some() => Some(WorkState::Active),
            _ => None,
        }
    }
}

/// Searches the directories, since the model holds neither quick tasks nor archived summaries.
fn finished_summaries(planning: &Planning, pair: &RevisionPair<Planning>) -> Vec<WorkItem> {
    let unchanged = unchanged_directories(planning, pair.other);
    let mut loaded = HashMap::new();
    for directory in planning.directories() {
        if !unchanged.contains(&*directory.path) {
            for summary in &directory.summaries {
                loaded.insert(&*summary.document.path, &*summary.document);
            }
        }
    }
    let mut search = SummarySearch {
        reader: Reader::new(pair.files),
        loaded,
        unchanged,
        items: Vec::new(),
    };
    let trees = std::iter::once(&planning.root).chain(&planning.workstreams);
    for folder in trees.flat_map(|tree| tree.listing.directories()) {
        match folder.name().to_lowercase().as_str() {
            "phases" | "quick" => search.visit(folder, &folder.name(), false, 1),
            name if name == "milestones" || is_archive(name) => search.visit(folder, name, true, 1),
            _ => {}
        }
    }
    search.items
}

/// Returns the phase directories that two revisions share, which finish nothing new. One whose name a third directory
/// has is not among them, since it shows that the summaries of that copy are old.
fn unchanged_directories<'a>(planning: &'a Planning, other: Option<&'a Planning>) -> HashSet<&'a Path> {
    let Some(other) = other else { return HashSet::new() };
    let mut by_name: HashMap<&str, Vec<&Arc<PhaseDirectory>>> = HashMap::new();
    for directory in planning.directories().chain(other.directories()) {
        by_name.entry(&directory.name).or_default().push(directory);
    }
    let mut unchanged = HashSet::new();
    for namesakes in by_name.into_values() {
        if let [first, second] = namesakes[..]
            && Arc::ptr_eq(first, second)
        {
            unchanged.insert(first.path.as_path());
        }
    }
    unchanged
}

struct SummarySearch<'a> {
    reader: Reader<'a>,
    /// The model has read these summaries already.
    loaded: HashMap<&'a Path, &'a PhaseDocument>,
    unchanged: HashSet<&'a Path>,
    items: Vec<WorkItem>,
}

impl SummarySearch<'_> {
    /// `owner` is the name of the phase or quick task that the directory's summaries belong to.
    fn visit(&mut self, directory: &Entry, owner: &str, is_archived: bool, depth: usize) {
        if depth > MAX_DEPTH || self.unchanged.contains(directory.path.as_path()) {
            return;
        }
        let listing = self.reader.list(&directory.path);
        for file in listing.files().filter(|file| is_summary(&file.name())) {
            let id = format!("{owner}/{}", file.name());
            if is_archived {
                self.items.push(WorkItem::finished(id, None));
            } else if self.is_finished(&file.path) {
                let claims = ClaimSource::Lists(file.path.clone(), &FILE_LISTS);
                self.items.push(WorkItem::finished(id, Some(claims)));
            }
        }
        for child in listing.directories() {
            let name = child.name();
            let holds_plans = name.eq_ignore_ascii_case("plans");
            let owner = if holds_plans { owner } else { &name };
            self.visit(child, owner, is_archived || is_archive(&name), depth + 1);
        }
    }

    fn is_finished(&self, path: &Path) -> bool {
        if let Some(summary) = self.loaded.get(path) {
            // The checks have reported a loaded summary that cannot be read.
            return summary.head.is_some() && has_succeeded(summary);
        }
        let summary = PhaseDocument::new(
            path.to_owned(),
            self.reader.read(path),
            DocumentRole::Report,
            Mode::Native,
        );
        has_succeeded(&summary)
    }
}

/// A summary that declares no status is taken for a success.
fn has_succeeded(summary: &PhaseDocument) -> bool {
    let Some(status) = summary.declared_status() else {
        return true;
    };
    matches!(&*status.value, "" | "~" | "null")
        || ReportedOutcome::from_status(&status.value) == ReportedOutcome::Succeeded
}

fn is_summary(name: &str) -> bool {
    matches!(
        strip_suffix(name, ".md").and_then(split_kind),
        Some((PlanFileKind::Summary, _))
    )
}

/// `03-archive-export` is a phase, and no archive.
fn is_archive(name: &str) -> bool {
    name.to_lowercase().contains("archive") && !starts_with_digit(name)
}

fn is_file_list(heading: &str) -> bool {
    let heading = strip_phrase(heading, "key").map_or(heading, str::trim_start);
    let starts = ["files created", "files modified", "files changed"];
    starts.iter().any(|start| strip_prefix(heading, start).is_some())
}
