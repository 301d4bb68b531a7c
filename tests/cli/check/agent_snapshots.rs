//! The agent hook's snapshots: what it sees that git does not hold, and what git did that is not the agent's work.

use std::fs;

use serde_json::json;

use super::agent_session::{PHASES, follow_advice, project, send, spawn_with, told, untick};
use super::{edit_roadmap, lay_planning, remove};
use crate::support::{Run, Sandbox};

const ROADMAP: &str = ".planning/ROADMAP.md";

fn begun() -> Sandbox {
    let sandbox = project();
    assert_eq!(told(&sandbox, "SessionStart"), "");
    sandbox
}

fn tells_of_loss(sandbox: &Sandbox) -> bool {
    told(sandbox, "Stop").contains("work_vanished")
}

fn stop_silenced(sandbox: &Sandbox) {
    let event = json!({"hook_event_name": "Stop", "session_id": "one", "stop_hook_active": true});
    let run = Run::from(spawn_with(sandbox, &event).wait_with_output().unwrap());
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
}

/// Stops in another directory, and returns the reply.
fn stop_in(sandbox: &Sandbox, directory: &str, project_variable: bool) -> String {
    let mut command = sandbox.command("check --format agent-hook");
    if project_variable {
        command.env("CLAUDE_PROJECT_DIR", sandbox.root());
    }
    let event = json!({"hook_event_name": "Stop", "session_id": "one", "stop_hook_active": false});
    command
        .current_dir(sandbox.path(directory))
        .write_stdin(event.to_string());
    let run = Run::from(command.output().unwrap());
    run.report()["reason"].as_str().unwrap().to_owned()
}

fn overwrite_roadmap(sandbox: &Sandbox) {
    sandbox.write(ROADMAP, "### Phase 4: sync\n");
}

fn collide(sandbox: &Sandbox, name: &str) {
    sandbox.write(
        &format!(".planning/phases/05-{name}/05-01-PLAN.md"),
        "---\nwave: 1\n---\n",
    );
}

fn finish_two_more_plans(sandbox: &Sandbox) -> [String; 2] {
    ["03-02", "03-03"].map(|plan| {
        let stem = format!(".planning/phases/03-export/{plan}");
        sandbox.write(&format!("{stem}-PLAN.md"), "---\nwave: 1\n---\n");
        sandbox.write(&format!("{stem}-SUMMARY.md"), format!("Built {plan}.\n"));
        format!("{stem}-SUMMARY.md")
    })
}

/// Clones the project as the remote `origin`, and commits a change there.
fn colleague(sandbox: &Sandbox, change: impl Fn(&Sandbox)) -> Sandbox {
    let other = Sandbox::new();
    other.git(&format!("clone -q '{}' .", sandbox.root().display()));
    change(&other);
    other.commit("theirs");
    sandbox.git(&format!("remote add origin '{}'", other.root().display()));
    other
}

#[test]
fn it_sees_a_loss_of_plans_that_git_never_had() {
    for is_in_git in [false, true] {
        let sandbox = Sandbox::new();
        if is_in_git {
            sandbox.write(".gitignore", ".planning/\n").commit("start");
        }
        lay_planning(&sandbox, PHASES, 3);
        let before = sandbox.read(ROADMAP);
        told(&sandbox, "SessionStart");
        remove(&sandbox, ".planning");
        let reason = told(&sandbox, "Stop");
        assert!(reason.contains("Fix: unless this was meant"), "{reason}");
        follow_advice(&sandbox, &reason);
        assert_eq!((sandbox.read(ROADMAP), told(&sandbox, "Stop")), (before, String::new()));
    }
}

#[test]
fn the_advice_for_a_tracker_that_is_gone_brings_back_its_folder_and_its_stories() {
    let sandbox = Sandbox::new();
    let tracker = "story_location: docs/work\ndevelopment_status:\n  1-1-shelf: done\n";
    sandbox.write("sprint/sprint-status.yaml", tracker);
    sandbox.write("sprint/retrospective.md", "It went well.\n");
    sandbox.write("docs/work/1-1-shelf.md", "# Story 1.1: Shelf\n\nStatus: done\n");
    let before = sandbox.snapshot();
    told(&sandbox, "SessionStart");
    remove(&sandbox, "sprint");
    remove(&sandbox, "docs");
    follow_advice(&sandbox, &told(&sandbox, "Stop"));
    assert!(sandbox.snapshot() == before);
}

#[test]
fn a_loss_that_recurs_is_said_again_with_what_a_silenced_stop_held_back() {
    let sandbox = begun();
    overwrite_roadmap(&sandbox);
    assert!(tells_of_loss(&sandbox));
    sandbox.git("checkout -- .");
    collide(&sandbox, "one");
    collide(&sandbox, "two");
    stop_silenced(&sandbox);
    overwrite_roadmap(&sandbox);
    let reason = told(&sandbox, "Stop");
    assert!(
        reason.contains("work_vanished") && reason.contains("phase_collision"),
        "{reason}"
    );
    assert_eq!(told(&sandbox, "Stop"), "");
}

#[test]
fn files_that_come_back_bring_no_news_of_their_old_faults() {
    let sandbox = project();
    sandbox.write(".planning/phases/01-store/01-07-SUMMARY.md", "It has no plan.\n");
    told(&sandbox, "SessionStart");
    remove(&sandbox, ".planning/phases");
    follow_advice(&sandbox, &told(&sandbox, "Stop"));
    stop_silenced(&sandbox);
    assert_eq!(told(&sandbox, "Stop"), "");
    assert!(sandbox.json("check").rules().contains(&"summary_orphan".to_owned()));
}

#[test]
fn a_loss_that_is_spread_over_turns_is_said_once() {
    let sandbox = begun();
    remove(&sandbox, ".planning/phases/01-store");
    assert!(!tells_of_loss(&sandbox));
    sandbox.write(".planning/PROJECT.md", "# Project\n\nMore.\n");
    assert!(!tells_of_loss(&sandbox));
    remove(&sandbox, ".planning/phases/02-import");
    assert!(tells_of_loss(&sandbox));
    sandbox.write(".planning/PROJECT.md", "# Project\n\nStill more.\n");
    assert!(!tells_of_loss(&sandbox));
}

#[test]
fn open_tasks_that_go_one_in_each_turn_add_up_to_a_loss() {
    let sandbox = Sandbox::new();
    let names = [
        "Load the tiles",
        "Draw roads",
        "Label towns",
        "Add a scale",
        "Shade hills",
        "Print it",
        "Fold it",
    ];
    let mut replies = Vec::new();
    for count in (4..=names.len()).rev() {
        let mut tasks = format!("- [x] 1. {}\n", names[0]);
        for (index, name) in names[..count].iter().enumerate().skip(1) {
            tasks += &format!("- [ ] {}. {name}\n", index + 1);
        }
        sandbox.write(".kiro/specs/map/tasks.md", tasks);
        told(&sandbox, "SessionStart");
        replies.push(tells_of_loss(&sandbox));
    }
    assert_eq!(replies, [false, false, false, true]);
}

#[test]
fn a_reply_of_many_losses_stays_short_and_leads_to_the_rest() {
    let sandbox = Sandbox::new();
    for feature in 0..=20 {
        let tasks = format!("- [x] 1. Begin part{feature}\n- [x] 2. Test part{feature}\n- [ ] 3. Ship part{feature}\n");
        sandbox.write(&format!(".kiro/specs/part{feature}/tasks.md"), tasks);
    }
    told(&sandbox, "SessionStart");
    for feature in 1..=20 {
        remove(&sandbox, &format!(".kiro/specs/part{feature}"));
    }
    let reason = told(&sandbox, "Stop");
    assert_eq!(reason.matches("[work_vanished]").count(), 15, "{reason}");
    assert!(
        reason.contains("and 5 more; `plan-doctor restore --dry-run`"),
        "{reason}"
    );
    assert!(
        sandbox
            .run("restore --dry-run")
            .stdout
            .contains("Would restore 20 files")
    );
}

#[test]
fn work_that_one_turn_committed_and_lost_comes_back() {
    for is_reset in [false, true] {
        let sandbox = begun();
        let summaries = finish_two_more_plans(&sandbox);
        sandbox.commit("more");
        if is_reset {
            sandbox.git("reset -q --hard HEAD~");
        } else {
            summaries.iter().for_each(|summary| remove(&sandbox, summary));
        }
        follow_advice(&sandbox, &told(&sandbox, "Stop"));
        assert_eq!(sandbox.read(&summaries[1]), "Built 03-03.\n");
    }
}

#[test]
fn work_that_stays_on_its_branch_is_not_lost() {
    let sandbox = begun();
    sandbox.git("checkout -qb topic");
    finish_two_more_plans(&sandbox);
    sandbox.commit("more").git("checkout -q main");
    assert_eq!(told(&sandbox, "Stop"), "");
    sandbox.git("checkout -q topic");
    remove(&sandbox, ".planning/phases/03-export");
    follow_advice(&sandbox, &told(&sandbox, "Stop"));
    assert_eq!(sandbox.git("status --porcelain"), "");
}

#[test]
fn what_a_colleague_removed_is_not_the_sessions_loss() {
    let ways: [&[&str]; 4] = [
        &["pull -q --no-rebase --no-edit origin main"],
        &["pull -q --rebase origin main"],
        &["fetch -q origin", "merge -q --no-edit origin/main"],
        &["fetch -q origin", "merge -q --no-commit origin/main"],
    ];
    for commands in ways {
        let sandbox = project();
        let _other = colleague(&sandbox, |other| lay_planning(other, &PHASES[..1], 1));
        told(sandbox.write("notes.txt", "ours\n").commit("ours"), "SessionStart");
        for command in commands {
            sandbox.git(command);
        }
        assert_eq!(told(&sandbox, "Stop"), "", "{commands:?}");
    }
}

#[test]
fn a_pull_hides_neither_the_sessions_loss_nor_a_collision_of_the_two_sides() {
    let sandbox = begun();
    let _other = colleague(&sandbox, |other| collide(other, "theirs"));
    remove(&sandbox, ".planning/phases/01-store");
    remove(&sandbox, ".planning/phases/02-import");
    collide(&sandbox, "ours");
    sandbox.commit("ours").git("pull -q --rebase origin main");
    let reason = told(&sandbox, "Stop");
    assert!(
        reason.contains("work_vanished") && reason.contains("phase_collision"),
        "{reason}"
    );
}

#[test]
fn the_merge_of_a_local_branch_is_the_sessions_own_work() {
    let sandbox = project();
    sandbox.git("checkout -qb worker");
    remove(&sandbox, ".planning/phases");
    sandbox.commit("lost").git("checkout -q main");
    told(&sandbox, "SessionStart");
    sandbox.git("merge -q worker");
    assert!(tells_of_loss(&sandbox));
}

#[test]
fn in_a_folder_of_checkouts_each_one_may_switch_its_branch() {
    let (sandbox, origin) = (Sandbox::new(), Sandbox::new());
    origin.write("notes.txt", "code\n").commit("start").git("branch bare");
    lay_planning(&origin, PHASES, 3);
    sandbox.git(&format!("clone -q '{}' app", origin.commit("plans").root().display()));
    told(&sandbox, "SessionStart");
    sandbox.git("-C app checkout -q bare");
    assert_eq!(told(&sandbox, "Stop"), "");
    sandbox.git("-C app checkout -q main");
    remove(&sandbox, "app/.planning/phases");
    follow_advice(&sandbox, &told(&sandbox, "Stop"));
    assert_eq!(sandbox.git("-C app status --porcelain"), "");
}

#[test]
fn a_switch_of_branch_is_known_without_a_reflog() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, PHASES, 0);
    sandbox.commit("planned").git("branch older");
    lay_planning(&sandbox, PHASES, 3);
    told(sandbox.commit("done"), "SessionStart");
    sandbox.git("checkout -q older");
    remove(&sandbox, ".git/logs");
    assert_eq!(told(&sandbox, "Stop"), "");
}

#[test]
fn stashed_work_comes_back_from_the_stash_and_the_rest_from_a_snapshot() {
    for is_stashed in [false, true] {
        let sandbox = begun();
        let summaries = finish_two_more_plans(&sandbox);
        told(sandbox.write("notes.txt", "code\n"), "Stop");
        if !is_stashed {
            summaries.iter().for_each(|summary| remove(&sandbox, summary));
        }
        sandbox.git("stash -uq");
        stop_silenced(&sandbox);
        let reason = told(&sandbox, "Stop");
        assert!(reason.contains("git stash pop"), "{reason}");
        assert_eq!(reason.contains("plan-doctor restore"), !is_stashed, "{reason}");
        sandbox.git("stash pop -q");
        if !is_stashed {
            follow_advice(&sandbox, &reason);
        }
        assert_eq!(sandbox.read(&summaries[1]), "Built 03-03.\n");
    }
}

#[test]
fn it_keeps_to_its_project_and_its_advice_works_from_where_the_agent_stands() {
    for project_variable in [false, true] {
        let sandbox = begun();
        sandbox.git("init -q library");
        remove(&sandbox, ".planning/phases");
        let reason = stop_in(&sandbox, "library", project_variable);
        let arguments = reason.split('`').nth(1).unwrap().strip_prefix("plan-doctor ");
        let mut command = sandbox.command(arguments.unwrap());
        command.current_dir(sandbox.path("library")).assert().success();
        assert!(sandbox.path(".planning/phases/01-store").is_dir());
    }
}

#[test]
fn it_checks_a_linked_worktree_that_the_session_entered() {
    let sandbox = begun();
    sandbox.git("worktree add -q .claude/worktrees/second -b topic");
    remove(&sandbox, ".claude/worktrees/second/.planning/phases");
    assert!(stop_in(&sandbox, ".claude/worktrees/second", true).contains("work_vanished"));
}

#[test]
fn it_waits_for_a_subagent_that_is_at_work() {
    let sandbox = begun();
    untick(&sandbox, 1);
    let tasks = json!([{"id": "a1", "type": "subagent", "status": "running"}]);
    let event = json!({"hook_event_name": "Stop", "session_id": "one", "background_tasks": tasks});
    assert!(
        spawn_with(&sandbox, &event)
            .wait_with_output()
            .unwrap()
            .stdout
            .is_empty()
    );
    assert!(told(&sandbox, "Stop").contains("phase 1"));
}

#[test]
fn it_judges_the_claims_of_plans_that_git_ignores() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".gitignore", ".planning/\n")
        .write("src/store.py", "pass\n");
    lay_planning(sandbox.commit("start"), PHASES, 3);
    told(&sandbox, "SessionStart");
    let summary = "---\nkey-files:\n  created:\n    - src/sync.py\n---\nBuilt.\n";
    sandbox.write(".planning/phases/04-sync/04-01-SUMMARY.md", summary);
    edit_roadmap(&sandbox, "[ ] **Phase 4", "[x] **Phase 4");
    assert!(told(&sandbox, "Stop").contains("src/sync.py"));
}

#[test]
fn a_damaged_store_leaves_it_working_against_the_last_commit_and_heals() {
    for (part, damage) in [("contents", "torn"), ("lists", "{\"version\": 1, \"ki")] {
        let sandbox = begun();
        for file in fs::read_dir(sandbox.snapshot_store().join(part)).unwrap() {
            fs::write(file.unwrap().path(), damage).unwrap();
        }
        remove(&sandbox, ".planning/phases");
        let run = send(&sandbox, "Stop", "one");
        assert!(
            run.stdout.contains("git restore") && run.stderr.contains("the last commit"),
            "{run:?}"
        );
        overwrite_roadmap(&sandbox);
        follow_advice(&sandbox, &told(&sandbox, "Stop"));
        assert_eq!(sandbox.git("diff -- .planning/ROADMAP.md"), "");
    }
}

#[test]
fn the_snapshots_of_a_later_release_are_left_as_they_are() {
    let sandbox = begun();
    let store = sandbox.snapshot_store();
    fs::write(store.join("lists/9-0123abcd.json"), r#"{"version": 2}"#).unwrap();
    let before = crate::support::snapshot(&store);
    overwrite_roadmap(&sandbox);
    let run = send(&sandbox, "Stop", "one");
    assert!(
        run.stdout.contains("work_vanished") && run.stderr.contains("version 2"),
        "{run:?}"
    );
    assert!(crate::support::snapshot(&store) == before);
}

#[cfg(unix)]
#[test]
fn a_full_cache_leaves_it_working_against_the_last_commit() {
    let sandbox = begun();
    remove(&sandbox, ".planning/phases");
    let program = crate::support::executable().display();
    let event = r#"{"session_id": "one", "stop_hook_active": false}"#;
    let script = format!("ulimit -f 0; echo '{event}' | '{program}' check --format agent-hook");
    let run = Run::from(sandbox.program("sh").args(["-c", &script]).output().unwrap());
    assert!(
        run.stdout.contains("work_vanished") && run.stderr.contains("the last commit"),
        "{run:?}"
    );
}
