//! `review` against the time that its reviewers take, and with reviewers that misbehave.

use serde_json::json;

use crate::harness::{Bench, Comparison, Tree};

const MAX_MIB: Option<f64> = Some(128.0);
const REVIEWERS: [&str; 6] = [
    "architecture",
    "code-quality",
    "patterns",
    "performance",
    "data-integrity",
    "elegance",
];

pub fn run(bench: &mut Bench) {
    sleeping(bench);
    unread_prompt(bench);
    endless(bench, "six reviewers that print without end", "yes");
    endless(
        bench,
        "six reviewers that repeat a finding without end",
        "yes \"$(cat finding.md)\"",
    );
    for findings in [10, 100] {
        saved(bench, findings);
    }
}

/// Writes an active session whose spec has about 240 bytes a phase.
fn session(phases: usize) -> Tree {
    let task = json!({"id": "t1", "description": "Store each loan. ".repeat(10)});
    let phases: Vec<_> = (1..=phases)
        .map(|number| json!({"id": format!("phase-{number}"), "goal": "Lend tools", "tasks": [task]}))
        .collect();
    let tree = Tree::new();
    tree.write(
        ".flywheel/plugin/active.json",
        r#"{"schema_version": 1, "session_id": "loans"}"#,
    );
    tree.write(
        ".flywheel/plugin/sessions/loans/spec.json",
        json!({"schema_version": 1, "phases": phases}).to_string(),
    );
    tree.write("finding.md", finding(0));
    tree
}

fn finding(number: usize) -> String {
    format!(
        "**Finding:** Loan {number} is lost\n**Severity:** P2\n**Location:** phase-{}/t1\n\
         **Failure:** Race Condition. Two requests write loan {number} at once.\n**Fix:** Lock row {number}.\n\n",
        number + 1
    )
}

fn sleeping(bench: &mut Bench) {
    let tree = session(5);
    let arguments = "review --reviewer-cmd 'sleep 2; cat finding.md' --no-judge";
    assert_eq!(tree.report(arguments)["total"], 6);
    bench.compare(Comparison {
        name: "review: six reviewers that sleep 2 s",
        ours: tree.plan_doctor(arguments),
        baseline_name: "sleep 2",
        baseline: tree.shell("sleep 2"),
        max_ratio: Some(1.25),
        max_mib: MAX_MIB,
    });
}

fn unread_prompt(bench: &mut Bench) {
    let tree = session(4400);
    let arguments = "review --reviewer-cmd 'sleep 0.2; cat finding.md' --no-judge";
    assert!(
        tree.root()
            .join(".flywheel/plugin/sessions/loans/spec.json")
            .metadata()
            .unwrap()
            .len()
            > 1_000_000
    );
    assert_eq!(tree.report(arguments)["total"], 6);
    bench.compare(Comparison {
        name: "review: a 1 MB plan that no reviewer reads",
        ours: tree.plan_doctor(arguments),
        baseline_name: "sleep 0.2",
        baseline: tree.shell("sleep 0.2"),
        max_ratio: None,
        max_mib: MAX_MIB,
    });
}

fn endless(bench: &mut Bench, name: &str, reviewer: &str) {
    let tree = session(5);
    let arguments = format!("review --reviewer-cmd '{reviewer}' --no-judge");
    assert_eq!(tree.report(&arguments)["reviewers_failed"], 6);
    bench.compare(Comparison {
        name: &format!("review: {name}"),
        ours: tree.plan_doctor(&arguments),
        baseline_name: "reading 48 MiB of it",
        baseline: tree.shell(&format!("{reviewer} | head -c 50331648")),
        max_ratio: None,
        max_mib: MAX_MIB,
    });
}

fn saved(bench: &mut Bench, findings: usize) {
    let tree = session(findings);
    let arguments = "review --from in";
    for reviewer in REVIEWERS {
        tree.write(
            &format!("in/reviewer-{reviewer}.md"),
            (0..findings).map(finding).collect::<String>(),
        );
    }
    let report = tree.report(arguments);
    assert_eq!(report["total"], findings * 6);
    assert_eq!(report["groups"], findings);
    bench.compare(Comparison {
        name: &format!("review: {} saved findings", findings * 6),
        ours: tree.plan_doctor(arguments),
        baseline_name: "cat",
        baseline: tree.shell("cat in/*"),
        max_ratio: None,
        max_mib: MAX_MIB,
    });
}
