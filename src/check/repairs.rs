//! The repairs of many targets, as one.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::request::Request;
use super::target::Target;
use crate::disk::Project;
use crate::fix::Proposal;
use crate::policy::Policy;
use crate::report::{Failure, Rule};

/// Writes nothing. A target that cannot be repaired gives a refusal, and does not hold back the others.
pub fn propose(
    targets: &[&Target],
    request: &Request,
    policy: &Policy,
    rules: &[&'static Rule],
) -> (Proposal, Vec<Failure>) {
    let proposals: Vec<_> = targets.par_iter().map(|target| propose_one(target, request, policy, rules)).collect();
    let (mut whole, mut refusals) = (Proposal::default(), Vec::new());
    let mut claimed = HashSet::new();
    for proposal in proposals {
        match proposal {
            Err(refusal) => refusals.push(refusal),
            // A link can make two targets of the same files.
            Ok((_, files)) if files.iter().any(|file| claimed.contains(file)) => {}
            Ok((proposal, files)) => {
                claimed.extend(files);
                whole.repair.append(proposal.repair);
                whole.changes.extend(proposal.changes);
            }
        }
    }
    (whole, refusals)
}

/// With the real paths of the files that it would write.
fn propose_one(
    target: &Target,
    request: &Request,
    policy: &Policy,
    rules: &[&'static Rule],
) -> Result<(Proposal, Vec<PathBuf>), Failure> {
    let project = policy.project();
    // What another checkout has turned off or excluded is not ours to repair.
    let other = target.checkout().filter(|checkout| *checkout != project.root());
    let other = other.map(|checkout| Project::containing(checkout.to_owned())).filter(Policy::exists_in);
    let own = other.map(|other| Policy::load(&other, None, rules)).transpose().map_err(|failure| Failure {
        message: format!("cannot repair {}: {failure}", project.relative(&target.path)),
        ..failure
    })?;
    if own.as_ref().is_some_and(|own| own.excludes(&target.path)) {
        return Ok(Default::default());
    }
    let at = request.context(target, own.as_ref().unwrap_or(policy));
    let proposal = match &own {
        Some(own) => (target.workflow.propose)(&at, &policy.and(own))?,
        None => (target.workflow.propose)(&at, policy)?,
    };
    let files = proposal.repair.verify().map_err(|error| Failure::of_repair(&error, project))?;
    Ok((proposal, files))
}
