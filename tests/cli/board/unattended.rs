//! What `fix` leaves to a person, and what not even `board --write` drops.

use super::{INDEX, LOGIN_ROW, OPEN, board};
use crate::support::Sandbox;

#[track_caller]
fn assert_left_by_fix(sandbox: &Sandbox, rule: &str) {
    let before = sandbox.read(INDEX);
    let finding = sandbox.json("fix --yes").finding(rule);
    assert!(
        finding["fixable"] == false && !finding["fix"].as_str().unwrap().contains("plan-doctor"),
        "{finding}"
    );
    assert_eq!(sandbox.read(INDEX), before);
}

#[test]
fn a_row_with_no_ticket_is_dropped_only_by_board_write() {
    let sandbox = board(
        format!("{OPEN}{LOGIN_ROW}| 0003 | Ask the bank | High | Form 7 |\n"),
        "Open",
    );
    assert_left_by_fix(&sandbox, "missing_ticket");
    assert_left_by_fix(&sandbox, "next_id_unsafe");
    assert_eq!(sandbox.run("board --write --yes").code, 0);
    assert!(!sandbox.read(INDEX).contains("Form 7"));
}

#[test]
fn a_row_stays_if_its_ticket_is_in_a_subfolder_or_its_link_leads_somewhere() {
    for (id, file) in [
        ("[0003](0003-bank.md)", "backlog/archive/2026/0003-bank.md"),
        ("0003", "backlog/0003-bank/README.md"),
        ("[0003](bank.md)", "backlog/bank.md"),
        ("[0003](../docs/bank/)", "docs/bank/form.md"),
        ("[0003](https://example.invalid/3)", "README.md"),
    ] {
        let index = format!("{OPEN}{LOGIN_ROW}| {id} | Ask the bank |\n");
        let sandbox = board(&index, "Open");
        let run = sandbox.write(file, "Form 7\n").json("board --write --yes");
        assert_eq!(
            (&run.finding("missing_ticket")["fixable"], sandbox.read(INDEX)),
            (&false.into(), index)
        );
    }
}

#[test]
fn a_cell_is_overwritten_only_if_no_word_is_lost() {
    for (row, rule) in [
        (LOGIN_ROW.replace("Login", "Sign in once Ann agrees"), "title_drift"),
        (LOGIN_ROW.replace("High", "Low until the audit"), "priority_drift"),
        (LOGIN_ROW.replace("0001-login.md", "STATUS.md"), "broken_link"),
    ] {
        assert_left_by_fix(&board(format!("{OPEN}{row}"), "Open"), rule);
    }
    let sandbox = board(format!("{OPEN}| [0001 old](0001-x.md#why \"see\") | | Low |\n"), "Open");
    sandbox.run("fix --yes");
    assert_eq!(
        sandbox.read(INDEX),
        format!("{OPEN}| [0001 old](0001-login.md#why \"see\") | Login | High |\n")
    );
}

#[test]
fn a_row_is_closed_only_if_all_about_it_is_plainly_finished() {
    let index = format!("{OPEN}{LOGIN_ROW}");
    for status in [
        "Done except the docs",
        "Done (ask Ann)",
        "Done?",
        "Done\n\n## Tasks\n\n- [ ] Migrate\n",
    ] {
        assert_left_by_fix(&board(&index, status), "lane_drift");
    }
    for (old, new) in [
        ("Open", "Blocked"),
        ("Open", "Reopened"),
        ("Open", "bloqueado"),
        ("Open", "Open — Ann objects"),
        ("Login", "Login (REOPENED)"),
        ("app", "app <!-- not yet -->"),
        ("app", "do not close before May"),
    ] {
        assert_left_by_fix(
            &board(format!("{OPEN}{}", LOGIN_ROW.replace(old, new)), "Done"),
            "lane_drift",
        );
    }
    for status in ["Completed", "✅ Done 2026-03-04", "Won't do\n\n- [ ] Migrate\n"] {
        let sandbox = board(&index, status);
        assert_eq!(sandbox.run("fix --yes").code, 0, "{status}");
        assert!(sandbox.read(INDEX).split_once("## Closed").unwrap().1.contains("0001"));
    }
}

#[test]
fn numbered_files_with_no_status_and_no_index_are_no_board() {
    let sandbox = Sandbox::new();
    sandbox.write("tests/bugs/0001-empty-list.md", "# An empty list\n");
    assert_eq!(sandbox.json("fix --yes").report()["error"], "nothing_to_check");
    sandbox.write("tests/bugs/0002-crash.md", "Status: Open\n");
    assert_eq!(sandbox.json("fix --yes").report()["changed"], true);
}
