//! List items and their checkboxes. What a mark other than `x` means is for each workflow to say.

use std::ops::Range;

use super::markdown::{Block, Line};
use super::words::{before, range_in};

const TAB_COLUMNS: usize = 4;

/// The first line of a list item. Where Markdown sees an item too, the block of the line has its depth.
#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    /// The whole line, which starts at offset `start` of its source.
    line: &'a str,
    start: usize,
    /// The bullet, or the number with its `.` or `)`.
    pub marker: &'a str,
    /// What stands between the brackets of its checkbox: at most one character, besides any spaces.
    pub mark: Option<&'a str>,
    /// What follows the marker and the checkbox, trimmed.
    pub text: &'a str,
}

impl<'a> Item<'a> {
    /// Goes by the line's own text, since a writer means an item even where its indentation makes it none in Markdown.
    pub fn parse(line: Line<'a>) -> Option<Self> {
        if !matches!(line.block, Block::Item(_) | Block::Text) {
            return None;
        }
        Some(Self {
            start: line.start,
            ..Self::parse_text(line.text)?
        })
    }

    /// Of a line by itself, whose ranges are then its own.
    pub fn parse_text(line: &'a str) -> Option<Self> {
        let (marker, content) = split_marker(line.trim_ascii_start().trim_start())?;
        let (mark, text) = split_checkbox(content).map_or((None, content), |(mark, text)| (Some(mark), text));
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

    /// It has a checkbox, which is empty or holds some other mark than `x`.
    pub fn is_unticked(&self) -> bool {
        self.mark.is_some() && !self.is_ticked()
    }

    /// The source range of the checkbox, with its brackets.
    pub fn checkbox_span(&self) -> Option<Range<usize>> {
        let inside = self.range_of(self.mark?);
        Some(inside.start - 1..inside.end + 1)
    }

    /// The source range of its line, less the white space around it.
    pub fn span(&self) -> Range<usize> {
        self.range_of(self.line.trim())
    }

    fn range_of(&self, part: &str) -> Range<usize> {
        let within = range_in(self.line, part);
        self.start + within.start..self.start + within.end
    }
}

/// The columns of white space that `text` starts with.
pub fn indentation(text: &str) -> usize {
    let spaces = before(text, text.trim_start()).chars();
    spaces.map(|space| if space == '\t' { TAB_COLUMNS } else { 1 }).sum()
}

fn split_marker(text: &str) -> Option<(&str, &str)> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    if !matches!(
        (digits, text.as_bytes().get(digits)?),
        (0, b'-' | b'*' | b'+') | (1.., b'.' | b')')
    ) {
        return None;
    }
    let (marker, rest) = text.split_at(digits + 1);
    rest.starts_with(char::is_whitespace)
        .then(|| (marker, rest.trim_start()))
}

fn split_checkbox(text: &str) -> Option<(&str, &str)> {
    let (inside, rest) = text.strip_prefix('[')?.split_once(']')?;
    let is_mark = inside.trim().chars().nth(1).is_none();
    // `[x](notes.md)` is a link.
    (is_mark && !rest.starts_with('(')).then_some((inside, rest))
}
