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

/// `None` if the line has no bar.
pub fn redrawn(line: &Spanned<String>, percent: u64) -> Option<Edit> {
    let bracketed = line
        .value
        .split_once('[')
        .and_then(|(_, rest)| rest.split_once(']'))
        .map(|(bar, _)| bar);
    // Outside brackets, spaces and punctuation are not cells.
    let bare = || {
        line.value
            .split(|c: char| c.is_ascii() || !is_cell(c))
            .find(|run| !run.is_empty())
    };
    let bar = bracketed
        .filter(|bar| bar.chars().all(is_cell) && bar.chars().count() >= SHORTEST_BAR)
        .or_else(bare)?;
    let (empty, full) = (bar.chars().find(|c| is_empty(*c)), bar.chars().find(|c| !is_empty(*c)));
    let usual = CELLS
        .iter()
        .find(|pair| Some(pair.0) == empty || Some(pair.1) == full)?;
    let width = bar.chars().count();
    let filled = (width * percent as usize + 50) / 100;
    let cells = (0..width).map(|at| {
        if at < filled {
            full.unwrap_or(usual.1)
        } else {
            empty.unwrap_or(usual.0)
        }
    });
    let within = words::range_in(&line.value, bar);
    Some(Edit::replace(
        line.span.start + within.start..line.span.start + within.end,
        cells.collect::<String>(),
    ))
}

fn is_empty(cell: char) -> bool {
    CELLS.iter().any(|(empty, _)| *empty == cell)
}

fn is_cell(cell: char) -> bool {
    CELLS.iter().any(|(empty, full)| *empty == cell || *full == cell)
}
