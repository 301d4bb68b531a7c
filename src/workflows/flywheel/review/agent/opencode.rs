//! Sets opencode up as a reviewer.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde_json::{Value, json};

use super::Preset;
use crate::disk::Source;
use crate::process::{self, Ending};
use crate::report::Failure;

const AGENT: &str = "plan-doctor-reviewer";
const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
/// A configuration with one of these may load plugins or limit reading. JSON can spell a key with escapes.
const UNSAFE_TEXTS: [&str; 3] = ["plugin", "\"read\"", "\\u"];
const START_TIMEOUT: Duration = Duration::from_secs(120);

pub fn prepare(preset: &mut Preset) -> Result<(), Failure> {
    preset.set("OPENCODE_DISABLE_PROJECT_CONFIG", "1");
    let user_config = users_config(preset)?;
    // An agent's permissions come last, so nothing that the user allows outranks them.
    let mut permission = json!({
        "*": "deny",
        "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny"},
        "grep": "allow",
        "glob": "allow",
        "list": "allow",
    });
    for (pattern, action) in user_config["permission"]["read"].as_object().into_iter().flatten() {
        if action != "allow" {
            permission["read"][pattern] = "deny".into();
        }
    }

    // These hold for any agent, should opencode fall back on its default one.
    preset.set(
        "OPENCODE_PERMISSION",
        r#"{"*":"deny","edit":"deny","bash":"deny","task":"deny","webfetch":"deny"}"#,
    );

    let given = std::env::var(CONFIG_VARIABLE).unwrap_or_default();
    let mut config = Value::Object(serde_json::from_str(&given).unwrap_or_default());
    config["agent"] = json!({AGENT: {"mode": "primary", "permission": permission}});
    config["mcp"] = json!({});
    for (name, _) in user_config["mcp"].as_object().into_iter().flatten() {
        config["mcp"][name] = json!({"enabled": false});
    }
    config["share"] = "disabled".into();
    // Reading a file would start a language server, which may build the project.
    config["lsp"] = false.into();
    config["snapshot"] = false.into();
    preset.set(CONFIG_VARIABLE, config.to_string());
    preset.add(["run", "--pure", "--agent", AGENT]);
    Ok(())
}

/// This first run also makes opencode's database, for which six at once would race.
fn users_config(preset: &Preset) -> Result<Value, Failure> {
    let mut command = Command::new(&preset.program);
    command.args(["debug", "config", "--pure"]);
    command.envs(preset.variables.iter().cloned());
    command.current_dir(preset.scratch.path());
    command.env("PWD", preset.scratch.path());
    command.env(process::REVIEWER_VARIABLE, "setup");
    match process::run(command, Vec::new().into(), START_TIMEOUT) {
        Ok(finished) if finished.ending == Ending::Interrupted => {
            Err(Failure::new("interrupted", "the review was interrupted"))
        }
        Ok(finished) => Ok(serde_json::from_slice(&finished.stdout).unwrap_or_default()),
        // The reviewers will fail in the same way, and say why.
        Err(_) => Ok(Value::Null),
    }
}

/// opencode has a second loader of a project's plugins, which heeds neither `--pure` nor any variable. And since the
/// project's configuration is not loaded, its rules against reading would not hold.
pub fn is_unsafe_in(root: &Path) -> bool {
    let home = root.join(".opencode");
    if home.join("plugin").exists() || home.join("plugins").exists() {
        return true;
    }
    for directory in [root, &home] {
        for name in ["opencode.json", "opencode.jsonc"] {
            let config = directory.join(name);

            let is_unsafe = match Source::read(&config) {
                Ok(source) => UNSAFE_TEXTS.iter().any(|text| source.text().contains(text)),
                Err(_) => config.exists(),
            };
            if is_unsafe {
                return true;
            }
        }
    }
    false
}
