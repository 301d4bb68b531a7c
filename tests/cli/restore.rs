//! `restore`, and the store that it takes files from.

use std::fs::{self, File};
use std::io::Write;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant, SystemTime};

use proptest::prelude::*;

use crate::support::{Run, Sandbox, Snapshot, seeded, snapshot};

const HOOK: &str = "check --format agent-hook";
const ROADMAP: &str = ".planning/ROADMAP.md";
const OVERWRITTEN: &str = "### Phase 9: other\n\nThis text is in no other place.\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut roadmap = "# Roadmap\n\n".to_owned();
    for phase in 1..=4 {
        roadmap += &format!("- [x] **Phase {phase}: part{phase}**\n");
        let stem = format!(".planning/phases/0{phase}-part{phase}/0{phase}-01");
        sandbox.write(
            &format!("{stem}-PLAN.md"),
            format!("---\nwave: 1\n---\nBuild {phase}.\n"),
        );
        sandbox.write(&format!("{stem}-SUMMARY.md"), format!("Built {phase}.\r\n"));
    }
    sandbox
        .write(ROADMAP, roadmap)
        .write(".planning/PROJECT.md", "# Project\n");
    sandbox.write(".planning/STATE.md", "# State\n\nStatus: Milestone complete\n");
    sandbox
}

fn spawn(sandbox: &Sandbox, arguments: &str, event: &str) -> Child {
    let mut command = sandbox.std_command(arguments);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let event = format!(r#"{{"hook_event_name": "{event}", "session_id": "one", "stop_hook_active": false}}"#);
    // `restore` reads no input, and may have ended already.
    let _ = child.stdin.take().unwrap().write_all(event.as_bytes());
    child
}

fn hook(sandbox: &Sandbox, event: &str) -> Run {
    let run = Run::from(spawn(sandbox, HOOK, event).wait_with_output().unwrap());
    assert_eq!((run.code, run.stderr.as_str()), (0, ""));
    run
}

fn plans(sandbox: &Sandbox) -> Snapshot {
    snapshot(&sandbox.path(".planning"))
}

fn remove(sandbox: &Sandbox, directory: &str) {
    fs::remove_dir_all(sandbox.path(directory)).unwrap();
}

fn snapshot_ids(sandbox: &Sandbox) -> Vec<String> {
    let report = sandbox.json("restore --list").report();
    let snapshots = report["snapshots"].as_array().unwrap();
    snapshots
        .iter()
        .map(|snapshot| snapshot["id"].as_str().unwrap().to_owned())
        .collect()
}

/// Runs the command that undoes a `restore`.
fn undo(sandbox: &Sandbox, restored: &Run) -> Run {
    let command = restored.report()["undo"].as_str().unwrap().replace("plan-doctor ", "");
    sandbox.json(&format!("{command} --yes"))
}

#[test]
fn it_brings_back_ignored_files_byte_for_byte_and_leaves_git_alone() {
    let sandbox = project();
    sandbox
        .write(".gitignore", ".planning/\n")
        .write(".gitattributes", "* text=auto ident\n");
    sandbox
        .write(".planning/a sketch's.png", Vec::from_iter(0..=255))
        .commit("start");
    let before = (plans(&sandbox), sandbox.git("count-objects"));
    hook(&sandbox, "SessionStart");
    sandbox.git("clean -fdxq");
    assert_eq!(sandbox.json("restore").report()["error"], "confirmation_required");
    assert!(sandbox.run("restore --dry-run --yes").stdout.contains("+Built 1."));
    assert!(!sandbox.path(".planning").exists());
    assert_eq!(sandbox.run("restore --yes").code, 0);
    assert!((plans(&sandbox), sandbox.git("count-objects")) == before);
    assert_eq!(sandbox.json("restore --yes").report()["changed"], false);
}

#[test]
fn only_a_file_named_with_from_is_replaced_and_that_can_be_undone() {
    let sandbox = project();
    hook(&sandbox, "SessionStart");
    let (id, sound) = (snapshot_ids(&sandbox).remove(0), plans(&sandbox));
    remove(sandbox.write(ROADMAP, OVERWRITTEN), ".planning/phases");
    let damaged = plans(&sandbox);
    let restored = sandbox.json(&format!("restore --yes --from {id} {ROADMAP} .planning/phases/"));
    assert!(plans(&sandbox) == sound);
    let undone = undo(&sandbox, &restored);
    assert!(plans(&sandbox) == damaged);
    undo(&sandbox, &undone);
    assert!(plans(&sandbox) == sound);

    sandbox.write(ROADMAP, OVERWRITTEN);
    for arguments in [
        ROADMAP.to_owned(),
        format!("--from {id}"),
        format!("--from {id} .planning"),
    ] {
        sandbox.run(&format!("restore --yes {arguments}"));
        assert_eq!(sandbox.read(ROADMAP), OVERWRITTEN, "{arguments}");
    }
    let printed = sandbox.run(&format!("restore --yes --from {id} {ROADMAP}")).stdout;
    assert!(printed.contains("-This text is in no other place."), "{printed}");
}

#[test]
fn an_undo_deletes_no_file_that_was_edited_since() {
    let sandbox = project();
    hook(&sandbox, "SessionStart");
    remove(&sandbox, ".planning");
    let restored = sandbox.json("restore --yes");
    sandbox.write(ROADMAP, OVERWRITTEN);
    assert_eq!(
        (undo(&sandbox, &restored).code, sandbox.read(ROADMAP).as_str()),
        (1, OVERWRITTEN)
    );
}

#[test]
fn it_undoes_only_the_latest_loss_and_leaves_what_moved() {
    let sandbox = project();
    sandbox.write(".planning/notes/old.md", "Gone for good.\n");
    sandbox
        .write(".planning/todos/paint.md", "Paint it.\n")
        .write(".planning/todos/sand.md", "Sand it.\n");
    hook(&sandbox, "SessionStart");
    remove(&sandbox, ".planning/notes");
    hook(&sandbox, "Stop");
    sandbox.mkdir(".planning/milestones");
    fs::rename(
        sandbox.path(".planning/phases/01-part1"),
        sandbox.path(".planning/milestones/01-part1"),
    )
    .unwrap();
    fs::remove_file(sandbox.path(".planning/todos/paint.md")).unwrap();
    sandbox.write(".planning/done/paint.md", "Painted it.\n");
    let wanted = plans(&sandbox);
    remove(sandbox.write(".planning/STATE.md", "\n"), ".planning/phases/02-part2");
    hook(&sandbox, "Stop");
    for _ in 0..2 {
        sandbox.run("restore --yes");
        assert!(plans(&sandbox) == wanted);
    }
}

#[test]
fn it_takes_nothing_from_another_branch() {
    let sandbox = project();
    sandbox.commit("start").git("branch older");
    hook(
        sandbox.write(".planning/notes/new.md", "New.\n").commit("more"),
        "SessionStart",
    );
    sandbox.git("checkout -q older");
    assert_eq!(sandbox.json("restore --yes").report()["changed"], false);
}

#[test]
fn the_loss_of_the_repository_is_no_change_of_branch() {
    let sandbox = project();
    hook(sandbox.commit("start"), "SessionStart");
    let before = plans(&sandbox);
    remove(&sandbox, ".git");
    remove(&sandbox, ".planning");
    sandbox.run("restore --yes");
    assert!(plans(&sandbox) == before);
}

#[test]
fn it_reaches_stories_that_lie_apart_from_their_tracker() {
    let sandbox = Sandbox::new();
    let tracker = "story_location: docs/work\ndevelopment_status:\n  1-1-shelf: done\n";
    sandbox.write("sprint/sprint-status.yaml", tracker);
    hook(
        sandbox.write("docs/work/1-1-shelf.md", "# Story 1.1: Shelf\n\nStatus: done\n"),
        "SessionStart",
    );
    remove(&sandbox, "docs");
    assert_eq!(sandbox.run("-C sprint restore --yes").code, 0);
    assert!(sandbox.path("docs/work/1-1-shelf.md").exists());
}

#[test]
fn empty_directories_come_back_with_their_folder_and_a_linked_worktree_is_not_copied() {
    let sandbox = project();
    sandbox.commit("start").git("worktree add -q --detach .planning/second");
    sandbox.mkdir(".planning/phases/05-part5/notes");
    hook(&sandbox, "SessionStart");
    let before = snapshot(&sandbox.path(".planning/phases"));
    remove(&sandbox, ".planning");
    assert_eq!(sandbox.run("restore --yes").code, 0);
    assert!(snapshot(&sandbox.path(".planning/phases")) == before);
    assert!(!sandbox.path(".planning/second").exists());
}

#[test]
fn it_names_what_it_cannot_bring_back_and_exits_1() {
    let sandbox = project();
    hook(
        sandbox.write(".planning/phases/01-part1/film.mp4", vec![0; 2 << 20]),
        "SessionStart",
    );
    for copy in fs::read_dir(sandbox.snapshot_store().join("contents")).unwrap() {
        let copy = copy.unwrap().path();
        if fs::read(&copy).unwrap() == b"Built 2.\r\n" {
            fs::write(copy, "Built").unwrap();
        }
    }
    remove(&sandbox, ".planning/phases");
    let run = sandbox.run("restore --yes");
    assert!(run.stdout.contains("film.mp4: it was too large"), "{run:?}");
    assert!(
        run.stdout
            .contains("02-01-SUMMARY.md: its copy in the cache is damaged"),
        "{run:?}"
    );
    assert_eq!(run.code, 1);
    assert!(sandbox.path(".planning/phases/04-part4/04-01-SUMMARY.md").exists());
}

#[test]
fn what_it_cannot_find_is_an_error() {
    let sandbox = project();
    assert_eq!(sandbox.json("restore").report()["error"], "no_snapshot");
    hook(&sandbox, "SessionStart");
    assert_eq!(sandbox.json("restore --from ../x").report()["error"], "no_snapshot");
    let id = snapshot_ids(&sandbox).remove(0);
    assert_eq!(
        sandbox.json(&format!("restore --from {id} typo.md")).report()["error"],
        "path_not_found"
    );
}

#[cfg(unix)]
#[test]
fn the_store_is_private_and_a_link_copies_nothing_that_no_loader_reads() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let private = Sandbox::new();
    private.write("key", "not to be copied");
    let sandbox = project();
    sandbox.mkdir("app").write_executable(".planning/run.sh", "true\n");
    symlink(private.root(), sandbox.path("app/.planning")).unwrap();
    symlink(private.root(), sandbox.path(".planning/linked")).unwrap();
    symlink(private.path("key"), sandbox.path(".planning/key.txt")).unwrap();
    hook(&sandbox, "SessionStart");
    for entry in walkdir::WalkDir::new(sandbox.cache().join("plan-doctor")) {
        let entry = entry.unwrap();
        assert_eq!(entry.metadata().unwrap().permissions().mode() & 0o077, 0, "{entry:?}");
        assert_ne!(fs::read(entry.path()).unwrap_or_default(), b"not to be copied");
    }
    fs::remove_file(sandbox.path(".planning/run.sh")).unwrap();
    sandbox.run("restore --yes");
    assert_eq!(
        fs::metadata(sandbox.path(".planning/run.sh"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o755
    );
}

#[test]
fn old_snapshots_are_dropped_with_the_contents_that_only_they_have() {
    let sandbox = project();
    hook(sandbox.write(".planning/old.md", "Old.\n"), "SessionStart");
    hook(sandbox.write(".planning/old.md", "New.\n"), "Stop");
    let store = sandbox.snapshot_store();
    let long_ago = SystemTime::now() - Duration::from_secs(31 * 24 * 60 * 60);
    for list in fs::read_dir(store.join("lists")).unwrap() {
        let list = File::options().write(true).open(list.unwrap().path()).unwrap();
        list.set_modified(long_ago).unwrap();
    }
    hook(&sandbox, "SessionStart");
    let contents: Vec<Vec<u8>> = snapshot(&store).into_values().flatten().collect();
    assert!(contents.contains(&b"New.\n".to_vec()) && !contents.contains(&b"Old.\n".to_vec()));
    assert_eq!(snapshot_ids(&sandbox).len(), 1);
}

#[test]
fn a_store_that_has_outgrown_its_size_is_pruned() {
    let sandbox = project();
    hook(sandbox.write(".planning/old.md", "Old.\n"), "SessionStart");
    // The first snapshot's own content grows, in a sparse file, since writing so much would be slow.
    let contents = sandbox.snapshot_store().join("contents");
    let is_old = |path: &std::path::PathBuf| fs::read(path).unwrap() == b"Old.\n";
    let old = fs::read_dir(contents)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .find(is_old)
        .unwrap();
    hook(sandbox.write(".planning/old.md", "New.\n"), "Stop");
    File::options()
        .write(true)
        .open(&old)
        .unwrap()
        .set_len(130 << 20)
        .unwrap();
    hook(&sandbox, "SessionStart");
    assert_eq!((old.exists(), snapshot_ids(&sandbox).len()), (false, 1));
}

/// Kills a run after `delay`, and returns what it had printed.
fn kill_after(mut child: Child, delay: Duration) -> String {
    std::thread::sleep(delay);
    child.kill().unwrap();
    Run::from(child.wait_with_output().unwrap()).stdout
}

proptest! {
    #![proptest_config(seeded(6))]

    /// Each kill comes after a share of the time that a whole run takes here.
    #[test]
    fn a_kill_during_a_snapshot_or_a_restore_loses_nothing(shares in proptest::array::uniform4(0.0..1.3f64)) {
        let (sandbox, twin) = (project(), project());
        let started = Instant::now();
        hook(&twin, "SessionStart");
        let snapshot_time = started.elapsed();
        remove(&twin, ".planning/phases");
        let started = Instant::now();
        hook(&twin, "Stop");
        let stop_time = started.elapsed();
        twin.run("restore --yes");
        let restore_time = started.elapsed() - stop_time;

        kill_after(spawn(&sandbox, HOOK, "SessionStart"), snapshot_time.mul_f64(shares[0]));
        hook(&sandbox, "SessionStart");
        sandbox.write(".planning/phases/01-part1/01-01-SUMMARY.md", "Built again.\n");
        kill_after(spawn(&sandbox, HOOK, "Stop"), stop_time.mul_f64(shares[1]));
        hook(&sandbox, "Stop");
        let (id, sound) = (snapshot_ids(&sandbox).remove(0), plans(&sandbox));

        remove(sandbox.write(ROADMAP, OVERWRITTEN), ".planning/phases");
        let replies = kill_after(spawn(&sandbox, HOOK, "Stop"), stop_time.mul_f64(shares[2])) + &hook(&sandbox, "Stop").stdout;
        prop_assert!(replies.contains(&format!("restore --yes --from {id}")), "{replies}");

        let newest = format!("{OVERWRITTEN}No snapshot has this line yet.\n");
        sandbox.write(ROADMAP, &newest);
        let restore = format!("restore --yes --from {id} {ROADMAP} .planning/phases");
        kill_after(spawn(&sandbox, &restore, ""), restore_time.mul_f64(shares[3]));
        prop_assert_eq!(sandbox.run(&restore).code, 0);
        prop_assert!(plans(&sandbox) == sound);
        let has_newest = |id: &String| {
            sandbox.run(&format!("restore --yes --from {id} {ROADMAP}"));
            sandbox.read(ROADMAP) == newest
        };
        prop_assert!(snapshot_ids(&sandbox).iter().any(has_newest));
    }
}

#[cfg(unix)]
#[test]
fn a_link_puts_no_private_text_in_the_project_and_a_linked_note_is_not_copied() {
    let private = Sandbox::new();
    private.write("key", "a private key").write("diary", "a diary");
    let sandbox = project();
    sandbox.write(".kiro/specs/map/tasks.md", "- [ ] 1. Draw it\n");
    fs::remove_file(sandbox.path(".planning/PROJECT.md")).unwrap();
    for (file, link) in [
        ("key", ".planning/PROJECT.md"),
        ("diary", ".planning/notes.md"),
        ("diary", ".kiro/specs/map/notes.md"),
    ] {
        std::os::unix::fs::symlink(private.path(file), sandbox.path(link)).unwrap();
    }
    hook(&sandbox, "SessionStart");
    let mut copies = snapshot(&sandbox.snapshot_store()).into_values().flatten();
    assert!(!copies.any(|copy| copy == b"a diary"));
    remove(&sandbox, ".planning");
    let run = sandbox.run("restore --yes");
    assert!(
        run.code == 1 && run.stdout.contains("PROJECT.md: a symbolic link"),
        "{run:?}"
    );
    assert!(sandbox.path(ROADMAP).exists() && !sandbox.path(".planning/PROJECT.md").exists());
}

#[test]
fn a_stop_hook_with_arguments_of_its_own_has_the_sessions_first_snapshot() {
    let sandbox = project();
    hook(&sandbox, "SessionStart");
    remove(&sandbox, ".planning/phases");
    let stop = spawn(&sandbox, &format!("{HOOK} --fail-on error"), "Stop");
    let run = Run::from(stop.wait_with_output().unwrap());
    assert!(run.stdout.contains("plan-doctor restore"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn a_private_directory_comes_back_private() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = project();
    let phases = sandbox.path(".planning/phases");
    hook(&sandbox, "SessionStart");
    fs::set_permissions(&phases, PermissionsExt::from_mode(0o700)).unwrap();
    hook(&sandbox, "Stop");
    remove(&sandbox, ".planning");
    sandbox.run("restore --yes");
    assert_eq!(phases.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn it_names_what_else_is_gone_and_says_that_an_undo_removes() {
    let sandbox = project();
    sandbox.write(".planning/NOTES.md", "A thought.\n");
    hook(&sandbox, "SessionStart");
    let id = snapshot_ids(&sandbox).remove(0);
    remove(&sandbox, ".planning/phases/02-part2");
    fs::remove_file(sandbox.path(".planning/NOTES.md")).unwrap();

    let first = sandbox.run(&format!("restore --yes --from {id} .planning/phases"));
    assert!(
        first.stdout.contains("Also gone since then: .planning/NOTES.md."),
        "{first:?}"
    );
    let second = sandbox.json(&format!("restore --yes --from {id}"));
    assert_eq!(sandbox.read(".planning/NOTES.md"), "A thought.\n");

    let command = second.report()["undo"].as_str().unwrap().replace("plan-doctor ", "");
    let undone = sandbox.run(&format!("{command} --yes"));
    assert!(undone.stdout.starts_with("Removed 1 file"), "{undone:?}");
}
