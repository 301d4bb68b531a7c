//! `.planning/`, as Towline, Kata and GSD write it.
//!
//! [`Planning::read`] reads the model, [`check`] runs the checks on it, and [`summary`] words the outcome.

mod branch;
mod check;
mod items;
pub mod migrate;
pub mod model;
mod numbers;
pub mod repair;
pub mod rules;
pub mod summary;
mod trace;
mod vanished;

pub use check::rules_of as rules_of_check;
pub use model::{DIRECTORY_NAME, Planning};

use crate::base::{Base, Loss, Watched};
use crate::contract::{Loaded, Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::git::{BaseError, Revision};
use crate::report::{Finding, Threshold};
use crate::work::WorkList;
use model::PlanningTree;

impl Workflow for Planning {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "planning",
        title: ".planning/ (Towline, Kata, GSD)",
        known_by: DIRECTORY_NAME,
        markers: &[Marker::Reserved {
            name: DIRECTORY_NAME,
            inside: None,
        }],
        fails_on: Threshold::Error,
        rules: rules::RULES,
        command_rules: migrate::RULES,
        branch_rules: branch::RULES,
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Loaded<Self> {
        Ok(Some(Self::read(files, context.path, context.profile)))
    }

    fn load_both_revisions(fork: &Revision, context: &TargetContext) -> (Loaded<Self>, Loaded<Self>) {
        let disk = Watched::new(fork);
        let now = Self::read(&disk, context.path, context.profile);
        let then = now.read_other(fork, context.profile, &disk.changed());
        (Ok(Some(now)), Ok(Some(then)))
    }

    fn check(&self) -> Vec<Finding> {
        check::run_all(self)
    }

    fn items(&self, _context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        items::list(self, pair)
    }

    fn has_begun(&self) -> bool {
        self.trees().any(PlanningTree::has_begun)
    }

    fn losses(&self, fork: &Self, base: &Base) -> Vec<Loss> {
        vanished::losses(self, fork, base)
    }

    fn compare(&self, fork: Option<&Self>, base: &Base, context: &TargetContext) -> Result<Vec<Finding>, BaseError> {
        let mut findings = Vec::new();
        for tree in self.trees() {
            let earlier = fork.and_then(|fork| branch::counterpart(tree, fork));
            let mut found = numbers::phases_taken(base, context, tree, earlier)?;
            if let Some(earlier) = earlier {
                found.extend(branch::check(tree, earlier, base.then()));
            }
            findings.extend(found.into_iter().map(|finding| tree.name_workstream_in(finding)));
        }
        Ok(findings)
    }
}
