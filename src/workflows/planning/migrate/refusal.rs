//! This module finds input that a repair will not touch, and words the refusal.

use std::fmt::Display;
use std::path::Path;

use crate::disk::relative_to;
use crate::repair::RepairError;
use crate::repair::journal::Clash;
use crate::report::Failure;
use crate::text::markdown::{Markdown, conflict_line};
use crate::workflows::planning::model::{PlanningTree, details_blocks};

/// A journal is JSON, so it can name only what has a name in Unicode.
pub fn name_for_journal(home: &Path, path: &Path) -> Result<String, Failure> {
    let name = relative_to(home, path);
    match path.strip_prefix(home).unwrap_or(path).to_str() {
        Some(_) => Ok(name),
        None => Err(unsafe_input(&name, "its name is not UTF-8; rename it first")),
    }
}

pub fn symbolic_link(name: &str) -> Failure {
    unsafe_input(name, "it is a symbolic link; replace it with what it points to")
}

pub fn unsafe_input(name: &str, cause: impl Display) -> Failure {
    Failure::new("unsafe_input", format!("cannot repair {name}: {cause}"))
}

/// Only a person can tell which phase is which.
pub fn ambiguous(problem: String, advice: &str, paths: Vec<String>) -> Failure {
    let message = format!("{problem}; {advice}, then run the command again");
    Failure::new("ambiguous_phase", message).with("paths", paths)
}

pub fn from_repair_error(home: &Path, error: &RepairError) -> Failure {
    unsafe_input(&relative_to(home, &error.path), &error.cause)
}

pub fn from_clash(home: &Path, clash: Clash) -> Failure {
    match clash {
        Clash::Differ(one, other) => {
            let one = relative_to(home, &one);
            let other = relative_to(home, &other);
            let problem = format!("cannot merge the halves of one phase: {one} and {other} differ");
            ambiguous(problem, "keep one, or rename one", vec![one, other])
        }
        Clash::Unreadable(path, error) => {
            unsafe_input(&relative_to(home, &path), format!("it cannot be read: {error}"))
        }
    }
}

/// Refuses when a file of the tree's top level is there and could not be read.
pub fn require_readable(tree: &PlanningTree, name: &str) -> Result<(), Failure> {
    if let Some(entry) = tree.listing.find(name, tree.profile.mode.case())
        && let Some(unreadable) = tree.unreadable.iter().find(|other| other.path == entry.path)
    {
        return Err(unsafe_input(name, &unreadable.cause));
    }
    Ok(())
}

/// Refuses when the roadmap's blocks cannot be told apart, or when it or STATE.md has a merge conflict.
pub fn require_well_formed(tree: &PlanningTree, roadmap: &Markdown) -> Result<(), Failure> {
    let conflict = |name: &str, line: usize| format!("{name} has a merge conflict at line {line}; resolve it first");
    let never_closed =
        |what: &str, line: usize| format!("the {what} at line {line} of ROADMAP.md is never closed; close it first");
    let message = if let Some(line) = roadmap.conflict_line() {
        conflict("ROADMAP.md", line)
    } else if let Some(line) = tree.state.as_ref().and_then(|state| conflict_line(&state.source)) {
        conflict("STATE.md", line)
    } else if let Some(unclosed) = roadmap.unclosed() {
        never_closed(unclosed.name(), unclosed.line())
    } else if let Some(open) = details_blocks(roadmap).iter().find(|block| block.last_line.is_none()) {
        never_closed("<details>", open.first_line)
    } else {
        return Ok(());
    };
    Err(Failure::new("unsafe_input", message))
}
