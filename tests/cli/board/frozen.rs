//! A fault that freezes an ID reads as one finding, and accepting it hides no other.

use super::{INDEX, LOGIN_ROW, OPEN, board};
use crate::support::Sandbox;

/// Each board with the rule that freezes its ID, and the rule behind that.
fn frozen_boards() -> [(Sandbox, &'static str, &'static str); 3] {
    let colliding = |status| {
        let sandbox = board(format!("{OPEN}{LOGIN_ROW}"), status);
        sandbox.write("backlog/0001-logout.md", "# Logout\n\nStatus: Open\n");
        sandbox
    };
    [
        (colliding("Done"), "id_collision", "lane_drift"),
        (
            board(format!("{OPEN}{LOGIN_ROW}{LOGIN_ROW}"), "Done"),
            "duplicate_row",
            "lane_drift",
        ),
        (
            board(format!("{OPEN}{}", LOGIN_ROW.replace("app", "a | b")), "Done"),
            "malformed_row",
            "lane_drift",
        ),
    ]
}

#[test]
fn turning_off_the_cause_shows_the_faults_behind_it_and_repairs_none() {
    for (sandbox, cause, behind) in frozen_boards() {
        assert_eq!(sandbox.json("board").rules(), [cause]);
        let index = sandbox
            .write("plan-doctor.toml", format!("[rules]\n{cause} = \"off\"\n"))
            .read(INDEX);
        let run = sandbox.json("board --write --yes");
        assert!(
            run.code == 1 && run.stdout.contains(behind) && run.findings()[0]["fixable"] == false,
            "{run:?}"
        );
        assert_eq!(sandbox.read(INDEX), index);
    }
}

#[test]
fn an_accepted_cause_hides_no_later_fault() {
    let sandbox = board(format!("{OPEN}{LOGIN_ROW}{LOGIN_ROW}"), "Open");
    sandbox.run("check --write-baseline");
    assert_eq!(sandbox.run("check").code, 0);
    sandbox.write("backlog/0001-login.md", "# Login\n\nStatus: Done\n");
    assert_eq!(sandbox.json("check").rules(), ["lane_drift"]);
    sandbox.write(INDEX, sandbox.read(INDEX) + LOGIN_ROW);
    assert_eq!(sandbox.json("check").rules(), ["duplicate_row"]);
}
