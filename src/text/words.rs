//! Scans freehand text for words and numbers, in any letter case.
//!
//! Every function returns slices of its input, so that a caller can locate what it found.

use std::ops::Range;

pub const DASHES: [char; 3] = ['-', '–', '—'];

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

/// Returns where `part`, a slice of `text`, lies in it. An empty string from elsewhere lies at one of its ends.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let distance = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    let start = distance.min(text.len());
    let range = start..(start + part.len()).min(text.len());
    debug_assert!(
        part.is_empty() || std::ptr::eq(&text[range.clone()], part),
        "{part:?} is no slice of the text"
    );
    range
}

/// Returns what precedes `rest`, a tail of `text`.
pub fn before<'a>(text: &'a str, rest: &str) -> &'a str {
    &text[..range_in(text, rest).start]
}

/// Returns the white space that `text` starts with.
pub fn leading_space(text: &str) -> &str {
    before(text, text.trim_start())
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

pub fn ends_with_word(text: &str) -> bool {
    text.ends_with(char::is_alphanumeric)
}

/// Whether a character is of a script that puts no space between words, as Chinese and Japanese.
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{2e80}'
}

/// Whether `text` starts as `shape` does, in which `0` stands for any digit: `0000-00-00` is a date.
pub fn starts_with_shape(text: &[u8], shape: &[u8]) -> bool {
    let fits = |(&byte, &wanted): (&u8, &u8)| byte == wanted || (wanted == b'0' && byte.is_ascii_digit());
    text.len() >= shape.len() && text.iter().zip(shape).all(fits)
}

/// Returns the `YYYY-MM-DD` that `text` starts with.
pub fn leading_date(text: &str) -> Option<&str> {
    const SHAPE: &[u8] = b"0000-00-00";
    let date = text.get(..SHAPE.len())?;
    starts_with_shape(date.as_bytes(), SHAPE).then_some(date)
}

/// Skips the `B2B-` that GSD's `project_code` puts before an id: a capital, then capitals, digits or `_`.
pub fn without_project_code(text: &str) -> &str {
    let after_code = text.trim_start_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    match after_code.strip_prefix('-') {
        Some(id) if text.starts_with(|c: char| c.is_ascii_uppercase()) && starts_with_digit(id) => id,
        _ => text,
    }
}

/// Returns the runs of letters and digits, in any script.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| !c.is_alphanumeric());
    pieces.filter(|word| !word.is_empty())
}

/// Returns a text's letters and digits in lower case, so that two texts can be compared by what they say.
pub fn letters(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_ascii_alphanumeric() {
            letters.push(c.to_ascii_lowercase());
        } else if !c.is_ascii() {
            letters.extend(c.to_lowercase().filter(|lower| lower.is_alphanumeric()));
        }
    }
    letters
}

/// Skips spaces, emphasis and emoji.
pub fn skip_symbols(text: &str) -> &str {
    text.trim_start_matches(|c: char| !c.is_alphanumeric())
}

/// Returns the number that `text` starts with, and the rest.
pub fn number(text: &str) -> Option<(u64, &str)> {
    let mut value = 0_u32;
    let mut length = 0;
    for digit in text.bytes().take_while(u8::is_ascii_digit) {
        value = value.checked_mul(10)?.checked_add(u32::from(digit - b'0'))?;
        length += 1;
    }
    (length > 0).then(|| (value.into(), &text[length..]))
}

/// Returns the text from the start of each ASCII word onwards.
pub fn tails(text: &str) -> impl Iterator<Item = &str> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next + text.as_bytes()[next..].iter().position(u8::is_ascii_alphanumeric)?;
        let tail = &text[start..];
        next = start + tail.bytes().take_while(u8::is_ascii_alphanumeric).count();
        Some(tail)
    })
}

/// Returns each line in which `find` finds an offset. One search of a whole text is far quicker than one for each line.
pub fn lines_with(text: &str, find: impl Fn(&str) -> Option<usize>) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let (lead, tail) = rest.as_bytes().split_at(find(rest)?);
        let start = memchr::memrchr(b'\n', lead).map_or(0, |newline| newline + 1);
        let end = lead.len() + memchr::memchr(b'\n', tail).map_or(tail.len(), |newline| newline + 1);
        let line = &rest[start..end];
        rest = &rest[end..];
        Some(line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line))
    })
}

/// Returns what follows `phrase`, if `text` starts with its whole words. `_`, `-`, `*` and a backtick count as spaces,
/// and an apostrophe may be curly or left out.
pub fn strip_phrase<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    strip_any(text, &[phrase])
}

/// Returns what follows the first of the phrases that [`strip_phrase`] can strip.
pub fn strip_any<'a>(text: &'a str, phrases: &[&str]) -> Option<&'a str> {
    let initial = text.bytes().next()?;
    for phrase in phrases {
        if may_start_with(phrase, initial)
            && let Some(rest) = strip_letter_by_letter(text, phrase)
        {
            return Some(rest);
        }
    }
    None
}

/// Most phrases differ from a text in their first letter, and this is the quickest way to see it.
pub fn may_start_with(phrase: &str, initial: u8) -> bool {
    const CASE_BIT: u8 = b'a' ^ b'A';
    phrase
        .bytes()
        .next()
        .is_some_and(|own| own | CASE_BIT == initial | CASE_BIT)
}

fn strip_letter_by_letter<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    let mut rest = text;
    for wanted in phrase.chars() {
        rest = match wanted {
            ' ' if starts_with_word(rest) => return None,
            ' ' => rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '_' | '-' | '*' | '`')),
            '\'' => rest.strip_prefix(['\'', '’']).unwrap_or(rest),
            _ => rest.strip_prefix(|c: char| c.eq_ignore_ascii_case(&wanted))?,
        };
    }
    (!starts_with_word(rest)).then_some(rest)
}

/// Returns what follows each occurrence of one of the phrases.
pub fn after_each<'a>(text: &'a str, phrases: &'a [&str]) -> impl Iterator<Item = &'a str> {
    tails(text).filter_map(|tail| strip_any(tail, phrases))
}

/// Whether `text` has one of the phrases, in whole words.
pub fn says(text: &str, phrases: &[&str]) -> bool {
    after_each(text, phrases).next().is_some()
}

pub fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

pub fn without_parentheses(text: &str) -> String {
    let mut outside = String::new();
    let mut depth = 0_usize;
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

/// Returns a text's words in lower case, one space apart, without a tick and without the tags `[P]` and `[US1]`. In a
/// script without spaces, each character is a word.
pub fn plain_words(mut text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    let mut is_in_word = false;
    while let Some(c) = text.chars().next() {
        if let Some(rest) = strip_tag(text) {
            text = rest;
            is_in_word = false;
            continue;
        }
        text = &text[c.len_utf8()..];
        if c.is_alphanumeric() {
            if !words.is_empty() && (!is_in_word || is_unspaced(c)) {
                words.push(' ');
            }
            words.extend(c.to_lowercase());
        }
        is_in_word = c.is_alphanumeric() && !is_unspaced(c);
    }
    words
}

fn strip_tag(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?;
    let rest = match strip_prefix(inside, "us") {
        Some(story) => number(story)?.1,
        None => inside.strip_prefix(['P', 'x', 'X'])?,
    };
    rest.strip_prefix(']')
}
