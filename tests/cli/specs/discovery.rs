//! Which folders are found, and from where.

use crate::check::target_paths;
use crate::support::Sandbox;

#[test]
fn a_path_within_a_target_or_its_settings_means_that_target() {
    let demos = Sandbox::from_fixture("");
    for (target, paths) in [
        (
            "speckit/specs",
            [
                "specs",
                "specs/001-seats",
                "specs/001-seats/tasks.md",
                ".specify",
                ".specify/feature.json",
            ],
        ),
        (
            "kiro/.kiro/specs",
            [
                ".",
                ".kiro",
                ".kiro/specs",
                ".kiro/specs/map",
                ".kiro/specs/map/tasks.md",
            ],
        ),
    ] {
        let project = target.split('/').next().unwrap();
        for path in paths {
            assert_eq!(
                target_paths(&demos.json(&format!("check {project}/{path}"))),
                [target],
                "{path}"
            );
        }
    }
}

#[test]
fn a_folder_in_a_place_of_its_own_is_found_from_every_path_to_it() {
    for (pointer, text, feature) in [
        (
            ".specify/feature.json",
            r#"{"feature_directory": ".github/specs/seats"}"#,
            ".github/specs/seats",
        ),
        (
            ".specify/feature.json",
            r#"{"feature_directory": "./docs/specs/seats/"}"#,
            "docs/specs/seats",
        ),
        (
            ".specify/feature.json",
            r#"{"feature_directory": "docs/work/seats"}"#,
            "docs/work/seats",
        ),
        (".sdd/specs/seats/spec.json", "{}", ".sdd/specs/seats"),
    ] {
        let sandbox = Sandbox::new();
        let tasks = format!("{feature}/tasks.md");
        sandbox.write(pointer, text).write(&tasks, "");
        let folder = feature.trim_end_matches("/seats");
        for path in [".", pointer, folder, feature, &tasks] {
            assert_eq!(
                target_paths(&sandbox.json(&format!("check {path}"))),
                [folder],
                "{path}"
            );
        }
        sandbox.write("plan-doctor.toml", format!("exclude = ['{folder}']\n"));
        assert_eq!(sandbox.json("check").report()["error"], "nothing_to_check");
    }
}

#[test]
fn a_folder_of_tests_is_no_target_and_hides_none() {
    let sandbox = Sandbox::new();
    sandbox
        .write("specs/001-login/login.spec.ts", "")
        .write("specs/001-login/spec.md", "# Login\n");
    assert_eq!(
        sandbox.json("check specs/001-login/spec.md").report()["error"],
        "nothing_to_check"
    );
    sandbox.write("specs/demo/.kiro/specs/map/tasks.md", "- [ ] 1. Load\n");
    for path in [".", "specs", "specs/demo"] {
        assert_eq!(
            target_paths(&sandbox.json(&format!("check {path}"))),
            ["specs/demo/.kiro/specs"]
        );
    }
}

#[test]
fn a_project_with_both_folders_reports_its_pointer_once() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".specify/feature.json", "{")
        .write(".specify/specs/001-a/spec.md", "# A\n")
        .mkdir("specs");
    assert_eq!(sandbox.json("check").rules(), ["active_feature_missing"]);
    let run = sandbox.write("specs/002-b/spec.md", "# B\n").json("check");
    assert_eq!((target_paths(&run).len(), run.rules().len()), (2, 1));
}

#[cfg(unix)]
#[test]
fn a_link_between_the_two_layouts_is_one_target() {
    for (folder, link, leads_to) in [
        ("specs", ".specify/specs", "../specs"),
        (".specify/specs", "specs", ".specify/specs"),
    ] {
        let sandbox = Sandbox::new();
        sandbox
            .write(".specify/feature.json", "{}")
            .write(&format!("{folder}/001-a/spec.md"), "# A\n");
        std::os::unix::fs::symlink(leads_to, sandbox.path(link)).unwrap();
        let run = sandbox.json("check");
        assert_eq!(target_paths(&run), [folder]);
        assert_eq!(run.rules(), ["active_feature_missing"]);
    }
}
