use super::{add_unlisted_ticket, lay_planning};
use crate::support::Sandbox;

const FILE: &str = "plan-doctor.baseline.json";
/// Version 1 as it is released. Every later release must read it.
const VERSION_1: &str = r#"{
  "version": 1,
  "findings": [
    {"path": "a/backlog/0001-login.md", "rule": "unlisted_ticket", "keys": {"id": "0001"}, "count": 1},
    {"path": "b/backlog/0001-login.md", "rule": "unlisted_ticket", "keys": {"id": "0001"}, "count": 1}
  ]
}
"#;

fn two_boards() -> Sandbox {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "b/backlog", "0001-login");
    add_unlisted_ticket(&sandbox, "a/backlog", "0001-login");
    sandbox
}

#[test]
fn it_is_versioned_sorted_and_has_one_entry_a_line() {
    let sandbox = two_boards();
    assert_eq!(sandbox.run("check --write-baseline").code, 0);
    assert_eq!(sandbox.read(FILE), VERSION_1);
}

#[test]
fn a_stored_baseline_keeps_its_line_endings_and_bom() {
    let sandbox = two_boards();
    let stored = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n"));
    sandbox.write(FILE, &stored);
    assert_eq!(sandbox.json("check").report()["baselined"], 2);
    sandbox.run("check --write-baseline");
    assert_eq!(sandbox.read(FILE), stored);
}

#[test]
fn it_survives_moved_lines_and_catches_one_more_of_a_kind() {
    let sandbox = Sandbox::new();
    let task = ".plan/local/plans/one/tasks/TASK-001.json";
    sandbox
        .write(task, r#"{"title": "2099-01-01-00-001"}"#)
        .run("check --write-baseline");
    sandbox.write(task, "{\n\n\"description\": \"see 2099-01-01-00-001\"}");
    assert_eq!(sandbox.json("check").code, 0);
    sandbox.write(task, r#"{"title": "2099-01-01-00-001 and 2099-01-01-00-001"}"#);
    assert_eq!(sandbox.json("check").rules(), ["phantom_lesson_id"]);
}

#[test]
fn writing_for_one_path_keeps_the_entries_outside_it() {
    let sandbox = two_boards();
    sandbox.write(FILE, VERSION_1).run("board --write");
    sandbox.run("check a --write-baseline");
    assert!(!sandbox.read(FILE).contains("a/backlog") && sandbox.read(FILE).contains("b/backlog"));
    sandbox.run("check --write-baseline");
    assert!(!sandbox.read(FILE).contains("backlog"));
    assert_eq!(sandbox.json("check").code, 0);
}

#[test]
fn a_damaged_one_is_an_error_that_only_a_whole_rewrite_mends() {
    let sandbox = two_boards();
    sandbox.write(FILE, "<<<<<<< HEAD\n");
    for arguments in ["check", "check a --write-baseline"] {
        let run = sandbox.json(arguments);
        assert_eq!(
            (run.code, run.report()["error"].as_str()),
            (2, Some("invalid_baseline"))
        );
    }
    assert_eq!(sandbox.json("check --no-baseline").code, 1);
    sandbox.run("check --write-baseline");
    assert_eq!(sandbox.read(FILE), VERSION_1);
}

#[test]
fn one_of_the_wrong_shape_is_told_what_belongs_there() {
    let sandbox = two_boards();
    for text in ["7", r#"{"version": 1, "findings": [7]}"#] {
        let error = sandbox.write(FILE, text).run("check").stderr;
        assert!(error.contains("expected an object with a `"), "{error}");
    }
}

#[test]
fn a_later_version_is_neither_read_nor_overwritten() {
    let sandbox = two_boards();
    sandbox.write(FILE, r#"{"version": 2}"#);
    assert_eq!(
        sandbox.json("check --write-baseline").report()["error"],
        "invalid_baseline"
    );
    assert_eq!(sandbox.read(FILE), r#"{"version": 2}"#);
}

#[test]
fn a_finding_in_both_the_baseline_and_the_merge_base_excuses_only_itself() {
    let sandbox = Sandbox::new();
    let task = ".plan/local/plans/one/tasks/TASK-001.json";
    sandbox
        .write(task, r#"{"title": "2099-01-01-00-001"}"#)
        .run("check --write-baseline");
    sandbox.commit("an old fault");
    sandbox.write(task, r#"{"title": "2099-01-01-00-001 and 2099-01-01-00-001"}"#);
    assert_eq!(sandbox.json("check --base HEAD").rules(), ["phantom_lesson_id"]);
}

#[test]
fn a_finding_for_several_plans_stays_old_as_they_are_mended_and_is_new_when_one_joins() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store"), (2, "import")], 1);
    let add = |name: &str| _ = sandbox.write(&format!(".planning/phases/01-store/{name}.md"), "---\nwave: 1\n---\n");
    ["01-02-PLAN", "01-03-PLAN"].into_iter().for_each(add);
    sandbox
        .commit("two plans with no summary")
        .run("check --write-baseline");
    let reported = || ["check", "check --no-baseline --base HEAD"].map(|arguments| sandbox.json(arguments).rules());
    add("01-02-SUMMARY");
    assert_eq!(reported(), [[""; 0]; 2]);
    add("01-04-PLAN");
    assert_eq!(reported(), [["summary_missing"]; 2]);
}

#[test]
fn what_could_not_be_read_is_never_accepted() {
    let sandbox = two_boards();
    sandbox
        .write("a/backlog/STATUS.md", b"## Open\n\nCaf\xe9\n")
        .commit("an index in another encoding");
    let written = sandbox.json("check --write-baseline");
    assert_eq!(
        (written.code, written.rules()),
        (0, vec!["unreadable_index".to_owned()])
    );
    assert!(!sandbox.read(FILE).contains("unreadable_index"));
    for arguments in ["check", "check --base HEAD"] {
        assert_eq!(sandbox.json(arguments).rules(), ["unreadable_index"], "{arguments}");
    }
    sandbox.write(
        "plan-doctor.toml",
        "[[ignore]]\nrule = 'unreadable_index'\nreason = 'known'\n",
    );
    assert_eq!(sandbox.json("check").code, 0);
}

#[test]
fn writing_keeps_the_entries_of_a_target_that_could_not_be_read() {
    let sandbox = two_boards();
    sandbox
        .write(FILE, VERSION_1)
        .write("a/backlog/STATUS.md", b"## Open\n\nCaf\xe9\n");
    assert_eq!(sandbox.json("check").report()["baseline_mended"], 0);
    sandbox.run("check --write-baseline");
    assert_eq!(sandbox.read(FILE), VERSION_1);
}

#[test]
fn a_collision_that_grows_is_new() {
    let sandbox = Sandbox::new();
    for stem in ["0001-login", "0001-search"] {
        add_unlisted_ticket(&sandbox, "backlog", stem);
    }
    sandbox
        .commit("two tickets with one number")
        .run("check --write-baseline");
    let is_reported = |arguments| sandbox.json(arguments).rules().contains(&"id_collision".to_owned());
    assert_eq!(
        ["check", "check --no-baseline --base HEAD"].map(is_reported),
        [false, false]
    );
    add_unlisted_ticket(&sandbox, "backlog", "0001-undo");
    assert_eq!(
        ["check", "check --no-baseline --base HEAD"].map(is_reported),
        [true, true]
    );
}

#[test]
fn a_warning_that_has_become_an_error_is_new_unless_the_configuration_made_it_one() {
    let sandbox = Sandbox::new();
    sandbox.write(".planning/PROJECT.md", "# Project\n").commit("not begun");
    sandbox.write("plan-doctor.toml", "[rules]\nrequired_file_missing = 'error'\n");
    assert_eq!(sandbox.json("check --base HEAD").code, 0);
    sandbox
        .write("plan-doctor.toml", "")
        .write(".planning/ROADMAP.md", "# Roadmap\n\n- [ ] Phase 1: Store\n");
    let finding = sandbox.json("check --base HEAD").finding("required_file_missing");
    assert_eq!(
        (finding["file"].as_str(), finding["severity"].as_str()),
        (Some("STATE.md"), Some("error"))
    );
}

#[test]
fn entries_whose_fault_is_gone_are_counted_where_the_run_looked() {
    let sandbox = two_boards();
    sandbox.write(FILE, VERSION_1).run("board a --write");
    let mended =
        ["check", "check a", "check b"].map(|arguments| sandbox.json(arguments).report()["baseline_mended"].clone());
    assert_eq!(mended, [1, 1, 0]);
    assert!(sandbox.run("check").stdout.contains("1 fault in the baseline is gone"));
}

#[test]
fn a_collision_that_has_grown_is_not_called_gone() {
    let demo = Sandbox::from_fixture("board");
    demo.run("check --write-baseline");
    demo.write(
        "management/backlog/0004-third.md",
        demo.read("management/backlog/0004-deposits.md"),
    );
    let run = demo.json("check");
    assert_eq!(
        (run.rules(), &run.report()["baseline_mended"]),
        (vec!["id_collision".to_owned()], &0.into())
    );

    demo.run("board --write --yes");
    assert!(
        demo.run("check")
            .stdout
            .contains("once the findings above are fixed, --write-baseline")
    );
}

/// The file was written by the first release, for these demos with an index in another encoding.
#[test]
fn a_released_baseline_accepts_all_that_it_did_but_what_could_not_be_read() {
    let demos = Sandbox::from_fixture("");
    demos.write(FILE, include_str!("released-baseline.json"));
    demos.write("board/management/bugs/STATUS.md", b"## Open\n\nCaf\xe9\n");
    let run = demos.json("check board kata marshall planning");
    // That release reported only one fault of Kata's STATE.md, so it never accepted the other.
    assert_eq!(run.rules(), ["unreadable_index", "state_behind_roadmap"]);
    assert_eq!(
        (&run.report()["baselined"], &run.report()["baseline_mended"]),
        (&18.into(), &0.into())
    );
}

#[test]
fn an_entry_for_a_remark_accepts_no_fault_unless_it_has_no_severity() {
    let sandbox = two_boards();
    sandbox
        .write("plan-doctor.toml", "[rules]\nunlisted_ticket = \"info\"\n")
        .run("check --write-baseline");
    assert_eq!(sandbox.json("check").report()["baselined"], 2);
    let run = sandbox.write("plan-doctor.toml", "").json("check");
    assert_eq!((run.rules().len(), &run.report()["baseline_mended"]), (2, &0.into()));
    sandbox.run("check a --write-baseline");
    assert_eq!(
        sandbox.json("check").finding("unlisted_ticket")["path"],
        "b/backlog/0001-login.md"
    );
    sandbox
        .write(FILE, VERSION_1)
        .write("plan-doctor.toml", "[rules]\nunlisted_ticket = \"error\"\n");
    assert_eq!(sandbox.json("check").report()["baselined"], 2);
}

#[test]
fn a_damaged_one_stops_a_repair_before_it_writes() {
    let sandbox = two_boards();
    let before = sandbox.write(FILE, "{").snapshot();
    assert_eq!(sandbox.json("fix . --yes").report()["error"], "invalid_baseline");
    assert!(sandbox.snapshot() == before);
}

// Other systems allow no path this long.
#[cfg(target_os = "linux")]
#[test]
fn one_that_could_not_be_read_again_is_not_written() {
    let sandbox = Sandbox::new();
    let deep = vec!["d".repeat(200); 15].join("/");
    let tasks: String = (1..=1000)
        .map(|task| format!("- [x] {task}. Task\n  - [ ] {task}.1 Step\n"))
        .collect();
    for feature in 0..6 {
        sandbox.write(&format!("{deep}/.kiro/specs/{feature}/tasks.md"), &tasks);
    }
    let run = sandbox.json("check --write-baseline");
    assert_eq!((run.code, &run.report()["error"]), (2, &"baseline_too_large".into()));
    assert!(!sandbox.path(FILE).exists());
}
