//! The new roadmap as a sequence of old lines and new ones.

use std::ops::Range;

use crate::workflows::planning::migrate::milestones::Outline;

pub enum Piece {
    Kept(Range<usize>),
    /// A `##` heading at its start gains a `#`, as it now stands within a section.
    Moved(Range<usize>),
    New(Vec<String>),
}

/// Puts one blank line at each seam. Pieces that were neighbours already keep what stood between them.
pub fn join(outline: &Outline, pieces: &[Piece]) -> String {
    let mut writer = Writer {
        outline,
        text: String::new(),
    };
    let mut copied = Some(0);
    for piece in pieces {
        match piece {
            Piece::Kept(lines) | Piece::Moved(lines) => {
                writer.seam(copied.and_then(|end| blank_stretch(outline, end..lines.start)));
                let start = writer.text.len();
                writer.copy(lines.clone());
                if matches!(piece, Piece::Moved(_)) && writer.text[start..].starts_with("## ") {
                    writer.text.insert(start, '#');
                }
                copied = Some(lines.end);
            }
            Piece::New(lines) => {
                writer.seam(None);
                writer
                    .text
                    .extend(lines.iter().flat_map(|line| [line, outline.source.newline()]));
                copied = None;
            }
        }
    }
    match copied.and_then(|end| blank_stretch(outline, end..outline.lines.len())) {
        Some(rest) => writer.copy(rest),
        None => writer.end_line(),
    }
    writer.text
}

fn blank_stretch(outline: &Outline, lines: Range<usize>) -> Option<Range<usize>> {
    (lines.start <= lines.end && outline.trimmed(lines.clone()).is_empty()).then_some(lines)
}

struct Writer<'w> {
    outline: &'w Outline<'w>,
    text: String,
}

impl Writer<'_> {
    fn seam(&mut self, original: Option<Range<usize>>) {
        self.end_line();
        match original {
            Some(lines) => self.copy(lines),
            None if self.text.is_empty() => {}
            None => self.text.push_str(self.outline.source.newline()),
        }
    }

    fn end_line(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push_str(self.outline.source.newline());
        }
    }

    fn copy(&mut self, lines: Range<usize>) {
        let lines = lines.filter_map(|at| self.outline.source.line(at + 1));
        self.text.extend(lines.flat_map(|line| [line.text, line.ending]));
    }
}
