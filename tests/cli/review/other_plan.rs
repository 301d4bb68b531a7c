//! Saved reviews record which plan they are of, and do not pass another.

use super::{SPEC, finding, project};
use crate::support::Sandbox;

const ANSWER: &str = "out/reviewer-patterns.md";
const RECORD: &str = "out/reviewer-patterns.plan.json";

fn reviewed() -> Sandbox {
    let sandbox = project(&[]);
    assert_eq!(
        sandbox
            .run("review --reviewer-cmd 'echo No findings.' --save-reviews out")
            .code,
        0
    );
    sandbox
}

fn change_the_plan(sandbox: &Sandbox) {
    sandbox.write(SPEC, sandbox.read(SPEC).replace("forty", "four"));
}

fn causes(sandbox: &Sandbox, options: &str) -> Vec<String> {
    let findings = sandbox.json(&format!("review {options}")).findings();
    findings
        .iter()
        .filter_map(|finding| finding["cause"].as_str().map(str::to_owned))
        .collect()
}

#[test]
fn they_fail_a_changed_plan_until_they_are_run_again() {
    let sandbox = reviewed();
    change_the_plan(&sandbox);
    assert_eq!(causes(&sandbox, "--from out --save-reviews copy"), ["other_plan"; 6]);
    assert_eq!(causes(&sandbox, "--from copy"), ["other_plan"; 6]);
    assert_eq!(
        sandbox.run("review --from out --retry --reviewer-cmd 'echo LGTM'").code,
        0
    );
    assert_eq!(sandbox.json("review --from out").report()["reviews_with_no_plan"], 0);
    assert_eq!(sandbox.read("out/reviewer-patterns.earlier.md"), "No findings.\n");
}

#[test]
fn a_reviewer_that_fails_on_the_new_plan_leaves_no_pass_behind() {
    let sandbox = reviewed();
    change_the_plan(&sandbox);
    sandbox.run("review --reviewer-cmd 'exit 1' --save-reviews out");
    assert_eq!(causes(&sandbox, "--from out").len(), 6);
}

#[test]
fn line_endings_do_not_make_another_plan() {
    let sandbox = reviewed();
    sandbox.write(SPEC, format!("\u{feff}{}", sandbox.read(SPEC).replace('\n', "\r\n")));
    assert_eq!(sandbox.run("review --from out").code, 0);
}

#[test]
fn a_review_with_no_record_opens_and_is_counted() {
    let run = project(&[]).json("review --from in");
    assert_eq!((run.code, &run.report()["reviews_with_no_plan"]), (0, &6.into()));

    let sandbox = reviewed();
    change_the_plan(&sandbox);
    sandbox.write(ANSWER, finding("Leak", "P3", "phase-1"));
    assert_eq!(causes(&sandbox, "--from out"), ["other_plan"; 5]);
}

#[test]
fn a_record_of_a_later_version_is_refused_and_kept() {
    let sandbox = reviewed();
    let before = sandbox.write(RECORD, r#"{"version": 2}"#).snapshot();
    for options in ["--from out", "--reviewer-cmd 'touch ran' --save-reviews out"] {
        assert_eq!(
            sandbox.json(&format!("review {options}")).report()["error"],
            "unknown_version"
        );
    }
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn no_answer_that_is_set_aside_replaces_another() {
    let sandbox = project(&["The lock is missing."]);
    for script in ["echo LGTM", "echo Out of credit", "echo Overloaded"] {
        sandbox.run(&format!(
            "review --no-judge --save-reviews in --reviewer-cmd '{script}'"
        ));
    }
    let kept =
        ["failed", "failed.1", "failed.2"].map(|name| sandbox.read(&format!("in/reviewer-architecture.{name}.md")));
    assert_eq!(kept, ["The lock is missing.", "Out of credit\n", "Overloaded\n"]);
}
