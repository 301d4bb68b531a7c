//! Knows the tools that write git's hooks anew from a file of their own, and so erase whatever is added to a hook.

use std::path::{Path, PathBuf};

use super::hook_script::{HOOK_NAMES, runs_check};
use crate::disk::{Project, Source};

/// Text that the user must add to a file which `init` leaves alone.
pub struct HandEdit {
    pub path: String,
    /// This says why and where, and introduces the text.
    pub request: String,
    pub text: String,
}

/// What is known of one tool.
struct ManagerInfo {
    name: &'static str,
    /// Its configuration is at one of these paths, without their extension.
    stems: &'static [&'static str],
    /// Every hook that it writes holds this.
    signature: &'static str,
    install: &'static str,
    placement: &'static str,
    /// `COMMAND` stands for our command.
    entry: &'static str,
}

static MANAGERS: [ManagerInfo; 2] = [
    ManagerInfo {
        name: "Lefthook",
        stems: &["lefthook", ".lefthook", ".config/lefthook"],
        signature: "call_lefthook",
        install: "lefthook install",
        placement: "Add these settings, each under its key if the file has that already",
        entry: "pre-commit:\n  jobs:\n    - name: plan-doctor\n      run: COMMAND\n\
                pre-merge-commit:\n  jobs:\n    - name: plan-doctor\n      run: COMMAND",
    },
    ManagerInfo {
        name: "pre-commit",
        stems: &[".pre-commit-config"],
        signature: "hook-impl",
        install: "pre-commit install -t pre-commit -t pre-merge-commit",
        placement: "Add this to the list `repos`, indented as its other entries are",
        entry: "- repo: local\n  hooks:\n    - id: plan-doctor\n      name: plan-doctor\n      entry: COMMAND\n      \
                language: system\n      pass_filenames: false\n      always_run: true\n      \
                stages: [pre-commit, pre-merge-commit]",
    },
];

/// A tool that manages the hooks of this project, and its configuration.
pub struct HookManager {
    info: &'static ManagerInfo,
    configuration: PathBuf,
}

impl HookManager {
    /// Of several that are configured, this prefers the one that has written the hook in the directory `hooks`.
    pub fn find(top_level: &Path, hooks: &Path) -> Option<Self> {
        let mut configured = Vec::new();
        for info in &MANAGERS {
            for stem in info.stems {
                for extension in ["yml", "yaml", "toml", "json", "jsonc"] {
                    let configuration = top_level.join(format!("{stem}.{extension}"));
                    if configuration.is_file() {
                        configured.push(Self { info, configuration });
                    }
                }
            }
        }
        let installed = configured
            .iter()
            .position(|manager| manager.has_written(hooks, HOOK_NAMES[0]));
        configured.into_iter().nth(installed.unwrap_or(0))
    }

    /// Returns what its configuration lacks, if that does not run the check.
    pub fn edit(&self, command: &str, project: &Project) -> Option<HandEdit> {
        if Source::read(&self.configuration).is_ok_and(|source| runs_check(&without_other_hooks(source.text()))) {
            return None;
        }
        let ManagerInfo { name, placement, .. } = self.info;
        let path = project.relative(&self.configuration);
        let is_yaml = path.ends_with(".yml") || path.ends_with(".yaml");
        let form = if is_yaml { "" } else { " (they are shown as YAML)" };
        Some(HandEdit {
            request: format!("No git hook was added, since {name} writes the hooks from {path}. {placement}{form}:"),
            path,
            text: self.info.entry.replace("COMMAND", command),
        })
    }

    /// Returns what the user must run, if a hook that we need is not installed.
    pub fn install_step(&self, hooks: &Path) -> Option<String> {
        let missing = HOOK_NAMES.into_iter().find(|name| !self.has_written(hooks, name))?;
        let ManagerInfo { name, install, .. } = self.info;
        Some(format!(
            "Git has no {missing} hook of {name}'s until its configuration has one and you run `{install}`."
        ))
    }

    fn has_written(&self, hooks: &Path, name: &str) -> bool {
        Source::read(hooks.join(name)).is_ok_and(|source| source.text().contains(self.info.signature))
    }
}

/// Leaves out what Lefthook's YAML has under hooks such as `pre-push`, since a check there stops no commit.
fn without_other_hooks(configuration: &str) -> String {
    let mut kept = String::new();
    let mut is_other_hook = false;
    for line in configuration.split_inclusive('\n') {
        if line.starts_with(char::is_alphabetic) {
            is_other_hook = line.starts_with("post-") || (line.starts_with("pre-") && !line.starts_with(HOOK_NAMES[0]));
        }
        if !is_other_hook {
            kept += line;
        }
    }
    kept
}
