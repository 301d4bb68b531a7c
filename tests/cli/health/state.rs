//! Reading STATE.md, and judging it.

use serde_json::json;

use super::project::Project;

#[test]
fn every_spelling_of_the_position_is_read() {
    let positions = [
        (
            "- **Phase:** 02.1-hotfix\n- **Plan:** 02.1-03 next",
            Some("2.1"),
            Some("3"),
        ),
        (
            "**Current Phase**: Phase 2 — Import\nPlan (now): 02 at checkpoint",
            Some("2"),
            Some("2"),
        ),
        ("Phase 2 — Ready to plan", Some("2"), None),
        ("Phase: 04-2fa", Some("4"), None),
        ("Phase: 14-14-name", Some("14"), None),
        ("Phase: 2026-01-09", None, None),
        ("Phase: 2/3\nPlan: 01-01 complete", Some("2"), None),
        ("Phase: 3 phases shipped\nPlan: 1 plan executed", None, None),
        ("Phase: 1-4\nPlan: 0 of 3", None, None),
        ("```\nPhase: 2\n```\n## Decisions\nPhase: 1", None, None),
        ("Phase: 99999999999999999999999", None, None),
    ];
    for (lines, phase, plan) in positions {
        assert_eq!(
            Project::new().position(lines).reads("position"),
            json!({"phase": phase, "plan": plan}),
            "{lines}"
        );
    }
}

#[test]
fn invalid_frontmatter_is_read_line_by_line() {
    let project = Project::new();
    project.state("last_activity: task 12: fix menu\ncurrent_phase: \"02\" # now\nprogress:\n  total_plans: 1\n  completed_plans: 2", "");
    assert_eq!(project.reads("position")["phase"], "2");
    assert_eq!(project.only("state_counter_impossible")["line"], 6);
}

#[test]
fn the_next_number_is_no_stale_phase() {
    let project = Project::new();
    project
        .position("Phase: 4")
        .finds(&[])
        .position("Phase: 999.1")
        .finds(&["state_ahead_of_disk"])
        .position("Phase: 5");
    assert_eq!(project.only("state_phase_stale")["severity"], "error");
}

#[test]
fn a_named_plan_must_exist_and_a_count_need_not() {
    Project::new()
        .position("Phase: 2\nPlan: 02-04")
        .finds(&["state_plan_stale"])
        .position("Phase: 2\nPlan: 4 of TBD")
        .finds(&[]);
}

#[test]
fn each_contradiction_names_its_field() {
    let contradictions = [
        ("milestone: v1.1", "Milestone: v1.0 Core\nPhase: 2", "milestone"),
        (
            "status: executing",
            "Phase: 2\nStatus: Milestone v1.0 complete",
            "status",
        ),
        ("status: executing", "Phase: 2\nStatus: Executing Phase 3", "phase"),
        (
            "progress:\n  completed_phases: 1\n  completed_plans: 1\n  percent: 0",
            "Phase: 2",
            "percent",
        ),
    ];
    for (frontmatter, lines, field) in contradictions {
        assert_eq!(
            Project::new().state(frontmatter, lines).only("state_conflict")["field"],
            field
        );
    }
}

#[test]
fn look_alikes_are_no_contradiction() {
    let project = Project::new();
    project
        .state("milestone: v1", "Milestone: v0.9 shipped, now v1.0\nPhase: 2")
        .finds(&[]);
    project
        .state(
            "status: executing",
            "Phase: 2\nStatus: Milestone 1 in progress, plan 1 complete",
        )
        .finds(&[]);
    project
        .state("status: shipped", "Phase: 1\nStatus: Planning next milestone")
        .finds(&[]);
    project.position("Phase: 2\n\n### Before\n\nPhase: 1").finds(&[]);
}

#[test]
fn a_status_about_the_future_says_nothing_of_the_current_phase() {
    let project = Project::new();
    for status in [
        "Planning next milestone",
        "Ready to plan v2.0",
        "Ready to plan Phase 2",
        "Ready for verification",
    ] {
        project.position(&format!("Phase: 1\nStatus: {status}")).finds(&[]);
    }
    project
        .position("Phase: 1\nStatus: Ready to execute")
        .finds(&["state_behind_disk"]);
}

#[test]
fn a_position_that_two_finished_phases_have_passed_is_behind() {
    Project::new()
        .finished("02-import/02-01")
        .position("Phase: 1")
        .finds(&["state_behind_disk"]);
}

#[test]
fn the_plan_total_may_be_one_that_the_roadmap_announces() {
    let project = Project::new();
    project
        .position("Phase: 2\nPlan: 1 of 3")
        .finds(&["state_plan_count_wrong"]);
    project
        .roadmap("- [x] Phase 1: Store\n- [ ] Phase 2: Import (0/3 plans)\n")
        .finds(&[]);
}

#[test]
fn no_position_is_a_note_unless_the_work_is_over() {
    Project::new()
        .position("Status: Thinking")
        .finds(&["state_no_position"])
        .position("Status: Shipped")
        .finds(&[]);
}

#[test]
fn a_count_in_the_body_does_not_excuse_another_plan_in_the_frontmatter() {
    Project::new()
        .state("current_plan: 5", "Phase: 2\nPlan: 1 of 1")
        .finds(&["state_plan_stale"]);
}

#[test]
fn between_milestones_the_archive_judges_the_position() {
    let project = Project::new();
    project
        .remove("ROADMAP.md")
        .file("milestones/v1.0-ROADMAP.md", super::project::ROADMAP);
    for (phase, is_stale) in [(4, false), (9, true)] {
        let rules = project.position(&format!("Phase: {phase}")).json("health").rules();
        assert_eq!(rules.contains(&"state_phase_stale".to_owned()), is_stale);
    }
}

#[test]
fn a_position_is_read_from_two_phases_a_table_or_joined_lines() {
    let positions = [
        "Phase: 1 & 2\nPlan: 1 of 1",
        "Status: Executing Phase 02\nPlan: 1 of 1",
        "| Phase | Status |\n|---|---|\n| Phase: | 2 of 3 |\n| **Plan** | 1 of 1 |",
        "Phase\u{a0}:\u{a0}2\u{a0}of\u{a0}3\n**Plan：** 1",
        "**Phase:** 2 of 3 **Plan:** 1 of 1 **Status:** In progress",
        "Milestone: v1.0 Previous phase: 1 Phase: 2 of 3 (Import) Plan:\r\n1 of 1 Status: In progress",
        "Last activity: closed Phase: 1\nPhase: 2 | Plan: 1",
    ];
    for lines in positions {
        assert_eq!(
            Project::new().position(lines).finds(&[]).reads("position"),
            json!({"phase": "2", "plan": "1"}),
            "{lines}"
        );
    }
}

#[test]
fn a_milestone_needs_no_v() {
    let project = Project::new();
    project
        .state("milestone: v1.0", "Milestone: 1.0, after v0.9\nPhase: 2")
        .finds(&[]);
    project.state("milestone: 1.0", "Milestone: v1.0\nPhase: 2").finds(&[]);
    project
        .state("milestone: 1.0", "Milestone: v1.1\nPhase: 2")
        .finds(&["state_conflict"]);
}

#[test]
fn executing_the_last_plan_is_behind_once_the_verification_has_passed() {
    let project = Project::new();
    project
        .finished("02-import/02-01")
        .position("Phase: 2 — EXECUTING\nPlan: 1 of 1")
        .finds(&[]);
    project
        .phase_file("02-import/02-VERIFICATION.md", "status: passed")
        .finds(&["state_behind_disk", "roadmap_behind_disk"]);
}

#[test]
fn a_phase_is_not_complete_with_most_plans_unrun() {
    let project = Project::new();
    for lines in [
        "Phase: 2\nStatus: Phase 2 complete",
        "Phase: 2 (Import) — COMPLETE",
        "Phase: 2\nStatus: Done",
    ] {
        assert_eq!(project.position(lines).only("state_ahead_of_disk")["phase"], "2");
    }
    for status in ["Phase 1 complete", "Research complete", "Completed 01-01-PLAN.md"] {
        project.position(&format!("Phase: 2\nStatus: {status}")).finds(&[]);
    }
    project.state("status: completed", "Phase: 2").finds(&[]);
}

#[test]
fn a_milestone_is_not_complete_with_phases_of_its_own_open() {
    let project = Project::new();
    project
        .position("Phase: 1 of 3\nStatus: Milestone complete")
        .finds(&["state_ahead_of_disk"]);
    project
        .roadmap("## v1.0\n\n- [x] Phase 1: Store\n\n## v1.1\n\n- [ ] Phase 2: Import\n")
        .finds(&[]);
}

#[test]
fn a_phase_may_be_planned_but_not_executed_before_its_dependency() {
    let project = Project::new();
    project.roadmap(&format!(
        "{}\n### Phase 3: Reports\n**Depends on**: Phase 2\n",
        super::project::ROADMAP
    ));
    project.position("Phase: 3\nStatus: Ready to plan").finds(&[]);
    project
        .position("Phase: 3\nStatus: In progress")
        .finds(&["state_ahead_of_disk"]);
    project
        .remove("phases/02-import")
        .position("Phase: 3\nStatus: Ready to plan")
        .finds(&["state_ahead_of_disk"]);
}

#[test]
fn a_figure_of_other_work_may_be_100_with_a_plan_to_run() {
    let project = Project::new();
    for line in ["100% (v0.9)", "Phase 1 100%", "67% (3.33/6 phases)"] {
        project.position(&format!("Phase: 2\nProgress: {line}")).finds(&[]);
    }
    project
        .position("Phase: 2\nProgress: 120%")
        .finds(&["state_counter_impossible"]);
}

#[test]
fn the_advised_position_leaves_no_finding() {
    for lines in [
        "Phase: 1\nStatus: Ready to plan",
        "Phase: 9",
        "Phase: 2\nPlan: 02-07",
        "Phase: 2\nStatus: Done",
    ] {
        let project = Project::new();
        let findings = project.position(lines).json("health").findings();
        let advised: Vec<&str> = findings[0]["fix"]
            .as_str()
            .unwrap()
            .split('`')
            .skip(1)
            .step_by(2)
            .filter(|quoted| !quoted.starts_with("plan-doctor"))
            .collect();
        assert_eq!(advised, ["Phase: 2", "Plan: 1 of 1", "Status: Ready to execute"]);
        project.position(&advised.join("\n")).finds(&[]);
    }
}

#[test]
fn the_end_of_an_earlier_milestone_is_no_claim_about_this_one() {
    let project = Project::new();
    for status in [
        "Milestone v1.0 complete, v1.1 under way",
        "Previous milestone shipped",
        "Milestone roadmap complete",
    ] {
        project.position(&format!("Phase: 2\nStatus: {status}")).finds(&[]);
    }
    let position = "Phase: 2\nStatus: Milestone v1.0 complete";
    project.state("milestone: v1.1", position).finds(&[]);
    project
        .state("milestone: v1.0", position)
        .finds(&["state_ahead_of_disk"]);
}

#[test]
fn the_end_of_a_wave_is_not_the_end_of_its_phase() {
    let project = Project::new();
    project
        .state("status: executing", "Phase: 1 of 3\nStatus: Wave 1 complete")
        .finds(&["status_mismatch"]);
    project
        .state(
            "status: executing",
            "Phase: 1 of 3\nStatus: Wave 1 done, phase complete",
        )
        .finds(&[]);
}

#[test]
fn a_kata_number_that_state_has_restarted_is_reused() {
    let project = Project::bare();
    project
        .roadmap("## Milestones\n\n## Current Milestone: v1.1\n\n- [ ] Phase 1: Sync\n")
        .finished("completed/01-store/01-01");
    project
        .position("Phase: 1\nStatus: Ready to plan")
        .finds(&["phase_number_reused"]);
}
