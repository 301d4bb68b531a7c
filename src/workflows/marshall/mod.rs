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
use crate::work::{WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};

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
    /// The workflow itself moves plans into worktrees, and deletes them when they are over.
    const REPORTS_LOST_ITEMS: bool = false;

    /// Reads this `.plan/local`, whatever the environment says.
    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        let scanner = MarshallScanner {
            files,
            environment: ScanEnvironment::for_local_directory(context.path),
            inventory_command: None,
            purpose: context.purpose,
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
            for (path, title, state) in &plan.tasks {
                let id = path.file_stem().unwrap_or_default().to_string_lossy();
                tasks.push(WorkItem::new(id, title, *state).at(WorkLocation::line(&**path, 1)));
            }
            let mut item = WorkItem::with_parts(plan.id.as_str(), "", tasks);
            item.location = plan.directory.as_deref().map(WorkLocation::directory);
            if plan.unreadable_directory.is_some() {
                item.state = WorkState::Unread;
            }
            list.items.push(item);
        }
        list
    }
}
