//! Adds our hook to a coding agent's settings, or corrects it there. Kiro and Copilot get a file of our own.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::hook_entries::{
    ALWAYS_SUCCEED, SettingsError, is_our_command, with_commands_that_succeed, with_hook, without_ignored_entries,
};
use super::installation::Installation;
use super::json_edit::without_comments;
use crate::disk::{Project, ReadError, Source, relative_to};
use crate::process::shell;
use crate::repair::Rewrite;
use crate::report::Failure;
use crate::text::json::Object;

const COMMAND: &str = "plan-doctor check --format agent-hook";

/// A coding agent whose settings can take our hook.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Agent {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Gemini CLI
    Gemini,
    /// Kiro
    Kiro,
    /// GitHub Copilot
    Copilot,
}

impl Agent {
    pub const ALL: [Self; 5] = [Self::Claude, Self::Codex, Self::Gemini, Self::Kiro, Self::Copilot];

    /// Returns the settings in the agent's nearest folder, since it reads hooks only where it is started.
    fn settings_path(self, project: &Project) -> PathBuf {
        let (folder, file) = match self {
            Self::Claude => (".claude", "settings.json"),
            Self::Codex => (".codex", "hooks.json"),
            Self::Gemini => (".gemini", "settings.json"),
            Self::Kiro => (".kiro", "hooks/plan-doctor.json"),
            Self::Copilot => return project.root().join(".github/hooks/plan-doctor.json"),
        };
        let nearest = project
            .find_upward(folder)
            .filter(|found| found.starts_with(project.root()));
        nearest.unwrap_or_else(|| project.root().join(folder)).join(file)
    }

    /// Returns our command as this agent's hook must give it. Gemini CLI and Kiro run it where they were started.
    fn command(self, installation: &Installation, settings: &Path, project: &Project) -> String {
        let Installation::InProject(directory) = installation else {
            return COMMAND.to_owned();
        };
        let start = self.folder(settings).parent().unwrap_or(project.root());
        let (origin, way) = match self {
            Self::Claude => ("\"$CLAUDE_PROJECT_DIR\"/", relative_to(start, directory)),
            Self::Codex | Self::Copilot => ("\"$(git rev-parse --show-toplevel)\"/", project.relative(directory)),
            Self::Gemini | Self::Kiro => ("", relative_to(start, directory)),
        };
        format!("{origin}{}/{COMMAND}", shell::quote(&way))
    }

    /// Says what in the settings would keep the agent from running the hook.
    pub fn obstacle(self, project: &Project) -> Option<String> {
        let source = Source::read(self.settings_path(project)).ok()?;
        let path = project.relative(source.path());
        let plain = without_comments(source.text());
        // Only Gemini CLI is known to allow comments.
        if self != Self::Gemini && plain != source.text() {
            return Some(format!(
                "{path} has a comment, so its agent may read none of it; take the comment out."
            ));
        }
        let switch = Object::parse(&plain).ok()?.get("disableAllHooks")?;
        let warning = format!("{path} sets `disableAllHooks`, so its agent runs no hook until you take that out.");
        (switch.written() == "true").then_some(warning)
    }

    /// Returns the folder that holds `settings` and shows that the agent is used. Most projects have a `.github`, so
    /// for Copilot it is `.github/hooks`.
    fn folder(self, settings: &Path) -> &Path {
        let depth = if self == Self::Kiro { 2 } else { 1 };
        settings.ancestors().nth(depth).unwrap_or(settings)
    }

    pub fn has_folder(self, project: &Project) -> bool {
        self.folder(&self.settings_path(project)).is_dir()
    }

    /// Says what the user must still do before the agent runs the hook.
    pub fn next_step(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code runs the hook from its next session on.",
            Self::Codex => "Codex runs the hook once you have trusted it there, under /hooks.",
            Self::Gemini => "Gemini CLI runs the hook from its next session on.",
            Self::Kiro => {
                "Kiro CLI 3 runs the hook from its next session on. Kiro's IDE runs it, but ignores its reply."
            }
            Self::Copilot => {
                "Copilot runs the hook from its next session on; its cloud agent does once plan-doctor is installed there."
            }
        }
    }

    fn events(self) -> &'static [&'static str] {
        match self {
            // Copilot names the event in its input only if it is spelt so.
            Self::Claude | Self::Codex | Self::Kiro | Self::Copilot => &["SessionStart", "Stop"],
            Self::Gemini => &["SessionStart", "AfterAgent"],
        }
    }

    /// Returns the text of a new settings file.
    fn new_settings(self, command: &str) -> String {
        let action = json!({"type": "command", "command": command});
        let by_event = |entry: &Value| Value::from_iter(self.events().iter().map(|event| (*event, json!([entry]))));
        let settings = match self {
            Self::Claude | Self::Codex | Self::Gemini => json!({"hooks": by_event(&json!({"hooks": [action]}))}),
            Self::Copilot => json!({"version": 1, "hooks": by_event(&action)}),
            Self::Kiro => {
                let hook = |event| json!({"name": format!("plan-doctor-{event}"), "trigger": event, "action": action});
                json!({"version": "v1", "hooks": Value::from_iter(self.events().iter().map(hook))})
            }
        };
        format!("{settings:#}\n")
    }

    /// Plans the change to the settings file. It changes nothing if every event has our hook already.
    pub fn rewrite(self, installation: &Installation, project: &Project) -> Result<Rewrite, Failure> {
        let path = self.settings_path(project);
        let shown = project.relative(&path);
        let command = self.command(installation, &path, project);
        let refuse = |cause: SettingsError| {
            let message = format!("cannot add the hook to {shown}: {cause}; correct the file, or add the hook by hand");
            Failure::new("invalid_settings", message).with("path", shown.as_str())
        };
        match Source::read(&path) {
            Ok(source) => {
                let text = self
                    .with_hooks(source.text(), &command, source.newline())
                    .map_err(refuse)?;
                Rewrite::replace(project.root(), &source, &text).map_err(|error| Failure::of_repair(&error, project))
            }
            Err(ReadError::NotFound) => {
                let text = self
                    .with_hooks(&self.new_settings(&command), &command, "\n")
                    .map_err(refuse)?;
                Ok(Rewrite::create(project.root(), path, text))
            }
            Err(cause) => Err(refuse(SettingsError::Unreadable(cause))),
        }
    }

    pub fn with_hooks(self, settings: &str, command: &str, newline: &str) -> Result<String, SettingsError> {
        // An entry that calls the bare name gets the path of the project's own copy.
        let mut text = settings.to_owned();
        for ending in ["", ALWAYS_SUCCEED] {
            let bare = json!(format!("{COMMAND}{ending}")).to_string();
            text = text.replace(&bare, &json!(format!("{command}{ending}")).to_string());
        }
        if matches!(self, Self::Kiro | Self::Copilot) {
            // The file is ours alone, so what the user has changed in it is meant.
            let plain = without_comments(&text);
            let hooks = Object::parse(&plain)?.get("hooks");
            if !hooks.is_some_and(|hooks| hooks.strings().any(is_our_command)) {
                return Err(SettingsError::NameTaken);
            }
            return Ok(text);
        }
        for event in self.events() {
            text = with_hook(&text, event, command, newline)?;
        }
        text = without_ignored_entries(text);
        if self == Self::Gemini {
            text = with_commands_that_succeed(&text);
        }
        Ok(text)
    }
}
