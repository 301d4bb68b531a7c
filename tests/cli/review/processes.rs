//! Reviewers as real subprocesses.

use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::{FINDINGS, REVIEWERS, column, finding, project, written};
use crate::support::{Run, Sandbox};

/// Leaves a child running, and says which.
const LEAVES_CHILD: &str = "sleep 60 & echo $! > new-$PLAN_DOCTOR_REVIEWER; mv new-$PLAN_DOCTOR_REVIEWER pids/";

fn eventually(what: &str, holds: impl Fn() -> bool) {
    let held = (0..1000).any(|_| {
        sleep(Duration::from_millis(10));
        holds()
    });
    assert!(held, "never true: {what}");
}

fn children(sandbox: &Sandbox) -> Vec<String> {
    let files = std::fs::read_dir(sandbox.path("pids")).unwrap();
    files
        .map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap().trim().to_owned())
        .collect()
}

fn assert_children_end(sandbox: &Sandbox) {
    assert_eq!(children(sandbox).len(), 6);
    let is_running = |pid: &String| match std::fs::read_to_string(format!("/proc/{pid}/stat")) {
        Ok(stat) => !stat.contains(") Z "),
        Err(_) => kill(Pid::from_raw(pid.parse().unwrap()), None).is_ok(),
    };
    eventually("the children have ended", || !children(sandbox).iter().any(is_running));
}

fn signal_when_started(sandbox: &Sandbox, review: &Child, signal: Signal) {
    eventually("all six have started", || children(sandbox).len() == 6);
    kill(Pid::from_raw(review.id().try_into().unwrap()), signal).unwrap();
}

#[test]
fn a_timeout_ends_the_children_and_keeps_what_was_printed() {
    let sandbox = project(&[&finding("Early", "P3", "phase-1")]);
    let script = format!("cat in/$PLAN_DOCTOR_REVIEWER.md; {LEAVES_CHILD}; wait");
    let run = sandbox
        .mkdir("pids")
        .json(&format!("review --no-judge --timeout 2 --reviewer-cmd '{script}'"));
    assert_eq!(
        (&run.report()["reviewers_failed"], column(&sandbox, "title")[0].as_str()),
        (&6.into(), "Early")
    );
    assert_children_end(&sandbox);
}

#[test]
fn a_child_that_outlives_its_reviewer_neither_holds_up_the_review_nor_survives_it() {
    let sandbox = project(&[]);
    assert_eq!(
        sandbox
            .mkdir("pids")
            .run(&format!("review --reviewer-cmd '{LEAVES_CHILD}; echo No findings.'"))
            .code,
        0
    );
    assert_children_end(&sandbox);
}

#[test]
fn a_signal_ends_every_process_and_writes_nothing() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let sandbox = project(&[]);
        let mut command = sandbox
            .mkdir("pids")
            .std_command(&format!("review --reviewer-cmd '{LEAVES_CHILD}; wait'"));
        let mut review = command.stdout(Stdio::null()).spawn().unwrap();
        signal_when_started(&sandbox, &review, signal);
        assert_eq!(review.wait().unwrap().signal(), Some(signal as i32));
        assert_children_end(&sandbox);
        assert!(!sandbox.path(FINDINGS).exists());
    }
}

#[test]
fn an_interrupted_run_keeps_the_answers_that_had_finished() {
    let sandbox = project(&[]);
    let script = "case $PLAN_DOCTOR_REVIEWER in *elegance) sleep 60 ;; esac; echo No findings.";
    let mut command = sandbox.std_command(&format!("review --save-reviews out --reviewer-cmd '{script}'"));
    let mut review = command.stdout(Stdio::null()).spawn().unwrap();
    let is_saved = |reviewer: &&str| sandbox.path(&format!("out/reviewer-{reviewer}.md")).exists();
    eventually("five answers are saved", || REVIEWERS[..5].iter().all(is_saved));
    kill(Pid::from_raw(review.id().try_into().unwrap()), Signal::SIGINT).unwrap();
    assert_eq!(review.wait().unwrap().signal(), Some(Signal::SIGINT as i32));
    assert_eq!(sandbox.read("out/reviewer-patterns.md"), "No findings.\n");
    assert!(!is_saved(&"elegance") && !sandbox.path(FINDINGS).exists());
}

#[test]
fn a_failed_reviewer_does_not_replace_its_saved_review() {
    let earlier = finding("Leak", "P2", "phase-1");
    let sandbox = project(&[earlier.as_str(); 4]);
    let script = "case $PLAN_DOCTOR_REVIEWER in *architecture) ;; *quality) echo Out of credit ;; \
        *patterns) echo Finding: Half; exit 1 ;; *) echo LGTM ;; esac";
    let run = sandbox.json(&format!(
        "review --no-judge --save-reviews in --reviewer-cmd '{script}'"
    ));
    let saved = |name: &str| sandbox.read(&format!("in/reviewer-{name}.md"));
    assert_eq!(
        ["architecture", "code-quality", "patterns", "performance"].map(saved),
        [&earlier, &earlier, &earlier, "LGTM\n"]
    );
    assert_eq!(saved("patterns.failed"), "Finding: Half\n");
    assert_eq!(
        run.report()["notices"].to_string().matches("of an earlier run").count(),
        3
    );
}

#[test]
fn a_judge_that_echoes_its_prompt_decides_nothing() {
    let answers = ["Alpha", "Beta", "Gamma", "Delta", "Kappa", "Omega"].map(|title| finding(title, "P3", "phase-1"));
    let sandbox = project(&answers.each_ref().map(String::as_str));
    sandbox.run("review --from in --judge-cmd cat");
    assert_eq!(column(&sandbox, "title").len(), 6);
}

#[test]
fn a_review_under_nohup_outlives_its_terminal() {
    let sandbox = project(&[]);
    let script = format!("{LEAVES_CHILD}; until [ -e go ]; do sleep 0.05; done; echo No findings.");
    let mut command = sandbox.mkdir("pids").program("nohup");
    command
        .arg(crate::support::executable())
        .args(["review", "--reviewer-cmd", &script]);
    let mut review = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    signal_when_started(&sandbox, &review, Signal::SIGHUP);
    sandbox.write("go", "");
    assert_eq!(review.wait().unwrap().code(), Some(0));
}

#[test]
fn a_large_prompt_may_go_unread_while_stderr_floods() {
    let sandbox = project(&[]);
    sandbox.write("PLAN.md", "Do it well.\n".repeat(100_000));
    let run = sandbox.run("review PLAN.md --reviewer-cmd 'head -c 1000000 /dev/zero >&2; echo No findings.'");
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
}

#[test]
fn a_reviewer_that_prints_without_end_is_stopped() {
    let script = "case $PLAN_DOCTOR_REVIEWER in *architecture) cat in/*architecture.md; yes and on and on ;; *) echo None ;; esac";
    let sandbox = project(&[&finding("Early", "P3", "phase-1")]);
    let run = sandbox.json(&format!("review --no-judge --reviewer-cmd '{script}'"));
    assert!(
        run.finding("reviewer_incomplete")["message"]
            .as_str()
            .unwrap()
            .contains("8 MiB")
    );
    assert_eq!(column(&sandbox, "fix")[0], "Mend Early");
}

#[test]
fn saved_reviews_give_the_same_findings_and_reviewers_run_in_the_root() {
    let sandbox = project(&[&finding("Leak", "P2", "phase-1").replace('\n', "\r\n"), "", "Hello"]);
    sandbox.commit("start");
    let live: Run =
        sandbox.run("-C in review --no-judge --reviewer-cmd 'cat in/$PLAN_DOCTOR_REVIEWER.md' --save-reviews ../a/b");
    let first = written(&sandbox);
    for name in REVIEWERS.map(|reviewer| format!("reviewer-{reviewer}.md")) {
        assert_eq!(
            sandbox.read(&format!("a/b/{name}")),
            sandbox.read(&format!("in/{name}"))
        );
    }
    let report = |run: Run| {
        run.stdout
            .lines()
            .filter(|line| !line.contains("--retry"))
            .collect::<String>()
    };
    assert_eq!(
        (report(sandbox.run("review --from a/b")), written(&sandbox)),
        (report(live), first)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_shows_each_reviewers_progress() {
    let script = "case $PLAN_DOCTOR_REVIEWER in *elegance) sleep 0.6 ;; *patterns) exit 1 ;; esac; echo None";
    let screen = crate::support::terminal::run(&project(&[]), &format!("review --reviewer-cmd '{script}'"), "").stdout;
    assert!(
        screen.contains("✓ reviewer-architecture") && screen.contains("✗ reviewer-patterns"),
        "{screen}"
    );
}
