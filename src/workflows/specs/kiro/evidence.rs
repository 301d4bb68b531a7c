//! Reads everything that a parent's tick would vouch for: its own line, its subtasks, and the lines below each.

use super::reference;
use crate::text::item::indentation;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::unfinished::{
    NOTE_LABELS, STATUS_LABELS, has_open_box, has_remark, is_finished, stated_statuses, tells_of_work_left,
};
use crate::workflows::specs::task::{SpecTask, TaskCheckbox, TaskOutline};

/// What the lines of a task and its subtasks show about its work. The worst line decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CompletionEvidence {
    Finished,
    /// Something there is not understood, so only a person can tell.
    Unclear,
    WorkLeft,
}

/// A task list, with the lines of its file.
pub struct CompletionReader<'a> {
    outline: &'a TaskOutline<'a>,
    lines: Vec<Line<'a>>,
}

impl<'a> CompletionReader<'a> {
    pub fn new(outline: &'a TaskOutline<'a>, markdown: &'a Markdown) -> Self {
        let lines = markdown.lines().collect();
        Self { outline, lines }
    }

    /// Returns the worst that `parent` or any task below it shows.
    pub fn read(&self, parent: &SpecTask) -> CompletionEvidence {
        if tells_of_work_left(self.outline.list.text(parent)) {
            return CompletionEvidence::WorkLeft;
        }
        let mut evidence = self.read_task(parent, parent);
        if parent.checkbox != TaskCheckbox::Empty {
            evidence = evidence.max(CompletionEvidence::Unclear);
        }
        for subtask in self.outline.descendants(parent) {
            if !subtask.is_done() {
                return CompletionEvidence::WorkLeft;
            }
            evidence = evidence.max(self.read_task(subtask, parent));
        }
        evidence
    }

    /// Reads from the line of `task` up to the next task.
    fn read_task(&self, task: &SpecTask, parent: &SpecTask) -> CompletionEvidence {
        let list = self.outline.list;
        let task_line = self.line_of(task);
        let next = list.after(task);
        let end = next.map_or(self.lines.len(), |next| self.line_of(next).number - 1);
        let below = &self.lines[task_line.number..end];
        let heading = below.iter().position(|line| line.heading().is_some());
        let (in_section, past_heading) = below.split_at(heading.unwrap_or(below.len()));

        let mut evidence = CompletionEvidence::Finished;
        for line in in_section {
            evidence = evidence.max(self.read_line(line, indentation(task_line.text)));
        }
        let mut title = list.text(task).to_owned();
        if task.is_done() {
            // A dash after a file's name starts what was done to it: "Edit `api.ts` - fix the routes".
            title = title.replacen("` - ", "` ", 1);
        }
        let is_remarked = task.is_struck || has_remark(&title) || self.has_comment(task_line);
        let has_later_box = past_heading
            .iter()
            .any(|line| line.is_prose() && has_open_box(line.text));
        let has_misnumbered = past_heading.is_empty() && next.is_some_and(|next| self.is_misnumbered(next, parent));
        if is_remarked || has_later_box || has_misnumbered {
            evidence = evidence.max(CompletionEvidence::Unclear);
        }
        evidence
    }

    /// A line that is indented below a subtask describes it. Any other is a note of its parent's.
    fn read_line(&self, line: &Line, task_indent: usize) -> CompletionEvidence {
        let indent = indentation(line.text);
        let is_description = indent > task_indent;
        if self.has_comment(line) {
            return CompletionEvidence::Unclear;
        }
        match line.block {
            Block::Blank | Block::Rule => CompletionEvidence::Finished,
            _ if line.text.trim().is_empty() => CompletionEvidence::Finished,
            Block::Code if is_description => CompletionEvidence::Finished,
            Block::Code => CompletionEvidence::Unclear,
            _ if indent > 0 && has_open_box(line.text) => CompletionEvidence::WorkLeft,
            _ if may_mean_work_left(line.text) => CompletionEvidence::Unclear,
            _ if is_description || reference::is_only_reference(line.text) => CompletionEvidence::Finished,
            _ => CompletionEvidence::Unclear,
        }
    }

    /// Returns whether a task is indented below the parent, though its number places it elsewhere.
    fn is_misnumbered(&self, task: &SpecTask, parent: &SpecTask) -> bool {
        let list = self.outline.list;
        let after_parent_id = list.id(task).strip_prefix(list.id(parent));
        let is_descendant = after_parent_id.is_some_and(|rest| rest.starts_with('.'));
        !is_descendant && indentation(self.line_of(task).text) > indentation(self.line_of(parent).text)
    }

    fn line_of(&self, task: &SpecTask) -> &Line<'a> {
        &self.lines[self.outline.list.source.line_of(task.checkbox_span.start) - 1]
    }

    /// The Markdown reader takes comments out, so a line that had one differs from what is written.
    fn has_comment(&self, line: &Line) -> bool {
        let written = self.outline.list.source.line(line.number);
        written.is_some_and(|written| written.text != line.text)
    }
}

/// An open box is only a hint here, because at the margin it may as well start another list.
fn may_mean_work_left(line: &str) -> bool {
    let statuses = stated_statuses(line, STATUS_LABELS);
    let has_open_status = statuses.iter().any(|status| !is_finished(status));
    let is_note = !stated_statuses(line, NOTE_LABELS).is_empty();
    has_open_box(line) || has_open_status || is_note || tells_of_work_left(line)
}
