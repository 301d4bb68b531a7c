//! These rules report a story whose status in the tracker contradicts the one in its file.

use std::sync::Arc;

use crate::repair::{Edit, FileFix, Fix, Grade};
use crate::report::text::{listed, shortened};
use crate::report::{Finding, List, OwnCommand, Rule, Severity};
use crate::workflows::bmad::sprint::StoryPair;
use crate::workflows::bmad::status::{SprintStage, is_plain_review};
use crate::workflows::bmad::story::{StatusPlace, Story, StoryStatus};
use crate::workflows::bmad::tracker::{Tracker, TrackerEntry};

pub static STORY_BEHIND_TRACKER: Rule = Rule {
    id: "story_behind_tracker",
    severity: Severity::Warning,
    naming_keys: &["story"],
    summary: "A story is done in the tracker, but its own file says that it is open.",
    why: "Whoever opens the story, person or agent, takes the work for unfinished; or it is, and the tracker hides \
          that. `fix` marks the file done if it says only `review`, every box in it is ticked, every review in it \
          approves, and neither it nor its entry has a remark. From `in-progress` that repair is likely, and from \
          `ready-for-dev` there is none, since the tracker is then more often wrong.",
    bad: "sprint-status.yaml:  1-2-sign-in: done\n1-2-sign-in.md:      Status: review",
    good: "sprint-status.yaml:  1-2-sign-in: done\n1-2-sign-in.md:      Status: done",
};

pub static TRACKER_BEHIND_STORY: Rule = Rule {
    id: "tracker_behind_story",
    severity: Severity::Warning,
    naming_keys: &["story"],
    summary: "A story's file says that it is written or finished, but the tracker does not.",
    why: "The tracker decides what is built next, so finished work is handed out again. Raising the entry is a likely \
          repair, which an open box or a remark holds back. `review` in the tracker with `done` only in the file's \
          frontmatter is fine: BMAD's build skill leaves that.",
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
    let is_begun = |status: &&StoryStatus| matches!(status.stage, Some(SprintStage::Active | SprintStage::Review));
    let advice = if open.iter().all(is_begun) {
        "mark its file done, or reopen the story in the tracker if work remains"
    } else {
        "reopen the story in the tracker if work remains, or else mark its file done"
    };
    let finding = contradiction(&STORY_BEHIND_TRACKER, tracker, pair.entry, &open, advice)?;
    let finding = finding.member_of(&STORIES_BEHIND, tracker.source.path(), &pair.entry.key.value);
    let is_raisable = |status: &StoryStatus| is_begun(&status) || status.stage == Some(SprintStage::Done);
    let Some(text) = pair.certain_file().and_then(|file| file.finished_text.as_ref()) else {
        return Some(finding);
    };
    if !file.statuses.iter().all(is_raisable) || !tracker.says_only_status(pair.entry) {
        return Some(finding);
    }
    let edits = open.iter().map(|status| mark_done(status)).collect();
    let files = vec![FileFix::Edit(Arc::clone(&text.source), edits)];
    let is_in_review = open.iter().all(|status| is_plain_review(&status.text));
    let fix = if is_in_review && text.grade == Grade::Sure && !tracker.has_comment(pair.entry) {
        Fix::sure(files)
    } else {
        let key = shortened(&pair.entry.key.value);
        Fix::likely(
            format!("story {key} is done in the tracker, and every box in its file is ticked"),
            files,
        )
    };
    Some(finding.with_fix(OwnCommand::FixHere, fix))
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
    let advice = "move the story on in the tracker, or correct its file if the tracker is right";
    let mut finding = contradiction(&TRACKER_BEHIND_STORY, tracker, pair.entry, &stated, advice)?;
    finding = finding.member_of(&STORIES_AHEAD, tracker.source.path(), &pair.entry.key.value);
    if let Some(status) = pair.certain_file().and_then(|file| status_for_tracker(file, tracked))
        && tracked != SprintStage::Blocked
        && tracker.says_only_status(pair.entry)
        && let Some(edit) = tracker.set_status(pair.entry, status)
    {
        let evidence = format!("the file of story {} says {status}", shortened(&pair.entry.key.value));
        let files = vec![FileFix::Edit(Arc::clone(&tracker.source), vec![edit])];
        finding = finding.with_fix(OwnCommand::FixHere, Fix::likely(evidence, files));
    }
    Some(finding)
}

/// Returns the status that the tracker can take over from a file that is ahead of it.
pub fn status_for_tracker(file: &Story, tracked: SprintStage) -> Option<&'static str> {
    if file.conflict.is_some() {
        return None;
    }
    if file.statuses.iter().all(|status| is_plain_review(&status.text)) {
        return Some("review");
    }
    // While a story is in progress, its builder writes `complete` for work that is still to be reviewed.
    let is_done = |status: &StoryStatus| match tracked {
        SprintStage::Active => status.text.eq_ignore_ascii_case("done"),
        _ => status.stage == Some(SprintStage::Done),
    };
    (file.statuses.iter().all(is_done) && file.finished_text.is_some()).then_some("done")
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
    let advice = "mark each file done, or reopen its story in the tracker if work remains";
    (message, advice.to_owned())
}

fn describe_stories_ahead(_: &[Finding], keys: &[String]) -> (String, String) {
    let count = keys.len();
    let keys = listed(keys);
    let message = format!("{count} stories are further on in their own files than in the tracker: {keys}");
    let advice = "move each story on in the tracker, or correct its file if the tracker is right";
    (message, advice.to_owned())
}
