//! Detection, and what differs between the workflows.

use super::project::{Project, ROADMAP};

#[test]
fn each_trace_names_its_workflow() {
    let traces = [
        ("STATE.md", "---\nkata_state_version: 1\n---\n", "kata"),
        ("STATE.md", "---\nphase_slug: import\n---\n", "towline"),
        ("STATE.md", "Next: `/kata:plan-phase 2`", "kata"),
        ("STATE.md", "Next: /pbr:build", "towline"),
        ("STATE.md", "See github.com/someone/kata-cloud", "gsd"),
        ("config.json", r#"{"features": {"goal_verification": true}}"#, "towline"),
        ("config.json", r#"{"github": {"issue_mode": "ask"}}"#, "kata"),
        ("config.json", r#"{"pr_workflow": true,}"#, "gsd"),
        ("logs/hooks-2026-03-01.jsonl", "", "towline"),
        ("phases/pending/.gitkeep", "", "kata"),
    ];
    for (path, text, workflow) in traces {
        assert_eq!(
            Project::new().file(path, text).reads("profile"),
            workflow,
            "{path}: {text}"
        );
    }
}

#[test]
fn the_state_version_outranks_the_configuration() {
    let project = Project::new();
    project
        .state("gsd_state_version: 1.0", "Phase: 2")
        .file("config.json", r#"{"pr_workflow": true}"#);
    assert_eq!(project.reads("profile"), "gsd");
    assert_eq!(project.json("health --profile kata").report()["profile"], "kata");
}

#[test]
fn advice_spells_commands_as_the_tree_does() {
    let project = Project::new();
    project.remove("phases/01-store/01-01-SUMMARY.md");
    assert!(
        project.only("summary_missing")["fix"]
            .as_str()
            .unwrap()
            .contains("`/gsd-execute-phase 1`")
    );
    let advises = |command: &str| {
        project.only("summary_missing")["fix"]
            .as_str()
            .unwrap()
            .contains(command)
    };
    project.position("Phase: 2\n\nNext: /gsd:plan-phase 2");
    assert!(advises("`/gsd:execute-phase 1`"));
    project.position("Phase: 2\n\nLast: /gsd:plan-phase 1\nNext: /gsd-plan-phase 2");
    assert!(advises("`/gsd-execute-phase 1`"));
    project.file("config.json", r#"{"runtime": "codex"}"#);
    assert!(advises("`$gsd-execute-phase 1`"));
}

#[test]
fn gsd_settings_are_held_to_their_values() {
    let project = Project::new();
    project
        .file(
            "config.json",
            r#"{"model_profile": "inherit", "context_window": 1000, "anything": "else"}"#,
        )
        .finds(&[]);
    project.file("config.json", "{\n\"git\": {\n\"phase_branch_template\": \"work\"}}");
    let finding = project.only("config_value_invalid");
    assert_eq!(
        (&finding["field"], &finding["line"]),
        (&"git.phase_branch_template".into(), &3.into())
    );
}

#[test]
fn a_project_code_and_custom_names_are_understood() {
    let project = Project::new();
    project
        .remove("phases/02-import")
        .file("config.json", r#"{"project_code": "led"}"#);
    project
        .plan("led-02-import/led-02-01", "wave: 1")
        .position("Phase: 2\nPlan: 1 of 1")
        .finds(&[]);
    project.plan("spike/01", "wave: 1").finds(&["phase_dir_misnamed"]);
    project
        .file("config.json", r#"{"phase_naming": "custom"}"#)
        .finds(&["phase_ids_unread"]);
}

#[test]
fn only_kata_minds_the_roadmap_format() {
    let project = Project::new();
    project.roadmap(&format!("## Phases\n\n{ROADMAP}")).finds(&[]);
    project.file("config.json", r#"{"pr_workflow": true}"#);
    assert_eq!(project.only("roadmap_old_format")["severity"], "warning");
    project.roadmap(&format!("## Milestones\n\n```\n## Phases\n```\n{ROADMAP}"));
    assert_eq!(project.only("roadmap_old_format")["severity"], "info");
}

#[test]
fn a_journal_means_an_interrupted_migration() {
    Project::new()
        .file(".plan-doctor-journal.json", "{}")
        .finds(&["migration_interrupted"]);
}

#[test]
fn an_absent_file_is_worse_once_the_project_has_begun() {
    let new = Project::bare().json("health");
    let begun = Project::new().remove("STATE.md").json("health");
    assert_eq!(
        (new.code, &new.finding("required_file_missing")["severity"]),
        (0, &"warning".into())
    );
    assert_eq!(
        (begun.code, &begun.finding("required_file_missing")["severity"]),
        (1, &"error".into())
    );
}

#[test]
fn the_last_twenty_lines_of_the_newest_dated_hook_log_are_read() {
    let failure = "{\"decision\": \"error\", \"reason\": \"locked\"}\n";
    let fine = "{\"decision\": \"allow\"}\n\n";
    let project = Project::new();
    project.file("logs/hooks-2026-03-01.jsonl", failure.repeat(3));
    project.file("logs/hooks-2026-03-02.jsonl", failure.repeat(2) + &fine.repeat(19));
    let finding = project.json("health").finding("hook_errors");
    assert_eq!(
        (&finding["count"], &finding["latest"], &finding["line"]),
        (&1.into(), &"locked".into(), &2.into())
    );
}

#[test]
fn a_bad_setting_is_shown_at_its_own_key() {
    let project = Project::new();
    project.file("config.json", "{\n\"git\": {\"mode\": \"on\"},\n\"mode\": \"fast\"\n}");
    assert_eq!(
        project.json("health --profile kata").finding("config_value_invalid")["line"],
        3
    );
}

#[test]
fn the_advised_title_is_no_comment_of_a_shell_example() {
    let sandbox = crate::support::Sandbox::new();
    let plan = "---\nstatus: pending\n---\n```sh\n# install first\n```\n\n# Schema\n";
    sandbox.write(".planning/phases/01-store/PLAN-01.md", plan);
    let text = sandbox.run("health --profile towline").stdout;
    assert!(text.contains("add `title: \"Schema\"`"), "{text}");
}
