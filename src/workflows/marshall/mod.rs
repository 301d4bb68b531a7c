//! plan-marshall's `.plan/`: task files that cite lessons which do not exist, and directories left behind.

mod archive;
mod config;
mod fault;
mod inventory;
mod json_file;
mod layout;
mod lesson_id;
mod plan;
mod plan_id;
pub mod qgate;
mod rules;
mod scan;
mod status;
pub mod summary;
mod task;

use std::path::Path;

use crate::disk::Files;
use crate::report::{Failure, Finding};

pub use layout::Surroundings;
pub use plan_id::PlanId;
pub use rules::RULES;
pub use scan::{Scan, Scanner};

pub struct Audit {
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
}

/// The findings of `scan --all --no-emit` for an absolute `.plan/local`, whatever the environment says.
pub fn audit(files: &dyn Files, local_directory: &Path) -> Result<Audit, Failure> {
    let scanner =
        Scanner { files, surroundings: Surroundings::of_local_directory(local_directory), inventory_command: None };
    let Scan { faults, warnings, .. } = scanner.all()?;
    Ok(Audit { findings: faults.into_iter().map(|fault| fault.finding).collect(), warnings })
}
