//! Reads list items and their checkboxes. What a mark other than `x` means is for each workflow to say.

use std::ops::Range;

use super::markdown::{Block, Line};
use super::words::{before, range_in};

const TAB_COLUMNS: usize = 4;

/// The first line of a list item. Where Markdown sees an item too, the block of the line has its depth.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// This is the whole line, which starts at offset `start` of its source.
    line: &'a str,
    start: usize,
    /// The marker is the bullet, or the number with its `.` or `)`.
    pub marker: &'a str,
    /// The mark stands between the brackets of the checkbox. It is at most one character, besides any spaces.
    pub mark: Option<&'a str>,
    /// The text follows the marker and the checkbox, and is trimmed.
    pub text: &'a str,
}

impl<'a> Item<'a> {
    /// Goes by the line's own text, since a writer means an item even where its indentation makes it none in Markdown.
    pub fn parse(line: Line<'a>) -> Option<Self> {
        if !matches!(line.block, Block::Item(_) | Block::Text) {
            return None;
        }
        let mut item = Self::parse_text(line.text)?;
        item.start = line.start;
        Some(item)
    }

    /// Reads a line by itself. The ranges of the item then count from the start of that line.
    pub fn parse_text(line: &'a str) -> Option<Self> {
        let (marker, content) = split_marker(line.trim_ascii_start().trim_start())?;
        let (mark, text) = match split_checkbox(content) {
            // `[x](notes.md)` is a link.
            Some((mark, text)) if !text.starts_with('(') => (Some(mark), text),
            _ => (None, content),
        };
        Some(Self {
            line,
            start: 0,
            marker,
            mark,
            text: text.trim(),
        })
    }

    pub fn is_numbered(&self) -> bool {
        self.marker.len() > 1
    }

    pub fn is_ticked(&self) -> bool {
        self.mark.is_some_and(|mark| mark.trim().eq_ignore_ascii_case("x"))
    }

    /// Tells whether it has a checkbox that is empty or holds another mark than `x`.
    pub fn is_unticked(&self) -> bool {
        self.mark.is_some() && !self.is_ticked()
    }

    /// Returns the source range of the checkbox, with its brackets.
    pub fn checkbox_span(&self) -> Option<Range<usize>> {
        let inside = self.range_of(self.mark?);
        Some(inside.start - 1..inside.end + 1)
    }

    /// Returns the source range of its line, without the white space around it.
    pub fn span(&self) -> Range<usize> {
        self.range_of(self.line.trim())
    }

    fn range_of(&self, part: &str) -> Range<usize> {
        let within = range_in(self.line, part);
        self.start + within.start..self.start + within.end
    }
}

/// Counts the columns of white space that `text` starts with.
pub fn indentation(text: &str) -> usize {
    let spaces = text.chars().take_while(|c| c.is_whitespace());
    spaces.map(|space| if space == '\t' { TAB_COLUMNS } else { 1 }).sum()
}

fn split_marker(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let endings: &[u8] = if digits == 0 { b"-*+" } else { b".)" };
    if !endings.contains(text.as_bytes().get(digits)?) {
        return None;
    }
    let (marker, rest) = text.split_at(digits + 1);
    let content = rest.strip_prefix(char::is_whitespace)?;
    Some((marker, content.trim_start()))
}

/// Returns what stands between the brackets of the checkbox that `text` starts with, and the rest.
pub fn split_checkbox(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?;
    let mark = inside.trim_start();
    let closing = mark.strip_prefix(|c| c != ']').unwrap_or(mark).trim_start();
    Some((before(inside, closing), closing.strip_prefix(']')?))
}
