//! Reads inline Markdown links, and the file names in them.
//!
//! Names are bytes, so that a link can name a file whose name is not UTF-8.

use std::ops::Range;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};

/// This bounds the work on a line of nothing but opening brackets.
const MAX_NESTING: usize = 4;

/// What a link points to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkTarget {
    /// The link is a name with no directory part.
    Sibling(Vec<u8>),
    Path {
        directory: String,
        name: Vec<u8>,
    },
    /// The link is a URL, or a place in the same page.
    External,
}

impl LinkTarget {
    /// Reads the `(destination "title")` that `text` starts with, and gives its length.
    pub fn parse(text: &str) -> Option<(Self, usize)> {
        let inside = parenthesised(text)?;
        let trimmed = inside.trim();
        let destination = match trimmed.strip_prefix('<').and_then(|rest| rest.split_once('>')) {
            Some((bracketed, _)) => bracketed,
            None if trimmed.ends_with(['"', '\'']) => trimmed.split(' ').next().unwrap_or_default(),
            None => trimmed,
        };
        Some((Self::of_destination(destination), inside.len() + "()".len()))
    }

    fn of_destination(destination: &str) -> Self {
        let has_scheme = destination.starts_with(|c: char| c.is_ascii_alphabetic()) && destination.contains(':');
        if has_scheme || destination.starts_with('#') || destination.starts_with("//") {
            return Self::External;
        }
        let end = destination.find(['#', '?']).unwrap_or(destination.len());
        let path = destination[..end].trim_start_matches("./");
        match path.rsplit_once('/') {
            None => Self::Sibling(decoded(path)),
            Some((directory, name)) => Self::Path {
                directory: String::from_utf8_lossy(&decoded(directory)).into_owned(),
                name: decoded(name),
            },
        }
    }

    pub fn name(&self) -> Option<&[u8]> {
        match self {
            Self::Sibling(name) | Self::Path { name, .. } => Some(name),
            Self::External => None,
        }
    }
}

/// Returns each link outside code spans, with the range of its destination.
pub fn links(text: &str) -> impl Iterator<Item = (LinkTarget, Range<usize>)> {
    let mut offset = 0;
    // After one code span that never closes we look for no other's end, so that a line is read in linear time.
    let mut has_unclosed_span = false;
    std::iter::from_fn(move || {
        loop {
            offset += memchr::memchr2(b']', b'`', &text.as_bytes()[offset..])?;
            let rest = &text[offset..];
            if let Some(after_bracket) = rest.strip_prefix(']') {
                offset += 1;
                if let Some((target, length)) = LinkTarget::parse(after_bracket) {
                    let destination = offset + 1..offset + length - 1;
                    offset += length;
                    return Some((target, destination));
                }
                continue;
            }
            let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
            offset += ticks.len();
            if !has_unclosed_span && let Some(code_length) = text[offset..].find(ticks) {
                offset += code_length + ticks.len();
            } else {
                has_unclosed_span = true;
            }
        }
    })
}

/// Writes a file name as a link's destination that is safe in a table cell. Letters of every script stay readable.
pub fn encoded(name: &[u8]) -> String {
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_whitespace() || c.is_control() || r#"%#?;|()[]<>\"`"#.contains(c) {
                text.extend(percent_encode(c.encode_utf8(&mut [0; 4]).as_bytes(), NON_ALPHANUMERIC));
            } else {
                text.push(c);
            }
        }
        text.extend(percent_encode(chunk.invalid(), NON_ALPHANUMERIC));
    }
    text
}

/// Undoes percent-encoding, and Markdown's backslash before a punctuation mark.
fn decoded(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(percent_decode_str(plain));
        rest = escaped;
        if escaped.starts_with(|c: char| c.is_ascii_punctuation()) {
            bytes.push(escaped.as_bytes()[0]);
            rest = &escaped[1..];
        } else {
            bytes.push(b'\\');
        }
    }
    bytes.extend(percent_decode_str(rest));
    bytes
}

/// Returns what stands between the `(` that `text` starts with and the `)` that matches it.
fn parenthesised(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?;
    let mut depth = 0;
    for offset in memchr::memchr2_iter(b'(', b')', inside.as_bytes()) {
        match inside.as_bytes()[offset] {
            _ if inside[..offset].ends_with('\\') => {}
            b')' if depth == 0 => return Some(&inside[..offset]),
            b')' => depth -= 1,
            _ if depth == MAX_NESTING => return None,
            _ => depth += 1,
        }
    }
    None
}
