//! `--retry` runs only the reviewers that are missing or failed.

use std::fs;

use super::{column, finding, project};
use crate::support::{Run, Sandbox};

/// The run, and the reviewers that it started.
fn retry(sandbox: &Sandbox, options: &str, script: &str) -> (Run, Vec<String>) {
    let script = format!("echo ${{PLAN_DOCTOR_REVIEWER#reviewer-}} >> ran; {script}");
    let run = sandbox.write("ran", "").json(&format!(
        "review {options} --retry --no-judge --reviewer-cmd '{script}'"
    ));
    let mut ran: Vec<String> = sandbox.read("ran").lines().map(str::to_owned).collect();
    ran.sort();
    (run, ran)
}

#[test]
fn only_the_missing_and_failed_run_and_their_answers_are_saved() {
    let sandbox = project(&[
        &finding("Leak", "P2", "phase-1"),
        "",
        "Out of credit",
        "No findings. I cannot open the plan.",
    ]);
    fs::remove_file(sandbox.path("in/reviewer-elegance.md")).unwrap();
    let (run, ran) = retry(&sandbox, "--from in", "echo LGTM");
    assert_eq!(ran, ["code-quality", "elegance", "patterns", "performance"]);
    assert_eq!((run.code, column(&sandbox, "title")), (0, vec!["Leak".to_owned()]));
    let (run, ran) = retry(&sandbox, "--from in", "exit 1");
    assert_eq!((run.code, ran.len()), (0, 0));
}

#[test]
fn a_reviewer_that_crashed_halfway_is_still_failed_once_saved() {
    let sandbox = project(&[&finding("Early", "P3", "phase-1")]);
    let script = "cat in/$PLAN_DOCTOR_REVIEWER.md; [ $PLAN_DOCTOR_REVIEWER != reviewer-architecture ]";
    let live = sandbox.run(&format!(
        "review --no-judge --save-reviews out --reviewer-cmd '{script}'"
    ));
    assert!(live.stdout.contains("add `--from out --retry`"), "{live:?}");
    assert_eq!(
        sandbox.json("review --from out").finding("reviewer_incomplete")["cause"],
        "exit_status"
    );

    let (run, ran) = retry(&sandbox, "--from out --save-reviews out", "echo Out of credit; exit 1");
    assert_eq!(
        (run.code, ran, column(&sandbox, "title")[0].as_str()),
        (1, vec!["architecture".to_owned()], "Early")
    );

    assert_eq!(
        retry(&sandbox, "--from out", "cat in/$PLAN_DOCTOR_REVIEWER.md").0.code,
        0
    );
    assert_eq!(sandbox.run("review --from out").code, 0);
}

#[test]
fn an_incomplete_answer_is_set_aside_when_a_whole_one_replaces_it() {
    let earlier = "P1: the table is dropped.\n\nNo findings on speed.";
    let sandbox = project(&[earlier]);
    retry(&sandbox, "--from in", "echo LGTM");
    assert_eq!(sandbox.read("in/reviewer-architecture.failed.md"), earlier);
}

#[test]
fn another_directory_gets_all_six_and_the_first_is_left_alone() {
    let sandbox = project(&[""]);
    retry(&sandbox, "--from in --save-reviews out", "echo LGTM");
    assert_eq!(
        (
            sandbox.run("review --from out").code,
            sandbox.read("in/reviewer-architecture.md")
        ),
        (0, String::new())
    );
}

#[test]
fn it_needs_saved_reviews_and_someone_to_run() {
    let sandbox = project(&[""]);
    assert_eq!(
        sandbox.json("review --from in --retry").report()["error"],
        "no_reviewer"
    );
    assert_eq!(sandbox.run("review --retry --reviewer-cmd true").code, 2);
    sandbox.run("review --from in --reviewer-cmd 'touch ran'");
    assert!(!sandbox.path("ran").exists());
}
