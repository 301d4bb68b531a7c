//! Whether each repair has work, and what that work is.

use std::collections::HashSet;

use super::migration::Status;
use super::step::MigrationStep;
use super::{format, phases, refusal};
use crate::policy::Policy;
use crate::report::Finding;
use crate::workflows::planning::model::{Flavor, PhaseId, PlanningTree, Roadmap};
use crate::workflows::planning::rules::{collisions, roadmap_format, structure};

/// What `health` finds of the things that `migrate` repairs.
pub fn faults(tree: &PlanningTree) -> Vec<Finding> {
    let collisions = collisions_of(tree).into_iter().map(|(_, finding)| finding);
    structure::migration_interrupted(tree)
        .into_iter()
        .chain(old_format(tree))
        .chain(collisions)
        .collect()
}

fn old_format(tree: &PlanningTree) -> Option<Finding> {
    tree.roadmap
        .as_deref()
        .filter(|_| tree.profile.flavor == Flavor::Kata)
        .and_then(roadmap_format::check)
}

fn collisions_of(tree: &PlanningTree) -> Vec<(&PhaseId, Finding)> {
    if tree.profile.is_strict() {
        Vec::new()
    } else {
        collisions::with_ids(tree)
    }
}

/// The findings that the policy lets stand. One that is off or ignored is not repaired.
pub struct Wanted {
    roadmap: bool,
    has_collisions: bool,
    repairs_collisions: bool,
    /// The ids with a collision that the policy drops.
    accepted: HashSet<PhaseId>,
}

impl Wanted {
    pub fn new(tree: &PlanningTree, policy: &Policy) -> Self {
        let stands = |finding: Finding| !policy.screen(vec![finding]).kept.is_empty();
        let (mut colliding, mut accepted) = (HashSet::new(), HashSet::new());
        for (id, finding) in collisions_of(tree) {
            colliding.insert(id);
            if !stands(finding) {
                accepted.insert(id.clone());
            }
        }
        Self {
            roadmap: old_format(tree).is_some_and(stands),
            has_collisions: !colliding.is_empty(),
            repairs_collisions: accepted.len() < colliding.len(),
            accepted,
        }
    }
}

pub enum Proposal {
    Ready(MigrationStep),
    /// There is nothing to apply.
    Settled(Status),
}

impl Proposal {
    /// With the roadmap that the repair would leave.
    pub fn for_roadmap(tree: &PlanningTree, wanted: &Wanted) -> (Self, Option<Roadmap>) {
        let status = match &tree.roadmap {
            _ if tree.profile.flavor != Flavor::Kata => Status::Skipped,
            None => refusal::require_readable(tree, "ROADMAP.md").map_or_else(Status::Failed, |()| Status::NotFound),
            Some(roadmap) if roadmap.format.is_current() => Status::Sound,
            Some(_) if !wanted.roadmap => Status::Skipped,
            Some(roadmap) => match format::plan(tree, roadmap) {
                Ok((step, result)) => return (Self::Ready(step), Some(result)),
                Err(failure) => Status::Failed(failure),
            },
        };
        (Self::Settled(status), None)
    }

    /// `tree` has the roadmap that the first repair leaves.
    pub fn for_phases(tree: &PlanningTree, wanted: &Wanted) -> Self {
        if tree.profile.flavor != Flavor::Kata {
            return Self::Settled(Status::Skipped);
        }
        let proposal = phases::require_whole(tree).and_then(|()| match wanted {
            Wanted {
                has_collisions: false, ..
            } => Ok(Self::Settled(Status::Sound)),
            Wanted {
                repairs_collisions: false,
                ..
            } => Ok(Self::Settled(Status::Skipped)),
            Wanted { accepted, .. } => phases::plan(tree, accepted).map(Self::Ready),
        });
        proposal.unwrap_or_else(|failure| Self::Settled(Status::Failed(failure)))
    }
}
