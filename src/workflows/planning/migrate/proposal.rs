//! Whether each repair has work, and what that work is.

use std::collections::HashSet;

use super::outcome::Status;
use super::step::Step;
use super::{format, phases, refusal};
use crate::report::Finding;
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::profile::Flavor;
use crate::workflows::planning::model::roadmap::Roadmap;
use crate::workflows::planning::model::tree::Tree;
use crate::workflows::planning::rules::collisions::{self, PHASE_COLLISION, PHASE_NUMBER_REUSED, PHASE_SPLIT};
use crate::workflows::planning::rules::roadmap_format::{self, ROADMAP_OLD_FORMAT};
use crate::workflows::planning::rules::structure;

/// What `health` finds of the things that `migrate` repairs.
pub fn faults(tree: &Tree) -> Vec<Finding> {
    let is_kata = tree.profile.flavor == Flavor::Kata;
    let old_format = tree.roadmap.as_deref().filter(|_| is_kata).and_then(roadmap_format::check);
    let collisions = if tree.profile.is_strict() { Vec::new() } else { collisions::check(tree) };
    structure::migration_interrupted(tree).into_iter().chain(old_format).chain(collisions).collect()
}

/// The findings that the policy lets stand. One that is off or ignored is not repaired.
pub struct Wanted {
    roadmap: bool,
    has_collisions: bool,
    repairs_collisions: bool,
    spared: HashSet<PhaseId>,
}

impl Wanted {
    pub fn new(found: &[Finding], kept: &[Finding]) -> Self {
        let named_ids = |findings: &[Finding]| -> HashSet<(PhaseId, String)> {
            let about_phases = findings
                .iter()
                .filter(|each| [&PHASE_COLLISION, &PHASE_SPLIT, &PHASE_NUMBER_REUSED].contains(&each.rule));
            let named =
                |each: &Finding| Some((PhaseId::parse(each.key("phase")?.as_str()?)?, each.key("dirs")?.to_string()));
            about_phases.filter_map(named).collect()
        };
        let (all, standing) = (named_ids(found), named_ids(kept));
        let spared: HashSet<PhaseId> = all.difference(&standing).map(|(id, _)| id.clone()).collect();
        Self {
            roadmap: kept.iter().any(|finding| *finding.rule == ROADMAP_OLD_FORMAT),
            has_collisions: !all.is_empty(),
            repairs_collisions: standing.iter().any(|(id, _)| !spared.contains(id)),
            spared,
        }
    }
}

pub enum Proposal {
    Ready(Step),
    /// There is nothing to apply.
    Settled(Status),
}

impl Proposal {
    /// With the roadmap that the repair would leave.
    pub fn for_roadmap(tree: &Tree, wanted: &Wanted) -> (Self, Option<Roadmap>) {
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
    pub fn for_phases(tree: &Tree, wanted: &Wanted) -> Self {
        if tree.profile.flavor != Flavor::Kata {
            return Self::Settled(Status::Skipped);
        }
        let proposal = phases::require_whole(tree).and_then(|()| match wanted {
            Wanted { has_collisions: false, .. } => Ok(Self::Settled(Status::Sound)),
            Wanted { repairs_collisions: false, .. } => Ok(Self::Settled(Status::Skipped)),
            Wanted { spared, .. } => phases::plan(tree, spared).map(Self::Ready),
        });
        proposal.unwrap_or_else(|failure| Self::Settled(Status::Failed(failure)))
    }
}
