//! `migrate --dry-run` on a generated Kata project that needs both repairs, against `health` on the same.

use crate::harness::{Bench, Comparison, Tree};

const USUAL_MILESTONES: usize = 5;
const PHASES_PER_MILESTONE: usize = 8;
const PLANS_PER_PHASE: usize = 4;

pub fn run(bench: &mut Bench) {
    for (milestones, max_mib) in [(USUAL_MILESTONES, 32.0), (10 * USUAL_MILESTONES, 64.0)] {
        let tree = Tree::new();
        let phases = milestones * PHASES_PER_MILESTONE;
        write_project(&tree, milestones);
        let report = tree.report("migrate --dry-run");
        assert_eq!([&report["roadmap"], &report["phases"]], ["old", "collisions"]);
        let renames = report["renames"].as_array().unwrap();
        assert_eq!(
            renames.len(),
            phases - PHASES_PER_MILESTONE,
            "all but the first milestone moves"
        );
        let last_dependency = format!("+depends_on: [{phases}-{:02}]", PLANS_PER_PHASE - 1);
        assert!(
            report["diff"].as_str().unwrap().contains(&last_dependency),
            "the last plan is rewritten"
        );
        bench.compare(Comparison {
            name: &format!("migrate --dry-run, {phases} phases of {PLANS_PER_PHASE} plans"),
            ours: tree.plan_doctor("migrate --dry-run"),
            baseline_name: "health",
            baseline: tree.plan_doctor("health"),
            max_ratio: Some(3.0),
            max_mib: Some(max_mib),
        });
    }
}

/// Writes an old roadmap in which every milestone counts its phases from 1. Only the last has yet to run.
fn write_project(tree: &Tree, milestones: usize) {
    let write = |path: &str, text: String| tree.write(&format!(".planning/{path}"), text);
    let mut items = String::new();
    let mut details = String::new();
    for milestone in 1..=milestones {
        let is_done = milestone < milestones;
        let (tick, folder) = if is_done { ('x', "completed") } else { (' ', "pending") };
        items += &format!("\n### v{milestone}.0 Release\n\n");
        for phase in 1..=PHASES_PER_MILESTONE {
            let title = format!("Phase {phase}: Part {phase} of {milestone}");
            let name = format!("{phase:02}-part-{phase}-of-{milestone}");
            items += &format!("- [{tick}] {title}\n");
            details += &format!("### {title}\n{}\n", prose(4));
            for plan in 1..=PLANS_PER_PHASE {
                let stem = format!("phases/{folder}/{name}/{phase:02}-{plan:02}");
                let after = if plan == 1 {
                    String::new()
                } else {
                    format!("{phase:02}-{:02}", plan - 1)
                };
                let frontmatter =
                    format!("---\nphase: {name}\nplan: {plan:02}\nwave: {plan}\ndepends_on: [{after}]\n---\n");
                write(
                    &format!("{stem}-PLAN.md"),
                    format!("{frontmatter}{}Write .planning/{stem}-SUMMARY.md\n", prose(100)),
                );
                if is_done {
                    write(&format!("{stem}-SUMMARY.md"), prose(50));
                }
            }
        }
    }
    write("PROJECT.md", prose(40));
    write(
        "ROADMAP.md",
        format!("# Roadmap\n\n## Phases\n{items}\n## Phase Details\n\n{details}"),
    );
    write(
        "STATE.md",
        format!("## Current Position\n\nPhase: 1 of {PHASES_PER_MILESTONE}\nStatus: Ready to execute\n"),
    );
}

fn prose(lines: usize) -> String {
    "Read each statement, match its entries to the ledger, and report what is left over.\n".repeat(lines)
}
