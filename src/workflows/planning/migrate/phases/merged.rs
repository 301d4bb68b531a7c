//! A phase may be split over directories with one id and name. This module takes such halves together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::disk::{EntryKind, relative_to};
use crate::repair::journal::{MergedContents, Move};
use crate::report::Failure;
use crate::workflows::planning::migrate::milestones::Milestones;
use crate::workflows::planning::migrate::refusal;
use crate::workflows::planning::model::{
    DirectoryName, PairedPlans, PhaseDirectory, PhaseId, PlanningTree, Slug, StateFolder,
};

/// One directory, as it will be once its halves are merged.
pub struct MergedDirectory<'t> {
    /// The first stays, and the others are emptied into it.
    pub halves: Vec<&'t Arc<PhaseDirectory>>,
    pub name: &'t DirectoryName,
    /// It is in `completed/`, or flat with plans that all have summaries.
    pub is_finished: bool,
    /// The configuration accepts this id's collision.
    pub is_accepted: bool,
}

impl<'t> MergedDirectory<'t> {
    /// Returns them in id order. A directory whose name holds no id is left out.
    pub fn all(
        tree: &'t PlanningTree,
        milestones: &Milestones,
        accepted: &HashSet<PhaseId>,
    ) -> Result<Vec<Self>, Failure> {
        let mut by_name: BTreeMap<(&PhaseId, &Slug), Vec<_>> = BTreeMap::new();
        for directory in &tree.directories {
            if let Some(name) = &directory.parsed {
                let alike = by_name.entry((&name.id, &name.slug)).or_default();
                alike.push((directory, name));
            }
        }
        let mut directories = Vec::new();
        for ((id, slug), mut alike) in by_name {
            alike.sort_by_key(|(directory, _)| Reverse(directory.folder));
            let listed = milestones.phases.milestones_with_name(id, slug).len();
            let is_accepted = accepted.contains(id);
            if alike.len() <= listed || is_accepted {
                directories.extend(alike.chunks(1).map(|single| Self::new(tree, single, is_accepted)));
            } else if listed <= 1 {
                directories.push(Self::new(tree, &alike, is_accepted));
            } else {
                let paths = alike.iter().map(|(half, _)| relative_to(&tree.path, &half.path));
                let paths: Vec<String> = paths.collect();
                let problem = format!("{} are the directories of only {listed} phases", paths.join(", "));
                let advice = "merge the ones that are halves of one phase";
                return Err(refusal::ambiguous(problem, advice, paths));
            }
        }
        Ok(directories)
    }

    fn new(tree: &PlanningTree, halves: &[(&'t Arc<PhaseDirectory>, &'t DirectoryName)], is_accepted: bool) -> Self {
        let (first, name) = halves[0];
        let halves: Vec<_> = halves.iter().map(|(directory, _)| *directory).collect();
        let is_finished = if first.folder == StateFolder::Flat {
            let directories: Vec<_> = halves.iter().copied().cloned().collect();
            PairedPlans::pair(&directories, tree.profile.mode).all_plans_ran()
        } else {
            first.folder == StateFolder::Completed
        };
        Self {
            halves,
            name,
            is_finished,
            is_accepted,
        }
    }

    /// Returns the half that stays.
    pub fn kept(&self) -> &'t PhaseDirectory {
        self.halves[0]
    }

    pub fn id(&self) -> &'t PhaseId {
        &self.name.id
    }

    pub fn contents(&self, home: &Path) -> Result<MergedContents, Failure> {
        MergedContents::of(self.halves.iter().map(|half| half.path.as_path()))
            .map_err(|clash| refusal::from_clash(home, clash))
    }

    /// Returns the moves that empty the other halves into the first. Refuses unless every file can be kept.
    pub fn merges(&self, home: &Path) -> Result<Vec<Move>, Failure> {
        if self.halves.len() == 1 {
            return Ok(Vec::new());
        }
        let kept = &self.kept().path;
        for (_, entry) in self.contents(home)?.iter() {
            if entry.kind == EntryKind::Link && !entry.path.starts_with(kept) {
                return Err(refusal::symbolic_link(&relative_to(home, &entry.path)));
            }
        }
        let mut moves = Vec::new();
        for half in &self.halves[1..] {
            let to = refusal::name_for_journal(home, kept)?;
            let from = refusal::name_for_journal(home, &half.path)?;
            moves.push(Move { from, to });
        }
        Ok(moves)
    }
}
