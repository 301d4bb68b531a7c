//! Reads an index's sections, tables, rows, citations and mentions in one pass over its lines.

use std::iter::Peekable;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::model::{Citation, Column, Contents, Role, Section, Table};
use super::row::{Cells, Form, Reference, Row};
use crate::disk::{Files, Source};
use crate::text::link::{self, Target};
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::table;
use crate::workflows::board::cell;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::lane::{Area, Lane};

pub fn contents(files: &dyn Files, markdown: &Markdown<'_>) -> Contents {
    let source = markdown.source();
    let directory = source.path().parent().unwrap_or(Path::new(""));
    let mut reader = Reader {
        files,
        source,
        directory,
        area: Area::Other,
        contents: Contents::default(),
    };
    let mut tables = table::tables(markdown).into_iter().peekable();
    let mut lines = markdown.lines().peekable();
    let mut after_blank = true;
    // The `ID` table that only blank lines have followed. Its rows may go on after them.
    let mut paused = None;
    while let Some(line) = lines.next() {
        let mut last = line;
        paused = paused.filter(|_| matches!(line.block, Block::Blank | Block::Hidden) || looks_like_row(&line));
        if let Some(table) = tables.next_if(|table| table.header.line.number == line.number) {
            last = table.rows.last().map_or(table.delimiter, |row| row.line);
            while lines.next_if(|line| line.number <= last.number).is_some() {}
            paused = reader.table(&table);
        } else if let Some(place) = paused.filter(|_| looks_like_row(&line)) {
            reader.table_row(&table::Row::split(line), place);
        } else if let Some((lane, reference)) = reader.item_row(&line) {
            let next_table = tables.peek().map_or(usize::MAX, |table| table.header.line.number);
            let under = indented_lines(&mut lines, source, next_table);
            last = under.last().copied().unwrap_or(line);
            reader.item(lane, reference, &line, &under);
        } else if line.is_prose() {
            reader.prose(&line);
        }
        let is_padding = line.block == Block::Blank || (line.block == Block::Rule && after_blank);
        let end = reader.span(&last).end;
        if let Some(section) = reader.contents.sections.last_mut().filter(|_| !is_padding) {
            section.end = end;
        }
        after_blank = line.block == Block::Blank || last.number > line.number;
    }
    reader.contents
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
    std::iter::from_fn(|| lines.next_if(continues))
        .filter(|line| line.block != Block::Blank)
        .collect()
}

/// Where a row's ID is: which of the index's tables, and which column.
#[derive(Clone, Copy)]
struct IdPlace {
    table: usize,
    column: usize,
}

struct Reader<'s> {
    files: &'s dyn Files,
    source: &'s Source,
    directory: &'s Path,
    area: Area,
    contents: Contents,
}

impl Reader<'_> {
    /// The whole line, with its ending.
    fn span(&self, line: &Line) -> Range<usize> {
        let end = line.start + line.text.len();
        line.start..self.source.text()[end..].find('\n').map_or(end, |at| end + at + 1)
    }

    /// Whether the line holds no comment, so that removing it loses only what it shows.
    fn is_all_shown(&self, line: &Line) -> bool {
        self.source.text()[line.start..].starts_with(line.text)
    }

    fn prose(&mut self, line: &Line) {
        if let Some((level @ ..=2, heading)) = line.heading().or_else(|| mistyped_heading(line.text)) {
            self.area = if level == 2 {
                Area::of_heading(heading)
            } else {
                Area::Other
            };
            self.contents.sections.push(Section {
                area: self.area,
                end: line.start,
                empty_marks: Vec::new(),
            });
        }
        self.cite(line, line.text);
        if self.area == Area::Lane(Lane::Closed) {
            self.contents.mentions.in_closed_prose.extend(ids_in(line.text));
        }
        let text = line.text.trim();
        let is_aside = [("*(", ")*"), ("_(", ")_")]
            .iter()
            .any(|(from, to)| text.starts_with(from) && text.ends_with(to));
        if is_aside && self.is_all_shown(line) && ids_in(text).next().is_none() {
            let span = self.span(line);
            if let Some(section) = self.contents.sections.last_mut() {
                section.empty_marks.push(span);
            }
        }
    }

    /// Records the links to tickets in `part`, a slice of the line.
    fn cite(&mut self, line: &Line, part: &str) {
        for (target, range) in link::links(part) {
            let name = String::from_utf8_lossy(target.name().unwrap_or_default());
            let Some((id, _)) = TicketId::of_file(&name) else {
                continue;
            };
            if self.area == Area::Epics && matches!(target, Target::Sibling(_)) {
                self.contents.mentions.under_epics.insert(id);
            }
            self.contents.citations.push(Citation {
                id,
                target,
                range: line.range_of(&part[range]),
            });
        }
    }

    fn table(&mut self, table: &table::Table) -> Option<IdPlace> {
        let columns = Column::named(&table.header.cells);
        let places = Column::places(&columns);
        let Some(&column) = places.get(&Role::Id) else {
            for row in std::iter::once(&table.header).chain(&table.rows) {
                self.prose(&row.line);
            }
            return None;
        };
        let place = IdPlace {
            table: self.contents.tables.len(),
            column,
        };
        let start = self.span(&table.delimiter).end;
        let body = start..table.rows.last().map_or(start, |row| self.span(&row.line).end);
        let is_placeholder =
            |row: &&table::Row| row.cells.iter().all(|text| cell::is_blank(text)) && self.is_all_shown(&row.line);
        let placeholders = table
            .rows
            .iter()
            .filter(is_placeholder)
            .map(|row| self.span(&row.line))
            .collect();
        for row in table.rows.iter() {
            self.table_row(row, place);
        }
        let indent = self.source.text()[table.header.line.start..]
            .chars()
            .take_while(|&c| c == ' ')
            .collect();
        self.contents.tables.push(Table {
            area: self.area,
            columns,
            places,
            indent,
            body,
            placeholders,
        });
        Some(place)
    }

    fn table_row(
        &mut self,
        row: &table::Row,
        IdPlace {
            table,
            column: id_column,
        }: IdPlace,
    ) {
        let (line, id_cell) = (&row.line, row.cell(id_column));
        let mut own_link = 0;
        match (Reference::parse(id_cell), self.area) {
            (Some(reference), Area::Lane(lane)) => {
                own_link = reference.range.end;
                let in_line =
                    |text: &&str| line.range_of(text).start - line.start..line.range_of(text).end - line.start;
                let ranges = row.cells.iter().map(in_line).collect();
                let cells = Cells {
                    table,
                    start: line.start,
                    line: line.text.into(),
                    ranges,
                };
                let range = line.range_of(&id_cell[reference.range.clone()]);
                self.push_row(
                    Reference { range, ..reference },
                    lane,
                    self.span(line),
                    Form::Cells(cells),
                );
            }
            (
                None
                | Some(Reference {
                    target: Some(Target::Path { .. }),
                    ..
                }),
                _,
            ) => {}
            (Some(reference), Area::Epics) => self.contents.mentions.under_epics.extend([reference.id]),
            (Some(reference), Area::Other) => self.contents.mentions.in_other_tables.extend([reference.id]),
        }
        for (column, text) in row.cells.iter().enumerate() {
            self.cite(line, if column == id_column { &text[own_link..] } else { text });
        }
    }

    /// The lane and the link of a list item that is a row, with the link's range in the source.
    fn item_row(&self, line: &Line) -> Option<(Lane, Reference)> {
        let (Block::Item(0), Area::Lane(lane)) = (line.block, self.area) else {
            return None;
        };
        let text = line.text.trim_start().split_once([' ', '\t'])?.1.trim_start();
        let reference = Reference::parse_item(text)?;
        Some((
            lane,
            Reference {
                range: line.range_of(&text[reference.range.clone()]),
                ..reference
            },
        ))
    }

    fn item(&mut self, lane: Lane, reference: Reference, line: &Line, under: &[Line]) {
        self.cite(line, &line.text[reference.range.end - line.start..]);
        for line in under.iter().filter(|line| line.is_prose()) {
            self.cite(line, line.text);
        }
        let span = line.start..self.span(under.last().unwrap_or(line)).end;
        self.push_row(reference, lane, span, Form::Item);
    }

    fn is_other_file(&self, target: &Target) -> bool {
        let name = String::from_utf8_lossy(target.name().unwrap_or_default());
        let path = match target {
            Target::Sibling(_) if TicketId::of_file(&name).is_none() => self.directory.join(&*name),
            Target::Path { directory, .. } => resolved(self.directory, directory).join(&*name),
            _ => return false,
        };
        path != self.directory && (self.files.is_file(&path) || self.files.is_dir(&path))
    }

    fn push_row(&mut self, reference: Reference, lane: Lane, span: Range<usize>, form: Form) {
        let Reference {
            id,
            mut target,
            range: id_range,
        } = reference;
        let mut foreign = false;
        if let Some(Target::Path { directory, name }) = &target {
            let folder = resolved(self.directory, directory);
            if folder == self.directory {
                target = Some(Target::Sibling(name.clone()));
            } else {
                foreign = self.files.is_file(&folder.join(&*String::from_utf8_lossy(name)));
            }
        }
        let leads_to_other_file = target.as_ref().is_some_and(|target| self.is_other_file(target));
        self.contents.rows.push(Row {
            id,
            target,
            foreign,
            leads_to_other_file,
            lane,
            span,
            id_range,
            form,
        });
    }
}

/// `##` without a plain space after it. Read as prose, it would put its rows in the lane above, to be moved from there.
fn mistyped_heading(text: &str) -> Option<(u8, &str)> {
    text.strip_prefix("##")
        .filter(|name| !name.starts_with('#'))
        .map(|name| (2, name))
}

/// A link's directory as a browser finds it, without asking the file system.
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

/// The IDs that stand as words of their own. Dates and the numbers of decision records are not IDs.
fn ids_in(text: &str) -> impl Iterator<Item = TicketId> {
    text.match_indices(|c: char| c.is_ascii_digit()).filter_map(|(at, _)| {
        let (before, (id, after)) = (&text[..at], TicketId::split(&text[at..])?);
        let in_path = before
            .strip_suffix('/')
            .is_some_and(|directory| directory.ends_with(char::is_alphabetic));
        let in_word = before.ends_with(|c: char| c.is_ascii_alphanumeric())
            || after.starts_with(|c: char| c.is_ascii_alphabetic());
        (!in_path && !in_word && !before.ends_with("ADR ")).then_some(id)
    })
}
