//! Where Flywheel's and Ixion's sessions are found, and what `check` says of them.

use std::fs;

use serde_json::json;

use super::{FINDINGS, SPEC, finding, project};
use crate::support::Sandbox;

fn ixion(answers: &[&str]) -> Sandbox {
    let sandbox = project(answers);
    fs::rename(sandbox.path(".flywheel"), sandbox.path(".ixion")).unwrap();
    sandbox
}

#[test]
fn ixion_is_found_past_a_flywheel_directory_that_is_not_the_plugins() {
    let sandbox = ixion(&[]);
    sandbox
        .write(".flywheel/state/notes.txt", "x")
        .write("in/.flywheel/plugin", "x")
        .commit("start");
    let run = sandbox.run("-C in review --from .");
    assert!(
        run.stdout
            .ends_with("review.findings.json\nNext step: /ixion:plan-consolidation\n"),
        "{run:?}"
    );
    assert_eq!(
        sandbox.json("check").report()["targets"],
        json!([{"workflow": "flywheel", "path": ".ixion"}])
    );
}

#[test]
fn with_both_active_the_report_names_the_other() {
    let sandbox = ixion(&[]);
    sandbox.lay(&project(&[]).snapshot());
    let report = sandbox.json("review --from in").report();
    let other = SPEC.replace(".flywheel", ".ixion");
    assert!(
        report["findings_file"] == FINDINGS && report["notices"][0].as_str().unwrap().ends_with(&other),
        "{report}"
    );
    let report = sandbox.json(&format!("review {other} --from in")).report();
    assert_eq!(report["findings_file"], FINDINGS.replace(".flywheel", ".ixion"));
}

#[cfg(unix)]
#[test]
fn a_broken_link_is_a_fault_and_not_an_absence() {
    for link in [".flywheel", ".ixion", ".flywheel/plugin"] {
        let sandbox = Sandbox::from_fixture("review");
        fs::create_dir_all(sandbox.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink("gone", sandbox.path(link)).unwrap();
        let run = sandbox.json("check");
        assert_eq!(
            (run.code, run.findings().len(), &run.finding("file_unreadable")["path"]),
            (1, 1, &json!(link))
        );
        assert_eq!(
            sandbox.json("review spec.json --from reviews").report()["error"],
            "invalid_session"
        );
    }
}

#[test]
fn check_counts_the_p1s_of_the_active_review_and_still_passes() {
    let sandbox = project(&[&finding("Leak", "P2", "phase-1")]);
    sandbox.run("review --from in");
    assert!(sandbox.json("check").rules().is_empty());
    sandbox.write(
        "in/reviewer-patterns.md",
        finding("Aa", "P1", "phase-1") + &finding("Bb", "P1", "phase-2"),
    );
    sandbox.run("review --from in");
    let run = sandbox.json("check");
    let info = run.finding("review_blocks_plan");
    assert_eq!(
        (run.code, &info["severity"], &info["count"], &info["path"]),
        (0, &json!("info"), &json!(2), &json!(FINDINGS))
    );
}

#[test]
fn accepting_one_missing_field_accepts_neither_another_nor_a_broken_file() {
    let sandbox = project(&[]);
    sandbox
        .write(FINDINGS, r#"{"schema_version": 1, "findings": []}"#)
        .run("check --write-baseline");
    assert_eq!(sandbox.run("check").code, 0);
    for text in [r#"{"schema_version": 1}"#, "{"] {
        assert_eq!(
            sandbox.write(FINDINGS, text).json("check").rules(),
            ["session_file_invalid"],
            "{text}"
        );
    }
}
