//! The boxes in a story's `## Tasks` sections.

use crate::disk::Source;
use crate::text::item::Item;
use crate::text::markdown::Markdown;
use crate::text::words::{skip_symbols, strip_prefix};

/// False for a story that has no task.
pub fn are_all_ticked(source: &Source) -> bool {
    let through_tasks = source.prefix(end_of_tasks(source));
    let mut markdown = Markdown::parse(&through_tasks);
    if markdown.unclosed().is_some() {
        // What looked like the next heading is inside a fence or a comment.
        markdown = Markdown::parse(source);
    }
    let (mut is_in_tasks, mut has_task) = (false, false);
    for line in markdown.prose() {
        if let Some((level, heading)) = line.heading().filter(|(level, _)| *level <= 2) {
            is_in_tasks = level == 2 && is_tasks(heading);
        } else if is_in_tasks {
            let item = Item::parse(line);
            // An empty box in a heading, a quote or a table is work that is left, too.
            if line.text.contains("[ ]") || item.is_some_and(|item| item.is_unticked()) {
                return false;
            }
            has_task |= item.is_some_and(|item| item.is_ticked());
        }
    }
    has_task && markdown.unclosed().is_none()
}

/// Most of a story is the notes after its tasks, which need no parsing.
fn end_of_tasks(source: &Source) -> usize {
    let mut end = None;
    for line in source.lines() {
        match line.text.trim_start().strip_prefix("## ") {
            Some(heading) if is_tasks(heading) => end = None,
            Some(_) => end = end.or(Some(line.start)),
            None => {}
        }
    }
    end.unwrap_or(source.text().len())
}

fn is_tasks(heading: &str) -> bool {
    strip_prefix(skip_symbols(heading), "tasks").is_some()
}
