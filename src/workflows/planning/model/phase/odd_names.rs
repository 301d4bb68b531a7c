//! The numbers of plans and summaries that are not named `02-01-PLAN.md`, or in one of its usual variants.

use std::sync::Arc;

use crate::text::words;
use crate::workflows::planning::model::id::PlanNumber;
use crate::workflows::planning::model::phase::document::PhaseDocument;
use crate::workflows::planning::model::phase::plan_file::{PlanFile, PlanFileKind};

/// Files about a plan, which are named after it.
const COMPANIONS: &[&str] = &["-outline", ".pre-bounce", "-review", "-check", "-verification", "-uat"];

/// `PLAN-02-name` and `05-SUMMARY-02`, as GSD reads them.
pub fn number_after_kind(stem: &str) -> Option<(PlanFileKind, PlanNumber)> {
    if COMPANIONS
        .iter()
        .any(|ending| words::strip_suffix(stem, ending).is_some())
    {
        return None;
    }
    words::tails(stem).find_map(|tail| {
        let plan = words::strip_prefix(tail, "plan-").map(|rest| (PlanFileKind::Plan, rest));
        let (kind, rest) = plan.or_else(|| Some((PlanFileKind::Summary, words::strip_prefix(tail, "summary-")?)))?;
        Some((kind, PlanNumber::strip(rest)?.0))
    })
}

/// A file such as `02-GAP-PLAN.md`.
pub struct UnnumberedFile {
    pub kind: PlanFileKind,
    pub stem: String,
    pub document: Arc<PhaseDocument>,
}

impl UnnumberedFile {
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
