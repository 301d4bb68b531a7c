//! Rules about the tracker as a file.

use crate::repair::{Edit, edited};
use crate::report::{CHECK_BLOCKED, Finding, Location, OwnCommand, Rule, Severity};
use crate::text::frontmatter::{Flaw, quoting};
use crate::text::words::Spanned;
use crate::workflows::bmad::search::ROOT_PLACEHOLDER;
use crate::workflows::bmad::sprint::Sprint;
use crate::workflows::bmad::story::Story;
use crate::workflows::bmad::tracker::{Entry, FILE_NAME, STATUS_KEY, Syntax, Tracker};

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

/// A file with no entries is a broken tracker only if stories lie near it, and it is not some other method's.
pub fn blocked(sprint: &Sprint, tracker: &Tracker) -> Option<Finding> {
    let has_stories = sprint.stories.files.iter().any(Story::may_be_story_file);
    if !tracker.entries.is_empty() || tracker.conflict_line.is_some() || (has_stories && !sprint.syntax.is_foreign()) {
        return None;
    }
    let message = format!("{FILE_NAME} has no entries under `{STATUS_KEY}`, so no story was checked");
    let advice = "if it is not BMAD's tracker, list it under `exclude` in plan-doctor.toml";
    let finding = Finding::new(&CHECK_BLOCKED, Location::path(tracker.source.path()), message, advice);
    Some(finding.with("check", "tracker").with("needs", STATUS_KEY).unchecked())
}

pub fn check(sprint: &Sprint, tracker: &Tracker) -> Option<Finding> {
    if let Some(line) = tracker.conflict_line {
        return Some(Finding::merge_conflict(Location::line(&tracker.source, line)));
    }
    match &sprint.syntax.flaw {
        _ if tracker.entries.is_empty() => Some(lists_nothing(tracker)),
        Some(Flaw::Invalid { error, .. }) => Some(invalid(tracker, error)),
        Some(Flaw::OverLimit(limit)) => Some(Finding::unreadable(tracker.source.path(), &format!("it {limit}"))),
        // Entries such as `1-1-a:done`, with no space, make the whole file one string.
        Some(_) => Some(invalid(
            tracker,
            &Spanned::new("it is no mapping of keys to values".to_owned(), 0..0),
        )),
        None => None,
    }
}

fn lists_nothing(tracker: &Tracker) -> Finding {
    let message = format!("{FILE_NAME} has no `key: status` lines under `{STATUS_KEY}`, though there are story files");
    let advice = if tracker.source.lines().any(|line| line.text.contains('\r')) {
        "its lines end in a bare CR; save it with LF or CRLF line endings"
    } else {
        "restore it from version control, or run BMAD's sprint planning again"
    };
    Finding::new(
        &TRACKER_UNREADABLE,
        Location::path(tracker.source.path()),
        message,
        advice,
    )
    .unchecked()
}

fn invalid(tracker: &Tracker, error: &Spanned<String>) -> Finding {
    let location = Location::span(&tracker.source, error.span.clone());
    let message = format!("{FILE_NAME} is not valid YAML: {}", error.value);
    let edit = quote_location(tracker);
    let has_wide_colon = |entry: &Entry| tracker.source.text()[entry.key.span.end..].starts_with('：');
    let advice = match edit {
        Some(_) => "put `story_location` in quotes",
        None if tracker.entries.iter().any(has_wide_colon) => "write `: ` after each key, in place of `：`",
        None => "correct it, or BMAD's scripts will refuse the file",
    };
    Finding::new(&TRACKER_INVALID_YAML, location, message, advice).repaired_by(
        OwnCommand::FixHere,
        &tracker.source,
        Vec::from_iter(edit),
    )
}

/// `None` unless that makes the file valid.
fn quote_location(tracker: &Tracker) -> Option<Edit> {
    let (text, span) = (tracker.source.text(), &tracker.story_location.as_ref()?.span);
    let written = text
        .get(span.clone())
        .filter(|written| written.starts_with(ROOT_PLACEHOLDER))?;
    let edit = Edit::replace(span.clone(), quoting::quote(written));
    Syntax::of(&edited(text, vec![edit.clone()])?)
        .flaw
        .is_none()
        .then_some(edit)
}
