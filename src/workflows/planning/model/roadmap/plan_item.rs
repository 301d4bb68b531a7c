//! `- [x] 02-01-PLAN.md — read CSV`: a plan that the roadmap lists for its phase.

use std::ops::Range;

use crate::text::item::Item;
use crate::text::words;
use crate::workflows::planning::model::id::{PhaseId, PlanNumber, without_project_code};

/// A plan item is a plan's line in the roadmap's checklist.
#[derive(Clone, Debug)]
pub struct PlanItem {
    pub number: PlanNumber,
    pub is_ticked: bool,
    pub is_struck: bool,
    pub span: Range<usize>,
}

impl PlanItem {
    /// With the phase that it names. `Plan 01: Name` names none.
    pub(super) fn parse(item: &Item) -> Option<(Option<PhaseId>, Self)> {
        let start = words::skip_symbols(item.text);
        let after_word = words::strip_phrase(start, "plan").map(words::skip_symbols);
        let (phase, number) = match PlanNumber::strip_with_phase(without_project_code(after_word.unwrap_or(start))) {
            Some((phase, number, _)) => (Some(phase), number),
            None => (None, PlanNumber::strip(after_word?)?.0),
        };
        let is_struck = words::before(item.text, start).contains("~~") || item.mark == Some("~");
        // With neither a box nor a stroke it is a remark about a plan.
        if item.mark.is_none() && !is_struck {
            return None;
        }
        let is_ticked = item.is_ticked();
        Some((
            phase,
            Self {
                number,
                is_ticked,
                is_struck,
                span: item.span(),
            },
        ))
    }
}
