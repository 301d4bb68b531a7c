//! This workflow checks `.planning/`, as Towline, Kata and GSD write it.
//!
//! [`Planning::read`] reads the model, [`check`] runs the checks on it, and [`summary`] words the outcome.

mod branch;
mod check;
mod items;
mod live_phases;
pub mod migrate;
pub mod model;
mod repair;
pub mod rules;
pub mod summary;

pub use check::rules_of as rules_of_check;
pub use model::{DIRECTORY_NAME, Planning};

use std::collections::HashSet;

use crate::base::{Base, ChangeTrackingFiles, Loss};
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
    /// Phase numbers restart with each milestone, so `branch` has rules of its own.
    const REPORTS_LOST_ITEMS: bool = false;

    fn load(files: &dyn Files, context: &TargetContext) -> Loaded<Self> {
        Ok(Self::read(files, context.path, context.profile).unless_of_other_workflow())
    }

    fn load_both_revisions(merge_base: &Revision, context: &TargetContext) -> (Loaded<Self>, Loaded<Self>) {
        let files = ChangeTrackingFiles::new(context.files, merge_base);
        let current = Self::read(&files, context.path, context.profile);
        let at_merge_base = current.read_other(merge_base, context.profile, &files.changed());
        (
            Ok(current.unless_of_other_workflow()),
            Ok(at_merge_base.unless_of_other_workflow()),
        )
    }

    fn check(&self) -> Vec<Finding> {
        let mut findings = check::run_all(self);
        for finding in &mut findings {
            finding.may_be_mid_step = rules::MID_STEP.iter().any(|rules| rules.contains(&finding.rule));
        }
        findings
    }

    fn items(&self, _context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        items::list(self, pair)
    }

    fn has_begun(&self) -> bool {
        self.trees().any(PlanningTree::has_begun)
    }

    fn losses(&self, merge_base: &Self, base: &Base) -> Vec<Loss> {
        branch::losses(self, merge_base, base)
    }

    fn shipped_since(&self, merge_base: &Self) -> HashSet<String> {
        branch::shipped_since(self, merge_base)
    }

    fn compare(
        &self,
        merge_base: Option<&Self>,
        base: &Base,
        context: &TargetContext,
    ) -> Result<Vec<Finding>, BaseError> {
        branch::compare(self, merge_base, base, context)
    }
}
