//! The forms that a phase, a plan and a percentage take in STATE.md.

use std::ops::Range;

use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::{PhaseId, PlanNumber, Version};

const FIRST_YEAR: u64 = 2000;

/// A counter is written `2 of 5` or `2/5`.
#[derive(Clone, Debug)]
pub struct PositionCounter {
    pub reached: u64,
    pub total: Spanned<u64>,
    pub span: Range<usize>,
}

/// A figure of STATE.md counts either phases or plans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CountUnit {
    Phases,
    Plans,
}

impl CountUnit {
    /// Returns the frontmatter's keys for how many are complete, and for how many there are.
    pub fn keys(self) -> [&'static str; 2] {
        match self {
            Self::Phases => ["completed_phases", "total_phases"],
            Self::Plans => ["completed_plans", "total_plans"],
        }
    }
}

/// This is a count such as `6 of 10 plans` on the `Progress:` line.
#[derive(Clone, Debug)]
pub struct LineCount {
    pub reached: Spanned<u64>,
    pub total: Spanned<u64>,
    /// It is `None` if it counts something else, or in fractions.
    pub unit: Option<CountUnit>,
}

/// What a `Phase:` or `Plan:` value says.
#[derive(Clone, Debug)]
pub struct PositionValue<T> {
    pub named: Option<Spanned<T>>,
    pub counter: Option<PositionCounter>,
    /// The number may say how many are finished, rather than name one: `2 of 3`, `2 of TBD`.
    pub is_count: bool,
    /// It is the later of two that are named together, as in `2 & 3`.
    pub is_one_of_two: bool,
}

/// Reads `2 of 5 (Name)` or `02-name`, but not `3 phases` or `1-4`.
pub fn phase(text: &Spanned<String>) -> Option<PositionValue<PhaseId>> {
    let first = skip_label(&text.value, "phase");
    let later = second_of_two(first);
    let value = later.unwrap_or(first);
    let (id, rest) = PhaseId::strip(value)?;
    // A slug may start with a digit: `04-2fa`, `04-3d-view`, `14-14-name`.
    let range_end = rest.strip_prefix(['-', '–']).and_then(PhaseId::strip);
    let is_range = range_end.is_some_and(|(_, after)| !after.starts_with('-'));
    let is_date = id.number >= FIRST_YEAR && rest.starts_with('-');
    let is_amount = rest.starts_with('%') || words::strip_phrase(rest.trim_start(), "phases").is_some();
    if is_range || is_date || is_amount {
        return None;
    }
    let mut position = read_position(text, value, rest, id.number, Some(id));
    position.is_one_of_two = later.is_some();
    Some(position)
}

/// Returns the `3` of `2 & 3`, `2 + 3` or `2 and Phase 3`, with what follows it.
fn second_of_two(value: &str) -> Option<&str> {
    let (first, rest) = PhaseId::strip(value)?;
    let rest = rest.trim_start();
    let after_joiner = rest.strip_prefix(['&', '+']).or(words::strip_phrase(rest, "and"))?;
    let second = skip_label(after_joiner.trim_start(), "phase");
    let (second_id, _) = PhaseId::strip(second)?;
    (second_id > first).then_some(second)
}

/// Returns the phase of a status `Executing Phase 2`.
pub fn executed_phase(status: &Spanned<String>) -> Option<Spanned<PhaseId>> {
    let from_id = words::strip_phrase(words::skip_symbols(&status.value), "executing phase")?.trim_start();
    let (id, rest) = PhaseId::strip(from_id)?;
    Some(Spanned::new(id, span_of(status, words::before(from_id, rest))))
}

/// Returns each version in a milestone's name, with its spelling. One that comes first needs no `v`, as in `milestone: 1.0`.
pub fn versions_in(name: &str) -> Vec<(Version, &str)> {
    let mut versions = Vec::new();
    let first_word = name.split_whitespace().next().unwrap_or_default();
    if first_word.contains('.')
        && let Some((version, _)) = Version::strip(&format!("v{first_word}"))
    {
        versions.push((version, first_word));
    }
    versions.extend(Version::mentions(name));
    versions
}

pub fn line_counts(line: &Spanned<String>) -> Vec<LineCount> {
    words::tails(&line.value)
        .filter_map(|tail| line_count(line, tail))
        .collect()
}

fn line_count(line: &Spanned<String>, text: &str) -> Option<LineCount> {
    let (reached, rest) = words::number(text)?;
    let integer = words::before(&line.value, text).strip_suffix('.');
    let is_decimal = integer.is_some_and(|integer| integer.ends_with(char::is_numeric));
    let from_total = rest.strip_prefix('/').or_else(|| rest.strip_prefix(" of "))?;
    let (total, after) = words::number(from_total)?;
    let noun = after.trim_start();
    // `Phase 9 of 4 phases` starts with a position, and no count.
    let is_position = words::strip_suffix(words::before(&line.value, text), "phase ").is_some();
    let unit = if is_decimal || (is_position && reached > total) {
        None
    } else if words::strip_any(noun, &["plans", "plan"]).is_some() {
        Some(CountUnit::Plans)
    } else if words::strip_any(noun, &["phases", "phase"]).is_some() {
        Some(CountUnit::Phases)
    } else {
        None
    };
    Some(LineCount {
        reached: Spanned::new(reached, span_of(line, words::before(text, rest))),
        total: Spanned::new(total, span_of(line, words::before(from_total, after))),
        unit,
    })
}

/// Reads `1 of 3` or `02-01`, but not `1 plan executed`, plan 0 or another phase's plan.
pub fn plan(text: &Spanned<String>, current: Option<&PhaseId>) -> Option<PositionValue<PlanNumber>> {
    let value = skip_label(&text.value, "plan");
    let (number, rest) = match PlanNumber::strip_with_phase(value) {
        Some((phase, _, _)) if current.is_some_and(|current| *current != phase) => return None,
        Some((_, number, rest)) => (number, rest),
        None => PlanNumber::strip(value)?,
    };
    let is_decimal = rest.strip_prefix('.').is_some_and(words::starts_with_digit);
    let is_amount = words::strip_any(rest.trim_start(), &["plan", "plans"]).is_some();
    if is_decimal || is_amount {
        return None;
    }
    let named = (number.number > 0).then_some(number);
    Some(read_position(text, value, rest, number.number, named))
}

/// Returns the first figure before a `%`, rounded.
pub fn percentage(text: &Spanned<String>) -> Option<Spanned<u64>> {
    let head = text.value.split_once('%')?.0.trim_end();
    let start = head.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len();
    rounded_number(text, head[start..].trim_start_matches('.'))
}

/// Returns a frontmatter value: `40`, `"40"` or `40%`.
pub fn bare_percentage(text: &Spanned<String>) -> Option<Spanned<u64>> {
    rounded_number(text, text.value.trim_end_matches('%'))
}

fn rounded_number(text: &Spanned<String>, written: &str) -> Option<Spanned<u64>> {
    if !words::starts_with_digit(written) {
        return None;
    }
    let rounded_number: f64 = written.parse().ok()?;
    Some(Spanned::new(rounded_number.round() as u64, span_of(text, written)))
}

/// Skips emphasis, and a repeat of the label as in `Current Phase: Phase 4`.
fn skip_label<'a>(value: &'a str, label: &str) -> &'a str {
    let value = value.trim_start_matches(['*', '`', '_']);
    words::strip_phrase(value, label).map_or(value, str::trim_start)
}

/// Reads the `of 5` that may follow a number. `value` starts at that number, and `rest` right after it.
fn read_position<T>(
    text: &Spanned<String>,
    value: &str,
    rest: &str,
    reached: u64,
    named: Option<T>,
) -> PositionValue<T> {
    let named_span = span_of(text, words::before(value, rest));
    let after = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '*' || c == '`');
    let from_total = words::strip_phrase(after, "of").or(after.strip_prefix('/'));
    let total_text = from_total
        .unwrap_or_default()
        .trim_start()
        .trim_start_matches(['*', '`']);
    let mut counter = None;
    if let Some((total, rest)) = PhaseId::strip(total_text) {
        // `3+` and `3-5` are estimates.
        let is_range = rest.strip_prefix(['-', '–']).is_some_and(words::starts_with_digit);
        if !is_range && !rest.starts_with('+') {
            let total = Spanned::new(total.number, span_of(text, words::before(total_text, rest)));
            let span = named_span.start..total.span.end;
            counter = Some(PositionCounter { reached, total, span });
        }
    }
    PositionValue {
        named: named.map(|named| Spanned::new(named, named_span)),
        counter,
        is_count: from_total.is_some(),
        is_one_of_two: false,
    }
}

/// Returns the source range of `part`, a slice of the value. A quoted YAML scalar is one character longer at each end.
fn span_of(text: &Spanned<String>, part: &str) -> Range<usize> {
    let within = words::range_in(&text.value, part);
    let value_start = match text.span.len().checked_sub(text.value.len()) {
        Some(0) => text.span.start,
        Some(2) => text.span.start + 1,
        _ => return text.span.clone(),
    };
    value_start + within.start..value_start + within.end
}
