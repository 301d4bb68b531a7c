//! Keeps STATE.md's figures in step with a tick on the roadmap, which would otherwise leave them one phase behind.

use std::cell::OnceCell;
use std::sync::Arc;

use super::figures::{FigureGroup, FigureRepair};
use crate::repair::{Edit, FileFix, Grade};
use crate::report::Finding;
use crate::workflows::planning::model::{CountUnit, PlanningTree, ProgressCounts};

/// Holds the edits of the figures for each grade of tick, once they are asked for.
pub struct Recount<'a> {
    tree: &'a PlanningTree,
    after_sure: OnceCell<Vec<Edit>>,
    after_likely: OnceCell<Vec<Edit>>,
}

impl<'a> Recount<'a> {
    pub fn new(tree: &'a PlanningTree) -> Self {
        Self {
            tree,
            after_sure: OnceCell::new(),
            after_likely: OnceCell::new(),
        }
    }

    /// Adds the edits to the finding's fix, if it has one.
    pub fn join(&self, mut finding: Finding) -> Finding {
        if let (Some(fix), Some(state)) = (&mut finding.fix, &self.tree.state) {
            let grade = fix.grade;
            let known = match grade {
                Grade::Sure => &self.after_sure,
                Grade::Likely => &self.after_likely,
            };
            let edits = known.get_or_init(|| self.edits(grade).unwrap_or_default());
            if !edits.is_empty() {
                fix.files.push(FileFix::Edit(Arc::clone(&state.source), edits.clone()));
            }
        }
        finding
    }

    /// Only figures that count the roadmap's ticks follow. Any that are wrong already have a finding of their own.
    fn edits(&self, grade: Grade) -> Option<Vec<Edit>> {
        let state = self.tree.state.as_deref()?;
        let counts = ProgressCounts::matching_state(self.tree, state, grade)?;
        let stated = state.completed(CountUnit::Phases)?.value;
        let counts_ticks = counts.has_stated_total(state, CountUnit::Phases) && stated == counts.ticked;
        if !counts_ticks || stated >= counts.phases.done || self.tree.profile.is_strict() {
            return None;
        }
        let figures = FigureRepair::new(self.tree, state, Vec::new(), grade);
        Some(figures.repair(&[FigureGroup::Counter(CountUnit::Phases)]))
    }
}
