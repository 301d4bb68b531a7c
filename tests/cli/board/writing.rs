//! The prompt, and what a write promises whatever goes wrong.

use std::fs::{self, File, Permissions};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use super::{INDEX, LOGIN_ROW, OPEN, board, drifted};
use crate::support::{Run, Sandbox, executable, terminal};

const NOBODY: u32 = 65_534;

fn set_mode(sandbox: &Sandbox, path: &str, mode: u32) {
    fs::set_permissions(sandbox.path(path), Permissions::from_mode(mode)).unwrap();
}

/// Permissions do not bind root, so root runs a copy of the executable as another user.
fn run_unprivileged(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    if !nix::unistd::geteuid().is_root() {
        return sandbox.program(executable()).args(arguments).output().unwrap().into();
    }
    let tools = Sandbox::new();
    let copy = tools.path("plan-doctor");
    // Copied by another process: a descriptor open here could leak into a parallel test's child and keep the file busy.
    assert!(
        tools
            .program("cp")
            .arg(executable())
            .arg(&copy)
            .status()
            .unwrap()
            .success()
    );
    set_mode(&tools, ".", 0o755);
    set_mode(sandbox, ".", 0o755);
    sandbox
        .program(copy)
        .args(arguments)
        .uid(NOBODY)
        .gid(NOBODY)
        .output()
        .unwrap()
        .into()
}

fn assert_refused(sandbox: &Sandbox, code: &str, cause: &str) {
    let before = sandbox.snapshot();
    let run = sandbox.json("board --write --yes");
    assert_eq!((run.code, run.report()["error"].as_str()), (1, Some(code)));
    assert!(run.report()["message"].as_str().unwrap().contains(cause), "{run:?}");
    assert_eq!(run.rules(), ["lane_drift"]);
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn yes_at_the_prompt_writes() {
    let sandbox = drifted();
    let run = terminal::run(&sandbox, "board --write", "y\n");
    assert_eq!(run.code, 0, "{run:?}");
    assert_eq!(run.stdout.matches("+## Closed").count(), 1, "{run:?}");
    assert!(sandbox.read(INDEX).contains("## Closed"));
}

#[test]
fn anything_else_at_the_prompt_writes_nothing() {
    for keys in ["n\n", "\n", "\x04"] {
        let sandbox = drifted();
        let before = sandbox.snapshot();
        let run = terminal::run(&sandbox, "board --write", keys);
        assert_eq!(run.code, 1);
        assert!(
            run.stdout.contains("[y/N]") && run.stdout.contains("confirmation_required"),
            "{run:?}"
        );
        assert_eq!(sandbox.snapshot(), before);
    }
}

#[test]
fn an_addition_is_not_asked_about() {
    let run = terminal::run(&board(OPEN, "Open"), "board --write", "n\n");
    assert!(run.code == 0 && !run.stdout.contains("[y/N]"), "{run:?}");
}

#[test]
fn an_edit_made_while_the_prompt_waits_is_not_overwritten() {
    let sandbox = drifted();
    let pty = nix::pty::openpty(None, None).unwrap();
    let end = || Stdio::from(pty.slave.try_clone().unwrap());
    let child = sandbox
        .std_command("board --write --format json")
        .stdin(end())
        .stderr(end())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    drop(pty.slave);
    let mut terminal = File::from(pty.master);
    let mut screen = Vec::new();
    BufReader::new(Read::by_ref(&mut terminal))
        .read_until(b'?', &mut screen)
        .unwrap();
    let edited = sandbox.read(INDEX) + "\nA new note.\n";
    sandbox.write(INDEX, &edited);
    terminal.write_all(b"y\n").unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.code, run.report()["error"].as_str()), (1, Some("file_changed")));
    assert_eq!(sandbox.read(INDEX), edited);
}

#[test]
fn the_mode_the_bom_and_each_line_ending_are_kept() {
    let index = format!(
        "\u{feff}{}Mixed.\n",
        OPEN.replace('\n', "\r\n").replace("Open\r\n", "Open\r\nLF.\n")
    );
    let sandbox = board(&index, "Open");
    set_mode(&sandbox, INDEX, 0o640);
    assert_eq!(sandbox.run("board --write").code, 0);
    assert_eq!(
        sandbox.read(INDEX),
        index.replace("Mixed", "| [0001](0001-login.md) | Login | High | Open | — |\r\nMixed")
    );
    assert_eq!(fs::metadata(sandbox.path(INDEX)).unwrap().mode() & 0o777, 0o640);
}

#[test]
fn an_index_with_no_changes_is_not_written() {
    let sandbox = board(format!("{OPEN}{LOGIN_ROW}"), "Open");
    let inode = || fs::metadata(sandbox.path(INDEX)).unwrap().ino();
    let before = inode();
    assert_eq!(sandbox.run("board --write").code, 0);
    assert_eq!(inode(), before);
}

#[test]
fn a_utf16_index_is_checked_and_not_rewritten() {
    let bytes: Vec<u8> = format!("\u{feff}{OPEN}{LOGIN_ROW}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let sandbox = board(bytes, "Done");
    assert_refused(&sandbox, "unsafe_input", "UTF-16");
    let drift = sandbox.json("board").finding("lane_drift");
    assert!(
        drift["fixable"] == false && drift["fix"].as_str().unwrap().contains("UTF-8"),
        "{drift}"
    );
    let before = sandbox.write("bugs/0001-crash.md", "Status: Open").snapshot();
    let run = sandbox.json("board --diff --write");
    assert_eq!(run.report()["error"], "unsafe_input");
    assert!(
        run.report()["diff"]
            .as_str()
            .unwrap()
            .contains("+| [0001](0001-crash.md)"),
        "{run:?}"
    );
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn an_index_with_invalid_bytes_is_left_alone() {
    let sandbox = board([OPEN.as_bytes(), b"| 0001 | Caf\xe9 |\n"].concat(), "Done");
    let before = sandbox.snapshot();
    let run = sandbox.json("board --write --yes");
    assert_eq!(
        (run.code, run.finding("unreadable_index")["line"].as_u64()),
        (1, Some(5))
    );
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_link_is_written_through_only_inside_the_board() {
    let linked = |target: &str| {
        let sandbox = drifted();
        fs::rename(sandbox.path(INDEX), sandbox.path("backlog").join(target)).unwrap();
        symlink(target, sandbox.path(INDEX)).unwrap();
        sandbox
    };
    assert_refused(&linked("../elsewhere.md"), "unsafe_input", "symbolic link");
    let inside = linked("index.md");
    assert_eq!(inside.run("board --write --yes").code, 0);
    assert!(inside.path(INDEX).is_symlink() && inside.read("backlog/index.md").contains("## Closed"));
}

#[test]
fn a_read_only_board_stays_whole_and_the_report_says_which_was_written() {
    let sandbox = drifted();
    sandbox
        .write("bugs/STATUS.md", OPEN)
        .write("bugs/0001-crash.md", "Status: Open");
    set_mode(&sandbox, "backlog", 0o777);
    set_mode(&sandbox, "bugs", 0o555);
    let run = run_unprivileged(&sandbox, &["board", "--write", "--yes", "--format", "json"]);
    set_mode(&sandbox, "bugs", 0o755);
    let report = run.report();
    assert_eq!((run.code, report["error"].as_str()), (1, Some("io_error")));
    assert_eq!(sandbox.read("bugs/STATUS.md"), OPEN);
    assert_eq!(
        report["boards"][0]["written"],
        sandbox.read(INDEX).contains("## Closed")
    );
    assert_eq!(report["boards"][1]["written"], false);
    assert_eq!(run.finding("unlisted_ticket")["board"], "bugs");
}

#[test]
fn a_directory_that_cannot_be_listed_is_a_finding() {
    let sandbox = drifted();
    set_mode(sandbox.mkdir("private"), "private", 0o000);
    let run = run_unprivileged(&sandbox, &["board", "--format", "json"]);
    set_mode(&sandbox, "private", 0o755);
    assert_eq!(run.rules(), ["file_unreadable", "lane_drift"]);
}

#[test]
fn a_write_cut_short_leaves_the_old_index_and_nothing_else() {
    let sandbox = board(format!("{OPEN}{LOGIN_ROW}\n{}", "A long note.\n".repeat(1_000)), "Done");
    let before = sandbox.snapshot();
    let script = "ulimit -f 2; exec \"$0\" board --write --yes --format json";
    let run = Run::from(
        sandbox
            .program("sh")
            .args(["-c", script])
            .arg(executable())
            .output()
            .unwrap(),
    );
    assert_eq!((run.code, run.report()["error"].as_str()), (1, Some("io_error")));
    assert_eq!(sandbox.snapshot(), before);
}
