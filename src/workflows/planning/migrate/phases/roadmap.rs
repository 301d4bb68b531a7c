//! This module renumbers ROADMAP.md. A shipped milestone's lines are history, and keep their numbers.

use std::collections::HashSet;

use super::id_map::{IdMap, TextEdits, spell_like};
use super::paths::PathRewriter;
use super::references::{self, PhaseReference, ReferenceKind};
use crate::text::markdown::Markdown;
use crate::text::table::{Row, tables_across_blank_lines};
use crate::text::words;
use crate::workflows::planning::migrate::milestones::{Milestones, RoadmapLayout, SectionKind};
use crate::workflows::planning::model::{EntryLine, MilestoneStage, PhaseId, Version};

pub fn edits(markdown: &Markdown, milestones: &Milestones, maps: &[IdMap], paths: &PathRewriter) -> TextEdits {
    let layout = &milestones.layout;
    let is_shipped = |milestone: usize| milestones.all[milestone].stage == MilestoneStage::Shipped;
    let listed_versions = milestones
        .listed
        .iter()
        .filter_map(|(_, label)| label.version.as_ref())
        .collect();
    let current = milestones.current();
    let mut edits = TextEdits::default();
    for (index, listing) in listing_lines(markdown, layout).into_iter().enumerate() {
        let line = &layout.lines[index];
        let owner = milestones.owners[index];
        if !line.is_prose() || owner.is_some_and(is_shipped) || (owner.is_none() && listing.is_none()) {
            continue;
        }
        // The line uses the numbers of this milestone.
        let subject = match layout.entries[index] {
            Some(entry) => owner.or_else(|| milestone_of_unowned_entry(milestones, entry, current)),
            None => match milestone_version_in(line.text, milestones, &listed_versions) {
                Some(version) => milestones.with_version(&version),
                None => owner,
            },
        };
        if owner.is_some() || !subject.is_some_and(is_shipped) {
            paths.rewrite(line.text, line.start, subject, &mut edits);
        }
        let map = match subject {
            Some(milestone) if !is_shipped(milestone) => &maps[milestone],
            _ => continue,
        };
        if let Some(entry) = layout.entries[index] {
            let spelling = &layout.source.text()[entry.id_span.clone()];
            edits.add(entry.id_span.clone(), spell_like(spelling, map.phase(&entry.id)));
        }
        let mut found = references::in_line(line.text);
        found.extend(listing.unwrap_or_default());
        found.retain(|reference| reference.kind != ReferenceKind::Total);
        edits.renumber(line, &found, map);
    }
    edits
}

/// Entries, table rows and the lines of `## Milestones` are renumbered even outside the blocks. Returns `Some` for
/// each such line, with the references that only its table's columns reveal.
fn listing_lines<'a>(markdown: &'a Markdown, layout: &RoadmapLayout) -> Vec<Option<Vec<PhaseReference<'a>>>> {
    let mut listings: Vec<_> = layout.entries.iter().map(|entry| entry.map(|_| Vec::new())).collect();
    for section in &layout.sections {
        if section.kind == SectionKind::Milestones {
            listings[section.lines.clone()].fill_with(|| Some(Vec::new()));
        }
    }
    for table in tables_across_blank_lines(markdown) {
        for row in &table.rows {
            listings[row.line.number - 1] = Some(references_in_columns(&table.header, row));
        }
    }
    listings
}

/// Returns any id under `Depends on`, and a range or list under `Phase` or `Phases`. There a lone number may be a count.
fn references_in_columns<'a>(header: &Row, row: &Row<'a>) -> Vec<PhaseReference<'a>> {
    const SEPARATORS: [char; 3] = ['-', '–', ','];
    let mut found = Vec::new();
    for (title, cell) in header.cells.iter().zip(&row.cells) {
        let title = words::skip_symbols(title);
        let after_phase = words::strip_any(title, &["phase range", "phases", "phase"]).map(words::skip_symbols);
        let lists_phases = matches!(after_phase, Some("" | "s)"))
            && cell.contains(SEPARATORS)
            && cell.split(SEPARATORS).all(|id| PhaseId::parse(id.trim()).is_some());
        if lists_phases || words::strip_prefix(title, "depend").is_some() {
            found.extend(references::in_list(cell));
        }
    }
    found
}

/// Returns the first version that is a milestone's, as that in `phase 2 of v1.0` is. Any other is that of some tool.
fn milestone_version_in(text: &str, milestones: &Milestones, listed: &HashSet<&Version>) -> Option<Version> {
    for (version, spelling) in Version::mentions(text) {
        let before_of = words::before(text, spelling).strip_suffix(" of ").unwrap_or_default();
        let has_phase = before_of.ends_with(|c: char| c.is_ascii_digit());
        if has_phase || listed.contains(&version) || milestones.with_version(&version).is_some() {
            return Some(version);
        }
    }
    None
}

/// Returns the milestone of an entry that stands in no milestone's block. That is the current one if nothing says
/// otherwise, unless the entry may be history that the roadmap no longer lists.
fn milestone_of_unowned_entry(milestones: &Milestones, entry: &EntryLine, current: Option<usize>) -> Option<usize> {
    if let Some(milestone) = milestones.milestone_of_entry(entry) {
        return Some(milestone);
    }
    let current = current?;
    let with_id = milestones.phases.milestones_with_id(&entry.id);
    let no_other_has_id = with_id.iter().all(|&milestone| milestone == current);
    let names_no_version = milestones.versions_beside(entry).is_empty();
    let is_current = no_other_has_id && names_no_version && milestones.phases.progress_agrees(current, entry);
    is_current.then_some(current)
}
