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
    /// Named for the phase rather than for one plan: `PLAN.md`, `03-SUMMARY.md`.
    pub is_for_phase: bool,
    /// The name less `PLAN` or `SUMMARY`.
    pub stem: String,
    pub document: Arc<PhaseDocument>,
}

/// Splits `03-01-PLAN` or `SUMMARY-03-01` into its kind and the rest.
pub fn split_kind(stem: &str) -> Option<(PlanFileKind, &str)> {
    let kinds = [(PlanFileKind::Summary, "summary"), (PlanFileKind::Plan, "plan")];
    let last = kinds
        .iter()
        .find_map(|(kind, word)| Some((*kind, words::strip_suffix(stem, word)?.strip_suffix('-')?)));
    let (kind, rest) = last.or_else(|| {
        kinds
            .iter()
            .find_map(|(kind, word)| Some((*kind, strip_part(stem, word)?)))
    })?;
    Some((kind, strip_part(rest, "plan").unwrap_or(rest)))
}

/// The plan number in what [`split_kind`] leaves, and whether that names the whole phase.
pub fn number_in(stem: &str, directory: &str, phase: Option<&PhaseId>) -> Option<(PlanNumber, bool)> {
    let rest = strip_part(stem, directory).unwrap_or(stem);
    if rest.is_empty() || (phase.is_some() && PhaseId::parse(rest).as_ref() == phase) {
        return Some((PlanNumber::parse(rest).unwrap_or(PlanNumber::FIRST), true));
    }
    let rest = match rest.split_once('-') {
        Some((word, after)) if !word.is_empty() && word.chars().all(char::is_alphabetic) => after,
        _ => rest,
    };
    let with_phase = PlanNumber::strip_with_phase(rest).filter(|(_, _, text)| text.is_empty() || text.starts_with('-'));
    Some((
        with_phase
            .map(|(_, number, _)| number)
            .or_else(|| PlanNumber::parse(rest))?,
        false,
    ))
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
