//! The words that declare a phase: `Phase 3: Name (remark)`, or a table's `3. Name`.

use crate::text::words::{self, DASHES, without_project_code};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::status::PhaseProgress;

/// All but the id are slices of the line.
#[derive(Debug)]
pub struct PhaseTitle<'a> {
    /// The emoji, emphasis and `[TAG]` that come first.
    pub lead: &'a str,
    pub id: PhaseId,
    pub spelling: &'a str,
    /// A parenthesis right after the id, as in `Phase 8 (dropped)`.
    pub parenthesis: &'a str,
    pub name: &'a str,
    /// What follows the name.
    pub tail: &'a str,
}

impl<'a> PhaseTitle<'a> {
    /// `Phase ID`, perhaps a parenthesis, then a colon, a spaced dash or the end.
    pub fn parse(text: &'a str) -> Option<Self> {
        let start = skip_lead(text);
        let at_id = without_project_code(words::strip_prefix(start, "phase")?.trim_start());
        let (id, after_id) = PhaseId::strip(at_id)?;
        let (aside, rest) = strip_aside(skip_emphasis(after_id));
        let rest = skip_emphasis(rest);
        let named = strip_separator(rest).or_else(|| words::skip_symbols(rest).is_empty().then_some(rest))?;
        let (name, tail) = split_name(named);
        Some(Self {
            lead: words::before(text, start),
            id,
            spelling: words::before(at_id, after_id),
            parenthesis: aside,
            name,
            tail,
        })
    }

    /// A table's first cell: `01`, `1. Name`, `1 Name`, `01-name` or `Phase 1: Name`.
    pub fn parse_cell(cell: &'a str) -> Option<Self> {
        let at_id = words::skip_symbols(cell);
        let Some((id, after_id)) = PhaseId::strip(at_id) else {
            return Self::parse(cell);
        };
        let rest = skip_emphasis(after_id);
        let named = strip_separator(rest)
            .or_else(|| rest.strip_prefix(['.', '-']))
            .unwrap_or(rest);
        // `1-15`, `03-01` and `1, 2` speak of several phases, or of a plan; `4 2FA` and `4 3D view` have a name.
        let has_second_number = PhaseId::strip(words::skip_symbols(rest))
            .is_some_and(|(second, _)| second.letter.is_none() || rest.starts_with(['-', '–']));
        if has_second_number && !rest.starts_with(['.', ':']) {
            return None;
        }
        let (name, tail) = split_name(named);
        let lead = words::before(cell, at_id);
        let spelling = words::before(at_id, after_id);
        Some(Self {
            lead,
            id,
            spelling,
            parenthesis: &after_id[..0],
            name,
            tail,
        })
    }

    pub fn is_bold(&self) -> bool {
        self.lead.contains("**") || self.lead.contains("__")
    }

    /// The words that call the phase off: a struck name, or a word such as `deferred` right after it.
    pub fn dropping_words(&self) -> Option<&'a str> {
        let struck = self.lead.contains("~~") || self.tail.starts_with("~~");
        let word = [self.parenthesis, self.tail]
            .into_iter()
            .map(words::skip_symbols)
            .find_map(|text| {
                PhaseProgress::strip(text)
                    .filter(|(progress, _)| *progress == PhaseProgress::Dropped)
                    .map(|(_, rest)| words::before(text, rest))
            });
        word.or(struck.then_some(self.name))
    }
}

fn skip_lead(text: &str) -> &str {
    let start = words::skip_symbols(text);
    let is_tag = words::before(text, start).ends_with('[') && words::strip_prefix(start, "phase").is_none();
    match start.split_once(']') {
        Some((_, rest)) if is_tag => rest.trim_start_matches([' ', '*']),
        _ => start,
    }
}

/// Keeps the space before a dash, which tells a separator from a range.
fn skip_emphasis(text: &str) -> &str {
    text.trim_start_matches(['*', '~', '_', ']'])
}

fn strip_aside(text: &str) -> (&str, &str) {
    text.trim_start()
        .strip_prefix('(')
        .and_then(|inside| inside.split_once(')'))
        .unwrap_or((&text[..0], text))
}

fn strip_separator(text: &str) -> Option<&str> {
    let colon = text.trim_start().strip_prefix([':', '：']);
    colon
        .or_else(|| text.strip_prefix(". "))
        .or_else(|| strip_spaced_dash(text))
}

fn strip_spaced_dash(text: &str) -> Option<&str> {
    let dashed = text
        .strip_prefix(char::is_whitespace)?
        .trim_start()
        .strip_prefix(DASHES)?;
    dashed.trim_start_matches(DASHES).strip_prefix(char::is_whitespace)
}

fn split_name(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "*~".contains(c));
    let ends_name = |&(at, c): &(usize, char)| {
        let rest = &text[at..];
        ["**", "~~", " (", " [", "](", "（"]
            .iter()
            .any(|end| rest.starts_with(end))
            || PhaseProgress::from_mark(c).is_some()
            || (c == ' ' && rest[1..].starts_with(DASHES) && strip_spaced_dash(rest).is_some())
    };
    let (name, tail) = text.split_at(text.char_indices().find(ends_name).map_or(text.len(), |(at, _)| at));
    (name.trim_end(), tail)
}
