//! This module finds the roadmap's phase for each directory.

use std::collections::HashMap;
use std::path::Path;

use super::merged::MergedDirectory;
use crate::disk::relative_to;
use crate::report::Failure;
use crate::workflows::planning::migrate::milestones::{ListedPhase, Milestones};
use crate::workflows::planning::migrate::refusal;
use crate::workflows::planning::model::{MilestoneStage, PhaseId, Slug, StateFolder};

/// A phase of the roadmap, which takes at most one directory.
pub struct RoadmapPhase<'m> {
    pub milestone: usize,
    pub id: &'m PhaseId,
    pub is_shipped: bool,
    listed: &'m ListedPhase,
    /// This is an index into the merged directories.
    pub directory: Option<usize>,
}

impl RoadmapPhase<'_> {
    pub fn is_finished(&self) -> bool {
        self.is_shipped || self.listed.is_finished()
    }

    fn progress_agrees(&self, merged: &MergedDirectory) -> bool {
        match merged.kept().folder {
            StateFolder::Active | StateFolder::Pending => !self.is_shipped,
            StateFolder::Flat | StateFolder::Completed => self.is_finished() || !merged.is_finished,
        }
    }

    fn has_name_of(&self, merged: &MergedDirectory) -> bool {
        self.listed.slugs.contains(&merged.name.slug)
    }
}

/// Returns every phase in the order of time, with its directory. The surest evidence is used first.
pub fn pair<'m>(
    home: &Path,
    milestones: &'m Milestones,
    directories: &[MergedDirectory],
) -> Result<Vec<RoadmapPhase<'m>>, Failure> {
    let mut matcher = DirectoryMatcher::default();
    matcher.add_phases(milestones);
    matcher.add_directories(directories);
    matcher.pair_by(MatchKey::Id, |phase, merged| {
        phase.has_name_of(merged) && phase.progress_agrees(merged)
    });
    matcher.pair_by(MatchKey::Id, |phase, merged| phase.has_name_of(merged));
    matcher.require_one_directory_each(home)?;
    matcher.pair_by(MatchKey::Slug, |phase, merged| phase.progress_agrees(merged));
    matcher.pair_by(MatchKey::Id, |phase, merged| {
        phase.listed.has_name_like(&merged.name.slug) && phase.progress_agrees(merged)
    });

    // An id alone is enough when only one phase and one directory are left with it.
    let unpaired_phases = matcher.phases.iter().filter(|phase| phase.directory.is_none());
    let phases_left = count_ids(unpaired_phases.map(|phase| phase.id));
    let directories_left = count_ids(matcher.unpaired.iter().map(|&index| directories[index].id()));
    matcher.pair_by(MatchKey::Id, |phase, merged| {
        phases_left.get(phase.id) == Some(&1)
            && directories_left.get(phase.id) == Some(&1)
            && phase.progress_agrees(merged)
    });
    Ok(matcher.phases)
}

/// What a phase must share with a directory to be considered for it.
#[derive(Clone, Copy)]
enum MatchKey {
    Id,
    Slug,
}

#[derive(Default)]
struct DirectoryMatcher<'d, 'm> {
    phases: Vec<RoadmapPhase<'m>>,
    by_id: HashMap<&'m PhaseId, Vec<usize>>,
    by_slug: HashMap<&'m Slug, Vec<usize>>,
    directories: &'d [MergedDirectory<'d>],
    /// These directories have no phase yet. The finished ones come first.
    unpaired: Vec<usize>,
}

impl<'d, 'm> DirectoryMatcher<'d, 'm> {
    fn add_phases(&mut self, milestones: &'m Milestones) {
        for milestone in milestones.chronology() {
            let is_shipped = milestones.all[milestone].stage == MilestoneStage::Shipped;
            for (id, listed) in milestones.phases.in_milestone(milestone) {
                self.by_id.entry(id).or_default().push(self.phases.len());
                for slug in listed.slugs.iter().filter(|slug| !slug.is_empty()) {
                    self.by_slug.entry(slug).or_default().push(self.phases.len());
                }
                self.phases.push(RoadmapPhase {
                    milestone,
                    id,
                    is_shipped,
                    listed,
                    directory: None,
                });
            }
        }
    }

    fn add_directories(&mut self, directories: &'d [MergedDirectory<'d>]) {
        self.directories = directories;
        self.unpaired = (0..directories.len()).collect();
        self.unpaired.retain(|&index| !directories[index].id().is_backlog());
        self.unpaired.sort_by_key(|&index| !directories[index].is_finished);
    }

    /// Returns the earliest phase that shares the key with the directory, and suits it.
    fn find_phase(
        &self,
        key: MatchKey,
        merged: &MergedDirectory,
        suits: impl Fn(&RoadmapPhase) -> bool,
    ) -> Option<usize> {
        let candidates = match key {
            MatchKey::Id => self.by_id.get(merged.id())?,
            MatchKey::Slug => self.by_slug.get(&merged.name.slug)?,
        };
        candidates.iter().copied().find(|&index| suits(&self.phases[index]))
    }

    /// Gives each unpaired directory the earliest free phase that suits it.
    fn pair_by(&mut self, key: MatchKey, suits: impl Fn(&RoadmapPhase, &MergedDirectory) -> bool) {
        for index in std::mem::take(&mut self.unpaired) {
            let merged = &self.directories[index];
            match self.find_phase(key, merged, |phase| phase.directory.is_none() && suits(phase, merged)) {
                Some(phase) => self.phases[phase].directory = Some(index),
                None => self.unpaired.push(index),
            }
        }
    }

    /// Refuses when a directory has the id and the name of a phase that another has taken.
    fn require_one_directory_each(&self, home: &Path) -> Result<(), Failure> {
        for &index in &self.unpaired {
            let merged = &self.directories[index];
            if !merged.is_accepted
                && let Some(phase) = self.find_phase(MatchKey::Id, merged, |phase| phase.has_name_of(merged))
                && let Some(paired) = self.phases[phase].directory
            {
                let first = relative_to(home, &self.directories[paired].kept().path);
                let second = relative_to(home, &merged.kept().path);
                let id = self.directories[paired].id();
                let problem = format!("{first} and {second} are both phase {id} of one milestone in ROADMAP.md");
                let advice = "give one of them another number or milestone";
                return Err(refusal::ambiguous(problem, advice, vec![first, second]));
            }
        }
        Ok(())
    }
}

fn count_ids<'a>(ids: impl Iterator<Item = &'a PhaseId>) -> HashMap<&'a PhaseId, usize> {
    let mut counts = HashMap::new();
    for id in ids {
        *counts.entry(id).or_default() += 1;
    }
    counts
}
