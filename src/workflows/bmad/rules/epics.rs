//! This rule compares an epic with its stories.

use std::collections::HashMap;

use crate::report::text::{agree, listed, shortened};
use crate::report::{Finding, List, Rule, Severity};
use crate::workflows::bmad::name::dotted;
use crate::workflows::bmad::status::SprintStage;
use crate::workflows::bmad::tracker::{Tracker, TrackerEntry};

pub static EPIC_DONE_EARLY: Rule = Rule {
    id: "epic_done_early",
    severity: Severity::Warning,
    naming_keys: &["epic"],
    summary: "An epic is done, while one of its stories is ready, in progress, blocked or in review.",
    why: "Nobody looks for work in a finished epic, so the story is forgotten. A story left in the backlog is taken \
          for a choice, and is not reported.",
    bad: "epic-1: done\n1-2-sign-in: in-progress",
    good: "epic-1: in-progress\n1-2-sign-in: in-progress",
};

static EPICS: List = List {
    key: "epic",
    plural: "epics",
    words: describe_list,
};

pub fn check(tracker: &Tracker) -> Vec<Finding> {
    let mut open_stories: HashMap<&str, Vec<&TrackerEntry>> = HashMap::new();
    for story in tracker.stories() {
        let Some(stage) = story.certain_stage() else { continue };
        if (stage == SprintStage::Ready || stage.is_under_way())
            && let Some(epic_id) = story.name.parent_id()
        {
            open_stories.entry(epic_id).or_default().push(story);
        }
    }
    let mut findings = Vec::new();
    for (id, epic) in tracker.epics() {
        if epic.certain_stage() == Some(SprintStage::Done)
            && let Some(stories) = open_stories.get(id)
        {
            findings.push(done_early(tracker, dotted(id), epic, stories));
        }
    }
    findings
}

fn done_early(tracker: &Tracker, id: String, epic: &TrackerEntry, stories: &[&TrackerEntry]) -> Finding {
    let keys: Vec<_> = stories.iter().map(|story| shortened(&story.key.value)).collect();
    let are = agree(keys.len(), "is", "are");
    let message = format!("epic {id} is done, but {} {are} still open", listed(&keys));
    let advice = "set the epic to in-progress if work remains, or else close its stories";
    Finding::new(&EPIC_DONE_EARLY, tracker.locate(epic), message, advice)
        .related(tracker.locate(stories[0]), format!("open in epic {id}"))
        .member_of(&EPICS, tracker.source.path(), id)
}

fn describe_list(_: &[Finding], ids: &[String]) -> (String, String) {
    let count = ids.len();
    let ids = listed(ids);
    let message = format!("{count} epics are done, but have stories that are still open: {ids}");
    let advice = "set each epic to in-progress if work remains, or else close its stories";
    (message, advice.to_owned())
}
