//! A roadmap's `<details>` blocks.

use crate::text::markdown::{Line, Markdown};
use crate::text::words;

/// A `<details>` block.
pub struct DetailsBlock {
    pub first_line: usize,
    /// It is `None` if it never closes.
    pub last_line: Option<usize>,
    /// It is written `<details open>`.
    pub is_expanded: bool,
    /// This is the text of its `<summary>`, without any tags.
    pub summary: String,
}

/// Returns the blocks in the order in which they open.
pub fn details_blocks(markdown: &Markdown) -> Vec<DetailsBlock> {
    let mut blocks = Vec::<DetailsBlock>::new();
    let mut open = Vec::new();
    let mut in_summary = false;
    for line in markdown.prose() {
        for (tag, text) in tags(&line) {
            if let Some(attributes) = words::strip_phrase(tag, "details") {
                open.push(blocks.len());
                let is_expanded = words::says(attributes, &["open"]);
                blocks.push(DetailsBlock {
                    first_line: line.number,
                    last_line: None,
                    is_expanded,
                    summary: String::new(),
                });
            } else if tag.eq_ignore_ascii_case("/details")
                && let Some(closed) = open.pop()
            {
                blocks[closed].last_line = Some(line.number);
            }
            if words::says(tag, &["summary", "details"]) {
                in_summary = words::strip_phrase(tag, "summary").is_some();
            }
            if in_summary && let Some(&innermost) = open.last() {
                blocks[innermost].summary.extend([text, " "]);
            }
        }
    }
    blocks
}

/// Returns each tag of a line with the text that follows it. Text before the first tag has an empty one.
fn tags<'a>(line: &Line<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let text = line.text.trim();
    // A tag in the middle of a line is only being talked about.
    let has_markup = text.starts_with('<') || text.ends_with('>');
    let most_pieces = if has_markup { usize::MAX } else { 1 };
    let pieces = text.splitn(most_pieces, '<').enumerate();
    pieces.map(|(index, piece)| match piece.split_once('>') {
        Some(tag_and_text) if index > 0 => tag_and_text,
        _ => ("", piece),
    })
}
