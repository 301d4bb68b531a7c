//! What every repair promises about the file that it replaces.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::process::{Child, Stdio};

use crate::support::{Run, Sandbox};

const ROADMAP: &str = ".planning/ROADMAP.md";
const NOBODY: u32 = 65_534;

/// `fix` has one box to tick.
fn unticked() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write(".planning/PROJECT.md", "# Pantry\n")
        .write(".planning/config.json", r#"{"granularity": "standard"}"#)
        .write(
            ROADMAP,
            "# Roadmap\n\n- [ ] **Phase 1: Shelves**\n- [ ] **Phase 2: Recipes**\n",
        )
        .write(
            ".planning/STATE.md",
            "## Current Position\n\nPhase: 2 of 2 (Recipes)\nStatus: Ready to plan\n",
        )
        .write(".planning/phases/01-shelves/01-01-PLAN.md", "# Shelves\n")
        .write(".planning/phases/01-shelves/01-01-SUMMARY.md", "# Built\n");
    sandbox
}

fn start_fix(sandbox: &Sandbox) -> Child {
    sandbox
        .std_command("fix --yes --format json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn repairs_at_once_show_only_whole_files_and_one_of_them_writes() {
    let sandbox = unticked();
    let text = sandbox.read(ROADMAP) + "\n" + &"A line of notes.\n".repeat(2_000);
    for _ in 0..8 {
        sandbox.write(ROADMAP, &text);
        let mut runs = [(); 4].map(|()| start_fix(&sandbox));
        while runs.iter_mut().any(|run| run.try_wait().unwrap().is_none()) {
            assert_eq!(sandbox.read(ROADMAP).len(), text.len());
        }
        let reports = runs.map(|run| Run::from(run.wait_with_output().unwrap()).report());
        assert!(
            reports.iter().all(|report| report["error"] != "io_error"),
            "{reports:?}"
        );
        assert_eq!(
            reports.iter().filter(|report| report["changed"] == true).count(),
            1,
            "{reports:?}"
        );
    }
}

#[test]
fn a_repair_does_not_write_while_another_holds_the_directory() {
    let sandbox = unticked();
    let before = sandbox.snapshot();
    let directory = File::open(sandbox.path(".planning")).unwrap();
    directory.lock().unwrap();
    let run = sandbox.json("fix --yes");
    assert!(run.code == 1 && run.stdout.contains("another plan-doctor"), "{run:?}");
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn what_a_killed_run_left_is_cleared_away() {
    let sandbox = unticked();
    let expected = unticked();
    sandbox
        .write(".planning/.x1Y2z3.plan-doctor-tmp", "# Road")
        .run("fix --yes");
    expected.run("fix --yes");
    assert_eq!(sandbox.snapshot(), expected.snapshot());
}

#[test]
fn a_write_protected_file_is_refused_by_every_repair() {
    for (sandbox, path, command) in [
        (unticked(), ROADMAP, "fix --yes"),
        (Sandbox::from_fixture("kata"), ROADMAP, "migrate --auto"),
        (
            Sandbox::from_fixture("board"),
            "backlog/STATUS.md",
            "board --write --yes",
        ),
    ] {
        let before = sandbox.snapshot();
        let path = before.keys().find(|name| name.ends_with(path)).unwrap();
        fs::set_permissions(sandbox.path(path), Permissions::from_mode(0o444)).unwrap();
        let run = sandbox.json(command);
        assert_eq!((run.code, &run.report()["error"]), (1, &"io_error".into()), "{run:?}");
        assert!(run.stdout.contains("write-protected"), "{run:?}");
        assert_eq!(sandbox.snapshot(), before, "{command}");
    }
}

#[test]
fn the_owner_and_the_group_are_kept() {
    let sandbox = unticked();
    // Only root can give a file away. For anyone else, this shows that their own stays theirs.
    let _ = chown(sandbox.path(ROADMAP), Some(NOBODY), Some(NOBODY));
    let owner = || {
        fs::metadata(sandbox.path(ROADMAP))
            .map(|file| (file.uid(), file.gid()))
            .unwrap()
    };
    let before = owner();
    assert_eq!(sandbox.json("fix --yes").report()["changed"], true);
    assert_eq!(owner(), before);
}

#[test]
fn a_new_file_has_the_usual_mode() {
    let sandbox = Sandbox::new();
    sandbox
        .write("backlog/0001-login.md", "Status: Open")
        .run("board --write");
    let mode = |path| fs::metadata(sandbox.path(path)).unwrap().mode();
    assert_eq!(mode("backlog/STATUS.md"), mode("backlog/0001-login.md"));
}
