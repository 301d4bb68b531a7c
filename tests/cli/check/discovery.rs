use super::{add_ticket, add_unlisted_ticket, lay_planning, target_paths};
use crate::support::Sandbox;

#[test]
fn the_bare_command_checks_the_whole_project_from_any_directory() {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "docs/backlog", "0001-login");
    sandbox.write("src/deep/main.rs", "").commit("start");
    let run = sandbox.json("-C src/deep");
    assert_eq!(
        (run.code, run.finding("unlisted_ticket")["path"].as_str()),
        (1, Some("docs/backlog/0001-login.md"))
    );
}

#[test]
fn dependencies_caches_and_build_output_are_not_entered() {
    let sandbox = Sandbox::new();
    for place in [
        "app",
        "node_modules/x",
        "target/x",
        "dist",
        "vendor/x",
        ".venv/x",
        "env",
        "out",
        "build/x",
        ".hidden",
    ] {
        add_ticket(&sandbox, &format!("{place}/backlog"), "0001-login");
    }
    sandbox
        .write("env/pyvenv.cfg", "")
        .write("out/CACHEDIR.TAG", "")
        .mkdir("tools/backlog/tasks");
    assert_eq!(target_paths(&sandbox.json("check")), ["app/backlog"]);
}

#[test]
fn a_folder_of_checkouts_is_one_run_and_advice_names_the_checkout() {
    let sandbox = Sandbox::new();
    for checkout in ["build", "my app"] {
        add_unlisted_ticket(&sandbox, &format!("{checkout}/backlog"), "0001-login");
        sandbox.git(&format!("init -q '{checkout}'"));
    }
    let run = sandbox.json("check");
    assert_eq!(target_paths(&run), ["build/backlog", "my app/backlog"]);
    let advice = run.findings()[1]["fix"].as_str().unwrap().to_owned();
    let command = advice.split('`').nth(1).unwrap().strip_prefix("plan-doctor ").unwrap();
    assert_eq!(sandbox.run(&format!("{command} --yes")).code, 0, "{advice}");
    assert_eq!(sandbox.json("check").rules(), ["unlisted_ticket"]);
}

#[test]
fn a_worktree_is_checked_only_when_its_main_checkout_is_not() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store")], 0);
    sandbox.commit("start").git("worktree add -q trees/one");
    sandbox.git("worktree add -q trees/one/nested");
    assert_eq!(target_paths(&sandbox.json("check")), [".planning"]);
    assert_eq!(target_paths(&sandbox.json("-C trees/one check")), [".planning"]);
    assert!(target_paths(&sandbox.json("check trees")).contains(&"trees/one/.planning".to_owned()));
}

#[test]
fn the_worktrees_of_a_bare_repository_are_all_checked() {
    let origin = Sandbox::new();
    add_ticket(&origin, "backlog", "0001-login");
    origin.commit("start");
    let sandbox = Sandbox::new();
    sandbox.git(&format!("clone -q --bare '{}' .git", origin.root().display()));
    sandbox.git("worktree add -q main");
    sandbox.git("worktree add -q feature");
    assert_eq!(
        target_paths(&sandbox.json("check")),
        ["feature/backlog", "main/backlog"]
    );
}

#[test]
fn a_path_inside_a_target_means_that_target_once() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store")], 0);
    add_ticket(&sandbox, "backlog", "0001-login");
    sandbox.mkdir(".plan/local/plans");
    let run = sandbox.json("check .planning/STATE.md .planning/phases backlog/0001-login.md backlog .plan/local");
    assert_eq!(target_paths(&run), [".plan/local", ".planning", "backlog"]);
}

#[test]
fn a_path_that_does_not_exist_is_an_error() {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "backlog", "0001-login");
    let run = sandbox.json("check . missing");
    assert_eq!((run.code, run.report()["error"].as_str()), (2, Some("path_not_found")));
}

#[test]
fn exclude_hides_a_directory_unless_it_is_named() {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "backlog", "0001-login");
    add_unlisted_ticket(&sandbox, "examples/demo/backlog", "0001-login");
    sandbox.write("plan-doctor.toml", "exclude = [\"examples/**\"]\n");
    assert_eq!(target_paths(&sandbox.json("check")), ["backlog"]);
    assert_eq!(sandbox.json("board").code, 0);
    assert_eq!(target_paths(&sandbox.json("check examples")), ["examples/demo/backlog"]);
}

#[test]
fn one_broken_project_does_not_hide_the_rest() {
    let sandbox = Sandbox::new();
    sandbox.write("a/.plan/local/lessons-learned/notes.md", "id=notes\n\n# Notes\n");
    sandbox.write("a/.plan/local/plans/one/tasks/TASK-001.json", "{}");
    add_unlisted_ticket(&sandbox, "b/backlog", "0001-login");
    let run = sandbox.json("check");
    assert_eq!(run.rules(), ["target_failed", "unlisted_ticket"]);
    assert_eq!(
        run.finding("target_failed")["cause"],
        "lesson_regex_anchored_to_drifted_inventory"
    );
}

#[test]
fn each_workflow_is_held_to_its_own_threshold() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store")], 0);
    std::fs::remove_file(sandbox.path(".planning/PROJECT.md")).unwrap();
    let run = sandbox.json("check");
    assert_eq!(
        (run.code, run.finding("required_file_missing")["severity"].as_str()),
        (0, Some("warning"))
    );
    assert_eq!(sandbox.json("check --fail-on warning").code, 1);
    add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    assert_eq!(sandbox.json("check").code, 1);
    assert_eq!(sandbox.json("check --fail-on error").code, 0);
}

#[test]
fn plan_base_dir_is_ignored() {
    let sandbox = Sandbox::new();
    sandbox.mkdir(".plan/local/worktrees/old").mkdir("elsewhere");
    let run = crate::support::Run::from(
        sandbox
            .command("check --format json")
            .env("PLAN_BASE_DIR", "elsewhere")
            .output()
            .unwrap(),
    );
    assert_eq!(run.rules(), ["dangling_worktree"]);
}

#[test]
fn the_active_flywheel_session_needs_its_required_fields() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".flywheel/plugin/active.json",
        r#"{"schema_version": 1, "session_id": "notes-2026-04-23"}"#,
    );
    assert_eq!(sandbox.json("check").rules(), ["active_session_missing"]);
    sandbox.write(
        ".flywheel/plugin/sessions/notes-2026-04-23/spec.json",
        r#"{"schema_version": 1}"#,
    );
    sandbox.write(".flywheel/plugin/sessions/notes-2026-04-23/review.findings.json", "{");
    let run = sandbox.json("check");
    assert_eq!((run.code, run.rules()), (1, vec!["session_file_invalid".to_owned(); 2]));
}

#[test]
fn the_text_report_is_grouped_by_target() {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "a/backlog", "0001-login");
    (1..=7).for_each(|id| add_unlisted_ticket(&sandbox, "b/backlog", &format!("000{id}-task")));
    let text = sandbox.run("check").stdout;
    assert!(
        text.starts_with("[PASS]  board     a/backlog  no findings\n[FAIL]  board     b/backlog  7 warnings\n"),
        "{text}"
    );
    assert!(
        text.contains("== b/backlog (board) ==") && !text.contains("== a/backlog"),
        "{text}"
    );
    assert!(
        text.contains("... and 2 more of unlisted_ticket") && text.contains("CHECK FAILED: 7 warnings in 2 targets"),
        "{text}"
    );
    assert_eq!(
        sandbox
            .run("check --verbose")
            .stdout
            .matches("warning[unlisted_ticket]")
            .count(),
        7
    );
}

#[test]
fn the_bare_command_takes_the_arguments_of_check_but_hides_no_typo() {
    let sandbox = Sandbox::new();
    super::add_ticket(&sandbox, "a/backlog", "0001-login");
    super::add_ticket(&sandbox, "board/backlog", "0001-login");
    sandbox.commit("two boards");
    assert_eq!(target_paths(&sandbox.json("a --base HEAD")), ["a/backlog"]);
    for mistake in ["chek", "board --base HEAD"] {
        let run = sandbox.run(mistake);
        assert!(run.code == 2 && run.stderr.contains("Usage:"), "{run:?}");
    }
}

#[test]
fn a_glob_that_matches_a_dot_does_not_switch_exclude_off() {
    let sandbox = Sandbox::new();
    super::add_ticket(&sandbox, "backlog", "0001-login");
    super::add_ticket(&sandbox, "examples/backlog", "0001-login");
    sandbox.write("plan-doctor.toml", r#"exclude = [".*", "examples"]"#);
    assert_eq!(target_paths(&sandbox.json("check")), ["backlog"]);
}

#[cfg(unix)]
#[test]
fn a_linked_planning_directory_can_be_named() {
    let sandbox = Sandbox::new();
    super::lay_planning(&sandbox, &[(1, "store")], 0);
    std::fs::rename(sandbox.path(".planning"), sandbox.path("plans")).unwrap();
    std::os::unix::fs::symlink("plans", sandbox.path(".planning")).unwrap();
    for arguments in ["check .planning", "check .planning/", "check .planning/STATE.md"] {
        assert_eq!(target_paths(&sandbox.json(arguments)), [".planning"]);
    }
}

#[test]
fn check_and_board_find_the_same_boards() {
    let sandbox = Sandbox::new();
    for place in ["docs/build", "web/dist", "build", "venv"] {
        add_ticket(&sandbox, &format!("{place}/backlog"), "0001-login");
    }
    sandbox.write("web/package.json", "{}");
    assert_eq!(target_paths(&sandbox.json("check")), ["docs/build/backlog"]);
    let boards = sandbox.json("board").report()["boards"].clone();
    assert_eq!(
        (boards.as_array().unwrap().len(), boards[0]["path"].as_str()),
        (1, Some("docs/build/backlog"))
    );
}

#[test]
fn a_planning_directory_that_is_a_repository_of_its_own_is_a_target() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store")], 0);
    sandbox.git("init -q .planning");
    assert_eq!(target_paths(&sandbox.json("check .planning")), [".planning"]);
    assert_eq!(target_paths(&sandbox.json("-C .planning check")), ["."]);
}

#[cfg(unix)]
#[test]
fn a_linked_board_can_be_named() {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "tickets", "0001-login");
    std::os::unix::fs::symlink("tickets", sandbox.path("backlog")).unwrap();
    for arguments in ["check backlog", "board backlog"] {
        assert_eq!(sandbox.json(arguments).rules(), ["unlisted_ticket"], "{arguments}");
    }
}

#[cfg(unix)]
#[test]
fn a_broken_link_with_a_workflow_s_name_fails_the_run() {
    for name in [".planning", ".plan"] {
        let sandbox = Sandbox::new();
        std::os::unix::fs::symlink("gone", sandbox.path(name)).unwrap();
        let run = sandbox.json("check");
        assert_eq!((run.code, run.findings()[0]["path"].as_str()), (1, Some(name)));
    }
}
