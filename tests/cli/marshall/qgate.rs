use std::collections::HashSet;
use std::process::Stdio;

use regex::Regex;
use serde_json::{Value, json};

use super::{ALPHA, PHANTOM, TASK, add_plan, assert_mentions, project, project_citing, task, unrefined};
use crate::support::Sandbox;

const STORE: &str = ".plan/local/plans/alpha/artifacts/findings/qgate-5-execute.jsonl";
const LOCK: &str = ".plan/local/plans/alpha/artifacts/findings/.plan-doctor.lock";
const FOREIGN: &str = "{ \"title\":\"caf\\u00e9\",  \"cost\": 1.50 }\r\n\n";

/// The start of the record that `PHANTOM` in `TASK-001.json` leads to.
fn twin(rest: &str) -> String {
    format!(r#"{{"title":"Phantom lesson-ID reference: {PHANTOM}","content_discriminator":"a40f72"{rest}}}"#)
}

fn records(sandbox: &Sandbox) -> Vec<Value> {
    sandbox
        .read(STORE)
        .lines()
        .filter(|line| !line.is_empty())
        .map(|line| line.parse().unwrap())
        .collect()
}

#[test]
fn a_record_has_the_form_that_plan_marshall_writes() {
    let sandbox = project_citing(PHANTOM);
    assert!(
        sandbox
            .run("scan --all --format text")
            .stdout
            .ends_with("Q-Gate records: 1 filed\n")
    );
    let varying =
        Regex::new(r#"^\{"hash_id": "[0-9a-f]{6}", "timestamp": "\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", "#).unwrap();
    let rest = concat!(
        r#""phase": "5-execute", "source": "qgate", "type": "bug", "#,
        r#""title": "Phantom lesson-ID reference: 2099-01-01-00-001", "detail": "Task file TASK-001.json references "#,
        r#"lesson-ID '2099-01-01-00-001', which is not present in the live manage-lessons inventory.", "#,
        r#""content_discriminator": "a40f72", "resolution": "pending", "resolution_detail": null, "#,
        r#""resolution_timestamp": null, "file_path": "TASK-001.json", "component": "plan-marshall:plan-doctor", "#,
        "\"severity\": \"warning\"}\n",
    );
    assert_eq!(varying.replace(&sandbox.read(STORE), ""), rest);
}

#[test]
fn each_other_rule_has_its_fixed_wording() {
    let sandbox = project();
    sandbox.write(TASK, "[]").write(&format!("{ALPHA}/status.json"), "");
    sandbox.write(
        ".plan/local/archived-plans/alpha/status.json",
        unrefined(json!({"confidence": "47"})),
    );
    sandbox.run("scan --all");
    let wording = |it: &Value| json!([it["title"], it["detail"], it.get("file_path").is_some(), it["severity"]]);
    let orphan = "Plan directory 'alpha' lacks the minimum-viable plan artifacts (status.json + at least one of \
                  request.md / references.json / solution_outline.md). Remediation: operator_review.";
    let stuck = "Archived plan 'alpha' reached confidence 47.0 (threshold 95.0), never advanced past 2-refine, and \
                 carries no archived_reason.";
    let unreadable = "Task file TASK-001.json is not a readable JSON object.";
    let expected = [
        json!(["Unreadable task file: TASK-001.json", unreadable, true, "warning"]),
        json!(["Orphan plan directory: alpha", orphan, false, "warning"]),
        json!(["Stuck-low-confidence archive: alpha", stuck, false, "info"]),
    ];
    assert_eq!(records(&sandbox).iter().map(wording).collect::<Vec<_>>(), expected);
}

#[test]
fn a_pending_twin_leaves_everything_untouched() {
    let sandbox = project_citing(PHANTOM);
    let store = [twin(r#","resolution":"pending""#), twin(r#","resolution":"fixed""#)].join("\n");
    let before = sandbox.write(STORE, store).snapshot();
    assert_eq!(sandbox.run("scan --all").code, 1);
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn appending_adds_a_missing_final_newline() {
    let sandbox = project_citing(PHANTOM);
    sandbox.write(STORE, format!("{FOREIGN}{{}}")).run("scan --all");
    assert!(
        sandbox
            .read(STORE)
            .starts_with(&format!("{FOREIGN}{{}}\n{{\"hash_id\""))
    );
}

#[test]
fn reopening_changes_only_the_three_resolution_values() {
    let sandbox = project_citing(&format!("2099-01-01-00-002 {PHANTOM} {PHANTOM}"));
    let resolved = twin(r#","resolution_detail":"ok", "resolution":"accepted","weight":1.50"#);
    let reopened =
        twin(r#","resolution_detail":null, "resolution":"pending","weight":1.50, "resolution_timestamp": null"#);
    let run = sandbox
        .write(STORE, format!("{FOREIGN}{resolved}\r\n{resolved}"))
        .run("scan --all --format text");
    assert!(
        run.stdout.ends_with("Q-Gate records: 1 filed, 1 reopened\n"),
        "{}",
        run.stdout
    );
    assert!(
        sandbox
            .read(STORE)
            .starts_with(&format!("{FOREIGN}{reopened}\r\n{resolved}\n{{"))
    );
    assert_eq!(records(&sandbox).len(), 4);
}

#[test]
fn a_corrupt_store_is_left_alone_and_other_plans_are_still_filed() {
    let sandbox = project_citing(&format!("{PHANTOM} {PHANTOM}"));
    add_plan(&sandbox, ".plan/local/plans/beta");
    sandbox.write(".plan/local/plans/beta/tasks/TASK-1.json", task(PHANTOM));
    let report = sandbox.write(STORE, "{}\n[]\n").json("scan --all").report();
    assert_eq!(
        (&report["findings_count"], &report["qgate_persist_failed"]),
        (&json!(3), &json!(true))
    );
    assert_eq!(report["qgate_persist_failures"].as_array().unwrap().len(), 2);
    assert_mentions(
        &report["qgate_persist_failures"][0]["message"],
        "line 2 is not a JSON object",
    );
    assert_eq!(
        (sandbox.read(STORE).as_str(), sandbox.path(LOCK).exists()),
        ("{}\n[]\n", false)
    );
    assert_eq!(sandbox.read(&STORE.replace("alpha", "beta")).lines().count(), 1);
}

#[test]
fn a_failed_write_loses_only_the_findings_that_needed_it() {
    let sandbox = project_citing(&format!("{PHANTOM} 2099-01-01-00-002"));
    let report = sandbox
        .write(STORE, twin(r#","resolution":"pending""#))
        .mkdir(LOCK)
        .json("scan --all")
        .report();
    let failures = report["qgate_persist_failures"].as_array().unwrap();
    assert_eq!(
        failures.iter().map(|it| &it["title"]).collect::<Vec<_>>(),
        ["Phantom lesson-ID reference: 2099-01-01-00-002"]
    );
}

#[test]
fn the_policy_decides_what_is_filed_but_not_its_severity() {
    let sandbox = project_citing(PHANTOM);
    let before = sandbox
        .write("plan-doctor.toml", "[rules]\nphantom_lesson_id = \"off\"\n")
        .snapshot();
    assert_eq!(sandbox.run("scan --all").code, 0);
    assert_eq!(sandbox.snapshot(), before);
    sandbox
        .write("plan-doctor.toml", "[rules]\nphantom_lesson_id = \"error\"\n")
        .run("scan --all");
    assert_eq!(records(&sandbox)[0]["severity"], "warning");
}

#[test]
fn simultaneous_scans_file_each_finding_once() {
    let sandbox = project_citing(
        &(1..=300)
            .map(|counter| format!("2099-01-01-00-{counter:03} "))
            .collect::<String>(),
    );
    sandbox.write(STORE, twin(r#","hash_id":"0a1b2c","resolution":"fixed""#));
    // Holding the lock lets every scan see the old store before any of them writes.
    let lock = std::fs::File::create(sandbox.path(LOCK)).unwrap();
    lock.lock().unwrap();
    let start = |_| {
        sandbox
            .std_command("scan --all")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let scans: Vec<_> = (0..6).map(start).collect();
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert_eq!(records(&sandbox).len(), 1);
    lock.unlock().unwrap();
    for scan in scans {
        assert!(
            scan.wait_with_output()
                .unwrap()
                .stdout
                .ends_with(b"emit_to_qgate: true\n")
        );
    }
    let records = records(&sandbox);
    let distinct = |key: &str| records.iter().map(|record| &record[key]).collect::<HashSet<_>>().len();
    assert_eq!(
        (
            records.len(),
            distinct("title"),
            distinct("hash_id"),
            distinct("resolution")
        ),
        (300, 300, 300, 1)
    );
}

#[cfg(unix)]
#[test]
fn a_linked_store_is_written_through_only_inside_the_project_state() {
    for (target, is_filed) in [(".plan/local/shared.jsonl", true), ("elsewhere.jsonl", false)] {
        let sandbox = project_citing(PHANTOM);
        sandbox
            .write(target, twin(r#","resolution":"fixed""#))
            .mkdir(&format!("{ALPHA}/artifacts/findings"));
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(STORE)).unwrap();
        let report = sandbox.json("scan --all").report();
        assert_eq!(report.get("qgate_persist_failed").is_none(), is_filed, "{report}");
        assert_eq!(
            (
                sandbox.read(target).contains("pending"),
                sandbox.path(STORE).is_symlink()
            ),
            (is_filed, true)
        );
    }
}
