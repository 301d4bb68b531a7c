//! Checks OpenSpec's `openspec` directory: its specs, the changes that hold deltas to them, and the archiving that
//! should merge the two. Matters of template are left to OpenSpec's own validator.

mod archiving;
mod items;
mod load;
pub mod requirements;
pub mod rules;
pub mod tasks;

use crate::base::Base;
use crate::contract::{Loaded, Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::git::BaseError;
use crate::report::{Finding, REQUIREMENT_ID_DUPLICATE, Threshold};
use crate::work::{ComparedWork, WorkList};
use load::KNOWN_ENTRIES;
pub use load::OpenSpec;

impl Workflow for OpenSpec {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "openspec",
        title: "OpenSpec",
        known_by: "OpenSpec's openspec/",
        markers: &[Marker::Holding {
            name: "openspec",
            any_of: KNOWN_ENTRIES,
        }],
        fails_on: Threshold::Error,
        rules: &[&[
            &rules::SPEC_IS_DELTA,
            &rules::DELTA_TARGET_MISSING,
            &REQUIREMENT_ID_DUPLICATE,
        ]],
        command_rules: &[],
        branch_rules: &[&archiving::CHANGE_NOT_MERGED, &archiving::REQUIREMENT_DROPPED],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Loaded<Self> {
        Ok(load::load(files, context))
    }

    fn check(&self) -> Vec<Finding> {
        rules::check(self)
    }

    fn compare(&self, base_model: Option<&Self>, base: &Base, _: &TargetContext) -> Result<Vec<Finding>, BaseError> {
        Ok(archiving::check(self, base_model, base))
    }

    fn items(&self, context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        items::list(self, context, pair)
    }

    fn compared_work(&self, list: &WorkList, context: &TargetContext, files: &dyn Files) -> ComparedWork {
        let mut work = ComparedWork::from_list(list, context.path, files);
        // The live changes come first in the list, and their deltas are documents too.
        for (group, change) in work.groups.iter_mut().zip(&self.changes) {
            group
                .documents
                .extend(change.deltas.values().map(|delta| delta.path.clone()));
        }
        work
    }
}
