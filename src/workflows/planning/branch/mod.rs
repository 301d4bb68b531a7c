//! What `check --base` adds: it compares the model with that of the merge base, and with that of the base's tip.

mod documents;
mod losses;
mod numbers;
mod regressions;
mod snapshot;

pub use losses::shipped_since;
pub use regressions::RULES;

use std::collections::HashSet;
use std::path::Path;

use super::model::Planning;
use crate::base::{Base, Loss};
use crate::contract::TargetContext;
use crate::git::BaseError;
use crate::report::Finding;

/// Returns the errors first, and then the warnings about files that those do not restore.
pub fn losses(planning: &Planning, at_merge_base: &Planning, base: &Base) -> Vec<Loss> {
    let mut errors = losses::losses(planning, at_merge_base, base);
    let reported: HashSet<&Path> = errors.iter().flat_map(|loss| &loss.paths).map(AsRef::as_ref).collect();
    let target = &planning.root.path;
    let mut warnings = Vec::new();
    // A tree whose ids are not read can lose files too.
    for old in at_merge_base.used_trees() {
        if let Some(new) = planning.used_trees().find(|new| new.workstream == old.workstream) {
            warnings.extend(documents::TreeRevisions { old, new, base, target }.losses(&reported));
        }
    }
    errors.extend(warnings);
    errors
}

/// Finds the phase numbers that both sides took, and the phases that went backwards since the merge base.
pub fn compare(
    planning: &Planning,
    at_merge_base: Option<&Planning>,
    base: &Base,
    context: &TargetContext,
) -> Result<Vec<Finding>, BaseError> {
    let mut findings = Vec::new();
    for tree in planning.trees() {
        let base_tree = at_merge_base.and_then(|other| snapshot::counterpart(tree, other));
        let mut found = numbers::phases_taken(base, context, tree, base_tree)?;
        if let Some(base_tree) = base_tree {
            found.extend(regressions::check(tree, base_tree, base.merge_base_phrase()));
        }
        for finding in found {
            findings.push(tree.name_workstream_in(finding));
        }
    }
    Ok(findings)
}
