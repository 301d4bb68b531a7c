//! Sets Claude Code up as a reviewer.

use std::path::Path;

use serde_json::{Value, json};

use super::Preset;
use crate::disk::{Project, ReadError, Source};
use crate::report::Failure;

/// `-p` skips the trust dialog, so the project's settings, which can run commands, are not loaded.
const ARGUMENTS: &str = "-p --output-format text --tools Read,Grep,Glob --permission-mode dontAsk --strict-mcp-config \
    --setting-sources user --no-session-persistence";

pub fn prepare(preset: &mut Preset, project: &Project) -> Result<(), Failure> {
    let mut denied = vec!["Read(.env)".to_owned(), "Read(.env.*)".to_owned()];
    let root = project.root();
    for directory in project.upward().filter(|directory| directory.starts_with(root)) {
        for name in ["settings.json", "settings.local.json"] {
            let rules = restrictions(&directory.join(".claude").join(name), project)?;
            denied.extend(rules.iter().map(|rule| from_root(rule, &project.relative(directory))));
        }
    }
    let settings = json!({"disableAllHooks": true, "permissions": {"deny": denied}});
    preset.add(ARGUMENTS.split(' '));
    preset.add(["--settings", &settings.to_string()]);
    // Without this, `@~/notes.txt` in a plan sends that file to the model.
    preset.set("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    Ok(())
}

/// The project's rules against reading still hold. Nobody can be asked, so an `ask` rule denies too.
fn restrictions(path: &Path, project: &Project) -> Result<Vec<String>, Failure> {
    let unreadable = |cause: String| {
        let name = project.relative(path);
        let message = format!("cannot tell which files {name} keeps from Claude: {cause}");
        Failure::new("no_reviewer", message)
    };
    let source = match Source::read(path) {
        Ok(source) if source.is_blank() => return Ok(Vec::new()),
        Ok(source) => source,
        Err(ReadError::NotFound) => return Ok(Vec::new()),
        Err(cause) => return Err(unreadable(cause.to_string())),
    };
    let settings: Value = serde_json::from_str(source.text()).map_err(|cause| unreadable(cause.to_string()))?;
    let mut rules = Vec::new();
    for kind in ["deny", "ask"] {
        for rule in settings["permissions"][kind].as_array().into_iter().flatten() {
            let rule = rule.as_str().unwrap_or_default();
            if ["Read", "Grep", "Glob", "*"].iter().any(|tool| rule.starts_with(tool)) {
                rules.push(rule.to_owned());
            }
        }
    }
    Ok(rules)
}

/// A rule's path starts at the `directory` whose settings have it, and the reviewer runs in the root.
fn from_root(rule: &str, directory: &str) -> String {
    let Some((tool, path)) = rule.split_once('(') else {
        return rule.to_owned();
    };
    let is_anywhere = path.starts_with("//") || path.starts_with('~') || !path.contains('/');
    if is_anywhere {
        return rule.to_owned();
    }
    let path = path.trim_start_matches("./").trim_start_matches('/');
    if directory == "." {
        format!("{tool}(./{path}")
    } else {
        format!("{tool}(./{directory}/{path}")
    }
}
