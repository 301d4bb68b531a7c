//! Reads tasks.md: the checkbox items that start with an id.

mod numbering;
mod outline;
mod parse;
mod unread;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use crate::disk::Source;
use crate::report::Location;
use crate::text::labels::Labelled;
use crate::text::markdown::{Markdown, Unclosed};
use crate::text::waiver::{Waiver, says_dropped_despite_tick};
pub use numbering::TaskNumbering;
pub use outline::TaskOutline;
pub use unread::UnreadTask;

/// With fewer boxes than this, a fence only shows what a task looks like.
const FEWEST_HIDDEN: usize = 3;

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
    /// This many of the first lines of `body` go on with the task's own sentence.
    wrapped_lines: usize,
    /// Fenced code counts here too, and wrapped lines do not.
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

    pub fn is_wrapped(&self) -> bool {
        self.wrapped_lines > 0
    }
}

/// The tasks of one tasks.md, in the order of the file.
pub struct TaskList {
    pub source: Arc<Source>,
    pub numbering: TaskNumbering,
    pub tasks: Vec<SpecTask>,
    /// These lines look like tasks, and nobody can tell from them what is done.
    pub unread: Vec<UnreadTask>,
    pub has_conflict: bool,
    /// This fence or comment is never closed, and hides what may be tasks.
    pub hiding_block: Option<Unclosed>,
}

impl TaskList {
    /// Reads the tasks of `source`, which `markdown` was parsed from.
    pub fn parse(source: &Arc<Source>, markdown: &Markdown, numbering: TaskNumbering) -> Self {
        let (mut tasks, mut unread) = parse::tasks(markdown, numbering);
        let text = source.text();
        drop_recapped_tasks(&mut tasks, text);
        let line_of = |task: &UnreadTask| source.line_of(task.line.start);
        let mut hiding_block = markdown.unclosed();
        hiding_block.take_if(|block| !unread.iter().any(|task| task.is_hidden && line_of(task) > block.line()));
        if !unread.is_empty() {
            unread::drop_known(&mut unread, tasks.iter().map(|task| &text[task.id.clone()]), text);
        }
        if hiding_block.is_none() && !has_many_hidden(&unread) {
            unread.retain(|task| !task.is_fenced);
        }
        Self {
            source: Arc::clone(source),
            numbering,
            tasks,
            unread,
            has_conflict: markdown.conflict_line().is_some(),
            hiding_block,
        }
    }

    /// Whether damage hides so many tasks that they are no examples.
    pub fn has_hidden_tasks(&self) -> bool {
        has_many_hidden(&self.unread)
    }

    /// Whether a ticked task is followed by a subtask of its own.
    pub fn ticks_a_parent(&self) -> bool {
        self.tasks.windows(2).any(|pair| {
            let after_parent_id = self.id(&pair[1]).strip_prefix(self.id(&pair[0]));
            pair[0].is_done() && after_parent_id.is_some_and(|rest| rest.starts_with('.'))
        })
    }

    pub fn id(&self, task: &SpecTask) -> &str {
        &self.source.text()[task.id.clone()]
    }

    pub fn text(&self, task: &SpecTask) -> &str {
        &self.source.text()[task.text.clone()]
    }

    /// Returns the text of the task's line, and the lines onto which it is wrapped.
    pub fn sentence_lines(&self, task: &SpecTask) -> impl Iterator<Item = &str> {
        std::iter::once(self.text(task)).chain(self.body(task).take(task.wrapped_lines))
    }

    /// Returns the task's text as it was before it was wrapped.
    pub fn sentence(&self, task: &SpecTask) -> Cow<'_, str> {
        if !task.is_wrapped() {
            return Cow::Borrowed(self.text(task));
        }
        let lines: Vec<&str> = self.sentence_lines(task).collect();
        Cow::Owned(lines.join(" "))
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
        task.is_struck || self.status_waivers(task).next().is_some() || Waiver::of(&self.sentence(task)).is_some()
    }

    /// Returns whether a ticked task was given up, and not done.
    pub fn is_dropped(&self, task: &SpecTask) -> bool {
        let has_dropped_status = self.status_waivers(task).any(|waiver| waiver == Waiver::Dropped);
        task.is_struck || has_dropped_status || says_dropped_despite_tick(&self.sentence(task))
    }

    /// Reads the waivers in the `Status` lines of the task's body.
    fn status_waivers(&self, task: &SpecTask) -> impl Iterator<Item = Waiver> {
        let labelled_lines = self.body(task).filter_map(Labelled::parse);
        let statuses = labelled_lines.filter(|labelled| labelled.is("status"));
        statuses.filter_map(|status| Waiver::of(status.value))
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

fn has_many_hidden(unread: &[UnreadTask]) -> bool {
    unread.iter().filter(|task| task.is_hidden).count() >= FEWEST_HIDDEN
}
