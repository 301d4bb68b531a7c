//! REQUIREMENTS.md, which keeps each status twice: in a checklist, and in a table that maps it to phases.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use crate::disk::Source;
use crate::text::item::Item;
use crate::text::markdown::{Block, Markdown, Unclosed};
use crate::text::remark::says_in_remark;
use crate::text::table::{Row, tables_across_blank_lines};
use crate::text::vocabulary::{Meaning, OwnStage, Waiver, WrittenStatus, says_blocked};
use crate::text::words;
use crate::workflows::planning::model::id::PhaseId;

pub const FILE_NAME: &str = "REQUIREMENTS.md";

const REQUIREMENT_STAGES: &[OwnStage<()>] = &[((), Meaning::Done, &["satisfied", "validated"])];

/// This is REQUIREMENTS.md, with its checklist joined to its table.
#[derive(Debug)]
pub struct RequirementsFile {
    pub source: Arc<Source>,
    /// These are in the table's order. One whose status is in doubt, or is explained, is left out.
    pub listed: Vec<Requirement>,
    /// The phases of each requirement that is neither met nor waived, be it listed or not.
    pub unmet_phases: Vec<Vec<PhaseId>>,
    pub unclosed: Option<Unclosed>,
}

/// A requirement is one id, with its rows and its box.
#[derive(Debug)]
pub struct Requirement {
    pub id: String,
    /// Its rows call it done. Otherwise it is open.
    pub is_done: bool,
    /// This is the Status cell of its first row.
    pub status: Range<usize>,
    /// It is `None` if one of its rows names none.
    phases: Option<Vec<PhaseId>>,
    pub checkbox: Option<RequirementBox>,
}

/// This is a requirement's box in the checklist, with any reason that is given for leaving it empty.
#[derive(Clone, Debug)]
pub struct RequirementBox {
    pub is_ticked: bool,
    pub span: Range<usize>,
    is_waived: bool,
    is_partly_met: bool,
    is_blocked: bool,
}

struct RequirementRow<'a> {
    id: &'a str,
    /// It is `None` if it is neither done nor open.
    is_done: Option<bool>,
    meaning: Meaning,
    status: Range<usize>,
    phases: Option<Vec<PhaseId>>,
}

impl RequirementsFile {
    pub fn parse(source: Arc<Source>) -> Self {
        let markdown = Markdown::parse(&source);
        let boxes = checkboxes(&markdown);
        let table_rows = table_rows(&markdown);
        let mut rows_by_id: HashMap<&str, Vec<&RequirementRow>> = HashMap::new();
        for table_row in &table_rows {
            rows_by_id.entry(table_row.id).or_default().push(table_row);
        }
        let mut listed = Vec::new();
        let mut unmet_phases = Vec::new();
        for table_row in &table_rows {
            if let Some(rows) = rows_by_id.remove(table_row.id) {
                let its_boxes = boxes.get(table_row.id).map_or(&[][..], Vec::as_slice);
                listed.extend(Requirement::join(&rows, its_boxes));
                if rows.iter().any(|row| row.is_unmet(its_boxes)) {
                    unmet_phases.push(rows.iter().filter_map(|row| row.phases.clone()).flatten().collect());
                }
            }
        }
        let unclosed = markdown.unclosed();
        Self {
            source,
            listed,
            unmet_phases,
            unclosed,
        }
    }
}

impl RequirementRow<'_> {
    /// A plain `Pending` beside a tick only lags, as does a plain empty box beside `Complete`.
    fn is_unmet(&self, boxes: &[RequirementBox]) -> bool {
        match self.meaning {
            Meaning::Dropped => false,
            Meaning::Done => boxes
                .iter()
                .any(|checkbox| !checkbox.is_ticked && (checkbox.is_blocked || checkbox.is_partly_met)),
            _ if boxes.iter().any(|checkbox| checkbox.is_waived) => false,
            _ => self.is_done.is_none() || !boxes.iter().any(|checkbox| checkbox.is_ticked),
        }
    }
}

impl Requirement {
    /// Returns its phases, if neither its row nor its box calls it met.
    pub fn awaited_phases(&self) -> Option<&[PhaseId]> {
        let is_ticked = self.checkbox.as_ref().is_some_and(|checkbox| checkbox.is_ticked);
        if self.is_done || is_ticked {
            return None;
        }
        self.phases.as_deref()
    }

    fn join(rows: &[&RequirementRow], boxes: &[RequirementBox]) -> Option<Self> {
        let first = rows.first()?;
        let is_in_doubt = boxes.len() > 1 || rows.iter().any(|row| row.is_done != first.is_done);
        // That it is blocked explains an open row, and contradicts a done one.
        let is_explained = |checkbox: &RequirementBox| {
            checkbox.is_waived || checkbox.is_partly_met || (checkbox.is_blocked && first.is_done == Some(false))
        };
        let mut unticked = boxes.iter().filter(|checkbox| !checkbox.is_ticked);
        if is_in_doubt || unticked.any(is_explained) {
            return None;
        }
        let phases: Option<Vec<_>> = rows.iter().map(|row| row.phases.clone()).collect();
        Some(Self {
            id: first.id.to_owned(),
            is_done: first.is_done?,
            status: first.status.clone(),
            phases: phases.map(|phases| phases.concat()),
            checkbox: boxes.first().cloned(),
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
        let id = leading_id(item.text.trim_start_matches(['*', '_', '`', '~']));
        let (Some(id), Some(span)) = (id, item.checkbox_span()) else {
            continue;
        };
        let mut text = item.text.to_owned();
        while let Some(wrapped) = lines.next_if(|next| next.block == Block::Text && Item::parse(*next).is_none()) {
            text += &format!(" {}", wrapped.text.trim());
        }
        let is_ticked = item.is_ticked();
        let reason = if is_ticked { "" } else { &text };
        boxes.entry(id).or_default().push(RequirementBox {
            is_ticked,
            span,
            is_waived: reason.contains("~~") || Waiver::of(reason).is_some() || says_in_remark(reason, &["moved to"]),
            is_partly_met: says_in_remark(reason, &["partial"]) || words::says(reason, &["partially"]),
            is_blocked: says_blocked(reason) || says_in_remark(reason, &["blocked"]),
        });
    }
    boxes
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
            table_rows.extend(table.rows.iter().filter_map(|row| table_row(row, phase + 1, status)));
        }
    }
    table_rows
}

fn table_row<'a>(row: &Row<'a>, phase_column: usize, status_column: usize) -> Option<RequirementRow<'a>> {
    let first = without_markup(row.cell(0));
    let id = leading_id(first).filter(|id| *id == first)?;
    let status = row.cell(status_column);
    let written = WrittenStatus::read_with(status, REQUIREMENT_STAGES);
    let is_done = match written.meaning {
        Meaning::Done => Some(true),
        Meaning::NotStarted if written.is_bare => Some(false),
        _ => None,
    };
    let is_waived = written.meaning != Meaning::Done && Waiver::of(status).is_some();
    Some(RequirementRow {
        id,
        is_done,
        meaning: if is_waived { Meaning::Dropped } else { written.meaning },
        status: row.line.range_of(status),
        phases: phases(row.cell(phase_column)),
    })
}

fn without_markup(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || "*_`[]".contains(c))
}

/// Returns the `AUTH-01`, `A11Y-3` or `REQ-DB-2b` that `text` starts with.
fn leading_id(text: &str) -> Option<&str> {
    let end = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.')
        .unwrap_or(text.len());
    let id = text[..end].trim_end_matches('.');
    let (prefix, number) = id.rsplit_once('-')?;
    let is_capitals = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_uppercase())
            && part.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
    };
    // It is numbered as a phase is: `2`, `2b` or `2.1`.
    (prefix.split('-').all(is_capitals) && PhaseId::parse(number).is_some()).then_some(id)
}

/// Returns the numbers of `Phase 1, Phase 2 (gaps)` or `Phases 1 & 2: Name`. A range, or any other word, gives none.
fn phases(cell: &str) -> Option<Vec<PhaseId>> {
    let outside = words::without_parentheses(without_name(cell))
        .to_lowercase()
        .replace(" and ", ",");
    let mut phases = Vec::new();
    let numbers = outside.split([':', '：']).next()?;
    for part in numbers.split([',', '+', '&', '/']).map(without_markup) {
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
