use std::process::Stdio;

use serde_json::Value;

use super::add_unlisted_ticket;
use crate::support::{Run, Sandbox};

const COMMANDS: [&str; 7] = [
    "check",
    "-C planning health",
    "-C planning fix --dry-run",
    "-C planning migrate --dry-run --profile kata",
    "board",
    "-C marshall scan --all --no-emit",
    "-C review review spec.json --from reviews",
];

fn text(value: &Value) -> &str {
    value
        .as_str()
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| panic!("not a text: {value}"))
}

#[test]
fn every_command_gives_the_same_findings_and_exit_in_every_format() {
    let sandbox = Sandbox::from_fixture("");
    for command in COMMANDS {
        let json = sandbox.json(command);
        let count = json.findings().len();
        let [toon, sarif, github, plain] =
            ["toon", "sarif", "github", "text"].map(|format| sandbox.run(&format!("{command} --format {format}")));
        assert!(
            [&toon, &sarif, &github, &plain].iter().all(|run| run.code == json.code),
            "{command}"
        );
        let decoded: Value = toon_format::decode_strict(&toon.stdout).unwrap();
        assert_eq!(decoded["findings"].as_array().unwrap().len(), count, "{command}");
        assert_eq!(
            sarif.report()["runs"][0]["results"].as_array().unwrap().len(),
            count,
            "{command}"
        );
        assert_eq!(
            github.stdout.lines().filter(|line| line.starts_with("::")).count(),
            count,
            "{command}"
        );
    }
}

#[test]
fn sarif_has_what_code_scanning_requires() {
    let sandbox = Sandbox::from_fixture("");
    add_unlisted_ticket(&sandbox, "café 1/backlog", "0001-login");
    sandbox.mkdir("lone/.planning").mkdir("old/.plan/local/worktrees/gone");
    let log = sandbox.commit("start").run("check --format sarif").report();
    let rules = log["runs"][0]["tool"]["driver"]["rules"].as_array().unwrap();
    for rule in rules {
        assert!(
            ["shortDescription", "fullDescription"]
                .iter()
                .all(|key| text(&rule[key]["text"]).chars().count() <= 1024)
        );
        assert!(text(&rule["help"]["text"]).contains("Good:"));
    }
    let mut fingerprints = std::collections::HashSet::new();
    for result in log["runs"][0]["results"].as_array().unwrap() {
        assert_eq!(
            rules[result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
        assert!(["error", "warning", "note"].contains(&text(&result["level"])));
        assert!(fingerprints.insert(text(&result["partialFingerprints"]["planDoctorIdentity/v1"])));
        let place = &result["locations"][0]["physicalLocation"];
        let path = text(&place["artifactLocation"]["uri"]).replace("caf%C3%A9%201", "café 1");
        assert!(
            text(&place["artifactLocation"]["uri"]).is_ascii() && sandbox.path(&path).is_file(),
            "{result}"
        );
        let region = |key: &str| place["region"][key].as_u64().unwrap();
        assert!(region("startLine") >= 1 && region("endLine") >= 1 && region("endColumn") > region("startColumn"));
    }
    assert!(fingerprints.len() > 3);
}

#[test]
fn sarif_doubles_braces_and_says_how_columns_are_counted() {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    let log = sandbox
        .write("backlog/0001-login.md", "Status: {0} or so\n")
        .run("check --format sarif")
        .report();
    let run = &log["runs"][0];
    assert_eq!(run["columnKind"], "utf16CodeUnits");
    assert!(run["results"].to_string().contains("{{0}} or so"), "{run}");
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        let single = text(&rule["help"]["text"]).replace("{{", "").replace("}}", "");
        assert!(!single.contains(['{', '}']), "{rule}");
    }
}

#[test]
fn sarif_of_a_run_that_failed_closes_no_alert() {
    let run = Sandbox::new().run("check --format sarif");
    let sarif = &run.report()["runs"][0];
    assert_eq!(
        (
            run.code,
            &sarif["invocations"][0]["executionSuccessful"],
            sarif.get("results")
        ),
        (2, &false.into(), None)
    );
}

#[cfg(unix)]
#[test]
fn annotations_are_escaped_and_the_worst_come_first() {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "a,b: 100%/backlog", "0001-login");
    sandbox.write("z/.flywheel/plugin/active.json", "{}");
    let output = sandbox.run("check --format github").stdout;
    let lines: Vec<&str> = output.lines().collect();
    assert!(
        lines[0].starts_with("::error file=z/.flywheel/plugin/active.json"),
        "{output}"
    );
    assert!(
        lines[1].starts_with("::warning file=a%2Cb%3A 100%25/backlog/0001-login.md,"),
        "{output}"
    );
    assert!(
        lines[1].contains("title=unlisted_ticket::") && lines[1].contains("%0Afix: "),
        "{output}"
    );
}

#[test]
fn colour_follows_the_flag_and_is_off_in_a_pipe() {
    let sandbox = Sandbox::from_fixture("board");
    let is_coloured = |arguments| sandbox.run(arguments).stdout.contains('\x1b');
    assert!(is_coloured("--color always") && is_coloured("check --color=always"));
    assert!(!is_coloured("check") && !is_coloured("check --color always --format json"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::from_fixture("board");
    for arguments in ["check", "check --format json", "explain", "completions bash", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(
            sandbox
                .std_command(arguments)
                .stdout(writer)
                .stderr(Stdio::piped())
                .output()
                .unwrap(),
        );
        assert_eq!(
            (run.code, run.stderr.as_str()),
            (sandbox.run(arguments).code, ""),
            "{arguments}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_that_cannot_be_written_is_no_pass() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let run = Run::from(
        Sandbox::from_fixture("board")
            .std_command("check --fail-on never")
            .stdout(full)
            .output()
            .unwrap(),
    );
    assert!(
        run.code == 2 && run.stderr.contains("cannot write the report"),
        "{run:?}"
    );
}

#[test]
fn usage_errors_exit_2_with_text_on_stderr() {
    for arguments in [
        "--nonsense",
        "check --fail-on fatal",
        "check --write-baseline --base main",
        "-C missing",
    ] {
        let run = Sandbox::new().run(arguments);
        assert!(
            run.code == 2 && run.stdout.is_empty() && run.stderr.starts_with("error"),
            "{arguments}: {run:?}"
        );
    }
}

#[test]
fn sarif_stops_at_githubs_limit_and_says_so() {
    let sandbox = Sandbox::new();
    let task = serde_json::json!({"title": "2099-01-01-00-001 ".repeat(25_001)});
    let log = sandbox
        .write(".plan/local/plans/one/tasks/TASK-001.json", task.to_string())
        .run("check --format sarif")
        .stdout;
    assert_eq!(log.matches("\"ruleId\"").count(), 25_000);
    assert!(log.contains("only the worst 25000 of 25002 findings"));
}

#[test]
fn info_takes_one_line_unless_verbose() {
    let sandbox = Sandbox::new();
    super::add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    sandbox.write("plan-doctor.toml", "[rules]\nunlisted_ticket = \"info\"\n");
    let brief = sandbox.run("check").stdout;
    assert!(
        brief
            .lines()
            .any(|line| line.starts_with("info[unlisted_ticket]") && line.contains("backlog/0001-login.md"))
    );
    assert!(!brief.contains("fix:") && sandbox.run("-v check -v").stdout.contains("fix:"));
}
