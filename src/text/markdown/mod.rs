//! A Markdown file as classified lines.
//!
//! The parser finds the blocks; callers read their meaning from the lines, whose offsets are the source's.

mod parser;
mod quick;

use std::borrow::Cow;
use std::ops::Range;

use super::conflict::{self, Conflicts};
use crate::disk::Source;
use crate::text::words::range_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Blank,
    Text,
    Heading(u8),
    /// The first line of a list item; depth 0 is the top level.
    Item(u8),
    /// A thematic break, or the underline of a heading.
    Rule,
    Frontmatter,
    /// Fenced code, with its fences.
    Code,
    /// Wholly inside an HTML comment, or a merge conflict's markers and second side.
    Hidden,
}

#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: usize,
    pub start: usize,
    /// Without the line ending, and with each byte of a comment replaced by a space.
    pub text: &'a str,
    pub block: Block,
}

impl<'a> Line<'a> {
    /// Frontmatter, fenced code and comments declare nothing and end nothing.
    pub fn is_prose(&self) -> bool {
        !matches!(self.block, Block::Frontmatter | Block::Code | Block::Hidden)
    }

    /// The level and text of a heading.
    pub fn heading(&self) -> Option<(u8, &'a str)> {
        let Block::Heading(level) = self.block else { return None };
        let text = self.text.trim();
        // One that is underlined has no marks on its own line.
        Some((level, split_heading(text).map_or(text, |(_, title)| title)))
    }

    /// The source range of `part`, a slice of this line's text.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let within = range_in(self.text, part);
        self.start + within.start..self.start + within.end
    }
}

/// The number of `#` that a line starts with, and its title, if they make it a heading.
pub fn split_heading(line: &str) -> Option<(usize, &str)> {
    let rest = line.strip_prefix('#')?.trim_start_matches('#');
    if rest.starts_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let unclosed = rest.trim_end().trim_end_matches('#');
    let title = if unclosed.ends_with([' ', '\t']) {
        unclosed
    } else {
        rest
    };
    Some((line.len() - rest.len(), title.trim()))
}

/// Where a file's frontmatter lies. [`super::frontmatter`] reads what it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FrontmatterSpan {
    Absent,
    Unclosed,
    /// `yaml` lies between the delimiters, and the body starts at `end`.
    Closed {
        yaml: Range<usize>,
        end: usize,
    },
}

/// Only a first line `---` opens frontmatter, since bodies use the same mark as a rule.
pub fn frontmatter_span(text: &str) -> FrontmatterSpan {
    let Some(opening) = leading_delimiter(text) else {
        return FrontmatterSpan::Absent;
    };
    for newline in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let start = newline + 1;
        if let Some(closing) = leading_delimiter(&text[start..]) {
            return FrontmatterSpan::Closed {
                yaml: opening.len()..start,
                end: start + closing.len(),
            };
        }
    }
    FrontmatterSpan::Unclosed
}

/// The first line, with its ending, if it is `---`.
fn leading_delimiter(text: &str) -> Option<&str> {
    if !text.starts_with("---") {
        return None;
    }
    text.split_inclusive('\n')
        .next()
        .filter(|line| line.trim_end() == "---")
}

/// A block that swallows the rest of the file, with the line that opens it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unclosed {
    Fence(usize),
    Comment(usize),
}

impl Unclosed {
    pub fn line(self) -> usize {
        let (Self::Fence(line) | Self::Comment(line)) = self;
        line
    }

    pub fn name(self) -> &'static str {
        if let Self::Fence(_) = self {
            "code fence"
        } else {
            "comment"
        }
    }
}

#[derive(Debug)]
pub struct Markdown<'s> {
    source: &'s Source,
    visible: Cow<'s, str>,
    blocks: Vec<Block>,
    unclosed: Option<Unclosed>,
    conflict_line: Option<usize>,
}

impl<'s> Markdown<'s> {
    /// Of a merge conflict, the first side is read.
    pub fn parse(source: &'s Source) -> Self {
        let whole = Self::parse_without(source, Vec::new());
        match Conflicts::outside_fences(source, |number| whole.blocks[number - 1] == Block::Code) {
            Some(Conflicts {
                first_line,
                second_sides,
            }) => Self {
                conflict_line: Some(first_line),
                ..Self::parse_without(source, second_sides)
            },
            None => whole,
        }
    }

    pub fn source(&self) -> &'s Source {
        self.source
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.source.lines().zip(&self.blocks).map(|(line, &block)| Line {
            number: line.number,
            start: line.start,
            text: self.visible.get(line.range()).unwrap_or_default(),
            block,
        })
    }

    pub fn prose(&self) -> impl Iterator<Item = Line<'_>> {
        self.lines().filter(Line::is_prose)
    }

    pub fn unclosed(&self) -> Option<Unclosed> {
        self.unclosed
    }

    /// The line of the first `<<<<<<< ` outside fences that a `>>>>>>> ` follows.
    pub fn conflict_line(&self) -> Option<usize> {
        self.conflict_line
    }

    /// The line of the first opening or closing marker in the prose, such as a half-resolved merge leaves.
    pub fn stray_marker_line(&self) -> Option<usize> {
        let is_marker = |text: &str| text.starts_with(conflict::OPENING) || text.starts_with(conflict::CLOSING);
        self.prose().find(|line| is_marker(line.text)).map(|line| line.number)
    }

    fn parse_without(source: &'s Source, mut hidden: Vec<Range<usize>>) -> Self {
        let text = source.text();
        let body = match frontmatter_span(text) {
            FrontmatterSpan::Closed { end, .. } => end,
            _ => 0,
        };
        let (mut blocks, unclosed) = match hidden.is_empty().then(|| quick::classify(source, body)).flatten() {
            Some((blocks, comments)) => {
                debug_assert!(
                    parser_agrees(source, body, &blocks, &comments),
                    "{}",
                    source.path().display()
                );
                hidden = comments;
                (blocks, None)
            }
            None => parser::classify(source, body, &mut hidden),
        };
        let visible = blank_out(text, hidden.iter().cloned());
        for range in hidden.iter().filter(|range| !range.is_empty()) {
            for line in (source.line_of(range.start)..=source.line_of(range.end - 1)).filter_map(|n| source.line(n)) {
                if visible
                    .get(line.range())
                    .is_some_and(|rest| rest.trim_start().is_empty())
                {
                    set(&mut blocks, line.number, Block::Hidden);
                }
            }
        }
        Self {
            source,
            visible,
            blocks,
            unclosed,
            conflict_line: None,
        }
    }
}

/// Every build for tests holds the quick way to the parser.
fn parser_agrees(source: &Source, body: usize, blocks: &[Block], comments: &[Range<usize>]) -> bool {
    let mut hidden = Vec::new();
    let (parsed, unclosed) = parser::classify(source, body, &mut hidden);
    parsed == blocks && hidden == comments && unclosed.is_none()
}

fn unparsed_block(line: &str) -> Block {
    if line.trim_start().is_empty() {
        Block::Blank
    } else {
        Block::Text
    }
}

fn set(blocks: &mut [Block], number: usize, block: Block) {
    if let Some(slot) = blocks.get_mut(number - 1) {
        *slot = block;
    }
}

fn starts_with_tag(line: &str) -> bool {
    let opens = |rest: &str| rest.starts_with(|c: char| c == '/' || c.is_ascii_alphabetic());
    line.trim_start().strip_prefix('<').is_some_and(opens) && !line.contains("<!--") && !line.contains("-->")
}

/// Replaces the ranges with spaces, keeping every offset and line ending.
fn blank_out(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> Cow<'_, str> {
    let mut ranges = ranges.filter(|range| !range.is_empty()).peekable();
    if ranges.peek().is_none() {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        let blanked = bytes.get_mut(range).unwrap_or_default();
        for byte in blanked.iter_mut().filter(|byte| !matches!(byte, b'\r' | b'\n')) {
            *byte = b' ';
        }
    }
    String::from_utf8(bytes).map_or(Cow::Borrowed(text), Cow::Owned)
}

/// The line that opens an unresolved merge conflict.
pub fn conflict_line(source: &Source) -> Option<usize> {
    if !conflict::has_marker(source) {
        return None;
    }
    Markdown::parse(source).conflict_line()
}
