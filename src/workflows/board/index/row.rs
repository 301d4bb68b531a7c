//! The line of an index that lists a ticket.

use std::ops::Range;

use crate::text::link::Target;
use crate::workflows::board::cell::EMPHASIS;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::lane::Lane;

/// The ID that a cell or a list item starts with.
#[derive(Debug)]
pub struct Reference {
    pub id: TicketId,
    pub target: Option<Target>,
    /// The link or the bare ID, in the text that was parsed.
    pub range: Range<usize>,
}

impl Reference {
    /// `[0007](0007-x.md)`, `0007` or `#0007`, with or without emphasis.
    pub fn parse(text: &str) -> Option<Self> {
        let token = text.trim_start_matches(EMPHASIS);
        let label = token.strip_prefix('[');
        let digits = label
            .unwrap_or(token)
            .trim_start_matches(|c| c == '#' || EMPHASIS.contains(&c));
        let (id, after_id) = TicketId::split(digits)?;
        let after_label = label
            .and_then(|_| after_id.split_once(']'))
            .map_or(after_id, |(_, rest)| rest);
        let (target, length) = label.and_then(|_| Target::parse(after_label)).unzip();
        let by_reference = || Some(label.and(after_label.strip_prefix('['))?.find(']')? + "[]".len());
        let end = text.len() - after_label.len() + length.or_else(by_reference).unwrap_or(0);
        Some(Self {
            id,
            target,
            range: text.len() - token.len()..end,
        })
    }

    /// In a list, only a link to a ticket's name counts: `[2027 roadmap](roadmap.md)` is prose.
    pub fn parse_item(text: &str) -> Option<Self> {
        let reference = Self::parse(text)?;
        let name = String::from_utf8_lossy(reference.target.as_ref()?.name()?);
        TicketId::of_file(&name).is_some().then_some(reference)
    }
}

#[derive(Debug)]
pub struct Row {
    pub id: TicketId,
    pub target: Option<Target>,
    /// It links to a file in another folder, so it lists no ticket of this one.
    pub foreign: bool,
    /// Its link leads to a file or a directory that exists, and is no ticket of this folder.
    pub leads_to_other_file: bool,
    pub lane: Lane,
    /// Its whole lines in the source, with their endings.
    pub span: Range<usize>,
    /// The link or the bare ID, in the source.
    pub id_range: Range<usize>,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Cells(Cells),
    /// A list item, with the lines indented under it.
    Item,
}

#[derive(Debug)]
pub struct Cells {
    /// Its place in the index's tables.
    pub table: usize,
    /// The line's offset in the source.
    pub start: usize,
    /// The line, with its comments blanked out.
    pub line: Box<str>,
    /// Each cell's trimmed text, in `line`.
    pub ranges: Vec<Range<usize>>,
}

impl Row {
    pub fn cells(&self) -> Option<&Cells> {
        match &self.form {
            Form::Cells(cells) => Some(cells),
            Form::Item => None,
        }
    }
}

impl Cells {
    /// A missing cell is empty.
    pub fn text(&self, column: usize) -> &str {
        self.ranges.get(column).map_or("", |range| &self.line[range.clone()])
    }

    /// The cell's text in the source.
    pub fn range(&self, column: usize) -> Option<Range<usize>> {
        self.ranges
            .get(column)
            .map(|range| self.start + range.start..self.start + range.end)
    }

    /// All that stands between the cell's pipes in the source, padding and comments included.
    pub fn outer_range(&self, column: usize) -> Option<Range<usize>> {
        let range = self.ranges.get(column)?;
        let start = self.line[..range.start].trim_end().len();
        let end = self.line.len() - self.line[range.end..].trim_start().len();
        Some(self.start + start..self.start + end)
    }

    /// The source offset after the last pipe or cell.
    pub fn end(&self) -> usize {
        self.start + self.line.trim_end().len()
    }
}
