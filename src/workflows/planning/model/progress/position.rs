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
    Nothing,
}

impl<'a> ActualPosition<'a> {
    /// The furthest phase with work, if that is unfinished; else the next open one, or an open one that was passed over.
    pub fn find(tree: &'a PlanningTree) -> Option<Self> {
        let entries = || tree.roadmap.iter().flat_map(|roadmap| roadmap.live());
        let with_summary = tree
            .live()
            .filter(|phase| phase.pairing.has_summary())
            .map(|phase| &phase.id);
        let furthest = with_summary
            .chain(entries().filter(|entry| entry.is_done()).map(|entry| &entry.id))
            .max();
        // The roadmap's tick does not close the phase that STATE.md stands in while its own files object.
        let is_held = |phase: &&Phase| {
            Some(&phase.id) == furthest && phase.pairing.all_plans_ran() && tree.file_denying_done(phase).is_some()
        };
        if let Some(phase) = tree.current_phase().filter(is_held) {
            return Some(Self {
                id: &phase.id,
                phase: Some(phase),
                step: NeededStep::Verify,
            });
        }
        let is_open = |id: &&PhaseId| !is_closed(tree, id);
        let open: Vec<Self> = entries()
            .map(|entry| &entry.id)
            .filter(is_open)
            .map(|id| Self::at(tree, id))
            .collect();
        let (earlier, later): (Vec<_>, Vec<_>) = open.into_iter().partition(|open| Some(open.id) < furthest);
        let next = later.into_iter().find(|open| !matches!(open.step, NeededStep::Nothing));
        let passed_over = || {
            earlier
                .into_iter()
                .find(|open| matches!(open.step, NeededStep::Plan | NeededStep::Execute(_)))
        };
        next.or_else(passed_over)
            .or_else(|| Some(Self::at(tree, furthest.or_else(|| last_shipped(tree))?)))
    }

    fn at(tree: &'a PlanningTree, id: &'a PhaseId) -> Self {
        let phase = tree.phases_with(id).iter().find(|phase| phase.is_live());
        let step = match phase {
            _ if is_closed(tree, id) => NeededStep::Nothing,
            Some(phase) => match (phase.pairing.unsummarised().next(), phase.completion()) {
                (Some(plan), _) => NeededStep::Execute(plan),
                (None, Completion::Finished) if phase.has_passed_verification() => NeededStep::Nothing,
                (None, _) if phase.pairing.has_summary() => NeededStep::Verify,
                (None, _) => NeededStep::Plan,
            },
            None => NeededStep::Plan,
        };
        Self { id, phase, step }
    }
}

fn last_shipped(tree: &PlanningTree) -> Option<&PhaseId> {
    tree.roadmap
        .as_ref()?
        .phases()
        .filter(|entry| entry.is_done())
        .map(|entry| &entry.id)
        .last()
}

fn is_closed(tree: &PlanningTree, id: &PhaseId) -> bool {
    let entry = tree
        .roadmap
        .as_ref()
        .and_then(|roadmap| roadmap.entries_with(id).last());
    entry.is_some_and(|entry| entry.is_finished())
}
