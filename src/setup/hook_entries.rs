//! Finds, adds and corrects our entries under `hooks` in the text of an agent's settings.

use std::ops::Range;

use serde_json::json;

use super::json_edit::{append, remove, without_comments};
use crate::disk::ReadError;
use crate::text::json::{Invalid, Node, Object};
use crate::text::words::range_in;

/// Gemini CLI takes any exit above 1 for an order to keep working, even the shell's 127 for a missing program.
pub const ALWAYS_SUCCEED: &str = "; exit 0";
/// The hook ignores this event, so an entry for it only costs time.
const IGNORED_EVENT: &str = "SubagentStop";

/// The reason why settings cannot be edited. The text completes "cannot add the hook to FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error(transparent)]
    Unreadable(ReadError),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("its `hooks` is not an object")]
    HooksNotObject,
    #[error("its `hooks.{0}` is not a list")]
    EventNotList(&'static str),
    #[error("it is there already, and does not run the hook")]
    NameTaken,
}

pub fn with_hook(text: &str, event: &'static str, command: &str, newline: &str) -> Result<String, SettingsError> {
    let group = json!({"hooks": [{"type": "command", "command": command}]});
    let plain = &without_comments(text);
    let Some(hooks) = Object::parse(plain)?.get("hooks") else {
        let hooks = json!({event: [group]});
        return Ok(append(
            text,
            range_in(plain, plain.trim_ascii()),
            Some("hooks"),
            &hooks,
            newline,
        ));
    };
    let Some(groups) = hooks.object().ok_or(SettingsError::HooksNotObject)?.get(event) else {
        return Ok(append(
            text,
            hooks.range_in(plain),
            Some(event),
            &json!([group]),
            newline,
        ));
    };
    groups.items().ok_or(SettingsError::EventNotList(event))?;
    if groups.strings().any(is_our_command) {
        return Ok(text.to_owned());
    }
    Ok(append(text, groups.range_in(plain), None, &group, newline))
}

/// The user may have given it a path, a launcher or flags of their own.
pub fn is_our_command(string: Node) -> bool {
    string.written().contains("plan-doctor") && string.written().contains("agent-hook")
}

/// Removes our hook from [`IGNORED_EVENT`].
pub fn without_ignored_entries(mut text: String) -> String {
    while let Some(span) = ignored_entry(&without_comments(&text)) {
        text = remove(&text, span);
    }
    text
}

/// Returns the place of our hook under [`IGNORED_EVENT`], with the group and the event if they hold nothing else.
fn ignored_entry(text: &str) -> Option<Range<usize>> {
    let events = events_in(text)?;
    let (name, list) = events.members().iter().rfind(|(name, _)| name.is_text(IGNORED_EVENT))?;
    let groups = list.items()?;
    for group in &groups {
        let hooks = hooks_in(*group);
        let Some(ours) = hooks.iter().find(|hook| runs_only_us(**hook)) else {
            continue;
        };
        return Some(if hooks.len() > 1 {
            ours.range_in(text)
        } else if groups.len() > 1 {
            group.range_in(text)
        } else {
            name.range_in(text).start..list.range_in(text).end
        });
    }
    None
}

/// A command that also runs something else is the user's own.
fn runs_only_us(hook: Node) -> bool {
    let Some(command) = our_command_in(hook).and_then(Node::text) else {
        return false;
    };
    !command.trim_end_matches(ALWAYS_SUCCEED).contains([';', '&', '|', '\n'])
}

/// Ends each of our commands with [`ALWAYS_SUCCEED`], whichever event it is under.
pub fn with_commands_that_succeed(text: &str) -> String {
    let mut corrected = text.to_owned();
    let plain = &without_comments(text);
    let Some(events) = events_in(plain) else {
        return corrected;
    };
    let mut commands = Vec::new();
    for (_, groups) in events.members() {
        for group in groups.items().unwrap_or_default() {
            commands.extend(hooks_in(group).into_iter().filter_map(our_command_in));
        }
    }
    // The last comes first, so that the places of the others stay right.
    for command in commands.into_iter().rev() {
        let Some(line) = command.text() else { continue };
        let line = line.trim_end().trim_end_matches(';');
        if !line.ends_with(ALWAYS_SUCCEED) {
            let succeeding = json!(format!("{line}{ALWAYS_SUCCEED}"));
            corrected.replace_range(command.range_in(plain), &succeeding.to_string());
        }
    }
    corrected
}

fn events_in(settings: &str) -> Option<Object<'_>> {
    Object::parse(settings).ok()?.get("hooks")?.object()
}

fn hooks_in(group: Node<'_>) -> Vec<Node<'_>> {
    let hooks = group.object().and_then(|group| group.get("hooks"));
    hooks.and_then(Node::items).unwrap_or_default()
}

fn our_command_in(hook: Node<'_>) -> Option<Node<'_>> {
    hook.object()?.get("command").filter(|command| is_our_command(*command))
}
