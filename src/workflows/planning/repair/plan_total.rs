//! Raises the B of `Plan: A of B` to the number of plans on disk.

use std::ops::Range;

use crate::repair::Edit;
use crate::text::words;
use crate::workflows::planning::model::{Phase, StateFile, says_done};

pub fn raised(state: &StateFile, phase: &Phase) -> Option<Vec<Edit>> {
    let work = &phase.pairing;
    let (counter, text) = (state.plan_counter.as_ref()?, state.source.text());
    let raise = |span: Range<usize>| {
        let written = Some(&text[span.clone()]).filter(|written| written.bytes().all(|byte| byte.is_ascii_digit()))?;
        let width = if written.starts_with('0') { written.len() } else { 0 };
        Some(Edit::replace(span, format!("{:0width$}", work.plans.len())))
    };
    let mut edits = vec![raise(counter.total.span.clone())?];
    // With every plan run, `2 of 2 complete` becomes `3 of 3 complete`, since `2 of 3 complete` is false.
    let rest = text[counter.span.end..].lines().next().unwrap_or_default();
    if work.all_plans_ran() && counter.reached == counter.total.value && says_done(rest) {
        if phase.unproven_summary().is_some() {
            return None;
        }
        let written = &text[counter.span.clone()];
        let (_, after) = words::number(written).filter(|(_, after)| !after.starts_with('-'))?;
        edits.push(raise(counter.span.start..counter.span.end - after.len())?);
    }
    Some(edits)
}
