//! Inline Markdown links, and the file names in them.
//!
//! Names are bytes, so that a link can name a file whose name is not UTF-8.

use std::ops::Range;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};

/// Bounds the work on a line of nothing but opening brackets.
const MAX_NESTING: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// A name with no directory part.
    Sibling(Vec<u8>),
    Path {
        directory: String,
        name: Vec<u8>,
    },
    /// A URL, or a place in the same page.
    External,
}

impl Target {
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
        let path = destination
            .split(['#', '?'])
            .next()
            .unwrap_or_default()
            .trim_start_matches("./");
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

/// Each link outside code spans, with the range of its destination.
pub fn links(text: &str) -> impl Iterator<Item = (Target, Range<usize>)> {
    let (mut at, mut spans_close) = (0, true);
    std::iter::from_fn(move || {
        loop {
            at += memchr::memchr2(b']', b'`', &text.as_bytes()[at..])?;
            let rest = &text[at..];
            let ticks = &rest[..rest.len() - rest.trim_start_matches('`').len()];
            if ticks.is_empty() {
                at += 1;
                if let Some((target, length)) = Target::parse(&text[at..]) {
                    at += length;
                    return Some((target, at - length + 1..at - 1));
                }
            } else {
                at += ticks.len();
                let closing = spans_close.then(|| text[at..].find(ticks)).flatten();
                spans_close = closing.is_some();
                at += closing.map_or(0, |closing| closing + ticks.len());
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

fn parenthesised(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?;
    let mut depth = 0;
    for at in memchr::memchr2_iter(b'(', b')', inside.as_bytes()).filter(|&at| !inside[..at].ends_with('\\')) {
        match (inside.as_bytes()[at], depth) {
            (b')', 0) => return Some(&inside[..at]),
            (b')', _) => depth -= 1,
            (_, MAX_NESTING) => return None,
            _ => depth += 1,
        }
    }
    None
}
