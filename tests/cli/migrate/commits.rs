//! The commits, with real git.

use serde_json::json;

use super::{JOURNAL, ROADMAP, STATE, demo};
use crate::support::Sandbox;

const MESSAGES: [&str; 2] = [
    "docs: migrate ROADMAP.md to current format",
    "chore: migrate phase directories to globally sequential numbering",
];

fn committed_demo() -> Sandbox {
    let sandbox = demo();
    sandbox.write("README.md", "Toolshed\n").commit("Start");
    sandbox
}

#[test]
fn each_repair_gets_its_own_commit_and_the_users_work_stays_out() {
    let sandbox = committed_demo();
    sandbox
        .write("README.md", "staged\n")
        .write(".planning/PROJECT.md", "staged\n")
        .git("add -A");
    sandbox.write(".planning/phases/completed/02-loans/notes.md", "untracked\n");
    let status = sandbox.git("status --porcelain");
    assert_eq!(
        sandbox.json("-C .planning/phases migrate --yes").report()["commits"],
        json!(MESSAGES)
    );
    assert_eq!(
        sandbox.git("log --reverse --format=%s -2").lines().collect::<Vec<_>>(),
        MESSAGES
    );
    assert_eq!(sandbox.git("show --name-only --format= HEAD~").trim(), ROADMAP);
    assert_eq!(sandbox.git("status --porcelain"), status);
    assert!(!sandbox.git("log --name-only").contains("plan-doctor"));
}

// Windows allows no `*` in a name.
#[cfg(unix)]
#[test]
fn odd_names_and_empty_directories_are_no_obstacle() {
    let sandbox = demo();
    sandbox
        .write(".planning/phases/pending/01-[a]* b/01-NOTES.md", "odd name\n")
        .commit("Start");
    let run = sandbox.mkdir(".planning/phases/pending/01-empty").json("migrate --yes");
    assert_eq!((run.code, &run.report()["commits"]), (0, &json!(MESSAGES)), "{run:?}");
    let tracked = sandbox.git("ls-files");
    assert!(
        tracked.contains("03-reminders/03-02-PLAN.md") && tracked.contains("05-[a]* b/05-NOTES.md"),
        "{tracked}"
    );
    assert!(!tracked.contains("01-reminders"), "{tracked}");
}

#[test]
fn uncommitted_work_in_reach_of_a_repair_is_neither_committed_nor_lost() {
    let notes = ".planning/phases/pending/01-reminders/notes.md";
    let new = ".planning/phases/pending/01-reminders/new.md";
    for (file, git) in [
        (ROADMAP, "status"),
        (ROADMAP, "add -A"),
        (STATE, "status"),
        (notes, "status"),
        (notes, "add -A"),
        (
            notes,
            "update-index --assume-unchanged .planning/phases/pending/01-reminders/notes.md",
        ),
        (new, "status"),
        (new, "add --intent-to-add ."),
    ] {
        let sandbox = demo();
        sandbox.write(notes, "Notes\n").commit("Start");
        let old = std::fs::read_to_string(sandbox.path(file)).unwrap_or_default();
        sandbox.write(file, old + "\nMy own thought.\n").git(git);
        let staged = sandbox.git("diff --cached");
        let run = sandbox.json("migrate --yes");
        assert_eq!(
            (run.code, &run.report()["phases"]),
            (0, &json!("migrated")),
            "{file} {git}: {run:?}"
        );
        assert!(
            run.report()["not_committed"][0].as_str().unwrap().contains("by hand"),
            "{file} {git}: {run:?}"
        );
        assert!(!sandbox.git("log -p").contains("My own thought"), "{file} {git}");
        assert_eq!(sandbox.git("diff --cached"), staged, "{file} {git}");
        assert!(
            sandbox
                .read(&file.replace("pending/01", "active/03"))
                .contains("My own thought"),
            "{file} {git}"
        );
    }
}

#[test]
fn auto_commits_no_edit_of_the_roadmap_and_no_file_that_git_never_had() {
    let edited = committed_demo();
    edited.write(ROADMAP, edited.read(ROADMAP) + "\nMy own thought.\n");
    let untracked = demo();
    untracked.git("init -q");
    for sandbox in [edited, untracked] {
        let report = sandbox.json("migrate --auto").report();
        assert_eq!(
            (&report["roadmap"], &report["commits"]),
            (&json!("migrated"), &json!([]))
        );
        assert!(
            report["not_committed"][0].as_str().unwrap().contains("ROADMAP.md"),
            "{report}"
        );
    }
}

#[test]
fn a_resumed_repair_commits_nothing_that_was_edited_meanwhile() {
    let sandbox = Sandbox::new();
    sandbox
        .write(ROADMAP, "old\n")
        .write(".planning/phases/01-a/notes.md", "Notes\n")
        .commit("Start");
    std::fs::rename(
        sandbox.path(".planning/phases/01-a"),
        sandbox.path(".planning/phases/02-a"),
    )
    .unwrap();
    let dirs = json!([{"from": "phases/01-a", "via": "phases/tmp-1-a", "to": "phases/02-a"}]);
    let journal = json!({"version": 1, "repair": "phases", "pass": 2, "commit": "Move", "dirs": dirs});
    sandbox
        .write(".planning/phases/02-a/notes.md", "Mine\n")
        .write(JOURNAL, journal.to_string());
    assert_eq!(sandbox.json("migrate").report()["phases"], "migrated");
    assert_eq!(sandbox.git("log --format=%s"), "Start\n");
}

#[test]
fn line_endings_that_git_converts_are_no_edit() {
    let sandbox = demo();
    sandbox.write(".gitattributes", "*.md text eol=crlf\n");
    sandbox
        .write(ROADMAP, sandbox.read(ROADMAP).replace('\n', "\r\n"))
        .commit("Start");
    assert_eq!(sandbox.json("migrate --yes").report()["commits"], json!(MESSAGES));
}

#[test]
fn a_tracked_file_stays_tracked_though_a_rule_ignores_it() {
    let sandbox = committed_demo();
    sandbox
        .write(".gitignore", "*-CONTEXT.md\n*.log\n")
        .write(".planning/phases/active/01-reminders/run.log", "noise\n");
    assert_eq!(sandbox.json("migrate --yes").code, 0);
    let tracked = sandbox.git("ls-tree -r --name-only HEAD");
    assert!(
        tracked.contains("04-waiting-list/04-CONTEXT.md") && !tracked.contains("run.log"),
        "{tracked}"
    );
}

#[test]
fn nothing_is_committed_where_the_project_or_the_user_says_so() {
    for (flag, path, text) in [
        ("--no-commit", "README.md", ""),
        ("", ".planning/config.json", r#"{"commit_docs": false}"#),
        ("", ".planning/config.json", r#"{"planning": {"commit_docs": "false"}}"#),
        ("", ".gitignore", ".planning/\n"),
    ] {
        let sandbox = demo();
        sandbox.write(path, text).commit("Start");
        let run = sandbox.json(&format!("migrate --yes {flag}"));
        assert_eq!(
            (run.code, &run.report()["phases"], &run.report()["commits"]),
            (0, &json!("migrated"), &json!([]))
        );
        assert_eq!(
            sandbox.git("log --format=%s") + &sandbox.git("diff --cached"),
            "Start\n"
        );
    }
    let without_repository = demo().json("migrate --yes");
    assert_eq!(
        (without_repository.code, &without_repository.report()["commits"]),
        (0, &json!([]))
    );
}

#[cfg(unix)]
#[test]
fn a_failed_commit_keeps_the_changes_and_ends_the_journal() {
    let sandbox = committed_demo();
    sandbox.write_executable(".git/hooks/pre-commit", "#!/bin/sh\necho not on a Friday >&2\nexit 1\n");
    let run = sandbox.json("migrate --yes");
    let report = run.report();
    assert_eq!(
        [&report["error"], &report["roadmap"], &report["phases"]],
        ["commit_failed", "migrated", "migrated"]
    );
    assert!(run.code == 1 && run.stdout.contains("not on a Friday"), "{run:?}");
    assert!(sandbox.path(".planning/phases/active/03-reminders").exists() && !sandbox.path(JOURNAL).exists());
}

#[test]
fn a_resumed_repair_is_committed_once() {
    let sandbox = Sandbox::new();
    sandbox.write(ROADMAP, "old\n").commit("Start");
    let writes = json!([{"path": "ROADMAP.md", "before": "old\n", "after": "new\n"}]);
    let journal = json!({"version": 1, "repair": "roadmap", "pass": 1, "commit": MESSAGES[0], "writes": writes});
    // The second time, it is as if the run had died between its commit and the journal's deletion.
    for commits in [json!([MESSAGES[0]]), json!([])] {
        let run = sandbox.write(JOURNAL, journal.to_string()).json("migrate");
        assert_eq!(
            (run.code, &run.report()["roadmap"], &run.report()["commits"]),
            (0, &json!("migrated"), &commits)
        );
        assert_eq!(sandbox.git("status --porcelain"), "");
    }
}
