//! `check --base` with a claimed file that is absent, so that the whole history must be read.

use std::fmt::Write;

use crate::harness::{Bench, Comparison, Tree};

const COMMITS: usize = 10_000;
const FILES: usize = 3_000;
const FILES_A_COMMIT: usize = 3;

pub fn run(bench: &mut Bench) {
    let tree = Tree::new();
    tree.write("history", history());
    let script = "git init -q -b main && git fast-import --quiet < history && rm history && git reset -q --hard";
    assert!(tree.shell(script).status().unwrap().success());
    tree.write(
        ".planning/phases/01-store/01-01-SUMMARY.md",
        "---\nkey-files:\n  created:\n    - src/ghost.rs\n---\n",
    );
    let report = tree.report("check --base HEAD");
    assert!(
        report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["file"] == "src/ghost.rs")
    );
    bench.compare(Comparison {
        name: &format!("`check --base`, a claimed file missing from {COMMITS} commits"),
        ours: tree.plan_doctor("check --base HEAD"),
        baseline_name: "`git log --all --name-only`",
        baseline: tree.shell("git log --all --no-renames --format= --name-only -z"),
        max_ratio: Some(1.5),
        max_mib: None,
    });
}

/// Returns the input of `git fast-import`.
fn history() -> String {
    let mut stream = String::new();
    for commit in 0..COMMITS {
        let committer = format!("bench <bench@example.invalid> {} +0000", 1_700_000_000 + commit);
        writeln!(stream, "commit refs/heads/main\ncommitter {committer}\ndata 4\nwork").unwrap();
        for change in 0..FILES_A_COMMIT {
            let file = (commit * FILES_A_COMMIT + change) % FILES;
            writeln!(
                stream,
                "M 644 inline src/m{}/part_{file}.rs\ndata 8\n{commit:08}",
                file % 50
            )
            .unwrap();
        }
    }
    stream
}
