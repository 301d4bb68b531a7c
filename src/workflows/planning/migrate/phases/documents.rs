//! This module renumbers STATE.md, REQUIREMENTS.md and the files of unfinished phases.

use std::collections::HashSet;
use std::ops::Range;

use super::id_map::{IdMap, TextEdits, spell_like};
use super::references::{self, PhaseReference, ReferenceKind};
use super::renaming::Renumbering;
use crate::disk::Source;
use crate::text::frontmatter::Frontmatter;
use crate::text::labels::Labelled;
use crate::text::markdown::{Block, Markdown};
use crate::text::table::{Row, tables_across_blank_lines};
use crate::text::words;
use crate::workflows::planning::model::{PlanNumber, StateFile, Version};

/// Lines with these labels say what happens next.
const FORWARD_LABELS: [&str; 3] = ["current focus", "stopped at", "next action"];
/// A heading with one of these words starts a record of the past.
const HISTORY_WORDS: &[&str] = &["decision", "decisions", "metrics", "velocity", "history"];

/// Renumbers the position and what follows from it. Decisions and metrics are history.
pub fn renumber_state(state: &StateFile, version: Option<&Version>, map: &IdMap, edits: &mut TextEdits) {
    let text = state.source.text();
    let mut renumber_value = |span, kind| {
        if let Some((reference, _)) = PhaseReference::strip(unquoted(text, span), kind) {
            edits.add(words::range_in(text, reference.spelling), map.respell(&reference));
        }
    };
    for phase in &state.named_phases {
        renumber_value(&phase.span, ReferenceKind::Phase);
    }
    if let Some(counter) = &state.phase_counter {
        renumber_value(&counter.total.span, ReferenceKind::Total);
    }
    let markdown = Markdown::parse(&state.source);
    let mut position = position_section(state, &markdown, version);
    for value in [&state.phase_line, &state.status_line].into_iter().flatten() {
        position.insert(state.source.line_of(value.span.start));
    }
    if let Some(plan) = &state.plan {
        position.insert(state.source.line_of(plan.span.start));
    }
    for line in markdown.lines() {
        let is_text = line.is_prose() || line.block == Block::Frontmatter;
        let is_present = position.contains(&line.number) || looks_forward(line.text);
        if is_text && is_present && !names_other_version(line.text, version) {
            edits.renumber(&line, &references::in_line(line.text), map);
        }
    }
}

fn looks_forward(line: &str) -> bool {
    Labelled::parse(line).is_some_and(|labelled| FORWARD_LABELS.iter().any(|label| labelled.is(label)))
}

/// Returns the line numbers of `## Current Position`, without the subsections that are a record of the past.
fn position_section(state: &StateFile, markdown: &Markdown, version: Option<&Version>) -> HashSet<usize> {
    let Some(start) = state.heading else {
        return HashSet::new();
    };
    let mut lines = markdown.lines().skip(start - 1);
    let (section_level, _) = lines.next().and_then(|line| line.heading()).unwrap_or_default();
    let mut numbers = HashSet::from([start]);
    let mut history_level = None;
    for line in lines {
        match line.heading() {
            Some((level, _)) if level <= section_level => break,
            Some((level, title)) if history_level.is_none_or(|history| level <= history) => {
                let is_history = words::says(title, HISTORY_WORDS) || names_other_version(title, version);
                history_level = is_history.then_some(level);
            }
            _ => {}
        }
        if history_level.is_none() {
            numbers.insert(line.number);
        }
    }
    numbers
}

/// Renumbers the ids that start the cells of each `Phase` column, except in the rows of other milestones.
pub fn renumber_requirements(source: &Source, version: Option<&Version>, map: &IdMap, edits: &mut TextEdits) {
    let markdown = Markdown::parse(source);
    for table in tables_across_blank_lines(&markdown) {
        let phase_columns = columns_titled(&table.header, &["phase", "phases"]);
        let version_columns = columns_titled(&table.header, &["phase", "phases", "milestone", "version"]);
        for row in &table.rows {
            if version_columns
                .iter()
                .any(|&column| names_other_version(row.cell(column), version))
            {
                continue;
            }
            for &column in &phase_columns {
                let start = words::skip_symbols(row.cell(column));
                if words::starts_with_digit(start) || words::strip_any(start, &["phase", "phases"]).is_some() {
                    let mut found = references::in_list(row.cell(column));
                    found.retain(|reference| reference.kind != ReferenceKind::Total);
                    edits.renumber(&row.line, &found, map);
                }
            }
        }
    }
}

fn columns_titled(header: &Row, titles: &[&str]) -> Vec<usize> {
    let mut columns = Vec::new();
    for (column, title) in header.cells.iter().enumerate() {
        if let Some(rest) = words::strip_any(words::skip_symbols(title), titles)
            && matches!(rest.trim_matches(|c: char| !c.is_alphanumeric()), "" | "s")
        {
            columns.push(column);
        }
    }
    columns
}

/// Renumbers `phase:`, and the phase part of the plan ids in `plan:` and `depends_on`.
pub fn renumber_frontmatter(text: &str, renumbering: &Renumbering, map: Option<&IdMap>, edits: &mut TextEdits) {
    let mut renumber = |reference: PhaseReference| {
        let new = if reference.id == *renumbering.merged.id() {
            Some(&renumbering.new_id)
        } else {
            map.and_then(|map| map.directory(&reference.id))
        };
        edits.add(
            words::range_in(text, reference.spelling),
            spell_like(reference.spelling, new),
        );
    };
    let frontmatter = Frontmatter::parse(text);
    if let Some(phase) = frontmatter.scalar("phase")
        && let Some((reference, _)) = PhaseReference::strip(unquoted(text, &phase.span), ReferenceKind::Phase)
    {
        renumber(reference);
    }
    let fields = [frontmatter.field("plan"), frontmatter.field("depends_on")];
    for value in fields.into_iter().flatten().flat_map(|field| field.values()) {
        // To YAML, a list with no brackets is one value.
        for item in text.get(value.span.clone()).unwrap_or_default().split(',') {
            let item = item.trim_start().trim_start_matches(['"', '\'']);
            if let Some((reference, rest)) = PhaseReference::strip(item, ReferenceKind::Plan)
                && rest.strip_prefix('-').and_then(PlanNumber::strip).is_some()
            {
                renumber(reference);
            }
        }
    }
}

/// Returns the value at `span`, without its opening quotes.
fn unquoted<'a>(text: &'a str, span: &Range<usize>) -> &'a str {
    let value = text.get(span.clone()).unwrap_or_default();
    value.trim_start_matches(['"', '\''])
}

fn names_other_version(text: &str, version: Option<&Version>) -> bool {
    Version::mentions(text).any(|(mentioned, _)| Some(&mentioned) != version)
}
