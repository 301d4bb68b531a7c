//! The words that declare a phase: `Phase 3: Name (remark)`, or a table's `3. Name`.

use crate::text::labels::COLONS;
use crate::text::words::{self, DASHES, without_project_code};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::status::PhaseProgress;

/// The parts of a line that declares a phase. All but the id are slices of the line.
#[derive(Debug)]
pub struct PhaseTitle<'a> {
    /// These are the emoji, emphasis and `[TAG]` that come first.
    pub lead: &'a str,
    pub id: PhaseId,
    /// This is the id as it is written.
    pub spelling: &'a str,
    /// A parenthesis may stand right after the id, as in `Phase 8 (dropped)`.
    pub parenthesis: &'a str,
    pub name: &'a str,
    /// This is all that follows the name.
    pub tail: &'a str,
}

impl<'a> PhaseTitle<'a> {
    /// Reads `Phase ID`, perhaps a parenthesis, then a colon, a spaced dash or the end.
    pub fn parse(text: &'a str) -> Option<Self> {
        let start = skip_lead(text);
        let at_id = without_project_code(words::strip_prefix(start, "phase")?.trim_start());
        let (id, after_id) = PhaseId::strip(at_id)?;
        let (parenthesis, rest) = strip_parenthesis(skip_emphasis(after_id));
        let rest = skip_emphasis(rest);
        let named = match strip_separator(rest) {
            Some(named) => named,
            None if words::skip_symbols(rest).is_empty() => rest,
            None => return None,
        };
        let (name, tail) = split_name(named);
        Some(Self {
            lead: words::before(text, start),
            id,
            spelling: words::before(at_id, after_id),
            parenthesis,
            name,
            tail,
        })
    }

    /// Reads a table's first cell: `01`, `1. Name`, `1 Name`, `01-name` or `Phase 1: Name`.
    pub fn parse_cell(cell: &'a str) -> Option<Self> {
        let at_id = words::skip_symbols(cell);
        let Some((id, after_id)) = PhaseId::strip(at_id) else {
            return Self::parse(cell);
        };
        let rest = skip_emphasis(after_id);
        let named = strip_separator(rest).or(rest.strip_prefix(['.', '-'])).unwrap_or(rest);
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

    /// Returns the words that call the phase off: a struck name, or a word such as `deferred` right after it.
    pub fn dropping_words(&self) -> Option<&'a str> {
        for remark in [self.parenthesis, self.tail] {
            let remark = words::skip_symbols(remark);
            if let Some((PhaseProgress::Dropped, rest)) = PhaseProgress::strip(remark) {
                return Some(words::before(remark, rest));
            }
        }
        let is_struck = self.lead.contains("~~") || self.tail.starts_with("~~");
        is_struck.then_some(self.name)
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

/// Returns the inside of a leading parenthesis, which may be absent, and the rest.
fn strip_parenthesis(text: &str) -> (&str, &str) {
    let opened = text.trim_start().strip_prefix('(').unwrap_or_default();
    opened.split_once(')').unwrap_or((&text[..0], text))
}

fn strip_separator(text: &str) -> Option<&str> {
    let after_colon = text.trim_start().strip_prefix(COLONS);
    after_colon.or(text.strip_prefix(". ")).or(strip_spaced_dash(text))
}

fn strip_spaced_dash(text: &str) -> Option<&str> {
    let after_space = text.strip_prefix(char::is_whitespace)?.trim_start();
    let after_dashes = after_space.strip_prefix(DASHES)?.trim_start_matches(DASHES);
    after_dashes.strip_prefix(char::is_whitespace)
}

/// Returns the name and what follows it. A name ends at emphasis, a bracket, a status mark or a spaced dash.
fn split_name(text: &str) -> (&str, &str) {
    const NAME_ENDS: &[&str] = &["**", "~~", " (", " [", "](", "（"];
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "*~".contains(c));
    for (offset, c) in text.char_indices() {
        let rest = &text[offset..];
        let is_dash = c == ' ' && rest[1..].starts_with(DASHES) && strip_spaced_dash(rest).is_some();
        if is_dash || NAME_ENDS.iter().any(|end| rest.starts_with(end)) || PhaseProgress::from_mark(c).is_some() {
            return (text[..offset].trim_end(), rest);
        }
    }
    (text.trim_end(), &text[text.len()..])
}
