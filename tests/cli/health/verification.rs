//! A phase that is called done against its own verification.

use super::project::Project;

const REPORT: &str = "01-store/01-VERIFICATION.md";

#[test]
fn gaps_in_a_done_phase_warn() {
    for status in ["gaps_found", "FAILED"] {
        let finding = Project::new()
            .phase_file(REPORT, &format!("status: {status}"))
            .only("verification_open");
        let keys = ["severity", "check", "phase", "status"].map(|key| finding[key].as_str().unwrap());
        assert_eq!(keys, ["warning", "roadmap_state_sync", "1", status]);
    }
}

#[test]
fn prose_other_statuses_unfinished_and_shipped_phases_do_not() {
    let project = Project::new();
    project
        .file(&format!("phases/{REPORT}"), "# Report\nstatus: gaps_found\n")
        .finds(&[]);
    project
        .phase_file(REPORT, "status: human_needed\nre_verification:\n  status: gaps_found")
        .finds(&[]);
    project
        .phase_file("02-import/VERIFICATION.md", "status: gaps_found")
        .finds(&[]);
    project.phase_file(REPORT, "status: gaps_found");
    project
        .roadmap("## ✅ v1.0\n\n- [x] Phase 1: Store\n\n## v1.1\n\n- [ ] Phase 2: Import\n")
        .finds(&[]);
}

#[test]
fn the_newest_report_counts() {
    let project = Project::new();
    let again = "01-store/01-RE-VERIFICATION.md";
    project
        .phase_file(REPORT, "status: gaps_found")
        .phase_file(again, "status: passed")
        .finds(&[]);
    project.phase_file(REPORT, "status: gaps_found\nverified: 2026-02-02T09:00:00Z");
    project
        .phase_file(again, "status: passed\nverified: 2026-02-01T09:00:00Z")
        .finds(&["verification_open"]);
}

#[test]
fn gap_closure_plans_lower_it_once_they_have_run() {
    let project = Project::new();
    project
        .phase_file(REPORT, "status: gaps_found")
        .plan("01-store/01-02", "gap_closure: true");
    assert_eq!(
        project.json("health").finding("verification_open")["severity"],
        "warning"
    );
    project.phase_file("01-store/01-02-SUMMARY.md", "plan: 2");
    assert_eq!(project.only("verification_open")["severity"], "info");
}

#[test]
fn a_diagnosed_blocker_warns_until_a_plan_closes_it() {
    let project = Project::new();
    let uat = "phases/01-store/01-UAT.md";
    project
        .file(
            uat,
            "---\nstatus: diagnosed\n---\n- truth: it saves\n  severity: minor\n",
        )
        .finds(&[]);
    project.file(
        uat,
        "---\nstatus: diagnosed\n---\n- truth: it saves\n  severity: blocker\n",
    );
    assert_eq!(project.only("verification_open")["status"], "diagnosed");
    project
        .finished("01-store/01-02")
        .plan("01-store/01-02", "gap_closure: true")
        .finds(&[]);
}

#[test]
fn a_negated_or_partial_done_word_is_not_done() {
    let statuses = [
        ("Not yet verified", false),
        ("Almost done", false),
        ("Near-complete", false),
        ("Cannot be completed", false),
        ("50% complete", false),
        ("**not** fully complete", false),
        ("1/3 plans complete", false),
        ("100% complete", true),
        ("3/3 plans complete", true),
        ("2026/01/09 complete", true),
    ];
    for (status, is_done) in statuses {
        let project = Project::new();
        project.position("Phase: 2").roadmap(&format!(
            "| Phase | Status |\n|---|---|\n| 1 | Done |\n| 2 | {status} |\n"
        ));
        assert_eq!(
            project.json("health").rules() == ["summary_missing"],
            is_done,
            "{status}"
        );
    }
}

#[test]
fn a_partial_verification_is_open() {
    Project::new()
        .phase_file("01-store/01-VERIFICATION.md", "status: partial")
        .finds(&["verification_open"]);
}

#[test]
fn the_advice_does_not_leave_a_phase_that_awaits_a_person() {
    let project = Project::new();
    project
        .phase_file("01-store/01-VERIFICATION.md", "status: human_needed")
        .position("Phase: 1\nStatus: In progress");
    let advice = project.only("status_mismatch")["fix"].clone();
    assert!(!advice.as_str().unwrap().contains("Phase: 2"), "{advice}");
    project.position("Phase: 1\nStatus: Ready to execute");
    let advice = project.only("state_behind_disk")["fix"].clone();
    assert!(
        advice
            .as_str()
            .unwrap()
            .contains("`Phase: 1`, `Plan: 1 of 1` and `Status: Ready for verification`"),
        "{advice}"
    );
    project
        .position("Phase: 1\nPlan: 1 of 1\nStatus: Ready for verification")
        .finds(&[]);
}
