//! Where the work stands, by the files and the roadmap: the position that STATE.md should have.

use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::phase::completion::Completion;
use crate::workflows::planning::model::phase::plan_file::PlanFile;
use crate::workflows::planning::model::tree::PlanningTree;

/// This is the phase that the work has reached, and what it needs next.
pub struct ActualPosition<'a> {
    pub id: &'a PhaseId,
    pub phase: Option<&'a Phase>,
    pub step: NeededStep<'a>,
}

/// What the phase needs next.
pub enum NeededStep<'a> {
    Plan,
    Execute(&'a PlanFile),
    Verify,
    /// Every plan has run, and a file or a remark leaves something to settle before a verification can pass.
    Settle,
    Nothing,
}

impl<'a> ActualPosition<'a> {
    /// Finds the furthest phase with work, if that is unfinished; else the next open one, or one that was passed over.
    pub fn find(tree: &'a PlanningTree) -> Option<Self> {
        let entries = || tree.roadmap.iter().flat_map(|roadmap| roadmap.live());
        let mut furthest = entries().filter(|entry| entry.is_done()).map(|entry| &entry.id).max();
        for phase in tree.live() {
            if phase.pairing.has_summary() {
                furthest = furthest.max(Some(&phase.id));
            }
        }
        // The roadmap's tick does not close the phase that STATE.md stands in while its own files object.
        if let Some(phase) = tree.current_phase()
            && Some(&phase.id) == furthest
            && phase.pairing.all_plans_ran()
            && tree.file_denying_done(phase).is_some()
        {
            return Some(Self {
                id: &phase.id,
                phase: Some(phase),
                step: NeededStep::Verify,
            });
        }
        let mut passed_over = None;
        for entry in entries() {
            let position = Self::in_phase(tree, &entry.id);
            match position.step {
                NeededStep::Nothing => {}
                _ if Some(position.id) >= furthest => return Some(position),
                NeededStep::Plan | NeededStep::Execute(_) if passed_over.is_none() => passed_over = Some(position),
                _ => {}
            }
        }
        if passed_over.is_some() {
            return passed_over;
        }
        Some(Self::in_phase(tree, furthest.or_else(|| last_shipped(tree))?))
    }

    /// Returns the number of the plan that is next or, if none is, of the last one, and how many plans there are.
    pub fn plan_count(&self) -> Option<(usize, usize)> {
        let phase = self.phase?;
        let plans = &phase.pairing.plans;
        let total = phase.plan_total();
        let reached = match self.step {
            NeededStep::Plan if !phase.pairing.has_summary() => return None,
            NeededStep::Plan | NeededStep::Execute(_) => plans.iter().take_while(|plan| plan.has_summary).count() + 1,
            NeededStep::Verify | NeededStep::Settle | NeededStep::Nothing => plans.len(),
        };
        (reached > 0).then_some((reached + phase.listed_orphans().count(), total))
    }

    pub fn has_begun(&self) -> bool {
        self.phase.is_some_and(|phase| phase.pairing.has_summary())
    }

    /// Returns what the `Status:` line of STATE.md should say.
    pub fn status(&self) -> &'static str {
        match self.step {
            NeededStep::Plan => "Ready to plan",
            NeededStep::Execute(_) if self.has_begun() => "In progress",
            NeededStep::Execute(_) => "Ready to execute",
            NeededStep::Verify => "Ready for verification",
            NeededStep::Settle => "In progress",
            NeededStep::Nothing => "Phase complete",
        }
    }

    fn in_phase(tree: &'a PlanningTree, id: &'a PhaseId) -> Self {
        let phase = tree.phases_with(id).iter().find(|phase| phase.is_live());
        let step = match phase {
            _ if is_closed(tree, id) => NeededStep::Nothing,
            Some(phase) => match (phase.pairing.unsummarised().next(), phase.completion()) {
                (Some(plan), _) => NeededStep::Execute(plan),
                (None, _) if !phase.unwritten_plans().is_empty() => NeededStep::Plan,
                (None, Completion::Finished) if phase.has_passed_verification() => NeededStep::Nothing,
                (None, _) if tree.finished_grade(phase).is_some() => NeededStep::Nothing,
                (None, _) if is_unsettled(tree, phase) => NeededStep::Settle,
                (None, _) if phase.pairing.has_summary() => NeededStep::Verify,
                (None, _) => NeededStep::Plan,
            },
            None => NeededStep::Plan,
        };
        Self { id, phase, step }
    }
}

/// Tells whether the work has gone on into a phase that is in doubt, and STATE.md has not followed it there.
fn is_unsettled(tree: &PlanningTree, phase: &Phase) -> bool {
    let is_ahead = tree.current_id().is_some_and(|current| *current < phase.id);
    is_ahead && phase.has_run() && !phase.has_passed_verification() && tree.doubt_about(phase).is_some()
}

fn last_shipped(tree: &PlanningTree) -> Option<&PhaseId> {
    let entry = tree.roadmap.as_ref()?.phases().filter(|entry| entry.is_done()).last()?;
    Some(&entry.id)
}

fn is_closed(tree: &PlanningTree, id: &PhaseId) -> bool {
    let Some(roadmap) = &tree.roadmap else {
        return false;
    };
    roadmap.entries_with(id).last().is_some_and(|entry| entry.is_finished())
}
