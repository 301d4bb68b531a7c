//! What `check --base` adds: it compares the model with that of the merge base, and with that of the base's tip.

mod losses;
mod numbers;
mod regressions;
mod snapshot;

pub use losses::losses;
pub use regressions::RULES;

use super::model::Planning;
use crate::base::Base;
use crate::contract::TargetContext;
use crate::git::BaseError;
use crate::report::Finding;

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
