use std::fs;

use serde_json::json;

use super::{ALPHA, LESSONS, LIVE, PHANTOM, SWEEP, TASK, add_plan, column, project, project_citing, task, unrefined};
use crate::support::{Run, Sandbox};

fn sweep_with(sandbox: &Sandbox, variables: &[(&str, &str)]) -> Run {
    sandbox
        .command("scan --all --no-emit --format json")
        .envs(variables.iter().copied())
        .output()
        .unwrap()
        .into()
}

#[test]
fn the_root_is_found_from_a_subdirectory_without_git() {
    let sandbox = project_citing(&format!("{LIVE} {PHANTOM}"));
    assert_eq!(
        column(&sandbox.mkdir("src/.plan").json("-C src scan --all --no-emit"), "token"),
        [PHANTOM]
    );
}

#[test]
fn a_checkout_without_local_state_is_a_clean_scan() {
    let run = Sandbox::new().commit("empty").json("scan --all");
    assert_eq!((run.code, &run.report()["summary"]["plans_scanned"]), (0, &json!(0)));
}

#[test]
fn a_plan_that_executes_in_a_real_worktree_is_live_from_both_sides() {
    let sandbox = project_citing(&format!("{LIVE} {PHANTOM}"));
    sandbox.write(".gitignore", ".plan/\n").commit("start");
    let worktree = ".plan/local/worktrees/alpha";
    sandbox.git(&format!("worktree add -q {worktree}"));
    sandbox.mkdir(&format!("{worktree}/.plan/local/plans"));
    fs::rename(sandbox.path(ALPHA), sandbox.path(&format!("{worktree}/{ALPHA}"))).unwrap();

    for directory in [".", worktree] {
        let mut scan = sandbox.command(&format!("-C {directory} scan --all --format json"));
        assert_eq!(
            column(&scan.env("PATH", "").output().unwrap().into(), "token"),
            [PHANTOM],
            "{directory}"
        );
    }
    let store = sandbox.read(&format!("{worktree}/{ALPHA}/artifacts/findings/qgate-5-execute.jsonl"));
    assert_eq!(store.lines().count(), 1);

    fs::remove_dir_all(sandbox.path(&format!("{worktree}/{ALPHA}"))).unwrap();
    assert_eq!(sandbox.json(SWEEP).rules(), ["dangling_worktree"]);
}

#[test]
fn a_linked_worktree_shares_the_lessons_at_its_place_in_the_main_checkout_if_there_are_any() {
    let sandbox = Sandbox::new();
    sandbox.commit("start").git("worktree add -q linked");
    add_plan(&sandbox, &format!("linked/app/{ALPHA}"));
    sandbox.write(&format!("linked/app/{TASK}"), task(&format!("{LIVE} {PHANTOM}")));
    let phantoms = || column(&sandbox.json("-C linked/app scan --all --no-emit"), "token");
    sandbox.write(&format!("linked/app/{LESSONS}/{PHANTOM}.md"), "");
    assert_eq!(phantoms(), [LIVE]);
    sandbox.write(&format!("app/{LESSONS}/{LIVE}.md"), "");
    assert_eq!(phantoms(), [PHANTOM]);
}

#[test]
fn variables_move_the_state_and_the_configuration() {
    let sandbox = project_citing(PHANTOM);
    let config = |threshold: u8| json!({"plan": {"phase-2-refine": {"confidence_threshold": threshold}}}).to_string();
    sandbox.write(
        "state/archived-plans/old/status.json",
        unrefined(json!({"confidence": 1})),
    );
    sandbox
        .write("state/marshal.json", config(50))
        .write("tracked/marshal.json", config(60));
    let base = ("PLAN_BASE_DIR", "state");
    assert_eq!(column(&sweep_with(&sandbox, &[base]), "threshold"), [50.0]);
    assert_eq!(
        column(
            &sweep_with(&sandbox, &[base, ("PLAN_TRACKED_CONFIG_DIR", "tracked")]),
            "threshold"
        ),
        [60.0]
    );
    assert_eq!(
        column(
            &sweep_with(&sandbox, &[("PLAN_BASE_DIR", ""), ("PLAN_DIR_NAME", "")]),
            "token"
        ),
        [PHANTOM]
    );
    assert_eq!(
        sweep_with(&sandbox, &[("PLAN_BASE_DIR", "mistyped")]).report()["error"],
        "plan_root_not_found"
    );
}

#[test]
fn the_state_directory_may_have_another_name_in_worktrees_too() {
    let sandbox = Sandbox::new();
    add_plan(&sandbox, ".work/local/worktrees/alpha/.work/local/plans/alpha");
    let run = sweep_with(&sandbox, &[("PLAN_DIR_NAME", ".work")]);
    assert_eq!((run.code, &run.report()["summary"]["plans_scanned"]), (0, &json!(1)));
}

#[test]
fn a_task_path_is_tried_from_the_working_directory_and_then_from_the_root() {
    let sandbox = project();
    let scan = || sandbox.json("-C src scan-task-file --plan-id alpha --task-file ./draft.json --no-emit");
    sandbox.mkdir("src");
    assert_eq!(
        scan().report()["task_file"],
        sandbox.path("src/draft.json").to_str().unwrap()
    );
    sandbox.write("draft.json", task(PHANTOM));
    assert_eq!(column(&scan(), "path"), ["../draft.json"]);
    sandbox.write("src/draft.json", task(LIVE));
    assert_eq!(scan().code, 0);
}

#[cfg(unix)]
#[test]
fn a_lone_task_needs_no_project_when_nothing_is_read_from_one_or_filed() {
    let sandbox = Sandbox::new();
    let scan = "scan-task-file --plan-id a --task-file draft --no-emit --inventory-cmd 'echo lessons[0]:'";
    assert_eq!(
        column(&sandbox.write("draft", task(PHANTOM)).json(scan), "token"),
        [PHANTOM]
    );
}
