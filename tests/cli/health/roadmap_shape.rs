//! Phases that the roadmap has lost, hidden or numbered twice.

use serde_json::json;

use super::project::{Project, ROADMAP};

#[test]
fn one_number_is_two_phases_only_under_unrelated_names() {
    let pairs = [
        ("- [ ] Phase 4: Reminders", "- [ ] Phase 4: Barcode Scanning", true),
        (
            "- [ ] Phase 4: Search and Tags",
            "### Phase 4: Backup and Restore",
            true,
        ),
        ("- [ ] Phase 4: 数据导出", "### Phase 4: 用户登录", true),
        ("- [ ] Phase 4: Auth", "### Phase 4: User Authentication", false),
        (
            "- [ ] **Phase 4: Sharing** - links for guests",
            "### Phase 4: Guest Access",
            false,
        ),
        ("- [ ] Phase 4: 数据导出", "### Phase 4: 导出功能", false),
        ("- [ ] Phase 4: Export", "### Phase 4: Экспорт", false),
        ("- [ ] ~~Phase 4: Reminders~~", "### Phase 4: Barcode Scanning", false),
        ("- **Phase 4**: needs research", "### Phase 4: Barcode Scanning", false),
    ];
    for (first, second, are_two) in pairs {
        let rules = Project::new()
            .roadmap(&format!("{ROADMAP}{first}\n\n{second}\n"))
            .json("health")
            .rules();
        assert_eq!(rules == ["roadmap_phase_duplicate"], are_two, "{second}: {rules:?}");
    }
}

#[test]
fn fix_ticks_no_box_for_the_work_of_another_phase() {
    let project = Project::new();
    let roadmap = "- [ ] Phase 1: Reminders\n- [ ] Phase 2: Import\n\n### Phase 1: Store\n";
    project.roadmap(roadmap).position("Phase: 2").json("fix --yes");
    assert_eq!(project.text("ROADMAP.md"), roadmap);
}

#[test]
fn a_roadmap_is_overwritten_unless_something_accounts_for_the_rest() {
    let project = Project::new();
    let section = "### Phase 2: Import\n";
    project
        .plan("03-reports/03-01", "wave: 1")
        .roadmap(section)
        .finds(&["roadmap_overwritten"]);
    project
        .remove("phases/03-reports")
        .roadmap(&format!("{section}\nPhases 1-3 are in the wiki.\n"))
        .finds(&[]);
    project
        .roadmap(section)
        .file("milestones/v1.0-ROADMAP.md", "- [x] Phase 1: Store\n")
        .finds(&[]);
}

#[test]
fn a_shipped_block_may_hold_unfinished_phases_of_its_own_range() {
    for (range, rules) in [("1-1", &["phase_in_shipped_block"][..]), ("1-4", &[])] {
        let block =
            format!("<details><summary>v1.0 (Phases {range}) SHIPPED</summary>\n\n### Phase 4: Sync\n</details>");
        Project::new()
            .roadmap(&format!("{ROADMAP}\n{block}\n"))
            .plan("04-sync/04-01", "wave: 1")
            .finds(rules);
    }
}

#[test]
fn status_cells_that_cannot_be_read_are_one_info() {
    let project = Project::new();
    project.roadmap("| Phase | Status |\n|-|-|\n| 1 | Abgeschlossen |\n| 2 | 2026-03-02 |\n| 3 | - |\n");
    assert_eq!(
        project.finds(&["status_unread"]).reads("findings")[0]["phases"],
        json!(["1", "2"])
    );
}

#[test]
fn migrate_renumbers_a_kata_phase_before_it_is_planned_into_a_shipped_directory() {
    let project = Project::bare();
    project.finished("completed/01-store/01-01").position("Phase: 1 (Sync)\nStatus: Ready to plan").roadmap(
        "## Milestones\n\n<details>\n<summary>✅ v1.0 Core - SHIPPED</summary>\n\n- [x] Phase 1: Store\n\n</details>\n\n\
         ## Current Milestone: v1.1 Next\n\n- [ ] Phase 1: Sync\n",
    );
    project.finds(&["phase_number_reused"]).json("migrate --yes");
    assert!(project.finds(&[]).text("ROADMAP.md").contains("- [ ] Phase 2: Sync"));
    assert!(project.text("STATE.md").contains("Phase: 2 (Sync)"));
}

#[test]
fn an_archived_phases_summaries_say_nothing_of_the_new_phase_with_its_number() {
    let project = Project::bare();
    project
        .finished("completed/01-store/01-01")
        .file("milestones/v1.0-ROADMAP.md", "### Phase 1: Store\n");
    project.roadmap("## Milestones\n\n- ✅ v1.0 Core\n\n## Current Milestone: v1.1 Next\n\n- [ ] Phase 1: Sync\n");
    project
        .position("Phase: 1 (Sync)\nStatus: Ready to plan")
        .finds(&["phase_number_reused"]);
}
