//! The numbers of plans and summaries that are not named `02-01-PLAN.md`, or in one of its usual variants.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::directory::Directory;
use super::document::Document;
use super::id::PlanNumber;
use super::plan_file::{Kind, PlanFile};
use crate::text::words;

/// Files about a plan, which are named after it.
const COMPANIONS: &[&str] = &["-outline", ".pre-bounce", "-review", "-check", "-verification", "-uat"];

/// `PLAN-02-name` and `05-SUMMARY-02`, as GSD reads them.
pub fn number_after_kind(stem: &str) -> Option<(Kind, PlanNumber)> {
    if COMPANIONS.iter().any(|ending| words::strip_suffix(stem, ending).is_some()) {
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

/// Adds each plan whose frontmatter gives it a free number, and each summary of a plan that has none yet.
/// The others are notes, such as the summary of a later fix.
pub fn number_by_frontmatter(directory: &mut Directory, files: &[Unnumbered]) {
    let mut planned: HashSet<PlanNumber> = directory.plans.iter().map(|plan| plan.number).collect();
    let summaries: Vec<&Unnumbered> = files.iter().filter(|file| file.kind == Kind::Summary).collect();
    let summary_stems: HashSet<&String> = summaries.iter().map(|summary| &summary.stem).collect();
    let mut by_stem = HashMap::new();
    for plan in files.iter().filter(|file| file.kind == Kind::Plan) {
        match plan.declared_number().filter(|number| planned.insert(*number)) {
            Some(number) => {
                by_stem.insert(&plan.stem, number);
                directory.plans.push(plan.numbered(number));
            }
            None if plan.stem.contains(|c: char| c.is_ascii_digit()) => {
                directory.has_unnumbered_plan = true;
                if !summary_stems.contains(&plan.stem) && !plan.document.is_dropped() {
                    directory.unpaired_plans.push(Arc::clone(&plan.document));
                }
            }
            // With no digit at all it is about a plan, as `PLAN-CHECK.md` is.
            None => {}
        }
    }
    let mut summarised: HashSet<PlanNumber> = directory.summaries.iter().map(|summary| summary.number).collect();
    for summary in summaries {
        let number = by_stem.get(&summary.stem).copied().or_else(|| summary.declared_number());
        if let Some(number) = number.filter(|number| planned.contains(number) && summarised.insert(*number)) {
            directory.summaries.push(summary.numbered(number));
        }
    }
}

impl Unnumbered {
    /// Its `plan`, written `02`, `01-02` or `02-name`.
    fn declared_number(&self) -> Option<PlanNumber> {
        let written = self.document.frontmatter().text("plan")?;
        let with_phase = PlanNumber::strip_with_phase(written).map(|(_, number, _)| number);
        with_phase.or_else(|| Some(PlanNumber::strip(written)?.0))
    }

    fn numbered(&self, number: PlanNumber) -> PlanFile {
        PlanFile { number, is_for_phase: false, stem: self.stem.clone(), document: Arc::clone(&self.document) }
    }
}
