//! Rules for a story whose two statuses contradict each other.

use crate::repair::Edit;
use crate::report::text::{listed, shortened};
use crate::report::{Finding, List, OwnCommand, Rule, Severity};
use crate::workflows::bmad::sprint::Pair;
use crate::workflows::bmad::status::Stage;
use crate::workflows::bmad::story::{Part, Status};
use crate::workflows::bmad::tracker::{Entry, Tracker};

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
    words: stories_behind,
};
static STORIES_AHEAD: List = List {
    key: "story",
    plural: "stories",
    words: stories_ahead,
};

pub fn story_behind(tracker: &Tracker, pair: &Pair) -> Option<Finding> {
    let file = pair.file().filter(|_| pair.entry.stage == Some(Stage::Done))?;
    let open: Vec<&Status> = file.open_statuses().collect();
    let advice = "reopen the story in the tracker if work remains, or else mark its file done";
    let finding = contradiction(&STORY_BEHIND_TRACKER, tracker, pair.entry, &open, advice)?;
    let finding = finding.member_of(&STORIES_BEHIND, tracker.source.path(), &pair.entry.key.value);
    Some(match &file.ready_to_close {
        Some(source) if tracker.says_only_done(pair.entry) => {
            finding.repaired_by(OwnCommand::FixHere, source, open.into_iter().map(mark_done).collect())
        }
        _ => finding,
    })
}

pub fn tracker_behind(tracker: &Tracker, pair: &Pair) -> Option<Finding> {
    let stage = pair.entry.stage?;
    let stated: Vec<&Status> = pair
        .file()?
        .statuses
        .iter()
        .filter(|status| status.stage.is_some())
        .collect();
    let is_ahead = |status: &&Status| match stage {
        Stage::Backlog | Stage::Ready => matches!(status.stage, Some(Stage::Review | Stage::Done)),
        Stage::Active | Stage::Blocked | Stage::Review => status.stage == Some(Stage::Done),
        Stage::Done | Stage::Dropped => false,
    };
    let is_built_spec = stage == Stage::Review && stated.iter().all(|status| status.part == Part::Frontmatter);
    if is_built_spec || !stated.iter().all(is_ahead) {
        return None;
    }
    let advice = "move the story on in the tracker if its file is right, or else correct the file's status";
    let finding = contradiction(&TRACKER_BEHIND_STORY, tracker, pair.entry, &stated, advice)?;
    Some(finding.member_of(&STORIES_AHEAD, tracker.source.path(), &pair.entry.key.value))
}

/// `None` if no status of the file contradicts the entry.
fn contradiction(
    rule: &'static Rule,
    tracker: &Tracker,
    entry: &Entry,
    in_file: &[&Status],
    advice: &str,
) -> Option<Finding> {
    let (key, tracked) = (shortened(&entry.key.value), shortened(entry.status_text()));
    let message = format!(
        "story {key} is \"{tracked}\" in the tracker, but \"{}\" in its file",
        in_file.first()?.text
    );
    let mut finding = Finding::new(rule, tracker.locate(entry), message, advice);
    for status in in_file {
        finding = finding.related(status.location.clone(), format!("the tracker says \"{tracked}\""));
    }
    Some(finding)
}

fn mark_done(status: &Status) -> Edit {
    Edit::replace(
        status.span.clone(),
        if status.text.starts_with(char::is_uppercase) {
            "Done"
        } else {
            "done"
        },
    )
}

fn stories_behind(_: &[Finding], keys: &[String]) -> (String, String) {
    (
        format!(
            "{} stories are done in the tracker, but open in their own files: {}",
            keys.len(),
            listed(keys)
        ),
        "reopen each story in the tracker if work remains, or else mark its file done".to_owned(),
    )
}

fn stories_ahead(_: &[Finding], keys: &[String]) -> (String, String) {
    (
        format!(
            "{} stories are further on in their own files than in the tracker: {}",
            keys.len(),
            listed(keys)
        ),
        "move each story on in the tracker if its file is right, or else correct the file's status".to_owned(),
    )
}
