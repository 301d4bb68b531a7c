//! A phase that is called done against its own verification.

use super::project::Project;

const REPORT: &str = "01-store/01-VERIFICATION.md";

#[test]
fn gaps_in_a_done_phase_warn() {
    for status in ["gaps_found", "FAILED"] {
        let finding = Project::new().phase_file(REPORT, &format!("status: {status}")).only("verification_open");
        let keys = ["severity", "check", "phase", "status"].map(|key| finding[key].as_str().unwrap());
        assert_eq!(keys, ["warning", "roadmap_state_sync", "1", status]);
    }
}

#[test]
fn prose_other_statuses_unfinished_and_shipped_phases_do_not() {
    let project = Project::new();
    project.file(&format!("phases/{REPORT}"), "# Report\nstatus: gaps_found\n").finds(&[]);
    project.phase_file(REPORT, "status: human_needed\nre_verification:\n  status: gaps_found").finds(&[]);
    project.phase_file("02-import/VERIFICATION.md", "status: gaps_found").finds(&[]);
    project.phase_file(REPORT, "status: gaps_found");
    project.roadmap("## ✅ v1.0\n\n- [x] Phase 1: Store\n\n## v1.1\n\n- [ ] Phase 2: Import\n").finds(&[]);
}

#[test]
fn the_newest_report_counts() {
    let (project, again) = (Project::new(), "01-store/01-RE-VERIFICATION.md");
    project.phase_file(REPORT, "status: gaps_found").phase_file(again, "status: passed").finds(&[]);
    project.phase_file(REPORT, "status: gaps_found\nverified: 2026-02-02T09:00:00Z");
    project.phase_file(again, "status: passed\nverified: 2026-02-01T09:00:00Z").finds(&["verification_open"]);
}

#[test]
fn gap_closure_plans_lower_it_once_they_have_run() {
    let project = Project::new();
    project.phase_file(REPORT, "status: gaps_found").plan("01-store/01-02", "gap_closure: true");
    assert_eq!(project.json("health").finding("verification_open")["severity"], "warning");
    project.phase_file("01-store/01-02-SUMMARY.md", "plan: 2");
    assert_eq!(project.only("verification_open")["severity"], "info");
}
