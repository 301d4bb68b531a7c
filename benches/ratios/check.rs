//! `check`: discovery in a large repository, and growth with the number of projects.

use crate::harness::{Bench, Comparison, Tree};

pub fn run(bench: &mut Bench) {
    for directories in [10_000, 100_000] {
        discovery(bench, directories);
    }
    for projects in [1_000, 10_000] {
        growth(bench, projects);
    }
}

fn discovery(bench: &mut Bench, directories: usize) {
    let tree = Tree::new();
    for file in 0..directories * 10 {
        let directory = file / 10;
        tree.write(&format!("src/m{}/d{directory}/f{file}.rs", directory / 100), "");
    }
    write_project(&tree, "src/m0", 4, 2);
    assert_eq!(tree.report("check")["targets"].as_array().unwrap().len(), 1);
    bench.compare(Comparison {
        name: &format!("`check`, {} other files in {directories} directories", directories * 10),
        ours: tree.plan_doctor("check"),
        baseline_name: "`find . -type d`",
        baseline: tree.shell("find . -type d"),
        max_ratio: Some(1.0),
        max_mib: None,
    });
}

fn growth(bench: &mut Bench, projects: usize) {
    let tree = Tree::new();
    for project in 0..projects {
        write_project(&tree, &format!("tenth{}/p{project}", project % 10), 4, 2);
    }
    assert_eq!(tree.report("check")["targets"].as_array().unwrap().len(), projects);
    bench.compare(Comparison {
        name: &format!("`check`, {projects} projects of 19 files"),
        ours: tree.plan_doctor("check"),
        baseline_name: "a tenth of them",
        baseline: tree.plan_doctor("check tenth0"),
        max_ratio: Some(12.0),
        max_mib: Some(256.0),
    });
    assert_eq!(tree.report("status")["items"].as_array().unwrap().len(), projects * 4);
    bench.compare(Comparison {
        name: &format!("`status`, {projects} projects of 19 files"),
        ours: tree.plan_doctor("status"),
        baseline_name: "`check`",
        baseline: tree.plan_doctor("check"),
        max_ratio: Some(1.2),
        max_mib: Some(256.0),
    });
}

/// Writes a GSD project whose last phase has run, while its roadmap and state lag behind.
pub fn write_project(tree: &Tree, directory: &str, phases: usize, plans_each: usize) {
    let body = "Build the part, test it, and note what was decided on the way.\n".repeat(30);
    let mut roadmap = "# Roadmap\n\n## Phases\n\n".to_owned();
    for phase in 1..=phases {
        let tick = if phase < phases { 'x' } else { ' ' };
        roadmap += &format!("- [{tick}] **Phase {phase}: Part {phase}** - a goal\n");
        for plan in 1..=plans_each {
            let stem = format!("{directory}/.planning/phases/{phase:02}-part-{phase}/{phase:02}-{plan:02}");
            tree.write(
                &format!("{stem}-PLAN.md"),
                format!("---\nphase: {phase}\nplan: {plan}\nwave: 1\n---\n{body}"),
            );
            tree.write(
                &format!("{stem}-SUMMARY.md"),
                format!("---\nphase: {phase}\nplan: {plan}\n---\n{body}"),
            );
        }
    }
    tree.write(&format!("{directory}/.planning/ROADMAP.md"), roadmap);
    tree.write(&format!("{directory}/.planning/PROJECT.md"), "# Project\n");
    tree.write(
        &format!("{directory}/.planning/STATE.md"),
        format!("## Current Position\n\nPhase: {phases}\nStatus: Ready to plan\n"),
    );
}
