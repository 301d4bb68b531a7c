//! A file's text, with line numbers and what is needed to write it back unchanged.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};

use super::limits::{check_shape, is_text};
use super::read::{ReadError, read_bytes};

/// Offsets into a source are byte offsets into [`Source::text`], which has no BOM and keeps its line endings.
#[derive(Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    encoding: &'static Encoding,
    has_bom: bool,
    had_errors: bool,
    line_starts: OnceLock<Vec<usize>>,
}

#[derive(Clone, Copy, Debug)]
pub struct SourceLine<'a> {
    /// Starts at 1.
    pub number: usize,
    pub start: usize,
    pub text: &'a str,
    /// `"\n"`, `"\r\n"`, or empty on a last line that has none.
    pub ending: &'a str,
}

impl<'a> SourceLine<'a> {
    fn new(number: usize, start: usize, whole: &'a str) -> Self {
        let text = whole
            .strip_suffix('\n')
            .map_or(whole, |rest| rest.strip_suffix('\r').unwrap_or(rest));
        Self {
            number,
            start,
            text,
            ending: &whole[text.len()..],
        }
    }

    /// The line without its ending.
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Where the next line starts.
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

    /// The text before offset `end`, for a reader that needs to parse no further.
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

    /// The ending of the first line, which new lines follow.
    pub fn newline(&self) -> &'static str {
        match self.lines().next() {
            Some(line) if line.ending == "\r\n" => "\r\n",
            _ => "\n",
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = SourceLine<'_>> {
        let (mut start, mut number) = (0, 0);
        std::iter::from_fn(move || {
            let rest = Some(&self.text[start..]).filter(|rest| !rest.is_empty())?;
            let whole = memchr::memchr(b'\n', rest.as_bytes()).map_or(rest, |at| &rest[..=at]);
            number += 1;
            let line = SourceLine::new(number, start, whole);
            start += whole.len();
            Some(line)
        })
    }

    pub fn line(&self, number: usize) -> Option<SourceLine<'_>> {
        let starts = self.line_starts();
        let start = *starts.get(number.checked_sub(1)?)?;
        let end = starts.get(number).copied().unwrap_or(self.text.len());
        Some(SourceLine::new(number, start, &self.text[start..end]))
    }

    /// The number of the line that holds `offset`; past the end, the last line's.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).max(1)
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| self.lines().map(|line| line.start).collect())
    }
}
