//! Classifies the lines of any file, with a CommonMark parser.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::{Block, Unclosed, blank_or_text, blank_out, comment_length, set_block, starts_with_tag};
use crate::disk::Source;
use crate::text::words::leading_space;

/// Returns each line's block as if the `hidden` ranges were blank, and adds the comments to those ranges.
pub fn classify(source: &Source, body_start: usize, hidden: &mut Vec<Range<usize>>) -> (Vec<Block>, Option<Unclosed>) {
    let mut blocks = Vec::new();
    let mut kept_from_parser = hidden.clone();
    kept_from_parser.push(0..body_start);
    for line in source.indexed_lines() {
        if line.start < body_start {
            blocks.push(Block::Frontmatter);
        } else {
            blocks.push(blank_or_text(line.text));
        }
        // Everything after a tag such as `<summary>` would be one HTML block up to the next blank line.
        if starts_with_tag(line.text) {
            kept_from_parser.push(line.range());
        }
    }
    // Links make no blocks, and the parser takes quadratic time over the lines that a link's title runs on to.
    for (bracket, _) in source.text().match_indices("](") {
        kept_from_parser.push(bracket + 1..bracket + 2);
    }
    let text = blank_out(source.text(), &kept_from_parser);
    let unclosed = mark_blocks(source, &text, &mut blocks, hidden);
    (blocks, unclosed)
}

/// Marks each line's block, and adds the comments to `hidden`.
fn mark_blocks(source: &Source, text: &str, blocks: &mut [Block], hidden: &mut Vec<Range<usize>>) -> Option<Unclosed> {
    let mut unclosed = None;
    let mut open_lists = 0_usize;
    // Tables stay paragraphs here: split into cells, a comment that holds a pipe or follows the last one is lost.
    for (event, range) in Parser::new(text).into_offset_iter() {
        let raw = text.get(range.clone()).unwrap_or_default();
        let first_line = || source.line_of(range.start + leading_space(raw).len());
        let last_line = || source.line_of(range.end.saturating_sub(1));
        match event {
            Event::Start(Tag::List(_)) => open_lists += 1,
            Event::End(TagEnd::List(_)) => open_lists = open_lists.saturating_sub(1),
            Event::Start(Tag::Item) => {
                let depth = u8::try_from(open_lists.saturating_sub(1)).unwrap_or(u8::MAX);
                set_if_text(blocks, first_line(), Block::Item(depth));
            }
            Event::Start(Tag::Heading { level, .. }) => {
                mark_heading(source, blocks, first_line(), last_line(), level as u8)
            }
            Event::Rule => set_if_text(blocks, first_line(), Block::Rule),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                for number in first_line()..=last_line() {
                    set_block(blocks, number, Block::Code);
                }
                if !fence_closes(raw) {
                    unclosed.get_or_insert(Unclosed::Fence(first_line()));
                }
            }
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                if let Some(opening) = hide_comments(raw, range.start, hidden) {
                    unclosed.get_or_insert(Unclosed::Comment(source.line_of(opening)));
                }
            }
            _ => {}
        }
    }
    unclosed
}

/// Marks a heading that the parser found on the lines from `first` to `last`, unless it is quoted or was not meant.
fn mark_heading(source: &Source, blocks: &mut [Block], first: usize, last: usize, level: u8) {
    if first != last {
        set_block(blocks, last, Block::Rule);
    }
    let text_of = |number| source.line(number).map_or("", |line| line.text.trim());
    // Writers of plan files mean `---` under a paragraph as a rule, not as an underline.
    let is_underlined = last == first + 1 && text_of(last) != "---";
    if (first == last || is_underlined) && !text_of(first).starts_with('>') {
        set_if_text(blocks, first, Block::Heading(level));
    }
}

/// Adds the comments of `html`, which starts at `offset`, to `hidden`. Returns where one opens that never closes.
fn hide_comments(html: &str, offset: usize, hidden: &mut Vec<Range<usize>>) -> Option<usize> {
    let mut end = 0;
    loop {
        let start = end + html[end..].find("<!--")?;
        let Some(length) = comment_length(&html[start..]) else {
            hidden.push(offset + start..offset + html.len());
            return Some(offset + start);
        };
        end = start + length;
        hidden.push(offset + start..offset + end);
    }
}

fn set_if_text(blocks: &mut [Block], number: usize, block: Block) {
    if blocks.get(number - 1) == Some(&Block::Text) {
        set_block(blocks, number, block);
    }
}

fn fence_closes(block: &str) -> bool {
    let block = block.trim();
    let mark = if block.starts_with('~') { '~' } else { '`' };
    let length = block.len() - block.trim_start_matches(mark).len();
    let Some((_, last_line)) = block.rsplit_once('\n') else {
        return false;
    };
    let fence = last_line.trim_start_matches([' ', '\t', '>']);
    fence.len() >= length && fence.chars().all(|c| c == mark)
}
