//! Reads a Markdown file as classified lines.
//!
//! The parser finds the blocks; callers read their meaning from the lines, whose offsets are the source's.

mod parser;
mod quick;

use std::borrow::Cow;
use std::ops::Range;

use super::conflict::{self, Conflicts};
use crate::disk::Source;
use crate::text::words::range_in;

/// The kind of Markdown block that a line belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Blank,
    Text,
    Heading(u8),
    /// The line starts a list item. Depth 0 is the top level.
    Item(u8),
    /// The line is a thematic break, or the underline of a heading.
    Rule,
    Frontmatter,
    /// The line is fenced code, or one of its fences.
    Code,
    /// The line is wholly inside an HTML comment, or is a merge conflict's marker or second side.
    Hidden,
}

/// One line of a Markdown file. Its number starts at 1, and `start` is its offset in the source.
#[derive(Clone, Copy, Debug)]
pub struct Line<'a> {
    pub number: usize,
    pub start: usize,
    /// The text has no line ending, and each byte of a comment is replaced by a space.
    pub text: &'a str,
    pub block: Block,
}

impl<'a> Line<'a> {
    /// Frontmatter, fenced code and comments declare nothing and end nothing.
    pub fn is_prose(&self) -> bool {
        !matches!(self.block, Block::Frontmatter | Block::Code | Block::Hidden)
    }

    /// Returns the level and the text of a heading.
    pub fn heading(&self) -> Option<(u8, &'a str)> {
        let Block::Heading(level) = self.block else { return None };
        let text = self.text.trim();
        // A heading that is underlined has no marks on its own line.
        Some((level, split_heading(text).map_or(text, |(_, title)| title)))
    }

    /// Returns the source range of `part`, a slice of this line's text.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let within = range_in(self.text, part);
        self.start + within.start..self.start + within.end
    }
}

/// Returns the number of `#` that a line starts with, and its title, if they make it a heading.
pub fn split_heading(line: &str) -> Option<(usize, &str)> {
    let rest = line.strip_prefix('#')?.trim_start_matches('#');
    if rest.starts_with(|c: char| !c.is_whitespace()) {
        return None;
    }
    let level = line.len() - rest.len();
    let before_closing_marks = rest.trim_end().trim_end_matches('#');
    if before_closing_marks.ends_with([' ', '\t']) {
        return Some((level, before_closing_marks.trim()));
    }
    Some((level, rest.trim()))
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

/// Returns the first line, with its ending, if it is `---`.
fn leading_delimiter(text: &str) -> Option<&str> {
    if !text.starts_with("---") {
        return None;
    }
    let line = text.split_inclusive('\n').next()?;
    (line.trim_end() == "---").then_some(line)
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
        match self {
            Self::Fence(_) => "code fence",
            Self::Comment(_) => "comment",
        }
    }
}

/// A source with the block of each of its lines.
#[derive(Debug)]
pub struct Markdown<'s> {
    source: &'s Source,
    /// This is the source's text, with spaces in place of what is hidden.
    visible: Cow<'s, str>,
    blocks: Vec<Block>,
    unclosed: Option<Unclosed>,
    conflict_line: Option<usize>,
}

impl<'s> Markdown<'s> {
    /// Classifies each line. Where there is a merge conflict, only its first side is read.
    pub fn parse(source: &'s Source) -> Self {
        let markdown = Self::parse_without(source, Vec::new());
        let is_fenced = |number: usize| markdown.blocks[number - 1] == Block::Code;
        let Some(conflicts) = Conflicts::outside_fences(source, is_fenced) else {
            return markdown;
        };
        let mut first_sides = Self::parse_without(source, conflicts.second_sides);
        first_sides.conflict_line = Some(conflicts.first_line);
        first_sides
    }

    pub fn source(&self) -> &'s Source {
        self.source
    }

    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.source
            .indexed_lines()
            .zip(&self.blocks)
            .map(|(line, &block)| Line {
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

    /// Returns the line of the first `<<<<<<< ` outside fences that a `>>>>>>> ` follows.
    pub fn conflict_line(&self) -> Option<usize> {
        self.conflict_line
    }

    /// Whether a block that never closes, or a merge conflict, may hide lines that were meant as prose.
    pub fn may_hide_prose(&self) -> bool {
        self.unclosed.is_some() || self.conflict_line.is_some()
    }

    /// Returns the line of the first conflict marker in the prose, such as a half-resolved merge leaves.
    pub fn stray_marker_line(&self) -> Option<usize> {
        let is_marker = |text: &str| text.starts_with(conflict::OPENING) || text.starts_with(conflict::CLOSING);
        Some(self.prose().find(|line| is_marker(line.text))?.number)
    }

    /// Parses the source as if the `hidden` ranges were blank.
    fn parse_without(source: &'s Source, mut hidden: Vec<Range<usize>>) -> Self {
        let (mut blocks, unclosed) = classify(source, &mut hidden);
        let visible = blank_out(source.text(), &hidden);
        for range in hidden.iter().filter(|range| !range.is_empty()) {
            for number in source.line_of(range.start)..=source.line_of(range.end - 1) {
                let Some(line) = source.line(number) else { continue };
                if visible[line.range()].trim_start().is_empty() {
                    set_block(&mut blocks, number, Block::Hidden);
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

/// Returns each line's block, and adds the comments to `hidden`. The parser runs only where the quick way gives up.
fn classify(source: &Source, hidden: &mut Vec<Range<usize>>) -> (Vec<Block>, Option<Unclosed>) {
    let body_start = match frontmatter_span(source.text()) {
        FrontmatterSpan::Closed { end, .. } => end,
        _ => 0,
    };
    if hidden.is_empty()
        && let Some((blocks, comments)) = quick::classify(source, body_start)
    {
        // Every build for tests holds the quick way to the parser.
        debug_assert_eq!(parser::classify(source, body_start, hidden), (blocks.clone(), None));
        debug_assert_eq!(*hidden, comments);
        *hidden = comments;
        return (blocks, None);
    }
    parser::classify(source, body_start, hidden)
}

fn blank_or_text(line: &str) -> Block {
    if line.trim_start().is_empty() {
        Block::Blank
    } else {
        Block::Text
    }
}

fn set_block(blocks: &mut [Block], number: usize, block: Block) {
    if let Some(slot) = blocks.get_mut(number - 1) {
        *slot = block;
    }
}

fn starts_with_tag(line: &str) -> bool {
    let Some(rest) = line.trim_start().strip_prefix('<') else {
        return false;
    };
    rest.starts_with(|c: char| c == '/' || c.is_ascii_alphabetic()) && !line.contains("<!--") && !line.contains("-->")
}

/// Returns the length of the comment that `text` starts with, if it closes. Its two marks may overlap, as in `<!-->`.
fn comment_length(text: &str) -> Option<usize> {
    Some("<!".len() + text["<!".len()..].find("-->")? + "-->".len())
}

/// Replaces the ranges with spaces, keeping every offset and line ending.
fn blank_out<'a>(text: &'a str, ranges: &[Range<usize>]) -> Cow<'a, str> {
    if ranges.iter().all(Range::is_empty) {
        return Cow::Borrowed(text);
    }
    let mut bytes = text.as_bytes().to_vec();
    for range in ranges {
        for byte in bytes.get_mut(range.clone()).unwrap_or_default() {
            if !matches!(byte, b'\r' | b'\n') {
                *byte = b' ';
            }
        }
    }
    String::from_utf8(bytes).map_or(Cow::Borrowed(text), Cow::Owned)
}

/// Returns the lines of a source up to offset `end`, for a reader that need parse no further.
pub fn prefix(source: &Source, end: usize) -> Source {
    let prefix = source.prefix(end);
    debug_assert!(has_same_prose(&prefix, source), "the cut changes what is prose");
    prefix
}

/// Whether the lines of `prefix` are prose just where they are in `source`. A cut comment or conflict is not judged.
fn has_same_prose(prefix: &Source, source: &Source) -> bool {
    let last_comment = prefix.text().rsplit_once("<!--");
    if conflict::has_marker(source) || last_comment.is_some_and(|(_, rest)| !rest.contains("-->")) {
        return true;
    }
    let cut = Markdown::parse(prefix);
    let uncut = Markdown::parse(source);
    let mut pairs = cut.lines().zip(uncut.lines());
    pairs.all(|(line, in_full)| {
        line.is_prose() == in_full.is_prose() || line.text.trim().is_empty() || in_full.block == Block::Frontmatter
    })
}

/// Returns the line that opens an unresolved merge conflict. It parses only a file that has the marker.
pub fn conflict_line(source: &Source) -> Option<usize> {
    if !conflict::has_marker(source) {
        return None;
    }
    Markdown::parse(source).conflict_line()
}
