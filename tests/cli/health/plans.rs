//! Pairing plans with summaries, and the order that plans state.

use super::project::Project;

#[test]
fn every_way_of_naming_a_pair_is_read() {
    let pairs = [
        ("PLAN-02.md", "PLAN-02-SUMMARY.md"),
        ("plans/01-02-plan.MD", "SUMMARY-01-02.md"),
        ("01-store-02-PLAN.md", "02-SUMMARY.md"),
        ("gap-2a-PLAN.md", "07-02a-SUMMARY.md"),
        ("01-02-PLAN.md", "01-SUMMARY.md"),
        ("plans/PLAN-02-indexes.md", "plans/SUMMARY-02-indexes.md"),
        ("01-PLAN-02.md", "01-PLAN-02-SUMMARY.md"),
        ("B2B-01-02-PLAN.md", "01-WRAPUP-SUMMARY.md"),
    ];
    for (plan, summary) in pairs {
        let project = Project::new();
        project
            .phase_file(&format!("01-store/{plan}"), "wave: 1")
            .finds(&["summary_missing"]);
        project.phase_file(&format!("01-store/{summary}"), "plan: 2").finds(&[]);
    }
}

#[test]
fn a_plan_that_was_called_off_owes_nothing() {
    let project = Project::new();
    project
        .plan("01-store/01-02", "status: superseded")
        .plan("02-import/02-02", "status: skipped");
    project
        .plan("02-import/02-03", "wave: 1\ndepends_on: [02-02]")
        .finds(&[]);
}

#[test]
fn a_summary_may_belong_to_a_plan_with_no_number() {
    Project::new()
        .plan("03-reports/03-gap-fixes", "wave: 1")
        .phase_file("03-reports/03-SUMMARY.md", "plan: 1")
        .finds(&[]);
}

#[test]
fn plans_may_share_a_number_only_in_a_finished_phase() {
    let project = Project::new();
    project
        .plan("01-store/01-01-again", "wave: 1")
        .finds(&[])
        .plan("02-import/02-01-again", "wave: 1");
    assert_eq!(project.only("plan_number_duplicate")["phase"], "2");
}

#[test]
fn a_cycle_is_one_error_and_no_wave_finding() {
    let project = Project::new();
    project.plan("02-import/02-01", "wave: 1\ndepends_on:\n  - 02-02-PLAN.md");
    project
        .plan("02-import/02-02", "wave: 1\ndepends_on: [01]")
        .plan("02-import/02-03", "wave: 2\ndepends_on: [02-02]");
    assert!(
        project.only("dependency_cycle")["message"]
            .as_str()
            .unwrap()
            .ends_with("1 → 2 → 1")
    );
    project.plan("02-import/02-02", "wave: 0\ndepends_on: 02-02");
    assert_eq!(
        project.only("dependency_cycle")["message"],
        "plan 2 of phase 2 depends on itself"
    );
}

#[test]
fn phases_and_free_text_are_fine_dependencies() {
    let project = Project::new();
    project
        .plan(
            "02-import/02-01",
            "wave: 1\ndepends_on: [1, 3, 01-09, the schema, 01-store]",
        )
        .finds(&[]);
    project.plan("02-import/02-01", "wave: 1\ngoal: a: b\ndepends_on: [\"08-01\"]");
    assert_eq!(project.only("dependency_unknown")["target"], "08-01");
}

#[test]
fn a_conflict_in_frontmatter_is_one_finding() {
    let conflict = "<<<<<<< HEAD\nwave: 1\n=======\nwave: 2\n>>>>>>> other";
    Project::new()
        .plan("02-import/02-02", conflict)
        .finds(&["merge_conflict_marker"]);
    let conflict = "{\n<<<<<<< HEAD\n\"mode\": \"yolo\"\n=======\n\"mode\": \"ask\"\n>>>>>>> other\n}\n";
    Project::new()
        .file("config.json", conflict)
        .finds(&["merge_conflict_marker"]);
}

#[test]
fn a_block_that_never_closes_is_broken() {
    Project::new()
        .file("phases/02-import/02-02-PLAN.md", "---\nwave: 1\n")
        .finds(&["frontmatter_malformed"]);
}

#[test]
fn a_bare_number_is_a_plan_unless_the_phase_shows_otherwise() {
    let project = Project::new();
    project.plan("03-reports/03-01", "wave: 1\ndepends_on: [\"02\"]");
    project
        .plan("03-reports/03-02", "wave: 2\ndepends_on: [\"01\"]")
        .finds(&["dependency_cycle"]);
    project.plan("03-reports/03-02", "wave: 2").finds(&["wave_order"]);
    project
        .plan("03-reports/03-02", "wave: 2\ndepends_on: [03-01]")
        .finds(&[]);
    project.plan("03-reports/03-02", "wave: 1\ndepends_on: [2]").finds(&[]);
}

#[test]
fn the_row_outranks_the_headings_estimate_of_the_plans() {
    let roadmap = |count: &str| {
        format!(
            "### Phase 1: Store\n**Plans**: 3 plans\n### Phase 2: Import\n\n| Phase | Plans | Status |\n|-|-|-|\n| 1 | {count} | Done |\n"
        )
    };
    let project = Project::new();
    project
        .plan("01-store/01-02", "wave: 1")
        .roadmap(&roadmap("1/1"))
        .position("Phase: 2")
        .finds(&[]);
    project.roadmap(&roadmap("2/2")).finds(&["summary_missing"]);
}

#[test]
fn an_empty_wave_is_none() {
    Project::new()
        .plan("02-import/02-02", "wave:")
        .finds(&["frontmatter_field_missing"]);
}

#[test]
fn strict_mode_looks_for_the_current_plan_in_the_twin_that_has_plans() {
    let project = Project::new();
    project
        .file("phases/02-abandoned/notes.md", "")
        .position("Phase: 2\nPlan: 1 of 1");
    assert!(
        !project
            .json("health --profile towline")
            .rules()
            .contains(&"state_plan_stale".to_owned())
    );
}

#[test]
fn a_plan_with_no_number_in_its_name_takes_a_free_one_from_its_frontmatter() {
    let project = Project::new();
    project
        .plan("01-store/01-GAP", "plan: 01")
        .phase_file("01-store/01-FIX-SUMMARY.md", "plan: 07")
        .finds(&[]);
    project
        .plan("01-store/01-GAP", "plan: 01-02")
        .finds(&["summary_missing"]);
    project
        .phase_file("01-store/01-GAP-SUMMARY.md", "duration: 5min")
        .finds(&[]);
}

#[test]
fn phases_without_plans_are_one_info_and_a_stray_summary_is_still_a_warning() {
    let project = Project::new();
    project
        .remove("phases/01-store/01-01-PLAN.md")
        .phase_file("03-reports/03-01-SUMMARY.md", "plan: 1");
    let finding = project.json("health").finding("summary_orphan");
    assert_eq!(
        (&finding["severity"], &finding["phases"]),
        (&"info".into(), &serde_json::json!(["1", "3"]))
    );
    assert_eq!(
        Project::new()
            .phase_file("01-store/01-05-SUMMARY.md", "plan: 5")
            .only("summary_orphan")["severity"],
        "warning"
    );
}

#[test]
fn ticked_plans_make_a_phase_done_only_if_nothing_else_speaks_of_it() {
    let sections = [
        ("- [x] 02-01-PLAN.md", true),
        ("- [x] Plan 01: read CSV\n- [ ] ~~02-02-PLAN.md~~", true),
        ("- [x] 02-01-PLAN.md\n- [ ] 02-02: read OFX", false),
        ("**Plans:** 2 plans\n\n- [x] 02-01-PLAN.md", false),
        ("**Status:** In progress\n\n- [x] 02-01-PLAN.md", false),
    ];
    for (section, is_done) in sections {
        let project = Project::new();
        project.roadmap(&format!("### Phase 1: Store\n### Phase 2: Import\n\n{section}\n"));
        project.finds(if is_done { &["summary_missing"] } else { &[] });
    }
}

#[test]
fn a_second_cycle_is_named_beside_the_first() {
    let project = Project::new();
    for (plan, target) in [(1, 2), (2, 1), (3, 4), (4, 3)] {
        project.plan(
            &format!("02-import/02-0{plan}"),
            &format!("wave: 1\ndepends_on: [02-0{target}]"),
        );
    }
    let finding = project.only("dependency_cycle").to_string();
    assert!(
        finding.contains("1 → 2 → 1") && finding.contains("3 → 4 → 3"),
        "{finding}"
    );
}

#[test]
fn fix_leaves_a_phase_whose_unnumbered_plan_may_not_have_run() {
    let project = Project::new();
    let roadmap = "- [ ] Phase 1: Store\n- [ ] Phase 2: Import\n";
    project
        .roadmap(roadmap)
        .position("Phase: 2")
        .plan("01-store/01-GAP", "wave: 2")
        .json("fix --yes");
    assert_eq!(project.text("ROADMAP.md"), roadmap);
    project
        .phase_file("01-store/01-GAP-SUMMARY.md", "duration: 5min")
        .json("fix --yes");
    assert!(project.text("ROADMAP.md").starts_with("- [x] Phase 1"));
}

#[test]
fn shipped_phases_that_keep_no_summaries_are_one_info() {
    let project = Project::bare();
    let shipped = "- [x] Phase 1: A\n- [x] Phase 2: B\n- [x] Phase 3: C\n";
    project.roadmap(&format!("## ✅ v1.0\n\n{shipped}\n## v1.1\n\n- [ ] Phase 4: D\n"));
    project.position("Phase: 4\nStatus: Ready to plan");
    for stem in ["01-a/01-01", "02-b/02-01", "03-c/03-01"] {
        project.plan(stem, "wave: 1");
    }
    let finding = project.only("summary_missing");
    assert_eq!(
        (&finding["severity"], &finding["phases"]),
        (&"info".into(), &serde_json::json!(["1", "2", "3"]))
    );
    project
        .finished("03-c/03-01")
        .finds(&["summary_missing", "summary_missing"]);
}

#[test]
fn an_ignore_of_the_file_that_a_list_shows_covers_the_whole_list() {
    for (rule, kind) in [("summary_missing", "PLAN"), ("summary_orphan", "SUMMARY")] {
        let project = Project::new();
        project.phase_file(&format!("01-store/01-02-{kind}.md"), "wave: 1");
        project.phase_file(&format!("01-store/01-03-{kind}.md"), "wave: 1");
        let path = project.only(rule)["path"].clone();
        project.write(
            "plan-doctor.toml",
            format!("[[ignore]]\nrule = \"{rule}\"\npath = {path}\nreason = \"known\"\n"),
        );
        project.finds(&[]);
    }
}
