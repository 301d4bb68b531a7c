//! A Kata project may need two repairs: the roadmap's format, then the phase numbers.
//!
//! Each is first a [`MigrationStep`], computed from the model. A [`StepWriter`] journals, applies and commits it.

mod format;
mod migration;
mod milestones;
mod phases;
mod proposal;
mod refusal;
mod repository;
mod step;
pub mod summary;
mod writer;

use crate::report::Rule;

pub use migration::{Migration, StepStatus};
pub use proposal::{StepProposal, repairable_findings};
pub use step::{MigrationStep, StepKind};
pub use writer::StepWriter;

pub static RULES: &[&Rule] = &[&phases::PHASE_DIR_UNMATCHED];
