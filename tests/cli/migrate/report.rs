//! The modes, the report and the configuration.

use serde_json::json;

use super::{ROADMAP, STATE, demo, migrate};
use crate::support::Sandbox;

#[test]
fn the_demo_is_healthy_afterwards() {
    let sandbox = demo();
    let report = migrate(&sandbox).report();
    assert_eq!(
        report["merges"],
        json!([{"from": "pending/01-reminders", "to": "active/01-reminders"}])
    );
    let renames = json!([
        {"from": "active/01-reminders", "to": "active/03-reminders"},
        {"from": "pending/02-waiting-list", "to": "pending/04-waiting-list"},
    ]);
    assert_eq!(
        (&report["renames"], &report["changed"], &report["findings"]),
        (&renames, &json!(true), &json!([]))
    );
    assert_eq!(sandbox.json("health").rules(), [""; 0]);
}

#[test]
fn a_dry_run_beats_yes_and_shows_the_diff_and_the_renames() {
    let sandbox = demo();
    let before = sandbox.snapshot();
    let run = sandbox.run("migrate --dry-run --yes --auto");
    for expected in [
        "+## Current Milestone: v1.1 Returns",
        "+Phase: 3 of 4",
        "active/01-reminders → active/03-reminders",
    ] {
        assert!(run.stdout.contains(expected), "{}", run.stdout);
    }
    assert_eq!((run.code, sandbox.snapshot()), (0, before));
}

#[test]
fn the_text_ends_with_each_step_and_what_to_do_next() {
    let sandbox = demo();
    let held_back = sandbox.run("migrate --auto");
    assert!(
        held_back.code == 1 && held_back.stdout.contains("on a terminal"),
        "{held_back:?}"
    );
    assert!(
        held_back.stdout.contains("would rename active/01-reminders"),
        "{held_back:?}"
    );
    let ending = "Roadmap: current\n\
                  Phases:  migrated (1 directory merged, 2 directories and 4 files renamed, 6 files rewritten)\n\
                  Next: run /kata-track-progress to see where the project stands\n";
    let run = sandbox.run("migrate --yes --auto");
    assert!(run.code == 0 && run.stdout.ends_with(ending), "{run:?}");
    assert_eq!(
        sandbox.run("migrate").stdout,
        "Roadmap: current\nPhases:  no collisions\n"
    );
}

#[test]
fn an_unmarked_tree_is_told_how_to_convert() {
    let run = Sandbox::new().write(ROADMAP, "## Phases\n").run("migrate --yes");
    assert!(
        run.stdout.contains("no Kata marker") && run.stdout.contains("--profile kata"),
        "{run:?}"
    );
}

#[test]
fn missing_files_are_named() {
    let run = Sandbox::new().json("migrate");
    assert_eq!((run.code, &run.report()["error"]), (1, &json!("planning_dir_missing")));
    let sandbox = demo();
    std::fs::remove_file(sandbox.path(STATE)).unwrap();
    let report = migrate(&sandbox).report();
    assert_eq!(
        [&report["error"], &report["file"], &report["roadmap"]],
        ["required_file_missing", "STATE.md", "migrated"]
    );
    let after_one_repair = sandbox.write(ROADMAP, "## Phases\n").run("migrate --yes");
    assert!(
        after_one_repair.stdout.contains("/kata-track-progress"),
        "{after_one_repair:?}"
    );
    std::fs::remove_file(sandbox.path(ROADMAP)).unwrap();
    assert_eq!(migrate(&sandbox).report()["roadmap"], "not_found");
}

#[test]
fn a_rule_that_is_off_is_not_repaired() {
    let sandbox = demo();
    sandbox.write(
        "plan-doctor.toml",
        "[rules]\nroadmap_old_format = 'off'\nphase_collision = 'off'\n",
    );
    let before = sandbox.snapshot();
    let run = migrate(&sandbox);
    assert_eq!([&run.report()["roadmap"], &run.report()["phases"]], ["skipped"; 2]);
    assert_eq!((run.code, sandbox.snapshot()), (0, before));
}

#[test]
fn an_ignored_collision_keeps_its_directories_while_the_others_move() {
    let sandbox = demo();
    let ignore = "[[ignore]]\nrule = 'phase_collision'\npath = '.planning/phases/*/02-*'\nreason = 'known'\n";
    sandbox.write("plan-doctor.toml", ignore);
    assert_eq!(
        migrate(&sandbox).report()["renames"],
        json!([{"from": "active/01-reminders", "to": "active/03-reminders"}])
    );
    assert_eq!(migrate(&sandbox).report()["changed"], false);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_asked_about_each_repair() {
    for (keys, converts, renames) in [
        ("y\ny\n", true, true),
        ("y\nn\n", true, false),
        ("n\ny\n", false, true),
        ("\n\n", false, false),
    ] {
        let sandbox = demo();
        let run = crate::support::terminal::run(&sandbox, "migrate --color never", keys);
        assert!(
            run.stdout.contains("pending/02-waiting-list → pending/04-waiting-list") && run.stdout.contains("Total: ")
        );
        assert_eq!(run.code, i32::from(!(converts && renames)), "{run:?}");
        assert_eq!(
            run.stdout.contains("what you declined"),
            !(converts && renames),
            "{run:?}"
        );
        assert_eq!(!sandbox.read(ROADMAP).contains("## Phases"), converts);
        assert_eq!(sandbox.read(ROADMAP).contains("Phase 3: Reminders"), renames);
        assert_eq!(sandbox.path(".planning/phases/active/03-reminders").exists(), renames);
    }
}
