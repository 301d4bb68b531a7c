//! plan-marshall's `.plan/`: task files that cite lessons which do not exist, and directories left behind.

mod archive;
mod config;
mod fault;
pub mod inventory;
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

pub use layout::Surroundings;
pub use plan_id::PlanId;
pub use scan::{Purpose, Scan, Scanner};

use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::report::{Failure, Finding, Threshold};
use crate::work::{WorkItem, WorkList, WorkState, WorkUnit};

/// The scanner checks each plan as it loads it, so the model is what `scan --all --no-emit` finds.
impl Workflow for Scan {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "marshall",
        title: "plan-marshall",
        known_by: ".plan/local",
        markers: &[Marker::Reserved {
            name: ".plan",
            inside: Some("local"),
        }],
        fails_on: Threshold::Warning,
        rules: &[rules::RULES],
        command_rules: &[],
        branch_rules: &[],
    };

    /// Reads this `.plan/local`, whatever the environment says.
    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        let surroundings = Surroundings::of_local_directory(context.path);
        Scanner {
            files,
            surroundings,
            inventory_command: None,
        }
        .all()
        .map(Some)
    }

    fn check(&self) -> Vec<Finding> {
        self.faults.iter().map(|fault| fault.finding.clone()).collect()
    }

    fn notices(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn items(&self, _context: &TargetContext, _pair: Option<RevisionPair<Self>>) -> WorkList {
        let mut list = WorkList {
            unit: Some(WorkUnit::Tasks),
            ..WorkList::default()
        };
        for plan in &self.plans {
            let mut tasks = Vec::new();
            for (id, is_done) in &plan.tasks {
                tasks.push(WorkItem::new(id, "", WorkState::done_if(*is_done)));
            }
            list.items.push(WorkItem::with_parts(plan.id.as_str(), "", tasks));
        }
        list
    }
}
