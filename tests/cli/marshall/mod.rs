//! `scan` and `scan-task-file`.

#[cfg(unix)]
mod bad_input;
mod directories;
mod inventory;
mod qgate;
mod roots;
mod tasks;
mod toon;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};

const LIVE: &str = "2026-03-04-10-001";
const PHANTOM: &str = "2099-01-01-00-001";
const LESSONS: &str = ".plan/local/lessons-learned";
const ALPHA: &str = ".plan/local/plans/alpha";
const TASK: &str = ".plan/local/plans/alpha/tasks/TASK-001.json";
const SWEEP: &str = "scan --all --no-emit";

/// One live lesson, and the sound plan `alpha` with no tasks.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        &format!("{LESSONS}/{LIVE}.md"),
        format!("id={LIVE}\nstatus=active\n\n# A lesson\n"),
    );
    add_plan(&sandbox, ALPHA);
    sandbox
}

/// As [`project`], with one task.
fn project_citing(title: &str) -> Sandbox {
    let sandbox = project();
    sandbox.write(TASK, task(title));
    sandbox
}

fn add_plan(sandbox: &Sandbox, directory: &str) {
    sandbox
        .write(&format!("{directory}/status.json"), "{}")
        .write(&format!("{directory}/request.md"), "");
}

fn task(title: &str) -> String {
    json!({"title": title}).to_string()
}

/// The status of an archive that never left refinement.
fn unrefined(metadata: Value) -> String {
    let phases = json!([{"name": "2-refine", "status": "in_progress"}, {"name": "3-outline", "status": "pending"}]);
    json!({"phases": phases, "metadata": metadata}).to_string()
}

/// One key of every finding.
fn column(run: &Run, key: &str) -> Vec<Value> {
    run.findings().iter().map(|finding| finding[key].clone()).collect()
}

fn assert_mentions(text: &Value, words: &str) {
    assert!(
        text.as_str().is_some_and(|text| text.contains(words)),
        "{text} lacks {words:?}"
    );
}

#[test]
fn usage_errors_exit_2_and_the_forms_that_callers_use_work() {
    let sandbox = project();
    for arguments in [
        "scan --al",
        "scan --plan alpha",
        "scan --plan-id",
        "scan-task-file --plan-id alpha",
    ] {
        let run = sandbox.run(arguments);
        assert_eq!(
            (run.code, run.stdout.as_str(), run.stderr.is_empty()),
            (2, "", false),
            "{arguments}"
        );
    }
    assert_eq!(sandbox.run("scan --plan-id=alpha").code, 0);
    assert_eq!(
        sandbox
            .run("scan --plan-id beta --no-emit --plan-id alpha --no-emit")
            .code,
        0
    );
}

#[test]
fn errors_come_in_a_fixed_order_and_exit_1() {
    let sandbox = Sandbox::new();
    sandbox.write("torn.json", "{").write("task.json", "{}");
    for (arguments, code) in [
        ("scan --all --plan-id Alpha", "invalid_plan_id"),
        ("scan --plan-id ''", "invalid_plan_id"),
        ("scan --plan-id ../alpha", "invalid_plan_id"),
        ("scan-task-file --plan-id 1a --task-file absent.json", "invalid_plan_id"),
        ("scan --all --plan-id a--b-", "mutually_exclusive"),
        (
            "scan-task-file --plan-id NO_PLAN --task-file absent.json",
            "task_file_not_found",
        ),
        (
            "scan-task-file --plan-id a --task-file task.json/below",
            "task_file_not_found",
        ),
        (
            "scan-task-file --plan-id a --task-file torn.json",
            "task_file_unreadable",
        ),
        ("scan-task-file --plan-id a --task-file .", "task_file_unreadable"),
        (
            "scan-task-file --plan-id a --task-file task.json",
            "plan_root_not_found",
        ),
        ("scan --plan-id a", "plan_root_not_found"),
    ] {
        let run = sandbox.json(arguments);
        assert_eq!((run.code, &run.report()["error"]), (1, &json!(code)), "{arguments}");
    }
}
