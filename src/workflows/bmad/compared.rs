//! A sprint's work as `--base` compares it. A story is written down in up to three places, and each can lose it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::name::{CanonicalName, dotted};
use super::search::{ancestors_in_project, project_directory};
use super::sprint::Sprint;
use super::status::SprintStage;
use crate::contract::TargetContext;
use crate::disk::Files;
use crate::disk::reader::Reader;
use crate::text::markdown::Markdown;
use crate::text::words::{is_among, skip_symbols, strip_phrase};
use crate::work::{ComparedWork, ListKind, WorkItem, WorkLocation, WorkState};

/// These lie beside the epics.
const DOCUMENTS: &[&str] = &["prd.md", "architecture.md"];

/// `files` are those of the sprint's revision.
pub fn work(sprint: &Sprint, context: &TargetContext, files: &dyn Files) -> ComparedWork {
    let mut work = ComparedWork::default();
    let planning = PlanningFiles::find(context, files);
    work.add_group("the sprint", context.path).documents = [planning.epics.clone(), planning.others].concat();
    let Some(tracker) = &sprint.tracker else { return work };

    let path: Arc<Path> = context.path.into();
    let mut entries = Vec::new();
    let mut states = HashMap::new();
    for entry in tracker.stories() {
        let line = tracker.source.line_of(entry.key.span.start);
        let story = item(&entry.name, state(entry.stage));
        states.insert(story.id.clone(), story.state);
        entries.push(story.at(WorkLocation::line(Arc::clone(&path), line)));
    }
    work.add_items(ListKind::Tracker, &entries);

    let mut stories = Vec::new();
    for file in &sprint.stories.files {
        let mut story = item(&file.name, WorkState::Todo);
        let in_tracker = states.get(&story.id).copied();
        if file.may_be_story_file() || (!file.statuses.is_empty() && in_tracker.is_some()) {
            let stage = file.statuses.iter().find_map(|status| status.stage);
            story.state = match (stage, in_tracker) {
                (None, Some(state)) | (_, Some(state @ WorkState::Dropped)) => state,
                _ => state(stage),
            };
            stories.push(story.at(WorkLocation::line(&*file.path, 1)));
        }
    }
    work.add_items(ListKind::StoryFiles, &stories);

    for file in &planning.epics {
        work.add_items(ListKind::Epics, &stories_in_epics(files, file, &states));
    }
    work
}

fn item(name: &CanonicalName, state: WorkState) -> WorkItem {
    let id = name.id().map_or(name.as_str().to_owned(), dotted);
    WorkItem::new(id, name.slug(), state)
}

fn state(stage: Option<SprintStage>) -> WorkState {
    match stage {
        Some(SprintStage::Done) => WorkState::Done,
        Some(SprintStage::Dropped) => WorkState::Dropped,
        Some(_) => WorkState::Todo,
        None => WorkState::Unread,
    }
}

/// Reads headings such as `### Story 1.2: Sign in`. `states` holds the tracker's state for each id.
fn stories_in_epics(files: &dyn Files, file: &Path, states: &HashMap<String, WorkState>) -> Vec<WorkItem> {
    let Ok(source) = files.source(file) else {
        return Vec::new();
    };
    let path: Arc<Path> = file.into();
    let mut stories = Vec::new();
    for line in Markdown::parse(&source).prose() {
        if let Some((_, heading)) = line.heading()
            && let Some(title) = strip_phrase(skip_symbols(heading), "story")
        {
            let name = CanonicalName::parse(&title.replacen(':', " _", 1));
            if name.id().is_some() {
                let mut story = item(&name, WorkState::Todo);
                story.state = states.get(&story.id).copied().unwrap_or(WorkState::Todo);
                stories.push(story.at(WorkLocation::line(Arc::clone(&path), line.number)));
            }
        }
    }
    stories
}

/// The documents from which a sprint was planned.
#[derive(Default)]
struct PlanningFiles {
    /// These are `epics.md`, the files that are named like it, and the parts that it was split into.
    epics: Vec<PathBuf>,
    others: Vec<PathBuf>,
}

impl PlanningFiles {
    /// Looks in the tracker's directory and those above it, and in their `planning-artifacts`.
    fn find(context: &TargetContext, files: &dyn Files) -> Self {
        let mut found = Self::default();
        let reader = Reader::new(files);
        let tracker_directory = context.path.parent().unwrap_or(context.root);
        for directory in ancestors_in_project(tracker_directory, project_directory(context)) {
            let listing = reader.list(directory);
            for listing in [reader.list_child(&listing, "planning-artifacts"), listing] {
                for file in listing.files() {
                    let name = file.name().to_lowercase();
                    if name.starts_with("epics") && name.ends_with(".md") {
                        found.epics.push(file.path.clone());
                    } else if is_among(&name, DOCUMENTS) {
                        found.others.push(file.path.clone());
                    }
                }
                for part in reader.list_child(&listing, "epics").files() {
                    if part.name().to_lowercase().starts_with("epic") {
                        found.epics.push(part.path.clone());
                    }
                }
            }
        }
        found
    }
}
