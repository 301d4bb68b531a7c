//! Phrases that several rules share.

use std::fmt::Display;

use crate::planning::pairing::Work;
use crate::report::text::counted;

const LISTED: usize = 5;
/// One list of dependencies gives no more findings than this; locating each costs the length of its line.
pub const MOST_PER_LIST: usize = 100;

/// `a`, `a and b`, `a, b and c`; a long list ends `and 4 more`.
pub fn listed(items: &[impl Display]) -> String {
    let mut names: Vec<String> = items.iter().take(LISTED).map(ToString::to_string).collect();
    if items.len() > LISTED {
        names.push(format!("{} more", items.len() - LISTED));
    }
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => names.concat(),
    }
}

/// `phase 2`, `phases 2 and 3`.
pub fn numbered(noun: &str, items: &[impl Display]) -> String {
    format!("{noun}{} {}", agree(items.len(), "", "s"), listed(items))
}

pub fn agree<'a>(count: usize, one: &'a str, several: &'a str) -> &'a str {
    if count == 1 { one } else { several }
}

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
