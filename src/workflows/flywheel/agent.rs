//! The program that stands for a model: a shell command, or a preset for an agent's command line.

use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Context;
use tempfile::TempPath;

use crate::process::shell;
use crate::report::Failure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Opencode,
    Llm,
    Ollama,
}

// No preset may grant trust or skip approvals: the plan and the repository can be a stranger's.
const CLAUDE: &str = "-p --output-format text --tools Read,Grep,Glob --permission-mode dontAsk --strict-mcp-config \
    --setting-sources user --no-session-persistence";
const CODEX: &str = "exec --sandbox read-only --skip-git-repo-check --ephemeral --color never";
const OPENCODE_PERMISSION: &str = r#"{"edit":"deny","bash":"deny","task":"deny","webfetch":"deny"}"#;
/// Plan mode is denied too: with no terminal, leaving it approves every tool.
const GEMINI_POLICY: &str = r#"[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode", "write_file", "replace", "run_shell_command"]
decision = "deny"
priority = 999
"#;

impl Agent {
    pub fn has_file_tools(self) -> bool {
        !matches!(self, Self::Llm | Self::Ollama)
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

pub enum Runner {
    Shell(String),
    Preset { agent: Agent, program: PathBuf, model: Option<String>, policy: Option<TempPath> },
}

impl Runner {
    pub fn preset(agent: Agent, model: Option<&str>) -> Result<Self, Failure> {
        let name = agent.program();
        if agent == Agent::Ollama && model.is_none() {
            return Err(Failure::new("no_reviewer", "`--agent ollama` needs `--model`"));
        }
        let missing = || Failure::new("no_reviewer", format!("`--agent {name}` runs `{name}`, which is not on PATH"));
        let program = on_path(name).ok_or_else(missing)?;
        let policy =
            (agent == Agent::Gemini).then(gemini_policy).transpose().context("cannot write Gemini's policy file")?;
        Ok(Self::Preset { agent, program, model: model.map(str::to_owned), policy })
    }

    pub fn command(&self) -> Command {
        let (agent, program, model, policy) = match self {
            Self::Shell(line) => return shell::command(line),
            Self::Preset { agent, program, model, policy } => (agent, program, model, policy),
        };
        let model_option = model.iter().flat_map(|model| ["--model", model]);
        let mut command = Command::new(program);
        match agent {
            Agent::Claude => command.args(CLAUDE.split(' ')).args(model_option),
            Agent::Codex => command.args(CODEX.split(' ')).args(model_option).arg("-"),
            Agent::Gemini => {
                command.args(["--approval-mode", "default", "--policy"]).args(policy);
                command.args(["--output-format", "text"]).args(model_option)
            }
            Agent::Opencode => command.arg("run").args(model_option).env("OPENCODE_PERMISSION", OPENCODE_PERMISSION),
            Agent::Llm => command.arg("--no-log").args(model_option),
            Agent::Ollama => command.arg("run").args(model).args(["--nowordwrap", "--hidethinking"]),
        };
        command
    }
}

fn gemini_policy() -> std::io::Result<TempPath> {
    let mut file = tempfile::Builder::new().prefix("plan-doctor-").suffix(".toml").tempfile()?;
    file.write_all(GEMINI_POLICY.as_bytes())?;
    Ok(file.into_temp_path())
}

fn on_path(name: &str) -> Option<PathBuf> {
    let suffixes: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };
    let path = env::var_os("PATH")?;
    let in_directory =
        |directory: PathBuf| suffixes.iter().map(move |suffix| directory.join(format!("{name}{suffix}")));
    let found =
        env::split_paths(&path).flat_map(in_directory).find(|file| file.metadata().is_ok_and(|file| is_program(&file)));
    std::path::absolute(found?).ok()
}

#[cfg(unix)]
fn is_program(file: &std::fs::Metadata) -> bool {
    file.is_file() && std::os::unix::fs::MetadataExt::mode(file) & 0o111 != 0
}

#[cfg(not(unix))]
fn is_program(file: &std::fs::Metadata) -> bool {
    file.is_file()
}
