//! Reads tasks.md: the checkbox items that start with an id.

mod line;
mod scan;
mod waiver;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::task_id::Numbering;
use crate::disk::Source;
use crate::report::Location;
use crate::text::item::Item;
use crate::text::markdown::{Markdown, Unclosed};
use line::TaskLine;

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
    pub list_number: usize,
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
        let mut list = Self {
            source: Arc::clone(source),
            numbering,
            tasks: scan::tasks(markdown, numbering),
            has_conflict: markdown.conflict_line().is_some(),
            cut_short: markdown
                .unclosed()
                .filter(|&unclosed| hides_tasks(source, unclosed, numbering)),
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

    /// The task that follows it in the file.
    pub fn after(&self, task: &Task) -> Option<&Task> {
        self.tasks
            .get(self.tasks.partition_point(|other| other.id.start <= task.id.start))
    }

    /// Marks its checkbox and id.
    pub fn locate(&self, task: &Task) -> Location {
        Location::span(&self.source, task.checkbox_span.start..task.id.end)
    }

    fn drop_echoes(&mut self) {
        if self.tasks.iter().all(|task| !task.is_under_echo_heading) {
            return;
        }
        let text = self.source.text();
        let elsewhere = self.tasks.iter().filter(|task| !task.is_under_echo_heading);
        let used_elsewhere: HashSet<&str> = elsewhere.map(|task| &text[task.id.clone()]).collect();
        self.tasks
            .retain(|task| !(task.is_under_echo_heading && used_elsewhere.contains(&text[task.id.clone()])));
    }
}

fn hides_tasks(source: &Source, unclosed: Unclosed, numbering: Numbering) -> bool {
    let mut hidden = source
        .lines()
        .skip(unclosed.line())
        .filter_map(|line| Item::parse_text(line.text));
    hidden.any(|item| TaskLine::parse(item, numbering).is_some())
}
