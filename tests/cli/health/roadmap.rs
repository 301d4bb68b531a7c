//! Reading ROADMAP.md, and matching it to the directories.

use serde_json::json;

use super::project::{Project, ROADMAP};

#[test]
fn every_spelling_of_an_entry_is_read() {
    let roadmap = "## Phase 01: Store\n#### 🚧 Phase 2.10 - Import\n### Phase 2.1 (optional): Fix\n### **Phase 3a**\n\
        ### Phase 4：导入\n\n1. [] Phase 5: Sync\n* **Phase 6** — goal\n- [~] ~~Phase 7: Gone~~\n\n\
        | # | Phase | Status |\n|---|---|---|\n| 8 | Charts | Pending |\n\n\
        | **Phase** | Plans |\n|---|---|\n| **9. 3D view** | 0/1 |\n| 10-export | - |\n| Phase 11: Print | - |\n\
        | 12 2FA | - |\n\n| # | Goal |\n|---|---|\n| 13 | Share |\n";
    let ids = json!([
        "1", "2.1", "2.10", "3A", "4", "5", "6", "7", "8", "9", "10", "11", "12", "13"
    ]);
    assert_eq!(Project::bare().roadmap(roadmap).reads("roadmap_phases"), ids);
}

#[test]
fn mentions_are_no_entries() {
    let roadmap = "# Phase 1: Title\n### Phase 2 Success\n## Phase 3-4: Earlier\n#### Phase 5-PLAN-2: Step\n\
        Phase 6: prose\n\n- Phase 7: a plain item\n\n<!--\n### Phase 8: Hidden\n-->\n### Phase 999.1: Idea\n\n\
        | # | Risk | Phase |\n|---|---|---|\n| 9 | Scope | 2 |\n\n| # | Milestone | Phases |\n|---|---|---|\n| 10 | Core | 2 |\n\n\
        | Phase | Status |\n|---|---|\n| 11-12 | Complete |\n| 13-01 | Complete |\n";
    assert_eq!(Project::bare().roadmap(roadmap).reads("roadmap_phases"), json!([]));
}

#[test]
fn only_a_done_phase_owes_summaries() {
    let statuses = [
        ("Complete (2026-01-09)", true),
        ("✓", true),
        ("VERIFIED", true),
        ("Planning complete", false),
        ("Complete, pending verification", false),
        ("Not complete", false),
        ("Incomplete", false),
        ("Deferred to v2.0", false),
    ];
    for (status, is_done) in statuses {
        let project = Project::new();
        project.roadmap(&format!(
            "### Phase 1: Store\n**Status:** {status}\n### Phase 2: Import\n"
        ));
        project
            .remove("phases/01-store/01-01-SUMMARY.md")
            .finds(if is_done { &["summary_missing"] } else { &[] });
    }
}

#[test]
fn a_roadmap_with_no_entries_is_one_finding_that_names_an_open_fence() {
    let project = Project::new();
    project.roadmap(&format!("```\n{ROADMAP}"));
    project.finds(&["block_unclosed", "roadmap_no_phases"]);
    assert_eq!(
        project.json("health").finding("roadmap_no_phases")["related"][0]["line"],
        1
    );
}

#[test]
fn rows_of_a_shipped_milestone_do_not_finish_a_phase_that_reuses_the_number() {
    let roadmap = "- ✅ v1.0 Core (Phases 1-2)\n\n## v2.0 Sync\n\n- [ ] Phase 1: Server\n\n## Progress\n\n\
        | Phase | Status |\n|---|---|\n| 1. Store | Complete |\n| 1. Server | Not started |\n";
    Project::bare()
        .roadmap(roadmap)
        .position("Phase: 1\nStatus: In progress")
        .plan("01-server/01-01", "wave: 1")
        .finds(&[]);
}

#[test]
fn a_details_block_is_history_unless_it_is_under_way_or_unclosed() {
    let blocks = [
        ("<details><summary>v1.0</summary>", "</details>", true),
        ("<details><summary>Later work</summary>", "</details>", true),
        ("<details><summary>v1.0 (closed)</summary>", "</details>", false),
        (
            "<details><summary>First draft</summary>\n\n### Phase 1: Store",
            "</details>",
            false,
        ),
        ("<details>\n<summary>\nv1.0 IN PROGRESS\n</summary>", "</details>", true),
        (
            "<details><summary>v1.0 Current Sensing — SHIPPED</summary>",
            "</details>",
            false,
        ),
        (
            "<details><summary>✅ v1.0</summary>\n\n### 🚧 v1.0 (In Progress)",
            "</details>",
            false,
        ),
        ("<details open><summary>v1.0</summary>", "</details>", true),
        ("<details><summary>v1.0</summary>", "", true),
    ];
    for (opening, closing, is_live) in blocks {
        let project = Project::new();
        project.roadmap(&format!("{ROADMAP}\n{opening}\n### Phase 4: Sync 🚧\n{closing}\n"));
        project.finds(if is_live { &["phase_dir_missing"] } else { &[] });
    }
}

#[test]
fn headings_of_different_milestones_may_share_a_number() {
    Project::new()
        .roadmap(&format!(
            "{ROADMAP}\n### v1.0\n### Phase 3: Reports\n### v2.0\n### Phase 3: Sync\n"
        ))
        .finds(&[]);
}

#[test]
fn the_archive_and_milestones_md_vouch_for_a_directory() {
    let vouchers = [
        ("MILESTONES.md", "**Phases completed:** see Phases 6-8\n"),
        ("milestones/v1.0-phases/07-themes/notes.md", ""),
        ("milestones/v1.0/phases/07-themes/notes.md", ""),
        ("milestones/v1.0/ROADMAP.md", "- [x] Phase 7: Themes\n"),
    ];
    for (path, text) in vouchers {
        Project::new()
            .finished("07.1-contrast/07.1-01")
            .finds(&["phase_dir_orphan"])
            .file(path, text)
            .finds(&[]);
    }
}

#[test]
fn one_name_in_two_milestones_is_a_collision_and_no_split() {
    let roadmap = "## Milestones\n\n<details><summary>v1.0</summary>\n\n- [x] Phase 1: Polish\n\n</details>\n\n\
        ## Current Milestone: v1.1\n\n- [ ] Phase 1: Polish\n";
    let project = Project::bare();
    project.roadmap(roadmap).position("Phase: 1\nStatus: Ready to execute");
    project
        .finished("completed/01-polish/01-01")
        .plan("active/01-polish/01-01", "wave: 1");
    assert_eq!(
        project.only("phase_collision")["dirs"],
        json!(["completed/01-polish", "active/01-polish"])
    );
}

#[test]
fn names_are_compared_in_any_script() {
    let project = Project::bare();
    project
        .roadmap("- [x] Phase 1: Импорт Данных\n")
        .position("Phase: 1\nStatus: Complete");
    project
        .plan("01-импорт-данных/01-01", "wave: 1")
        .plan("01-导入/01-01", "wave: 1");
    let run = project.json("health");
    assert_eq!(run.rules(), ["summary_missing", "phase_collision"]);
    assert_eq!(
        run.finding("summary_missing")["path"],
        ".planning/phases/01-импорт-данных/01-01-PLAN.md"
    );
}

#[test]
fn of_two_rows_with_one_number_the_earlier_is_the_shipped_milestones() {
    let roadmap = "- ✅ v1.0 Core (Phases 1-2)\n\n## v2.0\n\n- [ ] Phase 1: Server\n\n## Progress\n\n\
        | Phase | Milestone | Status |\n|---|---|---|\n| 1 | v1.0 | Complete |\n| 1 | v2.0 | Not started |\n";
    let project = Project::bare();
    project
        .roadmap(roadmap)
        .position("Phase: 1\nStatus: In progress")
        .plan("01-server/01-01", "wave: 1")
        .finds(&[]);
}

#[test]
fn a_date_after_a_phase_makes_no_range() {
    let project = Project::new();
    project
        .finished("07-themes/07-01")
        .roadmap(&format!("{ROADMAP}\nPhase 1 – 2026-01-09, complete\n"));
    project
        .finds(&["phase_dir_orphan"])
        .roadmap(&format!("{ROADMAP}\nLater: Phases 4 – 9\n"))
        .finds(&[]);
}

#[test]
fn only_a_milestones_own_line_ships_a_range() {
    let lines = [
        ("Phases 1-2 run in order, and 3 starts when both are complete.", false),
        ("Phases 1-2 shipped with v1.0.", false),
        ("- Phases 1-2 share a schema, which is complete", false),
        ("- v1.0: Phases 1-2, to be tagged once all are complete", false),
        ("- ✅ **Core** - Phases 1-2", true),
        ("- Phases 1-2: v1.0 (complete)", true),
        ("### Core (Phases 1-2) - COMPLETE", true),
        (
            "| Milestone | Scope | Status |\n|-|-|-|\n| v1.0 | Phases 1-2 | Complete |",
            true,
        ),
        (
            "<details><summary>\nCore (Phases 1-2) - SHIPPED\n</summary></details>",
            true,
        ),
    ];
    for (line, ships) in lines {
        let project = Project::new();
        project.phase_file("01-store/01-VERIFICATION.md", "status: gaps_found");
        let rules = project.roadmap(&format!("{ROADMAP}\n{line}\n")).json("health").rules();
        assert_eq!(rules.is_empty(), ships, "{line}: {rules:?}");
    }
}

#[test]
fn a_tag_or_a_project_code_may_come_before_the_number() {
    let roadmap = "### [API] Phase 1: Store\n### Phase B2B-02: Import\n\n- [ ] **[UI] Phase 3: Reports**\n\
        - [idea] Phase 4: a remark\n";
    assert_eq!(
        Project::bare().roadmap(roadmap).reads("roadmap_phases"),
        json!(["1", "2", "3"])
    );
}

#[test]
fn a_blank_line_joins_no_other_table_to_the_phases() {
    let roadmap = "| Phase | Status |\n|-|-|\n| 1 | Done |\n\n\n| 2 | Done |\n\n| Risk | Level |\n|-|-|\n| 3 | Low |\n";
    assert_eq!(
        Project::bare().roadmap(roadmap).reads("roadmap_phases"),
        json!(["1", "2"])
    );
}

#[test]
fn a_box_is_ticked_however_it_is_spaced() {
    for ticked in ["[x ]", "[ x]", "[ X ]"] {
        let project = Project::new();
        project.roadmap(&format!(
            "- [x] Phase 1: Store\n- {ticked} Phase 2: Import\n- [ ] Phase 3: Reports\n"
        ));
        project
            .position("Phase: 3\nStatus: Ready to plan")
            .finds(&["summary_missing"]);
    }
}

#[test]
fn a_phase_in_gap_closure_is_not_done() {
    let project = Project::new();
    project.roadmap(
        "- [x] Phase 1: Store\n- [ ] Phase 2: Import\n\n| Phase | Status |\n|-|-|\n| 1. Store | Gap Closure |\n",
    );
    project
        .position("**Active Phase:** 2\nStatus: In progress")
        .finds(&["roadmap_status_conflict"]);
}

#[test]
fn a_done_word_in_its_name_does_not_ship_a_milestone() {
    let headings = [
        ("v1.0 Complete Rewrite", false),
        ("v1.0: Archived Orders", false),
        ("v1.0 Auto-Complete", false),
        ("v1.0 Complete Rewrite (shipped)", true),
        ("v1.0 Complete January 2026", true),
        ("v1.0 Core Complete", true),
    ];
    for (heading, is_shipped) in headings {
        let project = Project::new();
        project.roadmap(&format!(
            "## {heading}\n\n- [ ] Phase 1: Store\n\n## v1.1\n\n- [ ] Phase 2: Import\n"
        ));
        assert_eq!(
            project
                .json("health")
                .rules()
                .contains(&"roadmap_behind_disk".to_owned()),
            !is_shipped,
            "{heading}"
        );
    }
}
