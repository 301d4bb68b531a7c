//! `check` on Spec Kit and Kiro projects with thousands of features, whose files are as large as real ones.

use crate::harness::{Bench, Comparison, Tree};

const FEATURES: usize = 1_000;
const PROSE: &str =
    "A guest picks a **free seat** in `SeatMap`, and the hall shows it as held until they have paid.\n\n";
const FENCE: &str = "```ts\ninterface Seat {\n  row: number;\n  heldUntil?: Date;\n}\n```\n\n";

/// Writes one feature below a project, with a fault if asked.
type WriteFeature = fn(&Tree, &str, usize, bool);

pub fn run(bench: &mut Bench) {
    for (title, write) in [("Spec Kit", write_spec_kit as WriteFeature), ("Kiro", write_kiro)] {
        let tree = Tree::new();
        for (project, features) in [("small", FEATURES), ("large", FEATURES * 10)] {
            for number in 1..=features {
                write(&tree, project, number, number % 50 == 0);
            }
            assert_eq!(
                tree.report(&format!("check {project}"))["findings_count"],
                features / 50
            );
        }
        bench.compare(Comparison {
            name: &format!("`check`, {FEATURES} {title} features"),
            ours: tree.plan_doctor("check small"),
            baseline_name: "`cat` of the files",
            baseline: tree.shell("find small -type f -exec cat {} +"),
            max_ratio: Some(0.8),
            max_mib: Some(64.0),
        });
        bench.compare(Comparison {
            name: &format!("`check`, {} {title} features", FEATURES * 10),
            ours: tree.plan_doctor("check large"),
            baseline_name: "a tenth as many",
            baseline: tree.plan_doctor("check small"),
            max_ratio: Some(12.0),
            max_mib: None,
        });
    }
}

fn write_spec_kit(tree: &Tree, project: &str, number: usize, has_fault: bool) {
    let mut spec = "# Feature Specification: Seats\n\n".to_owned();
    let mut requirements = String::new();
    let mut tasks = "# Tasks: Seats\n\n".to_owned();
    for story in 1..=4 {
        spec += &format!(
            "### User Story {story} - Pick a seat (Priority: P{story})\n\n{}",
            PROSE.repeat(20)
        );
        tasks += &format!("## Phase {story}: User Story {story}\n\n{}", PROSE.repeat(12));
        for id in story * 10..story * 10 + 10 {
            requirements += &format!("- **FR-{id:03}**: A guest MUST see which seats are free.\n");
            tasks +=
                &format!("- [x] T{id:03} [P] [US{story}] Draw a part of the hall in `src/hall/part.ts` (FR-{id:03})\n");
        }
        tasks += &format!("\n{FENCE}");
    }
    if has_fault {
        tasks += "- [ ] T010 Take the card\n";
    }
    let feature = format!("{project}/specs/{number:05}-seats");
    tree.write(
        &format!("{feature}/spec.md"),
        format!("{spec}## Requirements\n\n{requirements}"),
    );
    tree.write(
        &format!("{feature}/plan.md"),
        format!("# Implementation Plan: Seats\n\n{}{FENCE}", PROSE.repeat(50)),
    );
    tree.write(&format!("{feature}/tasks.md"), tasks);
}

fn write_kiro(tree: &Tree, project: &str, number: usize, has_fault: bool) {
    let mut requirements = "# Requirements\n\n".to_owned();
    let mut design = "# Design\n\n".to_owned();
    let mut tasks = "# Tasks\n\n".to_owned();
    for part in 1..=8 {
        requirements += &format!("\n### Requirement {part}\n\n{PROSE}#### Acceptance Criteria\n\n");
        design += &format!("### Part {part}\n\n{}{}", PROSE.repeat(10), FENCE.repeat(4));
        design += &format!("**Validates: Requirements {part}.1, {part}.2**\n\n");
        tasks += &format!("- [x] {part}. Draw a part of the hall\n");
        for step in 1..=5 {
            requirements +=
                &format!("{step}. WHEN a guest picks a free seat THEN the hall SHALL show it as held for them\n");
            tasks +=
                &format!("  - [x] {part}.{step} Draw one row\n    - Create `src/hall/row.ts`, which draws each seat\n");
            tasks += &format!("    - Show a held seat in grey\n    - _Requirements: {part}.{step}, {part}.1_\n");
        }
    }
    if has_fault {
        tasks += "  - [ ] 8.6 Label the rows\n";
    }
    for (name, text) in [("requirements", requirements), ("design", design), ("tasks", tasks)] {
        tree.write(&format!("{project}/.kiro/specs/seats-{number}/{name}.md"), text);
    }
}
