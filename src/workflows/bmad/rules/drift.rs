//! These rules report a story whose status in the tracker contradicts the one in its file.

use crate::repair::Edit;
use crate::report::text::{listed, shortened};
use crate::report::{Finding, List, OwnCommand, Rule, Severity};
use crate::workflows::bmad::sprint::StoryPair;
use crate::workflows::bmad::status::SprintStage;
use crate::workflows::bmad::story::{StatusPlace, StoryStatus};
use crate::workflows::bmad::tracker::{Tracker, TrackerEntry};

pub static STORY_BEHIND_TRACKER: Rule = Rule {
    id: "story_behind_tracker",
    severity: Severity::Warning,
    naming_keys: &["story"],
    summary: "A story is done in the tracker, but its own file says that it is open.",
    why: "Whoever opens the story, person or agent, takes the work for unfinished; or it is, and the tracker hides \
          that. `fix` marks the file done if it says only `review`, every box in it is ticked, every review in it \
          approves, and neither it nor its entry has a remark.",
    bad: "sprint-status.yaml:  1-2-sign-in: done\n1-2-sign-in.md:      Status: review",
    good: "sprint-status.yaml:  1-2-sign-in: done\n1-2-sign-in.md:      Status: done",
};

pub static TRACKER_BEHIND_STORY: Rule = Rule {
    id: "tracker_behind_story",
    severity: Severity::Warning,
    naming_keys: &["story"],
    summary: "A story's file says that it is written or finished, but the tracker does not.",
    why: "The tracker decides what is built next, so finished work is handed out again. `fix` never changes a status \
          in the tracker, since raising one could skip a review. `review` in the tracker with `done` only in the \
          file's frontmatter is fine: BMAD's build skill leaves that.",
    bad: "sprint-status.yaml:  2-1-shelves: backlog\n2-1-shelves.md:      Status: done",
    good: "sprint-status.yaml:  2-1-shelves: done\n2-1-shelves.md:      Status: done",
};

static STORIES_BEHIND: List = List {
    key: "story",
    plural: "stories",
    words: describe_stories_behind,
};
static STORIES_AHEAD: List = List {
    key: "story",
    plural: "stories",
    words: describe_stories_ahead,
};

/// Reports a story that is done in the tracker and open in its file.
pub fn story_behind(tracker: &Tracker, pair: &StoryPair) -> Option<Finding> {
    if pair.entry.stage != Some(SprintStage::Done) {
        return None;
    }
    let file = pair.file()?;
    let open: Vec<&StoryStatus> = file.statuses.iter().filter(|status| status.is_open()).collect();
    let advice = "reopen the story in the tracker if work remains, or else mark its file done";
    let mut finding = contradiction(&STORY_BEHIND_TRACKER, tracker, pair.entry, &open, advice)?;
    finding = finding.member_of(&STORIES_BEHIND, tracker.source.path(), &pair.entry.key.value);
    if let Some(source) = &file.ready_to_close
        && tracker.says_only_done(pair.entry)
    {
        finding = finding.repaired_by(OwnCommand::FixHere, source, open.into_iter().map(mark_done).collect());
    }
    Some(finding)
}

/// Reports a story whose file is further on than the tracker, by every status that is understood.
pub fn tracker_behind(tracker: &Tracker, pair: &StoryPair) -> Option<Finding> {
    let tracked = pair.entry.stage?;
    let statuses = &pair.file()?.statuses;
    let stated: Vec<&StoryStatus> = statuses.iter().filter(|status| status.stage.is_some()).collect();
    let is_only_in_frontmatter = stated.iter().all(|status| status.place == StatusPlace::Frontmatter);
    // BMAD's build skill leaves `done` in the frontmatter of a story that awaits its review.
    if tracked == SprintStage::Review && is_only_in_frontmatter {
        return None;
    }
    if !stated.iter().all(|status| is_ahead(status, tracked)) {
        return None;
    }
    let advice = "move the story on in the tracker if its file is right, or else correct the file's status";
    let finding = contradiction(&TRACKER_BEHIND_STORY, tracker, pair.entry, &stated, advice)?;
    Some(finding.member_of(&STORIES_AHEAD, tracker.source.path(), &pair.entry.key.value))
}

fn is_ahead(status: &StoryStatus, tracked: SprintStage) -> bool {
    match status.stage {
        Some(SprintStage::Done) => tracked.is_open(),
        Some(SprintStage::Review) => matches!(tracked, SprintStage::Backlog | SprintStage::Ready),
        _ => false,
    }
}

/// Builds the finding for the statuses `in_file` that contradict the entry. Returns `None` if there are none.
fn contradiction(
    rule: &'static Rule,
    tracker: &Tracker,
    entry: &TrackerEntry,
    in_file: &[&StoryStatus],
    advice: &str,
) -> Option<Finding> {
    let written = &in_file.first()?.text;
    let key = shortened(&entry.key.value);
    let tracked = shortened(entry.status_text());
    let message = format!("story {key} is \"{tracked}\" in the tracker, but \"{written}\" in its file");
    let mut finding = Finding::new(rule, tracker.locate(entry), message, advice);
    for status in in_file {
        finding = finding.related(status.location.clone(), format!("the tracker says \"{tracked}\""));
    }
    Some(finding)
}

fn mark_done(status: &StoryStatus) -> Edit {
    let is_capitalised = status.text.starts_with(char::is_uppercase);
    Edit::replace(status.span.clone(), if is_capitalised { "Done" } else { "done" })
}

fn describe_stories_behind(_: &[Finding], keys: &[String]) -> (String, String) {
    let count = keys.len();
    let keys = listed(keys);
    let message = format!("{count} stories are done in the tracker, but open in their own files: {keys}");
    let advice = "reopen each story in the tracker if work remains, or else mark its file done";
    (message, advice.to_owned())
}

fn describe_stories_ahead(_: &[Finding], keys: &[String]) -> (String, String) {
    let count = keys.len();
    let keys = listed(keys);
    let message = format!("{count} stories are further on in their own files than in the tracker: {keys}");
    let advice = "move each story on in the tracker if its file is right, or else correct the file's status";
    (message, advice.to_owned())
}
