//! Fits text to the columns of a terminal, in which a Chinese character takes two.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::safe;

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

/// Pads or cuts `text` to exactly `columns`.
pub fn padded(text: &str, columns: usize, cut: Cut) -> String {
    let mut text = printable(text);
    if text.width() > columns {
        let room = columns.saturating_sub(1);
        let tail = match cut {
            Cut::End => Vec::new(),
            Cut::Middle => fitting(text.chars().rev(), room / 2),
        };
        let tail: String = tail.into_iter().rev().collect();
        let head: String = fitting(text.chars(), room.saturating_sub(tail.width()))
            .into_iter()
            .collect();
        text = if columns == 0 {
            String::new()
        } else {
            format!("{}…{tail}", head.trim_end())
        };
    }
    let padding = " ".repeat(columns.saturating_sub(text.width()));
    text + &padding
}

/// Returns as many of the first characters as fit in `columns`.
fn fitting(chars: impl Iterator<Item = char>, columns: usize) -> Vec<char> {
    let mut taken = Vec::new();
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
/// `command`, which would then not paste. A word that is too long has a line to itself.
pub fn wrapped(text: &str, first: usize, later: usize) -> Vec<Range<usize>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut end = 0;
    for word in words(text) {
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
