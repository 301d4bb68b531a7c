//! Renumbers STATE.md, REQUIREMENTS.md and the files of unfinished phases.

use std::collections::HashSet;
use std::ops::Range;

use super::map::{Edits, Map, respelled};
use super::references::{self, Kind};
use super::renaming::Renumbering;
use crate::disk::Source;
use crate::text::frontmatter::Frontmatter;
use crate::text::labels::Labelled;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::table::tables_across_blank_lines;
use crate::text::words;
use crate::workflows::planning::model::{PhaseId, PlanNumber, StateFile, Version};

/// The labels of the lines that say what happens next.
const FORWARD_LABELS: [&str; 3] = ["current focus", "stopped at", "next action"];
/// Words in the heading of a record of the past.
const RECORDS: &[&str] = &["decision", "decisions", "metrics", "velocity", "history"];

/// The position and what follows from it. Decisions and metrics are history.
pub fn state(state: &StateFile, version: Option<&Version>, map: &Map, edits: &mut Edits) {
    let text = state.source.text();
    for phase in &state.named_phases {
        offer_id(text, &phase.span, edits, |id, _| map.phase(id).cloned());
    }
    if let Some(counter) = &state.phase_counter {
        offer_id(text, &counter.total.span, edits, |id, _| {
            map.total(id.number).filter(|_| !id.is_decimal())
        });
    }
    let markdown = Markdown::parse(&state.source);
    let stated = [&state.phase_line, &state.status_line]
        .into_iter()
        .flatten()
        .map(|value| &value.span);
    let stated = stated
        .chain(state.plan.as_ref().map(|plan| &plan.span))
        .map(|span| state.source.line_of(span.start));
    let position: HashSet<usize> = position_section(state, &markdown, version)
        .into_iter()
        .chain(stated)
        .collect();
    let looks_forward = |line: &Line| {
        Labelled::parse(line.text).is_some_and(|labelled| FORWARD_LABELS.iter().any(|label| labelled.is(label)))
    };
    let lines = markdown
        .lines()
        .filter(|line| line.is_prose() || line.block == Block::Frontmatter);
    for line in lines
        .filter(|line| (position.contains(&line.number) || looks_forward(line)) && !names_other(line.text, version))
    {
        for reference in references::in_line(line.text) {
            edits.offer(line.range_of(reference.spelling), map.respell(&reference));
        }
    }
}

/// The lines of `## Current Position`, less the subsections that are a record of the past.
fn position_section(state: &StateFile, markdown: &Markdown, version: Option<&Version>) -> Vec<usize> {
    let Some(start) = state.heading else { return Vec::new() };
    let mut lines = markdown.lines().skip(start - 1);
    let own_level = lines
        .next()
        .and_then(|line| line.heading())
        .map_or(0, |(level, _)| level);
    let (mut numbers, mut record_level) = (vec![start], None);
    for line in lines {
        match line.heading() {
            Some((level, _)) if level <= own_level => break,
            Some((level, title)) if record_level.is_none_or(|record| level <= record) => {
                record_level = (words::says(title, RECORDS) || names_other(title, version)).then_some(level);
            }
            _ => {}
        }
        numbers.extend(record_level.is_none().then_some(line.number));
    }
    numbers
}

/// The ids that start the cells of each `Phase` column.
pub fn requirements(source: &Source, version: Option<&Version>, map: &Map, edits: &mut Edits) {
    let markdown = Markdown::parse(source);
    for table in tables_across_blank_lines(&markdown) {
        let is_titled = |column: usize, titles: &[&str]| {
            let title = words::strip_any(words::skip_symbols(table.header.cell(column)), titles);
            title.is_some_and(|rest| matches!(rest.trim_matches(|c: char| !c.is_alphanumeric()), "" | "s"))
        };
        let columns = |titles: &[&str]| {
            (0..table.header.cells.len())
                .filter(|&at| is_titled(at, titles))
                .collect::<Vec<_>>()
        };
        let (phases, versions) = (
            columns(&["phase", "phases"]),
            columns(&["phase", "phases", "milestone", "version"]),
        );
        for row in table
            .rows
            .iter()
            .filter(|row| !versions.iter().any(|&column| names_other(row.cell(column), version)))
        {
            let cells = phases.iter().map(|&column| row.cell(column)).filter(|cell| {
                let start = words::skip_symbols(cell);
                words::starts_with_digit(start) || words::strip_any(start, &["phase", "phases"]).is_some()
            });
            for reference in cells
                .flat_map(references::in_list)
                .filter(|reference| reference.kind != Kind::Total)
            {
                edits.offer(row.line.range_of(reference.spelling), map.respell(&reference));
            }
        }
    }
}

/// `phase:`, and the phase part of the plan ids in `plan:` and `depends_on`.
pub fn frontmatter(text: &str, renumbering: &Renumbering, map: Option<&Map>, edits: &mut Edits) {
    let frontmatter = Frontmatter::parse(text);
    let new_id = |id: &PhaseId| {
        if id == renumbering.merged.id() {
            Some(renumbering.id.clone())
        } else {
            map?.directory(id).cloned()
        }
    };
    if let Some(phase) = frontmatter.scalar("phase") {
        offer_id(text, &phase.span, edits, |id, _| new_id(id));
    }
    for value in ["plan", "depends_on"]
        .iter()
        .filter_map(|key| frontmatter.field(key))
        .flat_map(|field| field.values())
    {
        let is_plan_id = |rest: &str| rest.strip_prefix('-').and_then(PlanNumber::strip).is_some();
        // To YAML, a list with no brackets is one value.
        for item in text.get(value.span.clone()).unwrap_or_default().split(',') {
            let span = words::range_in(text, item.trim_start());
            offer_id(text, &span, edits, |id, rest| new_id(id).filter(|_| is_plan_id(rest)));
        }
    }
}

/// Replaces the id that starts a value, quoted or not. `new` is given that id and the rest of the value.
fn offer_id(text: &str, span: &Range<usize>, edits: &mut Edits, new: impl Fn(&PhaseId, &str) -> Option<PhaseId>) {
    let value = text
        .get(span.clone())
        .unwrap_or_default()
        .trim_start_matches(['"', '\'']);
    if let Some((id, rest)) = PhaseId::strip(value) {
        let spelling = words::before(value, rest);
        edits.offer(
            words::range_in(text, spelling),
            new(&id, rest).map(|new| respelled(spelling, &new)),
        );
    }
}

fn names_other(text: &str, own: Option<&Version>) -> bool {
    Version::mentions(text).any(|(version, _)| Some(&version) != own)
}
