use serde_json::{Value, json};

use super::{SWEEP, assert_mentions, column, project, unrefined};

const ARCHIVE: &str = ".plan/local/archived-plans/Any name/status.json";

#[test]
fn deletion_is_advised_only_when_nothing_could_be_lost() {
    for (entry, remediation) in [
        ("tasks/TASK-001.json", "operator_review"),
        ("solution_outline.md", "operator_review"),
        ("lesson-notes.md", "operator_review"),
        ("notes.md", "operator_review"),
        ("work/deep/.draft", "operator_review"),
        ("work/status.json", "operator_review"),
        ("artifacts/findings/qgate-5-execute.jsonl", "operator_review"),
        ("status.json", "rm_rf"),
        ("work/deep/", "rm_rf"),
        ("status.json/", "operator_review"),
        ("logs/empty/", "archive_with_reason"),
        ("request.md/", "rm_rf"),
        ("tasks/", "rm_rf"),
    ] {
        let sandbox = project();
        let path = format!(".plan/local/plans/shell/{entry}");
        let sandbox = if entry.ends_with('/') {
            sandbox.mkdir(&path)
        } else {
            sandbox.write(&path, "{}")
        };
        assert_eq!(column(&sandbox.json(SWEEP), "remediation"), [remediation], "{entry}");
    }
}

#[test]
fn an_empty_file_and_a_scans_own_record_are_nothing_to_keep() {
    let sandbox = project();
    let store = ".plan/local/plans/shell/artifacts/findings/qgate-5-execute.jsonl";
    sandbox.write(".plan/local/plans/shell/work/.gitkeep", "");
    for _ in 0..2 {
        assert_eq!(column(&sandbox.json("scan --all"), "remediation"), ["rm_rf"]);
    }
    let answered = sandbox
        .read(store)
        .replace(r#""resolution_detail": null"#, r#""resolution_detail": "Wait.""#);
    assert_eq!(
        column(&sandbox.write(store, answered).json(SWEEP), "remediation"),
        ["operator_review"]
    );
}

#[test]
fn an_orphan_with_a_damaged_status_names_the_damage() {
    let run = project()
        .write(".plan/local/plans/alpha/status.json", "\u{feff}{}")
        .json(SWEEP);
    assert_mentions(&run.finding("orphan_plan_directory")["message"], "byte-order mark");
}

#[test]
fn only_a_finite_confidence_with_no_reason_is_stuck() {
    let sandbox = project();
    let is_stuck = |metadata: Value| sandbox.write(ARCHIVE, unrefined(metadata)).json(SWEEP).findings().len() == 1;
    for confidence in [json!(0), json!(-3), json!(94.99), json!(" 47 "), json!("4e1")] {
        assert!(is_stuck(json!({"confidence": confidence})), "{confidence}");
    }
    for confidence in [
        json!(true),
        json!(null),
        json!("nan"),
        json!("-inf"),
        json!("47%"),
        json!(""),
        json!([47]),
    ] {
        assert!(!is_stuck(json!({"confidence": confidence})), "{confidence}");
    }
    for reason in [
        json!(null),
        json!(false),
        json!(0),
        json!(0.0),
        json!(""),
        json!([]),
        json!({}),
    ] {
        assert!(
            is_stuck(json!({"confidence": 47, "archived_reason": reason})),
            "{reason}"
        );
    }
    for reason in [json!(" "), json!("0"), json!(true), json!(1), json!([""])] {
        assert!(
            !is_stuck(json!({"confidence": 47, "archived_reason": reason})),
            "{reason}"
        );
    }
    assert!(!is_stuck(json!("confidence")));
}

#[test]
fn oddly_shaped_phases_are_skipped() {
    let sandbox = project();
    let refine = json!({"name": "2-refine"});
    let pending = json!({"status": "pending"});
    for phases in [
        json!([refine]),
        json!([pending, pending]),
        json!([refine, "pending"]),
        json!({"2-refine": 1}),
    ] {
        let status = json!({"phases": phases, "metadata": {"confidence": 1}});
        assert_eq!(
            sandbox.write(ARCHIVE, status.to_string()).run(SWEEP).code,
            0,
            "{phases}"
        );
    }
}

#[test]
fn an_unusable_threshold_is_95_with_a_warning() {
    let sandbox = project();
    sandbox.write(ARCHIVE, unrefined(json!({"confidence": 47})));
    let setting = |value: &str| format!(r#"{{"plan": {{"phase-2-refine": {{"confidence_threshold": {value}}}}}}}"#);
    for (config, threshold, warnings) in [
        (setting("\"80\""), 80.0, 0),
        (format!("\u{feff}{}\r\n", setting("80.5")), 80.5, 0),
        (r#"{"plan": {}}"#.to_owned(), 95.0, 0),
        (setting("\"high\""), 95.0, 1),
        (setting("true"), 95.0, 1),
        (r#"{"plan": []}"#.to_owned(), 95.0, 1),
        ("{".to_owned(), 95.0, 1),
    ] {
        let run = sandbox.write(".plan/marshal.json", &config).json(SWEEP);
        assert_eq!(column(&run, "threshold"), [threshold], "{config}");
        assert_eq!(run.stderr.lines().count(), warnings, "{config}");
    }
}
