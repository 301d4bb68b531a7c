use super::{add_ticket, add_unlisted_ticket, diverge};
use crate::support::{Run, Sandbox};

/// One old fault, and one that the branch adds.
fn with_old_and_new_fault() -> Sandbox {
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&sandbox, "backlog", "0001-old");
    diverge(&sandbox, || {}, || add_unlisted_ticket(&sandbox, "backlog", "0002-new"));
    sandbox
}

fn assert_only_the_new_fault(run: &Run) {
    assert_eq!(
        (run.code, run.rules().len(), &run.report()["preexisting"]),
        (1, 1, &1.into()),
        "{run:?}"
    );
    assert_eq!(run.finding("unlisted_ticket")["id"], "0002");
}

fn invalid_base(run: &Run) -> String {
    assert_eq!((run.code, run.report()["error"].as_str()), (2, Some("invalid_base")));
    run.report()["message"].as_str().unwrap().to_owned()
}

#[test]
fn only_new_findings_are_reported_and_the_repository_is_untouched() {
    let sandbox = with_old_and_new_fault();
    let before = sandbox.snapshot();
    assert_only_the_new_fault(&sandbox.json("check --base main"));
    assert!(sandbox.snapshot() == before);
}

#[test]
fn it_works_detached_packed_and_in_a_linked_worktree() {
    let sandbox = with_old_and_new_fault();
    sandbox.git("gc -q");
    sandbox.git("worktree add -q --detach linked feature");
    assert_only_the_new_fault(&sandbox.json("-C linked/backlog check --base main"));
}

#[test]
fn it_reads_a_sha_256_repository() {
    let sandbox = Sandbox::new();
    sandbox.git("init -q -b main --object-format=sha256");
    add_unlisted_ticket(&sandbox, "backlog", "0001-old");
    diverge(&sandbox, || {}, || add_unlisted_ticket(&sandbox, "backlog", "0002-new"));
    assert_only_the_new_fault(&sandbox.json("check --base main"));
}

#[test]
fn a_file_changed_on_the_branch_is_read_as_it_was() {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "backlog", "0001-login");
    sandbox
        .commit("start")
        .write("backlog/0001-login.md", "# login\n\n**Status:** Done\n");
    assert_eq!(sandbox.json("check --base HEAD").rules(), ["lane_drift"]);
}

#[test]
fn files_that_git_does_not_track_have_no_past() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".plan/local/worktrees/old/notes.md", "")
        .write(".gitignore", ".plan/local\n")
        .commit("start");
    assert_eq!(sandbox.json("check --base HEAD").rules(), ["dangling_worktree"]);
    sandbox.write(".gitignore", "").commit("track it");
    assert_eq!(sandbox.json("check --base HEAD").rules(), [""; 0]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_within_the_merge_base() {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "backlog", "0001-login");
    std::fs::rename(sandbox.path("backlog/0001-login.md"), sandbox.path("login.md")).unwrap();
    std::os::unix::fs::symlink("../login.md", sandbox.path("backlog/0001-login.md")).unwrap();
    sandbox.commit("start").git("rm -q login.md");
    assert_eq!(sandbox.json("check --base HEAD").rules(), ["file_unreadable"]);
}

#[test]
fn a_base_that_cannot_be_used_is_an_error_that_says_why() {
    let sandbox = Sandbox::new();
    add_ticket(&sandbox, "backlog", "0001-login");
    assert!(invalid_base(&sandbox.json("check --base main")).contains("needs a git repository"));
    sandbox.commit("start");
    assert!(invalid_base(&sandbox.json("check --base nowhere")).contains("no commit called `nowhere`"));
    assert!(invalid_base(&sandbox.json("check --base=--all")).contains("no commit called"));
    sandbox.git("checkout -q --orphan unrelated");
    assert!(invalid_base(&sandbox.commit("again").json("check --base main")).contains("no commit in common"));
}

#[test]
fn a_shallow_clone_is_told_how_to_deepen() {
    let origin = with_old_and_new_fault();
    let clone = Sandbox::new();
    clone.git(&format!(
        "clone -q --depth 1 --no-single-branch 'file://{}' .",
        origin.root().display()
    ));
    assert!(invalid_base(&clone.json("check --base origin/main")).contains("git fetch --unshallow"));
    clone.git("fetch -q --unshallow");
    assert_only_the_new_fault(&clone.json("check --base origin/main"));
}

#[cfg(unix)]
#[test]
fn the_number_of_git_processes_does_not_grow_with_the_files() {
    let calls_with = |tickets: u32| {
        let sandbox = Sandbox::new();
        (1..=tickets).for_each(|id| add_ticket(&sandbox, &format!("p{}/backlog", id % 5), &format!("{id:04}-task")));
        diverge(
            &sandbox,
            || add_ticket(&sandbox, "p1/backlog", "0900-theirs"),
            || add_ticket(&sandbox, "p1/backlog", "0900-ours"),
        );
        let path = std::env::var("PATH").unwrap();
        sandbox.write_executable(
            "bin/git",
            format!(
                "#!/bin/sh\necho >> '{}'\nPATH='{path}' exec git \"$@\"\n",
                sandbox.path("calls").display()
            ),
        );
        let run = Run::from(
            sandbox
                .command("check --base main --format json")
                .env("PATH", sandbox.path("bin"))
                .output()
                .unwrap(),
        );
        assert_eq!(run.rules(), ["number_taken_on_base"]);
        sandbox.read("calls").len()
    };
    assert_eq!(calls_with(1), calls_with(60));
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_the_base_records() {
    let library = Sandbox::new();
    let sandbox = Sandbox::new();
    add_unlisted_ticket(&library, "backlog", "0001-old");
    library.commit("start");
    sandbox.commit("start");
    sandbox.git(&format!(
        "-c protocol.file.allow=always submodule add -q '{}' library",
        library.root().display()
    ));
    assert_eq!(sandbox.commit("add it").json("check --base main").rules(), [""; 0]);
    add_unlisted_ticket(&sandbox, "library/backlog", "0002-new");
    assert_only_the_new_fault(&sandbox.json("check --base main"));
}
