//! Checks plan-marshall's `.plan/` for tasks that cite lessons which do not exist, and for directories left behind.

mod archive;
mod directory_rules;
mod finding;
pub mod inventory;
mod layout;
mod lesson_id;
mod plan;
mod plan_id;
pub mod qgate;
mod reading;
mod scan;
pub mod summary;
mod task;
mod task_rules;

pub use layout::ScanEnvironment;
pub use plan_id::PlanId;
pub use scan::{MarshallScan, MarshallScanner};

use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::report::{Failure, Finding, Threshold};
use crate::work::{WorkItem, WorkList, WorkState, WorkUnit};

/// The scanner checks each plan as it loads it, so the model is what `scan --all --no-emit` finds.
impl Workflow for MarshallScan {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "marshall",
        title: "plan-marshall",
        known_by: ".plan/local",
        markers: &[Marker::Reserved {
            name: ".plan",
            inside: Some("local"),
        }],
        fails_on: Threshold::Warning,
        rules: &[task_rules::RULES, directory_rules::RULES],
        command_rules: &[],
        branch_rules: &[],
    };

    /// Reads this `.plan/local`, whatever the environment says.
    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        let scanner = MarshallScanner {
            files,
            environment: ScanEnvironment::for_local_directory(context.path),
            inventory_command: None,
        };
        Ok(Some(scanner.scan_all()?))
    }

    fn check(&self) -> Vec<Finding> {
        self.findings.iter().map(|found| found.finding.clone()).collect()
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
