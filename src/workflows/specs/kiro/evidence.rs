//! Reads everything that a parent's tick would vouch for: its own line, its subtasks, and the lines below each.

use super::reference;
use crate::text::item::indentation;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::unfinished::{
    NOTE_LABELS, STATUS_LABELS, has_open_box, has_remark, hints_at_open_work, is_finished, stated_statuses,
    tells_of_work_left, without_product_states,
};
use crate::text::words::{strip_any, strip_phrase};
use crate::workflows::specs::task::{SpecTask, TaskCheckbox, TaskOutline};

/// Each of these sets the end of a title off from the rest.
const TITLE_SEPARATORS: &[&str] = &[" - ", " – ", " — ", ": ", " ("];

/// What the lines of a task and its subtasks show about its work. The worst line decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CompletionEvidence {
    Finished,
    /// The parent has Kiro's own mark for work in progress, or a title has a part that seems only to describe.
    SeemsFinished,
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
        if tells_of_work_left(&self.outline.list.sentence(parent)) {
            return CompletionEvidence::WorkLeft;
        }
        let mut evidence = self.read_task(parent, parent);
        if parent.checkbox != TaskCheckbox::Empty {
            evidence = evidence.max(CompletionEvidence::SeemsFinished);
        }
        // What looks like the rest of a wrapped title may as well be a note.
        if parent.is_wrapped() {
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
        let mut title = without_harmless_marks(&list.sentence(task));
        if task.is_done() {
            // A dash after a file's name starts what was done to it: "Edit `api.ts` - fix the routes".
            title = title.replacen("` - ", "` ", 1);
        }
        evidence = evidence.max(read_title(&title, task.is_done()));
        let checkbox = &list.source.text()[task.checkbox_span.clone()];
        let has_own_mark = !checkbox.is_ascii() || checkbox.contains('~');
        let is_remarked = task.is_struck || has_own_mark || self.has_comment(task_line);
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
            _ if may_mean_work_left(line.text) => {
                if is_description && !may_mean_work_left(&without_product_states(line.text)) && !has_open_box(line.text)
                {
                    CompletionEvidence::SeemsFinished
                } else {
                    CompletionEvidence::Unclear
                }
            }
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

/// A quarter of real titles have a dash, a colon or brackets. A tick vouches for what they set off, unless it hints at
/// open work.
fn read_title(title: &str, is_ticked: bool) -> CompletionEvidence {
    if !has_remark(title) {
        CompletionEvidence::Finished
    } else if !hints_at_open_work(title) && (is_ticked || has_only_subtitles(title)) {
        CompletionEvidence::SeemsFinished
    } else {
        CompletionEvidence::Unclear
    }
}

/// Whether all that a title sets off is a heading or a list, as in `Maps — Route layer (points, lines)`. An aside such
/// as `(ask Ana)` is neither.
fn has_only_subtitles(title: &str) -> bool {
    let title = title.replace(" - ", "—");
    let parts: Vec<&str> = title.split(['—', '–', ':', '：', '(', '（']).map(str::trim).collect();
    !parts.iter().skip(1).any(|part| is_aside(part)) && !has_remark(&parts.join(" "))
}

/// In a script without capitals, a heading may start with a name from the code.
fn is_aside(part: &str) -> bool {
    let is_caseless = |c: char| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase();
    let is_list = part.contains(',') || matches!(Vec::from_iter(part.split(' '))[..], [_, "and" | "&" | "+", _]);
    part.starts_with(char::is_lowercase) && !is_list && !part.contains(is_caseless)
}

/// An open box is only a hint here, because at the margin it may as well start another list.
fn may_mean_work_left(line: &str) -> bool {
    let statuses = stated_statuses(line, STATUS_LABELS);
    let has_open_status = statuses.iter().any(|status| !is_finished(status));
    let is_note = !stated_statuses(line, NOTE_LABELS).is_empty();
    has_open_box(line) || has_open_status || is_note || tells_of_work_left(line)
}

/// Takes the punctuation out of a title where what it sets off can be no remark: the usual words of a checkpoint, or
/// names from the code, as in `Draw the route (RouteLayer, route.ts)`. The words stay, and are judged as any others.
fn without_harmless_marks(title: &str) -> String {
    for separator in TITLE_SEPARATORS {
        let Some((start, end)) = title.rsplit_once(separator) else {
            continue;
        };
        let label = strip_phrase(start, "final").map_or(start, str::trim_start);
        if label.eq_ignore_ascii_case("checkpoint") && strip_any(end, &["ensure", "verify", "make sure"]).is_some() {
            return end.to_owned();
        }
        if end.split_whitespace().all(is_name_in_code) {
            return format!("{start} {}", words_of_names(end));
        }
    }
    title.to_owned()
}

/// Whether a word is written as `RouteLayer`, `route_layer` or `route.ts` is.
fn is_name_in_code(word: &str) -> bool {
    let name = word.trim_matches(['`', ',', '(', ')']);
    let is_joint = |pair: &[u8]| match *pair {
        [b'.' | b'_', next] => next.is_ascii_lowercase(),
        [previous, next] => previous.is_ascii_lowercase() && next.is_ascii_uppercase(),
        _ => false,
    };
    let has_only_name_characters = name.chars().all(|c| c.is_ascii_alphanumeric() || "._/-".contains(c));
    has_only_name_characters && name.starts_with(char::is_alphabetic) && name.as_bytes().windows(2).any(is_joint)
}

/// Spells names out, so that `NeedsRework` is still seen for what it says.
fn words_of_names(names: &str) -> String {
    let mut words = String::new();
    for c in names.chars() {
        if c.is_uppercase() && words.ends_with(char::is_lowercase) {
            words.push(' ');
        }
        words.push(if c.is_alphanumeric() { c } else { ' ' });
    }
    words
}
