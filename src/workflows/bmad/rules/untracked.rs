//! The rule for a story that the tracker lacks.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::report::text::listed;
use crate::report::{Finding, List, Rule, Severity};
use crate::workflows::bmad::name::Name;
use crate::workflows::bmad::sprint::{Pair, Stories};
use crate::workflows::bmad::story::{Status, Story};
use crate::workflows::bmad::tracker::{Entry, Tracker};

pub static STORY_UNTRACKED: Rule = Rule {
    id: "story_untracked",
    severity: Severity::Info,
    naming_keys: &["story"],
    summary: "An open story has a file, but no entry in the tracker.",
    why: "Work is handed out from the tracker, so this story never will be. It may be a draft that was written ahead.",
    bad: "sprint-status.yaml:     epic-1: in-progress\n1-6-reset-password.md:  Status: draft",
    good: "sprint-status.yaml:     epic-1: in-progress\n                        1-6-reset-password: backlog\n\
           1-6-reset-password.md:  Status: draft",
};

static STORIES: List = List {
    key: "story",
    plural: "stories",
    words: several,
};
/// A slug is part of a file's name.
const LONGEST_SLUG: usize = 255;

pub fn check(tracker: &Tracker, stories: &Stories, pairs: &[Pair]) -> Vec<Finding> {
    let names = || {
        tracker
            .stories()
            .map(|entry| &entry.name)
            .chain(&stories.tracked_elsewhere)
    };
    let ids: HashSet<&str> = names().filter_map(Name::id).collect();
    let epics: HashMap<&str, &Entry> = tracker.epics().collect();
    // Most projects have no file that gets far enough to need these.
    let endings = LazyCell::new(|| names().flat_map(endings).collect::<HashSet<&str>>());
    let directories = LazyCell::new(|| directories_of(pairs));

    let mut findings = Vec::new();
    for file in stories.files.iter().filter(|file| is_open_story(file)) {
        let Some((id, parent)) = file.name.id().zip(file.name.parent_id()) else {
            continue;
        };
        // A story that was renumbered keeps its slug, and `1.1.2` is a part of story 1.1.
        let is_tracked = ids.contains(id) || ids.contains(parent) || endings.contains(file.name.slug());
        if let Some(epic) = epics
            .get(parent)
            .filter(|_| !is_tracked && directories.contains(&file.path.parent()))
        {
            findings.push(untracked(tracker, epic, file));
        }
    }
    findings
}

fn is_open_story(file: &Story) -> bool {
    file.is_story_file && !file.statuses.is_empty() && file.statuses.iter().all(Status::is_open)
}

fn directories_of<'a>(pairs: &[Pair<'a>]) -> HashSet<Option<&'a Path>> {
    pairs
        .iter()
        .flat_map(|pair| &pair.files)
        .map(|file| file.path.parent())
        .collect()
}

/// `1-2-sign-in` ends with `in`, `sign-in`, `2-sign-in` and itself.
fn endings(name: &Name) -> impl Iterator<Item = &str> {
    let text = name.as_str();
    let tails = text.rmatch_indices('-').map(|(at, _)| &text[at + 1..]).chain([text]);
    tails.take_while(|tail| tail.len() <= LONGEST_SLUG)
}

fn untracked(tracker: &Tracker, epic: &Entry, file: &Story) -> Finding {
    let stem = file.stem();
    let message = format!("story {stem} has a file, but no entry in the tracker");
    Finding::new(
        &STORY_UNTRACKED,
        tracker.locate(epic),
        message,
        "add it under its epic, if it is to be built",
    )
    .related(file.statuses[0].location.clone(), "not in the tracker")
    .member_of(&STORIES, tracker.source.path(), stem)
}

fn several(_: &[Finding], stems: &[String]) -> (String, String) {
    (
        format!(
            "{} stories have a file, but no entry in the tracker: {}",
            stems.len(),
            listed(stems)
        ),
        "add each under its epic, if it is to be built".to_owned(),
    )
}
