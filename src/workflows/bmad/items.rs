//! A sprint's work: the tracker's stories in their epics, and the finished story files with their File Lists.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::name::dotted;
use super::rules::untracked::untracked_files;
use super::search;
use super::sprint::Sprint;
use super::status::SprintStage;
use super::story::Story;
use super::tracker::{Tracker, TrackerEntry};
use crate::claims::{ClaimSource, FileLists};
use crate::contract::TargetContext;
use crate::disk::Files;
use crate::text::words::{skip_symbols, strip_phrase};
use crate::work::{WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};

static FILE_LISTS: FileLists = FileLists {
    keys: &[],
    is_section: is_file_list,
};
/// This stands for the epic of a story that has neither a number nor an epic above it.
const NO_EPIC: &str = "other";

/// `compared_files` are those of the sprint's revision, if the list is for a comparison.
pub fn list(sprint: &Sprint, context: &TargetContext, compared_files: Option<&dyn Files>) -> WorkList {
    let mut list = WorkList {
        project: search::project_directory(context).to_owned(),
        ..WorkList::default()
    };
    if let Some(tracker) = &sprint.tracker {
        list.items = epics(tracker);
        let stories = tracker.stories();
        let in_review = stories
            .filter(|story| story.certain_stage() == Some(SprintStage::Review))
            .count();
        if in_review > 0 {
            list.remark = Some(format!("{in_review} in review"));
        }
    }
    if list.items.is_empty() {
        let tracker = WorkItem::unread("tracker", "no story could be read from it");
        list.items.push(tracker.at(WorkLocation::line(context.path, 1)));
    } else if compared_files.is_none() {
        list.items.extend(untracked_stories(sprint));
    }
    list.unit = Some(WorkUnit::Stories);
    if let Some(files) = compared_files {
        list.items.extend(finished_story_files(sprint, files));
    }
    list
}

/// A tree of version 7 is not read.
pub fn unread_tickets(context: &TargetContext) -> WorkList {
    let tickets = WorkItem::unread("tickets", "BMAD 7's tree of tickets is not read");
    WorkList {
        unit: Some(WorkUnit::Stories),
        items: vec![tickets.at(WorkLocation::line(context.path, 1))],
        ..WorkList::default()
    }
}

/// Only the tracker says what is to be built, so a story that it lacks is neither to do nor done.
fn untracked_stories(sprint: &Sprint) -> Vec<WorkItem> {
    let Some(tracker) = &sprint.tracker else {
        return Vec::new();
    };
    let mut items = Vec::new();
    for file in untracked_files(tracker, &sprint.stories, &sprint.pairs()) {
        let story = WorkItem::unread(file.stem(), "it has a file, but no entry in the tracker");
        items.push(story.at(WorkLocation::line(&*file.path, 1)));
    }
    items
}

/// Lists the epics in the tracker's order, without dropped stories. A key that is written twice counts once.
fn epics(tracker: &Tracker) -> Vec<WorkItem> {
    let path: Arc<Path> = tracker.source.path().into();
    let locate =
        |entry: &TrackerEntry| WorkLocation::line(Arc::clone(&path), tracker.source.line_of(entry.key.span.start));
    let next_story = next_story(tracker);
    let epic_entries: HashMap<&str, &TrackerEntry> = tracker.epics().collect();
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
            Some(parent) if epic_entries.contains_key(parent) => parent,
            // `1-2-404-page` is in epic 1.
            Some(parent) => parent.split('-').next().unwrap_or(parent),
            None => epic_above,
        };
        let index = *index_by_id.entry(id).or_insert(epics.len());
        if index == epics.len() {
            epics.push((id, Vec::new()));
        }
        if is_story && entry.stage != Some(SprintStage::Dropped) {
            let mut story = story(entry).at(locate(entry));
            story.is_preferred = next_story == Some(entry.name.as_str());
            epics[index].1.push(story);
        }
    }
    let mut items = Vec::new();
    for (id, stories) in epics {
        let entry = epic_entries.get(id).copied();
        let mut epic = epic(id, entry.and_then(|entry| entry.stage), stories);
        epic.location = entry.map(locate);
        items.push(epic);
    }
    items
}

fn story(entry: &TrackerEntry) -> WorkItem {
    let (state, stage_words) = match entry.stage {
        Some(SprintStage::Backlog) => (WorkState::Todo, "in the backlog"),
        Some(SprintStage::Ready) => (WorkState::Todo, "ready for development"),
        Some(SprintStage::Active) => (WorkState::Active, "in progress"),
        Some(SprintStage::Blocked) => (WorkState::Active, "blocked"),
        Some(SprintStage::Review) => (WorkState::Active, "in review"),
        Some(SprintStage::Done) => (WorkState::Done, "done"),
        Some(SprintStage::Dropped) => (WorkState::Dropped, "dropped"),
        None => (WorkState::Unread, "its status is not known"),
    };
    let title = entry.name.slug().replace('-', " ");
    WorkItem::new(&entry.key.value, title, state).noted(stage_words, None)
}

/// Returns the first story in progress. Failing that, BMAD's own order of stages decides, first among the stories after
/// the last done one, and then among all.
fn next_story(tracker: &Tracker) -> Option<&str> {
    let stories: Vec<&TrackerEntry> = tracker.stories().collect();
    let last_done = stories.iter().rposition(|story| story.stage == Some(SprintStage::Done));
    let ahead = &stories[last_done.map_or(0, |last| last + 1)..];
    let waiting = [SprintStage::Review, SprintStage::Ready, SprintStage::Backlog];
    let next = first_at(&stories, &[SprintStage::Active])
        .or_else(|| first_at(ahead, &waiting))
        .or_else(|| first_at(&stories, &waiting))?;
    Some(next.name.as_str())
}

/// Returns the first story at the first of `stages` that has one.
fn first_at<'a>(stories: &[&'a TrackerEntry], stages: &[SprintStage]) -> Option<&'a TrackerEntry> {
    for &stage in stages {
        if let Some(story) = stories.iter().find(|story| story.stage == Some(stage)) {
            return Some(story);
        }
    }
    None
}

fn epic(id: &str, stage: Option<SprintStage>, stories: Vec<WorkItem>) -> WorkItem {
    let mut epic = WorkItem::with_parts(dotted(id), "", stories);
    epic.is_preferred = epic.parts.iter().any(|story| story.is_preferred);
    if epic.id != NO_EPIC {
        epic.name = format!("Epic {}", epic.id);
    }
    match stage {
        Some(SprintStage::Dropped) => epic.state = WorkState::Dropped,
        Some(SprintStage::Done) if epic.parts.is_empty() => epic.state = WorkState::Done,
        _ => {}
    }
    if epic.state == WorkState::Unread {
        return epic.noted("the status of a story is not known", None);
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
