//! Classifies the lines of a plainly written file without the parser, which spends most of its time on inline marks.
//! With the parser alone, a `check` of 1000 Spec Kit features takes two to three times the processor time.
//!
//! It gives up at any form whose meaning is not obvious, so its result is always the one that the parser would give.

use std::ops::Range;

use memchr::memmem;

use super::{Block, starts_with_tag, unparsed_block};
use crate::disk::{Source, SourceLine};

/// This much indentation within a container starts no block.
const CODE_COLUMNS: usize = 4;

/// Each line's block, and the comments. The frontmatter ends at `body`.
pub fn classify(source: &Source, body: usize) -> Option<(Vec<Block>, Vec<Range<usize>>)> {
    let text = source.text();
    if memchr::memchr_iter(b'\r', text.as_bytes()).any(|at| !text[at..].starts_with("\r\n")) {
        return None;
    }
    let mut scan = Scan {
        text,
        item_columns: Vec::new(),
        open: Open::Nothing,
        comments: Vec::new(),
    };
    let mut comment_marks = memmem::find_iter(text.as_bytes(), "<!--").peekable();
    let mut blocks = Vec::new();
    for line in source.lines() {
        let block = if line.start < body {
            Block::Frontmatter
        } else {
            scan.read(&line)?
        };
        // Only the parser knows whether a mark within a line opens a comment.
        while let Some(mark) = comment_marks.next_if(|&mark| mark < line.end()) {
            let is_in_comment = scan.comments.last().is_some_and(|comment| comment.contains(&mark));
            if !is_in_comment && !matches!(block, Block::Code | Block::Frontmatter) {
                return None;
            }
        }
        blocks.push(block);
    }
    (!matches!(scan.open, Open::Fence { .. })).then_some((blocks, scan.comments))
}

/// The block that the next line may continue.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Open {
    Nothing,
    Paragraph,
    QuotedParagraph,
    Fence { mark: u8, length: usize },
    Comment { end: usize },
}

struct Scan<'a> {
    text: &'a str,
    /// Where the content of each open list item starts.
    item_columns: Vec<usize>,
    open: Open,
    comments: Vec<Range<usize>>,
}

impl Scan<'_> {
    fn read(&mut self, line: &SourceLine) -> Option<Block> {
        let indent = run_of(b' ', line.text);
        let content = &line.text[indent..];
        let depth = self.item_columns.partition_point(|&column| column <= indent);
        let is_in_every_item = depth == self.item_columns.len();
        let is_indented = indent - self.item_columns[..depth].last().unwrap_or(&0) >= CODE_COLUMNS;
        match self.open {
            Open::Fence { mark, length } => {
                let run = run_of(mark, content);
                if !is_indented && run >= length && content[run..].trim_start_matches(' ').is_empty() {
                    self.open = Open::Nothing;
                }
                let is_unclear = (depth > 0 || run > 0) && content.contains('\t');
                return ((is_in_every_item || content.is_empty()) && !is_unclear).then_some(Block::Code);
            }
            Open::Comment { end } if line.start < end => {
                return (is_in_every_item || content.is_empty()).then(|| unparsed_block(content));
            }
            _ => {}
        }
        if content.is_empty() || starts_with_tag(content) {
            self.open = Open::Nothing;
            return Some(unparsed_block(content));
        }

        let start = Start::of(content)?;
        let is_in_paragraph = matches!(self.open, Open::Paragraph | Open::QuotedParagraph);
        let is_in_own_paragraph = self.open == Open::Paragraph && is_in_every_item;
        let continues = match start {
            _ if is_indented => is_in_paragraph,
            Start::Text => is_in_paragraph,
            Start::Item { may_interrupt, .. } => is_in_own_paragraph && !may_interrupt,
            // Any other run of hyphens would make the paragraph a heading.
            Start::Rule if is_in_own_paragraph && content.trim_ascii_end() != "---" => return None,
            _ => false,
        };
        if continues {
            return Some(unparsed_block(content));
        }
        self.item_columns.truncate(depth);
        self.open = Open::Nothing;
        if is_indented {
            Some(unparsed_block(content))
        } else {
            self.begin(start, line, indent)
        }
    }

    fn begin(&mut self, start: Start, line: &SourceLine, indent: usize) -> Option<Block> {
        match start {
            Start::Heading(level) => return Some(Block::Heading(level)),
            Start::Rule => return Some(Block::Rule),
            Start::Fence { mark, length } => {
                self.open = Open::Fence { mark, length };
                return Some(Block::Code);
            }
            Start::Item { width, .. } => {
                let depth = u8::try_from(self.item_columns.len()).ok()?;
                self.item_columns.push(indent + width);
                self.open = Open::Paragraph;
                return Some(Block::Item(depth));
            }
            Start::Comment => {
                let from = line.start + indent;
                let end = from + "<!".len() + self.text[from + "<!".len()..].find("-->")? + "-->".len();
                self.comments.push(from..end);
                self.open = Open::Comment { end };
            }
            Start::Quote { has_text: true } => self.open = Open::QuotedParagraph,
            Start::Quote { has_text: false } => {}
            Start::Text => self.open = Open::Paragraph,
        }
        Some(unparsed_block(line.text))
    }
}

/// What a line would start, going by its own text.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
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

impl Start {
    /// `content` has no indentation. `None` if it is for the parser to say.
    fn of(content: &str) -> Option<Self> {
        let start = Self::outermost(content)?;
        let inner = match start {
            Self::Item { width, .. } => &content[width..],
            Self::Quote { has_text: true } => content[1..].strip_prefix(' ').unwrap_or(&content[1..]),
            _ => return Some(start),
        };
        (Self::outermost(inner)? == Self::Text).then_some(start)
    }

    fn outermost(content: &str) -> Option<Self> {
        let first = *content.as_bytes().first()?;
        let run = run_of(first, content);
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
                let number: u16 = content[..digits].parse().ok().filter(|_| digits <= 9)?;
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
        let spaces = run_of(b' ', &content[marker..]);
        (spaces <= CODE_COLUMNS).then_some(Self::Item {
            width: marker + spaces,
            may_interrupt,
        })
    }
}

fn run_of(mark: u8, text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == mark).count()
}

fn ends_marker(content: &str, at: usize) -> bool {
    content
        .as_bytes()
        .get(at)
        .is_none_or(|byte| matches!(byte, b'\t'..=b'\r' | b' '))
}
