//! Every case's files, saved as people and Windows save them, give the findings of the clean files.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::Value;

use super::coverage::workflows;
use crate::support::case::Case;
use crate::support::{Sandbox, Snapshot};

/// Rule, severity, path and line.
type Findings = Vec<[Value; 4]>;

struct Project {
    name: String,
    files: Snapshot,
    command: &'static str,
    findings: Findings,
    /// Those that gave a finding.
    workflows: Vec<String>,
}

static PROJECTS: LazyLock<Vec<Project>> = LazyLock::new(|| {
    let cases = Case::all_in("tests/cases")
        .into_iter()
        .map(|case| (case.path.display().to_string(), case.lay(), "check"));
    let demos = ["check", "-C review review spec.json --from reviews"]
        .map(|command| ("fixtures".to_owned(), Sandbox::from_fixture(""), command));
    let projects = cases.chain(demos).map(|(name, sandbox, command)| {
        let files = sandbox.snapshot();
        let report = sandbox.json(command).report();
        let found = report["findings"].as_array().into_iter().flatten();
        let workflows = found
            .filter_map(|finding| Some(finding["workflow"].as_str()?.to_owned()))
            .collect();
        Project {
            name,
            files,
            command,
            findings: findings(&report),
            workflows,
        }
    });
    projects.collect()
});

fn findings(report: &Value) -> Findings {
    let findings = report["findings"].as_array().into_iter().flatten();
    let mut found: Findings = findings
        .map(|finding| ["rule", "severity", "path", "line"].map(|key| finding[key].clone()))
        .collect();
    found.extend(
        report
            .get("error")
            .map(|error| [error.clone(), Value::Null, Value::Null, Value::Null]),
    );
    found
}

/// plan-marshall's own reader refuses a byte-order mark in these, so we name it instead of reading past it.
fn is_marshall_json(path: &str) -> bool {
    path.contains(".plan/") && path.ends_with(".json")
}

fn assert_same_findings(spares: fn(&str) -> bool, save: impl Fn(&str) -> Vec<u8>) {
    let differing = PROJECTS.iter().filter_map(|project| {
        let sandbox = Sandbox::new();
        sandbox.lay(&project.files);
        for (path, bytes) in project.files.iter().filter(|(path, _)| !spares(path)) {
            if let Some(text) = bytes.as_deref().and_then(|bytes| str::from_utf8(bytes).ok()) {
                sandbox.write(path, save(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n")));
            }
        }
        let found = findings(&sandbox.json(project.command).report());
        (found != project.findings).then(|| format!("{}: {found:?}, not {:?}", project.name, project.findings))
    });
    assert_eq!(differing.collect::<Vec<_>>(), [""; 0]);
}

fn utf_16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(unit)
        .collect()
}

#[test]
fn every_workflow_has_a_project_with_a_finding() {
    let covered: BTreeSet<String> = PROJECTS.iter().flat_map(|project| project.workflows.clone()).collect();
    assert_eq!(covered, workflows());
}

#[test]
fn crlf_and_a_bom() {
    assert_same_findings(is_marshall_json, |text| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).into()
    });
}

#[test]
fn utf_16_as_powershell_writes_it() {
    assert_same_findings(is_marshall_json, |text| utf_16(text, u16::to_le_bytes));
}

#[test]
fn trailing_spaces_and_no_final_newline() {
    assert_same_findings(is_marshall_json, |text| text.trim_end().replace('\n', "  \n").into());
}

#[test]
fn a_marshall_file_with_crlf_is_read_and_one_with_a_bom_is_named() {
    let task = ".plan/local/plans/webhook-retries/tasks/TASK-001.json";
    let sandbox = Sandbox::from_fixture("marshall");
    let text = sandbox.read(task);
    let clean = findings(&sandbox.json("check").report());
    sandbox.write(task, text.trim_end().replace('\n', "  \r\n"));
    assert_eq!(findings(&sandbox.json("check").report()), clean);
    for marked in [
        format!("\u{feff}{text}").into_bytes(),
        utf_16(&text, u16::to_le_bytes),
        utf_16(&text, u16::to_be_bytes),
    ] {
        let finding = sandbox
            .write(task, marked)
            .json("check")
            .finding("task_file_unreadable");
        assert!(
            ["byte-order mark", "UTF-16"]
                .iter()
                .any(|cause| finding["message"].as_str().unwrap().contains(cause)),
            "{finding}"
        );
    }
}

#[test]
fn a_project_in_a_directory_named_in_other_scripts() {
    const PLACE: &str = "Проект é 計画";
    let clean = Sandbox::from_fixture("");
    let moved = Sandbox::new();
    moved.lay(
        &clean
            .snapshot()
            .into_iter()
            .map(|(path, bytes)| (format!("{PLACE}/{path}"), bytes))
            .collect(),
    );
    let mut expected = findings(&clean.json("check").report());
    expected
        .iter_mut()
        .for_each(|[_, _, path, _]| *path = format!("{PLACE}/{}", path.as_str().unwrap()).into());
    assert!(!expected.is_empty());
    assert_eq!(findings(&moved.json("check").report()), expected);
}
