//! The cost of comparing with an earlier state: `check --base` and the agent hook.

use crate::check::write_project;
use crate::harness::{Bench, Comparison, Tree};

pub fn run(bench: &mut Bench) {
    for phases in [60, 600] {
        base(bench, phases);
        stop(bench, phases);
    }
}

/// Both sides add a phase under one number, which is the most that `--base` has to read.
fn base(bench: &mut Bench, phases: usize) {
    let tree = Tree::new();
    let add_phase = |name: &str| {
        tree.write(
            &format!(".planning/phases/{}-{name}/01-PLAN.md", phases + 1),
            "---\nwave: 1\n---\n",
        )
    };
    write_project(&tree, ".", phases, 4);
    git(
        &tree,
        "git init -q -b main && git add -A && git commit -qm fork && git branch feature",
    );
    add_phase("theirs");
    git(&tree, "git add -A && git commit -qm theirs && git checkout -q feature");
    add_phase("ours");
    let report = tree.report("check --base main");
    assert!(
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["rule"] == "number_taken_on_base")
    );
    bench.compare(Comparison {
        name: &format!("`check --base`, {} plan files, a number taken", phases * 8),
        ours: tree.plan_doctor("check --base main"),
        baseline_name: "`check`",
        baseline: tree.plan_doctor("check"),
        max_ratio: Some(5.0),
        max_mib: None,
    });
}

/// Times the agent hook at the end of a turn, in a session that has committed a new phase.
fn stop(bench: &mut Bench, phases: usize) {
    let tree = Tree::new();
    let cache = Tree::new();
    // A shell feeds the event anew in each round, and `check` pays for one too.
    let with_event = |event: &str, arguments: &str| {
        cache.write(
            event,
            format!(r#"{{"hook_event_name": "{event}", "session_id": "bench"}}"#),
        );
        let program = env!("CARGO_BIN_EXE_plan-doctor");
        let cache = cache.root().display();
        tree.shell(&format!(
            "XDG_CACHE_HOME='{cache}' exec '{program}' {arguments} < '{cache}/{event}'"
        ))
    };
    let blocks = |event: &str| {
        !with_event(event, "check --format agent-hook")
            .output()
            .unwrap()
            .stdout
            .is_empty()
    };
    write_project(&tree, ".", phases, 4);
    git(&tree, "git init -q -b main && git add -A && git commit -qm start");
    assert!(!blocks("SessionStart"));
    write_project(&tree, ".", phases + 1, 4);
    git(&tree, "git add -A && git commit -qm work");
    assert!(blocks("Stop") && !blocks("Stop"));
    bench.compare(Comparison {
        name: &format!("the agent hook's `Stop`, {} plan files", phases * 8),
        ours: with_event("Stop", "check --format agent-hook"),
        baseline_name: "`check`",
        baseline: with_event("Stop", "check"),
        max_ratio: Some(3.0),
        max_mib: None,
    });
}

fn git(tree: &Tree, script: &str) {
    let git = "git() { command git -c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 \"$@\"; }";
    assert!(tree.shell(&format!("{git}; {script}")).status().unwrap().success());
}
