//! Text that a rebuild must neither lose nor garble.

use super::{INDEX, OPEN, board};

fn index(title: &str, priority: &str) -> String {
    format!("{OPEN}| [0001](0001-login.md) | {title} | {priority} | Open | app |\n")
}

#[test]
fn a_cell_that_starts_with_the_title_is_no_drift_and_moves_whole() {
    for title in [
        "Login (Owner: not yet)",
        "**Login** — after the audit",
        "Login, once Ann agrees",
        "Login后再说",
    ] {
        assert_eq!(
            board(index(title, "High"), "Open").json("board").rules(),
            [""; 0],
            "{title}"
        );
        for closed in ["", "\n## Closed\n\n| ID | Detail |\n|---|---|\n"] {
            let sandbox = board(index(title, "High") + closed, "Done");
            assert_eq!(sandbox.run("board --write --yes").code, 0);
            assert!(
                sandbox.read(INDEX).split_once("## Closed").unwrap().1.contains(title),
                "{}",
                sandbox.read(INDEX)
            );
        }
    }
    assert_eq!(
        board(index("Logins", "High"), "Open").json("board").rules(),
        ["title_drift"]
    );
}

#[test]
fn an_update_asks_before_it_drops_a_remark() {
    for stale in [
        index("Sign in (Owner: not yet)", "High"),
        index("Sign <!-- ask Ann --> in", "High"),
        index("Sign in. Ask Ann first", "High"),
        index("Sign in<br>ask Ann", "High"),
        index("登录，先问小王", "High"),
        index("Login", "Low, until the audit"),
    ] {
        let sandbox = board(&stale, "Open");
        assert_eq!(
            sandbox.json("board --write").report()["error"],
            "confirmation_required",
            "{stale}"
        );
        assert_eq!(sandbox.read(INDEX), stale);
        sandbox.run("board --write --yes");
        assert_eq!(sandbox.read(INDEX), index("Login", "High"));
    }
    let sandbox = board(index("Sign in *(not yet)*", "Low (for now)"), "Open");
    assert_eq!(sandbox.run("board --write").code, 0);
    assert_eq!(sandbox.read(INDEX), index("Login *(not yet)*", "High (for now)"));
}

#[test]
fn bytes_that_do_not_decode_are_never_copied() {
    let listed = "## Open\n\n- [0001](0001-login.md)\n";
    for (before, ticket, rule) in [
        (OPEN, &b"# Caf\xe9\n\nStatus: Open\n"[..], "unlisted_ticket"),
        (OPEN, b"# Login\n\nStatus: Open, caf\xe9\n", "unlisted_ticket"),
        (listed, b"# Caf\xe9\n\nStatus: Done\n", "lane_drift"),
    ] {
        let sandbox = board(before, "Open");
        let run = sandbox
            .write("backlog/0001-login.md", ticket)
            .json("board --write --yes");
        assert!(
            run.code == 1 && run.finding(rule)["fix"].as_str().unwrap().contains("UTF-8"),
            "{run:?}"
        );
        assert_eq!(sandbox.read(INDEX), before);
    }
}
