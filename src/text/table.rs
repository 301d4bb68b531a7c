//! Reads Markdown tables from their lines.
//!
//! A CommonMark parser drops a row's extra cells and loses a table that follows a list item; both matter here.

use super::markdown::{Block, Line, Markdown};

/// A Markdown table. Its delimiter is the line of hyphens below the header.
#[derive(Debug)]
pub struct Table<'a> {
    pub header: Row<'a>,
    pub delimiter: Line<'a>,
    pub rows: Vec<Row<'a>>,
}

/// One line of a table, split into cells.
#[derive(Debug)]
pub struct Row<'a> {
    pub line: Line<'a>,
    /// Cells are trimmed slices of the line, so `line.range_of(cell)` locates one. `\|` is kept as written.
    pub cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    /// Splits at every `|` that is not written `\|`, inside backticks too.
    pub fn split(line: Line<'a>) -> Self {
        let text = line.text.trim();
        let text = text.strip_prefix('|').unwrap_or(text);
        let mut cells = Vec::new();
        let mut start = 0;
        for (pipe, _) in text.match_indices('|') {
            if !text[..pipe].ends_with('\\') {
                cells.push(text[start..pipe].trim());
                start = pipe + 1;
            }
        }
        if start < text.len() {
            cells.push(text[start..].trim());
        }
        Self { line, cells }
    }

    /// A missing cell is empty.
    pub fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or_default()
    }
}

/// A table runs while its lines hold a pipe; a comment between rows does not end it.
pub fn tables<'a>(markdown: &'a Markdown<'_>) -> Vec<Table<'a>> {
    tables_in(markdown.lines().filter(|line| line.block != Block::Hidden))
}

/// Works as [`tables`] does, but rows that a blank line has cut off still belong to their table.
pub fn tables_across_blank_lines<'a>(markdown: &'a Markdown<'_>) -> Vec<Table<'a>> {
    let lines: Vec<Line> = markdown.lines().filter(|line| line.block != Block::Hidden).collect();
    let mut kept: Vec<Line> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_header = lines.get(index + 1).is_some_and(is_delimiter);
        if line.text.trim_start().starts_with('|') && !is_header {
            while kept.pop_if(|above| above.block == Block::Blank).is_some() {}
        }
        kept.push(*line);
    }
    tables_in(kept.into_iter())
}

fn tables_in<'a>(lines: impl Iterator<Item = Line<'a>>) -> Vec<Table<'a>> {
    let could_be_row = |line: &Line| line.block == Block::Text && line.text.contains('|');
    let mut lines = lines.peekable();
    let mut tables = Vec::new();
    while let Some(header) = lines.next() {
        if could_be_row(&header)
            && let Some(delimiter) = lines.next_if(is_delimiter)
        {
            let mut rows = Vec::new();
            while let Some(line) = lines.next_if(could_be_row) {
                rows.push(Row::split(line));
            }
            tables.push(Table {
                header: Row::split(header),
                delimiter,
                rows,
            });
        }
    }
    tables
}

fn is_delimiter(line: &Line) -> bool {
    let text = line.text;
    line.is_prose() && text.contains('|') && text.contains('-') && text.chars().all(|c| "|-: \t".contains(c))
}
