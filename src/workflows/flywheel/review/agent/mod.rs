//! Builds the command that stands for a model: a shell command, or a preset for an agent's command line.
//!
//! The plan and the project can be a stranger's. So a preset grants no trust, has no tool that writes, attaches no
//! file that the prompt names, and starts no MCP server.

mod claude;
mod codex;
mod gemini;
mod opencode;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::disk::Project;
use crate::process::{on_path, shell};
use crate::report::Failure;

/// An agent that has a preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ReviewAgent {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Llm,
    Ollama,
}

impl ReviewAgent {
    pub fn can_read(self, root: &Path) -> bool {
        !matches!(self, Self::Llm | Self::Ollama) && !self.must_stay_out_of(root)
    }

    pub fn must_stay_out_of(self, root: &Path) -> bool {
        self == Self::Opencode && opencode::is_unsafe_in(root)
    }

    fn program(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Opencode => "opencode",
            Self::Llm => "llm",
            Self::Ollama => "ollama",
        }
    }
}

/// What is run for each reviewer, or for the judge.
pub enum Runner {
    Shell(String),
    Preset(Preset),
}

/// An agent's command line, ready to run.
pub struct Preset {
    agent: ReviewAgent,
    program: PathBuf,
    arguments: Vec<OsString>,
    variables: Vec<(&'static str, OsString)>,
    /// It holds the files that the arguments name, and is removed afterwards.
    scratch: TempDir,
    runs_in_scratch: bool,
}

impl Preset {
    fn add<T: Into<OsString>>(&mut self, arguments: impl IntoIterator<Item = T>) {
        self.arguments.extend(arguments.into_iter().map(Into::into));
    }

    fn set(&mut self, variable: &'static str, value: impl Into<OsString>) {
        self.variables.push((variable, value.into()));
    }
}

impl Runner {
    pub fn preset(agent: ReviewAgent, model: Option<&str>, project: &Project) -> Result<Self, Failure> {
        let name = agent.program();
        if agent == ReviewAgent::Ollama && model.is_none() {
            return Err(Failure::new("no_reviewer", "`--agent ollama` needs `--model`"));
        }
        let Some(program) = on_path(name) else {
            let message = format!("`--agent {name}` runs `{name}`, which is not on PATH");
            return Err(Failure::new("no_reviewer", message));
        };
        let scratch = tempfile::Builder::new().prefix("plan-doctor-").tempdir();
        let scratch = anyhow::Context::context(scratch, "cannot make a temporary directory for the agent")?;

        let mut preset = Preset {
            agent,
            program,
            arguments: Vec::new(),
            variables: Vec::new(),
            scratch,
            runs_in_scratch: agent.must_stay_out_of(project.root()),
        };
        match agent {
            ReviewAgent::Claude => claude::prepare(&mut preset, project)?,
            ReviewAgent::Codex => codex::prepare(&mut preset, project.root()),
            ReviewAgent::Gemini => gemini::prepare(&mut preset)?,
            ReviewAgent::Opencode => opencode::prepare(&mut preset)?,
            ReviewAgent::Llm => preset.add(["--no-log"]),
            ReviewAgent::Ollama => preset.add(["run"]),
        }
        match (agent, model) {
            (ReviewAgent::Ollama, Some(model)) => preset.add([model, "--nowordwrap", "--hidethinking"]),
            (_, Some(model)) => preset.add(["--model", model]),
            (_, None) => {}
        }
        if agent == ReviewAgent::Codex {
            preset.add(["-"]);
        }
        Ok(Self::Preset(preset))
    }

    /// Returns the command, which runs in `root` unless that is unsafe.
    pub fn command_in(&self, root: &Path) -> Command {
        let mut directory = root;
        let mut command = match self {
            Self::Shell(line) => shell::command(line),
            Self::Preset(preset) => {
                if preset.runs_in_scratch {
                    directory = preset.scratch.path();
                }
                let mut command = Command::new(&preset.program);
                command.args(&preset.arguments).envs(preset.variables.iter().cloned());
                command
            }
        };
        command.current_dir(directory).env("PWD", directory);
        command
    }

    /// Returns the prompt in a form from which the agent attaches no file.
    pub fn input(&self, prompt: String) -> String {
        match self {
            Self::Preset(preset) if preset.agent == ReviewAgent::Gemini => gemini::without_attachments(prompt),
            Self::Preset(preset) if preset.agent == ReviewAgent::Codex => codex::without_attachments(&prompt),
            _ => prompt,
        }
    }
}

/// Returns an agent's own directory: the one that `variable` names, or else `name` in the user's home.
fn user_directory(variable: &str, name: &str) -> Option<PathBuf> {
    match std::env::var_os(variable) {
        Some(directory) if !directory.is_empty() => Some(directory.into()),
        _ => Some(std::env::home_dir()?.join(name)),
    }
}
