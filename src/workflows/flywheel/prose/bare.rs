//! Tells `P1 migration drops the table` from `P1 tickets come first`, where no punctuation follows the severity.

use super::markup::words;
use super::rating::Rating;
use crate::text::words::is_among;

/// What a plan may itself rank as P1.
#[rustfmt::skip]
const RANKED: &[&str] = &[
    "tickets", "incidents", "alerts", "pages", "bugs", "defects", "requirements", "features", "tasks", "jobs",
    "requests", "messages", "customers", "users", "cases", "scenarios", "tests", "goals", "ones",
];
/// After these, the sentence is about the severity itself.
const ABOUT_THE_RANK: &[&str] = &[
    "is", "are", "was", "were", "has", "have", "would", "will", "can", "may", "might", "does", "did", "means", "mean",
    "denotes", "marks", "applies", "seems", "remains", "stays", "needs", "requires", "only", "not", "count", "total",
    "vs", "versus", "through", "as", "at", "by", "for", "from", "in", "of", "on", "with", "if", "when", "here",
    "above", "below", "first",
];
/// A sentence with one of these approves, unless it also has a negation.
const APPROVALS: &[&str] =
    &["covered", "fine", "sound", "good", "ok", "complete", "correct", "clear", "addressed", "handled", "resolved"];
const NEGATIONS: &[&str] = &["no", "not", "t", "never", "but", "without"];

/// `text` is what follows the severity.
pub fn states_a_fault(text: &str) -> bool {
    let Some(first) = words(text).next() else { return false };
    let has = |list: &[&str]| words(text).any(|word| is_among(word, list));
    let is_about_the_rank = Rating::is_part_of_one(first) || is_among(first, ABOUT_THE_RANK);
    let is_about_the_plans_own = words(text).take(2).any(|word| is_among(word, RANKED));
    let approves = has(APPROVALS) && !has(NEGATIONS);
    !(is_about_the_rank || is_about_the_plans_own || approves)
}
