use super::{diverge, edit_roadmap, lay_planning};
use crate::support::Sandbox;

const PHASES: &[(u32, &str)] = &[(1, "store"), (2, "import"), (3, "export")];

fn with_done(done: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, PHASES, done);
    sandbox
}

fn archive(sandbox: &Sandbox) {
    sandbox.write(
        ".planning/milestones/v1.0-ROADMAP.md",
        sandbox.read(".planning/ROADMAP.md"),
    );
    std::fs::rename(
        sandbox.path(".planning/phases"),
        sandbox.path(".planning/milestones/v1.0-phases"),
    )
    .unwrap();
}

fn branch_rules(sandbox: &Sandbox) -> Vec<String> {
    let rules = sandbox.json("check --base main").rules();
    rules
        .into_iter()
        .filter(|rule| ["progress_regressed", "archive_resurrected", "number_taken_on_base"].contains(&rule.as_str()))
        .collect()
}

#[test]
fn a_done_phase_that_is_unfinished_again() {
    let sandbox = with_done(2);
    diverge(&sandbox, || {}, || lay_planning(&sandbox, PHASES, 1));
    let run = sandbox.json("check --base main");
    assert_eq!(run.rules(), ["progress_regressed"]);
    let finding = run.finding("progress_regressed");
    assert_eq!(
        (&finding["phase"], &finding["path"], &finding["line"]),
        (&"2".into(), &".planning/ROADMAP.md".into(), &6.into())
    );
}

#[test]
fn a_summary_lost_while_its_plan_remains() {
    let sandbox = with_done(2);
    diverge(
        &sandbox,
        || {},
        || drop(sandbox.git("rm -q .planning/phases/01-store/01-01-SUMMARY.md")),
    );
    assert_eq!(
        sandbox.json("check --base main").finding("progress_regressed")["phase"],
        "1"
    );
}

#[test]
fn progress_made_on_the_base_is_not_a_regression_of_the_branch() {
    let sandbox = with_done(1);
    diverge(&sandbox, || lay_planning(&sandbox, PHASES, 3), || {});
    assert_eq!(sandbox.json("check --base main").rules(), [""; 0]);
}

#[test]
fn a_milestone_archived_on_the_branch_regresses_nothing() {
    let sandbox = with_done(3);
    diverge(
        &sandbox,
        || {},
        || (archive(&sandbox), lay_planning(&sandbox, &[(4, "sync")], 0)).0,
    );
    assert_eq!(branch_rules(&sandbox), [""; 0]);
}

#[test]
fn a_new_milestone_may_restart_its_numbers_even_with_an_old_name() {
    let sandbox = with_done(3);
    diverge(
        &sandbox,
        || {},
        || {
            (
                archive(&sandbox),
                lay_planning(&sandbox, &[(1, "sync"), (2, "import")], 0),
            )
                .0
        },
    );
    assert_eq!(branch_rules(&sandbox), [""; 0]);
}

#[test]
fn an_archived_phase_that_comes_back() {
    let sandbox = with_done(3);
    archive(&sandbox);
    lay_planning(&sandbox, &[(4, "sync")], 0);
    diverge(
        &sandbox,
        || {},
        || lay_planning(&sandbox, &[(2, "import"), (4, "sync")], 1),
    );
    assert_eq!(branch_rules(&sandbox), ["archive_resurrected"]);
    assert_eq!(
        sandbox.json("check --base main").finding("archive_resurrected")["phase"],
        "2"
    );
}

#[test]
fn a_kata_phase_moved_out_of_completed() {
    let sandbox = with_done(1);
    sandbox
        .mkdir(".planning/phases/completed")
        .mkdir(".planning/phases/active");
    std::fs::rename(
        sandbox.path(".planning/phases/01-store"),
        sandbox.path(".planning/phases/completed/01-store"),
    )
    .unwrap();
    diverge(
        &sandbox,
        || {},
        || drop(sandbox.git("mv .planning/phases/completed/01-store .planning/phases/active/01-store")),
    );
    assert_eq!(branch_rules(&sandbox), ["progress_regressed"]);
}

#[test]
fn a_renumbering_by_migrate_is_no_regression() {
    let sandbox = Sandbox::new();
    let roadmap = "# Roadmap\n\n## Phases\n\n### v1.0 Core (shipped)\n\n- [x] Phase 1: Store\n- [x] Phase 2: Import\n\n\
                   ### v1.1 Reports\n\n- [x] Phase 1: Charts\n- [ ] Phase 2: Export\n";
    sandbox
        .write(".planning/ROADMAP.md", roadmap)
        .write(".planning/PROJECT.md", "# Project\n");
    sandbox.write(
        ".planning/STATE.md",
        "## Current Position\n\nMilestone: v1.1 Reports\nPhase: 2\nStatus: Ready to execute\n",
    );
    for directory in [
        "completed/01-store",
        "completed/02-import",
        "completed/01-charts",
        "pending/02-export",
    ] {
        let stem = format!(
            ".planning/phases/{directory}/{}-01",
            &directory.split_once('/').unwrap().1[..2]
        );
        sandbox.write(&format!("{stem}-PLAN.md"), "---\nwave: 1\n---\n");
        if directory.starts_with("completed") {
            sandbox.write(&format!("{stem}-SUMMARY.md"), "Done.\n");
        }
    }
    diverge(
        &sandbox,
        || {},
        || assert_eq!(sandbox.json("migrate --yes").report()["phases"], "migrated"),
    );
    assert_eq!(sandbox.json("check --base main").rules(), [""; 0]);
}

#[test]
fn one_lowered_mark_is_enough_even_in_a_shipped_milestone() {
    let table = "\n## Progress\n\n| Phase | Status |\n|---|---|\n| 1. store | Complete |\n";
    let untick = ("[x] **Phase 1", "[ ] **Phase 1");
    let lower = ("| Complete |", "| Not started |");
    for (heading, (from, to)) in [
        ("## Phases", untick),
        ("## Phases", lower),
        ("## Phases\n\n### v1.0 (shipped)", untick),
    ] {
        let sandbox = with_done(3);
        sandbox.write(".planning/ROADMAP.md", sandbox.read(".planning/ROADMAP.md") + table);
        edit_roadmap(&sandbox, "## Phases", heading);
        diverge(&sandbox, || {}, || edit_roadmap(&sandbox, from, to));
        let line = sandbox.json("check --base main").finding("progress_regressed")["line"]
            .as_u64()
            .unwrap();
        assert!(
            sandbox
                .read(".planning/ROADMAP.md")
                .lines()
                .nth(line as usize - 1)
                .unwrap()
                .contains(to)
        );
    }
}

#[test]
fn numbers_may_restart_over_shipped_directories_that_were_left_in_place() {
    let sandbox = with_done(3);
    sandbox.write(
        ".planning/milestones/v1.0-ROADMAP.md",
        sandbox.read(".planning/ROADMAP.md"),
    );
    let restarted = "# Roadmap\n\n## Phases\n\n- [ ] **Phase 1: Sync**\n- [ ] **Phase 2: Sharing**\n";
    diverge(&sandbox, || {}, || _ = sandbox.write(".planning/ROADMAP.md", restarted));
    assert_eq!(branch_rules(&sandbox), [""; 0]);
}

#[test]
fn merging_the_base_into_the_branch_and_a_pull_requests_merge_commit_are_innocent() {
    for (onto, merged) in [("feature", "main"), ("--detach main", "feature")] {
        let sandbox = with_done(3);
        let on_main = || (archive(&sandbox), lay_planning(&sandbox, &[(4, "sync")], 0)).0;
        diverge(&sandbox, on_main, || _ = sandbox.write("notes.md", "Other work.\n"));
        sandbox.git(&format!("checkout -q {onto}"));
        sandbox.git(&format!("merge -q --no-ff --no-edit {merged}"));
        assert_eq!(sandbox.json("check --base main").rules(), [""; 0]);
    }
}

#[test]
fn a_shipped_phase_left_in_pending_may_lose_its_roadmap_entry() {
    let sandbox = with_done(2);
    sandbox
        .write(".planning/milestones/v1.0-ROADMAP.md", "- [x] Phase 1: store\n")
        .mkdir(".planning/phases/pending");
    std::fs::rename(
        sandbox.path(".planning/phases/01-store"),
        sandbox.path(".planning/phases/pending/01-store"),
    )
    .unwrap();
    diverge(
        &sandbox,
        || {},
        || edit_roadmap(&sandbox, "- [x] **Phase 1: store**\n", ""),
    );
    assert_eq!(branch_rules(&sandbox), [""; 0]);
}

#[test]
fn a_phase_may_be_reopened_for_gaps_or_for_a_new_plan() {
    let reasons = [
        ("02-VERIFICATION.md", "---\nstatus: gaps_found\n---\n"),
        ("02-02-PLAN.md", "---\nwave: 2\n---\n"),
    ];
    for (file, text) in reasons {
        let sandbox = with_done(2);
        diverge(
            &sandbox,
            || {},
            || edit_roadmap(&sandbox, "[x] **Phase 2", "[ ] **Phase 2"),
        );
        assert_eq!(branch_rules(&sandbox), ["progress_regressed"]);
        sandbox.write(&format!(".planning/phases/02-import/{file}"), text);
        assert_eq!(branch_rules(&sandbox), [""; 0], "{file}");
    }
}

#[test]
fn a_list_of_phases_names_only_the_new_ones() {
    let sandbox = with_done(3);
    edit_roadmap(&sandbox, "[x] **Phase 1", "[ ] **Phase 1");
    diverge(
        &sandbox,
        || {},
        || edit_roadmap(&sandbox, "[x] **Phase 2", "[ ] **Phase 2"),
    );
    assert_eq!(
        sandbox.json("check --base main").finding("roadmap_behind_disk")["phases"],
        serde_json::json!(["2"])
    );
}

#[test]
fn shipping_one_of_two_phases_with_a_number_does_not_regress_the_other() {
    let sandbox = with_done(0);
    let next = "### v1.1 Planned\n\n- [ ] Phase 1: Sharing\n";
    sandbox.write(
        ".planning/ROADMAP.md",
        format!("### v1.0 Current\n\n- [x] Phase 1: Closing\n\n{next}"),
    );
    std::fs::remove_dir_all(sandbox.path(".planning/phases")).unwrap();
    diverge(&sandbox, || {}, || _ = sandbox.write(".planning/ROADMAP.md", next));
    assert_eq!(branch_rules(&sandbox), [""; 0]);
}

#[test]
fn many_phases_of_one_number_are_told_apart_by_name() {
    let sandbox = Sandbox::new();
    lay_planning(&sandbox, &[(1, "store"), (1, "import"), (1, "export")], 3);
    diverge(
        &sandbox,
        || {},
        || edit_roadmap(&sandbox, "[x] **Phase 1: import", "[ ] **Phase 1: import"),
    );
    assert_eq!(branch_rules(&sandbox), ["progress_regressed"]);
}

#[test]
fn a_new_line_for_another_phase_with_the_number_unticks_nothing() {
    let sandbox = with_done(3);
    let next = sandbox.read(".planning/ROADMAP.md") + "\n### v1.1\n\n- [ ] Phase 1: Sharing\n";
    diverge(&sandbox, || {}, || _ = sandbox.write(".planning/ROADMAP.md", &next));
    assert_eq!(branch_rules(&sandbox), [""; 0]);
}

#[test]
fn a_phase_to_come_was_not_done_because_a_shipped_range_has_its_number() {
    let sandbox = with_done(0);
    std::fs::remove_dir_all(sandbox.path(".planning/phases")).unwrap();
    let shipped = "## Milestones\n\n- **v0.9 Start** - Phases 1-2 (shipped 2026-01-22)\n\n## Phases\n\n";
    let current = "### v1.0 (In Progress)\n\n- [x] Phase 1: Closing\n\n";
    let next = "### v1.1 (Planned)\n\n- [ ] Phase 1: Sharing\n";
    sandbox.write(".planning/ROADMAP.md", [shipped, current, next].concat());
    diverge(
        &sandbox,
        || {},
        || _ = sandbox.write(".planning/ROADMAP.md", [shipped, next].concat()),
    );
    assert_eq!(branch_rules(&sandbox), [""; 0]);
}

#[test]
fn a_finding_that_lists_plans_names_only_the_new_ones() {
    for (rule, kind) in [("summary_missing", "PLAN"), ("summary_orphan", "SUMMARY")] {
        let sandbox = with_done(2);
        let add = |plan: u32| {
            sandbox.write(
                &format!(".planning/phases/01-store/01-0{plan}-{kind}.md"),
                "---\nwave: 1\n---\n",
            )
        };
        add(2);
        diverge(&sandbox, || {}, || [3, 4].into_iter().for_each(|plan| _ = add(plan)));
        assert_eq!(
            sandbox.json("check").finding(rule)["plans"],
            serde_json::json!(["2", "3", "4"])
        );
        assert_eq!(
            sandbox.json("check --base main").finding(rule)["plans"],
            serde_json::json!(["3", "4"])
        );
    }
}
