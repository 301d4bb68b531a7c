//! Sets Codex up as a reviewer.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Preset, user_directory};
use crate::disk::Source;

/// A command that a rules file allows would run outside the sandbox.
const ARGUMENTS: &str = "exec --sandbox read-only --ignore-rules --skip-git-repo-check --ephemeral --color never";
const SETTINGS: &[&str] = &[
    // Otherwise a model that reviews approvals can let a command out of the sandbox.
    "approval_policy=never",
    // These run outside the sandbox.
    "features.hooks=false",
    "features.plugins=false",
    "features.apps=false",
    "notify=[]",
    "web_search=disabled",
    // `AGENTS.md` would be attached even if it is a link out of the project.
    "project_doc_max_bytes=0",
];

pub fn prepare(preset: &mut Preset, root: &Path) {
    preset.add(ARGUMENTS.split(' '));
    for setting in SETTINGS {
        preset.add(["-c", setting]);
    }
    let servers = disabled_servers(root);
    if !servers.is_empty() {
        preset.add(["-c", &format!("mcp_servers={{{}}}", servers.join(","))]);
    }
}

/// Codex has no switch for all MCP servers, so each one that its configuration names is turned off.
fn disabled_servers(root: &Path) -> Vec<String> {
    let mut directories = vec![root.join(".codex"), PathBuf::from("/etc/codex")];
    directories.extend(user_directory("CODEX_HOME", ".codex"));
    let mut transports = BTreeMap::new();
    for directory in directories {
        // Codex loads no server from a file that it cannot read either.
        let Ok(source) = Source::read(directory.join("config.toml")) else {
            continue;
        };
        let Ok(config) = toml::from_str::<Value>(source.text()) else {
            continue;
        };
        for (name, server) in config["mcp_servers"].as_object().into_iter().flatten() {
            // Codex skips the file of a project that is not trusted, and refuses a server with no transport.
            if let Some(key) = ["command", "url"].into_iter().find(|key| server[key].is_string()) {
                transports.insert(name.clone(), key);
            }
        }
    }
    let entry = |(name, key): (String, &str)| format!("{}={{enabled=false,{key}=\"off\"}}", Value::from(name));
    transports.into_iter().map(entry).collect()
}

/// Codex attaches the skill of any `$name`, unless an invisible word joiner parts the two.
pub fn without_attachments(prompt: &str) -> String {
    prompt.replace('$', "$\u{2060}")
}
