//! The Markdown that decorates a line: its marker and its emphasis.

use std::borrow::Cow;

use crate::text::markdown::split_heading;

/// What a line starts with. A finding's title usually has the same marker as the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Marker {
    Heading { level: usize },
    Number { indent: usize },
    Bullet,
    None,
}

impl Marker {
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

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// The marker, and the text after it.
pub fn split_marker(line: &str) -> (Marker, &str) {
    let text = line.trim().trim_start_matches(['>', ' ']);
    let spaced = |rest: &&str| rest.starts_with([' ', '\t']);
    if let Some((level, title)) = split_heading(text).filter(|(_, title)| !title.is_empty()) {
        return (Marker::Heading { level }, title);
    }
    if let Some(rest) = text.strip_prefix(['-', '*', '+', '•', '◦', '▪', '–']).filter(spaced) {
        return (Marker::Bullet, rest.trim_start());
    }
    match after_number(text)
        .and_then(|rest| rest.strip_prefix(['.', ')']))
        .filter(spaced)
    {
        Some(rest) => (Marker::Number { indent: indent(line) }, rest.trim_start()),
        None => (Marker::None, text),
    }
}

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

/// The run of `*` or `_` that opens `text`, which may be empty, and the rest.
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
    let marks: usize = text
        .split('`')
        .step_by(2)
        .map(|prose| prose.matches("**").count())
        .sum();
    if marks % 2 == 1 {
        return text.into_owned();
    }
    let parts = text.split('`').enumerate().map(|(at, part)| {
        if at % 2 == 0 {
            part.replace("**", "")
        } else {
            part.to_owned()
        }
    });
    parts.collect::<Vec<_>>().join("`")
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
