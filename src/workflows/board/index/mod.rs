//! Reads `STATUS.md`, a board's index, and decides whether its rows can be trusted.

mod model;
mod parse;
mod row;

use std::path::{Path, PathBuf};

use super::lane::IndexSectionKind;
use crate::disk::{Disk, Files, ReadError, Source};
use crate::report::Location;
use crate::text::markdown::Markdown;
pub use model::{BoardIndex, ColumnRole, IndexColumn, IndexSection, IndexTable};
pub use row::{IndexRow, RowCells};

pub const FILE_NAME: &str = "STATUS.md";
/// An index may have ten lines and ten links for each possible ID. Each may become a finding, so this bounds memory.
const MAX_ENTRIES: usize = 100_000;
/// An index may have only two rows for each possible ID, since one row may give several findings.
const MAX_ROWS: usize = 20_000;

/// The result of reading a board's index.
#[derive(Debug)]
pub enum IndexFile {
    Absent,
    Unreadable(UnreadableIndex),
    Read(Box<BoardIndex>),
}

/// An index whose rows cannot be trusted.
#[derive(Debug)]
pub struct UnreadableIndex {
    pub location: Location,
    pub cause: UnreadableCause,
    /// This is false when the file was read and has no lane heading: it may be another tool's.
    pub may_have_lanes: bool,
}

/// Why an index's rows cannot be trusted. The text completes "cannot read STATUS.md: ...".
#[derive(Debug, thiserror::Error)]
pub enum UnreadableCause {
    #[error(transparent)]
    File(ReadError),
    #[error("it holds bytes that are not valid {0}")]
    Encoding(&'static str),
    #[error("it has merge conflict markers")]
    Conflict,
    #[error("a {0} is never closed, and hides the rest of the file")]
    Unclosed(&'static str),
    #[error("it has more than {MAX_ENTRIES} lines or links, or {MAX_ROWS} rows")]
    TooLong,
    #[error("it has no lane heading")]
    NoLane,
}

impl IndexFile {
    pub fn read(files: &dyn Files, path: PathBuf) -> Self {
        let cause = match files.source(&path) {
            Ok(source) if memchr::memchr_iter(b'\n', source.text().as_bytes()).count() > MAX_ENTRIES => {
                UnreadableCause::TooLong
            }
            Ok(source) => return Self::parse(files, source),
            Err(error) => UnreadableCause::File(error),
        };
        Self::Unreadable(UnreadableIndex {
            location: Location::path(path),
            cause,
            may_have_lanes: true,
        })
    }

    pub fn of_text(path: &Path, text: &str) -> Self {
        Self::parse(&Disk, Source::decode(path, text.as_bytes()))
    }

    fn parse(files: &dyn Files, source: Source) -> Self {
        let markdown = Markdown::parse(&source);
        let contents = parse::contents(files, &markdown);
        let mut sections = contents.sections.iter();
        let may_have_lanes = sections.any(|section| matches!(section.kind, IndexSectionKind::Lane(_)));
        // Even one marker ends its table, and the rows under it would be added again.
        let conflict_line = markdown.conflict_line().or_else(|| markdown.stray_marker_line());
        let (line, cause) = if source.had_errors() {
            let offset = source.text().find(char::REPLACEMENT_CHARACTER);
            let line = offset.map(|offset| source.line_of(offset));
            (line, UnreadableCause::Encoding(source.encoding().name()))
        } else if conflict_line.is_some() {
            (conflict_line, UnreadableCause::Conflict)
        } else if let Some(unclosed) = markdown.unclosed() {
            (Some(unclosed.line()), UnreadableCause::Unclosed(unclosed.name()))
        } else if !may_have_lanes {
            (None, UnreadableCause::NoLane)
        } else if contents.citations.len() > MAX_ENTRIES || contents.rows.len() > MAX_ROWS {
            (None, UnreadableCause::TooLong)
        } else {
            return Self::Read(Box::new(BoardIndex { source, contents }));
        };
        let location = line.map_or_else(|| Location::path(source.path()), |line| Location::line(&source, line));
        Self::Unreadable(UnreadableIndex {
            location,
            cause,
            may_have_lanes,
        })
    }
}
