//! The repairs of many targets, as one.

use std::collections::HashSet;
use std::path::PathBuf;

use rayon::prelude::*;

use super::pipeline::searched_paths;
use super::request::Request;
use super::search::Search;
use super::target::Target;
use crate::disk::Disk;
use crate::policy::{Policy, baseline};
use crate::repair::{Proposal, WriteScope};
use crate::report::{Failure, Rule};

/// Writes nothing. A target that cannot be repaired gives a refusal, and does not hold back the others.
pub fn propose(
    request: &Request,
    policy: &Policy,
    rules: &[&'static Rule],
) -> Result<(Proposal, Vec<Failure>), Failure> {
    let targets = Search::new(request.workflows, policy)
        .run(&searched_paths(request, policy.project())?)
        .targets;
    // The check that follows a repair needs the baseline, and must not fail on it once files are written.
    baseline::read(policy.project())?;
    let proposals: Vec<_> = targets
        .par_iter()
        .map(|target| propose_one(target, request, policy, rules))
        .collect();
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
                whole.held_back.extend(proposal.held_back);
            }
        }
    }
    Ok((whole, refusals))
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
    let own = policy.of_other(target.checkout(), rules);
    if own.is_err() && !(target.workflow.is_target)(&Disk, &request.context(target, policy)) {
        return Ok(Default::default());
    }
    let own = own.map_err(|failure| Failure {
        message: format!("cannot repair {}: {failure}", project.relative(&target.path)),
        ..failure
    })?;
    let own = own.filter(Policy::has_file);
    let scope = WriteScope::new(request.paths, policy);
    let at = request.context(target, own.as_ref().unwrap_or(policy));
    let proposal = match &own {
        Some(own) => (target.workflow.propose)(&at, &policy.and(own), &scope.and(own))?,
        None => (target.workflow.propose)(&at, policy, &scope)?,
    };
    let files = proposal
        .repair
        .verify()
        .map_err(|error| Failure::of_repair(&error, project))?;
    Ok((proposal, files))
}
