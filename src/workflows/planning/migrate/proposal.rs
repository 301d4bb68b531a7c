//! This module decides whether each repair has work, and what that work is.

use std::collections::HashSet;

use super::migration::StepStatus;
use super::step::MigrationStep;
use super::{format, phases, refusal};
use crate::policy::Policy;
use crate::report::Finding;
use crate::workflows::planning::model::{Flavor, PhaseId, PlanningTree, Roadmap};
use crate::workflows::planning::rules::{collisions, roadmap_format, structure};

/// Returns what `health` finds of the things that `migrate` repairs.
pub fn repairable_findings(tree: &PlanningTree) -> Vec<Finding> {
    let mut findings = Vec::from_iter(structure::migration_interrupted(tree));
    findings.extend(old_format(tree));
    findings.extend(collisions_of(tree).into_iter().map(|(_, finding)| finding));
    findings
}

fn old_format(tree: &PlanningTree) -> Option<Finding> {
    match tree.profile.flavor {
        Flavor::Kata => roadmap_format::check(tree.roadmap.as_deref()?),
        _ => None,
    }
}

fn collisions_of(tree: &PlanningTree) -> Vec<(&PhaseId, Finding)> {
    if tree.profile.is_strict() {
        Vec::new()
    } else {
        collisions::with_ids(tree)
    }
}

/// A finding that the policy turns off or ignores is not repaired.
fn is_wanted(finding: Finding, policy: &Policy) -> bool {
    !policy.screen(vec![finding]).kept.is_empty()
}

/// A repair that can be offered, or the reason why there is none.
pub enum StepProposal {
    Ready(MigrationStep),
    NothingToApply(StepStatus),
}

impl StepProposal {
    /// Also returns the roadmap that the repair would leave.
    pub fn for_roadmap(tree: &PlanningTree, policy: &Policy) -> (Self, Option<Roadmap>) {
        let status = match &tree.roadmap {
            _ if tree.profile.flavor != Flavor::Kata => StepStatus::Skipped,
            None => match refusal::require_readable(tree, "ROADMAP.md") {
                Ok(()) => StepStatus::NotFound,
                Err(failure) => StepStatus::Failed(failure),
            },
            Some(roadmap) if roadmap.format.is_current() => StepStatus::NotNeeded,
            Some(_) if !old_format(tree).is_some_and(|finding| is_wanted(finding, policy)) => StepStatus::Skipped,
            Some(roadmap) => match format::plan(tree, roadmap) {
                Ok((step, new_roadmap)) => return (Self::Ready(step), Some(new_roadmap)),
                Err(failure) => StepStatus::Failed(failure),
            },
        };
        (Self::NothingToApply(status), None)
    }

    /// `tree` has the roadmap that the first repair leaves.
    pub fn for_phases(tree: &PlanningTree, policy: &Policy) -> Self {
        if tree.profile.flavor != Flavor::Kata {
            return Self::NothingToApply(StepStatus::Skipped);
        }
        if let Err(failure) = phases::require_all_directories(tree) {
            return Self::NothingToApply(StepStatus::Failed(failure));
        }
        let mut colliding = HashSet::new();
        let mut accepted = HashSet::new();
        for (id, finding) in collisions_of(tree) {
            colliding.insert(id);
            if !is_wanted(finding, policy) {
                accepted.insert(id.clone());
            }
        }
        if colliding.is_empty() {
            return Self::NothingToApply(StepStatus::NotNeeded);
        }
        if accepted.len() == colliding.len() {
            return Self::NothingToApply(StepStatus::Skipped);
        }
        match phases::plan(tree, &accepted) {
            Ok(step) => Self::Ready(step),
            Err(failure) => Self::NothingToApply(StepStatus::Failed(failure)),
        }
    }
}
