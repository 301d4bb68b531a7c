//! Phrases that several rules share.

use std::fmt::Display;

use crate::report::Finding;
use crate::report::text::{agree, counted, listed};
use crate::workflows::planning::model::{ActualPosition, PairedPlans, PlanFile, PlanningTree, StateFile};
use crate::workflows::planning::repair::attach;
use crate::workflows::planning::repair::position::{move_position, position_fact};

/// One list of dependencies gives no more findings than this; locating each costs the length of its line.
pub const MOST_PER_LIST: usize = 100;

/// Says how many plans have run, as in `2 of 3 plans have a summary`.
pub fn summarised(pairing: &PairedPlans) -> String {
    let done = pairing.plans.iter().filter(|plan| plan.has_summary).count();
    match pairing.plans.len() {
        0 => "it has a summary".to_owned(),
        1 if done == 1 => "its plan has a summary".to_owned(),
        1 => "its plan has no summary".to_owned(),
        2 if done == 2 => "both its plans have a summary".to_owned(),
        total if done == total => format!("all {total} plans have a summary"),
        total => format!(
            "{done} of {} {} a summary",
            counted(total, "plan"),
            agree(done, "has", "have")
        ),
    }
}

/// Completes "plans 2 and 3 ...", of plans that have no summary that counts.
pub fn not_run(pairing: &PairedPlans, plans: &[&PlanFile]) -> String {
    match pairing
        .stopped
        .iter()
        .find(|summary| plans.iter().any(|plan| plan.number == summary.number))
    {
        Some(summary) => format!("did not finish: {} says that it was stopped", summary.document.name),
        None => format!("{} no summary", agree(plans.len(), "has", "have")),
    }
}

/// Says where the files put the work, and what STATE.md should then read.
pub fn set_position(tree: &PlanningTree, state: &StateFile) -> String {
    // In strict mode the current phase must have a directory, which the next one may lack.
    let position = if tree.profile.is_strict() {
        None
    } else {
        ActualPosition::find(tree)
    };
    let Some(position) = position else {
        return "set the phase, plan and status in STATE.md to where the work stands".to_owned();
    };
    let id = position.id;
    let fact = position_fact(&position);
    let status = position.status();
    let plan = match position.plan_count() {
        Some((reached, total)) => format!("{reached} of {total}"),
        None => "none".to_owned(),
    };
    let mut advice = format!("{fact}, so write `Phase: {id}`, `Plan: {plan}` and `Status: {status}` in STATE.md");
    let mut keys = Vec::new();
    for key in ["current_phase", "current_plan", "status"] {
        if state.frontmatter.has(key) {
            keys.push(format!("`{key}`"));
        }
    }
    if !keys.is_empty() {
        advice += &format!(", and make {} in its frontmatter agree", listed(&keys));
    }
    advice
}

/// Attaches the repair that does what [`set_position`] advises.
pub fn moving_position(finding: Finding, tree: &PlanningTree, state: &StateFile) -> Finding {
    attach(finding, tree, &state.source, move_position(tree, state))
}

pub fn texts<T: Display>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
