//! This rule reports a story file that the tracker lacks.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::drift::status_for_tracker;
use crate::repair::{FileFix, Fix};
use crate::report::text::listed;
use crate::report::{Finding, List, Location, OwnCommand, Rule, Severity};
use crate::workflows::bmad::name::CanonicalName;
use crate::workflows::bmad::sprint::{StoryFiles, StoryPair};
use crate::workflows::bmad::status::SprintStage;
use crate::workflows::bmad::story::{Story, StoryStatus};
use crate::workflows::bmad::tracker::{Tracker, TrackerEntry};

pub static STORY_UNTRACKED: Rule = Rule {
    id: "story_untracked",
    severity: Severity::Info,
    naming_keys: &["story"],
    summary: "A story has a file, but no entry in the tracker.",
    why: "Work is handed out from the tracker, so this story never will be. That is info, as it may be a draft \
          that was written ahead. A story that is done or in review is a warning, since it could be written again. \
          `fix --likely` enters it, if the tracker has its epic.",
    bad: "sprint-status.yaml:     epic-1: in-progress\n1-6-reset-password.md:  Status: draft",
    good: "sprint-status.yaml:     epic-1: in-progress\n                        1-6-reset-password: backlog\n\
           1-6-reset-password.md:  Status: draft",
};

static STORIES: List = List {
    key: "story",
    plural: "stories",
    words: describe_list,
};
/// A slug is part of a file's name, so it cannot be longer than this.
const LONGEST_SLUG: usize = 255;

pub fn check(tracker: &Tracker, stories: &StoryFiles, pairs: &[StoryPair]) -> Vec<Finding> {
    let epics: HashMap<&str, &TrackerEntry> = tracker.epics().collect();
    let mut findings = Vec::new();
    let files = untracked_files(tracker, stories, pairs);
    let mut files_with_id: HashMap<Option<&str>, usize> = HashMap::new();
    for file in &files {
        *files_with_id.entry(file.name.id()).or_default() += 1;
    }
    let last_stories: HashMap<Option<&str>, &TrackerEntry> =
        tracker.stories().map(|entry| (entry.name.parent_id(), entry)).collect();
    for file in files {
        let epic = file.name.parent_id().and_then(|parent| epics.get(parent));
        let location = match epic {
            Some(epic) => tracker.locate(epic),
            None => Location::path(tracker.source.path()),
        };
        if !has_only(file, is_built) {
            findings.push(untracked(
                tracker,
                location,
                file,
                "add it under its epic, if it is to be built",
            ));
            continue;
        }
        let advice = "add it under its epic, with the status of its file";
        let mut finding = untracked(tracker, location, file, advice).severity(Severity::Warning);
        if let Some(epic) = epic
            && files_with_id[&file.name.id()] == 1
        {
            let last = last_stories.get(&file.name.parent_id()).unwrap_or(epic);
            if let Some(fix) = add_entry(tracker, file, epic, last) {
                finding = finding.with_fix(OwnCommand::FixHere, fix);
            }
        }
        findings.push(finding);
    }
    findings
}

/// Returns the repair that enters a story below `last`, with the status of its file.
fn add_entry(tracker: &Tracker, file: &Story, epic: &TrackerEntry, last: &TrackerEntry) -> Option<Fix> {
    let status = status_for_tracker(file, SprintStage::Backlog)?;
    // An open story would contradict an epic that is closed.
    if status != "done" && !epic.certain_stage()?.is_open() {
        return None;
    }
    let edit = tracker.add_below(last, file.name.as_str(), status)?;
    let files = vec![FileFix::Edit(Arc::clone(&tracker.source), vec![edit])];
    Some(Fix::likely(
        format!("the file of story {} says {status}", file.stem()),
        files,
    ))
}

/// Returns the stories that the tracker lacks, and that are built, or else open in one of its epics.
pub fn untracked_files<'a>(tracker: &Tracker, stories: &'a StoryFiles, pairs: &[StoryPair]) -> Vec<&'a Story> {
    // A tracker with no story at all has a finding of its own.
    if pairs.is_empty() {
        return Vec::new();
    }
    let mut keys: Vec<&CanonicalName> = tracker.stories().map(|entry| &entry.name).collect();
    keys.extend(&stories.tracked_elsewhere);
    let ids: HashSet<&str> = keys.iter().filter_map(|key| key.id()).collect();
    let epics: HashSet<&str> = tracker.epics().map(|(id, _)| id).collect();
    // Most projects have no file that gets far enough to need these.
    let key_endings = LazyCell::new(|| endings(&keys));
    let story_directories = LazyCell::new(|| directories_of(pairs));

    let mut files = Vec::new();
    for file in stories.files.iter().filter(|file| file.is_story_file) {
        let Some((id, parent)) = file.name.id().zip(file.name.parent_id()) else {
            continue;
        };
        // A story that was renumbered keeps its slug, and `1.1.2` is a part of story 1.1.
        let is_tracked = ids.contains(id) || ids.contains(parent) || key_endings.contains(file.name.slug());
        let directory = file.path.parent();
        if is_tracked || !(directory == tracker.source.path().parent() || story_directories.contains(&directory)) {
            continue;
        }
        if has_only(file, is_built) || (epics.contains(parent) && has_only(file, StoryStatus::is_open)) {
            files.push(file);
        }
    }
    files
}

fn has_only(file: &Story, is_of_kind: fn(&StoryStatus) -> bool) -> bool {
    !file.statuses.is_empty() && file.statuses.iter().all(is_of_kind)
}

fn is_built(status: &StoryStatus) -> bool {
    matches!(status.stage, Some(SprintStage::Review | SprintStage::Done))
}

fn directories_of<'a>(pairs: &[StoryPair<'a>]) -> HashSet<Option<&'a Path>> {
    let files = pairs.iter().flat_map(|pair| &pair.files);
    files.map(|file| file.path.parent()).collect()
}

/// Returns every ending of the keys: `1-2-sign-in` ends with `in`, `sign-in`, `2-sign-in` and itself.
fn endings<'a>(keys: &[&'a CanonicalName]) -> HashSet<&'a str> {
    let mut endings = HashSet::new();
    for key in keys {
        let text = key.as_str();
        for (dash, _) in text.rmatch_indices('-') {
            if text.len() - (dash + 1) <= LONGEST_SLUG {
                endings.insert(&text[dash + 1..]);
            }
        }
        endings.insert(text);
    }
    endings
}

fn untracked(tracker: &Tracker, location: Location, file: &Story, advice: &str) -> Finding {
    let stem = file.stem();
    let message = format!("story {stem} has a file, but no entry in the tracker");
    Finding::new(&STORY_UNTRACKED, location, message, advice)
        .related(file.statuses[0].location.clone(), "not in the tracker")
        .member_of(&STORIES, tracker.source.path(), stem)
}

fn describe_list(_: &[Finding], stems: &[String]) -> (String, String) {
    let count = stems.len();
    let stems = listed(stems);
    let message = format!("{count} stories have a file, but no entry in the tracker: {stems}");
    (message, "add each under its epic, unless it is given up".to_owned())
}
