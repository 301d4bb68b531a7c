use super::{add_ticket, add_unlisted_ticket, lay_planning};
use crate::support::{Run, Sandbox};

const HOOK: &str = "check --format agent-hook";
/// The fields that Claude Code documents for the Stop event.
const FIRST_STOP: &str = r#"{"session_id": "7f3a", "transcript_path": "/tmp/7f3a.jsonl", "cwd": "/tmp/project",
  "permission_mode": "default", "hook_event_name": "Stop", "stop_hook_active": false,
  "last_assistant_message": "The ticket is filed.", "background_tasks": [], "session_crons": []}"#;

fn stop(sandbox: &Sandbox, arguments: &str, event: &str) -> Run {
    sandbox.command(arguments).write_stdin(event).output().unwrap().into()
}

fn is_silent(run: &Run) -> bool {
    (run.code, run.stdout.as_str(), run.stderr.as_str()) == (0, "", "")
}

#[test]
fn it_sends_the_agent_back_once_with_a_few_lines() {
    let sandbox = Sandbox::new();
    (1..=9).for_each(|id| add_unlisted_ticket(&sandbox, "backlog", &format!("000{id}-task")));
    let run = stop(&sandbox, HOOK, FIRST_STOP);
    let reason = run.report()["reason"].as_str().unwrap().to_owned();
    assert_eq!(
        (run.code, run.report()["decision"].as_str(), reason.lines().count()),
        (0, Some("block"), 7)
    );
    assert!(
        reason.contains("backlog/0001-task.md")
            && reason.contains("plan-doctor fix backlog --yes")
            && reason.contains("4 more")
    );
    assert!(is_silent(&stop(&sandbox, HOOK, &FIRST_STOP.replace("false", "true"))));
}

#[test]
fn it_is_silent_when_nothing_is_new() {
    let sandbox = Sandbox::new();
    assert!(is_silent(&stop(&sandbox, HOOK, FIRST_STOP)));
    add_ticket(&sandbox, "backlog", "0001-login");
    assert!(is_silent(&stop(&sandbox, HOOK, FIRST_STOP)));
    add_unlisted_ticket(&sandbox, "backlog", "0002-export");
    sandbox.commit("an old fault");
    assert!(is_silent(&stop(&sandbox, &format!("{HOOK} --base HEAD"), FIRST_STOP)));
    sandbox.run("check --write-baseline");
    assert!(is_silent(&stop(&sandbox, HOOK, FIRST_STOP)));
}

#[test]
fn cursor_and_our_own_reviewers_are_never_held_in_a_loop() {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    let cursor = |status: &str, loops: u32| {
        format!("\u{feff}{{\"hook_event_name\": \"stop\", \"status\": \"{status}\", \"loop_count\": {loops}}}")
    };
    assert_eq!(
        stop(&sandbox, HOOK, &cursor("completed", 0)).report()["decision"],
        "block"
    );
    for event in [cursor("completed", 1), cursor("aborted", 0), cursor("error", 0)] {
        assert!(is_silent(&stop(&sandbox, HOOK, &event)), "{event}");
    }
    assert!(is_silent(
        &sandbox
            .command(HOOK)
            .env("PLAN_DOCTOR_REVIEWER", "judge")
            .output()
            .unwrap()
            .into()
    ));
}

#[cfg(target_os = "linux")]
#[test]
fn a_reply_that_cannot_be_written_does_not_exit_2() {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "backlog", "0001-login");
    let run = Run::from(
        sandbox
            .std_command(HOOK)
            .stdout(std::fs::File::create("/dev/full").unwrap())
            .output()
            .unwrap(),
    );
    assert!(run.code == 1 && run.stderr.contains("cannot write"), "{run:?}");
}

#[test]
fn a_warning_stops_the_agent_unless_fail_on_says_otherwise() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store")], 0);
    std::fs::remove_file(sandbox.path(".planning/PROJECT.md")).unwrap();
    assert_eq!(stop(&sandbox, HOOK, FIRST_STOP).report()["decision"], "block");
    assert!(is_silent(&stop(
        &sandbox,
        &format!("{HOOK} --fail-on error"),
        FIRST_STOP
    )));
}

#[test]
fn no_error_exits_2_which_would_hold_the_agent() {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "backlog", "0001-login");
    let is_shown_without_blocking = |run: Run| run.code == 1 && run.stdout.is_empty() && !run.stderr.is_empty();
    assert!(is_shown_without_blocking(stop(&sandbox, HOOK, "not JSON")));
    assert!(is_shown_without_blocking(stop(
        &sandbox,
        &format!("{HOOK} --typo"),
        FIRST_STOP
    )));
    assert!(is_shown_without_blocking(stop(
        &sandbox,
        &format!("{HOOK} --base main"),
        FIRST_STOP
    )));
    assert!(is_shown_without_blocking(stop(
        &sandbox,
        "board --format agent-hook",
        FIRST_STOP
    )));
    assert!(is_shown_without_blocking(stop(
        &sandbox,
        "check --format=Agent_Hook",
        FIRST_STOP
    )));
    sandbox.write("plan-doctor.toml", "nonsense");
    assert!(is_shown_without_blocking(stop(&sandbox, HOOK, FIRST_STOP)));
}
