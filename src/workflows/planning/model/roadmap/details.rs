//! A roadmap's `<details>` blocks.

use crate::text::markdown::{Line, Markdown};
use crate::text::words;

/// A `<details>` block.
pub struct DetailsBlock {
    pub first_line: usize,
    /// It is `None` if it never closes.
    pub last_line: Option<usize>,
    /// Written `<details open>`.
    pub is_expanded: bool,
    /// The text of its `<summary>`, less any tags.
    pub summary: String,
}

/// In the order in which they open.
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
            } else if let Some(closed) = open.pop_if(|_| tag.eq_ignore_ascii_case("/details")) {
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

/// Each tag of a line with the text that follows it; text before the first has an empty tag.
fn tags<'a>(line: &Line<'a>) -> impl Iterator<Item = (&'a str, &'a str)> {
    let text = line.text.trim();
    // Elsewhere in a line, a tag is being talked about.
    let limit = if text.starts_with('<') || text.ends_with('>') {
        usize::MAX
    } else {
        1
    };
    text.splitn(limit, '<')
        .enumerate()
        .map(|(index, piece)| match piece.split_once('>') {
            Some(tag_and_text) if index > 0 => tag_and_text,
            _ => ("", piece),
        })
}
