//! Files that are empty, cut short, not yet written or none of our business.

use super::project::{Project, ROADMAP};

#[test]
fn an_empty_required_file_is_as_bad_as_none() {
    for (name, severity) in [("STATE.md", "error"), ("ROADMAP.md", "error"), ("PROJECT.md", "info")] {
        let finding = Project::new()
            .file(name, "\u{feff} \r\n")
            .json("health")
            .finding("required_file_missing");
        assert_eq!(
            (&finding["file"], &finding["severity"]),
            (&name.into(), &severity.into())
        );
    }
}

#[test]
fn no_baseline_accepts_a_block_left_open() {
    for (name, text) in [
        ("ROADMAP.md", format!("{ROADMAP}\n<!-- later\n")),
        ("REQUIREMENTS.md", "```\n".to_owned()),
    ] {
        let project = Project::new();
        project.file(name, text).run("check --write-baseline");
        assert_eq!(project.json("check").finding("block_unclosed")["file"], name);
    }
}

#[test]
fn a_file_that_no_check_needs_may_be_unreadable() {
    let project = Project::new();
    std::fs::File::create(project.path(".planning/graph.json"))
        .unwrap()
        .set_len(17 << 20)
        .unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("gone", project.path(".planning/NOTES.md")).unwrap();
    project.finds(&[]);
}

#[test]
fn what_has_only_just_been_created_is_told_its_next_command() {
    let kata = Project::bare();
    let gsd = Project::bare();
    kata.file("config.json", r#"{"pr_workflow": true}"#);
    gsd.file(
        "workstreams/web/STATE.md",
        "**Status:** Not started\n**Current Phase:** None\n",
    );
    for (project, advice) in [
        (kata, "run `/kata-add-milestone`"),
        (gsd, "run `/gsd-new-milestone --ws web`"),
    ] {
        let run = project.json("health --fail-on warning");
        assert_eq!(run.code, 0, "{run:?}");
        assert!(run.findings().iter().any(|finding| finding["fix"] == advice), "{run:?}");
    }
}

#[test]
fn ids_that_hold_their_milestone_skip_the_phases_and_say_so() {
    for roadmap in [
        "### Phase 1-01: Store\n### Phase 1-02: Import\n",
        "### [LED.01] 01: Store\n",
    ] {
        let project = Project::new();
        project.roadmap(roadmap).finds(&["phase_ids_unread"]);
        assert_eq!(project.reads("checks")[2]["status"], "skip");
    }
    // Plans under their phase's heading are no such ids, and neither is a setting that no phase follows yet.
    Project::new()
        .roadmap(&format!("{ROADMAP}\n#### Phase 2-01: Read CSV\n"))
        .finds(&[]);
    Project::new()
        .file("config.json", r#"{"phase_id_convention": "bracket"}"#)
        .finds(&[]);
}

#[test]
fn a_block_left_open_in_the_state_matters_if_it_hides_the_position() {
    let project = Project::new();
    project.position("Phase: 2\n\n```\nnotes").finds(&[]);
    assert_eq!(
        project
            .position("```\n\nPhase: 7")
            .json("health")
            .finding("block_unclosed")["file"],
        "STATE.md"
    );
}

#[test]
fn a_release_or_an_example_is_no_id_that_holds_its_milestone() {
    let table = "| Phase | Status |\n|---|---|\n| 1. Store | Complete |\n| 2. Import | In progress |\n";
    for rest in ["## [v1.0] 2026-01-09", "```\n### Phase 1-01: Store\n```"] {
        Project::new().roadmap(&format!("{table}\n{rest}\n")).finds(&[]);
    }
}
