//! Likely repairs take `--likely` or a question of their own, and leave the documents agreeing.

use crate::health::project::Project;

const POSITION: &str = "Phase: 01 of 3 (Store) — EXECUTING\nPlan: 1 of 1\nStatus: Executing Phase 01";
const NOTE: &str = "phases/01-store/.continue-here.md";

/// Phase 1 has run with no verification, work on phase 2 has followed, and no document was told.
fn unverified(position: &str) -> Project {
    let project = Project::new();
    let frontmatter = "status: executing\nstopped_at: Phase 1 context gathered\nprogress:\n  total_phases: 3\n  \
                       completed_phases: 0\n  total_plans: 3\n  completed_plans: 1\n  percent: 0";
    project
        .roadmap("- [ ] **Phase 1: Store**\n- [ ] **Phase 2: Import**\n- [ ] **Phase 3: Reports**\n")
        .finished("01-store/01-01")
        .finished("02-import/02-01")
        .plan("02-import/02-02", "wave: 1")
        .state(frontmatter, position);
    project
}

#[test]
fn the_position_and_the_figures_move_together() {
    let project = unverified(POSITION);
    assert!(
        project
            .run("check --format text")
            .stdout
            .contains("--likely` can repair 2")
    );
    let run = project.json("fix --likely --yes");
    assert!(
        run.report()["evidence"]
            .to_string()
            .contains("work on phase 2 has followed")
    );
    let state = project.text("STATE.md");
    for expected in [
        "Phase: 02 of 3 (Import) — EXECUTING\nPlan: 2 of 2\nStatus: In progress",
        "stopped_at: Completed 02-01-PLAN.md",
        "completed_phases: 1",
        "completed_plans: 2",
        "percent: 33",
    ] {
        assert!(state.contains(expected), "{expected}\n{state}");
    }
    assert_eq!(project.json("check --fail-on warning").code, 0);
    assert_eq!(project.json("fix --likely --yes").report()["changed"], false);
}

#[test]
fn a_bar_with_no_counters_follows_the_position_if_it_counted_phases() {
    for (before, after) in [("[░░░░░░] 0%", "[██░░░░] 33%"), ("[█░░░░░] 10%", "[█░░░░░] 10%")]
    {
        let project = unverified(POSITION);
        project.position(&format!("{POSITION}\n\nProgress: {before}"));
        project.json("fix --likely --yes");
        let state = project.text("STATE.md");
        assert!(state.contains("Phase: 02 of 3") && state.contains(after), "{state}");
    }
}

#[test]
fn a_position_in_prose_is_left_to_its_owner() {
    for status in ["In progress, but ask Ana about the schema", "Phase 1 not approved"] {
        let position = format!("Phase: 1 of 3 (Store)\nStatus: {status}");
        let project = unverified(&position);
        project.json("fix --likely --yes");
        assert!(project.text("STATE.md").contains(&position), "{status}");
    }
}

#[test]
fn a_directory_of_another_name_finishes_nothing() {
    let project = unverified(POSITION);
    project.roadmap("- [ ] **Phase 1: Billing**\n- [ ] **Phase 2: Import**\n- [ ] **Phase 3: Reports**\n");
    project.json("fix --likely --yes");
    assert!(project.text("ROADMAP.md").contains("[ ] **Phase 1"));
    assert!(project.text("STATE.md").contains(POSITION));
}

#[test]
fn plans_that_are_listed_and_not_written_keep_the_phase_open() {
    let project = Project::new();
    project
        .roadmap("- [ ] **Phase 1: Store**\n  - [x] 01-01-PLAN.md\n  - [ ] 01-02-PLAN.md\n  - [ ] 01-03-PLAN.md\n")
        .finished("01-store/01-01")
        .position("Phase: 1\nStatus: Ready to execute");
    let finding = project.json("health").finding("state_behind_disk");
    assert!(finding["fix"].as_str().unwrap().contains("`Plan: 2 of 3`"), "{finding}");
}

#[test]
fn a_handoff_is_deleted_only_if_git_holds_it_unchanged() {
    let project = unverified(POSITION);
    project.git("init -q");
    project.file(NOTE, "Run plan 1.\n").commit("Pause");
    project.file(NOTE, "Run plan 1, and ring Ana.\n");
    assert!(project.json("check").finding("handoff_stale")["fixable_likely"].is_null());
    project.json("fix --likely --yes");
    assert!(project.text(NOTE).contains("ring Ana"));

    project.commit("Add a reminder");
    project.json("fix --yes");
    assert!(project.path(".planning").join(NOTE).exists());
    project.json("fix --likely --yes");
    assert!(!project.path(".planning").join(NOTE).exists());
}

#[test]
fn what_holds_a_tick_keeps_the_handoff() {
    let project = unverified("Phase: 2 of 3\nStatus: In progress");
    project.git("init -q");
    project
        .roadmap("- [x] **Phase 1: Store**\n- [ ] **Phase 2: Import**\n- [ ] **Phase 3: Reports**\n")
        .file("phases/01-store/01-01-SUMMARY.md", "# Summary\n\n- [ ] Wire the form\n")
        .file(NOTE, "The form needs the new key.\n")
        .commit("Pause");
    assert!(project.json("check").finding("handoff_stale")["fixable_likely"].is_null());
    project.json("fix --likely --yes");
    assert!(project.path(".planning").join(NOTE).exists());
}

#[test]
fn no_hook_advises_a_likely_repair() {
    let project = unverified(POSITION);
    let reply = project.run("check --format agent-hook").stdout;
    assert!(
        reply.contains("state_behind_disk") && !reply.contains("--likely"),
        "{reply}"
    );
    let in_commit = project
        .command("check --format text")
        .env("GIT_INDEX_FILE", "index")
        .output()
        .unwrap();
    let said = String::from_utf8_lossy(&in_commit.stdout);
    assert!(
        said.contains("roadmap_behind_disk") && !said.contains("--likely"),
        "{said}"
    );
}

#[cfg(unix)]
#[test]
fn a_terminal_is_asked_about_each_grade_in_turn() {
    for (keys, is_applied) in [("y\nn\n", false), ("y\ny\n", true)] {
        let project = unverified(POSITION);
        project.roadmap(
            "- [ ] **Phase 1: Store**\n- [ ] **Phase 2: Import**\n  - [ ] 02-01-PLAN.md\n- [ ] **Phase 3: Reports**\n",
        );
        let run = crate::support::terminal::run(&project, "fix --color never", keys);
        assert_eq!((run.code, run.stdout.matches("[y/N]").count()), (0, 2), "{run:?}");
        assert!(run.stdout.contains("rest on this evidence"), "{run:?}");
        let roadmap = project.text("ROADMAP.md");
        assert!(roadmap.contains("[x] 02-01"));
        assert_eq!(roadmap.contains("[x] **Phase 1"), is_applied);
    }
}

#[test]
fn the_figures_follow_a_tick() {
    let project = Project::new();
    let figures = "progress:\n  total_phases: 2\n  completed_phases: 0\n  percent: 0";
    project
        .roadmap("- [ ] **Phase 1: Store**\n- [ ] **Phase 2: Import**\n")
        .finished("01-store/01-01")
        .state(figures, "Phase: 2 of 2\nStatus: Ready to plan\nProgress: [░░░░] 0%");
    project.json("fix --yes");
    let state = project.text("STATE.md");
    assert!(
        state.contains("completed_phases: 1\n  percent: 50") && state.contains("[██░░] 50%"),
        "{state}"
    );
}

#[test]
fn what_is_most_likely_description_takes_the_likely_grade() {
    for (below, is_ticked) in [
        ("- [ ] 01-01-PLAN.md — Write the manifests (5 components)", true),
        ("- [ ] 01-01-PLAN.md — Write the manifests (depends on 00-02)", true),
        (
            "- [ ] 01-01-PLAN.md — Write the manifests (name + list of files + hash)",
            true,
        ),
        ("- [ ] 01-01-PLAN.md — Write the manifests (leaks memory on iOS)", false),
        ("- [ ] 01-01-PLAN.md — Write the manifests (falta el paso 3)", false),
        ("- [ ] 01-01-PLAN.md — Write the manifests (还差2项)", false),
        ("- [ ] 01-01-PLAN.md — Write the manifests (flaky, slow, big)", false),
        ("**Blockers**: the key from the vendor", false),
        ("**Success Criteria**:\n  1. Orders are counted (Pending status)", true),
        ("- [ ] 01-01-PLAN.md — Write the manifests (reverted in v2)", false),
        ("**Nota**: falta la firma", false),
    ] {
        let project = Project::new();
        let roadmap = format!(
            "- [ ] **Phase 1: Store**\n- [ ] **Phase 2: Import**\n\n### Phase 1: Store\n**Goal**: Keep entries\n{below}\n\n\
             ### Phase 2: Import\n**Blockers**: none\n"
        );
        project
            .roadmap(&roadmap)
            .finished("01-store/01-01")
            .position("Phase: 2\nStatus: Ready to plan");
        project.json("fix --yes");
        assert_eq!(project.text("ROADMAP.md"), roadmap);
        project.json("fix --likely --yes");
        assert_eq!(
            !project.text("ROADMAP.md").contains("[ ] **Phase 1"),
            is_ticked,
            "{below}"
        );
        assert_eq!(
            project.text("ROADMAP.md").contains("[ ] 01-01"),
            below.contains("01-01") && !is_ticked,
            "{below}"
        );
    }
}

#[test]
fn the_milestone_is_put_back_in_a_row_and_in_the_frontmatter() {
    let project = Project::new();
    project
        .roadmap(
            "### v1.1 Sync\n\n- [x] **Phase 1: Store**\n- [ ] **Phase 2: Import**\n\n## Progress\n\n\
             | Phase | Milestone | Plans | Status | Completed |\n|-|-|-|-|-|\n\
             | 1. Store | 1/1 | Complete | 2026-01-09 | - |\n| 2. Import | v1.1 | 0/1 | Not started | - |\n",
        )
        .finished("01-store/01-01")
        .state(
            "milestone: v1.0\nmilestone_name: Core",
            "Phase: 2\nStatus: Ready to plan",
        );
    project.json("fix --likely --yes");
    assert!(
        project
            .text("ROADMAP.md")
            .contains("| 1. Store | v1.1 | 1/1 | Complete | 2026-01-09 |\n")
    );
    assert!(
        project
            .text("STATE.md")
            .contains("milestone: v1.1\nmilestone_name: Sync")
    );
}

#[test]
fn every_format_tells_of_a_likely_repair() {
    let project = unverified(POSITION);
    for format in ["json", "toon", "sarif"] {
        let report = project.run(&format!("check --format {format}")).stdout;
        assert!(report.contains("fixable_likely"), "{report}");
    }
    for format in ["text", "github"] {
        let report = project.run(&format!("check --format {format}")).stdout;
        assert!(report.contains("--likely"), "{report}");
    }
}

#[test]
fn an_older_block_of_frontmatter_goes_unless_it_has_a_key_of_its_own() {
    for (older, is_deleted) in [("status: planning", true), ("status: planning\nowner: Ana", false)] {
        let project = Project::new();
        let state = |older: &str| format!("---\nstatus: executing\n---\n{older}\n# State\n\nPhase: 1\n");
        let stacked = state(&format!("\n---\n{older}\n---\n"));
        project.roadmap("- [ ] **Phase 1: Store**\n").file("STATE.md", &stacked);
        project.json("fix --likely --yes");
        assert_eq!(project.text("STATE.md"), if is_deleted { state("") } else { stacked });
    }
}

#[test]
fn a_total_is_raised_to_the_plans_that_have_run_and_never_lowered() {
    for (before, after) in [
        ("TBD", "2 plans"),
        ("1 plan", "2 plans"),
        ("1/1 plans", "2/2 plans"),
        ("3 plans", "3 plans"),
    ] {
        let project = Project::new();
        let roadmap = |count| format!("- [x] **Phase 1: Store**\n\n### Phase 1: Store\n**Plans**: {count}\n");
        project
            .roadmap(&roadmap(before))
            .finished("01-store/01-01")
            .finished("01-store/01-02");
        project.json("fix --yes");
        assert_eq!(project.text("ROADMAP.md"), roadmap(after));
    }
}

#[test]
fn the_coverage_follows_the_requirements_that_are_closed() {
    let project = Project::new();
    let requirements = |status, complete, pending| {
        format!(
            "| Requirement | Phase | Status |\n|-|-|-|\n| DB-01 | Phase 1 | {status} |\n| CSV-01 | Phase 2 | Pending |\n\n\
             **Coverage:**\n- Complete: {complete}\n- Pending: {pending}\n"
        )
    };
    project.file("REQUIREMENTS.md", requirements("Pending", 0, "2 (DB-01, CSV-01)"));
    project.json("fix --likely --yes");
    assert_eq!(
        project.text("REQUIREMENTS.md"),
        requirements("Complete", 1, "1 (CSV-01)")
    );
}

#[test]
fn gaps_hold_every_box_but_that_of_a_plan_that_closes_them() {
    let project = Project::new();
    let roadmap = |mark| format!("- [ ] **Phase 1: Store**\n  - [ ] 01-01-PLAN.md\n  - [{mark}] 01-02-PLAN.md\n");
    project
        .roadmap(&roadmap(' '))
        .finished("01-store/01-02")
        .plan("01-store/01-02", "gap_closure: true")
        .phase_file("01-store/01-VERIFICATION.md", "status: gaps_found")
        .json("fix --likely --yes");
    assert_eq!(project.text("ROADMAP.md"), roadmap('x'));
}

#[test]
fn a_plan_that_lags_within_its_phase_moves_on_in_its_own_form() {
    for (before, after) in [
        (
            "Plan: 1 of 3\nStatus: Executing Phase 2",
            "Plan: 3 of 3\nStatus: Executing Phase 2",
        ),
        (
            "Plan: 01\nStatus: Plan 01 complete",
            "Plan: 02\nStatus: Plan 02 complete",
        ),
        ("Plan: 2 of 3\nStatus: In progress", "Plan: 2 of 3\nStatus: In progress"),
        (
            "Plan: 1 of 3\nStatus: Ana redoes it",
            "Plan: 1 of 3\nStatus: Ana redoes it",
        ),
    ] {
        let project = Project::new();
        project
            .finished("02-import/02-01")
            .finished("02-import/02-02")
            .plan("02-import/02-03", "wave: 2")
            .position(&format!("Phase: 2 of 3\n{before}"));
        assert_eq!(project.json("check --fail-on warning").code, 0);
        project.json("fix --yes");
        assert!(project.text("STATE.md").contains(before));
        project.json("fix --likely --yes");
        assert!(project.text("STATE.md").contains(after), "{}", project.text("STATE.md"));
    }
}

#[test]
fn a_miscounted_coverage_is_raised_unless_it_counts_a_part() {
    for (stated, expected) in [(5, 6), (2, 2)] {
        let rows: String = (1..=6).map(|n| format!("| CSV-0{n} | Phase 3 | Pending |\n")).collect();
        let coverage = |n| format!("**Coverage:**\n- v1 requirements: {n} total\n- Mapped to phases: {n} ✓\n");
        let table = format!("| Requirement | Phase | Status |\n|-|-|-|\n{rows}\n");
        let project = Project::new();
        project.file("REQUIREMENTS.md", format!("{table}{}", coverage(stated)));
        if stated != expected {
            let report = project.json("health");
            assert_eq!(report.finding("requirement_count_behind")["severity"], "info");
        }
        project.json("fix --likely --yes");
        assert_eq!(
            project.text("REQUIREMENTS.md"),
            format!("{table}{}", coverage(expected))
        );
    }
}

#[test]
fn a_counter_that_took_in_stray_summaries_is_corrected() {
    let project = Project::new();
    project
        .phase_file("01-store/01-02-SUMMARY.md", "duration: 5min")
        .phase_file("01-store/01-03-SUMMARY.md", "duration: 5min")
        .state("progress:\n  total_plans: 2\n  completed_plans: 3", "Phase: 2 of 3");
    project.json("fix --likely --yes");
    assert!(project.text("STATE.md").contains("completed_plans: 1"));
}

#[test]
fn phases_that_kept_no_summaries_are_one_warning() {
    let project = Project::bare();
    project
        .roadmap("- [x] Phase 1: Store\n- [x] Phase 2: Import\n- [x] Phase 3: Reports\n- [ ] Phase 4: Export\n")
        .position("Phase: 4 of 4");
    for stem in ["01-store/01-01", "02-import/02-01", "03-reports/03-01"] {
        project.plan(stem, "wave: 1");
    }
    let finding = project.only("summary_missing");
    assert_eq!(finding["severity"], "warning");
    assert_eq!(finding["phases"], serde_json::json!(["1", "2", "3"]));
}

#[test]
fn the_position_follows_the_work_into_a_phase_in_doubt_and_calls_nothing_there_done() {
    let project = unverified(POSITION);
    project.phase_file("02-import/02-02-SUMMARY.md", "status: checkpoint-pending");
    project.json("fix --likely --yes");
    let state = project.text("STATE.md");
    assert!(
        state.contains("Phase: 02 of 3 (Import)\nPlan: 2 of 2\nStatus: In progress"),
        "{state}"
    );
    assert!(!state.contains("Completed 02-02") && project.text("ROADMAP.md").contains("[ ] **Phase 2"));
    assert_eq!(project.json("fix --likely --yes").report()["changed"], false);
}

#[test]
fn the_row_of_a_phase_under_way_is_raised_until_state_has_left_it() {
    for (phase, expected) in [(2, "1/2 | In progress"), (3, "0/TBD | Not started")] {
        let project = Project::new();
        project
            .roadmap(
                "| Phase | Plans | Status |\n|-|-|-|\n| 1. Store | 1/1 | Complete |\n\
                 | 2. Import | 0/TBD | Not started |\n| 3. Reports | 0/1 | Planned |\n",
            )
            .finished("02-import/02-01")
            .plan("02-import/02-02", "wave: 2")
            .position(&format!("Phase: {phase} of 3"));
        assert_eq!(project.json("fix --yes").report()["changed"], false);
        project.json("fix --likely --yes");
        assert!(project.text("ROADMAP.md").contains(expected), "{phase}");
    }
}

#[test]
fn the_position_does_not_move_to_a_phase_that_was_passed_over() {
    let project = unverified(POSITION);
    project
        .finished("03-reports/03-01")
        .phase_file("03-reports/03-VERIFICATION.md", "status: passed");
    project.json("fix --likely --yes");
    assert!(project.text("STATE.md").contains(POSITION));
}

#[test]
fn counters_that_stopped_at_an_earlier_phase_are_brought_up_to_date() {
    for (total, expected) in [
        (1, "total_plans: 5\n  completed_plans: 4"),
        (2, "total_plans: 2\n  completed_plans: 1"),
    ] {
        let project = Project::new();
        let counters = format!(
            "progress:\n  total_phases: 3\n  completed_phases: 1\n  total_plans: {total}\n  completed_plans: 1"
        );
        for stem in ["02-import/02-01", "02-import/02-02", "02-import/02-03"] {
            project.finished(stem);
        }
        project
            .plan("02-import/02-04", "wave: 2")
            .state(&counters, "Phase: 2 of 3");
        project.json("fix --likely --yes");
        assert!(project.text("STATE.md").contains(expected), "{total}");
    }
}

#[test]
fn counters_of_directories_follow_the_position() {
    let project = unverified(POSITION);
    let state = project.text("STATE.md").replace("total_phases: 3", "total_phases: 2");
    project.file("STATE.md", state.replace("total_plans: 3", "total_plans: 1"));
    project.json("fix --likely --yes");
    assert!(
        project
            .text("STATE.md")
            .contains("total_plans: 3\n  completed_plans: 2")
    );
}

#[test]
fn a_doubt_keeps_no_handoff_of_a_phase_that_has_shipped() {
    let project = Project::new();
    project.git("init -q");
    project
        .roadmap("<details>\n<summary>v1.0 — SHIPPED</summary>\n\n- [x] Phase 1: Store\n\n</details>\n\n- [ ] Phase 2: Import\n")
        .file("phases/01-store/01-01-SUMMARY.md", "# Summary\n\n## Awaiting Verification\n")
        .file(NOTE, "Try the form.\n")
        .commit("Ship");
    project.json("fix --likely --yes");
    assert!(!project.path(".planning").join(NOTE).exists());
}
