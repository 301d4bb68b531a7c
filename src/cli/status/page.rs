//! The text of `status`: a line and a bar for each target, and for each item.

use super::target::TargetStatus;
use crate::disk::Project;
use crate::render::width::{self, Cut};
use crate::report::Severity;
use crate::report::text::{PageLine, Tone, agree, counted};
use crate::work::{DoneCount, NextItem, WorkItem, WorkState};

const BAR_CELLS: usize = 10;
const GAP: &str = "  ";
/// A name or a title is never cut to less than this.
const LEAST_COLUMNS: usize = 20;
/// A task may be a whole paragraph, so a title is cut to this even without a terminal.
const MOST_COLUMNS: usize = 72;

/// How `status` is to be laid out.
pub struct StatusLayout<'a> {
    /// Paths are shown relative to this.
    pub project: &'a Project,
    pub lists_items: bool,
    /// This is the terminal's width, if there is one.
    pub terminal: Option<usize>,
}

impl StatusLayout<'_> {
    pub fn lines(&self, statuses: &[TargetStatus], names: &[String]) -> Vec<PageLine> {
        let mut rows = Vec::new();
        for (status, name) in statuses.iter().zip(names) {
            rows.push(StatusRow::new(status, name));
        }
        let widths = ColumnWidths::new(&rows, self.terminal);
        let mut lines = Vec::new();
        for (row, status) in rows.iter().zip(statuses) {
            if self.lists_items && !lines.is_empty() {
                lines.push(PageLine::default());
            }
            let mut pieces = vec![row.line(&widths), finding_counts(status)];
            if self.lists_items {
                lines.extend(self.joined(pieces));
                lines.extend(self.details(status));
            } else {
                pieces.extend(self.outlook(status).into_iter().map(PageLine::plain));
                lines.extend(self.joined(pieces));
            }
        }
        if statuses.iter().any(|status| status.errors + status.warnings > 0) {
            let hint = if rows.len() == 1 {
                "`plan-doctor check` shows the errors and warnings."
            } else {
                "`plan-doctor check`, in a project, shows its errors and warnings."
            };
            lines.push(PageLine::default());
            lines.push(PageLine::new(Tone::Faint, hint));
        }
        lines
    }

    /// Puts the pieces side by side. One for which the terminal has no room starts the next line.
    fn joined(&self, mut pieces: Vec<PageLine>) -> Vec<PageLine> {
        pieces.retain(|piece| !piece.0.is_empty());
        let mut lines: Vec<PageLine> = Vec::new();
        for piece in pieces {
            let Some(last) = lines.last_mut() else {
                lines.push(piece);
                continue;
            };
            let end = width::of(&last.text()) + GAP.len() + width::of(&piece.text());
            let mut spaced = PageLine::plain(GAP);
            spaced.0.extend(piece.0);
            if self.terminal.is_none_or(|terminal| end <= terminal) {
                last.0.extend(spaced.0);
            } else {
                lines.push(spaced);
            }
        }
        lines
    }

    fn details(&self, status: &TargetStatus) -> Vec<PageLine> {
        let mut lines = Vec::new();
        if let Some(progress) = &status.progress {
            lines = item_lines(&progress.items, self.terminal);
            for (item, _) in &progress.items {
                let is_next = progress.next.as_ref().is_some_and(|next| next.item == item.id);
                if item.state == WorkState::Unread {
                    lines.push(PageLine::plain(format!("{GAP}unread: {}", self.explain(item))));
                } else if item.state == WorkState::Active && item.note.is_some() && !is_next {
                    lines.push(PageLine::plain(format!("{GAP}held: {}", self.explain(item))));
                }
            }
        }
        for statement in self.outlook(status) {
            lines.push(PageLine::plain(format!("{GAP}{statement}")));
        }
        lines
    }

    /// Says what is unread, what comes next and what that passes over. It is never empty.
    pub fn outlook(&self, status: &TargetStatus) -> Vec<String> {
        let Some(progress) = &status.progress else {
            return vec!["nothing to count".to_owned()];
        };
        let mut statements = Vec::from_iter(progress.remark.clone());
        if progress.count.unread > 0 {
            statements.push(format!("{} unread", progress.count.unread));
        }
        if let Some(next) = &progress.next {
            statements.push(self.describe_next(next));
            let count = next.earlier_open;
            if count > 0 {
                let stay = agree(count, "stays", "stay");
                statements.push(format!("{} {stay} open", counted(count, "earlier item")));
            }
        }
        if statements.is_empty() {
            let is_empty = progress.count.total == 0;
            statements.push(if is_empty { "nothing planned" } else { "all done" }.to_owned());
        }
        statements
    }

    fn describe_next(&self, next: &NextItem) -> String {
        let mut text = format!("next: {}", width::cut(&next.description, MOST_COLUMNS, Cut::End));
        if let Some(note) = &next.note {
            text += &format!(", {note}");
        }
        if let Some(location) = &next.location {
            text += &format!(" ({})", location.shown(self.project));
        }
        text
    }

    /// Says why an item is unread or held, and where.
    fn explain(&self, item: &WorkItem) -> String {
        let mut text = item.description.as_ref().unwrap_or(&item.id).clone();
        let mut location = item.location.as_ref();
        if let Some(note) = &item.note {
            text += &format!(", {}", note.text);
            location = note.location.as_ref().or(location);
        }
        if let Some(location) = location {
            text += &format!(" ({})", location.shown(self.project));
        }
        text
    }
}

/// One target's line, before it is fitted to the terminal.
#[derive(Default)]
struct StatusRow<'a> {
    name: &'a str,
    workflow: &'a str,
    count: Option<DoneCount>,
    fraction: String,
    unit: &'a str,
    scope: Option<&'a str>,
}

impl<'a> StatusRow<'a> {
    fn new(status: &'a TargetStatus, name: &'a str) -> Self {
        let mut row = Self {
            name,
            workflow: status.target.workflow.info.name,
            ..Self::default()
        };
        if let Some(progress) = &status.progress {
            row.workflow = progress.flavor.unwrap_or(row.workflow);
            if progress.count.total > 0 {
                row.count = Some(progress.count);
                row.fraction = fraction(progress.count);
                row.unit = progress.unit.as_str();
                row.scope = progress.scope;
            }
        }
        row
    }

    fn line(&self, widths: &ColumnWidths) -> PageLine {
        let name = width::padded(self.name, widths.name, Cut::Middle);
        let workflow = format!("{GAP}{:1$}{GAP}", self.workflow, widths.workflow);
        let start = PageLine::new(Tone::Strong, name).then(Tone::Faint, workflow);
        let unit = match self.scope {
            Some(scope) => format!("{} {scope}", self.unit),
            None => format!("{:1$}", self.unit, widths.unit),
        };
        let count = format!("{GAP}{:>1$} {unit}", self.fraction, widths.fraction);
        with_bar(start, self.count).then(Tone::Plain, count)
    }
}

/// Writes `1 error, 2 warnings`.
fn finding_counts(status: &TargetStatus) -> PageLine {
    let mut line = PageLine::default();
    for (count, severity) in [(status.errors, Severity::Error), (status.warnings, Severity::Warning)] {
        if count > 0 {
            let separator = if line.0.is_empty() { "" } else { ", " };
            line = line.then(
                Tone::Of(severity),
                separator.to_owned() + &counted(count, severity.as_str()),
            );
        }
    }
    line
}

/// The width of each part of a [`StatusRow`].
struct ColumnWidths {
    name: usize,
    workflow: usize,
    fraction: usize,
    unit: usize,
}

impl ColumnWidths {
    fn new(rows: &[StatusRow], terminal: Option<usize>) -> Self {
        let workflow = widest(rows, |row| row.workflow.len());
        let fraction = widest(rows, |row| row.fraction.len());
        let unit = widest(rows, |row| row.unit.len());
        let scope = widest(rows, |row| row.scope.map_or(0, |scope| " ".len() + scope.len()));
        let fixed = workflow + BAR_CELLS + fraction + " ".len() + unit + scope + 3 * GAP.len();
        let room = terminal.unwrap_or(usize::MAX).saturating_sub(fixed).max(LEAST_COLUMNS);
        let name = widest(rows, |row| width::of(row.name)).min(room);
        Self {
            name,
            workflow,
            fraction,
            unit,
        }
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
            WorkState::Unread => Tone::Of(Severity::Warning),
            WorkState::Done | WorkState::Dropped => Tone::Faint,
        };
        let bar = match item.state {
            WorkState::Dropped => None,
            WorkState::Done if parts.total == 0 => Some(DoneCount {
                done: 1,
                total: 1,
                unread: 0,
            }),
            WorkState::Unread if parts.total == 0 => None,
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
        Some(DoneCount { done, total, .. }) if done >= total => BAR_CELLS,
        Some(DoneCount { done, total, .. }) => ((done * BAR_CELLS + total / 2) / total).clamp(1, BAR_CELLS - 1),
    };
    line.then(Tone::Good, "█".repeat(full))
        .then(Tone::Faint, "░".repeat(BAR_CELLS - full))
}
