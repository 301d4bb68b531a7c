//! Reads the whole of a story's file, to tell whether nothing but its "review" stands between it and done.

use super::status::{is_known, is_plain_done, is_plain_review, is_review_or_finished};
use super::story::Status;
use crate::disk::Source;
use crate::text::item::{Item, indentation};
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::table::tables;
use crate::text::unfinished::{
    NOTE_LABELS, STATUS_LABELS, asks_to_keep_open, has_open_box, heads_work_left, is_finished, stated_statuses,
    tells_of_work_left,
};
use crate::text::vocabulary::says_blocked;
use crate::text::words::{says, skip_symbols, strip_any, strip_prefix, tails};

/// In a review these state its outcome too. Elsewhere they are about the design or the tests.
const REVIEW_LABELS: &[&str] = &[
    "status",
    "outcome",
    "verdict",
    "result",
    "decision",
    "recommendation",
    "gate",
];
const SENT_BACK: &[&str] = &["changes requested", "reopened"];

/// What a `##` section of a story is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StoryPart {
    /// The frontmatter, the title and what follows it.
    Head,
    Status,
    Tasks,
    Review,
    Notes,
}

/// `statuses` are the story's own, which a repair may replace.
pub fn only_awaits_review(source: &Source, statuses: &[Status]) -> bool {
    let is_plain = |status: &Status| is_plain_review(&status.text) || is_plain_done(&status.text);
    if !statuses.iter().any(Status::is_open) || !statuses.iter().all(is_plain) {
        return false;
    }
    if !statuses.iter().all(|status| ends_its_line(source, status)) {
        return false;
    }
    let markdown = Markdown::parse(source);
    if markdown.unclosed().is_some() || has_open_cell(&markdown) {
        return false;
    }
    let own_lines: Vec<usize> = statuses
        .iter()
        .map(|status| source.line_of(status.span.start))
        .collect();
    let mut lines: Vec<Line> = markdown.lines().collect();
    lines.retain(|line| !matches!(line.block, Block::Blank | Block::Rule | Block::Code));

    let mut has_task = false;
    for section in lines.chunk_by(|_, next| next.block != Block::Heading(2)) {
        let part = part_of(&section[0]);
        let mut others = section.to_vec();
        others.retain(|line| !own_lines.contains(&line.number) && !is_bare_label_above(line, &own_lines, &lines));
        if !is_section_finished(source, part, &others) {
            return false;
        }
        has_task |= part == StoryPart::Tasks && section.iter().any(is_ticked);
    }
    has_task
}

/// BMAD's template lists the statuses in a comment, which is no remark: `# draft | in-review | done`.
fn ends_its_line(source: &Source, status: &Status) -> bool {
    let rest = source.text()[status.span.end..].lines().next().unwrap_or_default();
    let is_legend = rest.contains('#') && rest.contains('|') && rest.split('|').all(is_known);
    is_legend || (skip_symbols(rest).is_empty() && !tells_of_work_left(rest))
}

/// Whether the line is the `## Status` whose value is on one of `own_lines`.
fn is_bare_label_above(line: &Line, own_lines: &[usize], lines: &[Line]) -> bool {
    let below = &lines[lines.partition_point(|other| other.number <= line.number)..];
    is_label(line.text, STATUS_LABELS)
        && below
            .iter()
            .find(|next| next.is_prose())
            .is_some_and(|next| own_lines.contains(&next.number))
}

fn part_of(first: &Line) -> StoryPart {
    let Some((2, heading)) = first.heading() else {
        return StoryPart::Head;
    };
    let heading = skip_symbols(heading);
    if strip_prefix(heading, "tasks").is_some() {
        StoryPart::Tasks
    } else if strip_prefix(heading, "status").is_some() {
        StoryPart::Status
    } else if names_review(heading) {
        StoryPart::Review
    } else {
        StoryPart::Notes
    }
}

/// `Suggested Review Order` is a guide that the builder writes for the reviewer.
fn names_review(heading: &str) -> bool {
    says(heading, &["review", "qa"]) && !says(heading, &["review order"])
}

fn is_section_finished(source: &Source, part: StoryPart, lines: &[Line]) -> bool {
    let has_review = lines
        .iter()
        .filter_map(Line::heading)
        .any(|(_, heading)| names_review(heading));
    let labels = if has_review { REVIEW_LABELS } else { STATUS_LABELS };
    let statuses = statuses_in(lines, labels);
    if !statuses.iter().all(|status| is_review_or_finished(status)) {
        return false;
    }
    let mut heading = "";
    for line in lines {
        if let Some((_, title)) = line.heading() {
            heading = skip_symbols(title);
        } else if line.is_prose() && tells_of_work_left_under(heading, line) {
            return false;
        }
        // A comment may hold a remark too.
        let written = source.line(line.number).map_or(line.text, |written| written.text);
        let speaks_of_story =
            matches!(part, StoryPart::Head | StoryPart::Tasks) || line.heading().is_some() || is_ticked(line);
        let is_sent_back = says_blocked(line.text) || says(line.text, SENT_BACK);
        let is_rejected = has_review && strip_any(skip_symbols(line.text), &["rejected"]).is_some();
        let is_task_note = part == StoryPart::Tasks && !stated_statuses(line.text, NOTE_LABELS).is_empty();
        let heads_rest = line.heading().is_some_and(|(_, title)| heads_work_left(title));
        if is_rejected || is_task_note || heads_rest || asks_to_keep_open(written) {
            return false;
        }
        if has_open_box(line.text) || is_sent_back || (speaks_of_story && tells_of_work_left(written)) {
            return false;
        }
    }
    let mut text = lines.iter().filter(|line| line.is_prose() && line.heading().is_none());
    match part {
        StoryPart::Head | StoryPart::Notes => true,
        StoryPart::Status => text.all(|line| !stated_statuses(line.text, labels).is_empty()),
        StoryPart::Tasks => !has_note(lines),
        // A review that neither approves nor ticks its findings off may say anything.
        StoryPart::Review => {
            text.next().is_none() || lines.iter().any(is_ticked) || statuses.iter().any(|status| is_finished(status))
        }
    }
}

/// Some sections tell how the work went, and some list only what is still to do.
fn tells_of_work_left_under(heading: &str, line: &Line) -> bool {
    if strip_any(heading, &["blockers", "action items", "open issues"]).is_some() {
        let is_empty = strip_any(skip_symbols(line.text), &["none", "no", "n/a"]).is_some();
        return !is_empty && Item::parse(*line).is_some() && !is_ticked(line);
    }
    strip_any(heading, &["completion notes"]).is_some() && tells_of_work_left(line.text)
}

/// A label that stands alone has its value on the next line.
fn statuses_in(lines: &[Line], labels: &[&str]) -> Vec<String> {
    let mut statuses = Vec::new();
    for (place, line) in lines.iter().enumerate() {
        if !is_label(line.text, labels) {
            statuses.extend(stated_statuses(line.text, labels));
        } else if let Some(next) = lines[place + 1..].iter().find(|next| next.is_prose())
            && next.heading().is_none()
            && stated_statuses(next.text, labels).is_empty()
        {
            statuses.push(next.text.to_owned());
        }
    }
    statuses
}

/// Whether the text is one of the labels, perhaps after one more word: `### Review outcome`.
fn is_label(text: &str, labels: &[&str]) -> bool {
    !text.contains('|')
        && tails(text)
            .take(2)
            .any(|tail| strip_any(tail, labels).is_some_and(|rest| skip_symbols(rest).is_empty()))
}

/// A table states a status in a column of that name, or in a row of that name.
fn has_open_cell(markdown: &Markdown) -> bool {
    for table in tables(markdown) {
        let column = table.header.cells.iter().position(|cell| is_label(cell, STATUS_LABELS));
        for row in &table.rows {
            let value = if is_label(row.cell(0), STATUS_LABELS) {
                Some(1)
            } else {
                column
            };
            if value.is_some_and(|value| !is_review_or_finished(row.cell(value))) {
                return true;
            }
        }
    }
    false
}

/// Whether a line among the tasks is neither a task, nor indented below one, nor the name of a group.
fn has_note(lines: &[Line]) -> bool {
    let mut task_indent = None;
    for line in lines.iter().filter(|line| line.is_prose() && line.heading().is_none()) {
        let indent = indentation(line.text);
        let text = line.text.trim().trim_end_matches(':');
        let names_group = text.starts_with("**") && text.ends_with("**");
        if is_ticked(line) {
            task_indent = Some(indent);
        } else if !names_group && task_indent.is_none_or(|task_indent| indent <= task_indent) {
            return true;
        }
    }
    false
}

fn is_ticked(line: &Line) -> bool {
    Item::parse(*line).is_some_and(|item| item.is_ticked())
}
