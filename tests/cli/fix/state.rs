//! Repairs of STATE.md.

use super::{leave, mend};
use crate::health::project::Project;

fn finished_project() -> Project {
    let project = Project::new();
    project
        .roadmap("- [x] Phase 1: Store\n- [x] Phase 2: Import\n")
        .finished("02-import/02-01");
    project
}

#[test]
fn a_low_plan_total_is_raised_as_it_was_written() {
    for (before, after) in [("1 of 1 (so far)", "1 of 2 (so far)"), ("**01/01**", "**01/02**")] {
        let project = Project::new();
        project
            .plan("02-import/02-02", "wave: 1")
            .position(&format!("Phase: 2\nPlan: {before}"));
        mend(&project, "state_plan_count_wrong");
        assert!(project.text("STATE.md").ends_with(&format!("Plan: {after}\n")));
    }
}

#[test]
fn a_high_total_may_mean_lost_plans() {
    leave(
        Project::new().position("Phase: 2\nPlan: 1 of 3"),
        "state_plan_count_wrong",
    );
}

#[test]
fn a_count_of_finished_plans_rises_with_the_total() {
    let project = finished_project();
    project
        .finished("02-import/02-02")
        .position("Phase: 2\nPlan: **1** of **1** complete");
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
        assert!(
            text.contains("percent: \"100\"\n") && text.ends_with(&format!("Progress: {after}\n")),
            "{text}"
        );
    }
}

#[test]
fn a_figure_with_a_base_of_its_own_is_left() {
    for line in [
        ": 60% (3 of 5 plans)",
        ": 50% (1/2 tests)",
        ": 0% (v2.0)",
        " (v2.0): 0%",
        ": 40%, overall 80%",
    ] {
        leave(
            finished_project().position(&format!("Phase: 2\nProgress{line}")),
            "state_progress_wrong",
        );
    }
}

fn counters([phases_done, phases, plans_done, plans, percent]: [u32; 5]) -> String {
    format!(
        "progress:\n  total_phases: {phases}\n  completed_phases: {phases_done}\n  total_plans: {plans}\n  \
         completed_plans: {plans_done}\n  percent: {percent}"
    )
}

/// Three of four phases are done, and three of four plans have run.
fn well_along() -> Project {
    let project = finished_project();
    project.roadmap("- [x] Phase 1: Store\n- [x] Phase 2: Import\n- [x] Phase 3: Reports\n- [ ] Phase 4: Export\n");
    project.finished("03-reports/03-01").plan("04-export/04-01", "wave: 1");
    project
}

#[test]
fn one_wrong_figure_brings_them_all_up_to_date() {
    let faults = [
        ("state_behind_disk", [1, 4, 1, 2, 25], "[#---] 25%", "[###-] 75%"),
        (
            "state_conflict",
            [3, 4, 3, 4, 0],
            "░░░░ 0% (0/4 plans)",
            "███░ 75% (3/4 plans)",
        ),
        ("state_counter_impossible", [3, 4, 3, 2, 75], "[███░] 75%", "[███░] 75%"),
        (
            "state_counter_impossible",
            [3, 4, 3, 4, 75],
            "150% (3/2 plans)",
            "75% (3/4 plans)",
        ),
        ("state_progress_wrong", [3, 4, 3, 3, 100], "[====] 100%", "[===-] 75%"),
        (
            "state_conflict",
            [3, 4, 3, 4, 0],
            "40% of the budget",
            "40% of the budget",
        ),
    ];
    for (rule, figures, before, after) in faults {
        let project = well_along();
        let expected = project
            .state(&counters([3, 4, 3, 4, 75]), &format!("Phase: 4\nProgress: {after}"))
            .text("STATE.md");
        mend(
            project.state(&counters(figures), &format!("Phase: 4\nProgress: {before}")),
            rule,
        );
        assert_eq!(project.text("STATE.md"), expected);
    }
}

#[test]
fn the_total_shows_whether_shipped_phases_are_counted() {
    let project = well_along();
    project.roadmap("## ✅ v1\n\n- [x] Phase 1: Store\n\n## v2\n\n- [x] Phase 2: Import\n- [x] Phase 3: Reports\n- [ ] Phase 4: Export\n");
    for (total, done) in [(3, 2), (4, 3)] {
        mend(
            project.state(&counters([0, total, 0, 0, 0]), "Phase: 4"),
            "state_behind_disk",
        );
        assert!(
            project
                .text("STATE.md")
                .contains(&format!("completed_phases: {done}\n  total_plans: {total}\n"))
        );
    }
    leave(project.state(&counters([2, 9, 8, 9, 0]), "Phase: 4"), "state_conflict");
}

#[test]
fn a_phase_with_gaps_is_not_counted_as_complete() {
    let project = well_along();
    project.phase_file("03-reports/03-VERIFICATION.md", "status: gaps_found");
    project.state(&counters([0, 4, 0, 0, 0]), "Phase: 4").json("fix --yes");
    assert!(project.text("STATE.md").contains(&counters([2, 4, 3, 4, 50])));
}

#[test]
fn a_figure_whose_finding_is_off_stays_while_another_is_repaired() {
    let project = well_along();
    project.write("plan-doctor.toml", "[rules]\nstate_conflict = \"off\"\n");
    mend(
        project.state(&counters([3, 4, 3, 2, 0]), "Phase: 4"),
        "state_counter_impossible",
    );
    assert!(project.text("STATE.md").contains(&counters([3, 4, 3, 4, 0])));
}

#[test]
fn a_bar_left_at_zero_follows_the_frontmatter_unless_it_is_of_other_work() {
    let project = well_along();
    let at = |line| project.state(&counters([3, 4, 3, 4, 75]), &format!("Phase: 4\nProgress: {line}"));
    mend(at("[░░░░] 0%"), "state_conflict");
    assert!(project.text("STATE.md").ends_with("Progress: [███░] 75%\n"));
    for line in ["0% of phase 4", "0% (v2.0)", "0% (0/1 plans)", "[███░] 70%"] {
        at(line).finds(&[]);
    }
}

#[test]
fn progress_is_not_completed_while_the_last_phase_leaves_something_open() {
    let reports = [
        ("02-VERIFICATION.md", "status: gaps_found"),
        ("02-VERIFICATION.md", "status: human_needed"),
        ("02-01-SUMMARY.md", "status: partial"),
    ];
    for (name, status) in reports {
        let project = finished_project();
        project.phase_file(&format!("02-import/{name}"), status);
        leave(
            project.state(&counters([1, 2, 1, 2, 30]), "Phase: 2"),
            "state_progress_wrong",
        );
        let run = project.state(&counters([1, 2, 2, 2, 50]), "Phase: 2").json("health");
        assert!(
            !run.rules().iter().any(|rule| rule.starts_with("state")),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn a_counter_keeps_a_phase_that_has_run_and_awaits_a_person() {
    let project = well_along();
    project.roadmap("- [x] Phase 1: Store\n- [x] Phase 2: Import\n- [ ] Phase 3: Reports\n- [ ] Phase 4: Export\n");
    project.phase_file("03-reports/03-VERIFICATION.md", "status: human_needed");
    mend(project.state(&counters([3, 4, 3, 4, 0]), "Phase: 4"), "state_conflict");
    assert!(project.text("STATE.md").contains(&counters([3, 4, 3, 4, 75])));
}

#[test]
fn a_total_that_fits_only_the_current_phase_may_be_that_of_the_phase_before() {
    leave(
        Project::new().position("Phase: 2\nProgress: 100% (1/1 plans)"),
        "state_progress_wrong",
    );
}

#[test]
fn the_figures_outlast_a_roadmap_that_was_overwritten() {
    let project = finished_project();
    project.remove("phases/01-store").roadmap("- [x] Phase 2: Import\n");
    project
        .state(&counters([2, 5, 1, 1, 40]), "Phase: 2 of 5")
        .finds(&["roadmap_overwritten"]);
    leave(
        project.state(&counters([2, 5, 1, 1, 0]), "Phase: 2 of 5"),
        "state_conflict",
    );
}

#[test]
fn a_counter_is_not_lowered_below_the_phases_that_are_ticked() {
    let project = Project::new();
    project.phase_file("01-store/01-VERIFICATION.md", "status: gaps_found");
    project.state(
        "progress:\n  total_phases: 3\n  completed_phases: 4",
        "Phase: 2 of 3\nStatus: In progress",
    );
    leave(&project, "state_counter_impossible");
}
