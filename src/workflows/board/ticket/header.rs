//! What a ticket says of itself: the header before its first `##`, and any Status under `## Outcome`.

use std::ops::Range;
use std::path::Path;

use super::label::{self, Label, Name};
use crate::disk::Source;
use crate::report::Location;
use crate::text::conflict::{CLOSING, OPENING};
use crate::text::labels::COLONS;
use crate::text::markdown::{Block, Markdown, split_heading};
use crate::text::words::DASHES;
use crate::workflows::board::cell;
use crate::workflows::board::id::TicketId;
use crate::workflows::board::status::Status;

/// A line's number and text.
type Line<'a> = (usize, &'a str);

/// A value with the line it came from, so that the file need not stay in memory.
#[derive(Debug)]
pub struct Field {
    pub value: String,
    number: usize,
    line: Box<str>,
    range: Range<usize>,
}

impl Field {
    fn of_label(label: Label, (number, line): Line) -> Self {
        Self {
            value: label.value,
            number,
            line: line.into(),
            range: label.range,
        }
    }

    pub fn location(&self, path: &Path) -> Location {
        Location::in_line(path, self.number, &self.line, self.range.clone())
    }
}

#[derive(Debug, Default)]
pub struct Header {
    pub title: Option<Field>,
    /// The number in the title's prefix.
    pub title_id: Option<TicketId>,
    pub status: Option<Field>,
    /// The Status line is one side of a merge conflict.
    pub status_in_conflict: bool,
    pub priority: Option<Field>,
    /// A done or closed Status under `## Outcome`, when the header is open.
    pub finished_outcome: Option<Field>,
}

impl Header {
    /// Parsing Markdown costs many times what reading the file does, so plain lines are tried first. The parser is
    /// asked only where a fence or a comment could change the answer.
    pub fn parse(source: &Source, id: TicketId) -> Self {
        let text = source.text();
        let end = heading_lines(text)
            .find(|&at| is_section(&text[at..]))
            .unwrap_or(text.len());
        let (head, body) = text.split_at(end);
        if !["```", "~~~", "<!--"].iter().any(|mark| head.contains(mark)) {
            let header = Self::of_lines((1..).zip(head.lines()), id);
            if !(header.settled_status().is_open() && may_finish_in_outcome(body)) {
                return header;
            }
        }
        let markdown = Markdown::parse(source);
        let lines = || {
            let shown = markdown
                .lines()
                .filter(|line| !matches!(line.block, Block::Code | Block::Hidden));
            shown.map(|line| (line.number, line.text))
        };
        let header = Self::of_lines(lines(), id);
        Self {
            finished_outcome: header
                .settled_status()
                .is_open()
                .then(|| finished_outcome(lines()))
                .flatten(),
            ..header
        }
    }

    pub fn settled_status(&self) -> Status {
        let settled = self.status.as_ref().filter(|_| !self.status_in_conflict);
        settled.map_or(Status::Unknown, |status| Status::of(&status.value))
    }

    fn of_lines<'a>(lines: impl Iterator<Item = Line<'a>>, id: TicketId) -> Self {
        let (mut header, mut severity, mut in_conflict) = (Self::default(), None, false);
        // A lone CR ends a line too, or else a title could run on through the whole file.
        let lines = lines.flat_map(|(number, text)| text.split('\r').map(move |part| (number, part)));
        for line @ (_, text) in lines.take_while(|(_, text)| !is_section(text)) {
            in_conflict = text.starts_with(OPENING) || (in_conflict && !text.starts_with(CLOSING));
            if let Some((1, heading)) = heading(text) {
                header.read_title(heading, line, id);
                continue;
            }
            for label in label::all(text) {
                let slot = match label.name {
                    Name::Status if header.status.is_none() => {
                        header.status_in_conflict = in_conflict;
                        &mut header.status
                    }
                    Name::Priority => &mut header.priority,
                    Name::Severity => &mut severity,
                    Name::Status | Name::Other => continue,
                };
                slot.get_or_insert_with(|| Field::of_label(label, line));
            }
        }
        header.priority = header
            .priority
            .and_then(bare_priority)
            .or_else(|| severity.and_then(bare_priority));
        header
    }

    fn read_title(&mut self, heading: &str, (number, line): Line, id: TicketId) {
        if self.title.is_none() {
            let prefix = split_prefix(heading, id);
            let value = prefix.map_or(heading, |(_, title)| title).to_owned();
            let start = line.len() - line.trim_start().trim_start_matches('#').trim_start().len();
            self.title = Some(Field {
                value,
                number,
                line: line.into(),
                range: start..start + heading.len(),
            });
            self.title_id = prefix.map(|(id, _)| id);
        }
    }
}

/// The priority without its remark, unless nothing is left.
fn bare_priority(mut field: Field) -> Option<Field> {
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
    let title = rest
        .trim_start()
        .strip_prefix(|c| COLONS.contains(&c) || DASHES.contains(&c))?;
    let title = title.strip_prefix("- ").unwrap_or(title).trim_start();
    let names_ticket = ["", "backlog", "bug", "ticket"]
        .iter()
        .any(|known| word.eq_ignore_ascii_case(known));
    (names_ticket || id == file_id).then_some((id, title))
}

fn finished_outcome<'a>(lines: impl Iterator<Item = Line<'a>>) -> Option<Field> {
    let mut in_outcome = false;
    for line @ (_, text) in lines {
        if heading(text).is_some_and(|(level, _)| level <= 2) {
            in_outcome = is_outcome(text);
        } else if in_outcome && let Some(label) = finished_status(text) {
            return Some(Field::of_label(label, line));
        }
    }
    None
}

fn may_finish_in_outcome(body: &str) -> bool {
    let outcome = heading_lines(body).find(|&at| is_outcome(&body[at..]));
    outcome.is_some_and(|at| body[at..].lines().any(|line| finished_status(line).is_some()))
}

fn finished_status(line: &str) -> Option<Label> {
    label::leading(line).filter(|label| label.name == Name::Status && Status::of(&label.value).is_finished())
}

/// The offset of each line that starts with `#`.
fn heading_lines(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(|at| {
        let before = text[..at].trim_end_matches(' ');
        (before.is_empty() || before.ends_with('\n')).then_some(before.len())
    })
}

fn is_section(text: &str) -> bool {
    matches!(heading(text), Some((2, _)))
}

fn is_outcome(text: &str) -> bool {
    matches!(heading(text), Some((2, name)) if cell::after_phrase(name, "outcome").is_some())
}

/// The level and text of the `#` heading that `text` starts with.
fn heading(text: &str) -> Option<(usize, &str)> {
    let marked = text.trim_start_matches(' ');
    let may_be_heading = marked.starts_with('#') && text.len() - marked.len() < 4;
    if may_be_heading {
        split_heading(marked.lines().next()?)
    } else {
        None
    }
}
