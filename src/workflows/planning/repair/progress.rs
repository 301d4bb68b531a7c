//! Sets STATE.md's progress to 100, in each figure, the bar and the counts beside it.

use crate::disk::repair::Edit;
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::id::Version;
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::state::State;
use crate::workflows::planning::model::tree::Tree;

/// Each kind of empty cell, with the full one that goes with it in a bar that has none yet.
const EMPTY_CELLS: [(char, char); 7] =
    [('░', '█'), ('▒', '█'), ('□', '■'), ('▱', '▰'), ('-', '#'), ('.', '#'), (' ', '#')];
const FULL_CELLS: [char; 6] = ['█', '▓', '■', '▰', '#', '='];
const SHORTEST_BAR: usize = 3;

/// `None` if the `Progress:` line has a base that the files do not explain. `last` is the current phase.
pub fn completed(tree: &Tree, state: &State, last: &Phase) -> Option<Vec<Edit>> {
    let text = state.source.text();
    let mut edits = Vec::new();
    for figure in state.percentages.iter().filter(|figure| figure.value != 100) {
        text.get(figure.span.clone())?.parse::<f64>().ok()?;
        edits.push(Edit::replace(figure.span.clone(), "100"));
    }
    if let Some(line) = &state.progress_line {
        if measures_something_else(state, line, last) {
            return None;
        }
        edits.extend(filled_bar(line));
        edits.extend(finished_counts(line, &totals(tree, last))?);
    }
    Some(edits)
}

/// `40% | overall 80%` has two bases, and the `0% (v2.0)` beside a shipped phase is the next milestone's.
fn measures_something_else(state: &State, line: &Spanned<String>, last: &Phase) -> bool {
    let label = state.source.text()[..line.span.start].rsplit('\n').next().unwrap_or_default();
    let names_version = [label, &line.value].iter().any(|part| Version::mentions(part).next().is_some());
    let may_be_next = last.is_history || state.percentages.iter().any(|figure| figure.value == 0);
    line.value.matches('%').count() > 1 || (names_version && may_be_next)
}

/// What a finished project can count up to: its plans or its phases, of all time or of this milestone.
fn totals(tree: &Tree, last: &Phase) -> [u64; 5] {
    let live_plans = tree.live().map(|phase| phase.work.plans.len()).sum();
    let [phases, live_phases] =
        tree.roadmap.as_ref().map_or([0, 0], |roadmap| [roadmap.ids().len(), roadmap.live().count()]);
    [tree.plan_tally().1, live_plans, last.work.plans.len(), phases, live_phases].map(|total| total as u64)
}

/// Raises the `6` of `6 of 10 plans`; `None` if nothing in the project comes to 10.
fn finished_counts(line: &Spanned<String>, totals: &[u64]) -> Option<Vec<Edit>> {
    let open_counts = words::tails(&line.value).filter_map(|tail| {
        let (reached, rest) = words::number(tail)?;
        let (total, after) = rest.strip_prefix('/').or_else(|| rest.strip_prefix(" of ")).and_then(words::number)?;
        (reached != total).then_some((words::before(tail, rest), reached, total, after))
    });
    let edits = open_counts.map(|(written, reached, total, after)| {
        let counts_work = words::strip_any(after.trim_start(), &["plans", "phases"]).is_some();
        let at = words::range_in(&line.value, written);
        (counts_work && reached < total && totals.contains(&total))
            .then(|| Edit::replace(line.span.start + at.start..line.span.start + at.end, total.to_string()))
    });
    edits.collect()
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
