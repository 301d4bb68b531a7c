//! Scanning freehand text: words and numbers, in any letter case.
//!
//! Every function returns slices of its input, so that a caller can locate what it found.

use std::ops::Range;

pub use crate::disk::range_in;

/// A fact, with the byte range of its source that states it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spanned<T> {
    pub value: T,
    pub span: Range<usize>,
}

impl<T> Spanned<T> {
    pub fn new(value: T, span: Range<usize>) -> Self {
        Self { value, span }
    }
}

/// What precedes `rest`, a tail of `text`.
pub fn before<'a>(text: &'a str, rest: &str) -> &'a str {
    &text[..range_in(text, rest).start]
}

pub fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(prefix.len())?;
    head.eq_ignore_ascii_case(prefix).then_some(rest)
}

pub fn strip_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (rest, tail) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    tail.eq_ignore_ascii_case(suffix).then_some(rest)
}

pub fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The keywords are English in every project, and some scripts put no space around them.
pub fn starts_with_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Skips spaces, emphasis and emoji.
pub fn skip_symbols(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// The number that `text` starts with, and the rest.
pub fn number(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let value: u32 = digits.parse().ok()?;
    Some((value.into(), rest))
}

/// The text from the start of each word onwards.
pub fn tails(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| &text[range_in(text, word).start..])
}

/// What follows `phrase`, if `text` starts with its whole words. `_` and `-` count as spaces.
pub fn strip_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    if !text.as_bytes().first()?.eq_ignore_ascii_case(phrase.as_bytes().first()?) {
        return None;
    }
    phrase.split(' ').try_fold(text, |rest, word| {
        let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '_' || c == '-');
        strip_prefix(rest, word).filter(|rest| !starts_with_word(rest))
    })
}

pub fn strip_any<'a>(text: &'a str, phrases: &[&str]) -> Option<&'a str> {
    phrases.iter().find_map(|phrase| strip_phrase(text, phrase))
}

/// What follows each occurrence of one of the phrases.
pub fn after_each<'a>(text: &'a str, phrases: &'a [&str]) -> impl Iterator<Item = &'a str> {
    tails(text).filter_map(|tail| strip_any(tail, phrases))
}

pub fn says(text: &str, phrases: &[&str]) -> bool {
    after_each(text, phrases).next().is_some()
}

pub fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub fn without_parentheses(text: &str) -> String {
    let (mut outside, mut depth) = (String::new(), 0_usize);
    for c in text.chars() {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    outside
}
