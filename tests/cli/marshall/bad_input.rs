use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use super::{ALPHA, LESSONS, LIVE, PHANTOM, SWEEP, add_plan, assert_mentions, column, project, project_citing, task};
use crate::support::{Run, Sandbox, executable};

fn make_pipe(sandbox: &Sandbox, path: &str) {
    assert!(sandbox.program("mkfifo").arg(path).status().unwrap().success());
}

#[test]
fn what_is_no_ordinary_file_is_named_and_the_rest_is_checked() {
    let sandbox = project_citing(PHANTOM);
    let path = |name: &str| sandbox.path(&format!("{ALPHA}/tasks/TASK-{name}.json"));
    symlink("absent", path("broken")).unwrap();
    symlink("/dev/zero", path("device")).unwrap();
    File::create(path("huge")).unwrap().set_len(4 << 30).unwrap();
    symlink(path("loop"), path("loop")).unwrap();
    fs::write(
        path("nested"),
        format!("{{\"title\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000)),
    )
    .unwrap();
    make_pipe(&sandbox, &format!("{ALPHA}/tasks/TASK-pipe.json"));

    let messages = column(&sandbox.json(SWEEP), "message");
    let causes = [
        PHANTOM,
        "leads nowhere",
        "device",
        "16 MiB",
        "TASK-loop",
        "128 levels",
        "pipe,",
    ];
    assert_eq!(messages.len(), causes.len());
    messages
        .iter()
        .zip(causes)
        .for_each(|(message, cause)| assert_mentions(message, cause));
}

#[cfg(target_os = "linux")]
#[test]
fn a_task_whose_name_is_not_utf8_is_checked() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = project_citing("");
    let path = sandbox
        .path(super::TASK)
        .with_file_name(std::ffi::OsStr::from_bytes(b"TASK-\xe9.json"));
    fs::write(path, task(PHANTOM)).unwrap();
    assert_eq!(column(&sandbox.json("scan --all"), "task_file"), ["TASK-\u{fffd}.json"]);
}

#[test]
fn links_to_plans_count_and_broken_ones_are_skipped() {
    let sandbox = project();
    add_plan(&sandbox, "elsewhere");
    sandbox.write("elsewhere/tasks/TASK-1.json", task(PHANTOM));
    for (target, name) in [
        ("../../../elsewhere", "linked"),
        ("absent", "broken"),
        ("circle", "circle"),
    ] {
        symlink(target, sandbox.path(&format!(".plan/local/plans/{name}"))).unwrap();
    }
    assert_eq!(column(&sandbox.json("scan --all"), "plan_id"), ["linked"]);
    assert!(
        sandbox
            .path("elsewhere/artifacts/findings/qgate-5-execute.jsonl")
            .exists()
    );
}

#[test]
fn an_unreadable_lesson_is_named_and_makes_no_phantom() {
    let sandbox = project_citing(PHANTOM);
    make_pipe(&sandbox, &format!("{LESSONS}/{PHANTOM}.md"));
    assert_eq!(sandbox.json(SWEEP).rules(), ["file_unreadable"]);
    assert!(
        sandbox
            .run(SWEEP)
            .stdout
            .contains(&format!("unreadable[1]{{path,message}}:\n  {LESSONS}/{PHANTOM}.md,"))
    );
}

#[test]
fn an_unreadable_lesson_is_no_sign_of_drift() {
    let sandbox = project_citing("");
    fs::remove_file(sandbox.path(&format!("{LESSONS}/{LIVE}.md"))).unwrap();
    make_pipe(&sandbox, &format!("{LESSONS}/retries.md"));
    assert_eq!(sandbox.json(SWEEP).rules(), ["file_unreadable"]);
}

#[test]
fn a_lesson_that_is_open_in_emacs_is_no_fault() {
    let sandbox = project_citing(LIVE);
    symlink("user@host.4242", sandbox.path(&format!("{LESSONS}/.#{LIVE}.md"))).unwrap();
    assert_eq!(sandbox.run(SWEEP).code, 0);
}

#[test]
fn a_broken_link_holds_no_logs() {
    let sandbox = project();
    sandbox.mkdir(".plan/local/plans/shell");
    symlink("absent", sandbox.path(".plan/local/plans/shell/logs")).unwrap();
    assert_eq!(column(&sandbox.json(SWEEP), "remediation"), ["rm_rf"]);
}

#[test]
fn any_number_of_sound_citations_hides_no_phantom() {
    let sandbox = project_citing(&(format!("{LIVE} ").repeat(100_001) + PHANTOM));
    assert_eq!(column(&sandbox.json(SWEEP), "token"), [PHANTOM]);
}

#[test]
fn past_the_limit_phantoms_are_counted_and_every_task_is_still_named() {
    let sandbox = project_citing(&format!("{PHANTOM} ").repeat(100_002));
    let run = sandbox
        .write(
            &format!("{ALPHA}/tasks/TASK-002.json"),
            task(&format!("{PHANTOM} ").repeat(5)),
        )
        .run(SWEEP);
    assert!(
        run.stdout
            .starts_with("status: success\nchecked_files: 2\nfindings_count: 100003\n")
    );
    assert!(
        run.stderr.contains("100007 phantom citations; only 100003"),
        "{}",
        run.stderr
    );
}

/// Permissions do not bind root, so root runs a copy of the executable as another user.
fn sweep_unprivileged(sandbox: &Sandbox) -> Run {
    let mut command = sandbox.program(sandbox.path("plan-doctor"));
    if nix::unistd::geteuid().is_root() {
        command.uid(65534);
    }
    command
        .args(["scan", "--all", "--no-emit", "--format", "json"])
        .output()
        .unwrap()
        .into()
}

#[test]
fn a_directory_that_cannot_be_listed_is_neither_passed_nor_called_an_orphan() {
    let sandbox = project_citing("");
    sandbox
        .mkdir(".plan/local/worktrees/alpha")
        .mkdir(".plan/local/archived-plans");
    // Copied by another process, so that no thread of this one holds it open for writing when it is run.
    assert!(
        sandbox
            .program("cp")
            .arg(executable())
            .arg("plan-doctor")
            .status()
            .unwrap()
            .success()
    );
    assert!(
        sandbox
            .program("chmod")
            .args(["-R", "a+rX", "."])
            .status()
            .unwrap()
            .success()
    );
    for directory in [
        ".plan/local/plans/alpha/tasks",
        ALPHA,
        ".plan/local/plans",
        ".plan/local/archived-plans",
    ] {
        fs::set_permissions(sandbox.path(directory), Permissions::from_mode(0o000)).unwrap();
        let run = sweep_unprivileged(&sandbox);
        fs::set_permissions(sandbox.path(directory), Permissions::from_mode(0o755)).unwrap();
        assert_eq!(column(&run, "path"), [directory]);
        assert_eq!(run.rules(), ["file_unreadable"]);
    }
}
