//! The agent hook's memory of its session.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::{add_ticket, add_unlisted_ticket, edit_roadmap, lay_planning, remove};
use crate::support::{Run, Sandbox};

pub const PHASES: &[(u32, &str)] = &[(1, "store"), (2, "import"), (3, "export"), (4, "sync")];

pub fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, PHASES, 3);
    sandbox.commit("start");
    sandbox
}

fn spawn(sandbox: &Sandbox, event: &str, session: &str) -> Child {
    spawn_with(
        sandbox,
        &json!({"hook_event_name": event, "session_id": session, "stop_hook_active": false}),
    )
}

pub fn spawn_with(sandbox: &Sandbox, event: &Value) -> Child {
    let mut command = sandbox.std_command("check --format agent-hook");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(event.to_string().as_bytes())
        .unwrap();
    child
}

pub fn send(sandbox: &Sandbox, event: &str, session: &str) -> Run {
    let run = Run::from(spawn(sandbox, event, session).wait_with_output().unwrap());
    assert_eq!(run.code, 0, "{run:?}");
    run
}

/// What the agent is told; empty if it is let go.
pub fn told(sandbox: &Sandbox, event: &str) -> String {
    let run = send(sandbox, event, "one");
    assert_eq!(run.stderr, "");
    if run.stdout.is_empty() {
        String::new()
    } else {
        run.report()["reason"].as_str().unwrap().to_owned()
    }
}

pub fn untick(sandbox: &Sandbox, phase: u32) {
    edit_roadmap(
        sandbox,
        &format!("[x] **Phase {phase}"),
        &format!("[ ] **Phase {phase}"),
    );
}

/// Runs each of our commands that a reply names. There must be one, and all must succeed.
pub fn follow_advice(sandbox: &Sandbox, reason: &str) {
    assert!(reason.contains("`plan-doctor "), "{reason}");
    for command in reason
        .split('`')
        .skip(1)
        .filter_map(|part| part.strip_prefix("plan-doctor "))
    {
        let run = sandbox.run(command);
        assert_eq!(run.code, 0, "{command}: {run:?}");
    }
}

fn records(sandbox: &Sandbox) -> Vec<PathBuf> {
    fs::read_dir(sandbox.cache().join("plan-doctor/sessions"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().unwrap() == "json")
        .collect()
}

#[test]
fn it_says_a_thing_once_in_each_session_and_writes_nothing_in_the_project() {
    let sandbox = project();
    assert_eq!(told(&sandbox, "SessionStart"), "");
    untick(&sandbox, 1);
    let before = sandbox.snapshot();
    assert!(told(&sandbox, "Stop").contains("phase 1 was done earlier in this session"));
    assert_eq!(told(&sandbox, "AfterAgent"), "");
    let other = [(); 2].map(|()| send(&sandbox, "Stop", "../../two").stdout.is_empty());
    assert_eq!((other, records(&sandbox).len()), ([false, true], 2));
    assert!(sandbox.snapshot() == before);
}

#[test]
fn it_leaves_older_faults_and_names_only_the_new_ones() {
    let sandbox = project();
    untick(&sandbox, 1);
    assert_eq!([told(&sandbox, "SessionStart"), told(&sandbox, "Stop")], ["", ""]);
    untick(&sandbox, 2);
    assert_eq!(told(&sandbox, "SessionStart"), "");
    let reason = told(&sandbox, "Stop");
    assert!(
        reason.contains("phase 2") && !reason.contains("phase 1") && !reason.contains("phases"),
        "{reason}"
    );
}

#[test]
fn it_speaks_once_of_a_phase_whose_list_of_faulty_files_grows() {
    let sandbox = project();
    let add = |summary: &str| sandbox.write(&format!(".planning/phases/{summary}-SUMMARY.md"), "Done.\n");
    told(add("01-store/01-02"), "SessionStart");
    assert!(told(add("01-store/01-03"), "Stop").contains("summary_orphan"));
    assert_eq!(told(add("01-store/01-04"), "Stop"), "");
    assert!(told(add("02-import/02-02"), "Stop").contains("summary_orphan"));
}

/// Writes the last summary of a phase, and leaves the roadmap as it is.
fn finish(sandbox: &Sandbox, phase: usize) -> &Sandbox {
    let stem = format!(".planning/phases/0{phase}-{}/0{phase}-01", PHASES[phase - 1].1);
    sandbox
        .write(&format!("{stem}-PLAN.md"), "---\nwave: 1\n---\n")
        .write(&format!("{stem}-SUMMARY.md"), "Done.\n")
}

#[test]
fn a_drift_that_grows_is_said_again_only_if_the_agent_had_mended_it() {
    for is_mended in [false, true] {
        let sandbox = Sandbox::new();
        lay_planning(&sandbox, PHASES, 0);
        sandbox
            .write(".planning/STATE.md", "Phase: 4\nStatus: Ready to execute\n")
            .commit("planned");
        // This older fault is not the agent's to mend, and must not keep its drift alive.
        told(finish(&sandbox, 1), "SessionStart");
        assert!(told(finish(&sandbox, 2), "Stop").contains("roadmap_behind_disk"));
        if is_mended {
            edit_roadmap(&sandbox, "[ ] **Phase 2", "[x] **Phase 2");
        }
        let again = json!({"hook_event_name": "Stop", "session_id": "one", "stop_hook_active": true});
        let run = Run::from(spawn_with(&sandbox, &again).wait_with_output().unwrap());
        assert_eq!((run.code, run.stdout.as_str()), (0, ""));
        assert_eq!(
            told(finish(&sandbox, 3), "Stop").contains("roadmap_behind_disk"),
            is_mended
        );
    }
}

#[test]
fn a_drift_that_was_left_standing_is_not_said_again_in_a_later_session() {
    for is_mended in [false, true] {
        let sandbox = Sandbox::new();
        lay_planning(&sandbox, PHASES, 0);
        sandbox.write(".planning/STATE.md", "Phase: 4\nStatus: Ready to execute\n");
        told(sandbox.commit("planned"), "SessionStart");
        assert!(told(finish(&sandbox, 1), "Stop").contains("roadmap_behind_disk"));
        if is_mended {
            edit_roadmap(&sandbox, "[ ] **Phase 1", "[x] **Phase 1");
        }
        send(&sandbox, "SessionStart", "idle");
        send(&sandbox, "SessionStart", "two");
        let reply = send(finish(&sandbox, 2), "Stop", "two").stdout;
        assert_eq!(reply.contains("roadmap_behind_disk"), is_mended, "{reply}");
    }
}

/// Begins a session, and runs the first of two phases without a word in STATE.md.
fn project_with_stale_state() -> Sandbox {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, PHASES, 0);
    told(sandbox.commit("planned"), "SessionStart");
    finish(&sandbox, 1);
    assert!(
        sandbox
            .json("check")
            .rules()
            .iter()
            .any(|rule| rule == "state_behind_disk")
    );
    sandbox
}

#[test]
fn bookkeeping_that_the_next_turn_does_is_never_said() {
    let sandbox = project_with_stale_state();
    assert_eq!(told(&sandbox, "Stop"), "");
    lay_planning(&sandbox, PHASES, 1);
    assert_eq!([told(&sandbox, "Stop"), told(&sandbox, "Stop")], ["", ""]);
}

#[test]
fn bookkeeping_that_is_left_undone_is_said_once_at_the_next_stop_of_any_session() {
    for session in ["one", "two"] {
        let sandbox = project_with_stale_state();
        assert_eq!(told(&sandbox, "Stop"), "");
        send(&sandbox, "SessionStart", session);
        let silenced = json!({"hook_event_name": "Stop", "session_id": session, "stop_hook_active": true});
        assert!(
            spawn_with(&sandbox, &silenced)
                .wait_with_output()
                .unwrap()
                .stdout
                .is_empty()
        );
        assert!(
            send(&sandbox, "Stop", session).stdout.contains("state_behind_disk"),
            "{session}"
        );
        assert_eq!(send(&sandbox, "Stop", session).stdout, "");
    }
}

#[test]
fn a_file_that_is_stale_in_another_way_waits_no_longer() {
    let sandbox = project_with_stale_state();
    assert_eq!(told(&sandbox, "Stop"), "");
    lay_planning(&sandbox, PHASES, 1);
    assert!(told(finish(&sandbox, 2), "Stop").contains("state_behind_disk"));
}

#[test]
fn bookkeeping_is_said_at_once_beside_an_error() {
    let sandbox = project_with_stale_state();
    sandbox.write(".planning/phases/04-other/04-01-PLAN.md", "---\nwave: 1\n---\n");
    let reason = told(&sandbox, "Stop");
    assert!(
        reason.contains("phase_collision") && reason.contains("state_behind_disk"),
        "{reason}"
    );
}

#[test]
fn lost_tasks_are_named_apart_from_how_many_were_open() {
    let sandbox = project();
    let tasks = "- [x] 1. Load\n- [x] 2. Draw\n- [ ] 3. Zoom\n- [ ] 4. Print\n";
    told(sandbox.write(".kiro/specs/map/tasks.md", tasks), "SessionStart");
    let reason = told(sandbox.write(".kiro/specs/map/tasks.md", "- [x] 1. Load\n"), "Stop");
    assert!(reason.contains("3 tasks (2, 3 and 4; 1 finished, 2 open)"), "{reason}");
}

#[test]
fn a_drift_hides_no_phase_that_was_undone() {
    for first_event in ["SessionStart", "Stop"] {
        let sandbox = project();
        told(&sandbox, first_event);
        for phase in [1, 2] {
            untick(&sandbox, phase);
            assert!(
                told(&sandbox, "Stop").contains(&format!("phase {phase}")),
                "{first_event}"
            );
        }
    }
}

#[test]
fn it_sees_work_that_was_deleted_and_committed_or_amended_away() {
    for commit in ["commit -qam lost", "commit -qa --amend -m lost"] {
        let sandbox = project();
        told(&sandbox, "SessionStart");
        remove(&sandbox, ".planning/phases");
        sandbox.git(commit);
        assert!(told(&sandbox, "Stop").contains("plan-doctor restore"), "{commit}");
        assert_eq!(told(&sandbox, "Stop"), "");
    }
}

#[test]
fn switching_to_an_older_branch_loses_nothing() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, PHASES, 0);
    sandbox.commit("planned").git("branch older");
    lay_planning(&sandbox, PHASES, 3);
    told(sandbox.commit("done"), "SessionStart");
    sandbox.git("checkout -q older");
    assert_eq!(told(&sandbox, "Stop"), "");
}

#[test]
fn a_subagent_is_let_go_and_the_main_agent_hears_what_it_left() {
    let sandbox = project();
    told(&sandbox, "SessionStart");
    remove(&sandbox, ".planning/phases");
    assert_eq!(told(&sandbox, "SubagentStop"), "");
    assert!(told(&sandbox, "Stop").contains("work_vanished"));
    assert_eq!(told(sandbox.write("plan-doctor.toml", "nonsense"), "SubagentStop"), "");
}

#[test]
fn gemini_is_let_go_though_each_repair_brings_a_new_fault() {
    let sandbox = project();
    told(&sandbox, "SessionStart");
    let reasons = [1, 2, 3, 4].map(|id| {
        add_unlisted_ticket(&sandbox, "backlog", &format!("000{id}-task"));
        told(&sandbox, "AfterAgent")
    });
    assert_eq!(reasons.map(|reason| reason.is_empty()), [false, false, false, true]);
    assert!(told(&sandbox, "AfterAgent").contains("0004"));
}

#[test]
fn a_second_hook_for_the_same_event_does_not_keep_gemini_from_being_let_go() {
    let sandbox = project();
    told(&sandbox, "SessionStart");
    let blocks = [1, 2, 3, 4, 5].map(|id| {
        add_unlisted_ticket(&sandbox, "backlog", &format!("000{id}-task"));
        let event = json!({"hook_event_name": "AfterAgent", "session_id": "one", "timestamp": format!("12:0{id}")});
        [(); 2].map(|()| {
            !spawn_with(&sandbox, &event)
                .wait_with_output()
                .unwrap()
                .stdout
                .is_empty()
        })
    });
    assert_eq!(blocks.map(|[first, _]| first), [true, true, true, false, true]);
    assert_eq!(blocks.map(|[_, second]| second), [false; 5]);
}

#[test]
fn with_no_record_an_agent_that_does_not_tell_that_it_was_sent_back_is_let_go() {
    let sandbox = project();
    fs::write(sandbox.cache().join("plan-doctor"), "").unwrap();
    untick(&sandbox, 1);
    for event in [
        json!({"hook_event_name": "AfterAgent", "session_id": "one", "stop_hook_active": false}),
        json!({"hook_event_name": "Stop", "session_id": "one"}),
    ] {
        let run = Run::from(spawn_with(&sandbox, &event).wait_with_output().unwrap());
        assert!(
            run.code == 1 && run.stdout.is_empty() && run.stderr.contains("plan-doctor check"),
            "{run:?}"
        );
    }
}

#[test]
fn its_advice_drops_no_row() {
    let sandbox = project();
    add_ticket(&sandbox, "backlog", "0001-login");
    told(&sandbox, "SessionStart");
    remove(&sandbox, "backlog/0001-login.md");
    add_unlisted_ticket(&sandbox, "backlog", "0002-export");
    let reason = told(&sandbox, "Stop");
    assert!(
        reason.contains("missing_ticket") && !reason.contains("board --write"),
        "{reason}"
    );
    for command in reason
        .split('`')
        .skip(1)
        .filter_map(|part| part.strip_prefix("plan-doctor "))
    {
        sandbox.run(command);
    }
    assert_eq!(sandbox.json("check").rules(), ["missing_ticket"]);
}

#[test]
fn its_advice_works_with_no_terminal() {
    let sandbox = project();
    told(&sandbox, "SessionStart");
    untick(&sandbox, 1);
    add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    let reason = told(&sandbox, "Stop");
    for command in reason
        .split('`')
        .skip(1)
        .filter_map(|part| part.strip_prefix("plan-doctor "))
    {
        assert!(
            command.ends_with(" --yes") && sandbox.run(command).code == 0,
            "{command}"
        );
    }
    assert_eq!(sandbox.json("check").rules(), [""; 0]);
}

#[test]
fn a_project_that_has_not_begun_is_let_go_in_git_or_out_of_it() {
    for in_git in [false, true] {
        let sandbox = Sandbox::new();
        if in_git {
            sandbox.git("init -q");
        }
        assert_eq!(told(&sandbox, "SessionStart"), "");
        assert_eq!(told(sandbox.write(".planning/config.json", "{}"), "Stop"), "");
        assert!(told(sandbox.write(".planning/ROADMAP.md", "- [ ] Phase 1: store\n"), "Stop").contains("STATE.md"));
    }
}

#[test]
fn a_fault_is_not_said_again_when_its_file_moves_or_cannot_be_read() {
    let sandbox = project();
    told(&sandbox, "SessionStart");
    sandbox.write(
        ".planning/phases/04-sync/04-01-PLAN.md",
        "---\nwave: 1\ndepends_on: [\"04-07\"]\n---\n",
    );
    let reason = told(sandbox.write(".planning/PROJECT.md", [0; 40]), "Stop");
    assert!(
        reason.contains("dependency_unknown") && reason.contains("file_unreadable"),
        "{reason}"
    );
    sandbox.git("mv .planning/phases/04-sync .planning/phases/04-sync-all");
    assert_eq!(told(&sandbox, "Stop"), "");
}

#[test]
fn of_several_hooks_at_once_one_speaks() {
    let sandbox = project();
    untick(&sandbox, 1);
    let hooks = [(); 4].map(|()| spawn(&sandbox, "Stop", "one"));
    let runs = hooks.map(|hook| Run::from(hook.wait_with_output().unwrap()));
    assert!(
        runs.iter().all(|run| run.code == 0 && run.stderr.is_empty()),
        "{runs:?}"
    );
    assert_eq!(runs.iter().filter(|run| !run.stdout.is_empty()).count(), 1);
}

#[test]
fn a_damaged_or_older_record_leaves_it_working() {
    let released = json!({"version": 1, "head": {"commit": "12".repeat(20), "branch": null}, "at_start": [], "said": [], "drifts": []});
    for (record, is_damaged) in [
        ("{\"version\": 2, \"hom".to_owned(), true),
        (released.to_string(), false),
    ] {
        let sandbox = project();
        told(&sandbox, "SessionStart");
        fs::write(&records(&sandbox)[0], &record).unwrap();
        untick(&sandbox, 1);
        let run = send(&sandbox, "Stop", "one");
        assert!(run.stdout.contains("phase 1"), "{record}: {run:?}");
        assert_eq!(run.stderr.contains("begins anew"), is_damaged);
        assert_eq!(told(&sandbox, "Stop"), "");
    }
}

#[test]
fn where_no_record_can_be_kept_it_says_so_and_speaks_every_time() {
    let sandbox = project();
    // Permissions would not stop root, so a file stands where the directory should be.
    fs::write(sandbox.cache().join("plan-doctor"), "").unwrap();
    untick(&sandbox, 1);
    assert_eq!(send(&sandbox, "SessionStart", "one").stdout, "");
    for _ in 0..2 {
        let run = send(&sandbox, "Stop", "one");
        assert!(
            run.stdout.contains("phase 1") && run.stderr.contains("cannot keep a record"),
            "{run:?}"
        );
    }
}

#[test]
fn old_records_are_removed() {
    let sandbox = project();
    told(&sandbox, "SessionStart");
    let old = records(&sandbox).remove(0);
    let long_ago = SystemTime::now() - Duration::from_secs(40 * 24 * 60 * 60);
    File::options()
        .write(true)
        .open(&old)
        .unwrap()
        .set_modified(long_ago)
        .unwrap();
    send(&sandbox, "SessionStart", "two");
    assert!(!old.exists() && records(&sandbox).len() == 1);
}

#[test]
fn it_sees_the_loss_of_work_that_the_session_itself_had_committed() {
    for is_committed in [false, true] {
        let sandbox = Sandbox::new();
        lay_planning(&sandbox, PHASES, 0);
        told(sandbox.commit("planned"), "SessionStart");
        lay_planning(&sandbox, PHASES, 3);
        assert_eq!(told(sandbox.commit("done"), "Stop"), "");
        lay_planning(&sandbox, PHASES, 0);
        if is_committed {
            sandbox.commit("a stale copy");
        }
        let reason = told(&sandbox, "Stop");
        assert!(
            reason.contains("3 summaries of phases 1, 2 and 3 were there earlier in this session"),
            "{reason}"
        );
        assert_eq!(told(&sandbox, "Stop"), "");
        follow_advice(&sandbox, &reason);
        assert!(sandbox.path(".planning/phases/03-export/03-01-SUMMARY.md").exists());
    }
}

#[test]
fn archiving_its_own_work_or_leaving_its_branch_loses_nothing() {
    for command in [
        "mv .planning/phases .planning/milestones/v1.0-phases",
        "checkout -q older",
    ] {
        let sandbox = Sandbox::new();
        lay_planning(&sandbox, PHASES, 0);
        told(sandbox.commit("planned"), "SessionStart");
        sandbox.git("branch older");
        lay_planning(&sandbox, PHASES, 4);
        told(sandbox.commit("done"), "Stop");
        sandbox.mkdir(".planning/milestones").git(command);
        assert!(!told(&sandbox, "Stop").contains("work_vanished"), "{command}");
    }
}

#[test]
fn it_works_detached_and_among_packed_refs() {
    for command in ["checkout -q --detach", "pack-refs --all"] {
        let sandbox = project();
        sandbox.git(command);
        told(&sandbox, "SessionStart");
        remove(&sandbox, ".planning/phases");
        follow_advice(&sandbox, &told(sandbox.commit("lost"), "Stop"));
        assert_eq!(sandbox.commit("back").git("diff HEAD~2"), "", "{command}");
    }
}

#[test]
fn a_phase_that_awaits_its_verification_is_not_yet_to_be_ticked() {
    let sandbox = project();
    sandbox.write(
        ".planning/phases/03-export/03-VERIFICATION.md",
        "---\nstatus: passed\n---\n",
    );
    send(&sandbox, "SessionStart", "one");
    sandbox.write(".planning/phases/04-sync/04-01-SUMMARY.md", "Done.\n");
    sandbox.write(
        ".planning/STATE.md",
        "## Current Position\n\nPhase: 4\nStatus: Phase complete\n",
    );
    let advice = sandbox.json("check").finding("roadmap_behind_disk")["fix"].clone();
    assert!(advice.as_str().unwrap().starts_with("verify phase 4"), "{advice}");
    assert_eq!(send(&sandbox, "Stop", "one").stdout, "");

    sandbox.write(
        ".planning/phases/04-sync/04-VERIFICATION.md",
        "---\nstatus: passed\n---\n",
    );
    assert!(send(&sandbox, "Stop", "one").stdout.contains("roadmap_behind_disk"));
}

#[test]
fn work_that_was_committed_before_the_agent_was_let_go_is_watched_too() {
    let sandbox = project();
    send(&sandbox, "SessionStart", "one");
    let summaries = ["04-01", "04-02"].map(|plan| format!(".planning/phases/04-sync/{plan}-SUMMARY.md"));
    sandbox.write(".planning/phases/04-sync/04-02-PLAN.md", "---\nwave: 1\n---\n");
    sandbox
        .write(&summaries[0], "One.\n")
        .write(&summaries[1], "Two.\n")
        .commit("sync");
    let again = json!({"hook_event_name": "Stop", "session_id": "one", "stop_hook_active": true});
    assert!(
        spawn_with(&sandbox, &again)
            .wait_with_output()
            .unwrap()
            .stdout
            .is_empty()
    );

    for summary in &summaries {
        remove(&sandbox, summary);
    }
    assert!(send(&sandbox, "Stop", "one").stdout.contains("work_vanished"));
}
