//! A migration records what a run did, and what it left undone.

use super::step::StepKind;
use crate::repair::journal::Changes;
use crate::report::{Failure, Finding};

/// What came of one of the two repairs.
#[derive(Clone, Debug, Default)]
pub enum StepStatus {
    /// There is nothing to repair.
    NotNeeded,
    Migrated,
    /// There is a repair, which was not made.
    Needed,
    NotFound,
    #[default]
    Skipped,
    Failed(Failure),
}

/// The outcome of one run of `migrate`.
#[derive(Debug, Default)]
pub struct Migration {
    pub roadmap: StepStatus,
    pub phases: StepStatus,
    /// Some file other than the journal was touched.
    pub changed: bool,
    pub resumed: bool,
    /// These two hold what the phase repair made, and what it only proposed.
    pub made: Changes,
    pub proposed: Changes,
    /// This is the diff of what was only proposed.
    pub diff: String,
    pub commits: Vec<String>,
    /// These say what was left out of the commits against the user's expectation, and why.
    pub not_committed: Vec<String>,
    pub warnings: Vec<Finding>,
    /// They are in the order in which they arose.
    pub errors: Vec<Failure>,
}

impl Migration {
    /// A repair that a resumed journal has made stays `Migrated`, though the run then finds nothing to do.
    pub fn set_status(&mut self, kind: StepKind, status: StepStatus) {
        let old_status = match kind {
            StepKind::Roadmap => &mut self.roadmap,
            StepKind::Phases => &mut self.phases,
        };
        match (&old_status, &status) {
            (StepStatus::Migrated, StepStatus::NotNeeded | StepStatus::Skipped) => return,
            (_, StepStatus::Failed(failure)) => self.errors.push(failure.clone()),
            _ => {}
        }
        *old_status = status;
    }

    pub fn has_migrated(&self) -> bool {
        matches!(self.roadmap, StepStatus::Migrated) || matches!(self.phases, StepStatus::Migrated)
    }

    pub fn has_unmade_repair(&self) -> bool {
        matches!(self.roadmap, StepStatus::Needed) || matches!(self.phases, StepStatus::Needed)
    }
}
