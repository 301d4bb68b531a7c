//! These rules report a tracker that is empty or is not valid YAML.

use std::collections::HashSet;
use std::ops::Range;

use crate::repair::{Edit, edited};
use crate::report::text::{listed, shortened};
use crate::report::{CHECK_BLOCKED, Finding, Location, OwnCommand, Rule, Severity};
use crate::text::frontmatter::{Flaw, quoting, yaml_faults};
use crate::text::words::Spanned;
use crate::workflows::bmad::search::ROOT_PLACEHOLDER;
use crate::workflows::bmad::sprint::{Sprint, StoryPair};
use crate::workflows::bmad::status::SprintStage;
use crate::workflows::bmad::story::Story;
use crate::workflows::bmad::tracker::{FILE_NAME, STATUS_KEY, Tracker, TrackerEntry, TrackerSyntax};

pub static TRACKER_INVALID_YAML: Rule = Rule {
    id: "tracker_invalid_yaml",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "The tracker is not valid YAML, or gives a key twice.",
    why: "BMAD's scripts refuse such a file. Its entries are still checked, except one that is given twice. `fix` \
          quotes a `story_location` that starts with `{project-root}`, if that is the only fault.",
    bad: "story_location: {project-root}/docs/stories",
    good: "story_location: \"{project-root}/docs/stories\"",
};

pub static TRACKER_UNREADABLE: Rule = Rule {
    id: "tracker_unreadable",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "The project has stories, but its tracker lists none.",
    why: "The tracker was emptied or written over, so no agent can tell what is done or what is next.",
    bad: "# Story 1.2: Sign in\n\nStatus: review\n\nAs a cook, I want to sign in.",
    good: "development_status:\n  1-2-sign-in: review",
};

/// Reports a file that has no entries and may not be BMAD's. Such a file is taken for a broken tracker only if stories
/// lie near it, and it is not some other method's.
pub fn check_blocked(sprint: &Sprint, tracker: &Tracker) -> Option<Finding> {
    let has_stories = sprint.stories.files.iter().any(Story::may_be_story_file);
    let is_broken_tracker = has_stories && !sprint.syntax.is_of_other_method();
    if !tracker.entries.is_empty() || tracker.conflict_line.is_some() || is_broken_tracker {
        return None;
    }
    let message = format!("{FILE_NAME} has no entries under `{STATUS_KEY}`, so no story was checked");
    let advice = "if it is not BMAD's tracker, list it under `exclude` in plan-doctor.toml";
    let finding = Finding::new(&CHECK_BLOCKED, Location::path(tracker.source.path()), message, advice);
    Some(finding.with("check", "tracker").with("needs", STATUS_KEY).unchecked())
}

pub fn check(sprint: &Sprint, tracker: &Tracker) -> Vec<Finding> {
    if let Some(line) = tracker.conflict_line {
        return vec![Finding::merge_conflict(Location::line(&tracker.source, line))];
    }
    if tracker.entries.is_empty() {
        return vec![lists_nothing(tracker)];
    }
    match &sprint.syntax.flaw {
        None => Vec::new(),
        Some(Flaw::Invalid { .. }) => {
            let (repeated, error) = yaml_faults(tracker.source.text());
            let mut findings = Vec::from_iter(repeated_keys(tracker, &repeated));
            findings.extend(error.map(|error| invalid(tracker, &error.value, error.span)));
            findings
        }
        Some(Flaw::OverLimit(limit)) => vec![Finding::unreadable(tracker.source.path(), &format!("it {limit}"))],
        // Entries such as `1-1-a:done`, with no space, make the whole file one string.
        Some(_) => vec![invalid(tracker, "it is no mapping of keys to values", 0..0)],
    }
}

/// Reports a tracker that says where its stories are and has some that were begun, if no story's file was found.
pub fn stories_not_found(tracker: &Tracker, pairs: &[StoryPair]) -> Option<Finding> {
    let place = tracker.story_location.as_ref()?;
    let is_begun = |stage: SprintStage| stage.is_under_way() || stage == SprintStage::Done;
    let has_begun = pairs.iter().filter_map(|pair| pair.entry.stage).any(is_begun);
    if !has_begun || pairs.iter().any(|pair| !pair.files.is_empty()) {
        return None;
    }
    let message = "no story's file was found, so none was compared with the tracker";
    let advice = "set `story_location` to the stories' directory, as a path from the top of the project";
    let location = Location::span(&tracker.source, place.span.clone());
    let finding = Finding::new(&CHECK_BLOCKED, location, message, advice);
    Some(finding.with("check", "stories").with("needs", "story_location"))
}

fn repeated_keys(tracker: &Tracker, repeats: &[Spanned<String>]) -> Option<Finding> {
    let location = Location::span(&tracker.source, repeats.first()?.span.clone());
    let mut seen = HashSet::new();
    let mut keys: Vec<String> = repeats.iter().map(|key| shortened(&key.value).into_owned()).collect();
    keys.retain(|key| seen.insert(key.clone()));
    let what = match keys.len() {
        1 => "this key is given twice".to_owned(),
        count => format!("{count} keys are given twice: {}", listed(&keys)),
    };
    let message = format!("{FILE_NAME} is not valid YAML: {what}");
    let advice = "keep one line for each key, or BMAD's scripts will refuse the file";
    let finding = Finding::new(&TRACKER_INVALID_YAML, location, message, advice);
    Some(finding.of_size(keys.len()).with("keys", keys))
}

fn lists_nothing(tracker: &Tracker) -> Finding {
    let message = format!("{FILE_NAME} has no `key: status` lines under `{STATUS_KEY}`, though there are story files");
    let advice = if tracker.source.lines().any(|line| line.text.contains('\r')) {
        "its lines end in a bare CR; save it with LF or CRLF line endings"
    } else {
        "restore it from version control, or run BMAD's sprint planning again"
    };
    let location = Location::path(tracker.source.path());
    Finding::new(&TRACKER_UNREADABLE, location, message, advice).unchecked()
}

fn invalid(tracker: &Tracker, error: &str, span: Range<usize>) -> Finding {
    let source = &tracker.source;
    let message = format!("{FILE_NAME} is not valid YAML: {error}");
    let edit = quote_story_location(tracker);
    let has_wide_colon = |entry: &TrackerEntry| source.text()[entry.key.span.end..].starts_with('：');
    let advice = match edit {
        Some(_) => "put `story_location` in quotes",
        None if tracker.entries.iter().any(has_wide_colon) => "write `: ` after each key, in place of `：`",
        None => "correct it, or BMAD's scripts will refuse the file",
    };
    let finding = Finding::new(&TRACKER_INVALID_YAML, Location::span(source, span), message, advice);
    finding.repaired_by(OwnCommand::FixHere, source, Vec::from_iter(edit))
}

/// Returns the edit that puts `story_location` in quotes, if that makes the file valid.
fn quote_story_location(tracker: &Tracker) -> Option<Edit> {
    let text = tracker.source.text();
    let span = &tracker.story_location.as_ref()?.span;
    let written = text.get(span.clone())?;
    if !written.starts_with(ROOT_PLACEHOLDER) {
        return None;
    }
    let edit = Edit::replace(span.clone(), quoting::quote(written));
    let repaired = edited(text, vec![edit.clone()])?;
    TrackerSyntax::parse(&repaired).flaw.is_none().then_some(edit)
}
