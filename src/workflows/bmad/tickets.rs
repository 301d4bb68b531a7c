//! Version 7's tree of `tickets.toml`, which is recognised but not read.

use std::path::Path;

use super::search::up_to_top;
use crate::disk::Files;
use crate::report::{Finding, Location, Rule, Severity};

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
    let directories = up_to_top(path.parent().unwrap_or(path), project_root);
    if directories
        .iter()
        .skip(1)
        .any(|above| files.is_file(&above.join(FILE_NAME)))
    {
        return false;
    }
    let mut names = directories
        .iter()
        .filter_map(|directory| directory.file_name()?.to_str());
    names.any(|name| name == "_bmad-output" || name.starts_with("initiative-"))
        || files
            .source(path)
            .is_ok_and(|source| source.text().contains("[[epic]]"))
}

pub fn not_read(path: &Path) -> Finding {
    let message = "BMAD 7's tree of tickets is not read, so none of its stories was checked";
    Finding::new(
        &TICKETS_NOT_READ,
        Location::path(path),
        message,
        "check its statuses with BMAD itself",
    )
}
