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

use crate::disk::Files;
use crate::progress::{Item, Next, Overview, State};
use crate::report::{Failure, Finding, Threshold};
use crate::workflow::{About, Context, Marker, Workflow};

/// The scanner checks each plan as it loads it, so the model is what `scan --all --no-emit` finds.
impl Workflow for Scan {
    const ABOUT: About = About {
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
    fn load(files: &dyn Files, at: &Context) -> Result<Option<Self>, Failure> {
        let surroundings = Surroundings::of_local_directory(at.path);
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

    fn progress(&self) -> Option<Overview> {
        let (mut items, mut next) = (Vec::new(), None);
        for plan in &self.plans {
            let id = plan.id.as_str().to_owned();
            if let (None, Some(task)) = (&next, &plan.next_task) {
                next = Some(Next {
                    id: task.clone(),
                    description: format!("{id} {task}"),
                });
            }
            items.push(Item {
                id,
                title: String::new(),
                state: State::of(plan.tasks),
                parts: plan.tasks,
            });
        }
        Some(Overview::of_parts("tasks", items, next))
    }
}
