//! Flywheel's sessions. `audit` holds what `check` reports, and `review` is the command of that name.

mod audit;
mod plugin;
pub mod review;
mod session;

pub use audit::Flywheel;

use crate::contract::{Marker, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::report::{Failure, Finding, Threshold};
use plugin::Plugin;

impl Workflow for Flywheel {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "flywheel",
        title: "Flywheel",
        known_by: ".flywheel/plugin, .ixion/plugin",
        markers: &[
            Marker::Reserved {
                name: Plugin::Flywheel.directory(),
                inside: None,
            },
            Marker::Reserved {
                name: Plugin::Ixion.directory(),
                inside: None,
            },
        ],
        fails_on: Threshold::Error,
        rules: &[&[
            &audit::ACTIVE_SESSION_MISSING,
            &audit::SESSION_FILE_INVALID,
            &audit::REVIEW_BLOCKS_PLAN,
        ]],
        command_rules: review::REVIEW_RULES,
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        Ok(Self::read(files, context.path))
    }

    fn check(&self) -> Vec<Finding> {
        self.faults()
    }
}
