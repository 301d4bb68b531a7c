//! The `Label: value` pairs of a line, in each way that people write them.
//!
//! Any kind of space may stand beside the colon, which may be the full-width one. Values are slices of the line.

use super::words::{self, range_in};

const BOLD: &str = "**";
pub const COLONS: [char; 2] = [':', '：'];
const SEPARATORS: [char; 3] = ['·', '|', '•'];
/// Longer text before a colon is a sentence, not a label.
const MAX_NAME_CHARS: usize = 40;
/// The same, for a name that may have a remark in parentheses.
const MAX_REMARKED_CHARS: usize = 80;

/// A pair such as `Phase: 2`, `- **Status:** Done` or `Progress (v2.0): 40%`.
#[derive(Clone, Copy, Debug)]
pub struct Labelled<'a> {
    name: &'a str,
    pub value: &'a str,
    /// The form `**Status: v**`, whose bold closes after the colon.
    wraps_value: bool,
}

impl<'a> Labelled<'a> {
    /// The whole line as one pair, whatever marks come before its name.
    pub fn parse(line: &'a str) -> Option<Self> {
        let text = words::skip_symbols(line);
        let (at, colon) = text
            .char_indices()
            .take(MAX_REMARKED_CHARS)
            .find(|(_, c)| COLONS.contains(c))?;
        let name = text[..at].split(['(', '（']).next()?.trim_end_matches(is_padding);
        let value = text[at + colon.len_utf8()..].trim_matches(|c: char| c.is_whitespace() || c == '*');
        Some(Self {
            name,
            value: value.strip_prefix("__").map_or(value, str::trim_start),
            wraps_value: false,
        })
    }

    /// A row of a table with two columns, as `| Phase | 2 |`.
    pub fn parse_row(line: &'a str) -> Option<Self> {
        let (name, value) = line.trim().strip_prefix('|')?.trim_end_matches('|').split_once('|')?;
        let name = words::skip_symbols(name).trim_end_matches(|c| is_padding(c) || COLONS.contains(&c));
        let value = value.trim_matches(|c: char| c.is_whitespace() || c == '*');
        (!value.contains('|')).then_some(Self {
            name,
            value,
            wraps_value: false,
        })
    }

    pub fn is(&self, name: &str) -> bool {
        words::strip_phrase(self.name, name) == Some("")
    }

    /// The value, less the bold that closes inside it.
    pub fn plain_value(&self) -> String {
        if self.wraps_value {
            self.value.replacen(BOLD, "", 1).trim().to_owned()
        } else {
            self.value.to_owned()
        }
    }
}

/// The label that the line starts with. Its value ends at the next label; see [`all`].
pub fn leading<'a>(line: &'a str, known: &[&str]) -> Option<Labelled<'a>> {
    let opening = first_opening(line)?;
    Some(opening.up_to(line, next_in_bold(line, opening.end, known)))
}

/// Every label of a line that starts with one, or has one after a separator. A sentence about a label has none.
/// Those after the first are in bold, and one that wraps its value must be set apart or be `known`.
pub fn all<'a>(line: &'a str, known: &[&str]) -> impl Iterator<Item = Labelled<'a>> {
    let after_separator = || next_in_bold(line, 0, known).filter(|opening| follows_separator(line, opening.start));
    let mut next = first_opening(line).or_else(after_separator);
    std::iter::from_fn(move || {
        let opening = next?;
        next = next_in_bold(line, opening.end, known);
        Some(opening.up_to(line, next))
    })
}

/// The parts of a text in which a formatter has joined lines, each for [`Labelled::parse`]. After the first label, a
/// part starts at a label in bold, or at a `known` one with a capital letter.
pub fn split<'a>(text: &'a str, known: &[&str]) -> Vec<&'a str> {
    let Some(first) = Labelled::parse(text) else {
        return vec![text];
    };
    let (mut parts, mut start, mut value_start) = (Vec::new(), 0, range_in(text, first.value).start);
    for tail in words::tails(text) {
        let at = range_in(text, tail).start;
        if at < value_start {
            continue;
        }
        let in_bold = text[..at]
            .strip_suffix(BOLD)
            .and_then(|before| opening_at(text, before.len()));
        let opening = in_bold
            .filter(|opening| !opening.wraps_value)
            .or_else(|| known_opening(text, at, known));
        if let Some(opening) = opening {
            parts.push(trim_separators(&text[start..opening.start]));
            (start, value_start) = (opening.start, opening.end);
        }
    }
    parts.push(&text[start..]);
    parts
}

/// A label's name and punctuation.
#[derive(Clone, Copy)]
struct Opening<'a> {
    name: &'a str,
    start: usize,
    end: usize,
    wraps_value: bool,
}

impl<'a> Opening<'a> {
    fn up_to(self, line: &'a str, next: Option<Opening>) -> Labelled<'a> {
        let value = trim_separators(line[self.end..next.map_or(line.len(), |next| next.start)].trim_start());
        Labelled {
            name: self.name,
            value,
            wraps_value: self.wraps_value,
        }
    }
}

/// Looks past a bullet or an emoji, but not into a quoted note or a code span.
fn first_opening(line: &str) -> Option<Opening<'_>> {
    let name = line.find(|c: char| c.is_alphanumeric() || c == '>' || c == '`')?;
    opening_at(line, line[..name].strip_suffix(BOLD).map_or(name, str::len))
}

/// `**Word: more words**` is as likely a remark inside a value, unless it is set apart or is a label that we read.
fn next_in_bold<'a>(line: &'a str, from: usize, known: &[&str]) -> Option<Opening<'a>> {
    let stars = memchr::memchr_iter(b'*', &line.as_bytes()[from..]).map(|at| from + at);
    stars.filter_map(|at| opening_at(line, at)).find(|opening| {
        !opening.wraps_value
            || words::strip_any(opening.name, known) == Some("")
            || follows_separator(line, opening.start)
    })
}

fn known_opening<'a>(text: &'a str, start: usize, known: &[&str]) -> Option<Opening<'a>> {
    let tail = &text[start..];
    if !tail.starts_with(char::is_uppercase) || !text[..start].trim_end_matches('*').ends_with(char::is_whitespace) {
        return None;
    }
    known.iter().find_map(|name| {
        let rest = words::strip_phrase(tail, name)?;
        let value = rest.trim_start_matches(is_padding).strip_prefix(COLONS)?;
        Some(Opening {
            name: words::before(tail, rest),
            start,
            end: text.len() - value.len(),
            wraps_value: false,
        })
    })
}

fn opening_at(line: &str, start: usize) -> Option<Opening<'_>> {
    let bold = line[start..].strip_prefix(BOLD);
    let text = bold.unwrap_or(&line[start..]);
    let (length, _) = text
        .char_indices()
        .take(MAX_NAME_CHARS)
        .find(|(_, c)| COLONS.contains(c) || *c == '*')?;
    let (name, rest) = text.split_at(length);
    let closed = bold.and_then(|_| after_bold_colon(rest));
    // Bold marks off a name such as `Est. (days)`. Without it, punctuation makes the text a sentence.
    if closed.is_none()
        && !name
            .chars()
            .all(|c| c.is_alphanumeric() || c.is_whitespace() || "-_/".contains(c))
    {
        return None;
    }
    let value = closed
        .or_else(|| rest.strip_prefix(COLONS))
        .filter(|_| name.starts_with(char::is_alphabetic))?;
    let wraps_value = bold.is_some() && closed.is_none();
    Some(Opening {
        name: name.trim_end(),
        start,
        end: line.len() - value.len(),
        wraps_value,
    })
}

/// What follows `:**` or `**:`.
fn after_bold_colon(text: &str) -> Option<&str> {
    match text.strip_prefix(BOLD) {
        Some(rest) => rest.trim_start().strip_prefix(COLONS),
        None => text.strip_prefix(COLONS)?.strip_prefix(BOLD),
    }
}

fn follows_separator(line: &str, at: usize) -> bool {
    line[..at].trim_end().ends_with(SEPARATORS)
}

fn trim_separators(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_whitespace() || c == '\\' || SEPARATORS.contains(&c))
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '*' || c == '_'
}
