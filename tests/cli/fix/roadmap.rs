//! Repairs of ROADMAP.md.

use super::{leave, mend};
use crate::health::project::{Project, ROADMAP};

/// Phases 1 and 2 have run, and STATE.md is at phase 3.
fn moved_on(roadmap: &str) -> Project {
    let project = Project::new();
    project
        .finished("02-import/02-01")
        .position("Phase: 3\nStatus: Ready to plan")
        .roadmap(roadmap);
    project
}

fn with_table(rows: &str) -> String {
    format!("{ROADMAP}\n| Phase | Plans | Status | Completed |\n|---|---|---|---|\n{rows}\n")
}

#[test]
fn the_row_takes_the_tables_words_and_no_date() {
    for (done, taken) in [("✓ Done (2026-01-09)", "✓ Done"), ("✅", "✅"), ("Shipped", "Complete")] {
        let first = format!("| 1. Store | 1/1 | {done} | 2026-01-09 |");
        let project = moved_on(&with_table(&format!(
            "{first}\n| 2. Import | 0/TBD | ○ Not started | - |"
        )));
        mend(&project, "roadmap_behind_disk");
        let expected = with_table(&format!("{first}\n| 2. Import | 1/1 | {taken} | - |"));
        assert_eq!(
            project.text("ROADMAP.md"),
            expected.replace("[ ] **Phase 2", "[x] **Phase 2")
        );
    }
}

#[test]
fn an_aligned_table_stays_aligned() {
    let table = |row: &str| {
        format!(
            "| Phase | Plans | Status      |\n| ----- | ----- | ----------- |\n{row}\n| 3     | 0/1   | Not started |\n"
        )
    };
    let project = moved_on(&table("| 2     | 0/TBD | In progress |"));
    mend(&project, "roadmap_behind_disk");
    assert_eq!(project.text("ROADMAP.md"), table("| 2     | 1/1   | Complete    |"));
}

#[test]
fn an_items_count_and_a_status_line_follow() {
    let project = moved_on(
        "- [ ] Phase 2: Import (0/1 plans)\n\n### Phase 2: Import\n**Status:** Planned\n### Phase 3: Reports\n",
    );
    mend(&project, "roadmap_behind_disk");
    assert!(
        project
            .text("ROADMAP.md")
            .starts_with("- [x] Phase 2: Import (1/1 plans)\n\n### Phase 2: Import\n**Status:** Complete\n")
    );
}

#[test]
fn the_lagging_side_of_a_conflict_is_raised() {
    let project = moved_on(&with_table(
        "| 1. Store | 0/1 | Planned | - |\n| 2. Import | 1/1 | Complete | - |",
    ));
    mend(&project, "roadmap_status_conflict");
    let expected = with_table("| 1. Store | 1/1 | Complete | - |\n| 2. Import | 1/1 | Complete | - |");
    assert_eq!(
        project.text("ROADMAP.md"),
        expected.replace("[ ] **Phase 2", "[x] **Phase 2")
    );
}

#[test]
fn a_phase_that_the_files_do_not_prove_finished_is_left() {
    let rule = "roadmap_behind_disk";
    leave(
        moved_on(ROADMAP).file("phases/02-import/.continue-here.md", "Task 3 is next.\n"),
        rule,
    );
    leave(moved_on(ROADMAP).file("HANDOFF.json", r#"{"phase": 2}"#), rule);
    leave(moved_on(ROADMAP).plan("02-import/02-02", "wave: 1"), rule);
    leave(
        moved_on(ROADMAP).phase_file("02-import/02-VERIFICATION.md", "status: see below"),
        rule,
    );
    leave(moved_on(ROADMAP).position("Phase: 2\nStatus: Plan complete"), rule);
    leave(&moved_on(&with_table("| 2. Import | 1/4 | In progress | - |")), rule);
    leave(
        moved_on(&with_table("| 2. Import | - | Complete | - |")).remove("phases/02-import"),
        "roadmap_status_conflict",
    );
}

#[test]
fn prose_and_reminders_are_never_overwritten() {
    leave(
        &moved_on(&with_table("| 2. Import | 1/1 | Paused until the bank replies | - |")),
        "roadmap_behind_disk",
    );
    leave(
        &moved_on(&format!("{ROADMAP}\n- [ ] Phase 2: tell the users\n")),
        "roadmap_behind_disk",
    );
}

#[test]
fn a_status_of_several_words_and_an_old_estimate_are_replaced() {
    for cells in [
        "0/3 | Planning complete",
        "0/1 | Gap closure planned",
        "0/? | 🔄 In progress (0 of 1 plans)",
    ] {
        let project = moved_on(&with_table(&format!("| 2. Import | {cells} | - |")));
        mend(&project, "roadmap_behind_disk");
        assert!(
            project
                .text("ROADMAP.md")
                .ends_with("| 2. Import | 1/1 | Complete | - |\n"),
            "{cells}"
        );
    }
    for status in ["Planned 2026-01-09", "Paused (#12)"] {
        leave(
            &moved_on(&with_table(&format!("| 2. Import | 0/1 | {status} | - |"))),
            "roadmap_behind_disk",
        );
    }
}

#[test]
fn a_row_with_no_status_still_gets_its_count() {
    let project = moved_on(&with_table("| 2. Import | 0/1 | | - |"));
    mend(&project, "roadmap_behind_disk");
    assert!(project.text("ROADMAP.md").ends_with("| 2. Import | 1/1 | | - |\n"));
}

#[test]
fn a_headings_mark_and_status_follow() {
    let headings = [
        ("🚧 Phase 2: Import", "✅ Phase 2: Import"),
        ("Phase 2: Import 🔄", "Phase 2: Import ✅"),
        ("Phase 2: Import 🚧 (In Progress)", "Phase 2: Import ✅ (Complete)"),
    ];
    for (before, after) in headings {
        let project = moved_on(&format!("{ROADMAP}\n### {before}\n"));
        mend(&project, "roadmap_behind_disk");
        assert!(
            project.text("ROADMAP.md").ends_with(&format!("### {after}\n")),
            "{before}"
        );
    }
    leave(
        &moved_on("### Phase 2: Import 🚧 (paused for the audit)\n### Phase 3: Reports\n"),
        "roadmap_behind_disk",
    );
}

#[test]
fn one_unproven_phase_does_not_hold_back_the_others() {
    let project = moved_on(&ROADMAP.replace("[x]", "[ ]"));
    let finding = project.plan("02-import/02-02", "wave: 1").only("roadmap_behind_disk");
    assert!(finding["fixable"].is_null() && finding["fix"].as_str().unwrap().ends_with("does this for phase 1"));
    assert_eq!(
        project.json("fix --yes").finding("roadmap_behind_disk")["phases"],
        serde_json::json!(["2"])
    );
    assert_eq!(project.text("ROADMAP.md"), ROADMAP);
}

#[test]
fn a_position_that_does_not_exist_ticks_nothing() {
    leave(moved_on(ROADMAP).position("Phase: 77"), "roadmap_behind_disk");
}

#[test]
fn nothing_is_ticked_in_the_middle_of_a_merge() {
    let conflict = |ours: &str, theirs: &str| format!("<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> other\n");
    leave(
        &moved_on(&conflict(ROADMAP, "- [~] Phase 2: Import")),
        "roadmap_behind_disk",
    );
    leave(
        moved_on(ROADMAP).position(&conflict("Phase: 3", "Phase: 2")),
        "roadmap_behind_disk",
    );
}

#[test]
fn every_phase_that_is_edited_was_named_beforehand() {
    let project = Project::bare();
    let mut items = String::new();
    let mut rows = String::new();
    for number in 1..=8 {
        project.finished(&format!("0{number}-part/0{number}-01"));
        items += &format!("- [ ] Phase {number}: Part\n");
        rows += &format!("| {number} | {} |\n", if number == 1 { "Planned" } else { "Complete" });
    }
    project
        .roadmap(&format!("{items}\n| Phase | Status |\n|---|---|\n{rows}"))
        .position("Phase: 9");
    assert!(
        project
            .only("roadmap_behind_disk")
            .to_string()
            .contains("2, 3, 4, 5, 6, 7, 8")
    );
    mend(&project, "roadmap_behind_disk");
}

#[test]
fn a_pass_or_a_summary_with_a_reservation_ticks_nothing() {
    let reports = [
        ("02-VERIFICATION.md", "---\nstatus: passed_with_gaps\n---\n"),
        ("02-VERIFICATION.md", "---\nstatus: skipped\n---\n"),
        (
            "02-VERIFICATION.md",
            "**Status:** passed\n\n## Again\n\n**Status:** gaps_found\n",
        ),
        ("02-01-SUMMARY.md", "---\nstatus: completed (partial)\n---\n"),
        ("02-01-SUMMARY.md", "---\nstatus: deferred\n---\n"),
        ("02-01-SUMMARY.md", "**Status:** Complete (task 3 blocked)\n"),
        ("02-01-SUMMARY.md", "**Plan status:** Stopped after task 1\n"),
        ("02-01-SUMMARY.md", "> **Status:** Partial\n"),
        ("02-01-SUMMARY.md", "## Self-Check: FAILED\n"),
        ("02-01-SUMMARY.md", "## Status\n\nBlocked on the API key\n"),
    ];
    let with_row = with_table("| 2. Import | 0/1 | Planned | - |");
    for (name, text) in reports {
        leave(
            moved_on(&with_row).file(&format!("phases/02-import/{name}"), text),
            "roadmap_behind_disk",
        );
    }
    let sound = "> **Status:** Complete (12 passed, 0 failed)\n\n## Self-Check: PASSED\n";
    mend(
        moved_on(&with_row).file("phases/02-import/02-01-SUMMARY.md", sound),
        "roadmap_behind_disk",
    );
}

#[test]
fn an_empty_box_for_an_unwritten_plan_holds_the_tick() {
    let listed = |mark| format!("{ROADMAP}\n### Phase 2: Import\n\n- [{mark}] 02-01-PLAN.md\n- [ ] 02-02-PLAN.md\n");
    leave(&moved_on(&listed('x')), "roadmap_behind_disk");
    let project = moved_on(&listed(' '));
    project.json("fix --likely --yes");
    assert_eq!(project.text("ROADMAP.md"), listed('x'));
}

#[test]
fn the_current_phases_row_is_likely_behind_until_the_milestone_is_over() {
    let project = moved_on(
        "- [x] Phase 1: Store\n- [x] Phase 2: Import\n\n| Phase | Status |\n|---|---|\n| 2. Import | In progress |\n",
    );
    project.position("Phase: 2\nStatus: Phase complete");
    assert_eq!(project.only("roadmap_status_conflict")["fixable_likely"], true);
    mend(
        project.position("Phase: 2\nStatus: All phases complete"),
        "roadmap_status_conflict",
    );
}

#[test]
fn a_phase_is_not_ticked_while_its_requirement_is_blocked() {
    let project = moved_on(ROADMAP);
    let requirement = |row: &str| {
        project.file(
            "REQUIREMENTS.md",
            format!("| Requirement | Phase | Status |\n|-|-|-|\n| CSV-01 | {row} |\n"),
        );
    };
    requirement("Phase 2 | Blocked");
    leave(&project, "roadmap_behind_disk");
    assert!(
        project.only("roadmap_behind_disk")["fix"]
            .as_str()
            .unwrap()
            .contains("REQUIREMENTS.md")
    );

    for row in ["Phase 2 | Complete", "Phase 2 | Deferred", "Phases 2, 3 | Pending"] {
        project.roadmap(ROADMAP);
        requirement(row);
        mend(&project, "roadmap_behind_disk");
    }
}

#[test]
fn a_shipped_directory_is_no_evidence_for_a_new_phase_with_its_number() {
    let roadmap = "- ✅ v1.0 (Phases 1-2)\n\n- [ ] Phase 2: Rollback\n- [ ] Phase 3: Reports\n";
    let project = moved_on(roadmap);
    leave(&project, "roadmap_behind_disk");
    project
        .file(
            "milestones/v1.0-ROADMAP.md",
            "- [x] Phase 1: Store\n- [x] Phase 2: Import of CSV\n",
        )
        .finds(&[]);
}

#[test]
fn an_empty_summary_proves_nothing() {
    let project = moved_on(ROADMAP);
    project.file("phases/02-import/02-01-SUMMARY.md", " \n");
    leave(&project, "roadmap_behind_disk");
}
