//! The exact bytes of a rebuilt index.

use super::{INDEX, LOGIN_ROW, OPEN, board};

const LINK: &str = "[0001](0001-login.md)";
const NO_ROWS: &str = "| — | — | — | — | — |\n";
const CLOSED: &str = "| ID | Title | Closed | Detail |\n|----|-------|--------|--------|\n";

fn rebuilt(index: &str, status: &str) -> String {
    let sandbox = board(index, status);
    let run = sandbox.json("board --write --yes");
    assert_eq!(run.report()["status"], "success", "{run:?}");
    sandbox.read(INDEX)
}

#[test]
fn an_absent_lane_is_added_and_a_missing_final_newline_stays_missing() {
    let expected = format!("{OPEN}{NO_ROWS}\n## Closed\n\n{CLOSED}| {LINK} | Login | — | Agents: app |");
    assert_eq!(rebuilt(format!("{OPEN}{LOGIN_ROW}").trim_end(), "Done"), expected);
    assert_eq!(
        rebuilt(OPEN.trim_end(), "Open"),
        format!("{OPEN}| {LINK} | Login | High | Open | — |")
    );
}

#[test]
fn a_new_table_is_set_off_by_blank_lines() {
    let table = format!("{CLOSED}| {LINK} | Login | — | — |\n");
    assert_eq!(
        rebuilt("## Closed\n*(none)*\n## Notes\n", "Done"),
        format!("## Closed\n\n{table}\n## Notes\n")
    );
    assert_eq!(
        rebuilt("## Done\nProse.\n\n---\n", "Done"),
        format!("## Done\nProse.\n\n{table}\n---\n")
    );
    assert_eq!(
        rebuilt("## Closed\n\n*(0009 was void)*\n", "Done"),
        format!("## Closed\n\n*(0009 was void)*\n\n{table}")
    );
}

#[test]
fn a_move_keeps_remarks_and_comments_in_derived_cells() {
    let row =
        format!("| {LINK} 🔥 | Login *(beta)* <!-- a --> | High (for May) | Open <!-- b|c --> | — | <!-- d -->\n");
    let notes = "Priority: High (for May); Was: Open <!-- b|c -->; <!-- a --> <!-- d -->";
    let index = rebuilt(&format!("{OPEN}{row}"), "Done");
    assert!(
        index.ends_with(&format!("| {LINK} 🔥 | Login *(beta)* | — | {notes} |\n")),
        "{index}"
    );
}

#[test]
fn a_list_item_moves_with_the_lines_under_it() {
    let index = format!("## Open\n\n- **{LINK}**: a | b\n  - c\n\n  d\n\nProse.\n\n## Closed\n\n{CLOSED}");
    let expected = format!("## Open\n\n\nProse.\n\n## Closed\n\n{CLOSED}| {LINK} | Login | — | a \\| b - c d |\n");
    assert_eq!(rebuilt(&index, "Done"), expected);
}

#[test]
fn notes_survive_in_a_table_with_only_derived_columns() {
    let index = rebuilt(&format!("{OPEN}{LOGIN_ROW}## Closed\n| ID | Title |\n|-|-|\n"), "Done");
    assert!(
        index.ends_with(&format!("| {LINK} | Login *(Agents: app)* |\n")),
        "{index}"
    );
}

#[test]
fn cells_are_updated_in_place_even_when_empty_or_missing() {
    for (before, after) in [
        ("|0001|Old *(n)*|Low — why|x|", "|0001|Login *(n)*|High — why|x|"),
        ("| 0001 || | x |", "| 0001 | Login | High | x |"),
        ("| #0001 |", "| #0001 | Login | High |"),
        ("| **0001** | Login", "| **0001** | Login | High |"),
        (
            "| **[0001](gone/0001-login.md)** | **Login** | high |",
            "| **[0001](0001-login.md)** | **Login** | high |",
        ),
    ] {
        assert_eq!(
            rebuilt(&format!("{OPEN}{before}\n"), "Open"),
            format!("{OPEN}{after}\n")
        );
    }
}

#[test]
fn a_rule_that_is_off_is_not_repaired_even_by_a_move() {
    let sandbox = board(
        format!("{OPEN}| {LINK} | Short | High | Open | — |\n| 0002 | Gone |\n"),
        "Done",
    );
    sandbox.write(
        "plan-doctor.toml",
        "[rules]\ntitle_drift = 'off'\nmissing_ticket = 'off'\n",
    );
    sandbox.run("board --write --yes");
    assert_eq!(
        sandbox.read(INDEX),
        format!("{OPEN}| 0002 | Gone |\n\n## Closed\n\n{CLOSED}| {LINK} | Short | — | — |\n")
    );
}

#[test]
fn a_rebuild_that_would_not_read_back_is_refused() {
    let sandbox = board("## Open\n\nTitle | ID\n--|--\nOld | 0001\n", "Open");
    sandbox.write("backlog/0001-login.md", "# ``` opens a fence\nStatus: Open\n");
    let before = sandbox.snapshot();
    assert_eq!(sandbox.json("board --write").report()["error"], "verify_failed");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_mistyped_heading_still_keeps_its_rows_for_the_owner() {
    for heading in ["##Awaiting Owner", "##\u{a0}Awaiting\u{a0}Owner"] {
        let index = format!("{OPEN}\n{heading}\n\n| ID |\n|-|\n| {LINK} |\n");
        assert_eq!(rebuilt(&index, "Closed"), index);
    }
}
