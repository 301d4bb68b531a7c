//! `check`, and the options that it shares with every command.

mod agent_events;
mod agent_hook;
mod agent_session;
mod agent_snapshots;
mod base_items;
mod base_numbers;
mod base_progress;
mod base_repository;
mod base_vanished;
mod baseline;
mod claims;
mod commits;
mod config;
mod discovery;
mod formats;
mod markdown;

use crate::support::{Run, Sandbox};

const INDEX: &str = "## Open\n\n| ID | Title | Priority | Status |\n|---|---|---|---|\n";

/// Adds a ticket and its row to the board at `board`.
fn add_ticket(sandbox: &Sandbox, board: &str, stem: &str) {
    let index = format!("{board}/STATUS.md");
    let rows = if sandbox.path(&index).exists() {
        sandbox.read(&index)
    } else {
        INDEX.to_owned()
    };
    let (id, title) = stem.split_once('-').unwrap();
    add_unlisted_ticket(sandbox, board, stem);
    sandbox.write(&index, format!("{rows}| [{id}]({stem}.md) | {title} | High | Open |\n"));
}

/// Adds a ticket with no row, which is one `unlisted_ticket`.
fn add_unlisted_ticket(sandbox: &Sandbox, board: &str, stem: &str) {
    if !sandbox.path(&format!("{board}/STATUS.md")).exists() {
        sandbox.write(&format!("{board}/STATUS.md"), INDEX);
    }
    let title = stem.split_once('-').unwrap().1;
    sandbox.write(
        &format!("{board}/{stem}.md"),
        format!("# {title}\n\n**Status:** Open\n**Priority:** High\n"),
    );
}

/// Writes a healthy `.planning` in which each phase has one plan, and the first `done` have their summaries.
fn lay_planning(sandbox: &Sandbox, phases: &[(u32, &str)], done: usize) {
    let _ = std::fs::remove_dir_all(sandbox.path(".planning/phases"));
    let mut roadmap = "# Roadmap\n\n## Phases\n\n".to_owned();
    for (index, (number, name)) in phases.iter().enumerate() {
        roadmap += &format!(
            "- [{}] **Phase {number}: {name}**\n",
            if index < done { 'x' } else { ' ' }
        );
        let stem = format!(".planning/phases/{number:02}-{name}/{number:02}-01");
        sandbox.write(&format!("{stem}-PLAN.md"), "---\nwave: 1\n---\n");
        if index < done {
            sandbox.write(&format!("{stem}-SUMMARY.md"), "Done.\n");
        }
    }
    let position = phases
        .get(done)
        .map_or("Status: Milestone complete".to_owned(), |(number, _)| {
            format!("Phase: {number}\nStatus: Ready to execute")
        });
    sandbox
        .write(".planning/ROADMAP.md", roadmap)
        .write(".planning/PROJECT.md", "# Project\n");
    sandbox.write(
        ".planning/STATE.md",
        format!("# State\n\n## Current Position\n\n{position}\n"),
    );
}

fn edit_roadmap(sandbox: &Sandbox, from: &str, to: &str) {
    sandbox.write(
        ".planning/ROADMAP.md",
        sandbox.read(".planning/ROADMAP.md").replace(from, to),
    );
}

fn remove(sandbox: &Sandbox, path: &str) {
    let path = sandbox.path(path);
    if path.is_dir() {
        std::fs::remove_dir_all(path)
    } else {
        std::fs::remove_file(path)
    }
    .unwrap();
}

/// Commits the files as the merge base, then `on_main` on main, then `on_branch` on a branch from the merge base.
pub fn diverge(sandbox: &Sandbox, on_main: impl Fn(), on_branch: impl Fn()) {
    sandbox.commit("fork").git("branch feature");
    on_main();
    sandbox.commit("main moves on").git("checkout -q feature");
    on_branch();
    sandbox.commit("the branch");
}

pub fn target_paths(run: &Run) -> Vec<String> {
    let targets = run.report()["targets"]
        .as_array()
        .unwrap_or_else(|| panic!("{run:?}"))
        .clone();
    targets
        .iter()
        .map(|target| target["path"].as_str().unwrap().to_owned())
        .collect()
}
