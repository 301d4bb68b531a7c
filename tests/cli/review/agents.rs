//! The presets, against stand-ins. PATH holds nothing else, so no real agent can be started.

use std::path::Path;

use super::project;
use crate::support::{Run, Sandbox};

const STAND_IN: &str = r#"#!/bin/sh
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
    command.env_clear().env("PATH", sandbox.path("bin")).output().unwrap().into()
}

fn stand_in(agent: &str, model: &str) -> Sandbox {
    let sandbox = project(&[]);
    sandbox.mkdir("seen").write_executable(&format!("bin/{agent}"), STAND_IN);
    let run = review(&sandbox, &format!("--agent {agent} {model}"));
    assert_eq!(run.code, 0, "{run:?}");
    sandbox
}

fn seen(sandbox: &Sandbox, what: &str) -> String {
    sandbox.read(&format!("seen/reviewer-elegance.{what}"))
}

#[test]
fn each_preset_passes_exactly_its_arguments_and_environment() {
    let claude = "-p --output-format text --tools Read,Grep,Glob --permission-mode dontAsk --strict-mcp-config \
                  --setting-sources user --no-session-persistence --model m";
    let permission = concat!(
        r#"OPENCODE_PERMISSION={"*":"deny","edit":"deny","bash":"deny","task":"deny","webfetch":"deny","#,
        r#""read":{"*":"allow","*.env":"deny","*.env.*":"deny"},"grep":"allow","glob":"allow","list":"allow"}"#
    );
    let presets = [
        ("claude", claude, None),
        (
            "codex",
            "exec --sandbox read-only --ignore-rules --skip-git-repo-check --ephemeral --color never --model m -",
            None,
        ),
        ("gemini", "--approval-mode default --policy FILE --output-format text --model m", None),
        ("opencode", "run --pure --model m", Some(["OPENCODE_DISABLE_PROJECT_CONFIG=1", permission])),
        ("llm", "--no-log --model m", None),
        ("ollama", "run m --nowordwrap --hidethinking", None),
    ];
    for (agent, arguments, variables) in presets {
        let without_model = Some(("", arguments.replace(" --model m", ""))).filter(|_| agent != "ollama");
        for (model, arguments) in without_model.into_iter().chain([("--model m", arguments.to_owned())]) {
            let sandbox = stand_in(agent, model);
            let passed = seen(&sandbox, "arguments");
            let passed: Vec<_> =
                passed.lines().map(|word| if word.ends_with(".toml") { "FILE" } else { word }).collect();
            assert_eq!(passed, arguments.split(' ').collect::<Vec<_>>());

            let environment = seen(&sandbox, "environment");
            let of_shell = ["PATH=", "PWD=", "OLDPWD=", "SHLVL=", "_=", "__CF"];
            let mut added: Vec<_> =
                environment.lines().filter(|line| !of_shell.iter().any(|name| line.starts_with(name))).collect();
            added.sort_unstable();
            assert_eq!(
                added,
                variables.into_iter().flatten().chain(["PLAN_DOCTOR_REVIEWER=reviewer-elegance"]).collect::<Vec<_>>()
            );
            assert_eq!(
                seen(&sandbox, "prompt"),
                sandbox.run(&format!("review --print-prompt elegance --agent {agent}")).stdout
            );
        }
    }
}

#[test]
fn geminis_policy_denies_writing_and_mcp_tools_and_is_removed_afterwards() {
    let sandbox = stand_in("gemini", "");
    let policy = "[[rule]]\ntoolName = [\"enter_plan_mode\", \"exit_plan_mode\", \"write_file\", \"replace\", \
                  \"run_shell_command\"]\ndecision = \"deny\"\npriority = 999\n\n\
                  [[rule]]\ntoolName = \"*\"\nmcpName = \"*\"\ndecision = \"deny\"\npriority = 999\n";
    assert_eq!(seen(&sandbox, "policy"), policy);
    assert!(!Path::new(seen(&sandbox, "arguments").lines().nth(3).unwrap()).exists());
}

#[test]
fn opencode_is_kept_away_from_a_projects_plugins() {
    let files = [
        (".opencode/plugin/hello.js", "", true),
        ("opencode.jsonc", r#"{"plugins": ["./hello.js"]}"#, true),
        ("opencode.json", r#"{"theme": "dark"}"#, false),
    ];
    for (path, text, is_kept_away) in files {
        let sandbox = stand_in("opencode", "");
        let run = review(sandbox.write(path, text).write("AGENTS.md", "Use tabs."), "--agent opencode");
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
    assert!(run.code == 2 && run.stderr.contains("expected the name of a model"), "{run:?}");
}
