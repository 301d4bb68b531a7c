//! The presets, against stand-ins. PATH holds nothing else, so no real agent can be started.

use std::path::Path;

use serde_json::{Value, json};

use super::project;
use crate::support::{Run, Sandbox};

const STAND_IN: &str = r#"#!/bin/sh
[ "$1" != debug ] || { echo '{"mcp": {"notes": {}}, "permission": {"read": {"keys/*": "ask"}}}'; exit; }
seen="${0%/bin/*}/seen/$PLAN_DOCTOR_REVIEWER"
/bin/ls -A > "$seen.files"
printf '%s\n' "$@" > "$seen.arguments"
/usr/bin/env > "$seen.environment"
/bin/cat > "$seen.prompt"
case "$4" in *.toml) /bin/cat "$4" > "$seen.policy" ;; esac
echo "No findings."
"#;

fn review(sandbox: &Sandbox, options: &str) -> Run {
    let mut command = sandbox.command(&format!("review --format json {options}"));
    command
        .env_clear()
        .env("PATH", sandbox.path("bin"))
        .env("HOME", sandbox.path("home"))
        .output()
        .unwrap()
        .into()
}

fn stand_in(agent: &str, model: &str) -> Sandbox {
    let sandbox = project(&[]);
    sandbox
        .mkdir("seen")
        .write_executable(&format!("bin/{agent}"), STAND_IN);
    let run = review(&sandbox, &format!("--agent {agent} {model}"));
    assert_eq!(run.code, 0, "{run:?}");
    sandbox
}

fn seen(sandbox: &Sandbox, what: &str) -> String {
    sandbox.read(&format!("seen/reviewer-elegance.{what}"))
}

#[test]
fn each_preset_passes_exactly_its_arguments() {
    let claude = "-p --output-format text --tools Read,Grep,Glob --permission-mode dontAsk --strict-mcp-config \
                  --setting-sources user --no-session-persistence --settings JSON --model m";
    let codex = "exec --sandbox read-only --ignore-rules --skip-git-repo-check --ephemeral --color never \
                 -c approval_policy=never -c features.hooks=false -c features.plugins=false -c features.apps=false \
                 -c notify=[] -c web_search=disabled -c project_doc_max_bytes=0 --model m -";
    let gemini = "--approval-mode default --policy FILE --allowed-mcp-server-names plan-doctor-allows-none \
                  --extensions none --output-format text --model m";
    let presets = [
        ("claude", claude),
        ("codex", codex),
        ("gemini", gemini),
        ("opencode", "run --pure --agent plan-doctor-reviewer --model m"),
        ("llm", "--no-log --model m"),
        ("ollama", "run m --nowordwrap --hidethinking"),
    ];
    for (agent, arguments) in presets {
        let sandbox = stand_in(agent, "--model m");
        let passed = seen(&sandbox, "arguments");
        let passed = passed.lines().map(|word| match word {
            _ if word.ends_with(".toml") => "FILE",
            _ if word.starts_with('{') => "JSON",
            _ => word,
        });
        assert_eq!(passed.collect::<Vec<_>>(), arguments.split(' ').collect::<Vec<_>>());
        let prompt = sandbox
            .run(&format!("review --print-prompt elegance --agent {agent}"))
            .stdout;
        assert_eq!(seen(&sandbox, "prompt"), prompt);
    }
}

#[test]
fn claude_attaches_nothing_and_keeps_the_projects_rules_against_reading() {
    let sandbox = stand_in("claude", "");
    let rules = json!({"deny": ["Read(/keys/**)", "Bash(rm *)"], "ask": ["Read(*.pem)"], "allow": ["Read(~/**)"]});
    sandbox.write(
        ".claude/settings.local.json",
        json!({"permissions": rules, "hooks": {}}).to_string(),
    );
    review(&sandbox, "--agent claude");
    let settings: Value = serde_json::from_str(seen(&sandbox, "arguments").lines().last().unwrap()).unwrap();
    let denied = ["Read(.env)", "Read(.env.*)", "Read(./keys/**)", "Read(*.pem)"];
    assert_eq!(
        settings,
        json!({"disableAllHooks": true, "permissions": {"deny": denied}})
    );
    assert!(seen(&sandbox, "environment").contains("CLAUDE_CODE_DISABLE_ATTACHMENTS=1\n"));

    let run = review(sandbox.write(".claude/settings.json", "{"), "--agent claude");
    assert_eq!(run.report()["error"], "no_reviewer");
}

#[test]
fn codex_starts_no_mcp_server() {
    let sandbox = stand_in("codex", "");
    sandbox.write(".codex/config.toml", "[mcp_servers.notes]\ncommand = 'serve'\n");
    sandbox.write(
        "home/.codex/config.toml",
        "mcp_servers.'a.b'.url = 'http://localhost'\n",
    );
    review(&sandbox, "--agent codex");
    let disabled = r#"mcp_servers={"a.b"={enabled=false,url="off"},"notes"={enabled=false,command="off"}}"#;
    assert!(seen(&sandbox, "arguments").contains(disabled));
}

#[test]
fn a_plan_cannot_name_a_file_or_a_skill_to_attach() {
    for (agent, sent) in [
        ("gemini", "See \\@.env and $tidy"),
        ("codex", "See @.env and $\u{2060}tidy"),
    ] {
        let sandbox = stand_in(agent, "");
        review(
            sandbox.write("PLAN.md", "See @.env and $tidy"),
            &format!("PLAN.md --agent {agent}"),
        );
        assert!(seen(&sandbox, "prompt").contains(sent), "{agent}");
    }
}

#[test]
fn opencode_is_started_once_first_and_then_only_reads() {
    let environment = seen(&stand_in("opencode", ""), "environment");
    assert!(environment.contains("OPENCODE_DISABLE_PROJECT_CONFIG=1\n"));
    let config = environment
        .lines()
        .find_map(|line| line.strip_prefix("OPENCODE_CONFIG_CONTENT="))
        .unwrap();
    let read = json!({"*": "allow", "*.env": "deny", "*.env.*": "deny", "keys/*": "deny"});
    let permission = json!({"*": "deny", "read": read, "grep": "allow", "glob": "allow", "list": "allow"});
    let meant = json!({
        "agent": {"plan-doctor-reviewer": {"mode": "primary", "permission": permission}},
        "mcp": {"notes": {"enabled": false}}, "share": "disabled", "lsp": false, "snapshot": false,
    });
    assert_eq!(config, meant.to_string());
}

#[test]
fn geminis_policy_denies_writing_and_mcp_tools_and_is_removed_afterwards() {
    let sandbox = stand_in("gemini", "");
    let policy = seen(&sandbox, "policy");
    let denied = [
        "exit_plan_mode",
        "write_file",
        "replace",
        "run_shell_command",
        "web_fetch",
        "mcpName = \"*\"",
    ];
    assert!(denied.iter().all(|tool| policy.contains(tool)) && policy.matches("decision = \"deny\"").count() == 2);
    assert!(!Path::new(seen(&sandbox, "arguments").lines().nth(3).unwrap()).exists());
}

#[test]
fn gemini_keeps_the_users_own_policies() {
    let sandbox = stand_in("gemini", "");
    review(sandbox.mkdir("home/.gemini/policies"), "--agent gemini");
    assert!(seen(&sandbox, "arguments").contains("home/.gemini/policies\n"));
}

#[test]
fn opencode_is_kept_away_from_a_projects_plugins() {
    let files = [
        (".opencode/plugin/hello.js", "", true),
        ("opencode.jsonc", r#"{"plugins": ["./hello.js"]}"#, true),
        ("opencode.json", r#"{"permission": {"read": {"keys/*": "deny"}}}"#, true),
        ("opencode.json", r#"{"theme": "dark"}"#, false),
    ];
    for (path, text, is_kept_away) in files {
        let sandbox = stand_in("opencode", "");
        let run = review(
            sandbox.write(path, text).write("AGENTS.md", "Use tabs."),
            "--agent opencode",
        );
        let signs = [
            seen(&sandbox, "files").is_empty(),
            seen(&sandbox, "prompt").contains("Use tabs."),
            run.stdout.contains("ran outside the project"),
        ];
        assert_eq!((run.code, signs), (0, [is_kept_away; 3]), "{path}");
    }
}

#[test]
fn a_program_that_is_not_on_path_is_an_error() {
    let sandbox = project(&[]);
    let run = review(sandbox.write("bin/codex", "not executable"), "--agent codex");
    assert_eq!((run.code, run.report()["error"].as_str()), (2, Some("no_reviewer")));
}

#[test]
fn a_model_name_cannot_be_an_option() {
    let sandbox = stand_in("llm", "");
    let run = review(&sandbox, "--agent llm --model=--log");
    assert!(
        run.code == 2 && run.stderr.contains("expected the name of a model"),
        "{run:?}"
    );
}
