//! The rules that any workflow may give.

use std::fmt::Display;
use std::path::Path;

use super::finding::Finding;
use super::location::Location;
use super::rule::{Rule, Severity};
use crate::disk::file_name;

pub static FILE_UNREADABLE: Rule = Rule {
    id: "file_unreadable",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "A file or directory could not be read.",
    why: "What was not read was not checked, so the run cannot pass. The cause is named: permissions, a broken link, \
          a pipe or device, a file over 16 MiB, or one that is not text. The other files are still checked.",
    bad: "backlog/0007-export.md -> /dev/zero",
    good: "backlog/0007-export.md    (a regular file)",
};

pub static MERGE_CONFLICT_MARKER: Rule = Rule {
    id: "merge_conflict_marker",
    severity: Severity::Error,
    naming_keys: &["file"],
    summary: "A plan file holds an unresolved merge conflict.",
    why: "An agent reads both sides as true. Every plan file that is checked is covered; markers inside fenced code \
          are fine. The other rules read the first side.",
    bad: "  <<<<<<< HEAD\n  Phase: 3 of 5\n  =======\n  Phase: 2 of 5\n  >>>>>>> import",
    good: "Phase: 3 of 5",
};

pub static CHECK_BLOCKED: Rule = Rule {
    id: "check_blocked",
    severity: Severity::Info,
    naming_keys: &["check", "needs"],
    summary: "A check could not run, because a file that it needs is absent or unreadable.",
    why: "A check that did not run must not look like one that passed. It is skipped, and the cause has a finding of \
          its own. In strict mode it fails.",
    bad: ".planning/ROADMAP.md    (no STATE.md, so the two cannot be compared)",
    good: ".planning/ROADMAP.md\n.planning/STATE.md",
};

pub static REQUIREMENT_ID_DUPLICATE: Rule = Rule {
    id: "requirement_id_duplicate",
    severity: Severity::Warning,
    naming_keys: &["id"],
    summary: "One requirement id stands for two requirements.",
    why: "A task that cites the id may mean either, so one of them can go unbuilt. In Spec Kit, a note on the id in \
          another section is fine. In Kiro the id is a heading's number or a criterion's, and a list written \
          `1. 1. 1.` is fine. In OpenSpec it is the title, and even an exact copy counts, since no change can then \
          be archived into that spec.",
    bad: "- **FR-002**: A hold MUST end after ten minutes.\n- **FR-002**: A card MUST be charged once.",
    good: "- **FR-002**: A hold MUST end after ten minutes.\n- **FR-003**: A card MUST be charged once.",
};

impl Finding {
    pub fn unreadable(path: &Path, cause: &impl Display) -> Self {
        let name = path.file_name().unwrap_or(path.as_os_str()).to_string_lossy();
        let message = format!("cannot read {name}: {cause}");
        let advice = "make it readable, then run the command again";
        Self::new(&FILE_UNREADABLE, Location::path(path), message, advice).unchecked()
    }

    /// `location` is the line that opens the conflict.
    pub fn merge_conflict(location: Location) -> Self {
        let name = file_name(&location.path).into_owned();
        let message = format!("{name} has an unresolved merge conflict");
        let advice = "keep the side that is true, and take out the marker lines";
        Self::new(&MERGE_CONFLICT_MARKER, location, message, advice).with("file", name)
    }
}
