//! Reads what a ticket says of itself: the header before its first `##`, and any Status under `## Outcome`.

use std::ops::Range;
use std::path::Path;

use crate::disk::Source;
use crate::report::Location;
use crate::text::conflict::{CLOSING, OPENING, has_marker};
use crate::text::labels::{self, COLONS, Labelled};
use crate::text::markdown::{Block, Markdown, split_heading};
use crate::text::words::{DASHES, range_in};
use crate::workflows::board::cell;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::status::TicketStatus;

const LABELS: [&str; 3] = ["status", "priority", "severity"];

/// A line's number and text.
type NumberedLine<'a> = (usize, &'a str);

/// A value with the line it came from, so that the file need not stay in memory.
#[derive(Debug, PartialEq)]
pub struct HeaderField {
    pub value: String,
    number: usize,
    line: Box<str>,
    range: Range<usize>,
}

impl HeaderField {
    fn new(value: String, range: Range<usize>, (number, line): NumberedLine) -> Self {
        let line = line.into();
        Self {
            value,
            number,
            line,
            range,
        }
    }

    fn of_label(label: &Labelled, (number, line): NumberedLine) -> Self {
        Self::new(label.plain_value(), range_in(line, label.value), (number, line))
    }

    pub fn location(&self, path: &Path) -> Location {
        Location::in_line(path, self.number, &self.line, self.range.clone())
    }
}

/// The title, Status and priority that a ticket states.
#[derive(Debug, Default, PartialEq)]
pub struct TicketHeader {
    pub title: Option<HeaderField>,
    /// This is the number in the title's prefix.
    pub title_id: Option<TicketId>,
    pub status: Option<HeaderField>,
    /// The Status line is one side of a merge conflict.
    pub status_in_conflict: bool,
    pub priority: Option<HeaderField>,
    /// This is a done or closed Status under `## Outcome`. It is looked for only when the header is open.
    pub finished_outcome: Option<HeaderField>,
}

impl TicketHeader {
    /// Parsing Markdown costs many times what reading the file does, so plain lines are tried first. The parser is
    /// asked only where a fence or a comment could change the answer.
    pub fn parse(source: &Source, id: TicketId) -> Self {
        let text = source.text();
        let first_section = heading_offsets(text).find(|&offset| is_section(&text[offset..]));
        let (head, body) = text.split_at(first_section.unwrap_or(text.len()));
        if !["```", "~~~", "<!--"].iter().any(|mark| head.contains(mark)) {
            let header = Self::of_lines((1..).zip(head.lines()), id);
            // The parser hides a conflict's markers, which the plain lines keep.
            debug_assert!(has_marker(source) || header == Self::of_lines(shown_lines(&Markdown::parse(source)), id));
            if !(header.certain_status().is_open() && may_finish_in_outcome(body)) {
                return header;
            }
        }
        let markdown = Markdown::parse(source);
        let mut header = Self::of_lines(shown_lines(&markdown), id);
        if header.certain_status().is_open() {
            header.finished_outcome = finished_outcome(shown_lines(&markdown));
        }
        header
    }

    /// A Status that is absent, or is one side of a merge conflict, is unknown.
    pub fn certain_status(&self) -> TicketStatus {
        match &self.status {
            Some(status) if !self.status_in_conflict => TicketStatus::parse(&status.value),
            _ => TicketStatus::Unknown,
        }
    }

    /// Reads the lines before the first `##`. The first title counts, and so does the first of each label.
    fn of_lines<'a>(lines: impl Iterator<Item = NumberedLine<'a>>, id: TicketId) -> Self {
        let mut header = Self::default();
        let mut priority = None;
        let mut severity = None;
        let mut in_conflict = false;
        // A lone CR ends a line too, or else a title could run on through the whole file.
        let lines = lines.flat_map(|(number, text)| text.split('\r').map(move |part| (number, part)));
        for line @ (_, text) in lines.take_while(|(_, text)| !is_section(text)) {
            in_conflict = text.starts_with(OPENING) || (in_conflict && !text.starts_with(CLOSING));
            if let Some((1, heading)) = heading(text) {
                header.read_title(heading, line, id);
                continue;
            }
            for label in labels::all(text, &LABELS) {
                if label.is("status") && header.status.is_none() {
                    header.status = Some(HeaderField::of_label(&label, line));
                    header.status_in_conflict = in_conflict;
                } else if label.is("priority") && priority.is_none() {
                    priority = Some(HeaderField::of_label(&label, line));
                } else if label.is("severity") && severity.is_none() {
                    severity = Some(HeaderField::of_label(&label, line));
                }
            }
        }
        header.priority = priority.and_then(bare_priority).or(severity.and_then(bare_priority));
        header
    }

    fn read_title(&mut self, heading: &str, (number, line): NumberedLine, id: TicketId) {
        if self.title.is_none() {
            let prefix = split_prefix(heading, id);
            let value = prefix.map_or(heading, |(_, title)| title).to_owned();
            let start = line.len() - line.trim_start().trim_start_matches('#').trim_start().len();
            self.title = Some(HeaderField::new(value, start..start + heading.len(), (number, line)));
            self.title_id = prefix.map(|(id, _)| id);
        }
    }
}

/// Returns the lines that are neither code nor hidden in a comment.
fn shown_lines<'a>(markdown: &'a Markdown) -> impl Iterator<Item = NumberedLine<'a>> {
    let lines = markdown.lines();
    let shown = lines.filter(|line| !matches!(line.block, Block::Code | Block::Hidden));
    shown.map(|line| (line.number, line.text))
}

/// Returns the priority without its remark, unless nothing is left.
fn bare_priority(mut field: HeaderField) -> Option<HeaderField> {
    let mut text = cell::one_line(&field.value);
    // The cut may fall inside bold text.
    if cell::split_priority(&text).0.matches("**").count() % 2 == 1 {
        text = text.replace("**", "");
    }
    let bare = cell::split_priority(text.trim()).0;
    field.value = bare
        .trim_end_matches(|c: char| c.is_whitespace() || DASHES.contains(&c))
        .to_owned();
    (!field.value.is_empty()).then_some(field)
}

/// Cuts `[word] NNNN:` or `[word] NNNN -` from a title. `RFC 7231: caching` has no prefix, unless it is ticket 7231.
fn split_prefix(heading: &str, file_id: TicketId) -> Option<(TicketId, &str)> {
    let (word, rest) = heading.split_at(heading.find(|c: char| !c.is_alphabetic())?);
    let (id, rest) = TicketId::split(rest.trim_start_matches([' ', '\t', '#', '-']))?;
    let rest = rest.trim_start();
    let title = rest.strip_prefix(|c| COLONS.contains(&c) || DASHES.contains(&c))?;
    let title = title.strip_prefix("- ").unwrap_or(title).trim_start();
    let ticket_words = ["", "backlog", "bug", "ticket"];
    let names_ticket = ticket_words.iter().any(|known| word.eq_ignore_ascii_case(known));
    (names_ticket || id == file_id).then_some((id, title))
}

fn finished_outcome<'a>(lines: impl Iterator<Item = NumberedLine<'a>>) -> Option<HeaderField> {
    let mut in_outcome = false;
    for line @ (_, text) in lines {
        if heading(text).is_some_and(|(level, _)| level <= 2) {
            in_outcome = is_outcome(text);
        } else if in_outcome && let Some(label) = finished_status(text) {
            return Some(HeaderField::of_label(&label, line));
        }
    }
    None
}

/// Whether any line after `## Outcome` has a finished Status. It may yet turn out to be code or a comment.
fn may_finish_in_outcome(body: &str) -> bool {
    let outcome = heading_offsets(body).find(|&offset| is_outcome(&body[offset..]));
    outcome.is_some_and(|offset| body[offset..].lines().any(|line| finished_status(line).is_some()))
}

fn finished_status(line: &str) -> Option<Labelled<'_>> {
    let label = labels::leading(line, &LABELS)?;
    (label.is("status") && TicketStatus::parse(&label.plain_value()).is_finished()).then_some(label)
}

/// Returns the offset of each line that starts with `#`.
fn heading_offsets(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(|offset| {
        let before = text[..offset].trim_end_matches(' ');
        (before.is_empty() || before.ends_with('\n')).then_some(before.len())
    })
}

fn is_section(text: &str) -> bool {
    matches!(heading(text), Some((2, _)))
}

fn is_outcome(text: &str) -> bool {
    matches!(heading(text), Some((2, name)) if cell::after_phrase(name, "outcome").is_some())
}

/// Returns the level and text of the `#` heading that `text` starts with.
fn heading(text: &str) -> Option<(usize, &str)> {
    let marked = text.trim_start_matches(' ');
    let indent = text.len() - marked.len();
    if !marked.starts_with('#') || indent >= 4 {
        return None;
    }
    split_heading(marked.lines().next()?)
}
