//! REQUIREMENTS.md, which keeps each status twice: in a checklist, and in a table that maps it to phases.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::tallies::{self, RequirementTally};
use crate::disk::Source;
use crate::text::item::{Item, indentation};
use crate::text::labels::COLONS;
use crate::text::markdown::{Block, Line, Markdown, Unclosed};
use crate::text::remark::says_in_remark;
use crate::text::table::{Row, Table, tables_across_blank_lines};
use crate::text::unfinished::{has_open_box, tells_of_work_left};
use crate::text::vocabulary::{Meaning, OwnStage, WrittenStatus};
use crate::text::waiver::{Waiver, says_blocked};
use crate::text::words;
use crate::workflows::planning::model::id::{PhaseId, leading_requirement_id};

pub const FILE_NAME: &str = "REQUIREMENTS.md";

const REQUIREMENT_STAGES: &[OwnStage<()>] = &[((), Meaning::Done, &["satisfied", "validated"])];

/// This is REQUIREMENTS.md, with its checklist joined to its table.
#[derive(Debug)]
pub struct RequirementsFile {
    pub source: Arc<Source>,
    /// These are in the table's order, followed by those that have only a box. One whose status is in doubt, or is
    /// explained, is left out.
    pub listed: Vec<Requirement>,
    /// These are the phases of each requirement that is said to be blocked or partly met, and is not waived.
    pub unmet_phases: Vec<Vec<PhaseId>>,
    /// This is the last bare status with which the table calls a requirement met.
    pub done_wording: Option<String>,
    /// This is empty unless each requirement is listed, and has at most one row.
    pub tallies: Vec<RequirementTally>,
    pub unclosed: Option<Unclosed>,
}

/// A requirement is one id, with its rows and its box. It has at least one of the two.
#[derive(Debug)]
pub struct Requirement {
    pub id: String,
    /// Its rows call it met or, if it has none, its box does.
    pub is_done: bool,
    /// This is the Status cell of its first row or, if it has none, its box.
    pub status: Range<usize>,
    pub cells: Vec<StatusCell>,
    /// These are the phases that its rows name. It is `None` if a row holds something else, such as a range.
    pub phases: Option<Vec<PhaseId>>,
    pub checkbox: Option<RequirementBox>,
    /// Its box or a row has a remark, or an open box below it, that may mean that work is left.
    pub has_remark: bool,
}

/// This is where a row gives a requirement's status.
#[derive(Clone, Debug)]
pub struct StatusCell {
    pub span: Range<usize>,
    /// The pipes of its table stand in columns.
    pub is_aligned: bool,
}

/// This is a requirement's box in the checklist, with any reason that is given for leaving it empty.
#[derive(Clone, Debug)]
pub struct RequirementBox {
    pub is_ticked: bool,
    pub span: Range<usize>,
    is_waived: bool,
    is_partly_met: bool,
    is_blocked: bool,
    has_remark: bool,
}

struct RequirementRow<'a> {
    id: &'a str,
    /// It is `None` if it is neither done nor open.
    is_done: Option<bool>,
    meaning: Meaning,
    is_bare: bool,
    status: StatusCell,
    phases: Option<Vec<PhaseId>>,
    has_remark: bool,
}

impl RequirementsFile {
    pub fn parse(source: Arc<Source>) -> Self {
        let markdown = Markdown::parse(&source);
        let mut boxes = checkboxes(&markdown);
        let table_rows = table_rows(&markdown);
        let mut rows_by_id: HashMap<&str, Vec<&RequirementRow>> = HashMap::new();
        for table_row in &table_rows {
            rows_by_id.entry(table_row.id).or_default().push(table_row);
        }
        let mut listed = Vec::new();
        let mut unmet_phases = Vec::new();
        for table_row in &table_rows {
            if let Some(rows) = rows_by_id.remove(table_row.id) {
                let its_boxes = boxes.remove(table_row.id).unwrap_or_default();
                listed.extend(Requirement::from_rows(&rows, &its_boxes));
                if rows.iter().any(|row| row.falls_short(&its_boxes)) {
                    unmet_phases.push(rows.iter().filter_map(|row| row.phases.clone()).flatten().collect());
                }
            }
        }
        let mut without_rows: Vec<_> = boxes
            .iter()
            .filter_map(|(id, boxes)| Requirement::from_box(id, boxes))
            .collect();
        without_rows.sort_by_key(|requirement| requirement.status.start);
        // Boxes after the last one that has a row may be a later milestone's.
        let boxes_with_rows = listed.iter().filter_map(|requirement| requirement.checkbox.as_ref());
        let last_with_row = boxes_with_rows.map(|checkbox| checkbox.span.start).max();
        let are_all_of_milestone = without_rows
            .iter()
            .all(|requirement| Some(requirement.status.start) < last_with_row);
        let are_all_listed = listed.len() == table_rows.len() && boxes.len() == without_rows.len();
        let tallies = if !listed.is_empty() && are_all_listed && are_all_of_milestone {
            tallies::read(&markdown)
        } else {
            Vec::new()
        };
        listed.append(&mut without_rows);
        let last_done = table_rows.iter().rfind(|row| row.is_done == Some(true) && row.is_bare);
        let done_wording = last_done.map(|row| source.text()[row.status.span.clone()].to_owned());
        let unclosed = markdown.unclosed();
        Self {
            source,
            listed,
            unmet_phases,
            done_wording,
            tallies,
            unclosed,
        }
    }
}

impl RequirementRow<'_> {
    /// A plain `Pending` or a plain empty box only lags. Any other status is someone's judgement.
    fn falls_short(&self, boxes: &[RequirementBox]) -> bool {
        if self.meaning == Meaning::Dropped
            || (self.meaning != Meaning::Done && boxes.iter().any(|checkbox| checkbox.is_waived))
        {
            return false;
        }
        self.is_done.is_none()
            || boxes
                .iter()
                .any(|checkbox| checkbox.is_blocked || checkbox.is_partly_met)
    }
}

impl Requirement {
    fn from_rows(rows: &[&RequirementRow], boxes: &[RequirementBox]) -> Option<Self> {
        let first = rows.first()?;
        let is_in_doubt = boxes.len() > 1 || rows.iter().any(|row| row.is_done != first.is_done);
        // That it is blocked explains an open row, and contradicts a done one.
        let is_explained = |checkbox: &RequirementBox| {
            checkbox.is_waived || checkbox.is_partly_met || (checkbox.is_blocked && first.is_done == Some(false))
        };
        if is_in_doubt || boxes.iter().any(is_explained) {
            return None;
        }
        // Beside a row that names a phase, one that says `TBD` promises more work.
        let named = |row: &&RequirementRow| row.phases.clone().filter(|ids| !ids.is_empty() || rows.len() == 1);
        let phases: Option<Vec<_>> = rows.iter().map(named).collect();
        Some(Self {
            id: first.id.to_owned(),
            is_done: first.is_done?,
            status: first.status.span.clone(),
            cells: rows.iter().map(|row| row.status.clone()).collect(),
            phases: phases.map(|phases| phases.concat()),
            checkbox: boxes.first().cloned(),
            has_remark: rows.iter().any(|row| row.has_remark)
                || boxes.iter().any(|checkbox| checkbox.has_remark || checkbox.is_blocked),
        })
    }

    fn from_box(id: &str, boxes: &[RequirementBox]) -> Option<Self> {
        let [checkbox] = boxes else { return None };
        if checkbox.is_waived || checkbox.is_partly_met || checkbox.is_blocked {
            return None;
        }
        Some(Self {
            id: id.to_owned(),
            is_done: checkbox.is_ticked,
            status: checkbox.span.clone(),
            cells: Vec::new(),
            phases: Some(Vec::new()),
            checkbox: Some(checkbox.clone()),
            has_remark: checkbox.has_remark,
        })
    }
}

fn checkboxes<'a>(markdown: &'a Markdown) -> HashMap<&'a str, Vec<RequirementBox>> {
    let mut boxes: HashMap<&str, Vec<RequirementBox>> = HashMap::new();
    let mut lines = markdown.prose().peekable();
    while let Some(line) = lines.next() {
        let Some(item) = Item::parse(line).filter(has_plain_box) else {
            continue;
        };
        let id = id_of(&item);
        let (Some(id), Some(span)) = (id, item.checkbox_span()) else {
            continue;
        };
        let mut text = item.text.to_owned();
        while let Some(wrapped) = lines.next_if(|next| next.block == Block::Text && Item::parse(*next).is_none()) {
            text += &format!(" {}", wrapped.text.trim());
        }
        let mut has_remark = tells_of_work_left(&text);
        let is_below = |next: &Line| indentation(next.text) > indentation(line.text) && !starts_requirement(*next);
        while let Some(below) = lines.next_if(is_below) {
            has_remark |= has_open_box(below.text) || tells_of_work_left(below.text);
        }
        has_remark |= lines
            .peek()
            .is_some_and(|next| indentation(next.text) > indentation(line.text) && has_open_box(next.text));
        let is_ticked = item.is_ticked();
        let reason = if is_ticked { "" } else { &text };
        boxes.entry(id).or_default().push(RequirementBox {
            is_ticked,
            span,
            is_waived: reason.contains("~~") || Waiver::of(reason).is_some() || says_in_remark(reason, &["moved to"]),
            is_partly_met: says_in_remark(reason, &["partial"]) || words::says(reason, &["partially"]),
            is_blocked: says_blocked(reason) || says_in_remark(reason, &["blocked"]),
            has_remark,
        });
    }
    boxes
}

fn id_of<'a>(item: &Item<'a>) -> Option<&'a str> {
    leading_requirement_id(item.text.trim_start_matches(['*', '_', '`', '~']))
}

fn starts_requirement(line: Line) -> bool {
    Item::parse(line).is_some_and(|item| item.mark.is_some() && id_of(&item).is_some())
}

/// Any other mark is the writer's own, and may mean anything.
fn has_plain_box(item: &Item) -> bool {
    item.is_ticked() || item.mark.is_some_and(|mark| mark.trim().is_empty())
}

fn table_rows<'a>(markdown: &'a Markdown) -> Vec<RequirementRow<'a>> {
    let mut table_rows = Vec::new();
    for table in tables_across_blank_lines(markdown) {
        let headers = || table.header.cells.iter().map(|cell| without_markup(cell));
        let status = headers().position(|header| header.eq_ignore_ascii_case("status"));
        let phase = headers()
            .skip(1)
            .position(|header| words::strip_prefix(header, "phase").is_some());
        if let (Some(status), Some(phase)) = (status, phase) {
            table_rows.extend(
                table
                    .rows
                    .iter()
                    .filter_map(|row| table_row(&table, row, phase + 1, status)),
            );
        }
    }
    table_rows
}

fn table_row<'a>(
    table: &Table,
    row: &Row<'a>,
    phase_column: usize,
    status_column: usize,
) -> Option<RequirementRow<'a>> {
    let first = without_markup(row.cell(0));
    let id = leading_requirement_id(first).filter(|id| *id == first)?;
    let status = row.cell(status_column);
    let written = WrittenStatus::read_with(status, REQUIREMENT_STAGES);
    let is_done = match written.meaning {
        Meaning::Done => Some(true),
        Meaning::NotStarted if written.is_bare => Some(false),
        _ => None,
    };
    let is_waived = written.meaning != Meaning::Done && Waiver::of(status).is_some();
    let width = |line: Line| line.text.trim_end().chars().count();
    let mut other_cells = (1..row.cells.len()).filter(|column| ![phase_column, status_column].contains(column));
    Some(RequirementRow {
        id,
        is_done,
        meaning: if is_waived { Meaning::Dropped } else { written.meaning },
        is_bare: written.is_bare,
        status: StatusCell {
            span: row.line.range_of(status),
            is_aligned: width(row.line) == width(table.delimiter),
        },
        has_remark: other_cells.any(|column| tells_of_work_left(row.cell(column))),
        phases: phases(row.cell(phase_column)),
    })
}

fn without_markup(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || "*_`[]".contains(c))
}

/// Returns the numbers of `Phase 1, Phase 2 (gaps)` or `Phases 1 & 2: Name`. A range, or any word but `TBD`, is not read.
fn phases(cell: &str) -> Option<Vec<PhaseId>> {
    if words::is_among(&words::letters(cell), &["", "tbd", "phasetbd"]) {
        return Some(Vec::new());
    }
    let outside = words::without_parentheses(without_name(cell))
        .to_lowercase()
        .replace(" and ", ",");
    let mut phases = Vec::new();
    let numbers = outside.split(COLONS).next()?;
    for part in numbers.split([',', '+', '&', '/', '→']).map(without_markup) {
        let after_label = part.strip_prefix("phases").or(part.strip_prefix("phase"));
        let number = after_label.unwrap_or(part);
        if !part.is_empty() {
            phases.push(PhaseId::parse(number.trim())?);
        }
    }
    (!phases.is_empty()).then_some(phases)
}

/// `Phase 1 - Store` is written as often as `Phase 1: Store`. What follows the dash may also end a range, or be a remark.
fn without_name(cell: &str) -> &str {
    let is_name = |text: &str| text.starts_with(char::is_uppercase) && !text.contains(|c: char| c.is_ascii_digit());
    match [" - ", " – ", " — "].iter().find_map(|dash| cell.split_once(dash)) {
        Some((numbers, rest)) if is_name(rest) => numbers,
        _ => cell,
    }
}
