//! States of git, and of its environment, in which a migration could lose work or commit the wrong thing.

use serde_json::json;

use super::{JOURNAL, ROADMAP, demo};
use crate::support::{Run, Sandbox};

const NOTES: &str = ".planning/phases/pending/01-reminders/notes.md";
const PRIVATE: &str = ".planning/phases/pending/01-reminders/private.txt";

/// `main` and `other` have each changed the file `clash`, and `main` has changed it twice.
fn diverged() -> Sandbox {
    let sandbox = demo();
    sandbox
        .write("clash", "start\n")
        .commit("Start")
        .git("checkout -qb other");
    sandbox
        .write("clash", "theirs\n")
        .commit("Theirs")
        .git("checkout -q main");
    sandbox
        .write("clash", "first\n")
        .commit("First")
        .write("clash", "ours\n")
        .commit("Ours");
    sandbox
}

/// For a command that is meant to stop halfway.
fn begin(sandbox: &Sandbox, arguments: &str) {
    sandbox
        .program("git")
        .args(shlex::split(arguments).unwrap())
        .output()
        .unwrap();
}

#[track_caller]
fn assert_refused(sandbox: &Sandbox, cause: &str) {
    let before = sandbox.snapshot();
    for command in ["migrate --yes", "migrate --auto", "migrate --yes --no-commit"] {
        let run = sandbox.json(command);
        assert_eq!(
            (run.code, &run.report()["error"]),
            (1, &json!("unsafe_input")),
            "{run:?}"
        );
        assert!(run.stdout.contains(cause), "{run:?}");
        assert_eq!(sandbox.snapshot(), before);
    }
}

#[test]
fn nothing_is_written_until_an_operation_with_conflicts_has_ended() {
    for (start, cause) in [
        ("merge other", "a merge"),
        ("rebase other", "a rebase"),
        ("rebase --apply other", "a rebase"),
        ("cherry-pick other", "a cherry-pick"),
        ("revert --no-edit HEAD~", "a revert"),
    ] {
        let sandbox = diverged();
        begin(sandbox.write(NOTES, "never committed\n"), start);
        assert_refused(&sandbox, cause);
        sandbox.write("clash", "resolved\n").git("add clash");
        assert_refused(&sandbox, cause);
        sandbox.git(&format!("{} --abort", start.split(' ').next().unwrap()));
        assert_eq!(sandbox.read(NOTES), "never committed\n");
        assert_eq!(sandbox.json("migrate --yes").code, 0, "after {start}");
    }
}

#[test]
fn other_states_that_are_undone_in_the_end_are_refused_too() {
    for (start, cause) in [("merge --squash other", "conflicts"), ("bisect start", "a bisection")] {
        let sandbox = diverged();
        begin(&sandbox, start);
        assert_refused(&sandbox, cause);
    }
}

#[test]
fn a_rebase_without_conflicts_takes_in_no_untracked_file() {
    let sandbox = diverged();
    begin(sandbox.write(NOTES, "never committed\n"), "rebase --exec false HEAD~");
    let report = sandbox.json("migrate --yes").report();
    assert_eq!(
        [&report["roadmap"], &report["phases"], &report["error"]],
        ["migrated", "failed", "unsafe_input"]
    );
    sandbox.git("rebase --abort");
    assert_eq!(sandbox.read(NOTES), "never committed\n");
}

#[test]
fn a_merge_stops_a_resumed_repair_but_not_a_preview() {
    let sandbox = diverged();
    begin(&sandbox, "merge other");
    assert_eq!(sandbox.json("migrate --dry-run").code, 0);
    let files = json!([{"from": "PROJECT.md", "to": "OTHER.md"}]);
    sandbox.write(
        JOURNAL,
        json!({"version": 1, "repair": "phases", "pass": 2, "files": files}).to_string(),
    );
    assert_refused(&sandbox, "a merge");
}

#[test]
fn a_sparse_checkout_must_hold_all_of_the_plans() {
    let sandbox = demo();
    sandbox.write("src/main.c", "").commit("Start");
    sandbox.git("sparse-checkout set .planning/phases/active .planning/phases/completed");
    assert_refused(&sandbox, "sparse checkout lacks phases/pending");
    sandbox.git("sparse-checkout add .planning");
    assert_eq!(
        sandbox.json("migrate --yes").report()["commits"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[cfg(unix)]
#[test]
fn under_rebase_exec_in_a_linked_worktree_the_commits_touch_only_the_plans() {
    let sandbox = demo();
    let elsewhere = Sandbox::new();
    let linked = format!("-C '{}'", elsewhere.root().display());
    sandbox.write("ROADMAP.md", "The product's own.\n").commit("Start");
    sandbox.git(&format!("worktree add -q -b work '{}'", elsewhere.root().display()));
    sandbox.git(&format!("{linked} commit -q --allow-empty -m More"));
    sandbox.git(&format!(
        "{linked} rebase --exec \"'{}' migrate --yes\" main",
        crate::support::executable().display()
    ));
    let changed = sandbox.git("diff --name-only main work");
    assert!(
        changed.contains(ROADMAP) && changed.lines().all(|path| path.starts_with(".planning/")),
        "{changed}"
    );
}

#[test]
fn inherited_variables_do_not_redirect_the_commit() {
    let other = Sandbox::new();
    let before = other.write("README.md", "Another project\n").commit("Start").snapshot();
    for (name, value) in [
        ("GIT_DIR", other.path(".git")),
        ("GIT_WORK_TREE", other.root().to_owned()),
        ("GIT_OBJECT_DIRECTORY", other.path(".git/objects")),
        ("GIT_LITERAL_PATHSPECS", "1".into()),
    ] {
        let sandbox = demo();
        let run = Run::from(
            sandbox
                .commit("Start")
                .command("migrate --yes")
                .env(name, value)
                .output()
                .unwrap(),
        );
        assert_eq!(
            (run.code, sandbox.git("status --porcelain").as_str()),
            (0, ""),
            "{name}: {run:?}"
        );
        assert_eq!(other.snapshot(), before, "{name}");
    }
}

#[cfg(unix)]
#[test]
fn a_hook_that_migrates_leaves_the_users_commit_alone() {
    let sandbox = demo();
    let hook = format!(
        "#!/bin/sh\nexec '{}' migrate --yes\n",
        crate::support::executable().display()
    );
    sandbox
        .commit("Start")
        .write_executable(".git/hooks/pre-commit", hook)
        .write("mine", "work\n")
        .commit("Mine");
    assert_eq!(sandbox.git("log --format=%s"), "Mine\nStart\n");
    assert_eq!(sandbox.git("show --name-only --format="), "mine\n");
    assert_eq!(sandbox.json("migrate").report()["phases"], "no_collisions");
}

#[cfg(unix)]
#[test]
fn our_own_hooks_do_not_block_a_migration() {
    for command in ["check --base HEAD", "migrate --auto"] {
        let sandbox = demo();
        let hook = format!(
            "#!/bin/sh\nexec '{}' {command}\n",
            crate::support::executable().display()
        );
        let run = sandbox
            .commit("Start")
            .write_executable(".git/hooks/pre-commit", hook)
            .json("migrate --yes");
        assert_eq!(
            (run.code, sandbox.git("status --porcelain").as_str()),
            (0, ""),
            "{command}: {run:?}"
        );
    }
}

#[test]
fn a_file_ignored_under_its_old_name_is_not_committed() {
    let sandbox = demo();
    sandbox
        .write(".gitignore", PRIVATE)
        .write(PRIVATE, "not for the repository\n")
        .commit("Start");
    let run = sandbox.json("migrate --yes");
    assert_eq!(
        sandbox.git("status --porcelain"),
        "?? .planning/phases/active/03-reminders/private.txt\n"
    );
    assert!(
        run.report()["not_committed"][0]
            .as_str()
            .unwrap()
            .contains("03-reminders/private.txt"),
        "{run:?}"
    );
}

#[test]
fn a_resumed_repair_knows_what_was_ignored() {
    let sandbox = Sandbox::new();
    sandbox
        .write(ROADMAP, "old\n")
        .write(".planning/phases/01-a/02-01-PLAN.md", "")
        .commit("Start");
    std::fs::rename(
        sandbox.path(".planning/phases/01-a"),
        sandbox.path(".planning/phases/02-a"),
    )
    .unwrap();
    sandbox.write(".planning/phases/02-a/private.txt", "");
    let dirs = json!([{"from": "phases/01-a", "via": "phases/tmp-1-a", "to": "phases/02-a"}]);
    let ignored = ["phases/02-a/private.txt"];
    let journal =
        json!({"version": 1, "repair": "phases", "pass": 2, "commit": "Move", "dirs": dirs, "ignored": ignored});
    sandbox.write(JOURNAL, journal.to_string()).run("migrate");
    assert_eq!(
        sandbox.git("show --name-only --format="),
        ".planning/phases/02-a/02-01-PLAN.md\n"
    );
}

#[test]
fn nothing_is_committed_when_the_config_may_forbid_it() {
    for config in [
        &b"{\"commit_docs\": false,}"[..],
        b"{\n<<<<<<< HEAD\n\"commit_docs\": true\n=======\n\"commit_docs\": false\n>>>>>>> other\n}\n",
        &[0; 40],
    ] {
        let sandbox = demo();
        let run = sandbox
            .write(".planning/config.json", config)
            .commit("Start")
            .json("migrate --yes --profile kata");
        assert_eq!((run.code, &run.report()["phases"]), (0, &json!("migrated")), "{run:?}");
        assert!(
            run.report()["not_committed"][0]
                .as_str()
                .unwrap()
                .contains("config.json"),
            "{run:?}"
        );
        assert_eq!(
            sandbox.git("log --format=%s") + &sandbox.git("diff --cached"),
            "Start\n"
        );
    }
}
