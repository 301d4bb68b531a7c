//! Finds the roadmap's phase for each directory.

use std::collections::HashMap;
use std::path::Path;

use super::merged::MergedDirectory;
use crate::report::Failure;
use crate::workflows::planning::migrate::milestones::{Milestones, Phase};
use crate::workflows::planning::migrate::refusal;
use crate::workflows::planning::model::{MilestoneStage, PhaseId, Slug, StateFolder};

/// A phase of the roadmap, which takes at most one directory.
pub struct RoadmapPhase<'m> {
    pub milestone: usize,
    pub id: &'m PhaseId,
    pub is_shipped: bool,
    listing: &'m Phase,
    /// An index into the merged directories.
    pub directory: Option<usize>,
}

impl RoadmapPhase<'_> {
    pub fn is_done(&self) -> bool {
        self.is_shipped || self.listing.is_done()
    }

    /// Whether the two agree on how far the work has come.
    fn fits(&self, merged: &MergedDirectory) -> bool {
        match merged.kept().folder {
            StateFolder::Active | StateFolder::Pending => !self.is_shipped,
            StateFolder::Flat | StateFolder::Completed => self.is_done() || !merged.is_finished,
        }
    }

    fn has_name_of(&self, merged: &MergedDirectory) -> bool {
        self.listing.slugs.contains(&merged.name.slug)
    }

    fn has_name_like(&self, merged: &MergedDirectory) -> bool {
        self.listing.slugs.iter().any(|slug| slug.resembles(&merged.name.slug))
    }
}

/// Every phase in the order of time, with its directory. The surest evidence is used first.
pub fn pair<'m>(
    home: &Path,
    milestones: &'m Milestones,
    directories: &[MergedDirectory],
) -> Result<Vec<RoadmapPhase<'m>>, Failure> {
    let mut matcher = Matcher::new(in_order_of_time(milestones), directories);
    matcher.pair_by(Same::Id, |phase, merged| {
        phase.has_name_of(merged) && phase.fits(merged)
    });
    matcher.pair_by(Same::Id, |phase, merged| phase.has_name_of(merged));
    matcher.require_no_rivals(home)?;
    matcher.pair_by(Same::Slug, |phase, merged| phase.fits(merged));
    matcher.pair_by(Same::Id, |phase, merged| {
        phase.has_name_like(merged) && phase.fits(merged)
    });

    // An id alone is enough when only one phase and one directory are left with it.
    let free = tally(
        matcher
            .phases
            .iter()
            .filter(|phase| phase.directory.is_none())
            .map(|phase| phase.id),
    );
    let left = tally(matcher.unpaired.iter().map(|&index| directories[index].id()));
    matcher.pair_by(Same::Id, |phase, merged| {
        free.get(phase.id) == Some(&1) && left.get(merged.id()) == Some(&1) && phase.fits(merged)
    });
    Ok(matcher.phases)
}

fn in_order_of_time<'m>(milestones: &'m Milestones) -> Vec<RoadmapPhase<'m>> {
    let mut phases = Vec::new();
    for milestone in milestones.chronology() {
        let is_shipped = milestones.all[milestone].stage == MilestoneStage::Shipped;
        for (id, listing) in milestones.roster.phases(milestone) {
            phases.push(RoadmapPhase {
                milestone,
                id,
                is_shipped,
                listing,
                directory: None,
            });
        }
    }
    phases
}

/// What a phase shares with a directory, to be considered for it.
#[derive(Clone, Copy)]
enum Same {
    Id,
    Slug,
}

struct Matcher<'d, 'm> {
    phases: Vec<RoadmapPhase<'m>>,
    by_id: HashMap<&'m PhaseId, Vec<usize>>,
    by_slug: HashMap<&'m Slug, Vec<usize>>,
    directories: &'d [MergedDirectory<'d>],
    /// The directories that have no phase yet, finished ones first.
    unpaired: Vec<usize>,
}

impl<'d, 'm> Matcher<'d, 'm> {
    fn new(phases: Vec<RoadmapPhase<'m>>, directories: &'d [MergedDirectory<'d>]) -> Self {
        let mut by_id: HashMap<&PhaseId, Vec<usize>> = HashMap::new();
        let mut by_slug: HashMap<&Slug, Vec<usize>> = HashMap::new();
        for (index, phase) in phases.iter().enumerate() {
            by_id.entry(phase.id).or_default().push(index);
            for slug in phase.listing.slugs.iter().filter(|slug| !slug.is_empty()) {
                by_slug.entry(slug).or_default().push(index);
            }
        }
        let mut unpaired: Vec<usize> = (0..directories.len())
            .filter(|&index| !directories[index].id().is_backlog())
            .collect();
        unpaired.sort_by_key(|&index| !directories[index].is_finished);
        Self {
            phases,
            by_id,
            by_slug,
            directories,
            unpaired,
        }
    }

    fn candidates(&self, same: Same, merged: &MergedDirectory) -> &[usize] {
        let found = match same {
            Same::Id => self.by_id.get(merged.id()),
            Same::Slug => self.by_slug.get(&merged.name.slug),
        };
        found.map_or(&[], Vec::as_slice)
    }

    /// Gives each unpaired directory the earliest free phase that suits it.
    fn pair_by(&mut self, same: Same, suits: impl Fn(&RoadmapPhase, &MergedDirectory) -> bool) {
        for index in std::mem::take(&mut self.unpaired) {
            let merged = &self.directories[index];
            let can_take =
                |&phase: &usize| self.phases[phase].directory.is_none() && suits(&self.phases[phase], merged);
            match self.candidates(same, merged).iter().copied().find(can_take) {
                Some(phase) => self.phases[phase].directory = Some(index),
                None => self.unpaired.push(index),
            }
        }
    }

    /// Refuses when a directory has the id and the name of a phase that another has taken.
    fn require_no_rivals(&self, home: &Path) -> Result<(), Failure> {
        for merged in self
            .unpaired
            .iter()
            .map(|&index| &self.directories[index])
            .filter(|it| !it.is_accepted)
        {
            let mut candidates = self
                .candidates(Same::Id, merged)
                .iter()
                .map(|&phase| &self.phases[phase]);
            if let Some(rival) = candidates
                .find(|phase| phase.has_name_of(merged))
                .and_then(|phase| phase.directory)
            {
                return Err(rivals(home, &self.directories[rival], merged));
            }
        }
        Ok(())
    }
}

fn tally<'a>(ids: impl Iterator<Item = &'a PhaseId>) -> HashMap<&'a PhaseId, usize> {
    let mut counts = HashMap::new();
    for id in ids {
        *counts.entry(id).or_default() += 1;
    }
    counts
}

fn rivals(home: &Path, one: &MergedDirectory, other: &MergedDirectory) -> Failure {
    let paths = [one, other].map(|merged| refusal::within(home, &merged.kept().path));
    let problem = format!(
        "{} and {} are both phase {} of one milestone in ROADMAP.md",
        paths[0],
        paths[1],
        one.id()
    );
    refusal::ambiguous(problem, "give one of them another number or milestone", paths.into())
}
