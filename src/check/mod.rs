//! Runs the read-only side of every workflow that a repository holds.

mod audit;
mod discover;
mod numbers;

pub use audit::{Audit, Auditor, TARGET_FAILED};
pub use discover::{Target, Workflow, starting_point, targets};
pub use numbers::{Base, NUMBER_TAKEN_ON_BASE};
