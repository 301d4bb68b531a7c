//! Sets Gemini CLI up as a reviewer.

use std::fs;

use anyhow::Context;

use super::{Preset, user_directory};
use crate::report::Failure;

/// Plan mode is denied too: with no terminal, leaving it approves every tool. The second rule outranks the trust that
/// settings can give an MCP server.
const POLICY: &str = r#"[[rule]]
toolName = [
  "enter_plan_mode", "exit_plan_mode", "write_file", "replace", "run_shell_command", "save_memory", "web_fetch",
  "google_web_search",
]
decision = "deny"
priority = 999

[[rule]]
toolName = "*"
mcpName = "*"
decision = "deny"
priority = 999
"#;

pub fn prepare(preset: &mut Preset) -> Result<(), Failure> {
    let policy = preset.scratch.path().join("policy.toml");
    fs::write(&policy, POLICY).context("cannot write Gemini's policy file")?;
    preset.add(["--approval-mode", "default", "--policy"]);
    preset.add([policy]);
    // `--policy` replaces the user's own policies, which may keep files from the model.
    if let Some(users_policies) = user_directory("GEMINI_CLI_HOME", "").map(|home| home.join(".gemini/policies"))
        && users_policies.is_dir()
    {
        preset.add(["--policy".into(), users_policies]);
    }
    preset.add(["--allowed-mcp-server-names", "plan-doctor-allows-none"]);
    preset.add(["--extensions", "none"]);
    preset.add(["--output-format", "text"]);
    Ok(())
}

/// Gemini CLI attaches the file of any `@path`, unless a backslash stands before it.
pub fn without_attachments(prompt: String) -> String {
    if !prompt.contains('@') {
        return prompt;
    }
    prompt.replace('@', "\\@") + "\nA backslash was put before each at sign above. It is no part of the text.\n"
}
