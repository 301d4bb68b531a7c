//! Reads a change's tasks.md. As in OpenSpec itself, each checkbox is a task, with or without an id.

use std::ops::Range;

use crate::disk::Source;
use crate::text::item::{Item, indentation};
use crate::text::labels::Labelled;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::waiver::{Waiver, says_dropped_despite_tick};
use crate::text::words::{before, starts_with_digit, starts_with_word};
use crate::work::WorkState;

/// One checkbox of tasks.md. Its ranges point into that file's text.
pub struct ChangeTask {
    pub line: usize,
    /// The id is a number such as `1.2`, or is empty.
    pub id: Range<usize>,
    /// This is what follows the id on its line.
    pub text: Range<usize>,
    /// These are the indented lines below it, up to the next task.
    pub body: Vec<Range<usize>>,
    /// This is what its box alone says.
    pub box_state: WorkState,
    is_struck: bool,
}

pub fn parse(markdown: &Markdown) -> Vec<ChangeTask> {
    let mut tasks: Vec<ChangeTask> = Vec::new();
    let mut is_below_task = false;
    for line in markdown.prose().filter(|line| line.block != Block::Blank) {
        if let Some(task) = ChangeTask::parse(line) {
            tasks.push(task);
            is_below_task = true;
        } else if indentation(line.text) == 0 {
            is_below_task = false;
        } else if is_below_task && let Some(task) = tasks.last_mut() {
            task.body.push(line.range_of(line.text.trim()));
        }
    }
    tasks
}

impl ChangeTask {
    fn parse(line: Line) -> Option<Self> {
        let item = Item::parse(line)?;
        let box_state = match item.mark?.trim() {
            "" => WorkState::Todo,
            "x" | "X" => WorkState::Done,
            _ => WorkState::Active,
        };
        let from_id = item.text.trim_start_matches(['*', '~', '_']);
        let (id, text) = split_id(from_id).unwrap_or((&item.text[..0], item.text));
        Some(Self {
            line: line.number,
            id: line.range_of(id),
            text: line.range_of(text),
            body: Vec::new(),
            box_state,
            is_struck: before(item.text, from_id).contains("~~"),
        })
    }

    /// Reads whether its line, or a `Status` line below it, says that nobody expects it to be done.
    pub fn waiver(&self, source: &Source) -> Option<Waiver> {
        if self.is_struck {
            return Some(Waiver::Dropped);
        }
        let text = source.text();
        for line in &self.body {
            if let Some(labelled) = Labelled::parse(&text[line.clone()])
                && labelled.is("status")
                && let Some(waiver) = Waiver::of(labelled.value)
            {
                return Some(waiver);
            }
        }
        let words = &text[self.text.clone()];
        match Waiver::of(words) {
            Some(Waiver::Dropped) if self.box_state == WorkState::Done && !says_dropped_despite_tick(words) => None,
            waiver => waiver,
        }
    }
}

/// Splits `1.2 Text`, `1.2a Text` or `3. Text`. A number without a dot is the start of a sentence.
fn split_id(text: &str) -> Option<(&str, &str)> {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
    let after_letter = after_number.strip_prefix(|c: char| c.is_ascii_lowercase());
    let rest = after_letter.unwrap_or(after_number);
    let id = before(text, rest);
    if !starts_with_digit(id) || !id.contains('.') || starts_with_word(rest) {
        return None;
    }
    let words = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | ':' | '：'));
    Some((id.trim_end_matches('.'), words))
}
