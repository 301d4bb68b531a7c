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
    sandbox.write(task, r#"{"title": "2099-01-01-00-001"}"#).run("check --write-baseline");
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
        assert_eq!((run.code, run.report()["error"].as_str()), (2, Some("invalid_baseline")));
    }
    assert_eq!(sandbox.json("check --no-baseline").code, 1);
    sandbox.run("check --write-baseline");
    assert_eq!(sandbox.read(FILE), VERSION_1);
}

#[test]
fn a_later_version_is_neither_read_nor_overwritten() {
    let sandbox = two_boards();
    sandbox.write(FILE, r#"{"version": 2}"#);
    assert_eq!(sandbox.json("check --write-baseline").report()["error"], "invalid_baseline");
    assert_eq!(sandbox.read(FILE), r#"{"version": 2}"#);
}

#[test]
fn a_finding_in_both_the_baseline_and_the_merge_base_excuses_only_itself() {
    let sandbox = Sandbox::new();
    let task = ".plan/local/plans/one/tasks/TASK-001.json";
    sandbox.write(task, r#"{"title": "2099-01-01-00-001"}"#).run("check --write-baseline");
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
    sandbox.commit("two plans with no summary").run("check --write-baseline");
    let reported = || ["check", "check --no-baseline --base HEAD"].map(|arguments| sandbox.json(arguments).rules());
    add("01-02-SUMMARY");
    assert_eq!(reported(), [[""; 0]; 2]);
    add("01-04-PLAN");
    assert_eq!(reported(), [["summary_missing"]; 2]);
}
