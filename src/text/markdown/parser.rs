//! Classifies the lines of any file, with a CommonMark parser.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{Block, Unclosed, blank_out, set, starts_with_tag, unparsed_block};
use crate::disk::Source;

/// Each line's block, less what is `hidden`, to which the comments are added. The frontmatter ends at `body`.
pub fn classify(source: &Source, body: usize, hidden: &mut Vec<Range<usize>>) -> (Vec<Block>, Option<Unclosed>) {
    let lines = source.lines();
    let mut blocks: Vec<Block> = lines
        .map(|line| {
            if line.start < body {
                Block::Frontmatter
            } else {
                unparsed_block(line.text)
            }
        })
        .collect();
    // Everything after a tag such as `<summary>` would be one HTML block up to the next blank line.
    let tag_lines = source
        .lines()
        .filter(|line| starts_with_tag(line.text))
        .map(|line| line.range());
    // Links make no blocks, and the parser takes quadratic time over the lines that a link's title runs on to.
    let link_openings = source.text().match_indices("](").map(|(at, _)| at + 1..at + 2);
    let unparsed = tag_lines
        .chain(link_openings)
        .chain(hidden.iter().cloned())
        .chain(std::iter::once(0..body));
    let parsed = blank_out(source.text(), unparsed);
    let unclosed = mark_blocks(source, &parsed, &mut blocks, hidden);
    (blocks, unclosed)
}

/// Marks each line's block, and adds the comments to `hidden`.
fn mark_blocks(source: &Source, text: &str, blocks: &mut [Block], hidden: &mut Vec<Range<usize>>) -> Option<Unclosed> {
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
                let quoted = source
                    .line(first)
                    .is_some_and(|line| line.text.trim_start().starts_with('>'));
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
