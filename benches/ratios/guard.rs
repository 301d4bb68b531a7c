//! The cost of comparing with an earlier state: `check --base` and the agent hook.

use crate::check::write_project;
use crate::harness::{Bench, Comparison, Tree};

pub fn run(bench: &mut Bench) {
    for phases in [60, 600] {
        base(bench, phases);
    }
    agent_hook(bench);
    let large = rewritten_tasks(50_000);
    let small = rewritten_tasks(5_000);
    bench.compare(Comparison {
        name: "`check --base`, 50000 rewritten tasks",
        ours: large.plan_doctor("check --base HEAD"),
        baseline_name: "a tenth as many",
        baseline: small.plan_doctor("check --base HEAD"),
        max_ratio: Some(14.0),
        max_mib: None,
    });
}

/// Every task keeps its id and gets other words, so each step of the pairing tries it and fails.
fn rewritten_tasks(count: usize) -> Tree {
    let tree = Tree::new();
    let write_tasks = |mark: char, words: &str| {
        let tasks = (1..=count).map(|number| format!("- [{mark}] T{number:05} {words} {number}\n"));
        tree.write("specs/001-seats/tasks.md", tasks.collect::<String>());
    };
    tree.write("specs/001-seats/spec.md", "# Seats\n");
    write_tasks('x', "Draw seat number");
    git(&tree, "git init -q -b main && git add -A && git commit -qm start");
    write_tasks(' ', "Print the ticket");
    assert_eq!(tree.report("check --base HEAD")["targets"][0]["removed"], count);
    tree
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

/// Times the agent hook on 2,000 plan files: its first snapshot, and a `Stop` without and with a change.
fn agent_hook(bench: &mut Bench) {
    let tree = Tree::new();
    let scratch = Tree::new();
    write_project(&tree, ".", 250, 4);
    // Files with one content would be stored once.
    git(
        &tree,
        "find .planning/phases -type f | while read -r file; do echo \"$file\" >> \"$file\"; done",
    );
    git(&tree, "git init -q -b main && git add -A && git commit -qm start");
    for event in ["SessionStart", "Stop"] {
        scratch.write(
            event,
            format!(r#"{{"hook_event_name": "{event}", "session_id": "bench"}}"#),
        );
    }
    let program = env!("CARGO_BIN_EXE_plan-doctor");
    let scratch = scratch.root().display();
    // A shell feeds the event anew in each round, and the baseline pays for one too.
    let hook = |before: &str, cache: &str, event: &str| {
        tree.shell(&format!(
            "{before} XDG_CACHE_HOME='{scratch}'/{cache} exec '{program}' check --format agent-hook < '{scratch}/{event}'"
        ))
    };
    let check = || tree.shell(&format!("exec '{program}' check"));
    bench.compare(Comparison {
        name: "the agent hook's first snapshot, 2000 plan files",
        ours: hook("", "first-$$", "SessionStart"),
        baseline_name: "`cp -r`",
        baseline: tree.shell(&format!("exec cp -r .planning '{scratch}'/copy-$$")),
        max_ratio: Some(2.0),
        max_mib: Some(64.0),
    });
    assert!(hook("", "cache", "SessionStart").status().unwrap().success());
    let change = "echo More. >> .planning/PROJECT.md;";
    for (name, before, max_ratio) in [("nothing changed", "", 1.5), ("a change", change, 3.0)] {
        bench.compare(Comparison {
            name: &format!("the agent hook's `Stop` with {name}, 2000 plan files"),
            ours: hook(before, "cache", "Stop"),
            baseline_name: "`check`",
            baseline: check(),
            max_ratio: Some(max_ratio),
            max_mib: Some(64.0),
        });
    }
    let reply = hook("rm -r .planning/phases;", "cache", "Stop")
        .output()
        .unwrap()
        .stdout;
    assert!(String::from_utf8_lossy(&reply).contains("plan-doctor restore"));
}

fn git(tree: &Tree, script: &str) {
    let git = "git() { command git -c user.name=bench -c user.email=bench@example.invalid -c gc.auto=0 \"$@\"; }";
    assert!(tree.shell(&format!("{git}; {script}")).status().unwrap().success());
}
