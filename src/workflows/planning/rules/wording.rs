//! Phrases that several rules share.

use std::fmt::Display;

use crate::report::text::{agree, counted};
use crate::workflows::planning::model::pairing::Work;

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

pub fn texts<T: Display>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}
