//! Adds our hook to a coding agent's settings. All three agents give their hooks the same shape.

use std::path::PathBuf;

use serde_json::json;

use super::json_append::append;
use crate::disk::repair::Rewrite;
use crate::disk::{Project, ReadError, Source};
use crate::report::Failure;
use crate::text::json::{Invalid, Node, Object};

const COMMAND: &str = "plan-doctor check --format agent-hook";
const NO_SETTINGS: &str = "{}\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Agent {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
}

/// The text completes "cannot add the hook to FILE: ...".
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error(transparent)]
    Unreadable(ReadError),
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("its `hooks` is not an object")]
    HooksNotObject,
    #[error("its `hooks.{0}` is not a list")]
    EventNotList(&'static str),
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    pub fn settings_path(self, project: &Project) -> PathBuf {
        let (folder, file) = match self {
            Self::Claude => (".claude", "settings.json"),
            Self::Codex => (".codex", "hooks.json"),
            Self::Gemini => (".gemini", "settings.json"),
        };
        project.root().join(folder).join(file)
    }

    pub fn has_folder(self, project: &Project) -> bool {
        self.settings_path(project).parent().is_some_and(|folder| folder.is_dir())
    }

    /// What the user must still do before the agent runs the hook.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code runs the hook from its next session on.",
            Self::Codex => "Codex runs the hook once you have trusted it there, under /hooks.",
            Self::Gemini => "Gemini CLI runs the hook from its next session on.",
        }
    }

    fn events(self) -> &'static [&'static str] {
        match self {
            Self::Claude | Self::Codex => &["SessionStart", "Stop", "SubagentStop"],
            Self::Gemini => &["SessionStart", "AfterAgent"],
        }
    }

    /// It changes nothing if every event has our hook already.
    pub fn rewrite(self, project: &Project) -> Result<Rewrite, Failure> {
        let path = self.settings_path(project);
        let shown = project.relative(&path);
        let refuse = |cause: Unusable| {
            let message = format!("cannot add the hook to {shown}: {cause}; correct the file, or add the hook by hand");
            Failure::new("invalid_settings", message).with("path", shown.as_str())
        };
        match Source::read(&path) {
            Ok(source) => {
                let text = self.with_hooks(source.text(), source.newline()).map_err(refuse)?;
                Rewrite::replace(project.root(), &source, &text).map_err(|error| Failure::of_repair(&error, project))
            }
            Err(ReadError::NotFound) => {
                Ok(Rewrite::create(project.root(), path, self.with_hooks(NO_SETTINGS, "\n").map_err(refuse)?))
            }
            Err(cause) => Err(refuse(Unusable::Unreadable(cause))),
        }
    }

    pub fn with_hooks(self, settings: &str, newline: &str) -> Result<String, Unusable> {
        let mut text = settings.to_owned();
        for event in self.events() {
            text = with_hook(&text, event, newline)?;
        }
        Ok(text)
    }
}

fn with_hook(text: &str, event: &'static str, newline: &str) -> Result<String, Unusable> {
    let group = json!({"hooks": [{"type": "command", "command": COMMAND}]});
    let Some(hooks) = Object::parse(text)?.get("hooks") else {
        return Ok(append(text, text.trim_ascii(), Some("hooks"), &json!({event: [group]}), newline));
    };
    let Some(groups) = hooks.object().ok_or(Unusable::HooksNotObject)?.get(event) else {
        return Ok(append(text, hooks.written(), Some(event), &json!([group]), newline));
    };
    groups.items().ok_or(Unusable::EventNotList(event))?;
    if groups.strings().any(is_our_command) {
        return Ok(text.to_owned());
    }
    Ok(append(text, groups.written(), None, &group, newline))
}

/// The user may have given it a path, a launcher or flags of their own.
fn is_our_command(string: Node) -> bool {
    string.written().contains("plan-doctor") && string.written().contains("agent-hook")
}
