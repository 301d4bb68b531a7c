//! Reads the Markdown that decorates a line: its marker and its emphasis.

use std::borrow::Cow;

use crate::text::markdown::split_heading;
use crate::text::words::leading_space;

/// What a line starts with. A finding's title usually has the same marker as the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineMarker {
    Heading { level: usize },
    Number { indent: usize },
    Bullet,
    None,
}

impl LineMarker {
    pub fn is_list_item(self) -> bool {
        matches!(self, Self::Number { .. } | Self::Bullet)
    }

    pub fn heading_level(self) -> Option<usize> {
        match self {
            Self::Heading { level } => Some(level),
            _ => None,
        }
    }
}

/// Splits a line into its marker and the text after it. The `>` of a quotation is dropped.
pub fn split_marker(line: &str) -> (LineMarker, &str) {
    let text = line.trim().trim_start_matches(['>', ' ']);
    if let Some((level, title)) = split_heading(text)
        && !title.is_empty()
    {
        return (LineMarker::Heading { level }, title);
    }
    let (marker, rest) = match after_number(text) {
        Some(rest) => (
            LineMarker::Number {
                indent: leading_space(line).len(),
            },
            rest.strip_prefix(['.', ')']),
        ),
        None => (
            LineMarker::Bullet,
            text.strip_prefix(['-', '*', '+', '•', '◦', '▪', '–']),
        ),
    };
    match rest {
        Some(rest) if rest.starts_with([' ', '\t']) => (marker, rest.trim_start()),
        _ => (LineMarker::None, text),
    }
}

/// Returns what follows the one to four digits that open `text`.
pub fn after_number(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=4).contains(&(text.len() - rest.len())).then_some(rest)
}

pub fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2139}' | '\u{2300}'..='\u{2bff}' | '\u{fe0f}' | '\u{200d}' | '\u{1f000}'..='\u{1faff}')
}

pub fn after_emoji(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || is_emoji(c))
}

/// Splits off the run of `*` or `_` that opens `text`, which may be empty.
pub fn split_emphasis(text: &str) -> (&str, &str) {
    text.split_at(text.len() - text.trim_start_matches(['*', '_']).len())
}

/// Removes the emphasis round the first words of `text`.
pub fn without_leading_emphasis(text: &str) -> Cow<'_, str> {
    let (mark, rest) = split_emphasis(text);
    if !(1..=3).contains(&mark.len()) || rest.starts_with(char::is_whitespace) {
        return text.into();
    }
    let closer: String = mark.chars().rev().collect();
    match rest.split_once(&closer) {
        // One word between underscores is a name, such as `__init__`.
        Some((inner, after)) if mark.starts_with('*') || inner.contains(' ') || is_capitalised_word(inner) => {
            format!("{inner}{after}").into()
        }
        _ => text.into(),
    }
}

fn is_capitalised_word(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.ends_with(|c: char| c.is_lowercase() || c == '.')
}

/// Removes every pair of `**` outside code spans, and the emphasis that opens the text.
pub fn without_emphasis(text: &str) -> String {
    let text = without_leading_emphasis(text);
    let mut parts: Vec<String> = text.split('`').map(str::to_owned).collect();
    let mut marks = 0;
    for prose in parts.iter_mut().step_by(2) {
        marks += prose.matches("**").count();
        *prose = prose.replace("**", "");
    }
    if marks % 2 == 0 {
        parts.join("`")
    } else {
        text.into_owned()
    }
}
