//! Finds the merge conflicts that git leaves in a file of any format.

use std::ops::Range;

use crate::disk::Source;

pub const OPENING: &str = "<<<<<<< ";
pub const CLOSING: &str = ">>>>>>> ";

/// The unresolved merge conflicts of one file.
pub struct Conflicts {
    /// This line opens the first conflict.
    pub first_line: usize,
    /// These are each conflict's markers and second side. What is left reads as one version of the file.
    pub second_sides: Vec<Range<usize>>,
}

impl Conflicts {
    /// Finds the conflicts in a format that cannot quote one, such as YAML.
    pub fn of(source: &Source) -> Option<Self> {
        Self::outside_fences(source, |_| false)
    }

    /// Finds the conflicts that open outside fenced code. `is_fenced` takes a line's number.
    pub fn outside_fences(source: &Source, is_fenced: impl Fn(usize) -> bool) -> Option<Self> {
        if !has_marker(source) {
            return None;
        }
        let mut first_line = None;
        let mut second_sides = Vec::new();
        let mut open_conflict = None;
        for line in source.lines() {
            if line.text.starts_with(OPENING) && !is_fenced(line.number) {
                open_conflict = Some((line, None));
            } else if let Some((opening, divider)) = &mut open_conflict {
                if line.text.trim_end() == "=======" || line.text.starts_with("|||||||") {
                    divider.get_or_insert(line.start);
                } else if line.text.starts_with(CLOSING) {
                    first_line.get_or_insert(opening.number);
                    second_sides.push(opening.range());
                    second_sides.push(divider.unwrap_or(line.start)..line.range().end);
                    open_conflict = None;
                }
            }
        }
        Some(Self {
            first_line: first_line?,
            second_sides,
        })
    }
}

/// Tells quickly whether a file may have a conflict. Few do, and the others need no closer look.
pub fn has_marker(source: &Source) -> bool {
    memchr::memmem::find(source.text().as_bytes(), OPENING.as_bytes()).is_some()
}

/// Counts the lines that open a conflict, in fenced code too.
pub fn count(source: &Source) -> usize {
    source.lines().filter(|line| line.text.starts_with(OPENING)).count()
}
