//! Consent, refusals and the text of `fix`.

use crate::support::Sandbox;

const ROADMAP: &str = ".planning/ROADMAP.md";
const TICKED: &str = "- [x] **Phase 2: Import**";

#[test]
fn a_dry_run_shows_the_diff_and_beats_yes() {
    let demo = Sandbox::from_fixture("planning");
    let before = demo.snapshot();
    let run = demo.run("fix --dry-run --yes");
    assert!(run.code == 0 && run.stdout.contains(&format!("\n+{TICKED}")), "{run:?}");
    assert_eq!(demo.snapshot(), before);
}

#[test]
fn the_findings_and_exit_code_are_those_of_check_afterwards() {
    let demo = Sandbox::from_fixture("planning");
    let fix = demo.json("fix --yes");
    let check = demo.json("check");
    assert_eq!((fix.code, fix.findings()), (1, check.findings()));
    assert_eq!(fix.rules(), ["verification_open", "phase_collision"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_is_shown_the_diff_once_and_asked() {
    for (keys, is_applied) in [("n\n", false), ("y\n", true)] {
        let demo = Sandbox::from_fixture("planning");
        let run = crate::support::terminal::run(&demo, "fix --color never", keys);
        assert_eq!(run.stdout.matches(&format!("+{TICKED}")).count(), 1, "{run:?}");
        assert_eq!(demo.read(ROADMAP).contains(TICKED), is_applied);
    }
}

#[test]
fn a_file_that_is_not_utf8_is_refused() {
    let demo = Sandbox::from_fixture("planning");
    demo.write(ROADMAP, [demo.read(ROADMAP).as_bytes(), b"caf\xe9\n"].concat());
    let before = demo.snapshot();
    let run = demo.json("fix --yes");
    assert_eq!((run.code, &run.report()["error"]), (1, &"unsafe_input".into()));
    assert_eq!(demo.snapshot(), before);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_tree_is_refused() {
    let demo = Sandbox::from_fixture("planning");
    std::fs::rename(demo.path(ROADMAP), demo.path("elsewhere.md")).unwrap();
    std::os::unix::fs::symlink(demo.path("elsewhere.md"), demo.path(ROADMAP)).unwrap();
    assert_eq!(demo.json("fix --yes").report()["error"], "unsafe_input");
    assert!(!demo.read("elsewhere.md").contains(TICKED));
}

#[test]
fn without_plan_files_even_a_dry_run_fails() {
    let run = Sandbox::new().json("fix --dry-run");
    assert_eq!((run.code, &run.report()["error"]), (2, &"nothing_to_check".into()));
}
