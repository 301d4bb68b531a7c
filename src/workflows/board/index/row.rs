//! Describes the line of an index that lists a ticket, and reads the ID that it starts with.

use std::ops::Range;

use crate::text::link::LinkTarget;
use crate::workflows::board::cell::EMPHASIS;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::lane::Lane;

/// The ID that a cell or a list item starts with.
#[derive(Debug)]
pub struct TicketReference {
    pub id: TicketId,
    pub target: Option<LinkTarget>,
    /// The range covers the link or the bare ID, in the text that was parsed.
    pub range: Range<usize>,
}

impl TicketReference {
    /// Reads `[0007](0007-x.md)`, `[0007][x]`, `0007` or `#0007`, with or without emphasis.
    pub fn parse(text: &str) -> Option<Self> {
        let token = text.trim_start_matches(EMPHASIS);
        let digits = token.strip_prefix('[').unwrap_or(token);
        let (id, mut rest) = TicketId::split(digits.trim_start_matches(|c| c == '#' || EMPHASIS.contains(&c)))?;
        let mut target = None;
        let mut destination_length = 0;
        if token.starts_with('[') {
            rest = rest.split_once(']').map_or(rest, |(_, after_label)| after_label);
            if let Some((parsed, length)) = LinkTarget::parse(rest) {
                target = Some(parsed);
                destination_length = length;
            } else if rest.starts_with('[') {
                destination_length = rest.find(']').map_or(0, |bracket| bracket + 1);
            }
        }
        let range = text.len() - token.len()..text.len() - rest.len() + destination_length;
        Some(Self { id, target, range })
    }

    /// In a list, only a link to a ticket's name counts: `[2027 roadmap](roadmap.md)` is prose.
    pub fn parse_item(text: &str) -> Option<Self> {
        let reference = Self::parse(text)?;
        let name = String::from_utf8_lossy(reference.target.as_ref()?.name()?);
        TicketId::of_file(&name).is_some().then_some(reference)
    }
}

/// A table row or a list item that lists a ticket in a lane.
#[derive(Debug)]
pub struct IndexRow {
    pub id: TicketId,
    pub target: Option<LinkTarget>,
    /// The row links to a file in another folder, so it lists no ticket of this one.
    pub is_in_other_folder: bool,
    /// The row's link leads to a file or a directory that exists, and is no ticket of this folder.
    pub leads_to_other_file: bool,
    pub lane: Lane,
    /// The span covers the row's whole lines in the source, with their endings.
    pub span: Range<usize>,
    /// This range covers the link or the bare ID, in the source.
    pub id_range: Range<usize>,
    /// This is `None` for a list item, whose span takes in the lines indented under it.
    pub cells: Option<RowCells>,
}

/// The cells of a table row.
#[derive(Debug)]
pub struct RowCells {
    /// This is the position of the row's table among the index's tables.
    pub table: usize,
    /// This is the line's offset in the source.
    pub start: usize,
    /// The line has its comments blanked out.
    pub line: Box<str>,
    /// Each range covers one cell's trimmed text, in `line`.
    pub ranges: Vec<Range<usize>>,
}

impl RowCells {
    /// A missing cell is empty.
    pub fn text(&self, column: usize) -> &str {
        self.ranges.get(column).map_or("", |range| &self.line[range.clone()])
    }

    /// Returns the range of the cell's text in the source.
    pub fn range(&self, column: usize) -> Option<Range<usize>> {
        let range = self.ranges.get(column)?;
        Some(self.start + range.start..self.start + range.end)
    }

    /// Returns all that stands between the cell's pipes in the source, padding and comments included.
    pub fn outer_range(&self, column: usize) -> Option<Range<usize>> {
        let range = self.ranges.get(column)?;
        let start = self.line[..range.start].trim_end().len();
        let end = self.line.len() - self.line[range.end..].trim_start().len();
        Some(self.start + start..self.start + end)
    }

    /// Returns the source offset after the last pipe or cell.
    pub fn end(&self) -> usize {
        self.start + self.line.trim_end().len()
    }
}
