//! `health` on a generated project, against reading every one of its files.

use crate::harness::{Bench, Comparison, Tree};

const USUAL_PHASES: usize = 40;
const PLANS_PER_PHASE: usize = 4;
/// The newest phases are planned and have not run.
const OPEN_PHASES: usize = 3;
/// This makes a body of 15 KB, as in real projects.
const BODY_LINES: usize = 180;

pub fn run(bench: &mut Bench) {
    // The last has bodies ten times the size, and must take no more memory.
    for (phases, body_lines, max_ratio) in [
        (USUAL_PHASES, BODY_LINES, 1.5),
        (10 * USUAL_PHASES, BODY_LINES, 0.6),
        (10 * USUAL_PHASES, 10 * BODY_LINES, 1.5),
    ] {
        let tree = Tree::new();
        write_project(&tree, phases, body_lines);
        let report = tree.report("health");
        assert_eq!(report["roadmap_phases"].as_array().unwrap().len(), phases);
        let rules: Vec<_> = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(|finding| &finding["rule"])
            .collect();
        assert_eq!(
            rules,
            ["wave_order"],
            "the fault in the last plan is found, and nothing else"
        );
        bench.compare(Comparison {
            name: &format!(
                "health, {phases} phases of {PLANS_PER_PHASE} plans, bodies of {} KB",
                prose(body_lines).len() / 1000
            ),
            ours: tree.plan_doctor("health"),
            baseline_name: "cat",
            baseline: tree.shell("find .planning -type f -print0 | xargs -0 cat"),
            max_ratio: Some(max_ratio),
            max_mib: Some(24.0),
        });
    }
}

/// Writes a GSD project whose one fault is in the wave of its very last plan.
fn write_project(tree: &Tree, phases: usize, body_lines: usize) {
    let body = prose(body_lines);
    let write = |path: &str, text: String| tree.write(&format!(".planning/{path}"), text);
    let done = phases.saturating_sub(OPEN_PHASES);
    write("PROJECT.md", prose(40));
    write(
        "config.json",
        r#"{"granularity": "standard", "model_profile": "balanced"}"#.to_owned(),
    );
    write("ROADMAP.md", roadmap(phases, done));
    let position = format!(
        "Phase: {} of {phases}\nPlan: 1 of {PLANS_PER_PHASE}\nStatus: Ready to execute",
        done + 1
    );
    write(
        "STATE.md",
        format!(
            "---\ngsd_state_version: 1.0\n---\n## Current Position\n\n{position}\n\n## Notes\n\n{}",
            prose(60)
        ),
    );
    for phase in 1..=phases {
        for plan in 1..=PLANS_PER_PHASE {
            let stem = format!("phases/{phase:02}-feature-{phase}/{phase:02}-{plan:02}");
            let wave = if (phase, plan) == (phases, PLANS_PER_PHASE) {
                1
            } else {
                plan
            };
            write(&format!("{stem}-PLAN.md"), plan_frontmatter(phase, plan, wave) + &body);
            if phase <= done {
                write(&format!("{stem}-SUMMARY.md"), summary_frontmatter(plan) + &body);
            }
        }
    }
}

fn roadmap(phases: usize, done: usize) -> String {
    let mut items = String::new();
    let mut details = String::new();
    let mut rows = String::new();
    for phase in 1..=phases {
        let (tick, run, status) = if phase <= done {
            ('x', PLANS_PER_PHASE, "Complete")
        } else {
            (' ', 0, "Planned")
        };
        items += &format!("- [{tick}] **Phase {phase}: Feature {phase}** - one more thing to do\n");
        details += &format!(
            "### Phase {phase}: Feature {phase}\n**Depends on**: Phase {}\n{}\n",
            phase - 1,
            prose(4)
        );
        rows += &format!("| {phase}. Feature {phase} | {run}/{PLANS_PER_PHASE} | {status} |\n");
    }
    format!(
        "## Phases\n\n{items}\n## Phase Details\n\n{details}## Progress\n\n| Phase | Plans | Status |\n|---|---|---|\n{rows}"
    )
}

fn plan_frontmatter(phase: usize, plan: usize, wave: usize) -> String {
    let after = if plan == 1 {
        String::new()
    } else {
        format!("{phase:02}-{:02}", plan - 1)
    };
    let truths = "    - \"An entry survives a restart\"\n".repeat(20);
    format!("---\nplan: {plan:02}\nwave: {wave}\ndepends_on: [{after}]\nmust_haves:\n  truths:\n{truths}---\n")
}

fn summary_frontmatter(plan: usize) -> String {
    let decisions = "  - Keep each entry in one row\n".repeat(22);
    format!("---\nplan: {plan:02}\nstatus: complete\nkey-decisions:\n{decisions}---\n")
}

fn prose(lines: usize) -> String {
    "Read each statement, match its entries to the ledger, and report what is left over.\n".repeat(lines)
}
