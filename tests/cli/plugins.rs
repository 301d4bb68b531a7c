//! The plugin and the extensions in `packaging/`. `packaging/trials` installs them in the real clients.

use std::fs;

use serde_json::Value;

use crate::support::{Sandbox, repository};

/// Each agent, the file that `init` writes for it, and the folder of its plugin.
const AGENTS: [(&str, &str, &str); 3] = [
    ("claude", ".claude/settings.json", "plugin"),
    ("codex", ".codex/hooks.json", "plugin"),
    ("gemini", ".gemini/settings.json", "gemini"),
];

fn packaged(path: &str) -> String {
    fs::read_to_string(repository().join("packaging").join(path)).unwrap()
}

fn packaged_json(path: &str) -> Value {
    serde_json::from_str(&packaged(path)).unwrap()
}

#[test]
fn each_has_the_crates_version() {
    let version = env!("CARGO_PKG_VERSION");
    assert_eq!(packaged_json("plugin/.claude-plugin/plugin.json")["version"], version);
    assert_eq!(packaged_json("gemini/gemini-extension.json")["version"], version);
    let spec_kit: Value = serde_saphyr::from_str(&packaged("spec-kit/extension.yml")).unwrap();
    assert_eq!(spec_kit["extension"]["version"], version);
}

#[test]
fn each_has_the_hooks_that_init_writes() {
    for (agent, settings, folder) in AGENTS {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("init --agent {agent} --yes"));
        let written: Value = serde_json::from_str(&sandbox.read(settings)).unwrap();

        let mut plugin = packaged_json(&format!("{folder}/hooks/hooks.json"));
        for groups in plugin["hooks"].as_object_mut().unwrap().values_mut() {
            let command = &mut groups[0]["hooks"][0]["command"];
            let (_, launched) = command.as_str().unwrap().split_once("/hooks/if-installed\" ").unwrap();
            *command = launched.into();
        }
        assert_eq!(plugin, written, "{agent}");
    }
}

/// A client copies only the plugin's own folder, so these files cannot be shared.
#[test]
fn gemini_has_the_plugins_skill_and_launcher() {
    for path in ["skills/plan-doctor/SKILL.md", "hooks/if-installed"] {
        assert_eq!(packaged(&format!("gemini/{path}")), packaged(&format!("plugin/{path}")));
    }
}

#[test]
fn each_command_that_a_prompt_gives_is_understood() {
    let command = regex::Regex::new("`plan-doctor ([^`]*)`").unwrap();
    for prompt in ["plugin/skills/plan-doctor/SKILL.md", "spec-kit/commands/check.md"] {
        let text = packaged(prompt);
        assert!(command.is_match(&text), "{prompt}");
        for found in command.captures_iter(&text) {
            let run = Sandbox::new().run(&format!("{} --help", &found[1]));
            assert_eq!(run.code, 0, "{prompt}: {run:?}");
        }
    }
}

#[cfg(unix)]
mod hooks {
    use super::*;
    use crate::support::{Run, executable};

    const SYSTEM_PROGRAMS: [&str; 5] = ["cat", "grep", "mkdir", "rm", "touch"];

    /// Runs a plugin's hook as its client does. The PATH has only what the launcher needs, and our binary if asked.
    fn run_hook(sandbox: &Sandbox, folder: &str, is_installed: bool) -> Run {
        let bin = tempfile::tempdir().unwrap();
        for program in SYSTEM_PROGRAMS {
            std::os::unix::fs::symlink(which::which(program).unwrap(), bin.path().join(program)).unwrap();
        }
        if is_installed {
            std::os::unix::fs::symlink(executable(), bin.path().join("plan-doctor")).unwrap();
        }
        let hooks = packaged_json(&format!("{folder}/hooks/hooks.json"));
        let command = hooks["hooks"]["SessionStart"][0]["hooks"][0]["command"]
            .as_str()
            .unwrap();
        let root = repository().join("packaging").join(folder);
        let mut shell = sandbox.program("/bin/sh");
        shell.env("PATH", bin.path()).env("HOME", sandbox.cache());
        shell.env("CLAUDE_PLUGIN_ROOT", &root).env("extensionPath", &root);
        shell.env_remove("CLAUDE_PROJECT_DIR");
        let run = Run::from(shell.args(["-c", command]).output().unwrap());
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{folder}");
        run
    }

    #[test]
    fn a_missing_binary_is_said_once_each_time_that_it_goes() {
        for folder in ["plugin", "gemini"] {
            let sandbox = Sandbox::new();
            for _ in 0..2 {
                let reply = run_hook(&sandbox, folder, false).report();
                assert!(reply["systemMessage"].as_str().unwrap().contains("cargo install"));
                assert_eq!(reply.get("decision"), None);
                assert_eq!(run_hook(&sandbox, folder, false).stdout, "");
                assert_eq!(run_hook(&sandbox, folder, true).stdout, "");
            }
        }
    }

    /// A second hook would reset the count of replies in a row, which alone frees Gemini CLI from a loop.
    #[test]
    fn geminis_extension_yields_to_the_projects_own_hook() {
        let with_extension = Sandbox::from_fixture("planning");
        assert_eq!(run_hook(&with_extension, "gemini", true).report()["decision"], "block");

        let with_both = Sandbox::from_fixture("planning");
        with_both.run("init --agent gemini --yes");
        assert_eq!(run_hook(&with_both, "gemini", true).stdout, "");
    }
}
