//! Holds a file's text, with line numbers and what is needed to write it back unchanged.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};

use super::limits::{check_shape, is_text};
use super::read::{ReadError, read_bytes};

/// A file's decoded text. Offsets are byte offsets into [`Source::text`], which has no BOM and keeps its line endings.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    encoding: &'static Encoding,
    has_bom: bool,
    had_errors: bool,
    line_starts: OnceLock<Vec<usize>>,
}

/// One line of a source. Its number starts at 1, and `start` is its offset.
#[derive(Clone, Copy, Debug)]
pub struct SourceLine<'a> {
    pub number: usize,
    pub start: usize,
    pub text: &'a str,
    /// The ending is `"\n"`, `"\r\n"`, or empty on a last line that has none.
    pub ending: &'a str,
}

impl<'a> SourceLine<'a> {
    #[inline]
    fn new(number: usize, start: usize, with_ending: &'a str) -> Self {
        let ending = match with_ending.as_bytes() {
            [.., b'\r', b'\n'] => "\r\n",
            [.., b'\n'] => "\n",
            _ => "",
        };
        let text = &with_ending[..with_ending.len() - ending.len()];
        Self {
            number,
            start,
            text,
            ending,
        }
    }

    /// Returns the range of the line without its ending.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Returns where the next line starts.
    pub fn end(&self) -> usize {
        self.range().end + self.ending.len()
    }
}

impl Source {
    pub fn read(path: impl Into<PathBuf>) -> Result<Self, ReadError> {
        let path = path.into();
        let bytes = read_bytes(&path)?;
        Self::decode(path, &bytes).within_limits()
    }

    pub fn within_limits(self) -> Result<Self, ReadError> {
        if !is_text(&self.text) {
            return Err(ReadError::NotText);
        }
        check_shape(&self.path, &self.text)?;
        Ok(self)
    }

    pub fn decode(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        let (text, encoding, had_errors) = UTF_8.decode(bytes);
        Self {
            path: path.into(),
            text: text.into_owned(),
            encoding,
            has_bom: Encoding::for_bom(bytes).is_some(),
            had_errors,
            line_starts: OnceLock::new(),
        }
    }

    /// Returns the text before offset `end`, for a reader that needs to parse no further.
    pub fn prefix(&self, end: usize) -> Self {
        let text = self.text.get(..end).unwrap_or(&self.text).to_owned();
        Self {
            path: self.path.clone(),
            text,
            line_starts: OnceLock::new(),
            ..*self
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether the text has nothing but white space.
    pub fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub fn encoding(&self) -> &'static Encoding {
        self.encoding
    }

    pub fn has_bom(&self) -> bool {
        self.has_bom
    }

    /// Whether some bytes did not decode, and read as U+FFFD.
    pub fn had_errors(&self) -> bool {
        self.had_errors
    }

    /// Returns the ending of the first line, which new lines follow.
    pub fn newline(&self) -> &'static str {
        match self.lines().next() {
            Some(line) if line.ending == "\r\n" => "\r\n",
            _ => "\n",
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = SourceLine<'_>> {
        let mut start = 0;
        let mut number = 0;
        std::iter::from_fn(move || {
            let rest = &self.text[start..];
            let length = match memchr::memchr(b'\n', rest.as_bytes()) {
                Some(newline) => newline + 1,
                None if rest.is_empty() => return None,
                None => rest.len(),
            };
            number += 1;
            let line = SourceLine::new(number, start, &rest[..length]);
            start += length;
            Some(line)
        })
    }

    /// Works as [`Self::lines`], but remembers where the lines start, for a reader that goes over them more than once.
    pub fn indexed_lines(&self) -> impl ExactSizeIterator<Item = SourceLine<'_>> {
        let starts = self.line_starts();
        (0..starts.len()).map(move |index| self.line_at(starts, index))
    }

    pub fn line(&self, number: usize) -> Option<SourceLine<'_>> {
        let starts = self.line_starts();
        (1..=starts.len())
            .contains(&number)
            .then(|| self.line_at(starts, number - 1))
    }

    #[inline]
    fn line_at(&self, starts: &[usize], index: usize) -> SourceLine<'_> {
        let start = starts[index];
        let end = starts.get(index + 1).copied().unwrap_or(self.text.len());
        SourceLine::new(index + 1, start, &self.text[start..end])
    }

    /// Returns a line without its ending, or nothing if there is no such line.
    pub fn line_text(&self, number: usize) -> &str {
        self.line(number).map_or("", |line| line.text)
    }

    /// Returns the number of the line that holds `offset`, or of the last line if it is past the end.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).max(1)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let newlines = memchr::memchr_iter(b'\n', self.text.as_bytes());
            let mut starts = Vec::with_capacity(newlines.clone().count() + 1);
            starts.push(0);
            starts.extend(newlines.map(|newline| newline + 1));
            starts.pop_if(|start| *start == self.text.len());
            starts
        })
    }
}
