//! Reads tasks.md: the checkbox items that start with an id.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::task_id::Numbering;
use crate::disk::Source;
use crate::report::Location;
use crate::text::item::{Item, indentation};
use crate::text::labels::Labelled;
use crate::text::markdown::{Block, Line, Markdown, Unclosed};
use crate::text::remark::says_in_remark;
use crate::text::words;

const DROPPED: &[&str] =
    &["deferred", "skipped", "cancelled", "canceled", "superseded", "dropped", "abandoned", "obsolete", "n/a"];
const OPTIONAL: &[&str] = &["optional", "opcional", "可选", "可選", "任意"];
/// The words of a heading under which Spec Kit's tasks are listed a second time.
const ECHO_WORDS: &[&str] = &["parallel", "example", "examples", "summary", "progress", "status"];
/// An item nests below another from this many columns further in.
const NESTING_COLUMNS: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checkbox {
    Empty,
    /// In progress or queued.
    Started,
    /// A mark of the writer's own, which may mean anything.
    Other,
    Ticked,
}

/// Its ranges are of the list's source.
#[derive(Debug)]
pub struct Task {
    pub checkbox: Checkbox,
    pub checkbox_span: Range<usize>,
    id: Range<usize>,
    /// What follows the id on its line.
    text: Range<usize>,
    /// The indented lines of prose below it.
    body: Vec<Range<usize>>,
    /// Fenced code counts here too.
    pub has_body: bool,
    /// An unticked box beside it looks like the next task, but has no id that can be read.
    pub has_unread_sibling: bool,
    /// Which of the file's lists it is in. Kiro's numbers may start again under a heading.
    pub list: usize,
    /// Kiro's mark of an optional task.
    pub is_starred: bool,
    pub is_struck: bool,
    is_under_echo_heading: bool,
}

impl Task {
    pub fn is_done(&self) -> bool {
        self.checkbox == Checkbox::Ticked
    }
}

pub struct TaskList {
    pub source: Arc<Source>,
    pub numbering: Numbering,
    pub tasks: Vec<Task>,
    pub has_conflict: bool,
    /// A fence or comment that is never closed, and hides what may be tasks.
    pub cut_short: Option<Unclosed>,
}

impl TaskList {
    /// `markdown` is that of `source`.
    pub fn parse(source: &Arc<Source>, markdown: &Markdown, numbering: Numbering) -> Self {
        let mut scan = Scan::new(numbering);
        for line in markdown.lines() {
            scan.read(line);
        }
        let mut list = Self {
            source: Arc::clone(source),
            numbering,
            tasks: scan.tasks,
            has_conflict: markdown.conflict_line().is_some(),
            cut_short: markdown.unclosed().filter(|&unclosed| hides_tasks(source, unclosed, numbering)),
        };
        list.drop_echoes();
        list
    }

    pub fn id(&self, task: &Task) -> &str {
        &self.source.text()[task.id.clone()]
    }

    pub fn text(&self, task: &Task) -> &str {
        &self.source.text()[task.text.clone()]
    }

    pub fn body(&self, task: &Task) -> impl Iterator<Item = &str> {
        task.body.iter().map(|line| &self.source.text()[line.clone()])
    }

    /// Marks its checkbox and id.
    pub fn locate(&self, task: &Task) -> Location {
        Location::span(&self.source, task.checkbox_span.start..task.id.end)
    }

    /// Whether the file says that nobody expects the task to be done.
    pub fn is_waived(&self, task: &Task) -> bool {
        self.is_dropped(task) || self.says(task, OPTIONAL)
    }

    /// Waived, and not merely optional.
    pub fn is_dropped(&self, task: &Task) -> bool {
        let is_blocked = |line: &str| line.contains("_Blocked:") || line.contains("_Blocked：");
        task.is_struck || self.says(task, DROPPED) || self.body(task).any(is_blocked)
    }

    /// In a remark on its own line, or in a `Status` line of its body.
    fn says(&self, task: &Task, any_of: &[&str]) -> bool {
        let mut statuses = self.body(task).filter_map(Labelled::parse).filter(|labelled| labelled.is("status"));
        has_remark(self.text(task), any_of) || statuses.any(|status| says_any(status.value, any_of))
    }

    fn drop_echoes(&mut self) {
        if self.tasks.iter().all(|task| !task.is_under_echo_heading) {
            return;
        }
        let text = self.source.text();
        let elsewhere = self.tasks.iter().filter(|task| !task.is_under_echo_heading);
        let used_elsewhere: HashSet<&str> = elsewhere.map(|task| &text[task.id.clone()]).collect();
        self.tasks.retain(|task| !(task.is_under_echo_heading && used_elsewhere.contains(&text[task.id.clone()])));
    }
}

/// English words must be whole. Chinese and Japanese put no space around theirs.
pub fn says_any(text: &str, any_of: &[&str]) -> bool {
    words::says(text, any_of) || has_unspaced_word(text, any_of)
}

fn has_remark(text: &str, any_of: &[&str]) -> bool {
    says_in_remark(text, any_of) || has_unspaced_word(text, any_of)
}

fn has_unspaced_word(text: &str, any_of: &[&str]) -> bool {
    any_of.iter().any(|word| !word.is_ascii() && text.contains(word))
}

fn hides_tasks(source: &Source, unclosed: Unclosed, numbering: Numbering) -> bool {
    let mut hidden = source.lines().skip(unclosed.line());
    hidden.any(|line| {
        let as_prose = Line { number: line.number, start: line.start, text: line.text, block: Block::Text };
        parse_task(as_prose, numbering).is_some()
    })
}

/// The task that a line starts, with its id. Where it stands in the file is still to be filled in.
fn parse_task<'a>(line: Line<'a>, numbering: Numbering) -> Option<(Task, &'a str)> {
    let item = Item::parse(line).filter(|item| !item.is_numbered())?;
    let checkbox = match item.mark?.trim() {
        "" => Checkbox::Empty,
        "x" | "X" => Checkbox::Ticked,
        "-" | "~" => Checkbox::Started,
        // As a subtask, it must not be overlooked when its parent is judged.
        _ if numbering == Numbering::Kiro => Checkbox::Other,
        _ => return None,
    };
    let from_id = item.text.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '\\' | '~' | '_'));
    let (id, rest) = numbering.split(from_id)?;
    let lead = words::before(item.text, from_id);
    let text = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '.' | ':' | '：'));
    // Stars come in pairs when they make the id bold.
    let stars = lead.matches('*').count();
    let task = Task {
        checkbox,
        checkbox_span: item.checkbox_span()?,
        id: line.range_of(id),
        text: line.range_of(text),
        body: Vec::new(),
        has_body: false,
        has_unread_sibling: false,
        list: 0,
        is_starred: stars % 2 == 1 || (stars == 0 && rest.starts_with("* ")),
        is_struck: lead.contains("~~") || text.starts_with("~~"),
        is_under_echo_heading: false,
    };
    Some((task, id))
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
    list: usize,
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
            list: 0,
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
        if let Some((task, id)) = parse_task(line, self.numbering).filter(|(_, id)| !self.is_step(id, indent)) {
            return self.add(task, id, indent);
        }
        if self.is_unread_sibling(line, indent)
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
    fn is_unread_sibling(&self, line: Line, indent: usize) -> bool {
        let is_beside = self.outermost.is_some() && indent.abs_diff(self.last_indent) < NESTING_COLUMNS;
        is_beside
            && Item::parse(line)
                .is_some_and(|item| item.is_unticked() && (indent > 0 || words::starts_with_digit(item.text)))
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
        let is_nested = self.outermost.is_some_and(|outermost| indent >= outermost + NESTING_COLUMNS);
        self.numbering == Numbering::Kiro && is_nested && !id.contains('.')
    }

    fn add(&mut self, task: Task, id: &'a str, indent: usize) {
        if matches!(id, "1" | "1.1") {
            if self.is_first_after_heading && self.first_ids_of_list.contains(id) {
                self.list += 1;
                self.first_ids_of_list.clear();
            }
            self.first_ids_of_list.insert(id);
        }
        self.is_first_after_heading = false;
        self.last_indent = indent;
        self.outermost = Some(self.outermost.map_or(indent, |outermost| outermost.min(indent)));
        self.tasks.push(Task { list: self.list, is_under_echo_heading: self.echo_level.is_some(), ..task });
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
    let Some(after_word) = words::after_each(title, ECHO_WORDS).next() else { return false };
    let mut after_digits = words::before(title, after_word).split(|c: char| c.is_ascii_digit()).skip(1);
    !after_digits.any(|rest| {
        let rest = rest.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(rest);
        rest.trim_start().starts_with([':', '：', '-', '–', '—'])
    })
}
