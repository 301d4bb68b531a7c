//! Reads tasks.md: the checkbox items that start with an id.

mod numbering;
mod outline;
mod parse;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::disk::Source;
use crate::report::Location;
use crate::text::item::Item;
use crate::text::labels::Labelled;
use crate::text::markdown::{Markdown, Unclosed};
use crate::text::vocabulary::Waiver;
pub use numbering::TaskNumbering;
pub use outline::TaskOutline;
use parse::TaskLine;

/// What a task's checkbox says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskCheckbox {
    Empty,
    /// `[-]` or `[~]` says that the task is in progress or queued.
    Started,
    /// A mark of the writer's own may mean anything.
    Other,
    Ticked,
}

/// One task of tasks.md. Its ranges point into the source of its [`TaskList`].
#[derive(Debug)]
pub struct SpecTask {
    pub checkbox: TaskCheckbox,
    pub checkbox_span: Range<usize>,
    id: Range<usize>,
    /// This is what follows the id on its line.
    text: Range<usize>,
    /// These are the indented lines of prose below it.
    body: Vec<Range<usize>>,
    /// Fenced code counts here too.
    pub has_body: bool,
    /// An unticked box beside it looks like the next task, but has no id that can be read.
    pub has_unread_sibling: bool,
    /// This says which of the file's lists it is in. Kiro's numbers may start again under a heading.
    pub list_number: usize,
    /// A star is Kiro's mark of an optional task.
    pub is_starred: bool,
    pub is_struck: bool,
    /// It stands under a heading such as Summary, where Spec Kit lists tasks a second time.
    is_under_recap_heading: bool,
}

impl SpecTask {
    pub fn is_done(&self) -> bool {
        self.checkbox == TaskCheckbox::Ticked
    }
}

/// The tasks of one tasks.md, in the order of the file.
pub struct TaskList {
    pub source: Arc<Source>,
    pub numbering: TaskNumbering,
    pub tasks: Vec<SpecTask>,
    pub has_conflict: bool,
    /// This fence or comment is never closed, and hides what may be tasks.
    pub hiding_block: Option<Unclosed>,
}

impl TaskList {
    /// Reads the tasks of `source`, which `markdown` was parsed from.
    pub fn parse(source: &Arc<Source>, markdown: &Markdown, numbering: TaskNumbering) -> Self {
        let mut tasks = parse::tasks(markdown, numbering);
        drop_recapped_tasks(&mut tasks, source.text());
        let unclosed = markdown.unclosed();
        Self {
            source: Arc::clone(source),
            numbering,
            tasks,
            has_conflict: markdown.conflict_line().is_some(),
            hiding_block: unclosed.filter(|&unclosed| hides_tasks(source, unclosed, numbering)),
        }
    }

    pub fn id(&self, task: &SpecTask) -> &str {
        &self.source.text()[task.id.clone()]
    }

    pub fn text(&self, task: &SpecTask) -> &str {
        &self.source.text()[task.text.clone()]
    }

    pub fn body(&self, task: &SpecTask) -> impl Iterator<Item = &str> {
        task.body.iter().map(|line| &self.source.text()[line.clone()])
    }

    /// Returns the task that follows `task` in the file.
    pub fn after(&self, task: &SpecTask) -> Option<&SpecTask> {
        let next = self.tasks.partition_point(|other| other.id.start <= task.id.start);
        self.tasks.get(next)
    }

    /// Returns a location that marks the task's checkbox and id.
    pub fn locate(&self, task: &SpecTask) -> Location {
        Location::span(&self.source, task.checkbox_span.start..task.id.end)
    }

    /// Returns whether the file says that nobody expects the task to be done.
    pub fn is_waived(&self, task: &SpecTask) -> bool {
        task.is_struck || !self.waivers(task).is_empty()
    }

    /// Returns whether the task is given up, and not merely optional.
    pub fn is_dropped(&self, task: &SpecTask) -> bool {
        task.is_struck || self.waivers(task).contains(&Waiver::Dropped)
    }

    /// Reads the waivers in the `Status` lines of the task's body, and in a remark on its own line.
    fn waivers(&self, task: &SpecTask) -> Vec<Waiver> {
        let mut waivers = Vec::new();
        for labelled in self.body(task).filter_map(Labelled::parse) {
            if labelled.is("status") {
                waivers.extend(Waiver::of(labelled.value));
            }
        }
        waivers.extend(Waiver::of(self.text(task)));
        waivers
    }
}

/// Drops each task under a recap heading whose id is also used elsewhere in the file.
fn drop_recapped_tasks(tasks: &mut Vec<SpecTask>, text: &str) {
    if !tasks.iter().any(|task| task.is_under_recap_heading) {
        return;
    }
    let mut ids_elsewhere = HashSet::new();
    for task in tasks.iter() {
        if !task.is_under_recap_heading {
            ids_elsewhere.insert(&text[task.id.clone()]);
        }
    }
    tasks.retain(|task| !(task.is_under_recap_heading && ids_elsewhere.contains(&text[task.id.clone()])));
}

fn hides_tasks(source: &Source, unclosed: Unclosed, numbering: TaskNumbering) -> bool {
    for line in source.lines().skip(unclosed.line()) {
        if Item::parse_text(line.text).is_some_and(|item| TaskLine::parse(item, numbering).is_some()) {
            return true;
        }
    }
    false
}
