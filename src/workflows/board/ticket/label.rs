//! The `**Label:** value` pairs of one line, in each way that people write them.

use std::ops::Range;

const BOLD: &str = "**";
const SEPARATORS: [char; 3] = ['·', '|', '•'];
const MAX_NAME_CHARS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name {
    Status,
    Priority,
    Severity,
    Other,
}

pub struct Label {
    pub name: Name,
    pub value: String,
    /// Where the value stands in the line.
    pub range: Range<usize>,
}

/// A label's name and punctuation.
#[derive(Clone, Copy)]
struct Opening {
    name: Name,
    start: usize,
    end: usize,
    /// The form `**Status: v**`, whose bold closes after the colon.
    wraps_value: bool,
}

/// The label that the line starts with.
pub fn leading(line: &str) -> Option<Label> {
    let opening = first_opening(line)?;
    Some(label(line, opening, next_opening(line, opening.end)))
}

/// Every label of a line that starts with one, or has one after a separator. A sentence about a label has none.
pub fn all(line: &str) -> impl Iterator<Item = Label> {
    let after_separator = || next_opening(line, 0).filter(|opening| follows_separator(line, opening.start));
    let mut next = first_opening(line).or_else(after_separator);
    std::iter::from_fn(move || {
        let opening = next?;
        next = next_opening(line, opening.end);
        Some(label(line, opening, next))
    })
}

fn label(line: &str, opening: Opening, next: Option<Opening>) -> Label {
    let rest = line[opening.end..next.map_or(line.len(), |next| next.start)].trim_start();
    let start = next.map_or(line.len(), |next| next.start) - rest.len();
    let text = rest.trim_end_matches(|c: char| c.is_whitespace() || c == '\\' || SEPARATORS.contains(&c));
    let value = if opening.wraps_value { text.replacen(BOLD, "", 1).trim().to_owned() } else { text.to_owned() };
    Label { name: opening.name, value, range: start..start + text.len() }
}

/// Looks past a bullet or an emoji, but not into a quoted note or a code span.
fn first_opening(line: &str) -> Option<Opening> {
    let name = line.find(|c: char| c.is_alphanumeric() || c == '>' || c == '`')?;
    opening_at(line, line[..name].strip_suffix(BOLD).map_or(name, str::len))
}

/// `**Word: more words**` is as likely a remark inside a value, unless it is set apart or is a label that we read.
fn next_opening(line: &str, from: usize) -> Option<Opening> {
    let stars = memchr::memchr_iter(b'*', &line.as_bytes()[from..]).map(|at| from + at);
    stars
        .filter_map(|at| opening_at(line, at))
        .find(|opening| !opening.wraps_value || opening.name != Name::Other || follows_separator(line, opening.start))
}

fn follows_separator(line: &str, at: usize) -> bool {
    line[..at].trim_end().ends_with(SEPARATORS)
}

fn opening_at(line: &str, start: usize) -> Option<Opening> {
    let bold = line[start..].strip_prefix(BOLD);
    let text = bold.unwrap_or(&line[start..]);
    let (length, _) = text.char_indices().take(MAX_NAME_CHARS).find(|&(_, c)| c == ':' || c == '*')?;
    let (name, rest) = text.split_at(length);
    let closed = bold.and_then(|_| rest.strip_prefix(":**").or_else(|| rest.strip_prefix("**:")));
    // Bold marks off a name such as `Est. (days)`. Without it, punctuation makes the text a sentence.
    if closed.is_none() && !name.chars().all(|c| c.is_alphanumeric() || " -_/".contains(c)) {
        return None;
    }
    let value = closed.or_else(|| rest.strip_prefix(':')).filter(|_| name.starts_with(char::is_alphabetic))?;
    let names = [("status", Name::Status), ("priority", Name::Priority), ("severity", Name::Severity)];
    let known = names.into_iter().find(|(known, _)| name.trim_end().eq_ignore_ascii_case(known));
    Some(Opening {
        name: known.map_or(Name::Other, |(_, name)| name),
        start,
        end: line.len() - value.len(),
        wraps_value: bold.is_some() && closed.is_none(),
    })
}
