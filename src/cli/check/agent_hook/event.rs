//! What an agent sends to its hook on standard input.

use std::io::{self, BufRead, IsTerminal};

use serde::Deserialize;
use serde_json::Value;

use crate::report::Failure;

const BOM: &[u8] = "\u{feff}".as_bytes();

/// The fields of a hook's input that tell why it was called.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Event {
    hook_event_name: Option<String>,
    session_id: Option<Value>,
    /// Copilot and VS Code may spell these two so, in place of the others or beside them.
    #[serde(rename = "hookEventName")]
    camel_case_name: Option<String>,
    #[serde(rename = "sessionId")]
    camel_case_session_id: Option<Value>,
    /// Only a session's start has this, which says how it began.
    source: Option<Value>,
    timestamp: Option<Value>,
    /// The agent is already continuing because a stop hook sent it back.
    stop_hook_active: Option<bool>,
    /// Cursor says the same by counting how often the agent was sent back.
    loop_count: Option<u64>,
    /// How Cursor's turn ended.
    status: Option<Value>,
    /// Claude Code lists here what still runs while the agent stops.
    background_tasks: Value,
}

/// The point in an agent's session at which the hook runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    /// It also fires for compaction, where no model hears a reply, and a subagent that is sent back loses its report.
    SubagentStop,
    /// This also stands for Gemini CLI's `AfterAgent`, and for any other event that the user has hooked.
    Stop,
}

impl Event {
    /// With no input, as when a person tries the hook, it is the turn's first stop.
    pub fn read() -> Result<Self, Failure> {
        let input = io::stdin().lock();
        if input.is_terminal() {
            Ok(Self::default())
        } else {
            Self::parse(input)
        }
    }

    pub fn parse(mut input: impl BufRead) -> Result<Self, Failure> {
        if input.fill_buf().is_ok_and(|start| start.starts_with(BOM)) {
            input.consume(BOM.len());
        }
        // Reading one value, and not to the end, does not wait for a caller that leaves the pipe open.
        match serde_json::Deserializer::from_reader(input).into_iter().next() {
            None => Ok(Self::default()),
            Some(Ok(event)) => Ok(event),
            Some(Err(error)) => {
                let message = format!("standard input is not a hook event: {error}");
                Err(Failure::new("invalid_hook_input", message))
            }
        }
    }

    fn name(&self) -> Option<&str> {
        self.hook_event_name.as_deref().or(self.camel_case_name.as_deref())
    }

    pub fn moment(&self) -> Moment {
        // Cursor begins the names in lower case, and Kiro CLI 2 calls the start `agentSpawn`.
        match self.name().map(str::to_ascii_lowercase).as_deref() {
            Some("sessionstart" | "agentspawn") => Moment::SessionStart,
            // Copilot sends no name to a hook that is listed under `sessionStart` or `agentStop`.
            None if self.source.is_some() => Moment::SessionStart,
            Some("subagentstop") => Moment::SubagentStop,
            _ => Moment::Stop,
        }
    }

    pub fn session_id(&self) -> Option<&str> {
        let id = self.session_id.as_ref().or(self.camel_case_session_id.as_ref())?;
        id.as_str().filter(|id| !id.is_empty())
    }

    /// Gemini CLI gives every hook of one event the same time.
    pub fn time(&self) -> Option<String> {
        self.timestamp.as_ref().map(Value::to_string)
    }

    /// Whether the reply must also stand under `hookSpecificOutput`. VS Code reads only that key, and Codex rejects a
    /// reply that has it. Of the two, only VS Code sends the time.
    pub fn wants_nested_reply(&self) -> bool {
        self.name() == Some("Stop") && self.timestamp.is_some()
    }

    /// Whether the agent would say so at every stop, once it has been sent back. Gemini CLI sets `stop_hook_active`
    /// to false again as soon as it has used a tool, and some agents send no such field.
    pub fn tells_if_sent_back(&self) -> bool {
        let is_gemini = self.name() == Some("AfterAgent");
        !is_gemini && (self.stop_hook_active.is_some() || self.loop_count.is_some())
    }

    /// Whether the agent was sent back once already, its turn was cancelled or failed, or a subagent is half way
    /// through its work.
    pub fn must_be_let_go(&self) -> bool {
        self.stop_hook_active == Some(true)
            || self.loop_count.is_some_and(|count| count > 0)
            || self.status.as_ref().is_some_and(|status| status != "completed")
            || self.has_running_subagent()
    }

    fn has_running_subagent(&self) -> bool {
        let mut tasks = self.background_tasks.as_array().into_iter().flatten();
        tasks.any(|task| task["type"] == "subagent" && task["status"] == "running")
    }
}
