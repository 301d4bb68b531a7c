//! Files that are not what their names promise.

use std::fs::{self, File};
use std::os::unix::fs::symlink;

use super::{INDEX, LOGIN_ROW, OPEN, board, drifted};

#[test]
fn an_unreadable_ticket_is_named_and_keeps_its_row() {
    let rows: String = (2..=5)
        .map(|id| format!("| 000{id} | Kept | Low | Open | app |\n"))
        .collect();
    let sandbox = board(format!("{OPEN}{LOGIN_ROW}{rows}"), "Done");
    assert!(
        sandbox
            .program("mkfifo")
            .arg("backlog/0002-pipe.md")
            .status()
            .unwrap()
            .success()
    );
    symlink("/dev/zero", sandbox.path("backlog/0003-device.md")).unwrap();
    symlink("0004-loop.md", sandbox.path("backlog/0004-loop.md")).unwrap();
    File::create(sandbox.path("backlog/0005-huge.md"))
        .unwrap()
        .set_len(4 << 30)
        .unwrap();
    let run = sandbox.json("board --write --yes");
    assert_eq!(run.rules(), ["file_unreadable"; 4]);
    assert_eq!(run.report()["changes"][0]["action"], "move");
    assert!(sandbox.read(INDEX).contains(&rows));
}

#[test]
fn an_index_that_cannot_be_trusted_names_the_cause() {
    for (index, cause) in [
        (format!("## Open\n```\n{LOGIN_ROW}"), "code fence is never closed"),
        (format!("## Open\n<!--\n{LOGIN_ROW}"), "comment is never closed"),
        (format!("{OPEN}<<<<<<< HEAD\n{LOGIN_ROW}"), "merge conflict"),
        (format!("{OPEN}{}", "0001|\n".repeat(100_001)), "more than 100000 lines"),
        (String::new(), "no lane heading"),
    ] {
        let sandbox = board(&index, "Open");
        let run = sandbox.json("board --write --yes");
        assert!(
            run.finding("unreadable_index")["message"]
                .as_str()
                .unwrap()
                .contains(cause),
            "{run:?}"
        );
        assert_eq!(sandbox.read(INDEX), index);
    }
    let sandbox = drifted();
    fs::remove_file(sandbox.path(INDEX)).unwrap();
    assert_eq!(sandbox.mkdir(INDEX).json("board --write").rules(), ["unreadable_index"]);
}

#[test]
fn a_title_that_does_not_decode_is_not_copied_over_a_good_one() {
    let sandbox = drifted();
    sandbox.write("backlog/0001-login.md", b"# Caf\xe9\nStatus: Done\n");
    let drift = sandbox.json("board --write --yes").finding("title_drift");
    assert!(drift["fix"].as_str().unwrap().contains("UTF-8"));
    assert!(
        sandbox
            .read(INDEX)
            .ends_with("| Login | — | Priority: High; Agents: app |\n")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_gets_a_link_that_works() {
    use std::os::unix::ffi::OsStrExt;
    let sandbox = board(OPEN, "Open");
    fs::write(
        sandbox
            .path("backlog")
            .join(std::ffi::OsStr::from_bytes(b"0002-caf\xe9.md")),
        "Status: Open",
    )
    .unwrap();
    assert_eq!(sandbox.run("board --write").code, 0);
    assert!(sandbox.read(INDEX).contains("[0002](0002-caf%E9.md)"));
}
