//! A Markdown file as classified lines.
//!
//! The parser finds the blocks; callers read their meaning from the lines, whose offsets are the source's.

mod quick;

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::disk::{Source, range_in};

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
        let text = self.text.trim().trim_start_matches('#');
        let unclosed = text.trim_end_matches('#');
        Some((level, if unclosed.ends_with([' ', '\t']) { unclosed } else { text }.trim()))
    }

    /// The source range of `part`, a slice of this line's text.
    pub fn range_of(&self, part: &str) -> Range<usize> {
        let within = range_in(self.text, part);
        self.start + within.start..self.start + within.end
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frontmatter {
    Absent,
    Unclosed,
    /// `yaml` lies between the delimiters, and the body starts at `end`.
    Closed {
        yaml: Range<usize>,
        end: usize,
    },
}

/// Only a first line `---` opens frontmatter, since bodies use the same mark as a rule.
pub fn frontmatter(text: &str) -> Frontmatter {
    let mut lines = text.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| line.trim_end() == "---") else {
        return Frontmatter::Absent;
    };
    let mut offset = opening.len();
    for line in lines {
        if line.trim_end() == "---" {
            return Frontmatter::Closed { yaml: opening.len()..offset, end: offset + line.len() };
        }
        offset += line.len();
    }
    Frontmatter::Unclosed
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
        if let Self::Fence(_) = self { "code fence" } else { "comment" }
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
        match conflicts(source, |number| whole.blocks[number - 1] == Block::Code) {
            Some((line, second_sides)) => {
                Self { conflict_line: Some(line), ..Self::parse_without(source, second_sides) }
            }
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

    fn parse_without(source: &'s Source, mut hidden: Vec<Range<usize>>) -> Self {
        let text = source.text();
        let body = match frontmatter(text) {
            Frontmatter::Closed { end, .. } => end,
            _ => 0,
        };
        let (mut blocks, unclosed) = match hidden.is_empty().then(|| quick::classify(source, body)).flatten() {
            Some((blocks, comments)) => {
                debug_assert!(parser_agrees(source, body, &blocks, &comments), "{}", source.path().display());
                hidden = comments;
                (blocks, None)
            }
            None => classify_with_parser(source, body, &mut hidden),
        };
        let visible = blank_out(text, hidden.iter().cloned());
        for range in hidden.iter().filter(|range| !range.is_empty()) {
            for line in (source.line_of(range.start)..=source.line_of(range.end - 1)).filter_map(|n| source.line(n)) {
                if visible.get(line.range()).is_some_and(|rest| rest.trim_start().is_empty()) {
                    set(&mut blocks, line.number, Block::Hidden);
                }
            }
        }
        Self { source, visible, blocks, unclosed, conflict_line: None }
    }
}

/// The first conflict's line, and every conflict's markers and second side. `is_fenced` takes a line's number.
pub fn conflicts(source: &Source, is_fenced: impl Fn(usize) -> bool) -> Option<(usize, Vec<Range<usize>>)> {
    find_conflict_marker(source)?;
    let (mut first, mut hidden) = (None, Vec::new());
    let mut open = None;
    for line in source.lines() {
        if line.text.starts_with("<<<<<<< ") && !is_fenced(line.number) {
            open = Some((line, None));
        } else if let Some((opening, divider)) = &mut open {
            if line.text.trim_end() == "=======" || line.text.starts_with("|||||||") {
                divider.get_or_insert(line.start);
            } else if line.text.starts_with(">>>>>>> ") {
                first.get_or_insert(opening.number);
                hidden.extend([opening.range(), divider.unwrap_or(line.start)..line.range().end]);
                open = None;
            }
        }
    }
    Some((first?, hidden))
}

/// Every build for tests holds the quick way to the parser.
fn parser_agrees(source: &Source, body: usize, blocks: &[Block], comments: &[Range<usize>]) -> bool {
    let mut hidden = Vec::new();
    let (parsed, unclosed) = classify_with_parser(source, body, &mut hidden);
    parsed == blocks && hidden == comments && unclosed.is_none()
}

/// Each line's block, less what is `hidden`, to which the comments are added. The frontmatter ends at `body`.
fn classify_with_parser(
    source: &Source,
    body: usize,
    hidden: &mut Vec<Range<usize>>,
) -> (Vec<Block>, Option<Unclosed>) {
    let lines = source.lines();
    let mut blocks: Vec<Block> =
        lines.map(|line| if line.start < body { Block::Frontmatter } else { unparsed_block(line.text) }).collect();
    // Everything after a tag such as `<summary>` would be one HTML block up to the next blank line.
    let tag_lines = source.lines().filter(|line| starts_with_tag(line.text)).map(|line| line.range());
    let parsed = blank_out(source.text(), tag_lines.chain(hidden.iter().cloned()).chain(std::iter::once(0..body)));
    let unclosed = classify(source, &parsed, &mut blocks, hidden);
    (blocks, unclosed)
}

fn unparsed_block(line: &str) -> Block {
    if line.trim_start().is_empty() { Block::Blank } else { Block::Text }
}

/// Marks each line's block, and adds the comments to `hidden`.
fn classify(source: &Source, text: &str, blocks: &mut [Block], hidden: &mut Vec<Range<usize>>) -> Option<Unclosed> {
    let mut unclosed = None;
    let mut open_lists = 0_usize;
    // Tables stay paragraphs here: split into cells, a comment that holds a pipe or follows the last one is lost.
    for (event, range) in Parser::new(text).into_offset_iter() {
        let raw = text.get(range.clone()).unwrap_or_default();
        let first_line = || source.line_of(range.start + raw.len() - raw.trim_start().len());
        let last_line = || source.line_of(range.end.saturating_sub(1));
        match event {
            Event::Start(Tag::List(_)) => open_lists += 1,
            Event::End(TagEnd::List(_)) => open_lists = open_lists.saturating_sub(1),
            Event::Start(Tag::Item) => {
                let depth = u8::try_from(open_lists.saturating_sub(1)).unwrap_or(u8::MAX);
                set_if_text(blocks, first_line(), Block::Item(depth));
            }
            Event::Start(Tag::Heading { level, .. }) => {
                let (first, last) = (first_line(), last_line());
                if first != last {
                    set(blocks, last, Block::Rule);
                }
                // Writers of plan files mean `---` under a paragraph as a rule, not as an underline.
                let underlined = last == first + 1 && source.line(last).is_some_and(|line| line.text.trim() != "---");
                let quoted = source.line(first).is_some_and(|line| line.text.trim_start().starts_with('>'));
                if (first == last || underlined) && !quoted {
                    set_if_text(blocks, first, Block::Heading(level as u8));
                }
            }
            Event::Rule => set_if_text(blocks, first_line(), Block::Rule),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                (first_line()..=last_line()).for_each(|number| set(blocks, number, Block::Code));
                if !fence_closes(raw) {
                    unclosed.get_or_insert(Unclosed::Fence(first_line()));
                }
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let mut from = 0;
                while let Some(start) = raw[from..].find("<!--").map(|at| from + at) {
                    let end = raw[start + 2..].find("-->").map(|at| start + 2 + at + 3);
                    if end.is_none() {
                        unclosed.get_or_insert(Unclosed::Comment(source.line_of(range.start + start)));
                    }
                    from = end.unwrap_or(raw.len());
                    hidden.push(range.start + start..range.start + from);
                }
            }
            _ => {}
        }
    }
    unclosed
}

fn set(blocks: &mut [Block], number: usize, block: Block) {
    if let Some(slot) = blocks.get_mut(number - 1) {
        *slot = block;
    }
}

fn set_if_text(blocks: &mut [Block], number: usize, block: Block) {
    if blocks.get(number - 1) == Some(&Block::Text) {
        set(blocks, number, block);
    }
}

fn fence_closes(block: &str) -> bool {
    let block = block.trim();
    let mark = if block.starts_with('~') { '~' } else { '`' };
    let length = block.len() - block.trim_start_matches(mark).len();
    block.rsplit_once('\n').is_some_and(|(_, last)| {
        let last = last.trim_start_matches([' ', '\t', '>']);
        last.len() >= length && last.chars().all(|c| c == mark)
    })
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
    find_conflict_marker(source)?;
    Markdown::parse(source).conflict_line()
}

/// Few files hold the marker, and the others need no closer look.
fn find_conflict_marker(source: &Source) -> Option<usize> {
    memchr::memmem::find(source.text().as_bytes(), b"<<<<<<< ")
}
