//! A likely repair reads past description, and past hints that later evidence outweighs. A sure one does not.

use crate::health::project::Project;
use crate::support::Sandbox;

const VERIFICATION: &str = "phases/01-store/01-VERIFICATION.md";
const SUMMARY: &str = "phases/01-store/01-01-SUMMARY.md";
const TRACKER: &str = "sprint/sprint-status.yaml";
const STORY: &str = "sprint/1-1-shelf.md";
const TICKED: &str = "[x] **Phase 1";

/// Returns the grade of the first repair that puts `text` into the file.
fn grade_of(sandbox: &Sandbox, path: &str, text: &str) -> &'static str {
    assert!(!sandbox.read(path).contains(text));
    for (grade, command) in [("sure", "fix --yes"), ("likely", "fix --likely --yes")] {
        sandbox.run(command);
        if sandbox.read(path).contains(text) {
            return grade;
        }
    }
    "held"
}

fn on_roadmap(project: &Project, text: &str) -> &'static str {
    grade_of(project, ".planning/ROADMAP.md", text)
}

/// Phase 1 has run and passed, and the roadmap lags. `remark` follows its name, and `details` its goal.
fn verified(remark: &str, details: &str) -> Project {
    let project = Project::new();
    project
        .file(VERIFICATION, "---\nstatus: passed\n---\n")
        .roadmap(&format!(
            "- [ ] **Phase 1: Store**{remark}\n- [ ] **Phase 2: Import**\n- [ ] **Phase 3: Reports**\n\n\
         ### Phase 1: Store\n**Goal**: Entries are kept\n{details}\n\nPlans:\n- [ ] 01-01-PLAN.md — Keep them\n"
        ));
    project
}

#[test]
fn a_verification_outweighs_the_hints_of_a_summary_but_not_its_statuses() {
    for (summary, grade) in [
        ("**Status:** All success criteria met", "sure"),
        ("| Item | Status |\n|-|-|\n| Size | OK (900 bytes) |", "sure"),
        ("- A match\n    - status: 'accepted'", "sure"),
        ("- **Tasks:** 1 of 2 (the second is a person's check)", "likely"),
        ("## Awaiting Verification", "likely"),
        ("Each error shows ❌ in the list.", "likely"),
        (
            "| Gate | Commit | Status |\n|-|-|-|\n| Tidy | | Already minimal |",
            "likely",
        ),
        ("| Gate | Commit | Status |\n|-|-|-|\n| Tidy | | Blocked |", "held"),
        ("| # | Task | Status |\n|-|-|-|\n| 2 | Tidy | Hmm |", "held"),
        ("- Tidy ❌", "held"),
        ("## Task 2 (WIP)", "held"),
    ] {
        let project = verified("", "");
        project.finished("02-import/02-01");
        project.file(SUMMARY, format!("# Summary\n\n{summary}\n"));
        assert_eq!(on_roadmap(&project, TICKED), grade, "{summary}");
    }
    let project = verified("", "");
    project.file(SUMMARY, "- **Tasks:** 1 of 2\n");
    assert_eq!(on_roadmap(&project, TICKED), "held");
    project.finished("02-import/02-01").remove(VERIFICATION);
    assert_eq!(on_roadmap(&project, TICKED), "held");
}

#[test]
fn description_on_the_roadmap_only_lowers_the_grade() {
    for (remark, grade) in [(" (Expert Panel Findings)", "likely"), (" (On Hold)", "held")] {
        assert_eq!(on_roadmap(&verified(remark, ""), TICKED), grade, "{remark}");
    }
}

#[test]
fn labels_that_the_planner_writes_hold_nothing() {
    for details in [
        "**Plans:** 1 plan\n**Plan List:**",
        "\nCross-cutting constraints: one schema",
    ] {
        assert_eq!(on_roadmap(&verified("", details), TICKED), "sure", "{details}");
    }
}

#[test]
fn a_row_that_says_done_is_given_no_partial_count() {
    let project = verified("", "");
    project
        .roadmap("| Phase | Plans | Status |\n|-|-|-|\n| 1. Store | 1/1 | Complete |\n| 2. Import | 0/1 | Planned |\n")
        .finished("01-store/01-02")
        .finished("01-store/01-03")
        .file("phases/01-store/01-03-SUMMARY.md", "- **Tasks:** 1 of 2\n");
    assert_eq!(on_roadmap(&project, "| 3/3 | Complete |"), "likely");

    project.finished("01-store/01-04").finished("01-store/01-05");
    project.file("phases/01-store/01-05-SUMMARY.md", "- [ ] Tidy\n");
    assert_eq!(on_roadmap(&project, "/5 | Complete |"), "held");
}

#[test]
fn in_a_phase_that_is_marked_done_only_a_word_of_trouble_holds_a_plan() {
    for (remark, grade) in [
        (" — all of them in one file", "likely"),
        (" (reverted last week)", "held"),
    ] {
        let project = verified("", "");
        let roadmap = project.text("ROADMAP.md").replace("[ ] **Phase 1", TICKED);
        project.roadmap(&roadmap.replace("Keep them", &format!("Keep them{remark}")));
        assert_eq!(on_roadmap(&project, "[x] 01-01"), grade, "{remark}");
    }
}

#[test]
fn in_a_phase_that_is_held_the_boxes_of_plans_follow_only_its_own_count() {
    for (count, grade) in [("1/1 plans complete", "likely"), ("1 plan", "held")] {
        let project = verified(" (ask Ana)", &format!("**Plans:** {count}"));
        assert_eq!(on_roadmap(&project, "[x] 01-01"), grade, "{count}");
        assert!(!project.text("ROADMAP.md").contains(TICKED));
    }
}

#[test]
fn summaries_stand_for_plans_that_were_not_kept() {
    let project = verified("", "");
    let table = "\n## Progress\n\n| Phase | Plans | Status |\n|-|-|-|\n| 1. Store | 0/1 | Planned |\n";
    project
        .roadmap(&(project.text("ROADMAP.md") + table))
        .remove("phases/01-store/01-01-PLAN.md");
    assert_eq!(on_roadmap(&project, "| 1/1 | Complete |"), "likely");
    assert!(project.text("ROADMAP.md").contains("[x] 01-01"));
}

#[test]
fn a_listed_plan_that_left_only_its_summary_is_counted() {
    let project = verified("", "");
    let rest = "- [ ] 01-02-PLAN.md — Load them\n\n## Progress\n\n| Phase | Plans | Status |\n|-|-|-|\n| 1. Store | 0/2 | Planned |\n";
    project
        .roadmap(&(project.text("ROADMAP.md") + rest))
        .phase_file("01-store/01-02-SUMMARY.md", "duration: 5min");
    assert_eq!(on_roadmap(&project, "[x] 01-02"), "likely");
    assert!(project.text("ROADMAP.md").contains("| 2/2 | Complete |"));
}

const PASSES_KEEP_01: &str = "---\nstatus: passed\n---\n| Requirement | Status |\n|-|-|\n| KEEP-01 | SATISFIED |\n";

#[test]
fn a_directory_of_another_name_is_known_by_the_requirements_that_it_verifies() {
    for (requirement, grade) in [("KEEP-01", "likely"), ("FILE-01", "held")] {
        let project = verified("", &format!("**Requirements**: {requirement}"));
        project
            .roadmap(&project.text("ROADMAP.md").replace("Store", "Ledger"))
            .file(VERIFICATION, PASSES_KEEP_01);
        assert_eq!(on_roadmap(&project, TICKED), grade);
    }
}

#[test]
fn a_ticked_requirement_that_was_verified_needs_no_further_summary() {
    for (mark, grade) in [('x', "likely"), (' ', "held")] {
        let project = Project::new();
        let table = "| Requirement | Phase | Status |\n|-|-|-|\n| KEEP-01 | Phase 1 | Pending |\n";
        project
            .plan("01-store/01-02", "wave: 2")
            .file(VERIFICATION, PASSES_KEEP_01)
            .file("REQUIREMENTS.md", format!("- [{mark}] **KEEP-01**: Keep\n\n{table}"));
        assert_eq!(grade_of(&project, ".planning/REQUIREMENTS.md", "Complete"), grade);
    }
}

#[test]
fn a_kiro_parent_is_ticked_past_the_names_of_states() {
    for (title, description, grade) in [
        ("Draw", "Disable the button (pending) while it saves", "likely"),
        ("Draw — pages and components", "Join them", "likely"),
        ("Draw", "Disable the button (pending)", "held"),
        ("Draw", "Disable the button (blocked on the key) while it saves", "held"),
    ] {
        let sandbox = Sandbox::new();
        let path = ".kiro/specs/map/tasks.md";
        sandbox.write(
            path,
            format!("- [x] 1. Load\n  - [x] 1.1 Fetch\n- [ ] 2. {title}\n  - [x] 2.1 Join\n    - {description}\n"),
        );
        assert_eq!(grade_of(&sandbox, path, "[x] 2. "), grade, "{title}: {description}");
    }
}

fn sprint(entries: &str, status: &str, rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(TRACKER, format!("development_status:\n{entries}"));
    let story = format!("# Story 1.1: Shelf\n\nStatus: {status}\n\n## Tasks\n\n- [x] Build\n{rest}\n");
    sandbox.write(STORY, story);
    sandbox
}

#[test]
fn the_brief_of_a_story_says_what_to_build_and_not_how_it_went() {
    for (rest, grade) in [
        ("- [x] Show badges (pending / paid / failed)", "likely"),
        ("## Dev Notes\n### ⚠️ Two tables have this name", "likely"),
        ("## Dev Notes\n| File | Status |\n|-|-|\n| a.rs | New |", "likely"),
        ("## Dev Notes\n- [ ] Paint", "held"),
        ("## Dev Notes\nBLOCKED: no key", "held"),
        ("## Dev Notes\n### Remaining work\nPaint", "held"),
        ("## Acceptance Criteria\nStatus: on hold", "held"),
    ] {
        let sandbox = sprint("  epic-1: done\n  1-1-shelf: done\n", "review", rest);
        assert_eq!(grade_of(&sandbox, STORY, "Status: done"), grade, "{rest}");
    }
}

#[test]
fn a_dated_log_in_the_tracker_counts_by_its_last_step() {
    for (log, grade) in [
        ("Started 2026-01-09; 3 deferred; status → done", "likely"),
        ("Started 2026-01-09; done except the docs", "held"),
        ("REOPENED 2026-01-09; see the review", "held"),
    ] {
        let entries = format!("  epic-1: in-progress\n  1-1-shelf: done # {log}\n  epic-1-retrospective: done\n");
        assert_eq!(
            grade_of(&sprint(&entries, "done", ""), TRACKER, "epic-1: done"),
            grade,
            "{log}"
        );
    }
}

#[test]
fn a_built_story_is_entered_under_its_epic() {
    let entries = "  epic-1: in-progress\r\n  1-2-loan: backlog\r\n  epic-2: backlog\r\n";
    let entered = "  1-2-loan: backlog\r\n  1-1-shelf: done\r\n  epic-2";
    assert_eq!(grade_of(&sprint(entries, "done", ""), TRACKER, entered), "likely");
    assert_eq!(
        grade_of(&sprint(entries, "done", "- [ ] Paint"), TRACKER, "1-1"),
        "held"
    );
    let closed = "  epic-1: done\n  1-2-loan: done\n";
    assert_eq!(grade_of(&sprint(closed, "review", ""), TRACKER, "1-1"), "held");
}

#[test]
fn an_empty_plan_box_in_a_finished_phase_is_info_with_a_sure_repair() {
    let project = verified("", "");
    project.roadmap(&project.text("ROADMAP.md").replace("[ ] **Phase 1", TICKED));
    let finding = project.json("health").finding("plan_box_behind");
    assert_eq!(finding["severity"], "info");
    assert_eq!(on_roadmap(&project, "[x] 01-01"), "sure");
}

#[test]
fn a_count_of_plans_that_have_not_run_asks_for_no_tick() {
    let project = Project::new();
    project.roadmap(&(project.text("ROADMAP.md") + "\n### Phase 2: Import\n**Plans**: TBD\n"));
    assert_eq!(
        project.json("health").finding("plan_box_behind")["fix"]
            .as_str()
            .unwrap()
            .split(';')
            .next(),
        Some("write the number of plans")
    );
}
