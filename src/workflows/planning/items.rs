//! The work in `.planning/`: the live phases with their plans, and the finished summaries with their lists of files.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::live_phases;
use super::model::{
    DocumentRole, Mode, Phase, PhaseDirectory, PhaseDocument, PlanFileKind, Planning, PlanningTree, ReportedOutcome,
    split_kind,
};
use crate::claims::{ClaimSource, FileLists};
use crate::contract::RevisionPair;
use crate::disk::Entry;
use crate::disk::reader::Reader;
use crate::text::words::{starts_with_digit, strip_phrase, strip_prefix, strip_suffix};
use crate::work::{WorkItem, WorkList, WorkLocation, WorkUnit};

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
    for tree in planning.used_trees() {
        let prefix = match &tree.workstream {
            Some(name) => format!("{name}: "),
            None => String::new(),
        };
        if tree.unsupported_ids.is_none() {
            list.items.extend(live_phases::items(tree, &prefix));
        }
        list.items.extend(unread_items(tree, &prefix));
        if tree.roadmap.is_some() || !list.items.is_empty() || has_shipped(tree) {
            list.unit = Some(WorkUnit::Phases);
        }
    }
    list.flavor = Some(planning.profile.flavor.as_str());
    if planning.trees().any(has_shipped) {
        list.scope = Some("of this milestone");
        if list.items.is_empty() {
            list.remark = Some("between milestones".to_owned());
        }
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
        || tree
            .roadmap
            .iter()
            .any(|roadmap| roadmap.in_shipped_range.highest().is_some())
}

/// Lists what may hold phases that were not read.
fn unread_items(tree: &PlanningTree, prefix: &str) -> Vec<WorkItem> {
    let unread = |name: &str, cause: &str, location| WorkItem::unread(format!("{prefix}{name}"), cause).at(location);
    if let Some(ids) = tree.unsupported_ids {
        let cause = format!("ids such as `{}` are not read", ids.example());
        return vec![unread("phases", &cause, WorkLocation::directory(&tree.path))];
    }
    if tree.is_unreadable() || tree.cannot_read("phases") {
        return vec![unread(
            "phases",
            "they cannot be listed",
            WorkLocation::directory(&tree.path),
        )];
    }
    let mut items = Vec::new();
    if let Some((cause, line)) = why_roadmap_is_unread(tree) {
        let path = tree.path.join("ROADMAP.md");
        let path = tree.roadmap.as_ref().map_or(&*path, |roadmap| roadmap.source.path());
        items.push(unread("ROADMAP.md", cause, WorkLocation::line(path, line)));
    }
    if let Some(roadmap) = &tree.roadmap {
        for id in &roadmap.unread_ids {
            let location = WorkLocation::line(roadmap.source.path(), roadmap.source.line_of(id.span.start));
            items.push(unread(&id.value, "its id is no number", location));
        }
    }
    for directory in &tree.directories {
        let is_filed_away = directory
            .folder
            .progress()
            .is_some_and(|progress| progress.is_finished());
        if directory.id().is_none() && !is_filed_away && directory.files().next().is_some() {
            let location = WorkLocation::directory(&directory.path);
            items.push(unread(&directory.name, "its name has no phase number", location));
        }
    }
    items
}

/// Returns the cause, with its line.
fn why_roadmap_is_unread(tree: &PlanningTree) -> Option<(&'static str, usize)> {
    let is_under_way = tree.current_phase().is_some_and(Phase::is_live);
    let Some(roadmap) = &tree.roadmap else {
        if tree.cannot_read("ROADMAP.md") {
            return Some(("it cannot be read", 1));
        }
        return is_under_way.then_some(("it is missing or empty", 1));
    };
    if let Some(unclosed) = roadmap.unclosed {
        return Some(("a fence or comment never closes", unclosed.line()));
    }
    let is_between_milestones = !is_under_way && has_shipped(tree);
    (roadmap.entries.is_empty() && !is_between_milestones).then_some(("no phase was found in it", 1))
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
