//! A place in a file, with enough of its line to show it after the file is gone from memory.

use std::ops::Range;
use std::path::PathBuf;

use crate::disk::{Project, Source};
use crate::text::markdown::conflict_line;
use crate::text::words::leading_space;

/// A long line keeps this many bytes before its marked part, and `EXCERPT_BYTES` from the start of that part.
const CONTEXT_BYTES: usize = 120;
const EXCERPT_BYTES: usize = 400;
/// Further into a line, bytes stand in for columns, so that many findings on one huge line stay quick.
const EXACT_COLUMN_BYTES: usize = 4096;

/// A file or directory, or a place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The path is absolute. Renderers make it relative to the project.
    pub path: PathBuf,
    /// Lines start at 1. A directory or an absent file has none.
    pub line: Option<usize>,
    pub excerpt: Option<Excerpt>,
}

/// The line of a location, cut short if it is long.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    /// The part of `text` to underline, on character boundaries.
    pub marked: Range<usize>,
    /// The same part in the whole line, as editors count: UTF-16 units, from 1.
    pub columns: Range<usize>,
}

impl Location {
    /// Locates the line that opens a file's first unresolved merge conflict.
    pub fn merge_conflict(source: &Source) -> Option<Self> {
        Some(Self::line(source, conflict_line(source)?))
    }

    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            line: None,
            excerpt: None,
        }
    }

    /// Returns `path:line` as reports show it, or the path alone.
    pub fn shown(&self, project: &Project) -> String {
        let path = project.relative(&self.path);
        match self.line {
            Some(line) => format!("{path}:{line}"),
            None => path,
        }
    }

    /// Marks a whole line of a source.
    pub fn line(source: &Source, number: usize) -> Self {
        let Some(line) = source.line(number) else {
            return Self {
                line: Some(number.max(1)),
                ..Self::path(source.path())
            };
        };
        let indent = leading_space(line.text).len();
        Self::in_line(source.path(), number, line.text, indent..line.text.trim_end().len())
    }

    /// Marks a byte range of a source, as far as its first line goes.
    pub fn span(source: &Source, range: Range<usize>) -> Self {
        let Some(line) = source.line(source.line_of(range.start)) else {
            return Self::line(source, 1);
        };
        let marked = range.start.saturating_sub(line.start)..range.end.saturating_sub(line.start);
        Self::in_line(source.path(), line.number, line.text, marked)
    }

    /// Marks a byte range of the line `text`, for a file that is not held as a [`Source`].
    pub fn in_line(path: impl Into<PathBuf>, number: usize, text: &str, marked: Range<usize>) -> Self {
        Self {
            path: path.into(),
            line: Some(number),
            excerpt: Some(Excerpt::clip(text, marked)),
        }
    }
}

impl Excerpt {
    fn clip(line: &str, marked: Range<usize>) -> Self {
        let start = char_start(line, marked.start);
        let is_long = line.len() > EXCERPT_BYTES;
        let kept_start = if is_long {
            char_start(line, start.saturating_sub(CONTEXT_BYTES))
        } else {
            0
        };
        let kept_end = char_start(line, start + EXCERPT_BYTES);
        let end = char_start(line, marked.end).clamp(start, kept_end);
        let lead = if kept_start > 0 { "…" } else { "" };
        let tail = if kept_end < line.len() { "…" } else { "" };
        let marked_start = lead.len() + start - kept_start;
        let column = 1 + if start > EXACT_COLUMN_BYTES {
            start
        } else {
            line[..start].encode_utf16().count()
        };
        Self {
            text: format!("{lead}{}{tail}", &line[kept_start..kept_end]),
            marked: marked_start..marked_start + end - start,
            columns: column..column + line[start..end].encode_utf16().count(),
        }
    }
}

/// Returns the start of the character that holds `offset`, or the end of the line.
fn char_start(line: &str, offset: usize) -> usize {
    (0..=offset.min(line.len()))
        .rfind(|&index| line.is_char_boundary(index))
        .unwrap_or(0)
}
