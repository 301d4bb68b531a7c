//! This rule reports a status that could not be compared, because its words are unknown.

use crate::report::text::{listed, shortened};
use crate::report::{Finding, List, Rule, Severity};
use crate::workflows::bmad::sprint::StoryPair;
use crate::workflows::bmad::status;
use crate::workflows::bmad::tracker::{Tracker, TrackerEntry};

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
    words: describe_list,
};
const ADVICE: &str = "write the status as backlog, ready-for-dev, in-progress, review or done";

pub fn check(tracker: &Tracker, pair: &StoryPair) -> Option<Finding> {
    let entry = pair.entry;
    if entry.stage.is_none() && !entry.is_repeated {
        let status = shortened(entry.status_text());
        return Some(not_compared(tracker, entry, &status, "the tracker"));
    }
    let statuses = &pair.file()?.statuses;
    if statuses.iter().any(|status| status::is_known(&status.text)) {
        return None;
    }
    let first = statuses.first()?;
    Some(not_compared(tracker, entry, &first.text, "its file").related(first.location.clone(), "not understood"))
}

fn not_compared(tracker: &Tracker, entry: &TrackerEntry, status: &str, place: &str) -> Finding {
    let key = shortened(&entry.key.value);
    let message = format!("story {key} was not compared: its status in {place}, \"{status}\", is not understood");
    let finding = Finding::new(&STORY_STATUS_UNREAD, tracker.locate(entry), message, ADVICE);
    finding.member_of(&STORIES, tracker.source.path(), &entry.key.value)
}

fn describe_list(_: &[Finding], keys: &[String]) -> (String, String) {
    let count = keys.len();
    let keys = listed(keys);
    let message = format!("{count} stories were not compared, as a status is not understood: {keys}");
    (message, ADVICE.to_owned())
}
