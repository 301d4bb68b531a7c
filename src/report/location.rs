//! A place in a file, with enough of its line to show it after the file is gone from memory.

use std::ops::Range;
use std::path::PathBuf;

use crate::disk::{Project, Source};

/// Bytes of a long line that are kept before and from the start of the marked part.
const CONTEXT_BYTES: usize = 120;
const EXCERPT_BYTES: usize = 400;
/// Further into a line, bytes stand in for columns, so that many findings on one huge line stay quick.
const EXACT_COLUMN_BYTES: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// Absolute; renderers make it relative to the project.
    pub path: PathBuf,
    /// Starts at 1; `None` for a directory or an absent file.
    pub line: Option<usize>,
    pub excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: String,
    /// The part of `text` to underline, on character boundaries.
    pub marked: Range<usize>,
    /// The same part in the whole line, as editors count: UTF-16 units, from 1.
    pub columns: Range<usize>,
}

impl Location {
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            line: None,
            excerpt: None,
        }
    }

    /// `path:line` as reports show it, or the path alone.
    pub fn shown(&self, project: &Project) -> String {
        let path = project.relative(&self.path);
        match self.line {
            Some(line) => format!("{path}:{line}"),
            None => path,
        }
    }

    /// A whole line of a source.
    pub fn line(source: &Source, number: usize) -> Self {
        let Some(line) = source.line(number) else {
            return Self {
                line: Some(number.max(1)),
                ..Self::path(source.path())
            };
        };
        let indent = line.text.len() - line.text.trim_start().len();
        Self::in_line(source.path(), number, line.text, indent..line.text.trim_end().len())
    }

    /// A byte range of a source, shown on its first line.
    pub fn span(source: &Source, range: Range<usize>) -> Self {
        let Some(line) = source.line(source.line_of(range.start)) else {
            return Self::line(source, 1);
        };
        let marked = range.start.saturating_sub(line.start)..range.end.saturating_sub(line.start);
        Self::in_line(source.path(), line.number, line.text, marked)
    }

    /// A byte range of the line `text`, for a file that is not held as a [`Source`].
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
        let boundary = |at: usize| {
            (0..=at.min(line.len()))
                .rfind(|&at| line.is_char_boundary(at))
                .unwrap_or(0)
        };
        let start = boundary(marked.start);
        let from = if line.len() > EXCERPT_BYTES {
            boundary(start.saturating_sub(CONTEXT_BYTES))
        } else {
            0
        };
        let to = boundary(start + EXCERPT_BYTES);
        let end = boundary(marked.end).clamp(start, to);
        let (lead, tail) = (if from > 0 { "…" } else { "" }, if to < line.len() { "…" } else { "" });
        let shift = |at: usize| at - from + lead.len();
        let column = 1 + if start > EXACT_COLUMN_BYTES {
            start
        } else {
            line[..start].encode_utf16().count()
        };
        Self {
            text: format!("{lead}{}{tail}", &line[from..to]),
            marked: shift(start)..shift(end),
            columns: column..column + line[start..end].encode_utf16().count(),
        }
    }
}
