//! Input that a repair will not touch, and why.

use std::fmt::Display;
use std::path::Path;

use crate::repair::RepairError;
use crate::repair::journal::Clash;
use crate::report::Failure;
use crate::text::markdown::{Markdown, conflict_line};
use crate::workflows::planning::model::{PlanningTree, details_blocks};

/// A path as messages and journals give it: relative to `.planning/`, with `/`.
pub fn within(home: &Path, path: &Path) -> String {
    let parts: Vec<_> = path
        .strip_prefix(home)
        .unwrap_or(path)
        .iter()
        .map(|part| part.to_string_lossy())
        .collect();
    parts.join("/")
}

pub fn unsafe_input(name: &str, cause: impl Display) -> Failure {
    Failure::new("unsafe_input", format!("cannot repair {name}: {cause}"))
}

/// Only a person can tell which phase is which.
pub fn ambiguous(problem: String, advice: &str, paths: Vec<String>) -> Failure {
    Failure::new(
        "ambiguous_phase",
        format!("{problem}; {advice}, then run the command again"),
    )
    .with("paths", paths)
}

pub fn of_repair(home: &Path, error: &RepairError) -> Failure {
    unsafe_input(&within(home, &error.path), &error.cause)
}

pub fn of_clash(home: &Path, clash: Clash) -> Failure {
    match clash {
        Clash::Differ(one, other) => {
            let (one, other) = (within(home, &one), within(home, &other));
            let problem = format!("cannot merge the halves of one phase: {one} and {other} differ");
            ambiguous(problem, "keep one, or rename one", vec![one, other])
        }
        Clash::Unreadable(path, error) => unsafe_input(&within(home, &path), format!("it cannot be read: {error}")),
    }
}

/// Refuses when a file of the tree's top level is there and could not be read.
pub fn require_readable(tree: &PlanningTree, name: &str) -> Result<(), Failure> {
    let path = tree
        .listing
        .find(name, tree.profile.mode.case())
        .map(|entry| &entry.path);
    match tree.unreadable.iter().find(|unreadable| Some(&unreadable.path) == path) {
        Some(unreadable) => Err(unsafe_input(name, &unreadable.cause)),
        None => Ok(()),
    }
}

/// Refuses when the roadmap's blocks cannot be told apart, or when it or STATE.md says two things at once.
pub fn require_sound(tree: &PlanningTree, roadmap: &Markdown) -> Result<(), Failure> {
    let in_state = tree.state.as_ref().and_then(|state| conflict_line(&state.source));
    if let Some((name, line)) = roadmap
        .conflict_line()
        .map(|line| ("ROADMAP.md", line))
        .or(in_state.map(|line| ("STATE.md", line)))
    {
        return Err(Failure::new(
            "unsafe_input",
            format!("{name} has a merge conflict at line {line}; resolve it first"),
        ));
    }
    let open_details = || {
        details_blocks(roadmap)
            .into_iter()
            .find(|details| details.last_line.is_none())
    };
    let (what, line) = match roadmap.unclosed() {
        Some(unclosed) => (unclosed.name(), unclosed.line()),
        None => match open_details() {
            Some(details) => ("<details>", details.first_line),
            None => return Ok(()),
        },
    };
    Err(Failure::new(
        "unsafe_input",
        format!("the {what} at line {line} of ROADMAP.md is never closed; close it first"),
    ))
}
