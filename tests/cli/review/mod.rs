#[cfg(unix)]
mod agents;
mod blockers;
#[cfg(unix)]
mod judge;
#[cfg(unix)]
mod keeping;
mod locations;
#[cfg(unix)]
mod other_plan;
mod plugins;
#[cfg(unix)]
mod processes;
mod prompts;
mod prose;
#[cfg(unix)]
mod retry;
mod session;
mod summary;
mod synthesis;
mod unplaced;

use serde_json::{Value, json};

use crate::support::Sandbox;

const REVIEWERS: [&str; 6] = [
    "architecture",
    "code-quality",
    "patterns",
    "performance",
    "data-integrity",
    "elegance",
];
const SPEC: &str = ".flywheel/plugin/sessions/loans-2026-05-02/spec.json";
const FINDINGS: &str = ".flywheel/plugin/sessions/loans-2026-05-02/review.findings.json";
const ACTIVE: &str = ".flywheel/plugin/active.json";

/// An active session with the demo's plan. `in/` has these answers, in reviewer order, and "No findings." for the rest.
fn project(answers: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(ACTIVE, r#"{"schema_version": 1, "session_id": "loans-2026-05-02"}"#);
    sandbox.write(SPEC, include_str!("../../../fixtures/review/spec.json"));
    for (at, reviewer) in REVIEWERS.iter().enumerate() {
        sandbox.write(
            &format!("in/reviewer-{reviewer}.md"),
            answers.get(at).unwrap_or(&"No findings."),
        );
    }
    sandbox
}

/// A whole finding, whose words no finding with another title shares.
fn finding(title: &str, priority: &str, location: &str) -> String {
    format!(
        "Finding: {title}\nSeverity: {priority}\nLocation: {location}\nFailure: {title}. {title}\nFix: Mend {title}\n\n"
    )
}

/// The findings file, which must satisfy Flywheel's closed schema.
fn written(sandbox: &Sandbox) -> Value {
    let file: Value = serde_json::from_str(&sandbox.read(FINDINGS)).unwrap();
    let keys = |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(keys(&file), ["schema_version", "findings", "open_questions"]);
    assert_eq!(file["schema_version"], json!(1));
    assert!(file["open_questions"].as_array().unwrap().iter().all(Value::is_string));
    for finding in file["findings"].as_array().unwrap() {
        assert_eq!(keys(finding), ["title", "severity", "location", "failure", "fix"]);
        assert!(
            finding
                .as_object()
                .unwrap()
                .values()
                .all(|text| !text.as_str().unwrap().is_empty()),
            "{finding}"
        );
        assert!(["P1", "P2", "P3"].contains(&finding["severity"].as_str().unwrap()));
    }
    file
}

/// One key of each finding in the findings file.
fn column(sandbox: &Sandbox, key: &str) -> Vec<String> {
    written(sandbox)["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each[key].as_str().unwrap().to_owned())
        .collect()
}
