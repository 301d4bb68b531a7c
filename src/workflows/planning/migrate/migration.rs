//! What a run did, and what it left undone.

use super::step::StepKind;
use crate::repair::journal::Changes;
use crate::report::{Failure, Finding};

#[derive(Clone, Debug, Default)]
pub enum Status {
    /// There is nothing to repair.
    Sound,
    Migrated,
    /// There is a repair, which was not made.
    Needed,
    NotFound,
    #[default]
    Skipped,
    Failed(Failure),
}

#[derive(Debug, Default)]
pub struct Migration {
    pub roadmap: Status,
    pub phases: Status,
    /// Whether any file but the journal was touched.
    pub changed: bool,
    pub resumed: bool,
    /// Of the phase repair: what was made, and what was only proposed.
    pub made: Changes,
    pub proposed: Changes,
    /// The diff of what was only proposed.
    pub diff: String,
    pub commits: Vec<String>,
    /// What was left out of them against the user's expectation, and why.
    pub not_committed: Vec<String>,
    pub warnings: Vec<Finding>,
    /// In the order in which they arose.
    pub errors: Vec<Failure>,
}

impl Migration {
    /// A repair that a resumed journal has made stays `Migrated`, though the run then finds nothing to do.
    pub fn settle(&mut self, kind: StepKind, status: Status) {
        if let Status::Failed(failure) = &status {
            self.errors.push(failure.clone());
        }
        let slot = if kind == StepKind::Roadmap {
            &mut self.roadmap
        } else {
            &mut self.phases
        };
        if !matches!((&slot, &status), (Status::Migrated, Status::Sound | Status::Skipped)) {
            *slot = status;
        }
    }

    pub fn has_migrated(&self) -> bool {
        [&self.roadmap, &self.phases]
            .iter()
            .any(|status| matches!(status, Status::Migrated))
    }

    pub fn holds_back(&self) -> bool {
        [&self.roadmap, &self.phases]
            .iter()
            .any(|status| matches!(status, Status::Needed))
    }
}
