//! Finds the tasks among a file's lines, each with its body and the list that it is in.

use std::collections::HashSet;

use super::Task;
use super::line::TaskLine;
use crate::text::item::{Item, indentation};
use crate::text::labels::COLONS;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::words::{self, DASHES};
use crate::workflows::specs::task_id::Numbering;

/// The words of a heading under which Spec Kit's tasks are listed a second time.
const ECHO_WORDS: &[&str] = &["parallel", "example", "examples", "summary", "progress", "status"];
/// An item nests below another from this many columns further in.
const NESTING_COLUMNS: usize = 2;

pub fn tasks(markdown: &Markdown, numbering: Numbering) -> Vec<Task> {
    let mut scan = Scan::new(numbering);
    for line in markdown.lines() {
        scan.read(line);
    }
    scan.tasks
}

/// One pass over the lines.
struct Scan<'a> {
    numbering: Numbering,
    tasks: Vec<Task>,
    /// The indentation of the outermost task that the next line may belong to.
    outermost: Option<usize>,
    /// The indentation of the last task.
    last_indent: usize,
    /// The level of the outermost echo heading that the next line is under.
    echo_level: Option<u8>,
    is_first_after_heading: bool,
    list_number: usize,
    first_ids_of_list: HashSet<&'a str>,
}

impl<'a> Scan<'a> {
    fn new(numbering: Numbering) -> Self {
        Self {
            numbering,
            tasks: Vec::new(),
            outermost: None,
            last_indent: 0,
            echo_level: None,
            is_first_after_heading: false,
            list_number: 0,
            first_ids_of_list: HashSet::new(),
        }
    }

    fn read(&mut self, line: Line<'a>) {
        if let Some((level, title)) = line.heading() {
            return self.enter_section(level, title);
        }
        if matches!(line.block, Block::Blank | Block::Hidden | Block::Frontmatter) {
            return;
        }
        let indent = indentation(line.text);
        let item = Item::parse(line);
        if let Some(task) = item.and_then(|item| TaskLine::parse(item, self.numbering))
            && !self.is_step(task.id, indent)
        {
            return self.add(task, line, indent);
        }
        if item.is_some_and(|item| self.is_unread_sibling(item, indent))
            && let Some(task) = self.tasks.last_mut()
        {
            task.has_unread_sibling = true;
        }
        if indent > 0 {
            self.extend_body(line);
        } else if line.is_prose() {
            self.outermost = None;
        }
    }

    /// At the margin, a box with no number may as well start another list.
    fn is_unread_sibling(&self, item: Item, indent: usize) -> bool {
        let is_beside = self.outermost.is_some() && indent.abs_diff(self.last_indent) < NESTING_COLUMNS;
        is_beside && item.is_unticked() && (indent > 0 || words::starts_with_digit(item.text))
    }

    fn enter_section(&mut self, level: u8, title: &str) {
        self.outermost = None;
        self.is_first_after_heading = true;
        if self.numbering == Numbering::SpecKit && self.echo_level.is_none_or(|open| level <= open) {
            self.echo_level = (level >= 2 && is_echo_heading(title)).then_some(level);
        }
    }

    /// Kiro's tasks may have numbered steps, which count from 1 again.
    fn is_step(&self, id: &str, indent: usize) -> bool {
        let is_nested = self
            .outermost
            .is_some_and(|outermost| indent >= outermost + NESTING_COLUMNS);
        self.numbering == Numbering::Kiro && is_nested && !id.contains('.')
    }

    fn add(&mut self, task: TaskLine<'a>, line: Line, indent: usize) {
        let TaskLine {
            checkbox,
            checkbox_span,
            id,
            text,
            is_starred,
            is_struck,
        } = task;
        if matches!(id, "1" | "1.1") {
            if self.is_first_after_heading && self.first_ids_of_list.contains(id) {
                self.list_number += 1;
                self.first_ids_of_list.clear();
            }
            self.first_ids_of_list.insert(id);
        }
        self.is_first_after_heading = false;
        self.last_indent = indent;
        self.outermost = Some(self.outermost.map_or(indent, |outermost| outermost.min(indent)));
        self.tasks.push(Task {
            checkbox,
            checkbox_span,
            id: line.range_of(id),
            text: line.range_of(text),
            body: Vec::new(),
            has_body: false,
            has_unread_sibling: false,
            list_number: self.list_number,
            is_starred,
            is_struck,
            is_under_echo_heading: self.echo_level.is_some(),
        });
    }

    fn extend_body(&mut self, line: Line) {
        if let (Some(task), Some(_)) = (self.tasks.last_mut(), self.outermost) {
            task.has_body = true;
            if line.is_prose() {
                task.body.push(line.range_of(line.text.trim()));
            }
        }
    }
}

/// In `Phase 3: Show progress` the word is part of a name, and the tasks below are the phase's own.
fn is_echo_heading(title: &str) -> bool {
    let Some(after_word) = words::after_each(title, ECHO_WORDS).next() else {
        return false;
    };
    let mut after_digits = words::before(title, after_word)
        .split(|c: char| c.is_ascii_digit())
        .skip(1);
    !after_digits.any(|rest| {
        let rest = rest.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(rest);
        rest.trim_start()
            .starts_with(|c| COLONS.contains(&c) || DASHES.contains(&c))
    })
}
