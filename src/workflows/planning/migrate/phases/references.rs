//! Finds the phase numbers in a line of prose. Dates, versions, `AUTH-01` and `1/2` are none.

use crate::text::words;
use crate::workflows::planning::model::PhaseId;

/// The longest name that file systems allow.
pub const NAME_BYTES: usize = 255;
const EMPHASIS: [char; 6] = [' ', '\t', '\u{a0}', '*', '_', '`'];
/// A longer remark between two items ends the list.
const REMARK_BYTES: usize = 200;
/// A number before one of these counts them.
const COUNTED: &[&str] = &[
    "of",
    "more",
    "total",
    "plan",
    "plans",
    "phases",
    "task",
    "tasks",
    "requirement",
    "requirements",
    "reqs",
    "test",
    "tests",
    "file",
    "files",
    "items",
    "issues",
    "commits",
    "wave",
    "waves",
    "min",
    "minutes",
    "hour",
    "hours",
    "day",
    "days",
    "week",
    "weeks",
    "month",
    "months",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind<'a> {
    Phase,
    /// The T of `Phase N of T`.
    Total,
    /// The first part of a plan id.
    Plan,
    /// The start of this file name.
    File(&'a str),
}

#[derive(Debug)]
pub struct Reference<'a> {
    pub kind: Kind<'a>,
    pub id: PhaseId,
    /// The id, as a slice of the text.
    pub spelling: &'a str,
}

/// What makes a number a phase's.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lead {
    Phase,
    Phases,
    /// It continues a list, or starts one that needs no such word.
    Item,
}

/// The references in a line.
pub fn in_line(text: &str) -> Vec<Reference<'_>> {
    let start = words::skip_symbols(text);
    match words::strip_prefix(start, "depend").map(|rest| rest.trim_start_matches(char::is_alphabetic)) {
        Some(rest) => {
            let rest = rest.trim_start();
            scan(text, Some(words::strip_any(rest, &["on", "upon"]).unwrap_or(rest)))
        }
        None => scan(text, None),
    }
}

/// The references in a table cell that lists phases.
pub fn in_list(text: &str) -> Vec<Reference<'_>> {
    scan(text, Some(text))
}

/// `list` is the tail of `text` at which a list of bare ids may start.
fn scan<'a>(text: &'a str, list: Option<&'a str>) -> Vec<Reference<'a>> {
    let offset = |tail: &str| text.len() - tail.len();
    let mut scanner = Scanner {
        found: Vec::new(),
        lists_all: list.is_some(),
        in_list: list.is_some(),
        next_item: list.map(words::skip_symbols),
    };
    let mut read = 0;
    for tail in words::tails(text).filter(|tail| words::starts_with_digit(tail)) {
        let before = &text[..offset(tail)];
        // In `01-01/01-02` the slash parts two plans; elsewhere it is a path's or a fraction's.
        let follows_plan = read > 0 && before.get(read..) == Some("/");
        if before.len() >= read && (follows_plan || !is_glued(before)) {
            read = scanner.number(before, tail).map_or(read, offset);
        }
    }
    scanner.found
}

struct Scanner<'a> {
    found: Vec<Reference<'a>>,
    /// Even `Phase 1` may start a list.
    lists_all: bool,
    in_list: bool,
    next_item: Option<&'a str>,
}

impl<'a> Scanner<'a> {
    /// Reads the number that `tail` starts with. Returns what follows, if it was a reference.
    fn number(&mut self, before: &str, tail: &'a str) -> Option<&'a str> {
        let (id, rest) = PhaseId::strip(tail)?;
        let spelling = words::before(tail, rest);
        let name = if rest.starts_with('-') { file_name(tail) } else { "" };
        if words::strip_suffix(name, ".md").is_some() {
            self.found.push(Reference {
                kind: Kind::File(name),
                id,
                spelling,
            });
            return Some(&tail[name.len()..]);
        }
        let is_item = self.next_item.is_some_and(|item| item.len() == tail.len()) && !counts(rest);
        let lead = lead(before, rest).or(is_item.then_some(Lead::Item));
        if continues(rest, '/') {
            return None;
        }
        let second = rest
            .strip_prefix(['-', '–', '—'])
            .and_then(|tail| Some((tail, PhaseId::strip(tail)?)));
        let Some((at_second, (second, after))) = second else {
            return lead.map(|lead| self.phases(lead, [(id, spelling)], rest));
        };
        let second_spelling = words::before(at_second, after);
        let looks_like_plan = rest.starts_with('-') && second_spelling.starts_with('0') && lead != Some(Lead::Phases);
        match lead {
            // A third part makes it a date.
            _ if continues(after, '-') => None,
            Some(_) if id < second && !looks_like_plan && is_item && counts(after) => None,
            Some(lead) if id < second && !looks_like_plan => {
                Some(self.phases(lead, [(id, spelling), (second, second_spelling)], after))
            }
            _ => (rest.starts_with('-') && !second.is_decimal() && is_plan_id(before, spelling, second_spelling)).then(
                || {
                    self.found.push(Reference {
                        kind: Kind::Plan,
                        id,
                        spelling,
                    });
                    after
                },
            ),
        }
    }

    fn phases(&mut self, lead: Lead, ids: impl IntoIterator<Item = (PhaseId, &'a str)>, rest: &'a str) -> &'a str {
        self.found.extend(ids.into_iter().map(|(id, spelling)| Reference {
            kind: Kind::Phase,
            id,
            spelling,
        }));
        self.in_list = self.lists_all || lead == Lead::Phases || (lead == Lead::Item && self.in_list);
        self.next_item = next_item(rest, self.in_list);
        let at_total = words::strip_phrase(rest.trim_start_matches(EMPHASIS), "of").map(str::trim_start);
        if let Some((at_total, (id, after))) = at_total.and_then(|tail| Some((tail, PhaseId::strip(tail)?))) {
            self.found.push(Reference {
                kind: Kind::Total,
                id,
                spelling: words::before(at_total, after),
            });
        }
        rest
    }
}

fn lead(before: &str, rest: &str) -> Option<Lead> {
    let before = before.trim_end_matches(EMPHASIS);
    let label = before.strip_suffix(':').map(|label| label.trim_end_matches(EMPHASIS));
    let ends_with = |word: &str| {
        words::strip_suffix(label.unwrap_or(before), word)
            .is_some_and(|rest| !rest.ends_with(|c: char| c.is_ascii_alphanumeric()))
    };
    // `Phases: 3` and `per phase: 3 plans` give a count.
    let is_several = || rest.starts_with(['-', '–']) || next_item(rest, true).is_some_and(words::starts_with_digit);
    match label {
        Some(_)
            if ends_with("per phase") || (counts(rest) && words::strip_phrase(rest.trim_start(), "of").is_none()) =>
        {
            None
        }
        _ if ends_with("phase") => Some(Lead::Phase),
        _ => (ends_with("phases") && (label.is_none() || is_several())).then_some(Lead::Phases),
    }
}

/// Where the next id would stand, past a remark in parentheses and the words that join two items.
fn next_item(rest: &str, in_list: bool) -> Option<&str> {
    let rest = rest.trim_start_matches(EMPHASIS);
    let remark_end = rest
        .strip_prefix('(')
        .and_then(|inside| inside.bytes().take(REMARK_BYTES).position(|byte| byte == b')'));
    let rest = remark_end.map_or(rest, |end| rest[end + 2..].trim_start_matches(EMPHASIS));
    if !in_list {
        return words::strip_phrase(rest, "through").map(str::trim_start);
    }
    let after_mark = rest.strip_prefix([',', '&', '+', '-', '–', '→']).map(str::trim_start);
    let after_word = words::strip_any(after_mark.unwrap_or(rest), &["and", "or", "to", "through"]);
    after_word.or(after_mark).map(|item| item.trim_start_matches(EMPHASIS))
}

/// `02-01`, but `10-15` only where a plan is expected, as it is more often an estimate.
fn is_plan_id(before: &str, phase: &str, plan: &str) -> bool {
    let lead = before.trim_end_matches(|c: char| !c.is_alphanumeric());
    let is_expected = || {
        lead.is_empty()
            || ["plan", "plans", "[x"]
                .iter()
                .any(|word| words::strip_suffix(lead, word).is_some())
    };
    plan.len() >= 2 && (plan.starts_with('0') || phase.starts_with('0') || (phase.len() >= 2 && is_expected()))
}

pub fn file_name(text: &str) -> &str {
    let end = text
        .char_indices()
        .find(|&(at, c)| at > NAME_BYTES || !(c.is_alphanumeric() || "-_.".contains(c)));
    text[..end.map_or(text.len(), |(at, _)| at)].trim_end_matches(['.', '_'])
}

/// Whether the number goes on from a word or number before it.
fn is_glued(before: &str) -> bool {
    before
        .strip_suffix(['.', '-', '/'])
        .is_some_and(|rest| rest.ends_with(char::is_alphanumeric))
}

fn continues(rest: &str, mark: char) -> bool {
    rest.strip_prefix(mark).is_some_and(words::starts_with_digit)
}

fn counts(rest: &str) -> bool {
    rest.starts_with('%') || words::strip_any(rest.trim_start(), COUNTED).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The line with each reference in brackets: `[]` for a phase, `{}` for a plan or file, `<>` for a total.
    fn marked(line: &str) -> String {
        in_line(line).iter().rev().fold(line.to_owned(), |mut text, reference| {
            let [open, close] = match reference.kind {
                Kind::Phase => ['[', ']'],
                Kind::Total => ['<', '>'],
                Kind::Plan | Kind::File(_) => ['{', '}'],
            };
            text.replace_range(
                words::range_in(line, reference.spelling),
                &format!("{open}{}{close}", reference.spelling),
            );
            text
        })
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
