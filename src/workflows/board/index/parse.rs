//! Reads an index's sections, tables, rows, citations and mentions in one pass over its lines.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::model::{ColumnRole, IndexColumn, IndexContents, IndexSection, IndexTable, TicketCitation};
use super::row::{IndexRow, RowCells, TicketReference};
use crate::disk::{Files, Source};
use crate::text::link::{self, LinkTarget};
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::table;
use crate::text::words::range_in;
use crate::workflows::board::cell;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::lane::{IndexSectionKind, Lane};

pub fn contents(files: &dyn Files, markdown: &Markdown<'_>) -> IndexContents {
    let source = markdown.source();
    let directory = source.path().parent().unwrap_or(Path::new(""));
    let mut parser = IndexParser {
        files,
        source,
        directory,
        section_kind: IndexSectionKind::Other,
        contents: IndexContents::default(),
    };
    let mut tables = table::tables(markdown).into_iter().peekable();
    let mut lines = markdown.lines().peekable();
    let mut after_blank = true;
    // The rows of an `ID` table may go on after blank lines, so the table stays open until something else comes.
    let mut open_table = None;
    while let Some(line) = lines.next() {
        // A table or a list item takes several lines at once.
        let mut last = line;
        if !matches!(line.block, Block::Blank | Block::Hidden) && !looks_like_row(&line) {
            open_table = None;
        }
        if let Some(table) = tables.next_if(|table| table.header.line.number == line.number) {
            last = table.rows.last().map_or(table.delimiter, |row| row.line);
            while lines.next_if(|line| line.number <= last.number).is_some() {}
            open_table = parser.read_table(&table);
        } else if looks_like_row(&line)
            && let Some(id_column) = open_table
        {
            parser.read_table_row(&table::Row::split(line), id_column);
        } else if let Some((lane, reference)) = parser.item_row(&line) {
            let next_table = tables.peek().map_or(usize::MAX, |table| table.header.line.number);
            let under = indented_lines(&mut lines, source, next_table);
            last = under.last().copied().unwrap_or(line);
            parser.read_item(lane, reference, &line, &under);
        } else if line.is_prose() {
            parser.read_prose(&line);
        }
        // A section does not end with the blank lines and the rule that set it off from the next.
        let is_padding = line.block == Block::Blank || (line.block == Block::Rule && after_blank);
        let end = parser.span(&last).end;
        if !is_padding && let Some(section) = parser.contents.sections.last_mut() {
            section.end = end;
        }
        after_blank = line.block == Block::Blank || last.number > line.number;
    }
    parser.contents
}

fn looks_like_row(line: &Line) -> bool {
    line.block == Block::Text && line.text.trim_start().starts_with('|')
}

/// Takes the lines that continue a list item. Blank lines after the last are taken too, and not returned.
fn indented_lines<'a>(
    lines: &mut Peekable<impl Iterator<Item = Line<'a>>>,
    source: &Source,
    next_table: usize,
) -> Vec<Line<'a>> {
    let continues = |line: &Line| match line.block {
        Block::Blank => true,
        Block::Item(0) | Block::Heading(_) => false,
        _ => line.number < next_table && source.text()[line.start..].starts_with([' ', '\t']),
    };
    let mut taken = Vec::new();
    while let Some(line) = lines.next_if(continues) {
        if line.block != Block::Blank {
            taken.push(line);
        }
    }
    taken
}

/// The position of a table among the index's tables, and of the `ID` column in it.
#[derive(Clone, Copy)]
struct IdColumn {
    table: usize,
    column: usize,
}

/// The state of a pass over an index: the kind of the current section, and what was found so far.
struct IndexParser<'s> {
    files: &'s dyn Files,
    source: &'s Source,
    directory: &'s Path,
    section_kind: IndexSectionKind,
    contents: IndexContents,
}

impl IndexParser<'_> {
    /// Returns the range of the whole line, with its ending.
    fn span(&self, line: &Line) -> Range<usize> {
        let end = line.start + line.text.len();
        let newline = self.source.text()[end..].find('\n');
        line.start..newline.map_or(end, |offset| end + offset + 1)
    }

    /// Whether the line holds no comment, so that removing it loses only what it shows.
    fn is_all_shown(&self, line: &Line) -> bool {
        self.source.text()[line.start..].starts_with(line.text)
    }

    /// Reads a line that is no row. It may open a section, link to tickets or name them.
    fn read_prose(&mut self, line: &Line) {
        if let Some((level @ ..=2, heading)) = line.heading().or(mistyped_heading(line.text)) {
            self.section_kind = match level {
                2 => IndexSectionKind::of_heading(heading),
                _ => IndexSectionKind::Other,
            };
            self.contents.sections.push(IndexSection {
                kind: self.section_kind,
                end: line.start,
                italic_notes: Vec::new(),
            });
        }
        self.record_citations(line, line.text);
        if self.section_kind == IndexSectionKind::Lane(Lane::Closed) {
            self.contents.mentions.in_closed_prose.extend(ids_in(line.text));
        }
        if is_italic_note(line.text.trim()) && self.is_all_shown(line) && ids_in(line.text).is_empty() {
            let span = self.span(line);
            if let Some(section) = self.contents.sections.last_mut() {
                section.italic_notes.push(span);
            }
        }
    }

    /// Records the links to tickets in `part`, a slice of the line.
    fn record_citations(&mut self, line: &Line, part: &str) {
        for (target, range) in link::links(part) {
            let name = String::from_utf8_lossy(target.name().unwrap_or_default());
            let Some((id, _)) = TicketId::of_file(&name) else {
                continue;
            };
            if self.section_kind == IndexSectionKind::Epics && matches!(target, LinkTarget::Sibling(_)) {
                self.contents.mentions.under_epics.insert(id);
            }
            let range = line.range_of(&part[range]);
            self.contents.citations.push(TicketCitation { id, target, range });
        }
    }

    /// Reads a table and its rows. One that has no `ID` column is read as prose, and gives `None`.
    fn read_table(&mut self, table: &table::Table) -> Option<IdColumn> {
        let (columns, column_by_role) = read_columns(&table.header.cells);
        let Some(&column) = column_by_role.get(&ColumnRole::Id) else {
            self.read_prose(&table.header.line);
            for row in &table.rows {
                self.read_prose(&row.line);
            }
            return None;
        };
        let id_column = IdColumn {
            table: self.contents.tables.len(),
            column,
        };
        let mut placeholders = Vec::new();
        for row in &table.rows {
            if row.cells.iter().all(|text| cell::is_blank(text)) && self.is_all_shown(&row.line) {
                placeholders.push(self.span(&row.line));
            }
            self.read_table_row(row, id_column);
        }
        let body_start = self.span(&table.delimiter).end;
        let body_end = table.rows.last().map_or(body_start, |row| self.span(&row.line).end);
        let from_header = &self.source.text()[table.header.line.start..];
        self.contents.tables.push(IndexTable {
            section_kind: self.section_kind,
            columns,
            column_by_role,
            indent: from_header.chars().take_while(|&c| c == ' ').collect(),
            body: body_start..body_end,
            placeholders,
        });
        Some(id_column)
    }

    /// In a lane, a row with an ID lists a ticket. In any other section it only mentions one.
    fn read_table_row(&mut self, row: &table::Row, id_column: IdColumn) {
        let line = &row.line;
        let id_cell = row.cell(id_column.column);
        // The link by which a row lists its ticket is no citation.
        let mut after_row_link = id_cell;
        if let Some(mut reference) = TicketReference::parse(id_cell) {
            match self.section_kind {
                IndexSectionKind::Lane(lane) => {
                    after_row_link = &id_cell[reference.range.end..];
                    reference.range = line.range_of(&id_cell[reference.range]);
                    let cells = RowCells {
                        table: id_column.table,
                        start: line.start,
                        line: line.text.into(),
                        ranges: row.cells.iter().map(|text| range_in(line.text, text)).collect(),
                    };
                    self.push_row(reference, lane, self.span(line), Some(cells));
                }
                _ if matches!(reference.target, Some(LinkTarget::Path { .. })) => {}
                IndexSectionKind::Epics => _ = self.contents.mentions.under_epics.insert(reference.id),
                IndexSectionKind::Other => _ = self.contents.mentions.in_other_tables.insert(reference.id),
            }
        }
        for (column, &text) in row.cells.iter().enumerate() {
            let is_id_cell = column == id_column.column;
            self.record_citations(line, if is_id_cell { after_row_link } else { text });
        }
    }

    /// Returns the lane and the link of a list item that is a row, with the link's range in the source.
    fn item_row(&self, line: &Line) -> Option<(Lane, TicketReference)> {
        let IndexSectionKind::Lane(lane) = self.section_kind else {
            return None;
        };
        if line.block != Block::Item(0) {
            return None;
        }
        let (_bullet, text) = line.text.trim_start().split_once([' ', '\t'])?;
        let text = text.trim_start();
        let mut reference = TicketReference::parse_item(text)?;
        reference.range = line.range_of(&text[reference.range]);
        Some((lane, reference))
    }

    /// Records a list item as a row, together with the lines indented `under` it.
    fn read_item(&mut self, lane: Lane, reference: TicketReference, line: &Line, under: &[Line]) {
        self.record_citations(line, &line.text[reference.range.end - line.start..]);
        for line in under.iter().filter(|line| line.is_prose()) {
            self.record_citations(line, line.text);
        }
        let span = line.start..self.span(under.last().unwrap_or(line)).end;
        self.push_row(reference, lane, span, None);
    }

    /// Whether a link leads to a file or directory that exists, and is neither the board nor one of its tickets.
    fn is_other_file(&self, target: &LinkTarget) -> bool {
        let name = String::from_utf8_lossy(target.name().unwrap_or_default());
        let path = match target {
            LinkTarget::Sibling(_) if TicketId::of_file(&name).is_none() => self.directory.join(&*name),
            LinkTarget::Path { directory, .. } => resolved(self.directory, directory).join(&*name),
            _ => return false,
        };
        path != self.directory && (self.files.is_file(&path) || self.files.is_dir(&path))
    }

    /// Records a row. A link that takes a detour back to the board's folder counts as one to a sibling.
    fn push_row(&mut self, reference: TicketReference, lane: Lane, span: Range<usize>, cells: Option<RowCells>) {
        let mut target = reference.target;
        let mut is_in_other_folder = false;
        if let Some(LinkTarget::Path { directory, name }) = &target {
            let folder = resolved(self.directory, directory);
            if folder == self.directory {
                target = Some(LinkTarget::Sibling(name.clone()));
            } else {
                is_in_other_folder = self.files.is_file(&folder.join(&*String::from_utf8_lossy(name)));
            }
        }
        let leads_to_other_file = target.as_ref().is_some_and(|target| self.is_other_file(target));
        self.contents.rows.push(IndexRow {
            id: reference.id,
            target,
            is_in_other_folder,
            leads_to_other_file,
            lane,
            span,
            id_range: reference.range,
            cells,
        });
    }
}

/// Returns a table's columns, and the position of each role. Of two columns with one name, only the first has a role.
fn read_columns(names: &[&str]) -> (Vec<IndexColumn>, BTreeMap<ColumnRole, usize>) {
    let mut columns: Vec<IndexColumn> = names.iter().map(|name| IndexColumn::new(name)).collect();
    let mut column_by_role = BTreeMap::new();
    for (position, column) in columns.iter_mut().enumerate() {
        if column.role == ColumnRole::Other {
            continue;
        }
        let first_position = *column_by_role.entry(column.role).or_insert(position);
        if first_position != position {
            column.role = ColumnRole::Other;
        }
    }
    (columns, column_by_role)
}

/// Reads `##` without a plain space after it. As prose, it would leave its rows in the lane above.
fn mistyped_heading(text: &str) -> Option<(u8, &str)> {
    let name = text.strip_prefix("##")?;
    (!name.starts_with('#')).then_some((2, name))
}

fn is_italic_note(text: &str) -> bool {
    let mut marks = cell::ITALIC_NOTE_MARKS.iter();
    marks.any(|(opening, closing)| text.starts_with(opening) && text.ends_with(closing))
}

/// Resolves a link's directory as a browser does, without asking the file system.
fn resolved(base: &Path, directory: &str) -> PathBuf {
    let mut folder = base.to_owned();
    for part in directory.split('/') {
        match part {
            ".." => _ = folder.pop(),
            "." | "" => {}
            name => folder.push(name),
        }
    }
    folder
}

/// Returns the IDs that stand as words of their own. Dates and the numbers of decision records are not IDs.
fn ids_in(text: &str) -> Vec<TicketId> {
    let mut ids = Vec::new();
    for (start, _) in text.match_indices(|c: char| c.is_ascii_digit()) {
        let (before, rest) = text.split_at(start);
        let Some((id, after)) = TicketId::split(rest) else {
            continue;
        };
        let in_path = before.strip_suffix('/').unwrap_or("").ends_with(char::is_alphabetic);
        let in_word = before.ends_with(|c: char| c.is_ascii_alphanumeric())
            || after.starts_with(|c: char| c.is_ascii_alphabetic());
        if !in_path && !in_word && !before.ends_with("ADR ") {
            ids.push(id);
        }
    }
    ids
}
