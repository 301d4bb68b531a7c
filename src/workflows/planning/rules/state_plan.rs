//! This rule of the check `state_accuracy` asks that STATE.md's plan keeps up with the summaries of its phase.

use super::state_position::STATE_BEHIND_DISK;
use crate::report::{Finding, Severity};
use crate::workflows::planning::model::{PlanningTree, StateFile};
use crate::workflows::planning::repair::attach;
use crate::workflows::planning::repair::position::advance_plan;

/// Reports a `Plan:` that is behind the last plan to have run, in a phase that has more to run. It is info, as the
/// workflow goes by the summaries.
pub fn behind_summaries(tree: &PlanningTree, state: &StateFile) -> Option<Finding> {
    let phase = tree.current_phase().filter(|phase| phase.is_open())?;
    let stated = state.plan.as_ref()?;
    let plans = &phase.pairing.plans;
    let run = plans.iter().take_while(|plan| plan.has_summary).count();
    // Otherwise the line may count plans as well as name one.
    let is_numbered_from_one = plans
        .iter()
        .zip(1..)
        .all(|(plan, number)| plan.file.number.number == number);
    if stated.value.number >= run as u64 || run == plans.len() || !is_numbered_from_one {
        return None;
    }
    let message = format!(
        "STATE.md is at plan {} of phase {}, but plan {run} has a summary already",
        stated.value, phase.id
    );
    let advice = format!("move it on; the next plan is {}", plans[run].file.document.name);
    let finding = Finding::new(&STATE_BEHIND_DISK, state.locate(&stated.span), message, advice)
        .severity(Severity::Info)
        .with("phase", phase.id.to_string());
    Some(attach(
        finding,
        tree,
        &state.source,
        advance_plan(tree, state, phase, run),
    ))
}
