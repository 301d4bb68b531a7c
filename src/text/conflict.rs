//! The merge conflicts that git leaves in a file of any format.

use std::ops::Range;

use crate::disk::Source;

pub const OPENING: &str = "<<<<<<< ";
pub const CLOSING: &str = ">>>>>>> ";

pub struct Conflicts {
    /// The line that opens the first.
    pub first_line: usize,
    /// Every conflict's markers and second side. What is left reads as one version of the file.
    pub second_sides: Vec<Range<usize>>,
}

impl Conflicts {
    /// For a format that cannot quote a conflict, as YAML.
    pub fn of(source: &Source) -> Option<Self> {
        Self::outside_fences(source, |_| false)
    }

    /// `is_fenced` takes a line's number.
    pub fn outside_fences(source: &Source, is_fenced: impl Fn(usize) -> bool) -> Option<Self> {
        if !has_marker(source) {
            return None;
        }
        let (mut first, mut second_sides) = (None, Vec::new());
        let mut open = None;
        for line in source.lines() {
            if line.text.starts_with(OPENING) && !is_fenced(line.number) {
                open = Some((line, None));
            } else if let Some((opening, divider)) = &mut open {
                if line.text.trim_end() == "=======" || line.text.starts_with("|||||||") {
                    divider.get_or_insert(line.start);
                } else if line.text.starts_with(CLOSING) {
                    first.get_or_insert(opening.number);
                    second_sides.extend([opening.range(), divider.unwrap_or(line.start)..line.range().end]);
                    open = None;
                }
            }
        }
        Some(Self {
            first_line: first?,
            second_sides,
        })
    }
}

/// Few files hold the marker, and the others need no closer look.
pub fn has_marker(source: &Source) -> bool {
    memchr::memmem::find(source.text().as_bytes(), OPENING.as_bytes()).is_some()
}
