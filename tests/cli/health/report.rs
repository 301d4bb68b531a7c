//! The text report, and the statuses of the checks.

use super::project::Project;
use crate::support::Sandbox;

#[test]
fn a_healthy_project_ends_with_its_decisions_and_the_next_step() {
    let project = Project::new();
    project.file(
        "logs/decisions.jsonl",
        "{\"date\": \"2026-02-03\", \"summary\": \"Keep one database\", \"phase\": \"02\"}\n{torn",
    );
    let ending = "Recent Decisions:\n- 2026-02-03: Keep one database (phase 2)\n\n\
        HEALTH CHECK PASSED\n8 checks passed, 0 warnings\nNext: /gsd-progress\n";
    let run = project.run("-C .planning/phases health");
    assert!(
        run.stdout.starts_with("Planning Health Check (gsd, assumed)") && run.stdout.ends_with(ending),
        "{run:?}"
    );
}

#[test]
fn statuses_follow_the_policy() {
    let project = Project::new();
    project.finished("07-themes/07-01");
    for (level, status, code) in [("off", "pass", 0), ("info", "info", 0), ("error", "fail", 1)] {
        let run = project
            .write("plan-doctor.toml", format!("[rules]\nphase_dir_orphan = \"{level}\""))
            .json("health");
        assert_eq!(
            (run.report()["checks"][2]["status"].as_str(), run.code),
            (Some(status), code)
        );
    }
}

#[test]
fn a_blocked_check_never_passes() {
    let project = Project::new();
    project
        .remove("STATE.md")
        .write("plan-doctor.toml", "[rules]\ncheck_blocked = \"off\"");
    assert_eq!(project.reads("checks")[4]["status"], "skip");
}

#[test]
fn the_verdict_follows_the_threshold() {
    let run = Project::new()
        .finished("07-themes/07-01")
        .run("health --fail-on warning");
    assert!(run.code == 1 && run.stdout.contains("HEALTH CHECK FAILED"), "{run:?}");
}

#[test]
fn advice_for_a_named_project_repairs_that_project() {
    let demos = Sandbox::from_fixture("");
    let finding = demos.json("health planning").finding("roadmap_behind_disk");
    assert!(
        finding["fix"]
            .as_str()
            .unwrap()
            .contains("`plan-doctor -C planning fix .planning`"),
        "{finding}"
    );
    assert!(demos.run("health planning").stdout.ends_with("needs `-C planning`\n"));
    assert!(!demos.run("-C planning health .").stdout.contains("-C"));
}
