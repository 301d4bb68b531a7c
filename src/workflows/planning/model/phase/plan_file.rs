//! What the names of a phase directory's plans and summaries say.

use std::sync::Arc;

use crate::text::words;
use crate::workflows::planning::model::id::{PhaseId, PlanNumber};
use crate::workflows::planning::model::phase::document::PhaseDocument;

/// A file's name tells whether it is a plan or a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlanFileKind {
    Plan,
    Summary,
}

/// A plan or a summary. The two are paired on `number` alone, since renumbering leaves old phase prefixes behind.
#[derive(Clone, Debug)]
pub struct PlanFile {
    pub number: PlanNumber,
    /// It is named for the phase rather than for one plan: `PLAN.md`, `03-SUMMARY.md`.
    pub is_for_phase: bool,
    /// This is the name without `PLAN` or `SUMMARY`.
    pub stem: String,
    pub document: Arc<PhaseDocument>,
}

/// Splits `03-01-PLAN` or `SUMMARY-03-01` into its kind and the rest. A word at the end counts before one at the start.
pub fn split_kind(stem: &str) -> Option<(PlanFileKind, &str)> {
    const KINDS: [(PlanFileKind, &str); 2] = [(PlanFileKind::Summary, "summary"), (PlanFileKind::Plan, "plan")];
    for (kind, word) in KINDS {
        if let Some(rest) = words::strip_suffix(stem, word).and_then(|rest| rest.strip_suffix('-')) {
            return Some((kind, strip_part(rest, "plan").unwrap_or(rest)));
        }
    }
    for (kind, word) in KINDS {
        if let Some(rest) = strip_part(stem, word) {
            return Some((kind, strip_part(rest, "plan").unwrap_or(rest)));
        }
    }
    None
}

/// Returns the plan number in what [`split_kind`] leaves, and whether that names the whole phase.
pub fn number_in(stem: &str, directory: &str, phase: Option<&PhaseId>) -> Option<(PlanNumber, bool)> {
    let rest = strip_part(stem, directory).unwrap_or(stem);
    if rest.is_empty() || (phase.is_some() && PhaseId::parse(rest).as_ref() == phase) {
        return Some((PlanNumber::parse(rest).unwrap_or(PlanNumber::FIRST), true));
    }
    let rest = match rest.split_once('-') {
        Some((word, after)) if !word.is_empty() && word.chars().all(char::is_alphabetic) => after,
        _ => rest,
    };
    match PlanNumber::strip_with_phase(rest) {
        Some((_, number, after)) if after.is_empty() || after.starts_with('-') => Some((number, false)),
        _ => Some((PlanNumber::parse(rest)?, false)),
    }
}

/// Strips a whole leading part of a hyphenated name.
fn strip_part<'a>(name: &'a str, part: &str) -> Option<&'a str> {
    let rest = words::strip_prefix(name, part)?;
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('-')
    }
}

/// Files with these endings are about a plan, and are named after it.
const COMPANIONS: &[&str] = &["-outline", ".pre-bounce", "-review", "-check", "-verification", "-uat"];

/// Reads `PLAN-02-name` and `05-SUMMARY-02` as GSD does.
pub fn number_after_kind(stem: &str) -> Option<(PlanFileKind, PlanNumber)> {
    let ends_with = |ending: &&str| words::strip_suffix(stem, ending).is_some();
    if COMPANIONS.iter().any(ends_with) {
        return None;
    }
    for tail in words::tails(stem) {
        for (kind, word) in [(PlanFileKind::Plan, "plan-"), (PlanFileKind::Summary, "summary-")] {
            if let Some((number, _)) = words::strip_prefix(tail, word).and_then(PlanNumber::strip) {
                return Some((kind, number));
            }
        }
    }
    None
}

/// A plan or summary whose name has no plan number, such as `02-GAP-PLAN.md`.
pub struct UnnumberedFile {
    pub kind: PlanFileKind,
    pub stem: String,
    pub document: Arc<PhaseDocument>,
}

impl UnnumberedFile {
    /// Returns the `plan` of its frontmatter, which is written `02`, `01-02` or `02-name`.
    pub fn declared_number(&self) -> Option<PlanNumber> {
        let written = self.document.frontmatter().text("plan")?;
        if let Some((_, number, _)) = PlanNumber::strip_with_phase(written) {
            return Some(number);
        }
        let (number, _) = PlanNumber::strip(written)?;
        Some(number)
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
