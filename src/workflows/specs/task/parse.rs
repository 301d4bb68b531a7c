//! Finds the tasks among a file's lines, each with its body and the list that it is in.

use std::collections::HashSet;
use std::ops::Range;

use super::{SpecTask, TaskCheckbox, TaskNumbering, UnreadTask};
use crate::text::item::{Item, indentation, split_checkbox};
use crate::text::labels::{COLONS, Labelled};
use crate::text::markdown::{Block, Line, Markdown, Unclosed};
use crate::text::vocabulary::Meaning;
use crate::text::words::{self, DASHES};

/// These words mark a recap heading, under which Spec Kit's tasks are listed a second time.
const RECAP_WORDS: &[&str] = &["parallel", "example", "examples", "summary", "progress", "status"];
/// An item nests below another from this many columns further in.
const NESTING_COLUMNS: usize = 2;
/// A formatter wraps no line that is shorter than this.
const SHORTEST_WRAPPED_LINE: usize = 60;

/// Returns the tasks, and the other lines that look like tasks.
pub fn tasks(markdown: &Markdown, numbering: TaskNumbering) -> (Vec<SpecTask>, Vec<UnreadTask>) {
    let mut parser = TaskListParser {
        numbering,
        tasks: Vec::new(),
        unread: Vec::new(),
        sentence_end: None,
        is_among_tasks: false,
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
    if let Some(Unclosed::Comment(first)) = markdown.unclosed() {
        for written in markdown.source().lines().skip(first) {
            let line = Line {
                number: written.number,
                start: written.start,
                text: written.text,
                block: Block::Hidden,
            };
            parser.unread.extend(UnreadTask::with_box_and_id(line, numbering));
        }
    }
    (parser.tasks, parser.unread)
}

/// The state of one pass over the lines of tasks.md.
struct TaskListParser<'a> {
    numbering: TaskNumbering,
    tasks: Vec<SpecTask>,
    unread: Vec<UnreadTask>,
    /// This is the line above, if the next may go on with the last task's sentence.
    sentence_end: Option<Line<'a>>,
    /// Only boxes and what is indented below them have come since the last task.
    is_among_tasks: bool,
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
        let sentence_end = self.sentence_end.take();
        if let Some((level, title)) = line.heading() {
            self.enter_section(level, title);
            match TaskLine::parse_heading(line, title, self.numbering) {
                Some(task) => self.add(task, line, 0),
                None => self.unread.extend(UnreadTask::with_id(line, self.numbering)),
            }
            return;
        }
        match line.block {
            Block::Blank | Block::Hidden => return,
            Block::Frontmatter => return self.unread.extend(UnreadTask::with_box_and_id(line, self.numbering)),
            _ => {}
        }
        let indent = indentation(line.text);
        let item = Item::parse(line);
        if let Some(task) = item.and_then(|item| TaskLine::parse(item, self.numbering)) {
            if !self.is_step(task.id, indent) {
                self.sentence_end = Some(line);
                return self.add(task, line, indent);
            }
        } else if let Some(unread) = self.unread_task(line, item, indent) {
            self.unread.push(unread);
        } else if item.is_none()
            && sentence_end.is_some_and(|above| indent > 0 && goes_on_from(above, line))
            && let Some(task) = self.tasks.last_mut()
        {
            task.wrapped_lines += 1;
            task.body.push(line.range_of(line.text.trim()));
            self.sentence_end = Some(line);
            return;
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
            self.is_among_tasks &= item.is_some_and(|item| item.mark.is_some());
        }
    }

    /// Returns the line, which is no task, if it looks like one.
    fn unread_task(&self, line: Line, item: Option<Item>, indent: usize) -> Option<UnreadTask> {
        let is_in_body = self.outermost_indent.is_some() && indent >= self.last_task_indent + NESTING_COLUMNS;
        if is_in_body && self.numbering == TaskNumbering::Kiro && !line.is_prose() {
            return None;
        }
        let boxed = UnreadTask::with_box_and_id(line, self.numbering);
        if boxed.is_some() || is_in_body || !line.is_prose() || self.recap_level.is_some() {
            return boxed;
        }
        match item {
            Some(item) if item.mark.is_some() => {
                UnreadTask::with_box(line, item, self.numbering, self.is_among_tasks && indent == 0)
            }
            _ => UnreadTask::with_id(line, self.numbering),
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
        self.is_among_tasks = false;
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
        self.is_among_tasks = line.heading().is_none();
        self.last_task_indent = indent;
        self.outermost_indent = Some(self.outermost_indent.unwrap_or(indent).min(indent));
        self.tasks.push(SpecTask {
            checkbox: task.checkbox,
            checkbox_span: task.checkbox_span,
            id: line.range_of(task.id),
            text: line.range_of(task.text),
            body: Vec::new(),
            wrapped_lines: 0,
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
                // The indentation is quicker to skip as ASCII.
                task.body.push(line.range_of(line.text.trim_ascii_start().trim()));
            }
        }
    }
}

/// Whether `line` goes on with the sentence of the line above, and starts no description or note.
fn goes_on_from(above: Line, line: Line) -> bool {
    let text = line.text.trim();
    let starts_sentence = text.starts_with(char::is_uppercase) && text.contains(char::is_lowercase);
    let may_be_wrapped = above.text.len() >= SHORTEST_WRAPPED_LINE || !starts_sentence;
    let is_labelled = !text.starts_with(|c: char| c.is_lowercase() || c == '(') && Labelled::parse(text).is_some();
    line.block == Block::Text && may_be_wrapped && !is_labelled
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
        Self::parse_after_box(item.mark?, item.checkbox_span()?, item.text, numbering)
    }

    /// Reads a heading whose `title` starts with a box, as `### [x] T001 Create the table`.
    fn parse_heading(line: Line<'a>, title: &'a str, numbering: TaskNumbering) -> Option<Self> {
        let (mark, text) = split_checkbox(title.trim_start_matches(['-', ' ']))?;
        let inside = line.range_of(mark);
        Self::parse_after_box(mark, inside.start - 1..inside.end + 1, text, numbering)
    }

    fn parse_after_box(
        mark: &str,
        checkbox_span: Range<usize>,
        after_box: &'a str,
        numbering: TaskNumbering,
    ) -> Option<Self> {
        let checkbox = match mark.trim() {
            "" => TaskCheckbox::Empty,
            "x" | "X" => TaskCheckbox::Ticked,
            "-" | "~" => TaskCheckbox::Started,
            // This is Spec Kit's tag for a task that may run in parallel.
            "P" if numbering == TaskNumbering::SpecKit => return None,
            mark if mark.chars().any(|c| Meaning::of_mark(c) == Some(Meaning::Done)) => TaskCheckbox::Ticked,
            _ => TaskCheckbox::Other,
        };
        let mut from_id = skip_markup(after_box);
        if numbering == TaskNumbering::SpecKit {
            from_id = skip_tags(from_id);
        }
        let (id, rest) = numbering.split(from_id)?;
        let before_id = words::before(after_box, from_id);
        let rest = if before_id.ends_with(['[', '`']) {
            rest.strip_prefix([']', '`']).unwrap_or(rest)
        } else {
            rest
        };
        let text = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '.' | ':' | '：'));
        // Stars come in pairs when they make the id bold.
        let stars = before_id.matches('*').count();
        Some(Self {
            checkbox,
            checkbox_span,
            id,
            text,
            is_starred: stars % 2 == 1 || (stars == 0 && rest.starts_with("* ")),
            is_struck: before_id.contains("~~") || text.starts_with("~~"),
        })
    }
}

fn skip_markup(text: &str) -> &str {
    text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '\\' | '~' | '_' | '`'))
}

/// Skips the tags of `[P] [US1] T001`, and the bracket of `[T001]`.
fn skip_tags(mut text: &str) -> &str {
    while let Some(inside) = text.strip_prefix('[') {
        match inside.split_once(']') {
            Some((tag, rest)) if tag == "P" || tag.starts_with("US") => text = skip_markup(rest),
            _ => return inside,
        }
    }
    text
}
