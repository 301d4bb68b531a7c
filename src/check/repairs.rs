//! Combines the repairs of many targets into one.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::pipeline::searched_paths;
use super::request::Request;
use super::search::Search;
use super::target::CheckTarget;
use crate::disk::Disk;
use crate::policy::{Policy, baseline};
use crate::repair::{Grade, Proposal, WriteScope};
use crate::report::Failure;

/// Gathers the repairs of all targets, and writes nothing. A target that cannot be repaired gives a refusal, and does
/// not hold back the others.
pub fn propose(request: &Request, policy: &Policy, grade: Grade) -> Result<(Proposal, Vec<Failure>), Failure> {
    let searched = searched_paths(request, policy.project())?;
    let targets = Search::new(request.workflows, policy).run(&searched).targets;
    // The check that follows a repair needs the baseline, and must not fail on it once files are written.
    baseline::read(policy.project())?;
    let proposals: Vec<_> = targets
        .par_iter()
        .map(|target| propose_one(target, request, policy, grade))
        .collect();
    let mut combined = Proposal::default();
    let mut refusals = Vec::new();
    let mut claimed = HashSet::new();
    for proposal in proposals {
        match proposal {
            Err(refusal) => refusals.push(refusal),
            // A link can make two targets of the same files.
            Ok((_, files)) if files.iter().any(|file| claimed.contains(file)) => {}
            Ok((proposal, files)) => {
                claimed.extend(files);
                combined.append(proposal);
            }
        }
    }
    Ok((combined, refusals))
}

/// Returns the repairs of one target, and the real paths of the files that they would write.
fn propose_one(
    target: &CheckTarget,
    request: &Request,
    policy: &Policy,
    grade: Grade,
) -> Result<(Proposal, Vec<PathBuf>), Failure> {
    let project = policy.project();
    // What another checkout has turned off or excluded is not ours to repair.
    let checkout_policy = policy.of_other(target.checkout());
    if checkout_policy.is_err() && !(target.workflow.is_target)(&Disk, &request.context(target, policy)) {
        return Ok(Default::default());
    }
    let checkout_policy = checkout_policy.map_err(|failure| Failure {
        message: format!("cannot repair {}: {failure}", project.relative(&target.path)),
        ..failure
    })?;
    let checkout_policy = checkout_policy.filter(Policy::has_file);
    let scope = WriteScope::new(request.paths, policy).up_to(grade);
    let context = request.context(target, checkout_policy.as_ref().unwrap_or(policy));
    let proposal = match &checkout_policy {
        Some(checkout_policy) => {
            (target.workflow.propose)(&context, &policy.and(checkout_policy), &scope.and(checkout_policy))?
        }
        None => (target.workflow.propose)(&context, policy, &scope)?,
    };
    let verified = proposal.repair.verify();
    let files = verified.map_err(|error| Failure::of_repair(&error, project))?;
    Ok((proposal, files))
}
