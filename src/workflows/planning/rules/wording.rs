//! Phrases that several rules share.

use std::fmt::Display;

use crate::report::text::{agree, counted};
use crate::workflows::planning::model::pairing::Work;
use crate::workflows::planning::model::plan_file::PlanFile;

/// One list of dependencies gives no more findings than this; locating each costs the length of its line.
pub const MOST_PER_LIST: usize = 100;

/// `2 of 3 plans have a summary`.
pub fn summarised(work: &Work) -> String {
    let done = work.plans.iter().filter(|plan| plan.has_summary).count();
    match work.plans.len() {
        0 => "it has a summary".to_owned(),
        1 if done == 1 => "its plan has a summary".to_owned(),
        2 if done == 2 => "both its plans have a summary".to_owned(),
        total if done == total => format!("all {total} plans have a summary"),
        total => format!("{done} of {} {} a summary", counted(total, "plan"), agree(done, "has", "have")),
    }
}

/// Completes "plans 2 and 3 ...", of plans that have no summary that counts.
pub fn not_run(work: &Work, plans: &[&PlanFile]) -> String {
    match work.stopped.iter().find(|summary| plans.iter().any(|plan| plan.number == summary.number)) {
        Some(summary) => format!("did not finish: {} says that it was stopped", summary.document.name),
        None => format!("{} no summary", agree(plans.len(), "has", "have")),
    }
}

pub fn texts<T: Display>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
