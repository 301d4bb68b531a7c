//! The text of `status`: a line and a bar for each target, and for each item.

use super::Standing;
use crate::progress::{Item, State, Tally};
use crate::render::width::{self, Cut};
use crate::report::Severity;
use crate::report::text::{Line, Tone, counted};

const BAR_CELLS: usize = 10;
const GAP: &str = "  ";
/// A name or a title is never cut to less than this.
const LEAST_COLUMNS: usize = 12;
/// With less than this for the name and the outlook, errors and warnings are abbreviated.
const ROOMY_COLUMNS: usize = 40;
/// Without a terminal, one long title still should not push every other line's end out of sight.
const MOST_COLUMNS: usize = 60;

/// One target's line, before it is fitted to the terminal.
struct Row<'a> {
    name: &'a str,
    workflow: &'a str,
    tally: Option<Tally>,
    fraction: String,
    unit: &'a str,
    outlook: String,
    faults: Vec<(Tone, String)>,
}

pub fn lines(standings: &[Standing], names: &[String], verbose: bool, terminal: Option<usize>) -> Vec<Line> {
    let mut rows: Vec<Row> = standings
        .iter()
        .zip(names)
        .map(|(standing, name)| Row::of(standing, name))
        .collect();
    let lists_items = verbose || standings.len() == 1;
    let is_tight = !lists_items && Columns::natural(&rows).room(terminal) < ROOMY_COLUMNS;
    for (row, standing) in rows.iter_mut().zip(standings) {
        if is_tight {
            row.faults = faults(standing, |count, severity| format!("{count}{}", initial(severity)), " ");
        }
        if lists_items {
            row.outlook.clear();
        }
    }
    let columns = Columns::fitting(&rows, terminal);

    let mut lines = Vec::new();
    for (standing, row) in standings.iter().zip(&rows) {
        if lists_items && !lines.is_empty() {
            lines.push(Line::default());
        }
        lines.push(row.line(&columns));
        if lists_items {
            lines.extend(
                standing
                    .progress
                    .iter()
                    .flat_map(|progress| item_lines(&progress.items, terminal)),
            );
            lines.push(Line::plain(format!("{GAP}{}", outlook(standing))));
        }
    }
    if rows.iter().any(|row| !row.faults.is_empty()) {
        let what = if is_tight {
            "errors (E) and warnings (W)"
        } else {
            "errors and warnings"
        };
        lines.push(Line::default());
        let whose = if rows.len() == 1 {
            " shows the"
        } else {
            ", in a project, shows its"
        };
        lines.push(Line::new(Tone::Faint, format!("`plan-doctor check`{whose} {what}.")));
    }
    lines
}

impl<'a> Row<'a> {
    fn of(standing: &'a Standing, name: &'a str) -> Self {
        let progress = standing.progress.as_ref();
        let counted_progress = progress.filter(|progress| progress.tally.total > 0);
        Self {
            name,
            workflow: progress
                .and_then(|progress| progress.flavor)
                .unwrap_or(standing.target.workflow.about.name),
            tally: counted_progress.map(|progress| progress.tally),
            fraction: counted_progress
                .map(|progress| fraction(progress.tally))
                .unwrap_or_default(),
            unit: counted_progress.map_or("", |progress| progress.unit),
            outlook: outlook(standing),
            faults: faults(standing, |count, severity| counted(count, severity.as_str()), ", "),
        }
    }

    fn line(&self, columns: &Columns) -> Line {
        let line = Line::new(Tone::Strong, width::padded(self.name, columns.name, Cut::Middle))
            .then(Tone::Faint, format!("{GAP}{:1$}{GAP}", self.workflow, columns.workflow));
        let count = format!(
            "{GAP}{:>2$} {:3$}",
            self.fraction, self.unit, columns.fraction, columns.unit
        );
        let mut line = with_bar(line, self.tally);
        // A line with no faults can use their room.
        if self.faults.is_empty() {
            let outlook = width::padded(&self.outlook, columns.outlook + columns.faults, Cut::End);
            return line.then(Tone::Plain, format!("{count}{GAP}{outlook}").trim_end());
        }
        line = line.then(Tone::Plain, count + GAP);
        if columns.outlook > 0 {
            line = line.then(
                Tone::Plain,
                width::padded(&self.outlook, columns.outlook, Cut::End) + GAP,
            );
        }
        line.0.extend(self.faults.iter().cloned());
        line
    }
}

fn faults(standing: &Standing, spell: fn(usize, Severity) -> String, separator: &str) -> Vec<(Tone, String)> {
    let mut faults = Vec::new();
    for (count, severity) in [
        (standing.errors, Severity::Error),
        (standing.warnings, Severity::Warning),
    ] {
        if count > 0 {
            let separator = if faults.is_empty() { "" } else { separator };
            faults.push((Tone::Of(severity), format!("{separator}{}", spell(count, severity))));
        }
    }
    faults
}

fn initial(severity: Severity) -> char {
    if severity == Severity::Error { 'E' } else { 'W' }
}

fn outlook(standing: &Standing) -> String {
    let Some(progress) = &standing.progress else {
        return "nothing to count".to_owned();
    };
    match (&progress.remark, &progress.next) {
        (Some(remark), Some(next)) => format!("{remark}; next: {}", next.description),
        (Some(remark), None) => remark.clone(),
        (None, Some(next)) => format!("next: {}", next.description),
        (None, None) if progress.tally.total == 0 => "nothing planned".to_owned(),
        (None, None) => "all done".to_owned(),
    }
}

struct Columns {
    name: usize,
    workflow: usize,
    fraction: usize,
    unit: usize,
    outlook: usize,
    /// With the gap before them.
    faults: usize,
}

impl Columns {
    fn natural(rows: &[Row]) -> Self {
        let faults = widest(rows, |row| row.faults.iter().map(|(_, text)| text.len()).sum());
        Self {
            name: widest(rows, |row| width::of(row.name)),
            workflow: widest(rows, |row| row.workflow.len()),
            fraction: widest(rows, |row| row.fraction.len()),
            unit: widest(rows, |row| row.unit.len()),
            outlook: widest(rows, |row| width::of(&row.outlook)).min(MOST_COLUMNS),
            faults: if faults == 0 { 0 } else { faults + GAP.len() },
        }
    }

    /// What the other columns leave for the name and the outlook.
    fn room(&self, terminal: Option<usize>) -> usize {
        let gaps = 4 * GAP.len() + " ".len();
        let fixed = self.workflow + BAR_CELLS + self.fraction + self.unit + self.faults + gaps;
        terminal.map_or(usize::MAX, |terminal| terminal.saturating_sub(fixed))
    }

    fn fitting(rows: &[Row], terminal: Option<usize>) -> Self {
        let natural = Self::natural(rows);
        let room = natural.room(terminal);
        let name = natural
            .name
            .min(room.saturating_sub(natural.outlook).max(room / 2).max(LEAST_COLUMNS));
        Self {
            name,
            outlook: natural.outlook.min(room.saturating_sub(name)),
            ..natural
        }
    }
}

fn widest<T>(rows: &[T], width: fn(&T) -> usize) -> usize {
    rows.iter().map(width).max().unwrap_or(0)
}

fn item_lines(items: &[Item], terminal: Option<usize>) -> Vec<Line> {
    let counts = widest(items, |item| fraction(item.parts).len());
    let fixed = BAR_CELLS + counts + "dropped".len() + 4 * GAP.len();
    let room = terminal.map_or(MOST_COLUMNS, |terminal| {
        terminal.saturating_sub(fixed).max(LEAST_COLUMNS)
    });
    let ids = widest(
        items,
        |item| if item.title.is_empty() { 0 } else { width::of(&item.id) },
    );
    let labels: Vec<String> = items.iter().map(|item| label(item, ids)).collect();
    let columns = widest(&labels, |label| width::of(label)).min(room);
    let mut lines = Vec::new();
    for (item, label) in items.iter().zip(labels) {
        let tone = match item.state {
            State::Active => Tone::Strong,
            State::Todo => Tone::Plain,
            State::Done | State::Dropped => Tone::Faint,
        };
        let (bar, count) = match item.parts.total {
            0 => (
                Tally {
                    done: usize::from(item.state == State::Done),
                    total: 1,
                },
                String::new(),
            ),
            _ => (item.parts, fraction(item.parts)),
        };
        let line = Line::new(tone, format!("{GAP}{}{GAP}", width::padded(&label, columns, Cut::End)));
        let line = with_bar(line, (item.state != State::Dropped).then_some(bar));
        lines.push(line.then(tone, format!("{GAP}{count:>counts$}{GAP}{}", item.state.as_str())));
    }
    lines
}

/// `2  Loans`. A lane's id only repeats its title.
fn label(item: &Item, id_columns: usize) -> String {
    if item.title.is_empty() {
        item.id.clone()
    } else if item.id.replace('_', " ").eq_ignore_ascii_case(&item.title) {
        item.title.clone()
    } else {
        format!("{}{GAP}{}", width::padded(&item.id, id_columns, Cut::End), item.title)
    }
}

fn fraction(tally: Tally) -> String {
    format!("{}/{}", tally.done, tally.total)
}

/// A bar is empty only if nothing is done, and full only if everything is.
fn with_bar(line: Line, tally: Option<Tally>) -> Line {
    let full = match tally {
        None => return line.then(Tone::Plain, " ".repeat(BAR_CELLS)),
        Some(Tally { done: 0, .. }) => 0,
        Some(Tally { done, total }) if done >= total => BAR_CELLS,
        Some(Tally { done, total }) => ((done * BAR_CELLS + total / 2) / total).clamp(1, BAR_CELLS - 1),
    };
    line.then(Tone::Good, "█".repeat(full))
        .then(Tone::Faint, "░".repeat(BAR_CELLS - full))
}
