//! Reads everything that a parent's tick would vouch for: its own line, its subtasks, and the lines below each.

use super::reference;
use crate::text::item::indentation;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::unfinished::{
    NOTE_LABELS, STATUS_LABELS, has_open_box, has_remark, is_finished, stated_statuses, tells_of_work_left,
};
use crate::workflows::specs::outline::Outline;
use crate::workflows::specs::task::{Checkbox, Task};

/// What the lines in a task's reach show. The worst line decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    Finished,
    /// Something there is not understood, so only a person can tell.
    Unclear,
    WorkLeft,
}

/// A task list, with the lines of its file.
pub struct TaskReach<'a> {
    outline: &'a Outline<'a>,
    lines: Vec<Line<'a>>,
}

impl<'a> TaskReach<'a> {
    pub fn new(outline: &'a Outline<'a>, markdown: &'a Markdown) -> Self {
        Self {
            outline,
            lines: markdown.lines().collect(),
        }
    }

    pub fn evidence(&self, parent: &Task) -> Evidence {
        if tells_of_work_left(self.outline.list.text(parent)) {
            return Evidence::WorkLeft;
        }
        let mut evidence = self.of_task(parent, parent);
        if parent.checkbox != Checkbox::Empty {
            evidence = evidence.max(Evidence::Unclear);
        }
        for subtask in self.outline.descendants(parent) {
            if !subtask.is_done() {
                return Evidence::WorkLeft;
            }
            evidence = evidence.max(self.of_task(subtask, parent));
        }
        evidence
    }

    /// Reads from the line of `task` up to the next task.
    fn of_task(&self, task: &Task, parent: &Task) -> Evidence {
        let list = self.outline.list;
        let own_line = self.line_of(task);
        let next = list.after(task);
        let end = next.map_or(self.lines.len(), |next| self.line_of(next).number - 1);
        let below = &self.lines[own_line.number..end];
        let heading = below
            .iter()
            .position(|line| line.heading().is_some())
            .unwrap_or(below.len());
        let (in_section, past_heading) = below.split_at(heading);

        let mut evidence = Evidence::Finished;
        for line in in_section {
            evidence = evidence.max(self.of_line(line, indentation(own_line.text)));
        }
        let mut title = list.text(task).to_owned();
        if task.is_done() {
            // A dash after a file's name starts what was done to it: "Edit `api.ts` - fix the routes".
            title = title.replacen("` - ", "` ", 1);
        }
        let is_remarked = task.is_struck || has_remark(&title) || self.has_comment(own_line);
        let has_later_box = past_heading
            .iter()
            .any(|line| line.is_prose() && has_open_box(line.text));
        let has_misnumbered = past_heading.is_empty() && next.is_some_and(|next| self.is_misnumbered(next, parent));
        if is_remarked || has_later_box || has_misnumbered {
            evidence = evidence.max(Evidence::Unclear);
        }
        evidence
    }

    /// A line that is indented below a subtask describes it. Any other is a note of its parent's.
    fn of_line(&self, line: &Line, task_indent: usize) -> Evidence {
        let indent = indentation(line.text);
        let is_description = indent > task_indent;
        if self.has_comment(line) {
            return Evidence::Unclear;
        }
        if matches!(line.block, Block::Blank | Block::Rule) || line.text.trim().is_empty() {
            return Evidence::Finished;
        }
        if line.block == Block::Code {
            return if is_description {
                Evidence::Finished
            } else {
                Evidence::Unclear
            };
        }
        if has_open_box(line.text) {
            // At the margin, a box may as well start another list.
            return if indent > 0 {
                Evidence::WorkLeft
            } else {
                Evidence::Unclear
            };
        }
        let has_open_status = stated_statuses(line.text, STATUS_LABELS)
            .iter()
            .any(|status| !is_finished(status));
        let is_note = !stated_statuses(line.text, NOTE_LABELS).is_empty();
        let is_understood = is_description || reference::is_only_reference(line.text);
        if has_open_status || is_note || tells_of_work_left(line.text) || !is_understood {
            return Evidence::Unclear;
        }
        Evidence::Finished
    }

    /// Whether a task is indented below the parent, though its number places it elsewhere.
    fn is_misnumbered(&self, task: &Task, parent: &Task) -> bool {
        let list = self.outline.list;
        let is_descendant = list
            .id(task)
            .strip_prefix(list.id(parent))
            .is_some_and(|rest| rest.starts_with('.'));
        !is_descendant && indentation(self.line_of(task).text) > indentation(self.line_of(parent).text)
    }

    fn line_of(&self, task: &Task) -> &Line<'a> {
        &self.lines[self.outline.list.source.line_of(task.checkbox_span.start) - 1]
    }

    fn has_comment(&self, line: &Line) -> bool {
        self.outline
            .list
            .source
            .line(line.number)
            .is_some_and(|written| written.text != line.text)
    }
}
