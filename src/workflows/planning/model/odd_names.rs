//! The numbers of plans and summaries that are not named `02-01-PLAN.md`, or in one of its usual variants.

use std::sync::Arc;

use super::document::Document;
use super::id::PlanNumber;
use super::plan_file::{Kind, PlanFile};
use crate::text::words;

/// Files about a plan, which are named after it.
const COMPANIONS: &[&str] = &["-outline", ".pre-bounce", "-review", "-check", "-verification", "-uat"];

/// `PLAN-02-name` and `05-SUMMARY-02`, as GSD reads them.
pub fn number_after_kind(stem: &str) -> Option<(Kind, PlanNumber)> {
    if COMPANIONS
        .iter()
        .any(|ending| words::strip_suffix(stem, ending).is_some())
    {
        return None;
    }
    words::tails(stem).find_map(|tail| {
        let plan = words::strip_prefix(tail, "plan-").map(|rest| (Kind::Plan, rest));
        let (kind, rest) = plan.or_else(|| Some((Kind::Summary, words::strip_prefix(tail, "summary-")?)))?;
        Some((kind, PlanNumber::strip(rest)?.0))
    })
}

/// A file such as `02-GAP-PLAN.md`.
pub struct Unnumbered {
    pub kind: Kind,
    pub stem: String,
    pub document: Arc<Document>,
}

impl Unnumbered {
    /// Its `plan`, written `02`, `01-02` or `02-name`.
    pub fn declared_number(&self) -> Option<PlanNumber> {
        let written = self.document.frontmatter().text("plan")?;
        let with_phase = PlanNumber::strip_with_phase(written).map(|(_, number, _)| number);
        with_phase.or_else(|| Some(PlanNumber::strip(written)?.0))
    }

    pub fn numbered(&self, number: PlanNumber) -> PlanFile {
        PlanFile {
            number,
            is_for_phase: false,
            stem: self.stem.clone(),
            document: Arc::clone(&self.document),
        }
    }
}
