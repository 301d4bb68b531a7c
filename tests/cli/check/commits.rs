//! The git hook and pull requests: the index, merges, trailers, and what a base does not excuse.

use std::fs;

use crate::support::{Run, Sandbox, executable};

const ROADMAP: &str = ".planning/ROADMAP.md";
const CONFLICT: &str = "<<<<<<< HEAD\nOne side.\n=======\nThe other.\n>>>>>>> topic\n";
const NAMES: [&str; 5] = ["Store", "Import", "Export", "Search", "Share"];

fn roadmap(phases: usize) -> String {
    let mut text = String::new();
    for (index, name) in NAMES[..phases].iter().enumerate() {
        text += &format!("- [ ] **Phase {}: {name}**\n", index + 1);
    }
    text
}

/// Commits a project of five phases, with the hooks in place.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write(".planning/STATE.md", "Phase: 1\n")
        .write(".planning/PROJECT.md", "# Notes\n");
    sandbox
        .write(ROADMAP, roadmap(5))
        .commit("start")
        .run("init --git-hook --yes");
    sandbox
}

/// Runs git with our executable on the PATH, and lets it fail.
fn git(sandbox: &Sandbox, arguments: &str) -> Run {
    let mut directories = vec![executable().parent().unwrap().to_owned()];
    directories.extend(std::env::split_paths(&std::env::var_os("PATH").unwrap()));
    let mut git = sandbox.program("git");
    git.env("PATH", std::env::join_paths(directories).unwrap());
    git.args(shlex::split(arguments).unwrap()).output().unwrap().into()
}

fn commit_unchecked(sandbox: &Sandbox, message: &str) {
    sandbox.git("add -A");
    sandbox.git(&format!("commit -q --no-verify --allow-empty -m '{message}'"));
}

/// Gives `main` one file, and leaves the branch `topic` checked out with another.
fn diverge(sandbox: &Sandbox, on_main: (&str, &str), on_topic: (&str, &str)) {
    sandbox.git("branch topic");
    commit_unchecked(sandbox.write(on_main.0, on_main.1), "main");
    sandbox.git("checkout -q topic");
    commit_unchecked(sandbox.write(on_topic.0, on_topic.1), "topic");
}

/// Returns the arguments of each git command that a report advises.
fn advised(run: &Run) -> Vec<&str> {
    run.stderr
        .split('`')
        .filter_map(|part| part.strip_prefix("git "))
        .collect()
}

#[test]
fn a_staged_overwrite_is_stopped_whatever_is_on_disk() {
    let sandbox = project();
    sandbox.write(ROADMAP, roadmap(1)).git("add -A");
    fs::remove_dir_all(sandbox.path(".planning")).unwrap();
    assert!(
        git(&sandbox, "commit -qm work")
            .stderr
            .contains("the roadmap had phases")
    );

    let newer = roadmap(5) + "\nA new line.\n";
    let refused = git(sandbox.write(ROADMAP, &newer), "commit -qm work");
    assert_eq!(refused.code, 1);
    sandbox.git(advised(&refused)[0]);
    assert_eq!(
        (sandbox.git("diff --cached"), sandbox.read(ROADMAP)),
        (String::new(), newer)
    );
}

#[test]
fn what_is_not_in_the_commit_does_not_stop_it_and_nothing_is_printed() {
    let sandbox = project();
    sandbox.write(ROADMAP, roadmap(1) + CONFLICT).write("notes.txt", "1\n");
    sandbox
        .write(".planning/phases/01-a/01-01-PLAN.md", "A\n")
        .write(".planning/phases/01-b/01-01-PLAN.md", "B\n");
    sandbox.git("add --intent-to-add .planning");
    sandbox.git("add notes.txt");
    let passed = git(&sandbox, "commit -qm work");
    assert_eq!((passed.code, passed.stdout + &passed.stderr), (0, String::new()));
    assert_eq!(git(&sandbox, "commit -qam work").code, 1);
    assert_eq!(
        git(sandbox.write("notes.txt", "2\n"), "commit -qm work notes.txt").code,
        0
    );
}

#[test]
fn the_advice_gets_a_deliberate_removal_past_the_hook_and_the_pull_request() {
    let sandbox = project();
    sandbox.git("checkout -qb topic");
    sandbox.write(ROADMAP, roadmap(3)).git("add -A");
    let refused = git(&sandbox, "commit -qm cut");
    let passed = git(&sandbox, &format!("{} -qm cut", advised(&refused)[1]));
    assert_eq!((refused.code, passed.code, passed.stderr.as_str()), (1, 0, ""));
    let run = sandbox.json("check --base main");
    assert!(
        run.code == 0 && run.finding("work_vanished")["severity"] == "info",
        "{run:?}"
    );

    commit_unchecked(sandbox.write(ROADMAP, roadmap(1)), "an accident");
    commit_unchecked(&sandbox, "Plan-Removed:");
    assert_eq!(sandbox.run("check --base main").code, 1);
    commit_unchecked(&sandbox, "Cut more\n\nplan-removed: out of scope\n\nThanks.");
    assert_eq!(sandbox.run("check --base main").code, 0);
}

#[test]
fn a_merge_is_not_blamed_for_what_either_side_committed() {
    let cut = roadmap(2);
    let faults = [(ROADMAP, cut.as_str()), (".planning/PROJECT.md", CONFLICT)];
    for (on_main, on_topic) in [(faults[0], faults[1]), (faults[1], faults[0])] {
        let sandbox = project();
        diverge(&sandbox, on_main, on_topic);
        let merged = git(&sandbox, "merge -q --no-edit main");
        assert_eq!((merged.code, merged.stderr.as_str()), (0, ""));
    }
}

#[test]
fn a_merge_may_not_lose_the_other_sides_work() {
    let sandbox = project();
    commit_unchecked(sandbox.write(ROADMAP, roadmap(2)), "two phases");
    diverge(&sandbox, (ROADMAP, &roadmap(5)), ("notes.txt", "1\n"));
    sandbox.git("merge -q --no-commit -s ours main");
    let refused = git(&sandbox, "commit -qm merge");
    assert!(refused.stderr.contains("the other side of the merge"), "{refused:?}");
    sandbox.git(advised(&refused)[0]);
    assert_eq!(git(&sandbox, "commit -qam merge").code, 0);
}

#[test]
fn a_new_collision_fails_the_merge_its_commit_and_a_rebase() {
    let sandbox = project();
    commit_unchecked(
        sandbox.write(".specify/memory/constitution.md", "# Rules\n"),
        "Spec Kit",
    );
    diverge(
        &sandbox,
        ("specs/001-maps/spec.md", "# Maps\n"),
        ("specs/001-tags/spec.md", "# Tags\n"),
    );
    assert!(
        git(&sandbox, "merge --no-edit main")
            .stderr
            .contains("error[feature_collision]")
    );
    commit_unchecked(&sandbox, "merge");
    assert_eq!(sandbox.run("check --base main").code, 1);
    sandbox.git("rebase -q main");
    assert_eq!(
        (sandbox.run("check --base main").code, sandbox.run("check").code),
        (1, 0)
    );
}

#[test]
fn neither_an_old_conflict_nor_a_spent_entry_accepts_a_new_conflict() {
    let sandbox = project();
    sandbox
        .write(ROADMAP, roadmap(5) + CONFLICT)
        .run("check --write-baseline");
    let accepted = sandbox.run("check --base HEAD");
    assert!(
        accepted.code == 0 && accepted.stderr.contains("changes plan-doctor.baseline.json"),
        "{accepted:?}"
    );
    commit_unchecked(&sandbox, "accept it");
    assert_eq!(sandbox.run("check --base HEAD").stderr, "");
    sandbox.write(ROADMAP, roadmap(5) + CONFLICT + CONFLICT);
    assert_eq!(sandbox.json("check --base HEAD").rules(), ["merge_conflict_marker"]);

    commit_unchecked(sandbox.write(ROADMAP, roadmap(5)), "mend it");
    sandbox.write(ROADMAP, roadmap(5) + CONFLICT);
    assert_eq!(sandbox.json("check --base HEAD").rules(), ["merge_conflict_marker"]);
}

#[test]
fn the_baseline_still_accepts_the_faults_of_plans_that_git_ignores() {
    let sandbox = Sandbox::new();
    sandbox
        .write(".gitignore", ".planning/\n")
        .write(ROADMAP, roadmap(5))
        .run("check --write-baseline");
    assert_eq!(sandbox.commit("start").json("check --base HEAD").rules(), [""; 0]);
}

#[test]
fn a_conflict_counts_in_any_document_and_in_a_fence_during_the_merge() {
    let design = ".kiro/specs/map/design.md";
    let with_zoom = |zoom: u8| format!("```text\n{CONFLICT}```\n\nThe settings:\n\n```ts\nconst zoom = {zoom}\n```\n");
    let sandbox = project();
    commit_unchecked(sandbox.write(design, with_zoom(1)), "design");
    diverge(&sandbox, (design, &with_zoom(2)), (design, &with_zoom(3)));
    assert_eq!(git(&sandbox, "merge main").code, 1);
    for command in ["check .kiro", "check .kiro --tracked-only"] {
        assert_eq!(sandbox.json(command).rules(), ["merge_conflict_marker"]);
    }
    assert_eq!(git(&sandbox, "commit -qam merge").code, 1);
    assert_eq!(git(sandbox.write(design, with_zoom(4)), "commit -qam merge").code, 0);

    sandbox.write(".kiro/specs/map/contracts/api.yaml", CONFLICT);
    assert_eq!(sandbox.json("check .kiro").rules(), ["merge_conflict_marker"]);
}

#[test]
fn a_commit_is_held_to_its_own_configuration_and_baseline() {
    let configuration = "plan-doctor.toml";
    let sandbox = project();
    sandbox.write(configuration, "").run("check --write-baseline");
    commit_unchecked(&sandbox, "adopt it");
    sandbox.write(ROADMAP, roadmap(5) + CONFLICT).git("add -A");
    sandbox.run("check --write-baseline");
    sandbox.write(configuration, "[rules]\nmerge_conflict_marker = \"off\"\n");
    assert!(
        git(&sandbox, "commit -qm work")
            .stderr
            .contains("merge_conflict_marker")
    );

    sandbox
        .write(configuration, "[half typed")
        .git("add plan-doctor.baseline.json");
    assert_eq!(git(&sandbox, "commit -qm work").code, 0);
}

#[test]
fn a_trailer_alone_passes_the_hooks_and_excuses_only_losses() {
    let sandbox = project();
    sandbox.write(ROADMAP, roadmap(3)).git("add -A");
    let below_scissors = "cut\n# ------------------------ >8 ------------------------\n Plan-Removed: old";
    for message in ["cut", "Plan-Removed: ", "cut\n# Plan-Removed: why", below_scissors] {
        let refused = git(&sandbox, &format!("commit -qm '{message}'"));
        assert_eq!(refused.stderr.matches("error[work_vanished]").count(), 1, "{refused:?}");
    }
    let meant = "commit -qam cut -m 'plan-removed: out of scope'";
    assert_eq!(git(sandbox.write(ROADMAP, roadmap(3) + CONFLICT), meant).code, 1);
    let passed = git(sandbox.write(ROADMAP, roadmap(3)), meant);
    assert_eq!((passed.code, passed.stderr.as_str()), (0, ""));
}

#[cfg(unix)]
#[test]
fn with_no_message_hook_that_runs_the_first_hook_stops_a_loss() {
    let hook = ".git/hooks/commit-msg";
    for kind in ["absent", "not executable", "commented out"] {
        let sandbox = project();
        let script = sandbox.read(hook);
        fs::remove_file(sandbox.path(hook)).unwrap();
        match kind {
            "not executable" => _ = sandbox.write(hook, script),
            "commented out" => _ = sandbox.write_executable(hook, script.replace('\n', "\n# ")),
            _ => {}
        }
        sandbox.write(ROADMAP, roadmap(3)).git("add -A");
        let refused = git(&sandbox, "commit -qm cut");
        let passed = git(&sandbox, &format!("{} -qm cut", advised(&refused)[1]));
        assert_eq!((refused.code, passed.code), (1, 0), "{kind}");
    }
}

#[test]
fn a_loss_that_passes_can_be_amended_as_advised_beside_untracked_files() {
    let sandbox = project();
    sandbox.write(".planning/NOTES.md", "Not in git.\n");
    sandbox.git("rm -rq .planning");
    let run = git(&sandbox, "commit -qm work");
    assert!(run.code == 0 && run.stderr.contains("--amend"), "{run:?}");
    sandbox.git(advised(&run)[0]);
    assert_eq!(sandbox.read(ROADMAP), roadmap(5));
    assert_eq!(sandbox.read(".planning/NOTES.md"), "Not in git.\n");
}

#[test]
fn a_lost_document_is_not_summed_up_as_no_change() {
    let sandbox = project();
    fs::remove_file(sandbox.path(".planning/PROJECT.md")).unwrap();
    let page = sandbox.run("check --base HEAD").stdout;
    assert!(
        page.contains("work_vanished") && !page.contains("No work was"),
        "{page}"
    );
}
