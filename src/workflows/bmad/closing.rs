//! Reads the whole of a story's file, to tell whether nothing but a status stands between it and done.

use std::collections::HashSet;

use super::status::{is_known, is_plain, is_review_or_finished};
use super::story::StoryStatus;
use crate::disk::Source;
use crate::repair::Grade;
use crate::text::item::{Item, indentation};
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::table::tables;
use crate::text::unfinished::{
    NOTE_LABELS, STATUS_LABELS, asks_to_keep_open, has_open_box, heads_work_left, is_finished, stated_statuses,
    tells_of_work_left, without_product_states,
};
use crate::text::waiver::says_blocked;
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
enum SectionPurpose {
    /// This is the frontmatter, the title and what follows it.
    Head,
    Status,
    /// It was written before the work, and says what to build.
    Brief,
    Tasks,
    Review,
    Notes,
}

/// Returns the grade of the repairs that may call the story finished, if any may. A likely one reads past the words for
/// open work in the story's brief, and past the names of the product's own states.
pub fn finished_grade(source: &Source, statuses: &[StoryStatus]) -> Option<Grade> {
    if statuses.is_empty()
        || !statuses
            .iter()
            .all(|status| is_plain(&status.text) && ends_its_line(source, status))
    {
        return None;
    }
    let markdown = Markdown::parse(source);
    let mut grades = [Grade::Sure, Grade::Likely].into_iter();
    grades.find(|grade| markdown.unclosed().is_none() && has_nothing_left(source, &markdown, statuses, *grade))
}

/// Whether the story nowhere tells of work that is left, besides its own `statuses`. If one of those is open, it
/// needs a ticked task too.
fn has_nothing_left(source: &Source, markdown: &Markdown, statuses: &[StoryStatus], grade: Grade) -> bool {
    let open_tables = tables_with_open_cell(markdown);
    let line_of = |status: &StoryStatus| source.line_of(status.span.start);
    let status_lines: Vec<usize> = statuses.iter().map(line_of).collect();
    let mut lines: Vec<Line> = markdown.lines().collect();
    lines.retain(|line| !matches!(line.block, Block::Blank | Block::Rule | Block::Code));

    let mut has_task = false;
    for section in lines.chunk_by(|_, next| next.block != Block::Heading(2)) {
        let purpose = section_purpose(&section[0]);
        let mut others = section.to_vec();
        others.retain(|line| !status_lines.contains(&line.number) && !is_bare_label_above(line, &status_lines, &lines));
        if grade == Grade::Likely && purpose == SectionPurpose::Brief {
            others.retain(|line| may_be_later_remark(source, line));
        }
        let has_open_cell = others.iter().any(|line| open_tables.contains(&line.number));
        if has_open_cell || !is_section_finished(source, purpose, &others, grade) {
            return false;
        }
        has_task |= purpose == SectionPurpose::Tasks && section.iter().any(is_ticked);
    }
    has_task || !statuses.iter().any(StoryStatus::is_open)
}

/// Whether a line of the brief may have been added once the work had begun.
fn may_be_later_remark(source: &Source, line: &Line) -> bool {
    let with_comments = source.line_text(line.number);
    let start = skip_symbols(line.text);
    let heads_remark = line
        .heading()
        .is_some_and(|(_, title)| heads_work_left(skip_symbols(title)) || names_review(title));
    let states_status = strip_any(start, STATUS_LABELS).is_some() || strip_any(start, &["blocked"]).is_some();
    heads_remark
        || (states_status && !is_row(line))
        || has_open_box(line.text)
        || asks_to_keep_open(with_comments)
        || says(line.text, SENT_BACK)
}

/// Whether no remark follows the status. The template's comment, `# draft | in-review | done`, is no remark.
fn ends_its_line(source: &Source, status: &StoryStatus) -> bool {
    let rest = source.text()[status.span.end..].lines().next().unwrap_or_default();
    let is_legend = rest.contains('#') && rest.contains('|') && rest.split('|').all(is_known);
    is_legend || (skip_symbols(rest).is_empty() && !tells_of_work_left(rest))
}

/// Whether the line is the `## Status` whose value is on one of `status_lines`.
fn is_bare_label_above(line: &Line, status_lines: &[usize], lines: &[Line]) -> bool {
    if !is_label(line.text, STATUS_LABELS) {
        return false;
    }
    let below = &lines[lines.partition_point(|other| other.number <= line.number)..];
    let next = below.iter().find(|next| next.is_prose());
    next.is_some_and(|next| status_lines.contains(&next.number))
}

fn section_purpose(first: &Line) -> SectionPurpose {
    let Some((2, heading)) = first.heading() else {
        return SectionPurpose::Head;
    };
    let heading = skip_symbols(heading);
    if strip_prefix(heading, "tasks").is_some() {
        SectionPurpose::Tasks
    } else if strip_prefix(heading, "status").is_some() {
        SectionPurpose::Status
    } else if names_review(heading) {
        SectionPurpose::Review
    } else if strip_any(heading, &["acceptance criteria", "dev notes"]).is_some()
        || heading.eq_ignore_ascii_case("story")
    {
        SectionPurpose::Brief
    } else {
        SectionPurpose::Notes
    }
}

/// `Suggested Review Order` is a guide that the builder writes for the reviewer.
fn names_review(heading: &str) -> bool {
    says(heading, &["review", "qa"]) && !says(heading, &["review order"])
}

/// Whether nothing in a `##` section keeps the story open. `lines` lacks the story's own status.
fn is_section_finished(source: &Source, purpose: SectionPurpose, lines: &[Line], grade: Grade) -> bool {
    let mut headings = lines.iter().filter_map(Line::heading);
    let has_review = headings.any(|(_, heading)| names_review(heading));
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
        let is_rejection = has_review && strip_any(skip_symbols(line.text), &["rejected"]).is_some();
        if is_rejection || keeps_story_open(source, purpose, line, grade) {
            return false;
        }
    }
    let mut text = lines.iter().filter(|line| line.is_prose() && line.heading().is_none());
    match purpose {
        SectionPurpose::Head | SectionPurpose::Brief | SectionPurpose::Notes => true,
        SectionPurpose::Status => text.all(|line| is_row(line) || !stated_statuses(line.text, labels).is_empty()),
        SectionPurpose::Tasks => !has_note(lines),
        // A review that neither approves nor ticks its findings off may say anything.
        SectionPurpose::Review => {
            text.next().is_none() || lines.iter().any(is_ticked) || statuses.iter().any(|status| is_finished(status))
        }
    }
}

/// Whether one line has an open box, or says that the story is blocked, sent back or unfinished.
fn keeps_story_open(source: &Source, purpose: SectionPurpose, line: &Line, grade: Grade) -> bool {
    if has_open_box(line.text) || says_blocked(line.text) || says(line.text, SENT_BACK) {
        return true;
    }
    let is_task_note = purpose == SectionPurpose::Tasks && !stated_statuses(line.text, NOTE_LABELS).is_empty();
    if is_task_note || line.heading().is_some_and(|(_, title)| heads_work_left(title)) {
        return true;
    }
    // A comment may hold a remark too.
    let with_comments = source.line_text(line.number);
    let is_in_notes = matches!(
        purpose,
        SectionPurpose::Brief | SectionPurpose::Review | SectionPurpose::Notes
    );
    let speaks_of_story = !is_in_notes || line.heading().is_some() || is_ticked(line);
    let tells_of_work = || match grade {
        Grade::Sure => tells_of_work_left(with_comments),
        Grade::Likely => tells_of_work_left(&without_product_states(with_comments)),
    };
    asks_to_keep_open(with_comments) || (speaks_of_story && tells_of_work())
}

/// Some sections tell how the work went, and some list only what is still to do.
fn tells_of_work_left_under(heading: &str, line: &Line) -> bool {
    if strip_any(heading, &["blockers", "action items", "open issues"]).is_some() {
        let is_empty = strip_any(skip_symbols(line.text), &["none", "no", "n/a"]).is_some();
        return !is_empty && Item::parse(*line).is_some() && !is_ticked(line);
    }
    strip_any(heading, &["completion notes"]).is_some() && tells_of_work_left(line.text)
}

/// Returns the value of each of `labels` in the lines. A label that stands alone has its value on the next line.
fn statuses_in(lines: &[Line], labels: &[&str]) -> Vec<String> {
    let mut statuses = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !is_label(line.text, labels) {
            statuses.extend(stated_statuses(line.text, labels));
        } else if let Some(next) = lines[index + 1..].iter().find(|next| next.is_prose())
            && next.heading().is_none()
            && !is_row(next)
            && stated_statuses(next.text, labels).is_empty()
        {
            statuses.push(next.text.to_owned());
        }
    }
    statuses
}

/// Whether the text is one of the labels, perhaps after one more word: `### Review outcome`.
fn is_label(text: &str, labels: &[&str]) -> bool {
    let is_only_label = |tail| strip_any(tail, labels).is_some_and(|rest| skip_symbols(rest).is_empty());
    !text.contains('|') && tails(text).take(2).any(is_only_label)
}

/// Returns the first line of each table that states an open status, in a column or a row that is named for statuses.
fn tables_with_open_cell(markdown: &Markdown) -> HashSet<usize> {
    let mut lines = HashSet::new();
    for table in tables(markdown) {
        let status_column = table.header.cells.iter().position(|cell| is_label(cell, STATUS_LABELS));
        for row in &table.rows {
            let is_status_row = is_label(row.cell(0), STATUS_LABELS);
            let column = if is_status_row { Some(1) } else { status_column };
            if column.is_some_and(|column| !is_review_or_finished(row.cell(column))) {
                lines.insert(table.header.line.number);
            }
        }
    }
    lines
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

/// The statuses in tables are read by [`tables_with_open_cell`].
fn is_row(line: &Line) -> bool {
    line.text.starts_with('|')
}
