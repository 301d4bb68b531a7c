//! Raises the B of `Plan: A of B` to the number of plans on disk.

use crate::disk::repair::Edit;
use crate::planning::pairing::Work;
use crate::planning::state::State;
use crate::planning::words;

pub fn raised(state: &State, work: &Work) -> Option<Vec<Edit>> {
    let (counter, text) = (state.plan_counter.as_ref()?, state.source.text());
    let (written, rest) = (&text[counter.total.span.clone()], text[counter.total.span.end..].lines().next());
    // With every plan run, `2 of 2 complete` would become `2 of 3 complete`, which is false.
    let claims_all = counter.reached == counter.total.value
        && rest.is_some_and(|rest| words::says(rest, &["complete", "completed", "done"]));
    if (claims_all && work.is_full()) || !written.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let width = if written.starts_with('0') { written.len() } else { 0 };
    Some(vec![Edit::replace(counter.total.span.clone(), format!("{:0width$}", work.plans.len()))])
}
