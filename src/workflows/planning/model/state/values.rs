//! The forms that a phase, a plan and a percentage take in STATE.md.

use std::ops::Range;

use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::{PhaseId, PlanNumber};

const FIRST_YEAR: u64 = 2000;

/// `2 of 5` or `2/5`.
#[derive(Clone, Debug)]
pub struct Counter {
    pub reached: u64,
    pub total: Spanned<u64>,
    pub span: Range<usize>,
}

/// What a `Phase:` or `Plan:` value says.
#[derive(Clone, Debug)]
pub struct Claim<T> {
    pub named: Option<Spanned<T>>,
    pub counter: Option<Counter>,
    /// The number may say how many are finished, rather than name one: `2 of 3`, `2 of TBD`.
    pub is_count: bool,
}

/// `2 of 5 (Name)` or `02-name`, but not `3 phases` or `1-4`.
pub fn phase(text: &Spanned<String>) -> Option<Claim<PhaseId>> {
    let value = unadorned(&text.value, "phase");
    let (id, rest) = PhaseId::strip(value)?;
    // A slug may start with a digit: `04-2fa`, `04-3d-view`, `14-14-name`.
    let is_range =
        rest.strip_prefix(['-', '–']).and_then(PhaseId::strip).is_some_and(|(_, after)| !after.starts_with('-'));
    let is_date = id.number >= FIRST_YEAR && rest.starts_with('-');
    let is_amount = rest.starts_with('%') || words::strip_phrase(rest.trim_start(), "phases").is_some();
    (!is_range && !is_date && !is_amount).then(|| claim(text, value, rest, id.number, Some(id)))
}

/// `1 of 3` or `02-01`, but not `1 plan executed`, plan 0 or another phase's plan.
pub fn plan(text: &Spanned<String>, current: Option<&PhaseId>) -> Option<Claim<PlanNumber>> {
    let value = unadorned(&text.value, "plan");
    let (number, rest) = match PlanNumber::strip_with_phase(value) {
        Some((phase, number, rest)) => current.is_none_or(|current| *current == phase).then_some((number, rest))?,
        None => PlanNumber::strip(value)?,
    };
    let is_decimal = rest.strip_prefix('.').is_some_and(words::starts_with_digit);
    let is_amount = words::strip_any(rest.trim_start(), &["plan", "plans"]).is_some();
    (!is_decimal && !is_amount).then(|| claim(text, value, rest, number.number, Some(number).filter(|n| n.number > 0)))
}

/// The first figure before a `%`, rounded.
pub fn percentage(text: &Spanned<String>) -> Option<Spanned<u64>> {
    let head = text.value.split_once('%')?.0.trim_end();
    let start = head.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len();
    figure(text, head[start..].trim_start_matches('.'))
}

/// A frontmatter value: `40`, `"40"` or `40%`.
pub fn bare_percentage(text: &Spanned<String>) -> Option<Spanned<u64>> {
    figure(text, text.value.trim_end_matches('%'))
}

fn figure(text: &Spanned<String>, written: &str) -> Option<Spanned<u64>> {
    let figure = written.parse::<f64>().ok().filter(|_| words::starts_with_digit(written))?;
    Some(Spanned::new(figure.round() as u64, span_of(text, written)))
}

/// Skips emphasis, and a repeat of the label as in `Current Phase: Phase 4`.
fn unadorned<'a>(value: &'a str, label: &str) -> &'a str {
    let value = value.trim_start_matches(['*', '`', '_']);
    words::strip_phrase(value, label).map_or(value, str::trim_start)
}

fn claim<T>(text: &Spanned<String>, value: &str, rest: &str, reached: u64, named: Option<T>) -> Claim<T> {
    let named_span = span_of(text, words::before(value, rest));
    let after = rest.trim_start_matches(['*', '`', ' ']);
    let at_total = words::strip_phrase(after, "of").or_else(|| after.strip_prefix('/')).map(str::trim_start);
    let counter = at_total.map(|at_total| at_total.trim_start_matches(['*', '`'])).and_then(|at_total| {
        let (total, rest) = PhaseId::strip(at_total)?;
        // `3+` and `3-5` are estimates.
        let is_exact = !rest.starts_with('+') && !rest.strip_prefix(['-', '–']).is_some_and(words::starts_with_digit);
        let total = Spanned::new(total.number, span_of(text, words::before(at_total, rest)));
        is_exact.then_some(Counter { reached, span: named_span.start..total.span.end, total })
    });
    Claim { named: named.map(|named| Spanned::new(named, named_span)), counter, is_count: at_total.is_some() }
}

/// The source range of `part`, a slice of the value. A quoted YAML scalar is one character longer at each end.
fn span_of(text: &Spanned<String>, part: &str) -> Range<usize> {
    let within = words::range_in(&text.value, part);
    match text.span.len().checked_sub(text.value.len()) {
        Some(quotes @ (0 | 2)) => {
            text.span.start + quotes / 2 + within.start..text.span.start + quotes / 2 + within.end
        }
        _ => text.span.clone(),
    }
}
