//! The program that stands for a model: a shell command, or a preset for an agent's command line.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use tempfile::{TempDir, TempPath};

use crate::disk::Source;
use crate::process::{on_path, shell};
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
/// A command that a rules file allows would run outside the sandbox.
const CODEX: &str = "exec --sandbox read-only --ignore-rules --skip-git-repo-check --ephemeral --color never";
/// This is merged into the user's own permissions, where a tool's name can outrank `*`, so the worst are named too.
/// Allowing `read` outright would lift opencode's own guard on `.env` files.
const OPENCODE_PERMISSION: &str = concat!(
    r#"{"*":"deny","edit":"deny","bash":"deny","task":"deny","webfetch":"deny","#,
    r#""read":{"*":"allow","*.env":"deny","*.env.*":"deny"},"grep":"allow","glob":"allow","list":"allow"}"#
);
/// Plan mode is denied too: with no terminal, leaving it approves every tool. The second rule outranks the trust that
/// settings can give an MCP server.
const GEMINI_POLICY: &str = r#"[[rule]]
toolName = ["enter_plan_mode", "exit_plan_mode", "write_file", "replace", "run_shell_command"]
decision = "deny"
priority = 999

[[rule]]
toolName = "*"
mcpName = "*"
decision = "deny"
priority = 999
"#;

impl Agent {
    pub fn can_read(self, root: &Path) -> bool {
        !matches!(self, Self::Llm | Self::Ollama) && !self.must_stay_out_of(root)
    }

    /// opencode has a second loader of a project's plugins, which heeds neither `--pure` nor any variable.
    pub fn must_stay_out_of(self, root: &Path) -> bool {
        let home = root.join(".opencode");
        let has_plugins = || ["plugin", "plugins"].iter().any(|name| home.join(name).exists());
        let configs =
            [root, &home].map(|directory| ["opencode.json", "opencode.jsonc"].map(|name| directory.join(name)));
        self == Self::Opencode && (has_plugins() || configs.iter().flatten().any(|config| may_name_plugins(config)))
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

fn may_name_plugins(config: &Path) -> bool {
    // JSON can spell a key with escapes.
    Source::read(config)
        .map_or_else(|_| config.exists(), |source| ["plugin", "\\u"].iter().any(|text| source.text().contains(text)))
}

pub enum Runner {
    Shell(String),
    Preset {
        agent: Agent,
        program: PathBuf,
        model: Option<String>,
        policy: Option<TempPath>,
        elsewhere: Option<TempDir>,
    },
}

impl Runner {
    pub fn preset(agent: Agent, model: Option<&str>, root: &Path) -> Result<Self, Failure> {
        let name = agent.program();
        if agent == Agent::Ollama && model.is_none() {
            return Err(Failure::new("no_reviewer", "`--agent ollama` needs `--model`"));
        }
        let missing = || Failure::new("no_reviewer", format!("`--agent {name}` runs `{name}`, which is not on PATH"));
        let program = on_path(name).ok_or_else(missing)?;
        let policy =
            (agent == Agent::Gemini).then(gemini_policy).transpose().context("cannot write Gemini's policy file")?;
        let elsewhere = agent.must_stay_out_of(root).then(TempDir::new).transpose();
        let elsewhere = elsewhere.context("cannot make a directory for the agent to run in")?;
        Ok(Self::Preset { agent, program, model: model.map(str::to_owned), policy, elsewhere })
    }

    /// It runs in `root`, unless that would run the project's own code.
    pub fn command_in(&self, root: &Path) -> Command {
        let mut command = self.command();
        match self {
            Self::Preset { elsewhere: Some(empty), .. } => command.current_dir(empty).env("PWD", empty.path()),
            _ => command.current_dir(root).env("PWD", root),
        };
        command
    }

    fn command(&self) -> Command {
        let (agent, program, model, policy) = match self {
            Self::Shell(line) => return shell::command(line),
            Self::Preset { agent, program, model, policy, .. } => (agent, program, model, policy),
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
            Agent::Opencode => {
                command.env("OPENCODE_DISABLE_PROJECT_CONFIG", "1").env("OPENCODE_PERMISSION", OPENCODE_PERMISSION);
                command.args(["run", "--pure"]).args(model_option)
            }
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
