//! Which plan is read, and where its findings go.

use serde_json::Value;

use super::{ACTIVE, FINDINGS, SPEC, column, finding, project, written};
use crate::support::Sandbox;

fn assert_refused(sandbox: &Sandbox, arguments: &str, error: &str) {
    let before = sandbox.snapshot();
    let run = sandbox.json(arguments);
    assert_eq!((run.code, run.report()["error"].as_str()), (2, Some(error)), "{run:?}");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_pointer_that_leads_nowhere_is_reported_before_a_missing_reviewer() {
    let ids = ["gone", "", "..", ".", "../sessions/loans-2026-05-02", "/tmp"];
    for pointer in ids
        .map(|id| format!(r#"{{"session_id": "{id}"}}"#))
        .iter()
        .map(String::as_str)
        .chain(["{", "[]"])
    {
        assert_refused(project(&[]).write(ACTIVE, pointer), "review", "invalid_session");
    }
}

#[test]
fn a_plan_that_cannot_be_read_is_an_error() {
    for text in ["", " \n", "{\"phases\": [", &"[".repeat(500), "{\0}\0"] {
        assert_refused(
            project(&[]).write(SPEC, text),
            "review --from in --save-reviews out",
            "invalid_plan",
        );
    }
    assert_refused(&project(&[]), "review gone.md --from in", "invalid_plan");
    assert_refused(&project(&[]), "review in --from in", "invalid_plan");
}

#[test]
fn someone_must_review() {
    for arguments in [
        "review",
        "review --from gone",
        "review --judge-cmd true",
        "review --agent ollama",
    ] {
        assert_refused(&project(&[]), arguments, "no_reviewer");
    }
}

#[test]
fn the_session_is_found_from_below_and_its_own_findings_are_replaced() {
    let sandbox = project(&[]);
    sandbox.write(FINDINGS, "earlier").commit("start");
    for plan in ["", &format!("../{SPEC}")] {
        assert_eq!(
            sandbox.json(&format!("-C in review {plan} --from .")).report()["findings_file"],
            FINDINGS
        );
        assert_eq!(sandbox.git("status --porcelain"), format!(" M {FINDINGS}\n"));
    }
}

#[test]
fn findings_of_another_plan_move_the_earlier_ones_aside() {
    let sandbox = project(&[&finding("Leak", "P2", "phase-4")]);
    let run = sandbox
        .write(FINDINGS, "earlier")
        .write("PLAN.md", "Do it.")
        .run("review PLAN.md --from in");
    assert_eq!(sandbox.read(&format!("{FINDINGS}.bak")), "earlier");
    assert_eq!(column(&sandbox, "title"), ["Leak"]);
    assert!(run.stdout.contains("review.findings.json.bak"), "{run:?}");
}

#[test]
fn a_failed_write_leaves_the_earlier_findings_in_place() {
    let sandbox = project(&[]);
    sandbox
        .write(FINDINGS, "earlier")
        .write("PLAN.md", "Do it.")
        .mkdir(&format!("{FINDINGS}.tmp"));
    assert_refused(&sandbox, "review PLAN.md --from in", "io_error");
}

#[test]
fn a_plan_in_another_session_is_filed_there() {
    let sandbox = project(&[]);
    sandbox
        .write(".flywheel/plugin/sessions/old/spec.json", "{}")
        .write(ACTIVE, "broken");
    let run = sandbox.json("review .flywheel/plugin/sessions/old/spec.json --from in");
    assert_eq!(
        run.report()["findings_file"],
        ".flywheel/plugin/sessions/old/review.findings.json"
    );
}

#[test]
fn with_no_session_nothing_is_written() {
    let sandbox = Sandbox::from_fixture("review");
    let before = sandbox.snapshot();
    assert_eq!(
        sandbox.json("review spec.json --from reviews").report()["findings_file"],
        Value::Null
    );
    assert_eq!(sandbox.snapshot(), before);
}

#[cfg(unix)]
#[test]
fn a_session_that_is_a_link_out_of_flywheel_is_refused() {
    let sandbox = project(&[]);
    sandbox
        .write("elsewhere/spec.json", "{}")
        .write(ACTIVE, r#"{"session_id": "link"}"#);
    std::os::unix::fs::symlink(
        sandbox.path("elsewhere"),
        sandbox.path(".flywheel/plugin/sessions/link"),
    )
    .unwrap();
    assert_refused(&sandbox, "review --from in", "invalid_session");
}

#[test]
fn an_absent_or_unreadable_review_is_named() {
    let sandbox = project(&[]);
    for name in ["in/reviewer-patterns.md", "in/reviewer-elegance.md"] {
        std::fs::remove_file(sandbox.path(name)).unwrap();
    }
    let findings = sandbox
        .mkdir("in/reviewer-elegance.md")
        .json("review --from in")
        .findings();
    assert!(findings.iter().all(|finding| finding["cause"] == "missing_file"));
    let failures = column(&sandbox, "failure");
    assert!(
        failures[0].contains("reviewer-patterns.md: it does not exist") && failures[1].contains("it is a directory")
    );
}

#[test]
fn a_rule_that_is_off_is_not_written() {
    let sandbox = project(&["", &finding("Leak", "P2", "phase-1")]);
    let run = sandbox
        .write("plan-doctor.toml", "[rules]\nreviewer_incomplete = \"off\"\n")
        .json("review --from in");
    assert_eq!(
        (run.code, written(&sandbox)["findings"].as_array().unwrap().len()),
        (0, 1)
    );
    assert_eq!(run.report()["reviewers_failed"], 1);
}

#[test]
fn check_calls_an_ignore_unused_only_if_it_could_have_given_the_rule() {
    for (rule, unused) in [
        ("active_session_missing", 1),
        ("session_file_invalid", 1),
        ("review_finding", 0),
    ] {
        let sandbox = project(&[]);
        sandbox.write(
            "plan-doctor.toml",
            format!("[[ignore]]\nrule = \"{rule}\"\npath = \"**\"\nreason = \"known\"\n"),
        );
        let findings = sandbox.json("check").findings();
        assert_eq!(
            findings
                .iter()
                .filter(|finding| finding["rule"] == "unused_ignore")
                .count(),
            unused,
            "{rule}"
        );
    }
}
