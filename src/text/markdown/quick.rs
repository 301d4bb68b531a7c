//! Classifies the lines of a plainly written file without the parser, which spends most of its time on inline marks.
//! With the parser alone, a `check` of 1000 Spec Kit features takes two to three times the processor time.
//!
//! It gives up at any form whose meaning is not obvious, so its result is always the one that the parser would give.

use std::ops::Range;

use memchr::memmem;

use super::{Block, blank_or_text, comment_length, starts_with_tag};
use crate::disk::{Source, SourceLine};

/// This much indentation within a container starts no block.
const CODE_COLUMNS: usize = 4;

/// Returns each line's block and the comments, or `None` if the file needs the parser.
pub fn classify(source: &Source, body_start: usize) -> Option<(Vec<Block>, Vec<Range<usize>>)> {
    let text = source.text();
    if memchr::memchr_iter(b'\r', text.as_bytes()).any(|offset| !text[offset..].starts_with("\r\n")) {
        return None;
    }
    let mut classifier = LineClassifier {
        text,
        item_columns: Vec::new(),
        open: OpenBlock::Nothing,
        comments: Vec::new(),
    };
    let mut comment_marks = memmem::find_iter(text.as_bytes(), "<!--").peekable();
    let lines = source.indexed_lines();
    let mut blocks = Vec::with_capacity(lines.len());
    for line in lines {
        let block = if line.start < body_start {
            Block::Frontmatter
        } else {
            classifier.read(&line)?
        };
        // Only the parser knows whether a mark within a line opens a comment.
        while let Some(mark) = comment_marks.next_if(|&mark| mark < line.end()) {
            let is_in_comment = classifier
                .comments
                .last()
                .is_some_and(|comment| comment.contains(&mark));
            if !is_in_comment && !matches!(block, Block::Code | Block::Frontmatter) {
                return None;
            }
        }
        blocks.push(block);
    }
    (!matches!(classifier.open, OpenBlock::Fence { .. })).then_some((blocks, classifier.comments))
}

/// The block that the next line may continue.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OpenBlock {
    Nothing,
    Paragraph,
    QuotedParagraph,
    Fence { mark: u8, length: usize },
    Comment { end: usize },
}

/// Reads lines in order, and keeps track of the blocks that are open.
struct LineClassifier<'a> {
    text: &'a str,
    /// The content of each open list item starts at one of these columns.
    item_columns: Vec<usize>,
    open: OpenBlock,
    comments: Vec<Range<usize>>,
}

impl LineClassifier<'_> {
    /// Returns the block of the next line, or `None` if only the parser can tell.
    fn read(&mut self, line: &SourceLine) -> Option<Block> {
        let indent = count_leading(b' ', line.text);
        let content = &line.text[indent..];
        let depth = self.item_columns.partition_point(|&column| column <= indent);
        let is_in_every_item = depth == self.item_columns.len();
        let stays_in_items = is_in_every_item || content.is_empty();
        let is_indented = indent - self.item_columns[..depth].last().unwrap_or(&0) >= CODE_COLUMNS;
        match self.open {
            OpenBlock::Fence { mark, length } => {
                let run = count_leading(mark, content);
                if !is_indented && run >= length && content[run..].trim_start_matches(' ').is_empty() {
                    self.open = OpenBlock::Nothing;
                }
                let is_unclear = (depth > 0 || run > 0) && content.contains('\t');
                return (stays_in_items && !is_unclear).then_some(Block::Code);
            }
            OpenBlock::Comment { end } if line.start < end => {
                return stays_in_items.then_some(blank_or_text(content));
            }
            _ => {}
        }
        if content.is_empty() || starts_with_tag(content) {
            self.open = OpenBlock::Nothing;
            return Some(blank_or_text(content));
        }

        let start = LineStart::parse(content)?;
        let is_in_paragraph = matches!(self.open, OpenBlock::Paragraph | OpenBlock::QuotedParagraph);
        let is_in_own_paragraph = self.open == OpenBlock::Paragraph && is_in_every_item;
        let continues = match start {
            _ if is_indented => is_in_paragraph,
            LineStart::Text => is_in_paragraph,
            LineStart::Item { may_interrupt, .. } => is_in_own_paragraph && !may_interrupt,
            // Any other run of hyphens would make the paragraph a heading.
            LineStart::Rule if is_in_own_paragraph && content.trim_ascii_end() != "---" => return None,
            _ => false,
        };
        if continues {
            return Some(blank_or_text(content));
        }
        self.item_columns.truncate(depth);
        self.open = OpenBlock::Nothing;
        if is_indented {
            return Some(blank_or_text(content));
        }
        self.begin(start, line, indent)
    }

    /// Opens the block that a line starts, and returns the kind of that line.
    fn begin(&mut self, start: LineStart, line: &SourceLine, indent: usize) -> Option<Block> {
        match start {
            LineStart::Heading(level) => return Some(Block::Heading(level)),
            LineStart::Rule => return Some(Block::Rule),
            LineStart::Fence { mark, length } => {
                self.open = OpenBlock::Fence { mark, length };
                return Some(Block::Code);
            }
            LineStart::Item { width, .. } => {
                let depth = u8::try_from(self.item_columns.len()).ok()?;
                self.item_columns.push(indent + width);
                self.open = OpenBlock::Paragraph;
                return Some(Block::Item(depth));
            }
            LineStart::Comment => {
                let from = line.start + indent;
                let end = from + comment_length(&self.text[from..])?;
                self.comments.push(from..end);
                self.open = OpenBlock::Comment { end };
            }
            LineStart::Quote { has_text: true } => self.open = OpenBlock::QuotedParagraph,
            LineStart::Quote { has_text: false } => {}
            LineStart::Text => self.open = OpenBlock::Paragraph,
        }
        Some(blank_or_text(line.text))
    }
}

/// What a line would start, going by its own text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LineStart {
    Text,
    Heading(u8),
    Rule,
    Fence {
        mark: u8,
        length: usize,
    },
    Comment,
    Quote {
        has_text: bool,
    },
    /// `width` takes in the spaces after the marker. A numbered list may interrupt a paragraph only from 1.
    Item {
        width: usize,
        may_interrupt: bool,
    },
}

impl LineStart {
    /// Reads a line without its indentation. Returns `None` if it is unclear, or starts one block within another.
    fn parse(content: &str) -> Option<Self> {
        let start = Self::outermost(content)?;
        let inner = match start {
            Self::Item { width, .. } => &content[width..],
            Self::Quote { has_text: true } => content[1..].strip_prefix(' ').unwrap_or(&content[1..]),
            _ => return Some(start),
        };
        (Self::outermost(inner)? == Self::Text).then_some(start)
    }

    /// Reads the first marker of a line. Returns `None` if only the parser can tell what it is.
    fn outermost(content: &str) -> Option<Self> {
        let first = *content.as_bytes().first()?;
        let run = count_leading(first, content);
        match first {
            b'#' if run <= 6 && ends_marker(content, run) => Some(Self::Heading(run as u8)),
            b'`' | b'~' if run >= 3 => (!content[run..].contains('`')).then_some(Self::Fence {
                mark: first,
                length: run,
            }),
            b'-' | b'*' | b'_' | b'=' if content.bytes().all(|byte| byte == first || byte <= b' ') => {
                let is_rule = first != b'=' && run >= 3 && run == content.trim_end_matches(' ').len();
                is_rule.then_some(Self::Rule)
            }
            b'-' | b'*' | b'+' if ends_marker(content, 1) => Self::item(content, 1, true),
            b'0'..=b'9' => {
                let digits = content.bytes().take_while(u8::is_ascii_digit).count();
                if !content[digits..].starts_with(['.', ')']) || !ends_marker(content, digits + 1) {
                    return Some(Self::Text);
                }
                if digits > 9 {
                    return None;
                }
                let number: u16 = content[..digits].parse().ok()?;
                Self::item(content, digits + 1, number == 1)
            }
            b'>' => Some(Self::Quote {
                has_text: content.trim_end_matches(' ').len() > 1,
            }),
            b'<' => content.starts_with("<!--").then_some(Self::Comment),
            b'[' => {
                let closing = content.bytes().position(|byte| byte == b']')?;
                let may_define_link = content[closing..].starts_with("]:") || content[..closing].ends_with('\\');
                (!may_define_link).then_some(Self::Text)
            }
            ..=b' ' => None,
            0x80.. if content.trim_start().is_empty() => None,
            _ => Some(Self::Text),
        }
    }

    fn item(content: &str, marker: usize, may_interrupt: bool) -> Option<Self> {
        let spaces = count_leading(b' ', &content[marker..]);
        (spaces <= CODE_COLUMNS).then_some(Self::Item {
            width: marker + spaces,
            may_interrupt,
        })
    }
}

fn count_leading(mark: u8, text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == mark).count()
}

/// Tells whether white space, or the end of the line, follows a marker of this length.
fn ends_marker(content: &str, length: usize) -> bool {
    matches!(content.as_bytes().get(length), None | Some(b'\t'..=b'\r' | b' '))
}
