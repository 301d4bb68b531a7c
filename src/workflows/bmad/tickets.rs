//! Recognises version 7's tree of `tickets.toml` files, and reports that it is not read.

use std::ffi::OsStr;
use std::path::Path;

use super::search::ancestors_in_project;
use crate::disk::Files;
use crate::report::{Finding, Location, Rule, Severity};

/// Each directory of the tree has a file of this name.
pub const FILE_NAME: &str = "tickets.toml";

pub static TICKETS_NOT_READ: Rule = Rule {
    id: "tickets_not_read",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "The project keeps its stories in BMAD 7's tree of tickets, which plan-doctor does not read.",
    why: "Version 7 has a tree of tickets.toml files in place of the tracker, so none of its stories was checked. The \
          copies of the old tracker that its migration leaves in an archive or a backup are not checked either.",
    bad: "_bmad-output/initiative-shop/tickets.toml",
    good: "_bmad-output/implementation-artifacts/sprint-status.yaml",
};

/// Whether the file is BMAD's, and the highest of its tree. Other programs use the name too.
pub fn is_top_of_tree(files: &dyn Files, path: &Path, project_root: &Path) -> bool {
    let directories = ancestors_in_project(path.parent().unwrap_or(path), project_root);
    let mut higher_directories = directories.iter().skip(1);
    if higher_directories.any(|directory| files.is_file(&directory.join(FILE_NAME))) {
        return false;
    }
    for directory in directories {
        let name = directory.file_name().and_then(OsStr::to_str).unwrap_or_default();
        if name == "_bmad-output" || name.starts_with("initiative-") {
            return true;
        }
    }
    let source = files.source(path);
    source.is_ok_and(|source| source.text().contains("[[epic]]"))
}

/// Tells the user that the tree whose top is at `path` was not checked.
pub fn not_read(path: &Path) -> Finding {
    let message = "BMAD 7's tree of tickets is not read, so none of its stories was checked";
    let advice = "check its statuses with BMAD itself";
    Finding::new(&TICKETS_NOT_READ, Location::path(path), message, advice)
}
