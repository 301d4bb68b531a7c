//! The rows of a table of phases. Columns are found by their headers.

use super::line::{EntryForm, EntryLine, SignalKind};
use super::outline::MilestoneScopes;
use super::title::PhaseTitle;
use crate::text::table::{Row, Table};
use crate::text::words;
use crate::workflows::planning::model::id::Slug;
use crate::workflows::planning::model::status::PhaseProgress;

/// These headers may follow `#` in a table of phases.
const ABOUT_A_PHASE: &[&str] = &["phase", "name", "title", "goal", "focus", "status"];

/// Returns the phases that a table lists.
pub fn entry_rows(table: &Table, scopes: &MilestoneScopes) -> Vec<EntryLine> {
    let Some(columns) = PhaseColumns::from_header(&table.header) else {
        return Vec::new();
    };
    let width = |row: &Row| row.line.text.trim_end().chars().count();
    let header_width = width(&table.header);
    let is_aligned = table.delimiter.text.trim_end().len() == header_width;
    let mut entries = Vec::new();
    for row in &table.rows {
        let Some(title) = PhaseTitle::parse_cell(row.cell(0)) else {
            continue;
        };
        let form = EntryForm::Row {
            table: table.header.line.number,
            aligned: is_aligned && width(row) == header_width,
        };
        let mut entry = EntryLine::new(form, &row.line, &title, scopes.scope_of(row.line.number));
        columns.read(row, &mut entry);
        entries.push(entry);
    }
    entries
}

struct PhaseColumns {
    name: Option<usize>,
    status: Option<usize>,
    /// This tells of each column whether it counts something other than plans.
    other_counts: Vec<bool>,
}

impl PhaseColumns {
    /// Returns `None` unless the table lists phases. Milestones, risks and decisions are numbered under `#` too.
    fn from_header(header: &Row) -> Option<Self> {
        let column = |names: &[&str]| (1..header.cells.len()).find(|&index| words::says(header.cell(index), names));
        let first = header.cell(0).trim_matches(['*', '_', ' ', '\\']);
        let lists_phases = match first {
            "#" if words::says(header.cell(1), &["milestone"]) => false,
            "#" => words::says(header.cell(1), ABOUT_A_PHASE) || column(&["plans"]).is_some(),
            _ => first.trim_end_matches(['#', ' ']).eq_ignore_ascii_case("phase"),
        };
        let counts_other =
            |cell: &&str| words::says(cell, &["requirements", "reqs", "criteria", "tasks", "tests", "date"]);
        if !lists_phases {
            return None;
        }
        Some(Self {
            name: column(&["name", "phase", "title"]),
            status: column(&["status"]),
            other_counts: header.cells.iter().map(counts_other).collect(),
        })
    }

    fn read(&self, row: &Row, entry: &mut EntryLine) {
        if entry.name.is_empty()
            && let Some(column) = self.name
        {
            let name = row.cell(column);
            let struck = name.starts_with("~~").then_some(PhaseProgress::Dropped);
            entry.signal(SignalKind::Remark, struck, row.line.range_of(name));
            entry.name = name.trim_matches(['*', '~']).to_owned();
            entry.slug = Slug::new(name);
        }
        for (cell, counts_other) in row.cells.iter().zip(&self.other_counts).skip(1) {
            if !counts_other && let Some((total, written)) = plan_fraction(cell) {
                entry.announced_plans = total;
                entry.plan_fraction = Some(row.line.range_of(written));
                break;
            }
        }
        if let Some(column) = self.status {
            self.read_status(row, column, entry);
        }
    }

    fn read_status(&self, row: &Row, column: usize, entry: &mut EntryLine) {
        let status = row.cell(column);
        if let Some(progress) = PhaseProgress::from_text(status) {
            entry.signal(SignalKind::Cell, Some(progress), row.line.range_of(status));
            return;
        }
        // A row that has lost a cell holds its status one column early.
        let left = row.cell(column - 1);
        if self.name != Some(column - 1)
            && let Some(progress) = PhaseProgress::from_bare_text(left)
        {
            entry.signal(SignalKind::Cell, Some(progress), row.line.range_of(left));
            // If its count moved along with its status, the whole row was still read.
            if entry.plan_fraction.is_some() {
                return;
            }
        }
        if !is_blank(status) {
            entry.unread_status = Some(row.line.range_of(status));
        }
    }
}

fn is_blank(cell: &str) -> bool {
    cell.chars().all(|c| "-–—?* ".contains(c)) || cell.eq_ignore_ascii_case("n/a")
}

/// Returns the total of the `1/3`, `0/TBD` or `0/?` that a cell starts with, and those characters.
fn plan_fraction(cell: &str) -> Option<(Option<u64>, &str)> {
    let (_, after_count) = words::number(cell)?;
    let at_total = after_count.strip_prefix('/')?;
    let after_unknown = words::strip_prefix(at_total, "tbd").or(at_total.strip_prefix('?'));
    let (total, rest) = match words::number(at_total) {
        Some((total, rest)) => (Some(total), rest),
        None => (None, after_unknown?),
    };
    let is_date = rest.starts_with('/');
    (!is_date).then_some((total, words::before(cell, rest)))
}
