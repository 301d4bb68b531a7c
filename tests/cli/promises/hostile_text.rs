//! Whatever a title or a path holds, it stays text in every format.

use proptest::prelude::*;
use serde_json::Value;

use crate::support::{Sandbox, seeded};

fn hostile() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\r",
        "\t",
        " ",
        "\x1b[2J",
        "\x07",
        "\u{9b}",
        "\u{202e}",
        "\u{2028}",
        "::error::",
        "\n::stop-commands::",
        "##[",
        "##[error]",
        "%0A",
        "%",
        ",",
        ":",
        "\"",
        "\\",
        "|",
        "`",
        "'",
        "$(touch x)",
        "[a](b)",
        "{",
        "}",
        "- ",
        "#",
        "é",
        "計",
        "x",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..8).prop_map(|pieces| pieces.concat())
}

/// Each workflow gets a finding whose path, message or source line holds the text.
fn project(place: &str, title: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let line = title.replace(['\n', '\r'], " ");
    sandbox.write(
        &format!("d{place}/backlog/0001-{place}.md"),
        format!("# {line}\n\n**Status:** {line}\n"),
    );
    sandbox.write(
        &format!("d{place}/backlog/STATUS.md"),
        format!("## Open\n\n{line}\n\n| ID | Title |\n|---|---|\n| 0002 | {line} |\n"),
    );
    sandbox.write(
        &format!("d{place}/.planning/ROADMAP.md"),
        format!("- [x] Phase 1: {line}\n"),
    );
    sandbox.write(&format!("d{place}/.planning/STATE.md"), format!("Phase: 9 {line}\n"));
    sandbox.mkdir(&format!("d{place}/.planning/phases/04-{place}"));
    sandbox.write(
        &format!("d{place}/sprint-status.yaml"),
        format!("development_status:\n  1-1: done {line}\n"),
    );
    sandbox.write(
        &format!("d{place}/1-1-{place}.md"),
        format!("# Story 1.1\n\nStatus: draft {line}\n"),
    );
    sandbox.write(
        &format!("d{place}/openspec/changes/c{place}/specs/s{place}/spec.md"),
        format!("## MODIFIED Requirements\n### Requirement: A {line}\n"),
    );
    let task = serde_json::json!({"title": format!("2099-01-01-00-001 {title}")});
    sandbox.write(
        &format!("d{place}/.plan/local/plans/one/tasks/TASK-{place}.json"),
        task.to_string(),
    );
    sandbox
}

fn drives_terminal(output: &str) -> bool {
    output
        .chars()
        .any(|c| (c.is_control() && c != '\n' && c != '\t') || "\u{202e}\u{2028}".contains(c))
}

/// `::: ` is our own mark before a second location, and names no command.
fn workflow_commands(output: &str) -> usize {
    let is_command = |line: &&str| line.starts_with("::") && !line.starts_with("::: ");
    output.lines().map(str::trim_start).filter(is_command).count() + output.matches("##[").count()
}

fn column(findings: &Value, key: &str) -> Vec<Value> {
    findings
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| finding[key].clone())
        .collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn in_every_format(place in hostile(), title in hostile()) {
        let sandbox = project(&place, &title);
        let json = sandbox.json("check");
        let findings = &json.report()["findings"];
        let count = json.findings().len();
        let is_exact = |path: &Value| path.as_str().unwrap().starts_with(&format!("d{place}/"));
        prop_assert!(count >= 5 && column(findings, "path").iter().all(is_exact));

        let formats = ["check --verbose", "board --diff", "check --format toon", "check --format sarif", "check --format agent-hook"];
        let [text, diff, toon, sarif, hook] = formats.map(|arguments| sandbox.run(arguments));
        for run in [&json, &text, &diff, &toon, &sarif, &hook] {
            let printed = format!("{}{}", run.stdout, run.stderr);
            prop_assert!(run.code < 2 && !drives_terminal(&printed) && workflow_commands(&printed) == 0, "{:?}", run);
        }
        let decoded: Value = toon_format::decode_strict(&toon.stdout).unwrap();
        for key in ["path", "message", "fix"] {
            prop_assert_eq!(column(&decoded["findings"], key), column(findings, key));
        }
        prop_assert_eq!(sarif.report()["runs"][0]["results"].as_array().unwrap().len(), count);
        prop_assert!(hook.report()["reason"].as_str().unwrap().lines().count() <= 7);

        let github = sandbox.run("check --format github").stdout;
        prop_assert!(!drives_terminal(&github) && workflow_commands(&github) == count, "{}", github);
        prop_assert_eq!(github.lines().count(), count + 1);

        // Colour is ours alone: with it stripped, the same text is left.
        let coloured = sandbox.run("check --verbose --color always").stdout;
        prop_assert_eq!(regex::Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(&coloured, ""), text.stdout);
    }
}
