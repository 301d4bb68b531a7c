//! A step is one repair, computed and ready to be journalled.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::refusal;
use crate::disk::{relative_to, write};
use crate::policy::Policy;
use crate::repair::journal::{Changes, InvalidJournal, MergedContents, Write};
use crate::repair::{Repair, Rewrite};
use crate::report::{Failure, Finding};

/// Which of the two repairs of a migration is meant. Journals store these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    Roadmap,
    Phases,
}

impl StepKind {
    pub fn commit_message(self) -> &'static str {
        match self {
            Self::Roadmap => "docs: migrate ROADMAP.md to current format",
            Self::Phases => "chore: migrate phase directories to globally sequential numbering",
        }
    }
}

/// One repair of a migration, with nothing written yet.
#[derive(Debug)]
pub struct MigrationStep {
    pub kind: StepKind,
    pub changes: Changes,
    /// These are the writes of `changes`, at the paths that the files have now.
    pub rewrites: Repair,
    /// The user should see these before agreeing.
    pub warnings: Vec<Finding>,
}

impl MigrationStep {
    /// `changes` holds the moves, and gains the writes here.
    pub(super) fn new(
        kind: StepKind,
        home: &Path,
        mut changes: Changes,
        rewrites: Vec<Rewrite>,
    ) -> Result<Self, Failure> {
        let mut repair = Repair::default();
        changes.writes = journal_writes(home, &changes, &rewrites)?;
        for rewrite in rewrites {
            repair.add(rewrite);
        }
        changes.confine(home).map_err(|invalid| match invalid {
            InvalidJournal::Link(path) => refusal::symbolic_link(&path),
            other => Failure::new("unsafe_input", other.to_string()),
        })?;
        Ok(Self {
            kind,
            changes,
            rewrites: repair,
            warnings: Vec::new(),
        })
    }

    /// Refuses if anything that it writes or moves is excluded. Leaving that out would break the references.
    pub fn require_included(&self, home: &Path, policy: &Policy) -> Result<(), Failure> {
        let mut touched: Vec<_> = self.changes.paths().map(|path| home.join(path)).collect();
        let merged = self.changes.merges.iter().map(|merge| &merge.from);
        let moved = self.changes.dirs.iter().map(|directory| &directory.from);
        for directory in merged.chain(moved) {
            let contents = MergedContents::of([home.join(directory).as_path()]);
            let contents = contents.map_err(|clash| refusal::from_clash(home, clash))?;
            touched.extend(contents.iter().map(|(_, entry)| entry.path.clone()));
        }
        match touched.iter().find(|path| policy.excludes(path)) {
            Some(path) => {
                let cause = "the configuration's `exclude` covers it; take it out of that list, or repair it by hand";
                Err(refusal::unsafe_input(&relative_to(home, path), cause))
            }
            None => Ok(()),
        }
    }
}

/// Returns the rewrites as a journal holds them, at the paths that the `moves` lead to.
fn journal_writes(home: &Path, moves: &Changes, rewrites: &[Rewrite]) -> Result<Vec<Write>, Failure> {
    let destination = moves.destinations();
    let mut writes = Vec::new();
    for rewrite in rewrites.iter().filter(|rewrite| rewrite.changes_something()) {
        let name = refusal::name_for_journal(home, &rewrite.path)?;
        if rewrite.path.is_symlink() {
            return Err(refusal::symbolic_link(&name));
        }
        if let Err(error) = write::require_writable(&rewrite.path) {
            return Err(Failure::new("io_error", format!("cannot repair {name}: {error}")));
        }
        let path = relative_to(home, &destination(name.as_ref()));
        writes.push(Write {
            path,
            before: rewrite.text_before().into(),
            after: rewrite.text_after().into(),
        });
    }
    Ok(writes)
}
