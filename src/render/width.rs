//! Fits text to the columns of a terminal, in which a Chinese character takes two.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::safe;
use crate::text::words::{is_unspaced, range_in};

/// Below this, wrapping makes text harder to read than overflowing does.
const LEAST_COLUMNS: usize = 40;

/// Returns the width of the terminal that stdout is, or `None` for a pipe or a file.
pub fn terminal_width() -> Option<usize> {
    let (_, columns) = console::Term::stdout().size_checked()?;
    Some(usize::from(columns).max(LEAST_COLUMNS))
}

/// The columns that `text` takes once it is safe to print.
pub fn of(text: &str) -> usize {
    printable(text).width()
}

fn printable(text: &str) -> String {
    safe::inline(text).replace('\t', " ")
}

/// Which part of a text to give up when it is too long.
#[derive(Clone, Copy)]
pub enum Cut {
    End,
    /// This suits a path, whose two ends tell it from its neighbours.
    Middle,
}

/// Returns the text at exactly `columns` wide.
pub fn padded(text: &str, columns: usize, part: Cut) -> String {
    let text = cut(text, columns, part);
    let padding = " ".repeat(columns.saturating_sub(text.width()));
    text + &padding
}

/// Returns the text at `columns` wide or less. An ellipsis stands for whole words, unless not even one word fits.
pub fn cut(text: &str, columns: usize, part: Cut) -> String {
    let text = printable(text);
    if text.width() <= columns {
        return text;
    }
    let room = columns.saturating_sub(1);
    let tail = match part {
        Cut::End => String::new(),
        Cut::Middle => fitting_words(text.chars().rev(), room / 2).chars().rev().collect(),
    };
    let mut head = fitting_words(text.chars(), room - tail.width());
    if head.is_empty() && tail.is_empty() {
        head = fitting(text.chars(), room);
    }
    format!("{}…{tail}", head.trim_end())
}

fn fitting_words(chars: impl Iterator<Item = char> + Clone, columns: usize) -> String {
    let taken = fitting(chars.clone(), columns);
    let mut rest = chars.skip(taken.chars().count());
    if rest.next().is_some_and(is_in_word) {
        return taken.trim_end_matches(is_in_word).to_owned();
    }
    taken
}

/// Returns as many of the first characters as fit in `columns`.
fn fitting(chars: impl Iterator<Item = char>, columns: usize) -> String {
    let mut taken = String::new();
    let mut used = 0;
    for c in chars {
        used += c.width().unwrap_or(0);
        if used > columns {
            break;
        }
        taken.push(c);
    }
    taken
}

/// The pieces of `text` for lines of `first` and then `later` columns. They break at spaces, but never inside a
/// `command`, which would then not paste. A path that is longer than a line breaks between its names.
pub fn wrapped(text: &str, first: usize, later: usize) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for word in words(text)
        .into_iter()
        .flat_map(|word| unbreakable_parts(text, word, later))
    {
        let columns = if pieces.is_empty() { first } else { later };
        if end > start && text[start..word.end].width() > columns {
            pieces.push(start..end);
            start = word.start;
        }
        end = word.end;
    }
    pieces.push(start..end);
    pieces
}

fn words(text: &str) -> Vec<Range<usize>> {
    let last_tick = text.rfind('`');
    let mut words = Vec::new();
    let mut start = 0;
    let mut in_code = false;
    for (offset, c) in text.char_indices().chain([(text.len(), ' ')]) {
        if c == '`' {
            in_code = !in_code && Some(offset) != last_tick;
        } else if c == ' ' && !in_code {
            if offset > start {
                words.push(start..offset);
            }
            start = offset + 1;
        }
    }
    words
}

/// Splits a word that no line can hold after each slash and, where that is not enough, after each other symbol.
fn unbreakable_parts(text: &str, word: Range<usize>, columns: usize) -> Vec<Range<usize>> {
    let written = &text[word.clone()];
    if written.width() <= columns || written.contains('`') {
        return vec![word];
    }
    let mut parts = Vec::new();
    for name in written.split_inclusive('/') {
        let is_too_long = name.width() > columns;
        for part in name.split_inclusive(|c| is_too_long && !is_in_word(c)) {
            parts.push(range_in(text, part));
        }
    }
    parts
}

/// A line may break after any character of a script that is written without spaces.
fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() && !is_unspaced(c)
}
