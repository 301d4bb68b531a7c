//! The new roadmap is a sequence of old lines and new ones, which this module joins into a text.

use std::ops::Range;

use crate::workflows::planning::migrate::milestones::RoadmapLayout;

/// Some consecutive lines of the new roadmap. The ranges are lines of the old one.
pub enum Piece {
    Kept(Range<usize>),
    /// A `##` heading at its start gains a `#`, as it comes to stand within a section.
    Moved(Range<usize>),
    New(Vec<String>),
}

/// Puts one blank line between pieces. Pieces that were neighbours already keep what stood between them.
pub fn join(layout: &RoadmapLayout, pieces: &[Piece]) -> String {
    let newline = layout.source.newline();
    let mut text = String::new();
    let mut copied_until = Some(0);
    for piece in pieces {
        end_line(&mut text, newline);
        let gap = if text.is_empty() { "" } else { newline };
        match piece {
            Piece::Kept(lines) | Piece::Moved(lines) => {
                text += blank_lines(layout, copied_until, lines.start).as_deref().unwrap_or(gap);
                let copy = old_text(layout, lines.clone());
                if matches!(piece, Piece::Moved(_)) && copy.starts_with("## ") {
                    text.push('#');
                }
                text += &copy;
                copied_until = Some(lines.end);
            }
            Piece::New(lines) => {
                text += &format!("{gap}{}{newline}", lines.join(newline));
                copied_until = None;
            }
        }
    }
    match blank_lines(layout, copied_until, layout.lines.len()) {
        Some(trailing) => text += &trailing,
        None => end_line(&mut text, newline),
    }
    text
}

/// Returns the old lines from `start` to `end`, if they are all blank.
fn blank_lines(layout: &RoadmapLayout, start: Option<usize>, end: usize) -> Option<String> {
    let start = start?;
    if start > end || !layout.trimmed(start..end).is_empty() {
        return None;
    }
    Some(old_text(layout, start..end))
}

fn old_text(layout: &RoadmapLayout, lines: Range<usize>) -> String {
    let lines = lines.filter_map(|index| layout.source.line(index + 1));
    lines.flat_map(|line| [line.text, line.ending]).collect()
}

fn end_line(text: &mut String, newline: &str) {
    if !text.is_empty() && !text.ends_with('\n') {
        text.push_str(newline);
    }
}
