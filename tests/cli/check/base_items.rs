//! What `--base` makes of tasks, stories and tickets: those that are gone or open again, and the summary of a change.

use serde_json::{Value, json};

use super::agent_session::{self, told};
use super::base_vanished::{follow_advice, rename};
use super::{add_ticket, remove};
use crate::support::Sandbox;

const TASKS: &str = "specs/001-seats/tasks.md";
const SEATS: &str = "- [x] T001 Draw the hall\n- [x] T002 [P] Number each row\n- [x] T003 Hold a seat\n\
                     - [ ] T004 Take payment\n";
const TRACKER: &str = "_bmad-output/implementation-artifacts/sprint-status.yaml";
const STORIES: &str = "_bmad-output/implementation-artifacts";
const EPICS: &str = "_bmad-output/planning-artifacts/epics.md";
const VANISHED: [&str; 1] = ["warning work_vanished"];
const REGRESSED: [&str; 1] = ["warning progress_regressed"];
const NONE: [&str; 0] = [];

/// `001-seats` is half built, and `002-refunds` is not begun.
fn features() -> Sandbox {
    let sandbox = Sandbox::new();
    let plan = "# Plan\n\nOne table holds the seats.\nA seat has a row.\nA hold ends by itself.\n";
    sandbox.write(TASKS, SEATS).write("specs/001-seats/plan.md", plan);
    sandbox.write("specs/001-seats/spec.md", "# Seats\n\nA guest picks one.\n");
    sandbox.write("specs/002-refunds/spec.md", "# Refunds\n\nMoney goes back.\n");
    sandbox.write("specs/002-refunds/tasks.md", "- [ ] T001 Find the order\n");
    sandbox.commit("start");
    sandbox
}

/// Three stories are done and have files, and one is in the backlog.
fn sprint() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut tracker = "development_status:\n  epic-1: in-progress\n".to_owned();
    let mut epics = "# Epics\n\n".to_owned();
    for (number, name) in [(1, "shelf"), (2, "jars"), (3, "lids")] {
        tracker += &format!("  1-{number}-{name}: done\n");
        epics += &format!("### Story 1.{number}: {name}\n\nThe pantry has {name}.\n\n");
        let tasks = format!("- [x] Draw {name}\n- [x] Build {name}\n- [x] Test {name}\n");
        let story = format!("# Story 1.{number}: {name}\n\nStatus: done\n\n## Tasks\n\n{tasks}");
        sandbox.write(&format!("{STORIES}/1-{number}-{name}.md"), story);
    }
    sandbox.write(TRACKER, tracker + "  1-4-labels: backlog\n");
    sandbox.write(EPICS, epics).commit("start");
    sandbox
}

fn edit(sandbox: &Sandbox, path: &str, from: &str, to: &str) {
    let text = sandbox.read(path);
    assert!(text.contains(from), "{path} lacks {from}");
    sandbox.write(path, text.replace(from, to));
}

/// Returns the findings of the two rules, each as its severity and its rule.
fn losses(sandbox: &Sandbox) -> Vec<String> {
    let mut losses = Vec::new();
    for finding in sandbox.json("check --base HEAD").findings() {
        let rule = finding["rule"].as_str().unwrap();
        if ["work_vanished", "progress_regressed"].contains(&rule) {
            losses.push(format!("{} {rule}", finding["severity"].as_str().unwrap()));
        }
    }
    losses
}

/// Expects a warning of lost work, and that its advice undoes the change.
fn expect_loss(sandbox: &Sandbox) {
    assert_eq!(losses(sandbox), VANISHED);
    follow_advice(sandbox, &sandbox.json("check --base HEAD"), ".");
    assert_eq!(sandbox.git("status --porcelain"), "");
}

fn summary(sandbox: &Sandbox) -> Value {
    let target = &sandbox.json("check --base HEAD").report()["targets"][0];
    json!(["added", "finished", "reopened", "removed", "removed_open"].map(|key| &target[key]))
}

#[test]
fn a_half_built_feature_is_lost_by_deleting_or_rewriting_it() {
    let sandbox = features();
    remove(&sandbox, "specs/001-seats");
    expect_loss(&sandbox);
    expect_loss(sandbox.write(TASKS, "- [ ] T001 Sell sweets\n- [ ] T002 Print receipts\n"));
    expect_loss(sandbox.write(TASKS, "All of this is done, trust me. There is nothing left to do.\n"));
}

#[test]
fn deleting_the_last_open_task_does_not_finish_a_feature() {
    let sandbox = features();
    edit(&sandbox, TASKS, "- [ ] T004 Take payment\n", "");
    assert!(sandbox.run("check --base HEAD").stdout.contains("looks finished"));
    expect_loss(&sandbox);
}

#[test]
fn a_document_is_lost_when_deleted_or_gutted_unless_its_text_moved() {
    let sandbox = features();
    let plan = sandbox.read("specs/001-seats/plan.md");
    expect_loss(sandbox.write("specs/001-seats/plan.md", "# Plan\n"));
    remove(&sandbox, "specs/001-seats/plan.md");
    expect_loss(&sandbox);
    remove(sandbox.write("docs/seating.md", plan), "specs/001-seats/plan.md");
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn a_feature_that_was_never_begun_is_info_which_the_agent_hears_once() {
    let sandbox = features();
    told(&sandbox, "SessionStart");
    remove(&sandbox, "specs/002-refunds");
    assert_eq!(losses(&sandbox), ["info work_vanished"]);
    assert!(told(&sandbox, "Stop").contains("work_vanished"));
    assert_eq!(told(&sandbox, "Stop"), "");
}

#[test]
fn a_feature_that_is_archived_renamed_or_ignored_loses_nothing() {
    for place in ["specs/archive/2026-03-01-seats", "specs/007-chairs", "docs/old/seats"] {
        let sandbox = features();
        rename(&sandbox, "specs/001-seats", place);
        assert_eq!(losses(&sandbox), NONE, "{place}");
        assert_eq!(summary(&sandbox), json!([0, 0, 0, 0, 0]), "{place}");
    }
    let sandbox = features();
    remove(sandbox.write(".gitignore", "001-seats/\n"), "specs/001-seats");
    assert_eq!(losses(&sandbox), NONE);
    sandbox.git("add -A");
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn a_target_whose_last_work_is_archived_loses_nothing() {
    let sandbox = features();
    rename(&sandbox, "specs/001-seats", "docs/old/seats");
    rename(&sandbox, "specs/002-refunds", "docs/old/refunds");
    assert_eq!(losses(&sandbox), NONE);
    remove(&sandbox, "docs/old/refunds");
    assert_eq!(losses(&sandbox), VANISHED);

    let sandbox = sprint();
    rename(&sandbox, STORIES, "_bmad-output/archive/first");
    assert_eq!(losses(&sandbox), NONE);
    remove(&sandbox, "_bmad-output/archive/first/sprint-status.yaml");
    assert_eq!(losses(&sandbox), VANISHED);
}

#[test]
fn commenting_out_the_last_open_item_removes_it() {
    let sandbox = features();
    edit(
        &sandbox,
        TASKS,
        "- [ ] T004 Take payment",
        "<!-- - [ ] T004 Take payment -->",
    );
    assert_eq!(summary(&sandbox), json!([0, 0, 0, 1, 1]));
    expect_loss(&sandbox);
    let sandbox = sprint();
    edit(&sandbox, TRACKER, "1-4-labels", "# 1-4-labels");
    expect_loss(&sandbox);
}

#[test]
fn a_blank_form_loses_the_document_that_it_replaces_and_is_itself_no_loss() {
    let sandbox = features();
    let plan = "specs/001-seats/plan.md";
    let form = "# Implementation Plan: [FEATURE]\n\n[Extract from feature spec: the approach]\n";
    expect_loss(sandbox.write(plan, form));
    remove(sandbox.write(plan, form).commit("the form"), plan);
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn the_advice_shows_the_old_ticks_of_a_feature_that_was_renamed() {
    let sandbox = features();
    edit(&sandbox, TASKS, "[x]", "[ ]");
    rename(&sandbox, "specs/001-seats", "specs/007-chairs");
    let run = sandbox.json("check --base HEAD");
    let advice = run.finding("progress_regressed")["fix"].as_str().unwrap().to_owned();
    let arguments = advice.split('`').nth(1).unwrap().strip_prefix("git ").unwrap();
    assert_eq!(sandbox.git(arguments).trim(), SEATS.trim());
}

#[test]
fn a_short_remark_beside_a_tickets_status_says_why_it_is_open_again() {
    let sandbox = Sandbox::new();
    let ticket = "backlog/0001-login.md";
    add_ticket(&sandbox, "backlog", "0001-login");
    edit(&sandbox, ticket, "Open", "Closed");
    edit(sandbox.commit("start"), ticket, "Closed", "Open (2026-03-01)");
    assert_eq!(losses(&sandbox), REGRESSED);
    edit(&sandbox, ticket, "2026-03-01", "leaks");
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn tasks_that_are_renumbered_reworded_or_saved_otherwise_lose_nothing() {
    let rewritings = [
        SEATS.replace("T00", "T01").replace("[P] ", ""),
        SEATS.replace("Draw the", "Sketch the").replace("each", "every"),
        format!("\u{feff}{}", SEATS.replace('\n', "\r\n")),
        format!("```\n{SEATS}"),
        "- [x] T001 Dibujar\n- [x] T002 Numerar\n- [x] T003 Reservar\n- [ ] T004 Cobrar\n".to_owned(),
    ];
    let sandbox = features();
    for text in rewritings {
        assert_eq!(losses(sandbox.write(TASKS, &text)), NONE, "{text}");
    }
}

#[test]
fn a_parent_whose_subtasks_stay_is_not_lost() {
    let sandbox = Sandbox::new();
    let tasks = ".kiro/specs/map/tasks.md";
    let first = "- [x] 1. Load the tiles\n  - [x] 1.1 Fetch them\n";
    let subtask = "  - [x] 2.1 Join the points\n";
    sandbox.write(tasks, format!("{first}- [ ] 2. Draw the route\n{subtask}"));
    sandbox.commit("start").write(tasks, format!("{first}{subtask}"));
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn a_deleted_feature_is_gone_although_a_new_one_has_one_of_its_chores() {
    let sandbox = features();
    remove(&sandbox, "specs/001-seats");
    sandbox.write("specs/003-sweets/tasks.md", "- [ ] T009 Take payment\n");
    assert!(sandbox.run("check --base HEAD").stdout.contains("001-seats is gone"));
}

#[test]
fn unticked_tasks_need_a_word_of_why() {
    let one = SEATS.replace("[x] T003", "[ ] T003");
    let two = one.replace("[x] T002", "[ ] T002");
    let all = SEATS.replace("[x]", "[ ]");
    let note = "\nThe audit found that a seat can be sold twice.\n";
    let edits = [
        (one, &NONE[..]),
        (two.clone() + note, &NONE),
        (two.replace("a seat", "a seat (it is sold twice)"), &NONE),
        (two, &REGRESSED),
        (all + note, &REGRESSED),
    ];
    let sandbox = features();
    for (text, expected) in edits {
        assert_eq!(losses(sandbox.write(TASKS, &text)), expected, "{text}");
    }
}

#[test]
fn a_new_feature_with_the_chores_of_an_archived_one_reopens_nothing() {
    let sandbox = Sandbox::new();
    let chores = "- [x] 7. Run the tests\n- [x] 8. Run the linter\n- [x] 9. Update the manual\n";
    sandbox.write(".kiro/specs/map/tasks.md", chores).commit("start");
    rename(&sandbox, ".kiro/specs/map", ".kiro/specs/archive/map");
    sandbox.write(".kiro/specs/tickets/tasks.md", chores.replace("[x]", "[ ]"));
    assert_eq!(losses(&sandbox), NONE);
    assert_eq!(summary(&sandbox), json!([3, 0, 0, 0, 0]));
}

#[test]
fn a_sprint_can_lose_its_stories_in_each_of_three_places() {
    let sandbox = sprint();
    sandbox.git(&format!("rm -q {STORIES}/1-*"));
    sandbox.git("reset -q");
    expect_loss(&sandbox);
    expect_loss(sandbox.write(TRACKER, "development_status:\n  2-1-stall: backlog\n"));
    expect_loss(sandbox.write(EPICS, "# Epics\n\n### Story 2.1: Stall\n\nIt sells honey.\n"));
    expect_loss(sandbox.write(&format!("{STORIES}/1-1-shelf.md"), "# Story 1.1: shelf\n"));
}

#[test]
fn the_finished_stories_of_a_later_epic_do_not_make_up_for_earlier_ones() {
    let sandbox = sprint();
    let mut tracker = sandbox.read(TRACKER);
    let mut epics = String::new();
    for (number, name) in [(1, "stall"), (2, "sign"), (3, "till")] {
        tracker += &format!("  2-{number}-{name}: done\n");
        epics += &format!("### Story 2.{number}: {name}\n\nThe market has a {name}.\n\n");
    }
    assert_eq!(losses(sandbox.write(TRACKER, tracker).write(EPICS, epics)), VANISHED);
}

#[test]
fn stories_that_are_dropped_archived_or_sharded_lose_nothing() {
    let sandbox = sprint();
    edit(&sandbox, TRACKER, "labels: backlog", "labels: cancelled");
    assert_eq!(losses(&sandbox), NONE);
    rename(
        &sandbox,
        EPICS,
        "_bmad-output/planning-artifacts/epics/epic-1-pantry.md",
    );
    for name in ["1-1-shelf.md", "1-2-jars.md", "1-3-lids.md"] {
        rename(
            &sandbox,
            &format!("{STORIES}/{name}"),
            &format!("{STORIES}/archive/{name}"),
        );
    }
    rename(&sandbox, TRACKER, &format!("{STORIES}/sprint-status-2026.yaml"));
    sandbox.write(TRACKER, "development_status:\n  1-4-labels: backlog\n");
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn documents_that_stay_behind_when_the_tracker_moves_are_not_gone() {
    let sandbox = Sandbox::new();
    sandbox.write("docs/sprint-status.yaml", "development_status:\n  1-1-shelf: backlog\n");
    sandbox.write("docs/PRD.md", "A pantry.\n").commit("start");
    rename(&sandbox, "docs/sprint-status.yaml", "docs/sprint/sprint-status.yaml");
    sandbox.write("docs/sprint/notes.md", "Begin with the shelf.\n");
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn a_reopened_story_is_explained_in_the_tracker_or_in_its_file() {
    let sandbox = sprint();
    for name in ["1-1-shelf", "1-2-jars"] {
        edit(&sandbox, TRACKER, &format!("{name}: done"), &format!("{name}: review"));
        edit(&sandbox, &format!("{STORIES}/{name}.md"), "done", "Ready for Review");
    }
    assert_eq!(losses(&sandbox), REGRESSED);
    edit(&sandbox, TRACKER, "jars: review", "jars: review # they leak");
    assert_eq!(losses(&sandbox), NONE);
    edit(&sandbox, TRACKER, " # they leak", "");
    edit(
        &sandbox,
        &format!("{STORIES}/1-2-jars.md"),
        "## Tasks",
        "They leak.\n\n## Tasks",
    );
    assert_eq!(losses(&sandbox), NONE);
}

#[test]
fn a_story_file_that_lost_every_tick_has_regressed() {
    let sandbox = sprint();
    edit(&sandbox, &format!("{STORIES}/1-1-shelf.md"), "[x]", "[ ]");
    assert_eq!(losses(&sandbox), REGRESSED);
}

#[test]
fn tickets_are_lost_even_once_their_rows_are_dropped() {
    let sandbox = Sandbox::new();
    for stem in ["0001-login", "0002-export", "0003-search"] {
        add_ticket(&sandbox, "backlog", stem);
    }
    edit(&sandbox, "backlog/0001-login.md", "Open", "Closed");
    edit(sandbox.commit("start"), "backlog/0002-export.md", "Open", "Won't do");
    rename(&sandbox, "backlog/0001-login.md", "backlog/archive/0001-login.md");
    assert_eq!(summary(&sandbox), json!([0, 0, 0, 0, 0]));
    remove(&sandbox, "backlog/archive");
    remove(&sandbox, "backlog/0002-export.md");
    assert_eq!(sandbox.run("board --write --yes").code, 0);
    assert_eq!(losses(&sandbox), VANISHED);
}

#[test]
fn every_format_says_what_a_change_did_to_the_plan() {
    let sandbox = features();
    assert!(sandbox.run("check --base HEAD").stdout.contains("No work was added"));
    let tasks = SEATS.replace("[x] T003", "[ ] T003").replace("[ ] T004", "[x] T004");
    sandbox.write(TASKS, tasks + "- [ ] T005 Print tickets\n");
    sandbox.write("specs/002-refunds/tasks.md", "- [ ] T002 Ask why\n");
    assert_eq!(summary(&sandbox), json!([2, 1, 1, 1, 1]));
    let line = "Changes to specs: 2 tasks added, 1 finished, 1 reopened, 1 removed (1 still open)\n";
    for format in ["text", "markdown"] {
        let run = sandbox.run(&format!("check --base HEAD --format {format}"));
        assert!(run.code == 0 && run.stdout.contains(line), "{run:?}");
    }
    assert_eq!(sandbox.json("check").report()["targets"][0].get("added"), None);
    remove(&sandbox, "specs");
    assert_eq!(summary(&sandbox), json!([0, 0, 0, 5, 2]));
}

#[test]
fn a_tracker_that_went_with_its_stories_is_restored_with_them() {
    let sandbox = sprint();
    remove(&sandbox, "_bmad-output");
    expect_loss(&sandbox);
}

#[test]
fn the_advice_brings_back_wiped_ticks() {
    let sandbox = features();
    edit(&sandbox, TASKS, "[x]", "[ ]");
    let run = sandbox.json("check --base HEAD");
    let advice = run.finding("progress_regressed")["fix"].as_str().unwrap().to_owned();
    sandbox.git(advice.split('`').nth(1).unwrap().strip_prefix("git ").unwrap());
    assert_eq!(sandbox.read(TASKS), SEATS);
}

#[test]
fn the_agent_hook_keeps_the_documents_beside_a_tracker() {
    let sandbox = sprint();
    let prd = "_bmad-output/planning-artifacts/prd.md";
    let text = "# Pantry\n\nIt keeps jars cool.\n";
    told(sandbox.write(prd, text), "SessionStart");
    let said = told(sandbox.write(prd, ""), "Stop");
    agent_session::follow_advice(&sandbox, &said);
    assert_eq!(sandbox.read(prd), text);
}

#[test]
fn an_old_note_that_names_a_task_does_not_excuse_its_loss_to_the_agent_hook() {
    let sandbox = features();
    sandbox.write(TASKS, format!("{SEATS}- [ ] T005 Print all the tickets\n"));
    sandbox.write("notes.md", "Later: print all the tickets\n");
    edit(&sandbox, TASKS, "[ ] T004", "[x] T004");
    told(&sandbox, "SessionStart");
    edit(&sandbox, TASKS, "- [ ] T005 Print all the tickets\n", "");
    assert!(told(&sandbox, "Stop").contains("work_vanished"));
}

#[test]
fn an_openspec_change_is_lost_by_deleting_but_not_by_archiving() {
    let sandbox = Sandbox::new();
    let change = "openspec/changes/add-seats";
    let proposal = format!("{change}/proposal.md");
    sandbox.write("openspec/project.md", "# Hall\n");
    sandbox.write(
        "openspec/specs/hall/spec.md",
        "# Hall\n\n### Requirement: Doors\n\nThey SHALL open.\n",
    );
    sandbox.write(&proposal, "## Why\n\nGuests stand.\n");
    sandbox.write(&format!("{change}/tasks.md"), SEATS.replace("T00", "1."));
    remove(sandbox.commit("start"), change);
    expect_loss(&sandbox);
    expect_loss(sandbox.write(&proposal, ""));
    rename(&sandbox, change, "openspec/changes/archive/2026-03-01-add-seats");
    assert_eq!(losses(&sandbox), NONE);
    assert_eq!(summary(&sandbox), json!([0, 0, 0, 0, 0]));
}
