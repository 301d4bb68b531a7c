//! What a roadmap holds about a phase besides its description and its stage: open boxes, remarks and notes.

use std::collections::{HashMap, HashSet};

use super::roadmap_words::{
    WARNINGS, hints_at_trouble, is_description, is_plain_status, is_plain_title, is_routine_remark, is_tbd,
    set_off_parts, sets_off_open_stage, without_state_names,
};
use crate::repair::Grade;
use crate::text::item::{Item, indentation};
use crate::text::labels::{COLONS, Labelled};
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::remark::says_set_off;
use crate::text::table::Row;
use crate::text::unfinished::{
    has_open_box, has_unknown_mark, is_finished, tells_of_work_left, without_product_states,
};
use crate::text::vocabulary::has_reservation;
use crate::text::waiver::Waiver;
use crate::text::words;
use crate::workflows::planning::model::id::PlanNumber;
use crate::workflows::planning::model::phase::assembly::Phase;
use crate::workflows::planning::model::roadmap::{
    EntryForm, EntryLine, PhaseTitle, PlanItem, Roadmap, SignalKind, is_placeholder,
};
use crate::workflows::planning::model::status::PhaseProgress;

/// These labels and columns describe a phase. Any other may hold a note.
#[rustfmt::skip]
const DESCRIPTION_LABELS: &[&str] = &[
    "goal", "goals", "objective", "purpose", "description", "details", "name", "title", "focus", "scope", "milestone",
    "requirements", "reqs", "success criteria", "acceptance criteria", "criteria", "deliverables", "key deliverables",
    "delivers", "features", "tasks", "research", "gap closure", "canonical refs", "files", "key files", "phase",
    "cross-cutting constraints",
];
/// A label with one of these words gives the background of a phase, as `**Design refs**:` does.
#[rustfmt::skip]
const BACKGROUND_LABELS: &[&str] = &[
    "ref", "refs", "reference", "references", "design", "architecture", "approach", "context", "rationale", "pitfalls",
    "constraints", "decisions", "requirement", "stack", "source", "added", "why", "uses", "avoids", "addresses", "closure",
    "effort", "duration", "branch", "spec", "blocks", "parallel", "files", "agents", "risks",
];
/// The value of these labels is one line, so a list below them is not theirs.
const ONE_LINE_LABELS: &[&str] = &[
    "depends on",
    "dependencies",
    "plans",
    "plan list",
    "ui hint",
    "mode",
    "priority",
    "estimated",
    "estimate",
    "complexity",
    "wave",
];
/// A shorter line was not wrapped.
const SHORTEST_WRAPPED: usize = 60;

/// This maps the line that declares a phase to the lines about it that a repair of one grade does not understand.
#[derive(Clone, Debug)]
pub struct RoadmapNotes(HashMap<usize, Vec<usize>>);

impl RoadmapNotes {
    /// A likely repair also reads past technical detail in brackets.
    pub fn of(roadmap: &Roadmap, grade: Grade) -> Self {
        let markdown = Markdown::parse(&roadmap.source);
        let lines: Vec<Line> = markdown.lines().collect();
        let declarations: HashSet<usize> = roadmap.lines.iter().map(|entry| entry.line).collect();
        let plans = roadmap.lines.iter().flat_map(|entry| &entry.plans);
        let plan_lines: HashSet<usize> = plans.map(|plan| roadmap.source.line_of(plan.span.start)).collect();
        let reader = NoteReader {
            roadmap,
            plan_lines,
            grade,
        };
        let mut notes = HashMap::new();
        for entry in roadmap.lines.iter().filter(|entry| !entry.scope.is_history) {
            let Some((declaration, after)) = lines.get(entry.line - 1..).and_then(<[Line]>::split_first) else {
                continue;
            };
            let header = entry.table().and_then(|number| lines.get(number - 1));
            let mut unknown = Vec::new();
            if has_comment(roadmap, declaration) || has_remark(entry, declaration, header, grade) {
                unknown.push(entry.line);
            }
            let length = after
                .iter()
                .take_while(|line| is_below(entry, declaration, line, &declarations))
                .count();
            unknown.extend(notes_below(&reader, entry, &after[..length]));
            notes.insert(entry.line, unknown);
        }
        Self(notes)
    }

    /// Returns the number of the first line that leaves the phase in doubt. Any note may be why a box is empty, but once
    /// the phase is marked done everywhere, only a note that tells of open work counts.
    pub fn first_about(&self, roadmap: &Roadmap, phase: &Phase, grade: Grade) -> Option<usize> {
        let entry = phase.live_entry()?;
        let is_marked_done = phase.is_marked_done_everywhere();
        for &number in entry.lines.iter().filter_map(|line| self.0.get(&line.line)).flatten() {
            let text = roadmap.source.line(number)?.text;
            let is_rule = grade == Grade::Likely && words::strip_phrase(words::skip_symbols(text), "do not").is_some();
            let is_warning = says_set_off(text, WARNINGS) && !is_rule;
            if !is_marked_done || has_open_box(text) || tells_of_work_left(text) || is_warning {
                return Some(number);
            }
        }
        let on_disk: HashSet<PlanNumber> = phase.pairing.files().map(|file| file.number).collect();
        for plan in entry.plans() {
            let is_accounted_for = plan.is_ticked || plan.is_struck || on_disk.contains(&plan.number);
            let text = &roadmap.source.text()[plan.span.clone()];
            let has_remark = plan.has_remark(roadmap, grade) && (!is_marked_done || tells_of_work_left(text));
            if !plan.is_placeholder && (!is_accounted_for || has_remark) {
                return Some(roadmap.source.line_of(plan.span.start));
            }
        }
        None
    }
}

impl PlanItem {
    /// Tells whether its line has a mark of the writer's own, or any word that may mean open work.
    pub fn may_tell_of_trouble(&self, roadmap: &Roadmap) -> bool {
        let Some(item) = Item::parse_text(&roadmap.source.text()[self.span.clone()]) else {
            return true;
        };
        let text = item.text;
        let has_word = tells_of_work_left(text) || hints_at_trouble(text) || says_set_off(text, WARNINGS);
        has_word
            || has_custom_mark(&item)
            || has_unknown_mark(text)
            || sets_off_open_stage(text)
            || Waiver::of(text).is_some()
    }

    /// Tells whether its line has a mark of the writer's own, or says more than what the plan is.
    pub fn has_remark(&self, roadmap: &Roadmap, grade: Grade) -> bool {
        let Some(item) = Item::parse_text(&roadmap.source.text()[self.span.clone()]) else {
            return false;
        };
        if has_custom_mark(&item) {
            return true;
        }
        if self.is_ticked {
            return tells_of_work_left(item.text);
        }
        let description = item.text.split_once(' ').map_or("", |(_, after_name)| after_name);
        let description = match description.strip_prefix('(').and_then(|rest| rest.split_once(") ")) {
            Some((wave, rest)) if is_routine_remark(wave) => rest,
            _ => description,
        };
        !self.is_struck && (!is_description(description, grade) || sets_off_open_stage(description))
    }
}

fn has_comment(roadmap: &Roadmap, line: &Line) -> bool {
    line.block != Block::Code && roadmap.source.text()[line.range_of(line.text)].contains("<!--")
}

fn has_custom_mark(item: &Item) -> bool {
    item.is_unticked() && item.mark.is_some_and(|mark| !mark.trim().is_empty())
}

/// Tells whether the line that declares a phase says more than its name, its description and its stage.
fn has_remark(entry: &EntryLine, line: &Line, header: Option<&Line>, grade: Grade) -> bool {
    if let Some(header) = header {
        return entry.unread_status.is_some()
            || has_remark_in_row(entry, &Row::split(*line), &Row::split(*header), grade);
    }
    let text = match (line.heading(), Item::parse(*line)) {
        // The stage in a heading is its status, which the repair rewrites.
        (Some((_, text)), _) if !set_off_parts(text).any(is_tbd) => text,
        (_, Some(item)) if !has_custom_mark(&item) && !sets_off_open_stage(item.text) => item.text,
        _ => return true,
    };
    !PhaseTitle::parse(text).is_some_and(|title| is_plain_title(&title, grade))
}

fn has_remark_in_row(entry: &EntryLine, row: &Row, header: &Row, grade: Grade) -> bool {
    let is_plain_name = PhaseTitle::parse_cell(row.cell(0)).is_some_and(|title| is_plain_title(&title, grade));
    if !is_plain_name || sets_off_open_stage(row.cell(0)) {
        return true;
    }
    let status = entry.signals.iter().find(|signal| signal.kind == SignalKind::Cell);
    for (column, cell) in row.cells.iter().enumerate().skip(1) {
        let is_plain = if status.is_some_and(|status| status.span == row.line.range_of(cell)) {
            is_plain_status(cell) || (grade == Grade::Likely && is_finished(cell))
        } else if words::says(header.cell(column), DESCRIPTION_LABELS)
            || words::says(header.cell(column), ONE_LINE_LABELS)
        {
            is_routine_remark(cell) || is_description(cell, grade)
        } else {
            is_routine_remark(cell)
        };
        if !is_plain {
            return true;
        }
    }
    false
}

/// Tells whether a line after the one that declares a phase still belongs to it.
fn is_below(entry: &EntryLine, declaration: &Line, line: &Line, declarations: &HashSet<usize>) -> bool {
    if declarations.contains(&line.number) || line.text.contains("</details>") || line.text.contains("<details") {
        return false;
    }
    match (entry.form, line.block) {
        (EntryForm::Row { .. }, _) => false,
        (EntryForm::Heading(level), Block::Heading(other)) => other > level,
        (EntryForm::Heading(_), _) => true,
        (EntryForm::Item, Block::Blank) => true,
        (EntryForm::Item, Block::Text) if line.number == declaration.number + 1 => true,
        (EntryForm::Item, _) => indentation(line.text) > indentation(declaration.text),
    }
}

/// This is what is known of the whole roadmap while the lines below one phase are read.
struct NoteReader<'a> {
    roadmap: &'a Roadmap,
    plan_lines: HashSet<usize>,
    grade: Grade,
}

/// Returns the lines below a phase that are no part of its description. Its plans are judged with their files.
fn notes_below(reader: &NoteReader, entry: &EntryLine, below: &[Line]) -> Vec<usize> {
    // With no `Goal`, what stands right below a heading is its description.
    let has_goal = below
        .iter()
        .any(|line| Labelled::parse(line.text).is_some_and(|pair| pair.is("goal")));
    let mut awaits_text = entry.is_heading() && !has_goal;
    let mut is_in_description = awaits_text;
    let mut notes = Vec::new();
    let mut previous = "";
    let mut is_past_rule = false;
    for line in below {
        let text = line.text.trim();
        let is_wrapped = previous.len() >= SHORTEST_WRAPPED && !previous.ends_with(['.', ')']);
        previous = text;
        if has_comment(reader.roadmap, line) {
            notes.push(line.number);
        }
        is_past_rule |= line.block == Block::Rule;
        // After a rule comes the file's footer, in which only a box can be the phase's.
        if !line.is_prose() || text.is_empty() || (is_past_rule && !has_open_box(text)) {
            continue;
        }
        let item = Item::parse(*line);
        let start = words::skip_symbols(text);
        let label = Labelled::parse(text);
        let is_label = label.is_some() || line.heading().is_some() || text.starts_with("**");
        let is_plain = if reader.plan_lines.contains(&line.number) {
            is_in_description = false;
            true
        } else if let Some(item) = item.filter(|item| item.mark.is_some()) {
            is_placeholder(item.text) || (item.is_ticked() && !tells_of_work_left(item.text))
        } else if text.starts_with('>') || has_open_box(text) {
            false
        } else if let Some(status) = label.filter(|pair| pair.is("status")) {
            is_plain_status(status.value)
        } else if words::strip_phrase(start, "wave").is_some() {
            // GSD writes `Wave 2 (blocked on Wave 1 completion)`.
            words::after_each(text, &["blocked on"]).any(names_earlier_plans) || !tells_of_work_left(text)
        } else if is_label && words::strip_any(start, ONE_LINE_LABELS).is_some() {
            is_in_description = false;
            label.is_none_or(|pair| {
                // What follows a count of plans says how they are divided.
                let is_count = words::starts_with_digit(pair.value) && !has_reservation(pair.value);
                is_routine_remark(pair.value) || ((is_count || !pair.is("plans")) && !tells_of_work_left(pair.value))
            })
        } else if is_label && heads_description(text) {
            is_in_description = true;
            awaits_text = label.is_none_or(|pair| pair.value.is_empty());
            if tells_of_work_left(text) && !label.is_some_and(|pair| is_tbd(pair.value)) {
                notes.push(line.number);
            }
            continue;
        } else if label.is_some()
            && is_routine_remark(text)
            && PhaseProgress::from_text(text) == Some(PhaseProgress::Done)
        {
            // `Completed: 2026-01-09` is a stage and a date.
            true
        } else {
            let is_listed = item.is_some() || text.starts_with('|') || indentation(line.text) > 0;
            let belongs = is_wrapped || (is_in_description && (is_listed || awaits_text));
            let tells_of_work = match reader.grade {
                Grade::Sure => tells_of_work_left(text),
                Grade::Likely if words::starts_with_digit(text) => {
                    tells_of_work_left(&without_product_states(&without_state_names(text)))
                }
                Grade::Likely => tells_of_work_left(&without_product_states(text)),
            };
            belongs && !tells_of_work && words::strip_any(start, WARNINGS).is_none()
        };
        if !is_plain {
            notes.push(line.number);
        }
        awaits_text = false;
    }
    notes
}

fn names_earlier_plans(text: &str) -> bool {
    let start = words::skip_symbols(text);
    words::strip_any(start, &["wave", "waves"]).is_some() || PlanNumber::strip_with_phase(start).is_some()
}

fn heads_description(text: &str) -> bool {
    let label = text.split(COLONS).next().unwrap_or_default();
    words::strip_any(words::skip_symbols(text), DESCRIPTION_LABELS).is_some()
        || (text.starts_with("**") && text.contains(COLONS) && words::says(label, BACKGROUND_LABELS))
}
