//! Finds the tasks among a file's lines, each with its body and the list that it is in.

use std::collections::HashSet;
use std::ops::Range;

use super::{SpecTask, TaskCheckbox, TaskNumbering};
use crate::text::item::{Item, indentation};
use crate::text::labels::COLONS;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::words::{self, DASHES};

/// These words mark a recap heading, under which Spec Kit's tasks are listed a second time.
const RECAP_WORDS: &[&str] = &["parallel", "example", "examples", "summary", "progress", "status"];
/// An item nests below another from this many columns further in.
const NESTING_COLUMNS: usize = 2;

pub fn tasks(markdown: &Markdown, numbering: TaskNumbering) -> Vec<SpecTask> {
    let mut parser = TaskListParser {
        numbering,
        tasks: Vec::new(),
        outermost_indent: None,
        last_task_indent: 0,
        recap_level: None,
        is_first_after_heading: false,
        list_number: 0,
        first_ids_of_list: HashSet::new(),
    };
    for line in markdown.lines() {
        parser.read(line);
    }
    parser.tasks
}

/// The state of one pass over the lines of tasks.md.
struct TaskListParser<'a> {
    numbering: TaskNumbering,
    tasks: Vec<SpecTask>,
    /// This is the indentation of the outermost task that the next line may belong to.
    outermost_indent: Option<usize>,
    last_task_indent: usize,
    /// This is the level of the outermost recap heading that the next line is under.
    recap_level: Option<u8>,
    is_first_after_heading: bool,
    list_number: usize,
    /// This holds `1` and `1.1` once the current list has used them.
    first_ids_of_list: HashSet<&'a str>,
}

impl<'a> TaskListParser<'a> {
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
            self.outermost_indent = None;
        }
    }

    /// Returns whether an open box without a readable id looks like the sibling of the last task. At the margin, a box
    /// with no number may as well start another list.
    fn is_unread_sibling(&self, item: Item, indent: usize) -> bool {
        let is_beside = self.outermost_indent.is_some() && indent.abs_diff(self.last_task_indent) < NESTING_COLUMNS;
        is_beside && item.is_unticked() && (indent > 0 || words::starts_with_digit(item.text))
    }

    fn enter_section(&mut self, level: u8, title: &str) {
        self.outermost_indent = None;
        self.is_first_after_heading = true;
        if self.numbering == TaskNumbering::SpecKit && self.recap_level.is_none_or(|open| level <= open) {
            let is_recap = level >= 2 && is_recap_heading(title);
            self.recap_level = is_recap.then_some(level);
        }
    }

    /// Kiro's tasks may have numbered steps, which count from 1 again and are no tasks.
    fn is_step(&self, id: &str, indent: usize) -> bool {
        let Some(outermost_indent) = self.outermost_indent else {
            return false;
        };
        self.numbering == TaskNumbering::Kiro && indent >= outermost_indent + NESTING_COLUMNS && !id.contains('.')
    }

    fn add(&mut self, task: TaskLine<'a>, line: Line, indent: usize) {
        if matches!(task.id, "1" | "1.1") {
            // Numbers that start again right below a heading begin another list.
            if self.is_first_after_heading && self.first_ids_of_list.contains(task.id) {
                self.list_number += 1;
                self.first_ids_of_list.clear();
            }
            self.first_ids_of_list.insert(task.id);
        }
        self.is_first_after_heading = false;
        self.last_task_indent = indent;
        self.outermost_indent = Some(self.outermost_indent.unwrap_or(indent).min(indent));
        self.tasks.push(SpecTask {
            checkbox: task.checkbox,
            checkbox_span: task.checkbox_span,
            id: line.range_of(task.id),
            text: line.range_of(task.text),
            body: Vec::new(),
            has_body: false,
            has_unread_sibling: false,
            list_number: self.list_number,
            is_starred: task.is_starred,
            is_struck: task.is_struck,
            is_under_recap_heading: self.recap_level.is_some(),
        });
    }

    fn extend_body(&mut self, line: Line) {
        if self.outermost_indent.is_some()
            && let Some(task) = self.tasks.last_mut()
        {
            task.has_body = true;
            if line.is_prose() {
                task.body.push(line.range_of(line.text.trim()));
            }
        }
    }
}

/// A recap word does not count after a number and a colon or dash. In `Phase 3: Show progress` it is part of a name,
/// and the tasks below are the phase's own.
fn is_recap_heading(title: &str) -> bool {
    let Some(after_word) = words::after_each(title, RECAP_WORDS).next() else {
        return false;
    };
    let up_to_word = words::before(title, after_word);
    for after_digit in up_to_word.split(|c: char| c.is_ascii_digit()).skip(1) {
        let after_letter = after_digit.strip_prefix(|c: char| c.is_ascii_alphabetic());
        let after_number = after_letter.unwrap_or(after_digit).trim_start();
        if after_number.starts_with(|c| COLONS.contains(&c) || DASHES.contains(&c)) {
            return false;
        }
    }
    true
}

/// What the line that starts a task says by itself, wherever it stands in the file.
pub struct TaskLine<'a> {
    checkbox: TaskCheckbox,
    checkbox_span: Range<usize>,
    id: &'a str,
    text: &'a str,
    is_starred: bool,
    is_struck: bool,
}

impl<'a> TaskLine<'a> {
    pub fn parse(item: Item<'a>, numbering: TaskNumbering) -> Option<Self> {
        if item.is_numbered() {
            return None;
        }
        let checkbox = match item.mark?.trim() {
            "" => TaskCheckbox::Empty,
            "x" | "X" => TaskCheckbox::Ticked,
            "-" | "~" => TaskCheckbox::Started,
            // As a subtask, it must not be overlooked when its parent is judged.
            _ if numbering == TaskNumbering::Kiro => TaskCheckbox::Other,
            _ => return None,
        };
        let from_id = item
            .text
            .trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '\\' | '~' | '_'));
        let (id, rest) = numbering.split(from_id)?;
        let before_id = words::before(item.text, from_id);
        let text = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '.' | ':' | '：'));
        // Stars come in pairs when they make the id bold.
        let stars = before_id.matches('*').count();
        Some(Self {
            checkbox,
            checkbox_span: item.checkbox_span()?,
            id,
            text,
            is_starred: stars % 2 == 1 || (stars == 0 && rest.starts_with("* ")),
            is_struck: before_id.contains("~~") || text.starts_with("~~"),
        })
    }
}
