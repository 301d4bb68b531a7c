//! Inline Markdown links, and the file names in them.
//!
//! Names are bytes, so that a link can name a file whose name is not UTF-8.

use std::fmt::Write;
use std::ops::Range;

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

/// A file name as a link's destination that is safe in a table cell.
pub fn encoded(name: &[u8]) -> String {
    fn escape(text: &mut String, bytes: &[u8]) {
        for byte in bytes {
            let _ = write!(text, "%{byte:02X}");
        }
    }
    let mut text = String::with_capacity(name.len());
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_whitespace() || c.is_control() || r#"%#?;|()[]<>\"`"#.contains(c) {
                escape(&mut text, c.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                text.push(c);
            }
        }
        escape(&mut text, chunk.invalid());
    }
    text
}

fn decoded(text: &str) -> Vec<u8> {
    let digit = |byte: &u8| {
        char::from(*byte)
            .to_digit(16)
            .and_then(|digit| u8::try_from(digit).ok())
    };
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    while let [first, after @ ..] = rest {
        let escape = match (first, after) {
            (b'%', [high, low, tail @ ..]) => digit(high).zip(digit(low)).map(|(high, low)| (high * 16 + low, tail)),
            (b'\\', [mark, tail @ ..]) if mark.is_ascii_punctuation() => Some((*mark, tail)),
            _ => None,
        };
        let (byte, tail) = escape.unwrap_or((*first, after));
        bytes.push(byte);
        rest = tail;
    }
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
