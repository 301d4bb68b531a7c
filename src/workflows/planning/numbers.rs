//! Phase numbers that this branch and its base have both taken.

use super::branch;
use super::model::load::Planning;
use super::model::tree::Tree;
use crate::base::Base;
use crate::git::BaseError;
use crate::report::Finding;
use crate::workflow::Context;

/// `tree` is one tree of the `.planning` at `at`, and `at_fork` is that tree at the merge base.
pub fn phases_taken(base: &Base, at: &Context, tree: &Tree, at_fork: Option<&Tree>) -> Result<Vec<Finding>, BaseError> {
    let Context { path: directory, profile } = *at;
    let ours = branch::new_phases(tree, at_fork);
    if ours.is_empty() || base.tip.directory_id(directory) == base.fork.directory_id(directory) {
        return Ok(Vec::new());
    }
    let tip = Planning::read(&base.tip, directory, profile);
    let Some(tip) = branch::counterpart(tree, &tip) else { return Ok(Vec::new()) };
    let theirs = branch::new_phases(tip, at_fork);
    let clashes = branch::clashes(&ours, &theirs);
    if clashes.is_empty() {
        return Ok(Vec::new());
    }
    let elsewhere = base.versions_of(directory)?.filter_map(|files| match files.directory_id(directory) {
        // These two are loaded already, and most branches are one of them.
        id if id == base.tip.directory_id(directory) => branch::highest_number(tip),
        id if id == base.fork.directory_id(directory) => branch::highest_number(at_fork?),
        _ => branch::highest_number(branch::counterpart(tree, &Planning::read(files, directory, profile))?),
    });
    let highest = elsewhere.chain(branch::highest_number(tree)).max();
    let next_free = highest.map(|highest| highest.saturating_add(1).to_string());
    let findings = clashes.into_iter().map(|(mine, other)| {
        let what = format!("phase {}", mine.id);
        base.number_taken(mine.location.clone(), &what, &mine.name, &other.name, next_free.clone())
            .with("phase", mine.id.to_string())
    });
    Ok(findings.collect())
}
