//! Reads the `Label: value` pairs of a line, in each way that people write them.
//!
//! Any kind of space may stand beside the colon, which may be the full-width one. Values are slices of the line.

use super::words::{self, range_in};

const BOLD: &str = "**";
pub const COLONS: [char; 2] = [':', '：'];
const SEPARATORS: [char; 3] = ['·', '|', '•'];
/// Longer text before a colon is a sentence, not a label.
const MAX_NAME_CHARS: usize = 40;
/// A name that has a remark in parentheses may be this long.
const MAX_REMARKED_CHARS: usize = 80;

/// A pair such as `Phase: 2`, `- **Status:** Done` or `Progress (v2.0): 40%`.
#[derive(Clone, Copy, Debug)]
pub struct Labelled<'a> {
    name: &'a str,
    pub value: &'a str,
    /// This is true for the form `**Status: v**`, whose bold closes after the value.
    wraps_value: bool,
}

impl<'a> Labelled<'a> {
    /// Reads the whole line as one pair, whatever marks come before its name.
    pub fn parse(line: &'a str) -> Option<Self> {
        let text = words::skip_symbols(line);
        let mut leading_chars = text.char_indices().take(MAX_REMARKED_CHARS);
        let (offset, colon) = leading_chars.find(|(_, c)| COLONS.contains(c))?;
        let name = text[..offset].split(['(', '（']).next()?.trim_end_matches(is_padding);
        let value = text[offset + colon.len_utf8()..].trim_matches(is_space_or_star);
        Some(Self {
            name,
            value: value.strip_prefix("__").map_or(value, str::trim_start),
            wraps_value: false,
        })
    }

    /// Reads a row of a table with two columns, as `| Phase | 2 |`.
    pub fn parse_row(line: &'a str) -> Option<Self> {
        let (name, value) = line.trim().strip_prefix('|')?.trim_end_matches('|').split_once('|')?;
        let name = words::skip_symbols(name).trim_end_matches(|c| is_padding(c) || COLONS.contains(&c));
        let value = value.trim_matches(is_space_or_star);
        (!value.contains('|')).then_some(Self {
            name,
            value,
            wraps_value: false,
        })
    }

    pub fn is(&self, name: &str) -> bool {
        words::strip_phrase(self.name, name) == Some("")
    }

    /// Returns the value without the bold that closes inside it.
    pub fn plain_value(&self) -> String {
        if self.wraps_value {
            self.value.replacen(BOLD, "", 1).trim().to_owned()
        } else {
            self.value.to_owned()
        }
    }
}

/// Returns the offset of the first of [`COLONS`]. It looks at many bytes at a time, so it rules a line out quickly.
pub fn find_colon(text: &str) -> Option<usize> {
    let wide_colon_first_byte = "：".as_bytes()[0];
    let mut offsets = memchr::memchr2_iter(b':', wide_colon_first_byte, text.as_bytes());
    offsets.find(|&offset| text[offset..].starts_with(COLONS))
}

/// Returns the pair that the line starts with. Its value ends at the next label; see [`all`].
pub fn leading<'a>(line: &'a str, known: &[&str]) -> Option<Labelled<'a>> {
    let label = first_label(line)?;
    Some(label.with_value_before(line, next_in_bold(line, label.end, known)))
}

/// Returns every pair of a line that starts with a label, or has one after a separator. A sentence about one has none.
/// Labels after the first are in bold, and one that wraps its value must follow a separator or be `known`.
pub fn all<'a>(line: &'a str, known: &[&str]) -> impl Iterator<Item = Labelled<'a>> {
    let after_separator = || next_in_bold(line, 0, known).filter(|label| follows_separator(line, label.start));
    let mut next = first_label(line).or_else(after_separator);
    std::iter::from_fn(move || {
        let label = next?;
        next = next_in_bold(line, label.end, known);
        Some(label.with_value_before(line, next))
    })
}

/// Splits a text in which a formatter has joined lines into parts for [`Labelled::parse`]. After the first label, a
/// part starts at a label in bold, or at a `known` one with a capital letter.
pub fn split<'a>(text: &'a str, known: &[&str]) -> Vec<&'a str> {
    let Some(first) = Labelled::parse(text) else {
        return vec![text];
    };
    let mut parts = Vec::new();
    let mut start = 0;
    let mut value_start = range_in(text, first.value).start;
    for tail in words::tails(text) {
        let word_start = range_in(text, tail).start;
        if word_start >= value_start
            && let Some(label) = joined_label_at(text, word_start, known)
        {
            parts.push(trim_separators(&text[start..label.start]));
            start = label.start;
            value_start = label.end;
        }
    }
    parts.push(&text[start..]);
    parts
}

/// A label's name and punctuation.
#[derive(Clone, Copy)]
struct WrittenLabel<'a> {
    name: &'a str,
    start: usize,
    end: usize,
    wraps_value: bool,
}

impl<'a> WrittenLabel<'a> {
    fn with_value_before(self, line: &'a str, next: Option<WrittenLabel>) -> Labelled<'a> {
        let end = next.map_or(line.len(), |next| next.start);
        Labelled {
            name: self.name,
            value: trim_separators(line[self.end..end].trim_start()),
            wraps_value: self.wraps_value,
        }
    }
}

/// Looks past a bullet or an emoji, but not into a quoted note or a code span.
fn first_label(line: &str) -> Option<WrittenLabel<'_>> {
    let name = line.find(|c: char| c.is_alphanumeric() || c == '>' || c == '`')?;
    label_at(line, line[..name].strip_suffix(BOLD).map_or(name, str::len))
}

/// `**Word: more words**` is as likely a remark inside a value, unless it is set apart or is a label that we read.
fn next_in_bold<'a>(line: &'a str, from: usize, known: &[&str]) -> Option<WrittenLabel<'a>> {
    for star in memchr::memchr_iter(b'*', &line.as_bytes()[from..]) {
        let Some(label) = label_at(line, from + star) else {
            continue;
        };
        if !label.wraps_value || words::strip_any(label.name, known) == Some("") || follows_separator(line, label.start)
        {
            return Some(label);
        }
    }
    None
}

/// Reads the label of a joined line, whose name starts at `start`. It is in bold, or is `known` and has a capital.
fn joined_label_at<'a>(text: &'a str, start: usize, known: &[&str]) -> Option<WrittenLabel<'a>> {
    let (lead, tail) = text.split_at(start);
    if lead.ends_with(BOLD)
        && let Some(label) = label_at(text, start - BOLD.len())
        && !label.wraps_value
    {
        return Some(label);
    }
    if !tail.starts_with(char::is_uppercase) || !lead.trim_end_matches('*').ends_with(char::is_whitespace) {
        return None;
    }
    known.iter().find_map(|name| {
        let rest = words::strip_phrase(tail, name)?;
        let value = rest.trim_start_matches(is_padding).strip_prefix(COLONS)?;
        Some(WrittenLabel {
            name: words::before(tail, rest),
            start,
            end: text.len() - value.len(),
            wraps_value: false,
        })
    })
}

/// Reads the `Name:`, `**Name:**`, `**Name**:` or `**Name:` that stands at offset `start`.
fn label_at(line: &str, start: usize) -> Option<WrittenLabel<'_>> {
    let is_bold = line[start..].starts_with(BOLD);
    let text = line[start..].strip_prefix(BOLD).unwrap_or(&line[start..]);
    let mut leading_chars = text.char_indices().take(MAX_NAME_CHARS);
    let (length, _) = leading_chars.find(|(_, c)| COLONS.contains(c) || *c == '*')?;
    let (name, rest) = text.split_at(length);
    if !name.starts_with(char::is_alphabetic) {
        return None;
    }
    let is_plain = |c: char| c.is_alphanumeric() || c.is_whitespace() || "-_/".contains(c);
    // Bold marks off a name such as `Est. (days)`. Without it, punctuation makes the text a sentence.
    let (value, wraps_value) = match after_bold_colon(rest) {
        Some(value) if is_bold => (value, false),
        _ if name.chars().all(is_plain) => (rest.strip_prefix(COLONS)?, is_bold),
        _ => return None,
    };
    Some(WrittenLabel {
        name: name.trim_end(),
        start,
        end: line.len() - value.len(),
        wraps_value,
    })
}

/// Returns what follows `:**` or `**:`.
fn after_bold_colon(text: &str) -> Option<&str> {
    match text.strip_prefix(BOLD) {
        Some(rest) => rest.trim_start().strip_prefix(COLONS),
        None => text.strip_prefix(COLONS)?.strip_prefix(BOLD),
    }
}

fn follows_separator(line: &str, offset: usize) -> bool {
    line[..offset].trim_end().ends_with(SEPARATORS)
}

fn trim_separators(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_whitespace() || c == '\\' || SEPARATORS.contains(&c))
}

fn is_space_or_star(c: char) -> bool {
    c.is_whitespace() || c == '*'
}

fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '*' || c == '_'
}
