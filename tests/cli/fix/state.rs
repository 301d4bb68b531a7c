//! Repairs of STATE.md.

use super::{leave, mend};
use crate::health::project::Project;

fn finished_project() -> Project {
    let project = Project::new();
    project.roadmap("- [x] Phase 1: Store\n- [x] Phase 2: Import\n").finished("02-import/02-01");
    project
}

#[test]
fn a_low_plan_total_is_raised_as_it_was_written() {
    for (before, after) in [("1 of 1 (so far)", "1 of 2 (so far)"), ("**01/01**", "**01/02**")] {
        let project = Project::new();
        project.plan("02-import/02-02", "wave: 1").position(&format!("Phase: 2\nPlan: {before}"));
        mend(&project, "state_plan_count_wrong");
        assert!(project.text("STATE.md").ends_with(&format!("Plan: {after}\n")));
    }
}

#[test]
fn a_high_total_may_mean_lost_plans() {
    leave(Project::new().position("Phase: 2\nPlan: 1 of 3"), "state_plan_count_wrong");
}

#[test]
fn a_count_of_finished_plans_rises_with_the_total() {
    let project = finished_project();
    project.finished("02-import/02-02").position("Phase: 2\nPlan: **1** of **1** complete");
    mend(&project, "state_plan_count_wrong");
    assert!(project.text("STATE.md").ends_with("Plan: **2** of **2** complete\n"));
}

#[test]
fn progress_is_completed_in_the_figure_and_its_bar() {
    let lines = [
        ("[██░░░] 40%", "[█████] 100%"),
        ("▓▓░░ ~50.5% done", "▓▓▓▓ ~100% done"),
        ("[==   ] 40% (2/2 plans)", "[=====] 100% (2/2 plans)"),
        ("0% [░░░]", "100% [███]"),
        ("[█░] 50% (1 of 2 plans, v1.0)", "[██] 100% (2 of 2 plans, v1.0)"),
    ];
    for (before, after) in lines {
        let project = finished_project();
        project.state("progress:\n  percent: \"40\"", &format!("Phase: 2\nProgress: {before}"));
        mend(&project, "state_progress_wrong");
        let text = project.text("STATE.md");
        assert!(text.contains("percent: \"100\"\n") && text.ends_with(&format!("Progress: {after}\n")), "{text}");
    }
}

#[test]
fn a_figure_with_a_base_of_its_own_is_left() {
    for line in [": 60% (3 of 5 plans)", ": 50% (1/2 tests)", ": 0% (v2.0)", " (v2.0): 0%", ": 40%, overall 80%"] {
        leave(finished_project().position(&format!("Phase: 2\nProgress{line}")), "state_progress_wrong");
    }
}
