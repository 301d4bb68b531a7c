//! Work that a session committed and lost again was never in the commit at which the session began.
//!
//! A second comparison at every stop would double the hook's time, so it waits until some item has less done than before.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::check::PipelineOutcome;
use crate::disk::Project;
use crate::git::Head;

/// The commit, and how much work was done, when the agent last stopped.
#[derive(Deserialize, Serialize)]
pub struct LastStop {
    pub head: Head,
    /// For each target, how many parts of each item were done, as the plans of a phase.
    done: BTreeMap<String, BTreeMap<String, usize>>,
}

impl LastStop {
    /// Notes the state at this stop. Returns `None` outside git.
    pub fn capture(outcome: &PipelineOutcome, project: &Project) -> Option<Self> {
        let head = Head::read(project.git_top_level()?).ok()?;
        let mut done = BTreeMap::new();
        for section in &outcome.sections {
            let Some(target) = &section.target else { continue };
            let items: &mut BTreeMap<String, usize> = done.entry(project.relative(&target.path)).or_default();
            for (item, parts) in section.progress.iter().flat_map(|progress| &progress.items) {
                *items.entry(item.id.clone()).or_default() += parts.done;
            }
        }
        Some(Self { head, done })
    }

    /// Whether it had a target, an item or a finished part that `later` lacks.
    pub fn had_more_than(&self, later: &Self) -> bool {
        self.done.iter().any(|(target, items)| match later.done.get(target) {
            Some(left) => items
                .iter()
                .any(|(item, done)| left.get(item).is_none_or(|left| left < done)),
            None => true,
        })
    }
}
