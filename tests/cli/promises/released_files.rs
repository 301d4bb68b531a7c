//! What a release has stored opens whole. The files in `released/` were written by 0.1.0, and are never edited.
//!
//! The baseline of the first release, which lacks `size` and `severity`, is tested with the other baselines.

use serde_json::json;

use crate::support::Sandbox;

#[test]
fn a_configuration_of_either_release() {
    let first = "version = 1\nprofile = \"auto\"\nexclude = [\"management/bugs\"]\n\n[rules]\nid_collision = \"off\"\n\n\
                 [[ignore]]\nrule = \"unlisted_ticket\"\npath = \"management/**\"\nreason = \"drafts\"\n";
    for (config, code) in [(first.to_owned(), 1), (format!("fail_on = \"error\"\n{first}"), 0)] {
        let run = Sandbox::from_fixture("board")
            .write("plan-doctor.toml", config)
            .json("check");
        assert_eq!(run.rules(), ["lane_drift", "stale_awaiting_owner"]);
        assert_eq!((run.code, &run.report()["ignored"]), (code, &json!(1)));
        assert_eq!(run.report()["targets"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_baseline_with_sizes_and_severities() {
    let sandbox = Sandbox::from_fixture("board");
    sandbox.write("plan-doctor.baseline.json", include_str!("released/baseline.json"));
    // The baseline was written while `lane_drift` was a remark.
    assert_eq!(sandbox.json("check").rules(), ["lane_drift"]);
    sandbox.write("plan-doctor.toml", "[rules]\nlane_drift = \"info\"\n");
    assert_eq!(sandbox.json("check").report()["baselined"], 4);
    sandbox.write(
        "management/backlog/0004-third.md",
        sandbox.read("management/backlog/0004-deposits.md"),
    );
    assert_eq!(sandbox.json("check").rules(), ["id_collision"]);
}

#[test]
fn a_journal_of_either_release() {
    let first = json!({
        "version": 1, "repair": "phases", "pass": 1, "commit": null,
        "merges": [{"from": "notes/late", "to": "notes/old"}],
        "dirs": [{"from": "notes/old", "via": "notes/moving", "to": "notes/new"}],
        "files": [{"from": "notes/new/a.md", "to": "notes/new/b.md"}],
        "writes": [{"path": "notes/new/b.md", "before": "Before.\n", "after": "After.\n"}],
    });
    let mut second = first.clone();
    second["ignored"] = json!(["notes/new/late.md"]);
    for journal in [first, second] {
        let sandbox = Sandbox::from_fixture("kata");
        let path = ".planning/.plan-doctor-journal.json";
        sandbox
            .write(".planning/notes/old/a.md", "Before.\n")
            .write(".planning/notes/late/late.md", "Late.\n");
        let run = sandbox
            .write(path, journal.to_string())
            .json("migrate --yes --no-commit --profile kata");
        assert!(run.code == 0 && !sandbox.path(path).exists(), "{run:?}");
        assert_eq!(sandbox.read(".planning/notes/new/b.md"), "After.\n");
        assert_eq!(sandbox.read(".planning/notes/new/late.md"), "Late.\n");
    }
}

#[test]
fn the_findings_of_a_review() {
    let sandbox = Sandbox::from_fixture("review");
    let session = ".flywheel/plugin/sessions/one";
    sandbox.write(
        ".flywheel/plugin/active.json",
        r#"{"schema_version": 1, "session_id": "one"}"#,
    );
    sandbox.write(&format!("{session}/spec.json"), sandbox.read("spec.json"));
    sandbox.write(
        &format!("{session}/review.findings.json"),
        include_str!("released/review.findings.json"),
    );
    let run = sandbox.json("check");
    assert_eq!(run.rules(), ["review_blocks_plan"]);
    assert_eq!(run.findings()[0]["count"], 2);
}

#[test]
fn q_gate_records_are_known_again() {
    let store = ".plan/local/plans/webhook-retries/artifacts/findings/qgate-5-execute.jsonl";
    let sandbox = Sandbox::from_fixture("marshall");
    let records = include_str!("released/qgate.jsonl");
    let run = sandbox.write(store, records).json("scan --plan-id webhook-retries");
    assert!(
        run.findings().len() == 2 && run.report()["qgate_persist_failed"].is_null(),
        "{run:?}"
    );
    assert_eq!(sandbox.read(store), records);
}
