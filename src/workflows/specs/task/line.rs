//! The line that starts a task.

use std::ops::Range;

use super::Checkbox;
use crate::text::item::Item;
use crate::text::words;
use crate::workflows::specs::task_id::Numbering;

/// What the line says by itself, wherever it stands in the file.
pub struct TaskLine<'a> {
    pub checkbox: Checkbox,
    pub checkbox_span: Range<usize>,
    pub id: &'a str,
    /// What follows the id.
    pub text: &'a str,
    pub is_starred: bool,
    pub is_struck: bool,
}

impl<'a> TaskLine<'a> {
    pub fn parse(item: Item<'a>, numbering: Numbering) -> Option<Self> {
        if item.is_numbered() {
            return None;
        }
        let checkbox = match item.mark?.trim() {
            "" => Checkbox::Empty,
            "x" | "X" => Checkbox::Ticked,
            "-" | "~" => Checkbox::Started,
            // As a subtask, it must not be overlooked when its parent is judged.
            _ if numbering == Numbering::Kiro => Checkbox::Other,
            _ => return None,
        };
        let from_id = item
            .text
            .trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '\\' | '~' | '_'));
        let (id, rest) = numbering.split(from_id)?;
        let lead = words::before(item.text, from_id);
        let text = rest.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '.' | ':' | '：'));
        // Stars come in pairs when they make the id bold.
        let stars = lead.matches('*').count();
        Some(Self {
            checkbox,
            checkbox_span: item.checkbox_span()?,
            id,
            text,
            is_starred: stars % 2 == 1 || (stars == 0 && rest.starts_with("* ")),
            is_struck: lead.contains("~~") || text.starts_with("~~"),
        })
    }
}
