//! Where `fix` and `board --write` may write.

use super::every_workflow::command_in;
use crate::support::Sandbox;

const TASKS: &str = "- [x] 1. Load\n  - [x] 1.1 Read\n- [ ] 2. Draw\n  - [x] 2.1 Paint\n";
const TICKET: &str = "# Login\n\n**Status:** Open\n";
const MAP: &str = ".kiro/specs/map/tasks.md";
const OTHER: &str = ".kiro/specs/other/tasks.md";

fn two_features() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(MAP, TASKS).write(OTHER, TASKS);
    sandbox
}

#[test]
fn only_the_named_feature_or_file_is_written_and_the_advice_repairs_the_rest() {
    for arguments in [
        "fix .kiro/specs/map",
        "fix .kiro/specs/map/tasks.md",
        "-C .kiro/specs/map fix",
    ] {
        let sandbox = two_features();
        sandbox.git("init -q");
        assert!(
            sandbox
                .run(&format!("{arguments} --dry-run"))
                .stdout
                .contains(&format!("Not repaired: {OTHER}"))
        );
        let run = sandbox.json(&format!("{arguments} --yes"));
        assert!(sandbox.read(MAP) != TASKS && sandbox.read(OTHER) == TASKS, "{run:?}");
        assert_eq!(run.report()["held_back"][0]["path"], OTHER);

        let advice = run.finding("parent_task_open")["fix"].clone();
        let place = arguments.split("fix").next().unwrap();
        sandbox.run(&format!("{place}{} --yes", command_in(advice.as_str().unwrap())));
        assert_eq!(sandbox.read(OTHER), sandbox.read(MAP));
    }
}

#[test]
fn the_command_that_closes_a_check_of_one_feature_repairs_all_that_it_counts() {
    let sandbox = two_features();
    let text = sandbox.run("check .kiro/specs/map").stdout;
    assert!(text.ends_with("can repair 2\n"), "{text}");
    sandbox.run(&format!("{} --yes", command_in(&text)));
    assert!(sandbox.read(MAP) != TASKS && sandbox.read(OTHER) != TASKS);
}

#[test]
fn a_phase_folder_or_a_ticket_does_not_stand_for_the_files_beside_it() {
    let demos = Sandbox::from_fixture("");
    let before = demos.write("backlog/0001-login.md", TICKET).snapshot();
    for path in ["planning/.planning/phases/01-store", "backlog/0001-login.md"] {
        assert_ne!(
            demos.json(&format!("fix {path} --yes")).report()["held_back"],
            serde_json::json!([])
        );
    }
    assert!(
        demos
            .run("board backlog/0001-login.md --write --yes")
            .stderr
            .contains("outside the path")
    );
    assert_eq!(demos.snapshot(), before);
}

#[test]
fn what_is_excluded_is_neither_written_nor_fixable_even_if_it_is_named() {
    let demos = Sandbox::from_fixture("planning");
    demos.write(OTHER, TASKS).write("backlog/0001-login.md", TICKET);
    demos.write(
        "plan-doctor.toml",
        "exclude = ['.kiro/specs/other', '.planning/*.md', '**/STATUS.md']\n",
    );
    let before = demos.snapshot();
    for arguments in [
        "fix --yes",
        "fix .kiro/specs/other --yes",
        "board --write --yes",
        "check",
        "health",
    ] {
        let run = demos.json(arguments);
        assert!(!run.findings().is_empty(), "{run:?}");
        assert!(!run.stdout.contains("does this") && run.findings().iter().all(|each| each["fixable"] != true));
    }
    assert!(demos.run("fix --yes").stdout.contains("is under `exclude`"));
    assert_eq!(demos.snapshot(), before);
}

#[test]
fn an_archive_is_written_only_from_inside() {
    for (folder, is_archive) in [
        ("archive", true),
        ("_Archived", true),
        ("backup-v6", true),
        ("web-archive-ui", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write(&format!("{folder}/{MAP}"), TASKS)
            .write(&format!("{folder}/backlog/0001-login.md"), TICKET);
        let before = sandbox.snapshot();
        sandbox.run("fix --yes");
        sandbox.run("board --write --yes");
        assert_eq!(sandbox.snapshot() == before, is_archive, "{folder}");
        assert_eq!(
            sandbox.json(&format!("-C {folder} fix --yes")).report()["changed"],
            is_archive
        );
    }
}

#[cfg(unix)]
#[test]
fn a_workflow_that_is_linked_from_elsewhere_is_written_only_if_it_is_named() {
    let elsewhere = two_features();
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(elsewhere.path(".kiro"), sandbox.path(".kiro")).unwrap();
    assert!(sandbox.run("fix --yes").stdout.contains("outside the path"));
    assert_eq!(elsewhere.read(MAP), TASKS);
    sandbox.run(&format!("{} --yes", command_in(&sandbox.run("check").stdout)));
    assert_ne!(elsewhere.read(MAP), TASKS);
}

#[test]
fn the_advice_of_health_works_below_the_root_and_repairs_no_other_workflow() {
    let demo = Sandbox::from_fixture("planning");
    demo.write("src/backlog/0001-login.md", TICKET).git("init -q");
    let advice = demo.json("-C src health").finding("roadmap_behind_disk")["fix"].clone();
    let command = command_in(advice.as_str().unwrap());
    assert!(
        demo.run("-C src health")
            .stdout
            .contains(&format!("{command}` can repair"))
    );
    assert_eq!(demo.json(&format!("-C src {command} --yes")).report()["changed"], true);
    assert!(!demo.path("src/backlog/STATUS.md").exists());
}
