//! Phase directories, with the halves of one phase taken together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use crate::disk::EntryKind;
use crate::repair::journal::{MergedContents, Move};
use crate::report::Failure;
use crate::workflows::planning::migrate::milestones::Milestones;
use crate::workflows::planning::migrate::{refusal, step};
use crate::workflows::planning::model::{
    DirectoryName, PairedPlans, PhaseDirectory, PhaseId, PlanningTree, Slug, StateFolder,
};

/// One directory, as it will be once its halves are merged.
pub struct MergedDirectory<'t> {
    /// The one that stays, then those that are emptied into it.
    pub halves: Vec<&'t Arc<PhaseDirectory>>,
    pub name: &'t DirectoryName,
    /// In `completed/`, or flat with plans that all have summaries.
    pub is_finished: bool,
    /// The configuration accepts this id's collision.
    pub is_accepted: bool,
}

impl<'t> MergedDirectory<'t> {
    /// In id order. A directory whose name holds no id is none.
    pub fn all(
        tree: &'t PlanningTree,
        milestones: &Milestones,
        accepted: &HashSet<PhaseId>,
    ) -> Result<Vec<Self>, Failure> {
        let mut by_name: BTreeMap<(&PhaseId, &Slug), Vec<_>> = BTreeMap::new();
        for (directory, name) in tree
            .directories
            .iter()
            .filter_map(|each| Some((each, each.parsed.as_ref()?)))
        {
            by_name
                .entry((&name.id, &name.slug))
                .or_default()
                .push((directory, name));
        }
        let mut directories = Vec::new();
        for ((id, slug), mut alike) in by_name {
            alike.sort_by_key(|(directory, _)| Reverse(directory.folder));
            let (listed, is_accepted) = (milestones.roster.listing(id, slug).len(), accepted.contains(id));
            let are_one = alike.len() > listed && !is_accepted;
            if are_one && listed > 1 {
                let paths: Vec<_> = alike
                    .iter()
                    .map(|(each, _)| refusal::within(&tree.path, &each.path))
                    .collect();
                let problem = format!("{} are the directories of only {listed} phases", paths.join(", "));
                return Err(refusal::ambiguous(
                    problem,
                    "merge the ones that are halves of one phase",
                    paths,
                ));
            }
            directories.extend(
                alike
                    .chunks(if are_one { alike.len() } else { 1 })
                    .map(|halves| Self::new(tree, halves, is_accepted)),
            );
        }
        Ok(directories)
    }

    fn new(tree: &PlanningTree, halves: &[(&'t Arc<PhaseDirectory>, &'t DirectoryName)], is_accepted: bool) -> Self {
        let (first, name) = halves[0];
        let halves: Vec<_> = halves.iter().map(|(directory, _)| *directory).collect();
        let is_full = || {
            PairedPlans::pair(&halves.iter().copied().cloned().collect::<Vec<_>>(), tree.profile.mode).all_plans_ran()
        };
        let is_finished = first.folder == StateFolder::Completed || (first.folder == StateFolder::Flat && is_full());
        Self {
            halves,
            name,
            is_finished,
            is_accepted,
        }
    }

    /// The half that stays.
    pub fn kept(&self) -> &'t PhaseDirectory {
        self.halves[0]
    }

    pub fn id(&self) -> &'t PhaseId {
        &self.name.id
    }

    pub fn contents(&self, home: &Path) -> Result<MergedContents, Failure> {
        MergedContents::of(self.halves.iter().map(|half| half.path.as_path()))
            .map_err(|clash| refusal::of_clash(home, clash))
    }

    /// Refuses unless every file can be kept.
    pub fn merges(&self, home: &Path) -> Result<Vec<Move>, Failure> {
        let [kept, emptied @ ..] = self.halves.as_slice() else {
            return Ok(Vec::new());
        };
        if emptied.is_empty() {
            return Ok(Vec::new());
        }
        let contents = self.contents(home)?;
        let links = contents
            .iter()
            .map(|(_, entry)| entry)
            .filter(|entry| entry.kind == EntryKind::Link);
        if let Some(link) = links.into_iter().find(|link| !link.path.starts_with(&kept.path)) {
            return Err(step::link(&refusal::within(home, &link.path)));
        }
        let to = step::name_for_journal(home, &kept.path)?;
        emptied
            .iter()
            .map(|half| {
                Ok(Move {
                    from: step::name_for_journal(home, &half.path)?,
                    to: to.clone(),
                })
            })
            .collect()
    }
}
