//! A review loses neither earlier findings nor its own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::{FINDINGS, finding, project};
use crate::support::{Run, Sandbox};

fn review(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.json(&format!("review --no-judge --reviewer-cmd '{script}'"))
}

fn backup(sandbox: &Sandbox, suffix: &str) -> Option<String> {
    fs::read_to_string(sandbox.path(&format!("{FINDINGS}{suffix}"))).ok()
}

fn assert_refused_before_any_reviewer(sandbox: &Sandbox, error: &str) {
    let before = sandbox.snapshot();
    let run = review(sandbox, "touch ran; echo None");
    assert_eq!((run.code, run.report()["error"].as_str()), (2, Some(error)), "{run:?}");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_file_of_a_later_version_is_never_replaced() {
    for version in ["2", "1.5", "\"2\"", "\"2.0.0\""] {
        let sandbox = project(&[]);
        sandbox.write(FINDINGS, format!("\u{feff}{{\"schema_version\": {version}}}"));
        assert_refused_before_any_reviewer(&sandbox, "unknown_version");
        assert_eq!(
            sandbox.json("check").finding("session_file_invalid")["fix"],
            "upgrade plan-doctor"
        );
    }
}

#[test]
fn a_file_that_cannot_be_replaced_costs_no_reviewer() {
    assert_refused_before_any_reviewer(project(&[]).mkdir(FINDINGS), "io_error");
    let sandbox = project(&[]);
    fs::set_permissions(
        sandbox.write(FINDINGS, "{}").path(FINDINGS),
        Permissions::from_mode(0o444),
    )
    .unwrap();
    assert_refused_before_any_reviewer(&sandbox, "io_error");
}

#[test]
fn findings_that_turn_out_to_be_unwritable_are_printed() {
    let script = format!("cp later {FINDINGS}; cat in/$PLAN_DOCTOR_REVIEWER.md");
    let sandbox = || {
        let sandbox = project(&[&finding("Leak", "P2", "phase-1")]);
        sandbox.write("later", r#"{"schema_version": 2}"#);
        sandbox
    };
    let run = sandbox().run(&format!("review --no-judge --reviewer-cmd '{script}'"));
    assert!(
        run.code == 2 && run.stdout.contains("Fix: Mend Leak") && !run.stdout.contains("Next step"),
        "{run:?}"
    );

    let sandbox = sandbox();
    let report = review(&sandbox, &script).report();
    assert_eq!(
        (&report["error"], &report["findings_file"]),
        (&"unknown_version".into(), &Value::Null)
    );
    assert_eq!(
        (&report["findings"][0]["title"], sandbox.read(FINDINGS)),
        (&"Leak".into(), sandbox.read("later"))
    );
}

#[test]
fn failed_reviews_never_cost_good_findings_however_many_there_are() {
    let sandbox = project(&[&finding("Leak", "P1", "phase-1"), &finding("Race", "P2", "phase-2")]);
    review(&sandbox, "cat in/$PLAN_DOCTOR_REVIEWER.md");
    let whole = sandbox.read(FINDINGS);
    review(
        &sandbox,
        "case $PLAN_DOCTOR_REVIEWER in *architecture) exit 1 ;; esac; cat in/$PLAN_DOCTOR_REVIEWER.md",
    );
    let partial = sandbox.read(FINDINGS);
    assert_eq!(backup(&sandbox, ".bak").as_ref(), Some(&whole));
    review(&sandbox, "exit 1");
    review(&sandbox, "exit 2");
    assert_eq!(
        [".bak", ".bak.1", ".bak.2"].map(|suffix| backup(&sandbox, suffix)),
        [Some(partial), Some(whole), None]
    );
}

#[test]
fn a_second_review_of_another_plan_keeps_the_first_backup() {
    let sandbox = project(&[]);
    sandbox
        .write(FINDINGS, "earlier")
        .write("PLAN.md", "Do it.")
        .run("review PLAN.md --from in");
    sandbox.run("review PLAN.md --from in");
    assert_eq!(backup(&sandbox, ".bak.1").as_deref(), Some("earlier"));
}
