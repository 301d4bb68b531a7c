//! Redraws a progress bar in its own characters.

use crate::repair::Edit;
use crate::text::words::{self, Spanned};

/// Each kind of empty cell with a full one that goes with it. The first pair that fits is taken.
const CELLS: [(char, char); 9] = [
    ('░', '█'),
    ('▒', '█'),
    ('□', '■'),
    ('▱', '▰'),
    ('-', '#'),
    ('.', '#'),
    (' ', '#'),
    ('░', '▓'),
    ('-', '='),
];
const SHORTEST_BAR: usize = 3;

/// Returns the edit that makes the bar show `percent`, or `None` if the line has no bar.
pub fn redrawn(line: &Spanned<String>, percent: u64) -> Option<Edit> {
    let bar = find_bar(&line.value)?;
    let empty = bar.chars().find(|cell| is_empty(*cell));
    let full = bar.chars().find(|cell| !is_empty(*cell));
    let (usual_empty, usual_full) = CELLS
        .into_iter()
        .find(|pair| Some(pair.0) == empty || Some(pair.1) == full)?;
    let width = bar.chars().count();
    let filled = width.min((width * percent as usize + 50) / 100);
    let mut cells = full.unwrap_or(usual_full).to_string().repeat(filled);
    cells += &empty.unwrap_or(usual_empty).to_string().repeat(width - filled);
    let within = words::range_in(&line.value, bar);
    let start = line.span.start + within.start;
    Some(Edit::replace(start..start + bar.len(), cells))
}

pub fn find_bar(line: &str) -> Option<&str> {
    if let Some((_, rest)) = line.split_once('[')
        && let Some((bar, _)) = rest.split_once(']')
        && bar.chars().all(is_cell)
        && bar.chars().count() >= SHORTEST_BAR
    {
        return Some(bar);
    }
    // Outside brackets, spaces and punctuation are not cells.
    let mut runs = line.split(|c: char| c.is_ascii() || !is_cell(c));
    runs.find(|run| !run.is_empty())
}

fn is_empty(cell: char) -> bool {
    CELLS.iter().any(|(empty, _)| *empty == cell)
}

fn is_cell(cell: char) -> bool {
    CELLS.iter().any(|(empty, full)| *empty == cell || *full == cell)
}
