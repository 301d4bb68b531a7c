//! Flywheel sessions, and the review of a plan by six models.
//!
//! A `subject` is loaded and put into `prompt`s. `dispatch` collects the answers, `prose` reads them and `intake`
//! numbers their findings. The `judge`, or else `similarity`, decides which belong together, and `synthesis` turns
//! that into what `findings_file` holds.

mod agent;
mod answer;
mod audit;
mod context;
mod dispatch;
mod fault;
mod findings_file;
mod intake;
mod judge;
mod place;
mod plan;
mod plan_record;
mod plugin;
mod priority;
mod prompt;
pub mod prose;
mod published;
mod questions;
mod reviewer;
mod saved;
mod session;
mod similarity;
mod subject;
mod summary;
mod synthesis;

pub use agent::{Agent, Runner};
pub use answer::{Answer, Worth};
pub use audit::Flywheel;
pub use context::Context;
pub use dispatch::{Dispatcher, Progress, Role};
pub use findings_file::FindingsFile;
pub use intake::Intake;
pub use judge::{JudgeStatus, Judgement};
pub use plan::Plan;
pub use priority::Priority;
pub use prompt::Prompts;
pub use published::Published;
pub use reviewer::Reviewer;
pub use saved::{SavedReviews, Saver};
pub use subject::Subject;
pub use summary::{Filing, Summary};
pub use synthesis::{Synthesis, Trimmed};

use crate::contract::{Marker, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::report::{Failure, Finding, Rule, Threshold};
use plugin::Plugin;

/// The rules that only a run of the reviewers gives.
static REVIEW_RULES: &[&Rule] = &[
    &published::REVIEW_FINDING,
    &fault::REVIEWER_INCOMPLETE,
    &fault::WRONG_LOCATION_TIER,
];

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
        command_rules: REVIEW_RULES,
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        Ok(Self::read(files, context.path))
    }

    fn check(&self) -> Vec<Finding> {
        self.faults()
    }
}
