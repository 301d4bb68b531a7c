//! What the command searches, and what it says.

use serde_json::json;

use super::{INDEX, drifted};
use crate::support::Sandbox;

#[test]
fn the_report_closes_with_the_changes_and_the_owners_decisions() {
    let run = Sandbox::from_fixture("board").run("board --write --yes");
    let closing = "\
Changed management/backlog/STATUS.md:
  move   0002  from Open to Closed
  add    0005  Repair log

Needs the Owner:
  management/backlog: renumber all but one of 0004-deposits.md, 0004-qr-labels.md; the next free ID is 0006
  management/backlog: 0003 \"Overdue reminders\" waits for the Owner: Deploy

Checked 8 tickets on 2 boards: 1 error, 1 info
";
    assert!(run.stdout.ends_with(closing), "{}", run.stdout);
    assert_eq!(run.code, 1);
}

#[test]
fn the_diff_is_what_write_does() {
    let previewed = Sandbox::from_fixture("board");
    let written = Sandbox::from_fixture("board");
    previewed.commit("Start");
    let diff = previewed.json("board --diff").report()["diff"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(previewed.git("status --porcelain"), "");
    assert!(
        previewed
            .run("board --diff --color always")
            .stdout
            .contains("\x1b[32m+| [0005]")
    );
    previewed.write("patch", diff).git("apply patch");
    written.run("board --write --yes");
    assert_eq!(
        previewed.read("management/backlog/STATUS.md"),
        written.read("management/backlog/STATUS.md")
    );
}

#[test]
fn the_search_passes_over_what_is_not_the_projects() {
    let sandbox = drifted();
    for directory in [".cache", "target", "a/vendor", "clone", "examples", "packages/web"] {
        sandbox.write(&format!("{directory}/bugs/0001-x.md"), "Status: Open");
    }
    sandbox
        .mkdir("clone/.git")
        .write("plan-doctor.toml", "exclude = ['examples/**']");
    #[cfg(unix)]
    std::os::unix::fs::symlink(".", sandbox.path("loop")).unwrap();
    let boards = json!([
        {"board": "backlog", "path": "backlog", "tickets": 1, "written": false},
        {"board": "bugs", "path": "packages/web/bugs", "tickets": 1, "written": false},
    ]);
    assert_eq!(sandbox.json("board").report()["boards"], boards);
    assert_eq!(sandbox.json("board clone").finding("missing_index")["id"], json!(null));
}

#[test]
fn a_directory_that_is_not_there_is_named() {
    let run = drifted().run("board baklog");
    assert_eq!(run.code, 2);
    assert!(run.stderr.contains("baklog: it does not exist"), "{}", run.stderr);
}

#[test]
fn renumbering_as_advised_ends_the_collision_and_keeps_the_notes() {
    let sandbox = drifted();
    sandbox.write("backlog/0001-logout.md", "# Logout\nStatus: Open\n");
    sandbox.write(
        INDEX,
        sandbox.read(INDEX) + "| [0001](0001-logout.md) | Logout | — | Open — a note | app |\n",
    );
    let collision = sandbox.json("board").finding("id_collision");
    assert_eq!(collision["files"], json!(["0001-login.md", "0001-logout.md"]));
    assert_eq!(collision["next_id"], "0002");
    std::fs::rename(
        sandbox.path("backlog/0001-logout.md"),
        sandbox.path("backlog/0002-logout.md"),
    )
    .unwrap();
    assert_eq!(sandbox.run("board --write --yes").code, 0);
    assert!(
        sandbox
            .read(INDEX)
            .contains("| [0002](0002-logout.md) | Logout | — | Open — a note | app |")
    );
}

#[test]
fn a_long_list_of_changes_folds_unless_verbose() {
    let sandbox = Sandbox::new();
    for id in 1..=25 {
        sandbox.write(&format!("bugs/{id:04}-x.md"), "Status: Open");
    }
    assert!(!sandbox.run("board").stdout.contains("add    0025"));
    assert!(sandbox.run("board --verbose").stdout.contains("add    0025"));
}
