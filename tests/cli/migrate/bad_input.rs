//! Files that a repair must refuse, or must keep as they were saved.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{ROADMAP, STATE, demo, migrate};
use crate::support::Sandbox;

const PLAN: &str = ".planning/phases/pending/01-reminders/01-01-PLAN.md";

/// The phase step fails with `error`, which names `cause`, and writes nothing.
fn assert_refused(change: impl Fn(&Sandbox), error: &str, cause: &str) {
    let sandbox = demo();
    sandbox.json("migrate --auto");
    change(&sandbox);
    let before = sandbox.snapshot();
    let report = migrate(&sandbox).report();
    assert_eq!([&report["error"], &report["phases"]], [error, "failed"], "{report}");
    assert!(report["message"].as_str().unwrap().contains(cause), "{report}");
    assert_eq!(sandbox.snapshot(), before);
}

fn append(sandbox: &Sandbox, path: &str, bytes: &[u8]) {
    sandbox.write(path, [sandbox.read(path).as_bytes(), bytes].concat());
}

#[test]
fn text_that_cannot_be_rewritten_safely_is_refused() {
    let conflict = b"<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
    for (path, bytes, cause) in [
        (PLAN, &b"caf\xe9\n"[..], "01-01-PLAN.md"),
        (STATE, conflict, "STATE.md has a merge conflict"),
        (ROADMAP, conflict, "ROADMAP.md has a merge conflict"),
        (ROADMAP, b"\n```\n", "code fence"),
        (ROADMAP, b"\n<!-- note\n", "comment"),
    ] {
        assert_refused(|sandbox| append(sandbox, path, bytes), "unsafe_input", cause);
    }
}

#[test]
fn a_link_is_never_changed() {
    for path in [
        STATE,
        PLAN,
        ".planning/phases/pending/02-waiting-list",
        ".planning/phases/pending",
    ] {
        let link = |sandbox: &Sandbox| {
            fs::rename(sandbox.path(path), sandbox.path("elsewhere")).unwrap();
            symlink(sandbox.path("elsewhere"), sandbox.path(path)).unwrap();
        };
        assert_refused(link, "unsafe_input", "symbolic link");
    }
}

#[test]
fn a_file_in_the_way_of_a_directory_is_refused() {
    let obstruct = |sandbox: &Sandbox| _ = sandbox.write(".planning/phases/active/03-reminders", "a file");
    assert_refused(obstruct, "rename_target_exists", "03-reminders");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_utf8_is_refused_only_where_it_would_change() {
    use std::os::unix::ffi::OsStrExt;
    let add = |sandbox: &Sandbox, name: &[u8]| {
        let directory = sandbox.path(".planning/phases/pending/01-reminders");
        fs::write(directory.join(std::ffi::OsStr::from_bytes(name)), "kept").unwrap();
    };
    assert_refused(|sandbox| add(sandbox, b"01-caf\xe9.txt"), "unsafe_input", "not UTF-8");
    let sandbox = demo();
    add(&sandbox, b"caf\xe9.txt");
    assert_eq!(migrate(&sandbox).code, 0);
    assert!(
        sandbox
            .snapshot()
            .contains_key(".planning/phases/active/03-reminders/caf\u{fffd}.txt")
    );
}

#[test]
fn a_refused_roadmap_does_not_hold_up_a_merge() {
    let sandbox = demo();
    fs::remove_dir_all(sandbox.path(".planning/phases/completed")).unwrap();
    let utf16: Vec<u8> = format!("\u{feff}{}", sandbox.read(ROADMAP))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let report = migrate(sandbox.write(ROADMAP, &utf16)).report();
    assert_eq!(
        [&report["error"], &report["roadmap"], &report["phases"]],
        ["unsafe_input", "failed", "migrated"]
    );
    assert_eq!(fs::read(sandbox.path(ROADMAP)).unwrap(), utf16);
}

#[test]
fn a_roadmap_that_cannot_be_read_is_not_called_absent() {
    let sandbox = demo();
    fs::remove_file(sandbox.path(ROADMAP)).unwrap();
    let report = migrate(sandbox.mkdir(ROADMAP)).report();
    assert_eq!(
        [&report["error"], &report["roadmap"], &report["phases"]],
        ["unsafe_input", "failed", "failed"]
    );
}

#[test]
fn each_file_keeps_its_bom_its_line_endings_and_its_mode() {
    let plain = demo();
    let windows = demo();
    let as_on_windows =
        |bytes: &[u8]| format!("\u{feff}{}", String::from_utf8_lossy(bytes).replace('\n', "\r\n")).into_bytes();
    let converted = |sandbox: &Sandbox| {
        sandbox
            .snapshot()
            .into_iter()
            .map(|(path, bytes)| (path, bytes.as_deref().map(as_on_windows)))
            .collect()
    };
    windows.lay(&converted(&plain));
    fs::set_permissions(windows.path(STATE), fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!((migrate(&plain).code, migrate(&windows).code), (0, 0));
    assert_eq!(windows.snapshot(), converted(&plain));
    assert_eq!(
        fs::metadata(windows.path(STATE)).unwrap().permissions().mode() & 0o777,
        0o640
    );
}
