//! The text of `status`: a line and a bar for each target, and for each item.

use super::target::TargetStatus;
use crate::render::width::{self, Cut};
use crate::report::Severity;
use crate::report::text::{PageLine, Tone, counted};
use crate::work::{DoneCount, WorkItem, WorkState};

const BAR_CELLS: usize = 10;
const GAP: &str = "  ";
/// A name or a title is never cut to less than this.
const LEAST_COLUMNS: usize = 12;
/// With less than this for the name and the next step, errors and warnings are abbreviated.
const ROOMY_COLUMNS: usize = 40;
/// Without a terminal, one long title still should not push every other line's end out of sight.
const MOST_COLUMNS: usize = 60;

/// `terminal` is the terminal's width, if there is one.
pub fn lines(statuses: &[TargetStatus], names: &[String], verbose: bool, terminal: Option<usize>) -> Vec<PageLine> {
    let mut rows = Vec::new();
    for (status, name) in statuses.iter().zip(names) {
        rows.push(StatusRow::new(status, name));
    }
    let lists_items = verbose || statuses.len() == 1;
    let is_tight = !lists_items && ColumnWidths::uncut(&rows).room(terminal) < ROOMY_COLUMNS;
    for (row, status) in rows.iter_mut().zip(statuses) {
        if is_tight {
            row.finding_counts = finding_counts(status, true);
        }
        if lists_items {
            row.next_step.clear();
        }
    }
    let widths = ColumnWidths::fitting(&rows, terminal);

    let mut lines = Vec::new();
    for (row, status) in rows.iter().zip(statuses) {
        if lists_items && !lines.is_empty() {
            lines.push(PageLine::default());
        }
        lines.push(row.line(&widths));
        if lists_items {
            if let Some(progress) = &status.progress {
                lines.extend(item_lines(&progress.items, terminal));
            }
            lines.push(PageLine::plain(format!("{GAP}{}", next_step(status))));
        }
    }
    if rows.iter().any(|row| !row.finding_counts.is_empty()) {
        let mut hint = "`plan-doctor check`, in a project, shows its errors and warnings.";
        if rows.len() == 1 {
            hint = "`plan-doctor check` shows the errors and warnings.";
        } else if is_tight {
            hint = "`plan-doctor check`, in a project, shows its errors (E) and warnings (W).";
        }
        lines.push(PageLine::default());
        lines.push(PageLine::new(Tone::Faint, hint));
    }
    lines
}

/// One target's line, before it is fitted to the terminal.
#[derive(Default)]
struct StatusRow<'a> {
    name: &'a str,
    workflow: &'a str,
    count: Option<DoneCount>,
    fraction: String,
    unit: &'a str,
    next_step: String,
    finding_counts: Vec<(Tone, String)>,
}

impl<'a> StatusRow<'a> {
    fn new(status: &'a TargetStatus, name: &'a str) -> Self {
        let mut row = Self {
            name,
            workflow: status.target.workflow.info.name,
            next_step: next_step(status),
            finding_counts: finding_counts(status, false),
            ..Self::default()
        };
        if let Some(progress) = &status.progress {
            row.workflow = progress.flavor.unwrap_or(row.workflow);
            if progress.count.total > 0 {
                row.count = Some(progress.count);
                row.fraction = fraction(progress.count);
                row.unit = progress.unit.as_str();
            }
        }
        row
    }

    fn line(&self, widths: &ColumnWidths) -> PageLine {
        let name = width::padded(self.name, widths.name, Cut::Middle);
        let workflow = format!("{GAP}{:1$}{GAP}", self.workflow, widths.workflow);
        let fraction = format!("{:>1$}", self.fraction, widths.fraction);
        let count = format!("{GAP}{fraction} {:1$}", self.unit, widths.unit);
        let mut line = with_bar(
            PageLine::new(Tone::Strong, name).then(Tone::Faint, workflow),
            self.count,
        );
        // A line with no findings can use their room.
        if self.finding_counts.is_empty() {
            let next_step = width::padded(&self.next_step, widths.next_step + widths.finding_counts, Cut::End);
            return line.then(Tone::Plain, format!("{count}{GAP}{next_step}").trim_end());
        }
        line = line.then(Tone::Plain, count + GAP);
        if widths.next_step > 0 {
            let next_step = width::padded(&self.next_step, widths.next_step, Cut::End);
            line = line.then(Tone::Plain, next_step + GAP);
        }
        line.0.extend(self.finding_counts.iter().cloned());
        line
    }
}

/// Writes `1 error, 2 warnings`, or `1E 2W` if it is abbreviated.
fn finding_counts(status: &TargetStatus, is_abbreviated: bool) -> Vec<(Tone, String)> {
    let mut counts = Vec::new();
    let mut separator = "";
    for (count, severity, initial) in [
        (status.errors, Severity::Error, 'E'),
        (status.warnings, Severity::Warning, 'W'),
    ] {
        if count > 0 {
            let words = if is_abbreviated {
                format!("{count}{initial}")
            } else {
                counted(count, severity.as_str())
            };
            counts.push((Tone::Of(severity), format!("{separator}{words}")));
            separator = if is_abbreviated { " " } else { ", " };
        }
    }
    counts
}

fn next_step(status: &TargetStatus) -> String {
    let Some(progress) = &status.progress else {
        return "nothing to count".to_owned();
    };
    match (&progress.remark, &progress.next) {
        (Some(remark), Some(next)) => format!("{remark}; next: {}", next.description),
        (Some(remark), None) => remark.clone(),
        (None, Some(next)) => format!("next: {}", next.description),
        (None, None) if progress.count.total == 0 => "nothing planned".to_owned(),
        (None, None) => "all done".to_owned(),
    }
}

/// The width of each part of a [`StatusRow`].
struct ColumnWidths {
    name: usize,
    workflow: usize,
    fraction: usize,
    unit: usize,
    next_step: usize,
    /// This includes the gap before them.
    finding_counts: usize,
}

impl ColumnWidths {
    fn uncut(rows: &[StatusRow]) -> Self {
        let finding_counts = widest(rows, |row| row.finding_counts.iter().map(|(_, text)| text.len()).sum());
        let gap = if finding_counts == 0 { 0 } else { GAP.len() };
        Self {
            name: widest(rows, |row| width::of(row.name)),
            workflow: widest(rows, |row| row.workflow.len()),
            fraction: widest(rows, |row| row.fraction.len()),
            unit: widest(rows, |row| row.unit.len()),
            next_step: widest(rows, |row| width::of(&row.next_step)).min(MOST_COLUMNS),
            finding_counts: finding_counts + gap,
        }
    }

    /// Returns what the other columns leave for the name and the next step.
    fn room(&self, terminal: Option<usize>) -> usize {
        let gaps = 4 * GAP.len() + " ".len();
        let fixed = self.workflow + BAR_CELLS + self.fraction + self.unit + self.finding_counts + gaps;
        terminal.map_or(usize::MAX, |terminal| terminal.saturating_sub(fixed))
    }

    fn fitting(rows: &[StatusRow], terminal: Option<usize>) -> Self {
        let mut widths = Self::uncut(rows);
        let room = widths.room(terminal);
        // The name may take what the next step leaves, and at least half of the room.
        let room_for_name = room.saturating_sub(widths.next_step).max(room / 2).max(LEAST_COLUMNS);
        widths.name = widths.name.min(room_for_name);
        widths.next_step = widths.next_step.min(room.saturating_sub(widths.name));
        widths
    }
}

fn widest<T>(rows: &[T], width: fn(&T) -> usize) -> usize {
    rows.iter().map(width).max().unwrap_or(0)
}

fn item_lines(items: &[(WorkItem, DoneCount)], terminal: Option<usize>) -> Vec<PageLine> {
    let mut count_width = 0;
    let mut id_width = 0;
    for (item, parts) in items {
        count_width = count_width.max(fraction(*parts).len());
        if !item.name.is_empty() {
            id_width = id_width.max(width::of(&item.id));
        }
    }
    let fixed = BAR_CELLS + count_width + "dropped".len() + 4 * GAP.len();
    let room = terminal.map_or(MOST_COLUMNS, |width| width.saturating_sub(fixed).max(LEAST_COLUMNS));
    let labels: Vec<String> = items.iter().map(|(item, _)| label(item, id_width)).collect();
    let label_width = widest(&labels, |label| width::of(label)).min(room);
    let mut lines = Vec::new();
    for ((item, parts), label) in items.iter().zip(labels) {
        let tone = match item.state {
            WorkState::Active | WorkState::Waiting => Tone::Strong,
            WorkState::Todo => Tone::Plain,
            WorkState::Done | WorkState::Dropped => Tone::Faint,
        };
        let bar = match item.state {
            WorkState::Dropped => None,
            WorkState::Done if parts.total == 0 => Some(DoneCount { done: 1, total: 1 }),
            _ => Some(*parts),
        };
        let count = if parts.total == 0 { "" } else { &fraction(*parts) };
        let label = width::padded(&label, label_width, Cut::End);
        let line = PageLine::new(tone, format!("{GAP}{label}{GAP}"));
        let ending = format!("{GAP}{count:>count_width$}{GAP}{}", item.state.as_str());
        lines.push(with_bar(line, bar).then(tone, ending));
    }
    lines
}

/// Writes `2  Loans`. A lane's id is left out, since it only repeats the name.
fn label(item: &WorkItem, id_width: usize) -> String {
    if item.name.is_empty() {
        item.id.clone()
    } else if item.id.replace('_', " ").eq_ignore_ascii_case(&item.name) {
        item.name.clone()
    } else {
        format!("{}{GAP}{}", width::padded(&item.id, id_width, Cut::End), item.name)
    }
}

fn fraction(count: DoneCount) -> String {
    format!("{}/{}", count.done, count.total)
}

/// A bar is empty only if nothing is done, and full only if everything is.
fn with_bar(line: PageLine, count: Option<DoneCount>) -> PageLine {
    let full = match count {
        None => return line.then(Tone::Plain, " ".repeat(BAR_CELLS)),
        Some(DoneCount { done: 0, .. }) => 0,
        Some(DoneCount { done, total }) if done >= total => BAR_CELLS,
        Some(DoneCount { done, total }) => ((done * BAR_CELLS + total / 2) / total).clamp(1, BAR_CELLS - 1),
    };
    line.then(Tone::Good, "█".repeat(full))
        .then(Tone::Faint, "░".repeat(BAR_CELLS - full))
}
