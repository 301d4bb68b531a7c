//! The rows of a table of phases. PhaseColumns are found by their headers.

use super::line::{EntryForm, EntryLine, SignalKind};
use super::outline::MilestoneScopes;
use super::title::PhaseTitle;
use crate::text::table::{Row, Table};
use crate::text::words;
use crate::workflows::planning::model::id::Slug;
use crate::workflows::planning::model::status::PhaseProgress;

/// The headers that follow `#` in a table of phases.
const ABOUT_A_PHASE: &[&str] = &["phase", "name", "title", "goal", "focus", "status"];

pub fn entry_rows(table: &Table, scopes: &MilestoneScopes) -> Vec<EntryLine> {
    let Some(columns) = PhaseColumns::of(&table.header) else {
        return Vec::new();
    };
    let width = |row: &Row| row.line.text.trim_end().chars().count();
    let header_width = width(&table.header);
    let is_aligned = table.delimiter.text.trim_end().len() == header_width;
    let entries = table.rows.iter().filter_map(|row| {
        let title = PhaseTitle::parse_cell(row.cell(0))?;
        let form = EntryForm::Row {
            table: table.header.line.number,
            aligned: is_aligned && width(row) == header_width,
        };
        let mut entry = EntryLine::new(form, &row.line, &title, scopes.scope_of(row.line.number));
        columns.read(row, &mut entry);
        Some(entry)
    });
    entries.collect()
}

struct PhaseColumns {
    name: Option<usize>,
    status: Option<usize>,
    /// The columns that count something other than plans.
    other_counts: Vec<bool>,
}

impl PhaseColumns {
    /// Returns `None` unless the table lists phases. Milestones, risks and decisions are numbered under `#` too.
    fn of(header: &Row) -> Option<Self> {
        let column = |names: &[&str]| (1..header.cells.len()).find(|&at| words::says(header.cell(at), names));
        let first = header.cell(0).trim_matches(['*', '_', ' ', '\\']);
        let lists_phases = match first {
            "#" if words::says(header.cell(1), &["milestone"]) => false,
            "#" => words::says(header.cell(1), ABOUT_A_PHASE) || column(&["plans"]).is_some(),
            _ => first.trim_end_matches(['#', ' ']).eq_ignore_ascii_case("phase"),
        };
        let counts_other =
            |cell: &&str| words::says(cell, &["requirements", "reqs", "criteria", "tasks", "tests", "date"]);
        lists_phases.then(|| Self {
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
        let mut cells = row
            .cells
            .iter()
            .zip(&self.other_counts)
            .skip(1)
            .filter(|(_, other)| !**other);
        if let Some((total, written)) = cells.find_map(|(cell, _)| tally(cell)) {
            entry.announced_plans = total;
            entry.plan_fraction = Some(row.line.range_of(written));
        }
        if let Some(column) = self.status {
            // A row that has lost a cell holds its status one column early.
            let status = row.cell(column);
            let left = row.cell(column - 1);
            let mut was_read = false;
            if let Some(progress) = PhaseProgress::from_text(status) {
                entry.signal(SignalKind::Cell, Some(progress), row.line.range_of(status));
                was_read = true;
            } else if self.name != Some(column - 1)
                && let Some(progress) = PhaseProgress::from_bare_text(left)
            {
                entry.signal(SignalKind::Cell, Some(progress), row.line.range_of(left));
                // If its count moved along with its status, the whole row was still read.
                was_read = entry.plan_fraction.is_some();
            }
            if !was_read && !is_blank(status) {
                entry.unread_status = Some(row.line.range_of(status));
            }
        }
    }
}

fn is_blank(cell: &str) -> bool {
    cell.chars().all(|c| "-–—?* ".contains(c)) || cell.eq_ignore_ascii_case("n/a")
}

/// The total of the `1/3`, `0/TBD` or `0/?` that a cell starts with, and those characters.
fn tally(cell: &str) -> Option<(Option<u64>, &str)> {
    let total = words::number(cell)?.1.strip_prefix('/')?;
    let (total, rest) = match words::number(total) {
        Some((total, rest)) => (Some(total), rest),
        None => (
            None,
            words::strip_prefix(total, "tbd").or_else(|| total.strip_prefix('?'))?,
        ),
    };
    (!rest.starts_with('/')).then(|| (total, words::before(cell, rest)))
}
