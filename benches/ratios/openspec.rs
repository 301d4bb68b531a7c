//! `check` on an OpenSpec project with a thousand specs and as many live changes, whose files are as large as real ones.

use crate::harness::{Bench, Comparison, Tree};

const COUNT: usize = 1_000;
const PROSE: &str =
    "A reader takes a **free book** from `Shelf`, and the desk shows it as lent until it comes back.\n\n";

pub fn run(bench: &mut Bench) {
    let tree = Tree::new();
    tree.write("openspec/config.yaml", "schema: spec-driven\n");
    for number in 1..=COUNT {
        write_spec_and_change(&tree, number, number % 50 == 0);
    }
    assert_eq!(tree.report("check")["findings_count"], COUNT / 50);
    bench.compare(Comparison {
        name: &format!("`check`, {COUNT} OpenSpec specs and changes"),
        ours: tree.plan_doctor("check"),
        baseline_name: "`cat` of the files",
        baseline: tree.shell("find openspec -type f -exec cat {} +"),
        max_ratio: Some(1.0),
        max_mib: Some(64.0),
    });
}

fn requirement(number: usize) -> String {
    let mut text = format!("### Requirement: Lend the books of shelf {number}\n{}", PROSE.repeat(3));
    for scenario in 1..=3 {
        text += &format!("#### Scenario: Reader {scenario} asks\n- **WHEN** a reader shows a card at the desk\n");
        text += "- **THEN** the book is theirs for three weeks\n\n";
    }
    text
}

fn write_spec_and_change(tree: &Tree, number: usize, has_fault: bool) {
    let requirements: String = (1..=6).map(requirement).collect();
    let spec = format!("# Loans\n\n## Purpose\n{PROSE}## Requirements\n\n{requirements}");
    tree.write(&format!("openspec/specs/loans-{number}/spec.md"), spec);

    let added: String = (7..=11).map(requirement).collect();
    let modified = requirement(if has_fault { 99 } else { 1 });
    let mut tasks = "## 1. Loans\n\n".to_owned();
    for task in 1..=40 {
        tasks += &format!("- [x] 1.{task} Show the books of one shelf in `src/desk/shelf.ts`, with their dates\n");
    }
    let change = format!("openspec/changes/extend-loans-{number}");
    let delta = format!("## ADDED Requirements\n\n{added}## MODIFIED Requirements\n\n{modified}");
    tree.write(&format!("{change}/specs/loans-{number}/spec.md"), delta);
    tree.write(&format!("{change}/.openspec.yaml"), "schema: spec-driven\n");
    tree.write(
        &format!("{change}/proposal.md"),
        format!("## Why\n\n{}", PROSE.repeat(27)),
    );
    tree.write(
        &format!("{change}/design.md"),
        format!("## Context\n\n{}", PROSE.repeat(60)),
    );
    tree.write(&format!("{change}/tasks.md"), tasks);
}
