//! `STATUS.md`, a board's index.

mod model;
mod parse;
mod row;

use std::path::{Path, PathBuf};

use super::lane::Area;
use crate::disk::{Disk, Files, ReadError, Source};
use crate::report::Location;
use crate::text::markdown::Markdown;
pub use model::{Column, Index, Role, Section, Table};
pub use row::{Cells, Row};

pub const FILE_NAME: &str = "STATUS.md";
/// Of lines, and of links: ten for each possible ID. Each may become a finding, so this bounds a run's memory.
const MAX_ENTRIES: usize = 100_000;
/// Two for each possible ID, since one row may give several findings.
const MAX_ROWS: usize = 20_000;

#[derive(Debug)]
pub enum IndexFile {
    Absent,
    Unreadable(Unreadable),
    Read(Box<Index>),
}

#[derive(Debug)]
pub struct Unreadable {
    pub location: Location,
    pub cause: Cause,
    /// False when the file was read and has no lane heading: it may be another tool's.
    pub may_have_lanes: bool,
}

/// Why an index's rows cannot be trusted. The text completes "cannot read STATUS.md: ...".
#[derive(Debug, thiserror::Error)]
pub enum Cause {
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
            Ok(source) if memchr::memchr_iter(b'\n', source.text().as_bytes()).count() > MAX_ENTRIES => Cause::TooLong,
            Ok(source) => return Self::parse(files, source),
            Err(error) => Cause::File(error),
        };
        Self::Unreadable(Unreadable {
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
        let may_have_lanes = contents
            .sections
            .iter()
            .any(|section| matches!(section.area, Area::Lane(_)));
        // Even one marker ends its table, and the rows under it would be added again.
        let conflict_line = markdown.conflict_line().or_else(|| markdown.stray_marker_line());
        let (line, cause) = match (conflict_line, markdown.unclosed()) {
            _ if source.had_errors() => {
                let line = source
                    .text()
                    .find(char::REPLACEMENT_CHARACTER)
                    .map(|at| source.line_of(at));
                (line, Cause::Encoding(source.encoding().name()))
            }
            (Some(line), _) => (Some(line), Cause::Conflict),
            (_, Some(unclosed)) => (Some(unclosed.line()), Cause::Unclosed(unclosed.name())),
            _ if !may_have_lanes => (None, Cause::NoLane),
            _ if contents.citations.len() > MAX_ENTRIES || contents.rows.len() > MAX_ROWS => (None, Cause::TooLong),
            _ => return Self::Read(Box::new(Index { source, contents })),
        };
        let location = line.map_or_else(|| Location::path(source.path()), |line| Location::line(&source, line));
        Self::Unreadable(Unreadable {
            location,
            cause,
            may_have_lanes,
        })
    }
}
