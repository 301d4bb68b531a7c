//! A sprint's work: the tracker's stories in their epics, and the finished story files with their File Lists.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::name::dotted;
use super::search;
use super::sprint::Sprint;
use super::status::SprintStage;
use super::story::Story;
use super::tracker::Tracker;
use crate::claims::{ClaimSource, FileLists};
use crate::contract::TargetContext;
use crate::disk::Files;
use crate::text::words::{skip_symbols, strip_phrase};
use crate::work::{WorkItem, WorkList, WorkState, WorkUnit};

static FILE_LISTS: FileLists = FileLists {
    keys: &[],
    is_section: is_file_list,
};
/// This stands for the epic of a story that has neither a number nor an epic above it.
const NO_EPIC: &str = "other";

/// `compared_files` are those of the sprint's revision, if the list is for a comparison.
pub fn list(sprint: &Sprint, context: &TargetContext, compared_files: Option<&dyn Files>) -> WorkList {
    let mut list = WorkList::default();
    if let Some(tracker) = &sprint.tracker {
        list.items = epics(tracker);
    }
    if !list.items.is_empty() {
        list.unit = Some(WorkUnit::Stories);
    }
    if let Some(files) = compared_files {
        list.items.extend(finished_story_files(sprint, files));
        list.project = search::project_directory(context).to_owned();
    }
    list
}

/// Lists the epics in the tracker's order, without dropped stories. A key that is written twice counts once.
fn epics(tracker: &Tracker) -> Vec<WorkItem> {
    let stages: HashMap<&str, Option<SprintStage>> = tracker.epics().map(|(id, epic)| (id, epic.stage)).collect();
    let mut epics: Vec<(&str, Vec<WorkItem>)> = Vec::new();
    let mut index_by_id = HashMap::new();
    let mut seen_keys = HashSet::new();
    let mut epic_above = NO_EPIC;
    for entry in &tracker.entries {
        let is_story = entry.name.is_story();
        if !seen_keys.insert(entry.name.as_str()) || (!is_story && entry.name.epic_id().is_none()) {
            continue;
        }
        epic_above = entry.name.epic_id().unwrap_or(epic_above);
        let id = match entry.name.parent_id() {
            Some(parent) if stages.contains_key(parent) => parent,
            // `1-2-404-page` is in epic 1.
            Some(parent) => parent.split('-').next().unwrap_or(parent),
            None => epic_above,
        };
        let index = *index_by_id.entry(id).or_insert(epics.len());
        if index == epics.len() {
            epics.push((id, Vec::new()));
        }
        let state = match entry.stage {
            Some(SprintStage::Dropped) => continue,
            Some(stage) if stage.is_under_way() => WorkState::Active,
            stage => WorkState::done_if(stage == Some(SprintStage::Done)),
        };
        if is_story {
            epics[index].1.push(WorkItem::new(&entry.key.value, "", state));
        }
    }
    epics
        .into_iter()
        .map(|(id, stories)| epic(id, stages.get(id).copied().flatten(), stories))
        .collect()
}

fn epic(id: &str, stage: Option<SprintStage>, stories: Vec<WorkItem>) -> WorkItem {
    let mut epic = WorkItem::with_parts(dotted(id), "", stories);
    if epic.id != NO_EPIC {
        epic.name = format!("Epic {}", epic.id);
    }
    match stage {
        Some(SprintStage::Dropped) => epic.state = WorkState::Dropped,
        Some(SprintStage::Done) if epic.parts.is_empty() => epic.state = WorkState::Done,
        _ => {}
    }
    epic
}

/// A story that is archived or not yet in the tracker claims nothing. It is listed so that bringing it in does not
/// make it new.
fn finished_story_files(sprint: &Sprint, files: &dyn Files) -> Vec<WorkItem> {
    let pairs = sprint.pairs();
    let tracked_files = pairs.iter().flat_map(|pair| &pair.files);
    let tracked: HashSet<&Path> = tracked_files.map(|file| &*file.path).collect();
    let archived = archived_stories(sprint, files);
    let mut items = Vec::new();
    for story in sprint.stories.files.iter().chain(&archived) {
        let mut stages = story.statuses.iter().filter_map(|status| status.stage);
        if stages.any(|stage| matches!(stage, SprintStage::Review | SprintStage::Done)) {
            let mut item = WorkItem::finished(story.stem(), None);
            if tracked.contains(&*story.path) {
                item.claims = Some(ClaimSource::Lists(story.path.clone(), &FILE_LISTS));
            }
            items.push(item);
        }
    }
    items
}

/// As among live files, only one whose name has an id or is a key is opened.
fn archived_stories(sprint: &Sprint, files: &dyn Files) -> Vec<Story> {
    let entries = sprint.tracker.iter().flat_map(Tracker::stories);
    let keys: HashSet<&str> = entries.map(|entry| entry.name.as_str()).collect();
    let mut stories = Vec::new();
    for path in search::archived(files, &sprint.stories.archives) {
        let mut story = Story::named(path);
        let may_be_story = story.name.id().is_some() || keys.contains(story.name.as_str());
        if may_be_story && let Ok(source) = files.source(&story.path) {
            story.read(&source);
            stories.push(story);
        }
    }
    stories
}

fn is_file_list(heading: &str) -> bool {
    strip_phrase(heading, "file list").is_some_and(|rest| skip_symbols(rest).is_empty())
}
