//! These rules compare an epic with its stories.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::repair::{FileFix, Fix};
use crate::report::text::{agree, listed, shortened};
use crate::report::{Finding, List, OwnCommand, Rule, Severity};
use crate::text::unfinished::is_finished;
use crate::text::words::says;
use crate::workflows::bmad::name::dotted;
use crate::workflows::bmad::sprint::{StoryFiles, StoryPair};
use crate::workflows::bmad::status::SprintStage;
use crate::workflows::bmad::story::{Story, StoryStatus};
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

pub static EPIC_BEHIND_STORIES: Rule = Rule {
    id: "epic_behind_stories",
    severity: Severity::Warning,
    naming_keys: &["epic"],
    summary: "An epic is open although its stories are finished, or in the backlog although they have begun.",
    why: "The tracker then shows the wrong epic as the one in hand. A finished epic is reported once its retrospective \
          is done or a later epic has begun, and never if it is `contexted`. `fix` moves an epic out of the backlog. \
          Closing one is a likely repair, since BMAD adds no story to a closed epic.",
    bad: "epic-1: in-progress\n1-1-sign-in: done\nepic-1-retrospective: done",
    good: "epic-1: done\n1-1-sign-in: done\nepic-1-retrospective: done",
};

static EPICS: List = List {
    key: "epic",
    plural: "epics",
    words: describe_list,
};
static EPICS_BEHIND: List = List {
    key: "epic",
    plural: "epics",
    words: describe_epics_behind,
};

/// An epic of the tracker, with its stories.
struct Epic<'a> {
    id: &'a str,
    entry: &'a TrackerEntry,
    stories: Vec<&'a StoryPair<'a>>,
}

impl Epic<'_> {
    fn begun_story(&self) -> Option<&TrackerEntry> {
        let mut entries = self.stories.iter().map(|story| story.entry);
        entries.find(|entry| {
            use SprintStage::{Active, Done, Review};
            matches!(entry.certain_stage(), Some(Active | Review | Done))
        })
    }

    fn is_finished(&self) -> bool {
        let is_closed = |story: &&StoryPair| story.entry.certain_stage().is_some_and(|stage| !stage.is_open());
        self.begun_story().is_some() && self.stories.iter().all(is_closed)
    }
}

pub fn check(tracker: &Tracker, files: &StoryFiles, pairs: &[StoryPair]) -> Vec<Finding> {
    let mut findings = epics_done_early(tracker);
    let epics = epics(tracker, pairs);
    let last_begun = epics.iter().rposition(|epic| epic.begun_story().is_some());
    let mut reviewed = HashSet::new();
    for entry in &tracker.entries {
        if entry.certain_stage() == Some(SprintStage::Done) {
            reviewed.extend(entry.name.retrospective_of());
        }
    }
    // An open story whose file the tracker lacks still belongs to its epic.
    let open_files = files
        .files
        .iter()
        .filter(|file| file.is_story_file && has_open_status(file));
    let with_open_file: HashSet<&str> = open_files.filter_map(|file| file.name.parent_id()).collect();

    for (index, epic) in epics.iter().enumerate() {
        let stage = epic.entry.certain_stage();
        // In early trackers `contexted` is the last status that an epic gets.
        let is_open = stage.is_some_and(|stage| stage.is_open() && stage != SprintStage::Blocked);
        if !is_open || says(epic.entry.status_text(), &["contexted"]) {
            continue;
        }
        let sign_of_end = if reviewed.contains(epic.id) {
            Some("its retrospective is done")
        } else if last_begun.is_some_and(|last| index < last) {
            Some("a later epic has begun")
        } else {
            None
        };
        if let Some(sign) = sign_of_end
            && epic.is_finished()
        {
            findings.push(left_open(tracker, epic, sign, with_open_file.contains(epic.id)));
        } else if stage == Some(SprintStage::Backlog)
            && let Some(story) = epic.begun_story()
        {
            findings.push(left_in_backlog(tracker, epic, story));
        }
    }
    findings
}

/// A story belongs to the epic whose id its own starts with or, if it has none, to the epic above it.
fn epics<'a>(tracker: &'a Tracker, pairs: &'a [StoryPair<'a>]) -> Vec<Epic<'a>> {
    let mut epics = Vec::new();
    let mut index_by_id = HashMap::new();
    for (id, entry) in tracker.epics() {
        index_by_id.insert(id, epics.len());
        let stories = Vec::new();
        epics.push(Epic { id, entry, stories });
    }
    for story in pairs {
        let index = match story.entry.name.id() {
            Some(id) => {
                let mut parents = id.rmatch_indices('-').map(|(dash, _)| &id[..dash]);
                parents.find_map(|parent| index_by_id.get(parent).copied())
            }
            None => {
                let above = epics.partition_point(|epic| epic.entry.key.span.start < story.entry.key.span.start);
                above.checked_sub(1)
            }
        };
        if let Some(index) = index {
            epics[index].stories.push(story);
        }
    }
    epics
}

fn has_open_status(file: &Story) -> bool {
    file.statuses.iter().any(StoryStatus::is_open)
}

/// `sign` says what shows that work has moved on.
fn left_open(tracker: &Tracker, epic: &Epic, sign: &str, has_open_file: bool) -> Finding {
    let evidence = format!("every story of epic {} is finished and {sign}", dotted(epic.id));
    let message = format!("{evidence}, but it is \"{}\"", shortened(epic.entry.status_text()));
    let advice = "set the epic to done, unless it is to get more stories";
    let finding = behind(tracker, epic, message, advice);
    let is_settled = |story: &&StoryPair| {
        let has_doubt = |file: &&Story| file.conflict.is_some() || !file.statuses.iter().all(is_closed_status);
        tracker.is_settled(story.entry) && !story.files.iter().any(has_doubt)
    };
    if !has_open_file
        && epic.stories.iter().all(is_settled)
        && tracker.says_only_status(epic.entry)
        && let Some(edit) = tracker.set_status(epic.entry, "done")
    {
        let files = vec![FileFix::Edit(Arc::clone(&tracker.source), vec![edit])];
        return finding.with_fix(OwnCommand::FixHere, Fix::likely(evidence, files));
    }
    finding
}

fn is_closed_status(status: &StoryStatus) -> bool {
    status.stage == Some(SprintStage::Dropped) || is_finished(&status.text)
}

fn left_in_backlog(tracker: &Tracker, epic: &Epic, story: &TrackerEntry) -> Finding {
    let id = dotted(epic.id);
    let message = format!(
        "epic {id} is in the backlog, but work on {} has begun",
        shortened(&story.key.value)
    );
    let finding = behind(tracker, epic, message, "set the epic to in-progress");
    let finding = finding.related(tracker.locate(story), format!("begun in epic {id}"));
    if !tracker.says_only_status(epic.entry) {
        return finding;
    }
    let edits = Vec::from_iter(tracker.set_status(epic.entry, "in-progress"));
    finding.repaired_by(OwnCommand::FixHere, &tracker.source, edits)
}

fn behind(tracker: &Tracker, epic: &Epic, message: String, advice: &str) -> Finding {
    let finding = Finding::new(&EPIC_BEHIND_STORIES, tracker.locate(epic.entry), message, advice);
    finding.member_of(&EPICS_BEHIND, tracker.source.path(), dotted(epic.id))
}

fn describe_epics_behind(_: &[Finding], ids: &[String]) -> (String, String) {
    let message = format!("{} epics are behind their stories: {}", ids.len(), listed(ids));
    let advice = "set each epic to done if its stories are finished, and to in-progress if they have begun";
    (message, advice.to_owned())
}

fn epics_done_early(tracker: &Tracker) -> Vec<Finding> {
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
