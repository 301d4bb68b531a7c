//! The rule for a status that could not be compared.

use crate::report::text::{listed, shortened};
use crate::report::{Finding, List, Rule, Severity};
use crate::workflows::bmad::sprint::Pair;
use crate::workflows::bmad::status;
use crate::workflows::bmad::tracker::Tracker;

pub static STORY_STATUS_UNREAD: Rule = Rule {
    id: "story_status_unread",
    severity: Severity::Info,
    naming_keys: &["story"],
    summary: "A story's status is in words that plan-doctor does not know.",
    why: "The tracker and the story's file were not compared. Only English status words are known, and a status that \
          says two things, as `done, pending review` does, is not guessed at.",
    bad: "Status: Review passed, ready to ship",
    good: "Status: done",
};

static STORIES: List = List {
    key: "story",
    plural: "stories",
    words: several,
};
const ADVICE: &str = "write the status as backlog, ready-for-dev, in-progress, review or done";

pub fn check(tracker: &Tracker, pair: &Pair) -> Option<Finding> {
    let entry = pair.entry;
    let finding = |status: &str, place: &str| {
        let key = shortened(&entry.key.value);
        let message = format!("story {key} was not compared: its status in {place}, \"{status}\", is not understood");
        let finding = Finding::new(&STORY_STATUS_UNREAD, tracker.locate(entry), message, ADVICE);
        finding.member_of(&STORIES, tracker.source.path(), &entry.key.value)
    };
    if entry.stage.is_none() && !entry.is_repeated {
        return Some(finding(&shortened(entry.status_text()), "the tracker"));
    }
    let statuses = &pair.file()?.statuses;
    let first = statuses
        .first()
        .filter(|_| !statuses.iter().any(|status| status::is_known(&status.text)))?;
    Some(finding(&first.text, "its file").related(first.location.clone(), "not understood"))
}

fn several(_: &[Finding], keys: &[String]) -> (String, String) {
    let message = format!(
        "{} stories were not compared, as a status is not understood: {}",
        keys.len(),
        listed(keys)
    );
    (message, ADVICE.to_owned())
}
