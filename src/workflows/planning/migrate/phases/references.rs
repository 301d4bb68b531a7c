//! This module finds the phase numbers in a line of prose. Dates, versions, `AUTH-01` and `1/2` are none.

use crate::text::words;
use crate::workflows::planning::model::PhaseId;

/// File systems allow no longer name.
pub const NAME_BYTES: usize = 255;
const EMPHASIS: [char; 6] = [' ', '\t', '\u{a0}', '*', '_', '`'];
/// A longer remark between two items ends the list.
const REMARK_BYTES: usize = 200;
/// A number before one of these words counts them.
#[rustfmt::skip]
const COUNTED: &[&str] = &[
    "of", "more", "total", "plan", "plans", "phases", "task", "tasks", "requirement", "requirements", "reqs",
    "test", "tests", "file", "files", "items", "issues", "commits", "wave", "waves",
    "min", "minutes", "hour", "hours", "day", "days", "week", "weeks", "month", "months",
];

/// What a number in a text stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind<'a> {
    Phase,
    /// It is the T of `Phase N of T`.
    Total,
    /// It is the first part of a plan id.
    Plan,
    /// It is the start of this file name.
    File(&'a str),
}

/// A phase id in a text.
#[derive(Debug)]
pub struct PhaseReference<'a> {
    pub kind: ReferenceKind<'a>,
    pub id: PhaseId,
    /// This is the id as a slice of the text.
    pub spelling: &'a str,
}

impl<'a> PhaseReference<'a> {
    /// Reads the id that `text` starts with, and returns it with the rest.
    pub fn strip(text: &'a str, kind: ReferenceKind<'a>) -> Option<(Self, &'a str)> {
        let (id, rest) = PhaseId::strip(text)?;
        let spelling = words::before(text, rest);
        Some((Self { kind, id, spelling }, rest))
    }
}

/// What comes before a number and makes it a phase's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum NumberContext {
    WordPhase,
    WordPhases,
    /// The number continues a list, or starts one that needs no such word.
    ListItem,
}

/// Returns the references in a line. After `Depends on`, bare ids count too.
pub fn in_line(text: &str) -> Vec<PhaseReference<'_>> {
    let Some(rest) = words::strip_prefix(words::skip_symbols(text), "depend") else {
        return scan(text, None);
    };
    let rest = rest.trim_start_matches(char::is_alphabetic).trim_start();
    scan(text, Some(words::strip_any(rest, &["on", "upon"]).unwrap_or(rest)))
}

/// Returns the references in a table cell that lists phases.
pub fn in_list(text: &str) -> Vec<PhaseReference<'_>> {
    scan(text, Some(text))
}

/// `list` is the tail of `text` at which a list of bare ids may start.
fn scan<'a>(text: &'a str, list: Option<&'a str>) -> Vec<PhaseReference<'a>> {
    let mut scanner = ReferenceScanner {
        found: Vec::new(),
        is_always_list: list.is_some(),
        in_list: list.is_some(),
        next_item: list.map(words::skip_symbols),
    };
    let mut read_until = 0;
    for tail in words::tails(text).filter(|tail| words::starts_with_digit(tail)) {
        let before = words::before(text, tail);
        // In `01-01/01-02` the slash parts two plans; elsewhere it is a path's or a fraction's.
        let follows_plan = read_until > 0 && before.get(read_until..) == Some("/");
        if before.len() >= read_until
            && (follows_plan || !continues_word(before))
            && let Some(rest) = scanner.read_number(before, tail)
        {
            read_until = text.len() - rest.len();
        }
    }
    scanner.found
}

struct ReferenceScanner<'a> {
    found: Vec<PhaseReference<'a>>,
    /// Even `Phase 1` may start a list.
    is_always_list: bool,
    in_list: bool,
    /// An id at the start of this tail would continue the list.
    next_item: Option<&'a str>,
}

impl<'a> ReferenceScanner<'a> {
    /// Reads the number that `tail` starts with. Returns what follows, if it was a reference.
    fn read_number(&mut self, before: &str, tail: &'a str) -> Option<&'a str> {
        let (mut first, rest) = PhaseReference::strip(tail, ReferenceKind::Phase)?;
        let has_hyphen = rest.starts_with('-');
        let name = if has_hyphen { file_name(tail) } else { "" };
        if words::strip_suffix(name, ".md").is_some() {
            first.kind = ReferenceKind::File(name);
            self.found.push(first);
            return Some(&tail[name.len()..]);
        }
        if continues_number(rest, '/') {
            return None;
        }
        let is_item = self.next_item.map(str::len) == Some(tail.len()) && !is_count(rest);
        let context = phase_word(before, rest).or(is_item.then_some(NumberContext::ListItem));
        let after_dash = rest.strip_prefix(['-', '–', '—']).unwrap_or_default();
        let Some((second, after)) = PhaseReference::strip(after_dash, ReferenceKind::Phase) else {
            self.add_phases(context?, [first], rest);
            return Some(rest);
        };
        // Two numbers are a range or a plan id, but a third makes them a date.
        if continues_number(after, '-') {
            return None;
        }
        let looks_like_plan =
            has_hyphen && second.spelling.starts_with('0') && context != Some(NumberContext::WordPhases);
        if context.is_some() && first.id < second.id && !looks_like_plan {
            if is_item && is_count(after) {
                return None;
            }
            self.add_phases(context?, [first, second], after);
        } else if has_hyphen && !second.id.is_decimal() && is_plan_id(before, first.spelling, second.spelling) {
            first.kind = ReferenceKind::Plan;
            self.found.push(first);
        } else {
            return None;
        }
        Some(after)
    }

    /// Records the phases, and looks in `rest` for a total and for the next item of a list.
    fn add_phases(
        &mut self,
        context: NumberContext,
        phases: impl IntoIterator<Item = PhaseReference<'a>>,
        rest: &'a str,
    ) {
        self.found.extend(phases);
        match context {
            NumberContext::WordPhase => self.in_list = self.is_always_list,
            NumberContext::WordPhases => self.in_list = true,
            NumberContext::ListItem => {}
        }
        self.next_item = next_item(rest, self.in_list);
        if let Some(after_of) = words::strip_phrase(rest.trim_start_matches(EMPHASIS), "of")
            && let Some((total, _)) = PhaseReference::strip(after_of.trim_start(), ReferenceKind::Total)
        {
            self.found.push(total);
        }
    }
}

/// Tells whether `Phase` or `Phases` introduces the number between `before` and `rest`.
fn phase_word(before: &str, rest: &str) -> Option<NumberContext> {
    let before = before.trim_end_matches(EMPHASIS);
    let has_colon = before.ends_with(':');
    let label = before.strip_suffix(':').unwrap_or(before).trim_end_matches(EMPHASIS);
    let ends_with = |word: &str| {
        words::strip_suffix(label, word).is_some_and(|rest| !rest.ends_with(|c: char| c.is_ascii_alphanumeric()))
    };
    // `per phase: 3` and `Phase: 3 plans` give a count, and so does `Phases: 3`.
    let has_total = words::strip_phrase(rest.trim_start(), "of").is_some();
    if has_colon && (ends_with("per phase") || (is_count(rest) && !has_total)) {
        return None;
    }
    if ends_with("phase") {
        return Some(NumberContext::WordPhase);
    }
    let is_several = rest.starts_with(['-', '–']) || next_item(rest, true).is_some_and(words::starts_with_digit);
    (ends_with("phases") && (!has_colon || is_several)).then_some(NumberContext::WordPhases)
}

/// Returns where the next id would stand, past a remark in parentheses and the words that join two items.
fn next_item(rest: &str, in_list: bool) -> Option<&str> {
    let mut rest = rest.trim_start_matches(EMPHASIS);
    if let Some(remark) = rest.strip_prefix('(')
        && let Some(end) = remark.bytes().take(REMARK_BYTES).position(|byte| byte == b')')
    {
        rest = remark[end + 1..].trim_start_matches(EMPHASIS);
    }
    if !in_list {
        return words::strip_phrase(rest, "through").map(str::trim_start);
    }
    let after_mark = rest.strip_prefix([',', '&', '+', '-', '–', '→']).map(str::trim_start);
    let after_word = words::strip_any(after_mark.unwrap_or(rest), &["and", "or", "to", "through"]);
    Some(after_word.or(after_mark)?.trim_start_matches(EMPHASIS))
}

/// `02-01` is a plan id. `10-15` is more often an estimate, so it is one only where a plan is expected.
fn is_plan_id(before: &str, phase: &str, plan: &str) -> bool {
    let before = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    let ends_with = |word: &str| words::strip_suffix(before, word).is_some();
    let is_expected = before.is_empty() || ends_with("plan") || ends_with("plans") || ends_with("[x");
    plan.len() >= 2 && (plan.starts_with('0') || phase.starts_with('0') || (phase.len() >= 2 && is_expected))
}

/// Returns the file name that `text` starts with.
pub fn file_name(text: &str) -> &str {
    let is_end = |&(offset, c): &(usize, char)| offset > NAME_BYTES || !(c.is_alphanumeric() || "-_.".contains(c));
    let end = text.char_indices().find(is_end).map_or(text.len(), |(end, _)| end);
    text[..end].trim_end_matches(['.', '_'])
}

/// Tells whether a number after this text goes on from a word or another number.
fn continues_word(before: &str) -> bool {
    let word = before.strip_suffix(['.', '-', '/']).unwrap_or_default();
    word.ends_with(char::is_alphanumeric)
}

fn continues_number(rest: &str, mark: char) -> bool {
    rest.strip_prefix(mark).is_some_and(words::starts_with_digit)
}

/// Tells whether the number before `rest` counts something.
fn is_count(rest: &str) -> bool {
    rest.starts_with('%') || words::strip_any(rest.trim_start(), COUNTED).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Puts each reference in brackets: `[]` for a phase, `{}` for a plan or file, `<>` for a total.
    fn marked(line: &str) -> String {
        let mut text = line.to_owned();
        for PhaseReference { kind, spelling, .. } in in_line(line).into_iter().rev() {
            let bracketed = match kind {
                ReferenceKind::Phase => format!("[{spelling}]"),
                ReferenceKind::Total => format!("<{spelling}>"),
                ReferenceKind::Plan | ReferenceKind::File(_) => format!("{{{spelling}}}"),
            };
            text.replace_range(words::range_in(line, spelling), &bracketed);
        }
        text
    }

    #[test]
    fn references_are_told_from_other_numbers() {
        for expected in [
            "PHASE [1], then /kata-plan-phase [02.1] and **Phase [2a]**.",
            "Phases [1]-[3], [5] and [7], 12 plans",
            "Phases [01]–[03]; Phase [4] through [6]",
            "Phase [1], 2 days late",
            "Phase: [1] of <4> (Charts)",
            "**Depends on**: Phase [1] (Store), [2], and {03}-01",
            "**Dependencies:** [1], [2]-[3]",
            "Depends on: 2 weeks of data",
            "**Phases:** 3",
            "Plans per phase: 2",
            "- [ ] {02}-01-axes-PLAN.md, {02}-RESEARCH.md, {02}-01/{02}-02",
            "Phase {01}-01 is complete",
            "- [x] {10}-11: takes 10-15 minutes, or 1-2 days",
            "Due 2026-01-02 or 01-02-2026, in Phase 2026-01-02; v1.01-02, AUTH-01, AUTH-01-02, 1/2, Phase 1/2",
            "see notes/01-01-PLAN.md and the subphase 2",
        ] {
            let line = expected
                .replace("[ ]", "( )")
                .replace("[x]", "(x)")
                .replace(['[', ']', '{', '}', '<', '>'], "");
            assert_eq!(marked(&line.replace("( )", "[ ]").replace("(x)", "[x]")), expected);
        }
    }
}
