//! Sets STATE.md's progress to 100, in each figure and in the bar.

use crate::disk::repair::Edit;
use crate::planning::id::Version;
use crate::planning::state::State;
use crate::planning::words::{self, Spanned};

/// Each kind of empty cell, with the full one that goes with it in a bar that has none yet.
const EMPTY_CELLS: [(char, char); 7] =
    [('░', '█'), ('▒', '█'), ('□', '■'), ('▱', '▰'), ('-', '#'), ('.', '#'), (' ', '#')];
const FULL_CELLS: [char; 6] = ['█', '▓', '■', '▰', '#', '='];
const SHORTEST_BAR: usize = 3;

/// `None` if the `Progress:` line has words or counts that 100% would contradict.
pub fn completed(state: &State) -> Option<Vec<Edit>> {
    let text = state.source.text();
    let mut edits = Vec::new();
    for figure in state.percentages.iter().filter(|figure| figure.value != 100) {
        text.get(figure.span.clone())?.parse::<f64>().ok()?;
        edits.push(Edit::replace(figure.span.clone(), "100"));
    }
    if let Some(line) = &state.progress_line {
        if measures_something_else(&line.value) {
            return None;
        }
        edits.extend(filled_bar(line));
    }
    Some(edits)
}

/// `60% (6 of 10 plans)`, `0% (v2.0)` and `40% | overall 80%` each have a base of their own.
fn measures_something_else(line: &str) -> bool {
    let has_open_count = words::tails(line).filter_map(words::number).any(|(reached, rest)| {
        let total = rest.strip_prefix('/').or_else(|| rest.strip_prefix(" of ")).and_then(words::number);
        total.is_some_and(|(total, _)| reached != total)
    });
    has_open_count || line.matches('%').count() > 1 || Version::mentions(line).next().is_some()
}

fn filled_bar(line: &Spanned<String>) -> Option<Edit> {
    let is_empty = |c: char| EMPTY_CELLS.iter().any(|(empty, _)| *empty == c);
    let is_cell = |c: char| is_empty(c) || FULL_CELLS.contains(&c);
    let bracketed = line.value.split_once('[').and_then(|(_, rest)| rest.split_once(']')).map(|(bar, _)| bar);
    // Outside brackets, spaces and punctuation are not cells.
    let bare = || line.value.split(|c: char| c.is_ascii() || !is_cell(c)).find(|run| !run.is_empty());
    let bar = bracketed.filter(|bar| bar.chars().all(is_cell) && bar.chars().count() >= SHORTEST_BAR).or_else(bare)?;
    let (first_empty, empty) = bar.char_indices().find(|(_, c)| is_empty(*c))?;
    let usual = EMPTY_CELLS.iter().find(|(kind, _)| *kind == empty)?.1;
    let full = bar.chars().find(|c| FULL_CELLS.contains(c)).unwrap_or(usual);
    let rest = words::range_in(&line.value, &bar[first_empty..]);
    let filled: String = bar[first_empty..].chars().map(|_| full).collect();
    Some(Edit::replace(line.span.start + rest.start..line.span.start + rest.end, filled))
}
