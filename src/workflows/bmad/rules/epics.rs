//! The rule that holds an epic against its stories.

use std::collections::HashMap;

use crate::report::text::{agree, listed, shortened};
use crate::report::{Finding, List, Rule, Severity};
use crate::workflows::bmad::name::dotted;
use crate::workflows::bmad::status::Stage;
use crate::workflows::bmad::tracker::{Entry, Tracker};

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
    words: several,
};

pub fn check(tracker: &Tracker) -> Vec<Finding> {
    let mut under_way: HashMap<&str, Vec<&Entry>> = HashMap::new();
    for story in tracker.stories() {
        if let (Some(epic), Some(Stage::Ready | Stage::Active | Stage::Blocked | Stage::Review)) =
            (story.name.parent_id(), story.settled_stage())
        {
            under_way.entry(epic).or_default().push(story);
        }
    }
    let done = tracker
        .epics()
        .filter(|(_, epic)| epic.settled_stage() == Some(Stage::Done));
    done.filter_map(|(id, epic)| Some(done_early(tracker, dotted(id), epic, under_way.get(id)?)))
        .collect()
}

fn done_early(tracker: &Tracker, id: String, epic: &Entry, stories: &[&Entry]) -> Finding {
    let keys: Vec<_> = stories.iter().map(|story| shortened(&story.key.value)).collect();
    let message = format!(
        "epic {id} is done, but {} {} still open",
        listed(&keys),
        agree(keys.len(), "is", "are")
    );
    let advice = "set the epic to in-progress if work remains, or else close its stories";
    Finding::new(&EPIC_DONE_EARLY, tracker.locate(epic), message, advice)
        .related(tracker.locate(stories[0]), format!("open in epic {id}"))
        .member_of(&EPICS, tracker.source.path(), id)
}

fn several(_: &[Finding], ids: &[String]) -> (String, String) {
    (
        format!(
            "{} epics are done, but have stories that are still open: {}",
            ids.len(),
            listed(ids)
        ),
        "set each epic to in-progress if work remains, or else close its stories".to_owned(),
    )
}
