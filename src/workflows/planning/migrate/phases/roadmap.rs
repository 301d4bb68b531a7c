//! Renumbers ROADMAP.md. A shipped milestone's lines are history, and keep their numbers.

use std::collections::HashSet;

use super::map::{Edits, Map, respelled};
use super::paths::Paths;
use super::references::{self, Kind, Reference};
use crate::text::markdown::{Line, Markdown};
use crate::text::table::{Row, tables_across_blank_lines};
use crate::text::words;
use crate::workflows::planning::migrate::milestones::{Milestones, SectionKind};
use crate::workflows::planning::model::{EntryLine, MilestoneStage, PhaseId, Version};

pub fn edits(markdown: &Markdown, milestones: &Milestones, maps: &[Map], paths: &Paths) -> Edits {
    let outline = &milestones.outline;
    // The lines that count even outside the blocks, each with the references that only its column reveals.
    let mut listings: Vec<Option<Vec<Reference>>> =
        outline.entries.iter().map(|entry| entry.map(|_| Vec::new())).collect();
    for section in outline
        .sections
        .iter()
        .filter(|section| section.kind == SectionKind::Milestones)
    {
        listings[section.lines.clone()].fill_with(|| Some(Vec::new()));
    }
    for table in tables_across_blank_lines(markdown) {
        for row in table.rows.iter() {
            listings[row.line.number - 1] = Some(in_columns(&table.header, row));
        }
    }
    let listed = milestones
        .listed
        .iter()
        .filter_map(|(_, label)| label.version.as_ref())
        .collect();
    let subjects = Subjects {
        milestones,
        listed,
        current: milestones.current(),
    };
    let is_live = |milestone: &usize| milestones.all[*milestone].stage != MilestoneStage::Shipped;
    let mut edits = Edits::default();
    for ((line, listing), &owner) in outline.lines.iter().zip(listings).zip(&milestones.owners) {
        if !line.is_prose() || !owner.as_ref().map_or(listing.is_some(), is_live) {
            continue;
        }
        let entry = outline.entries[line.number - 1];
        let subject = subjects.of(line, entry, owner);
        if owner.is_some() || subject.as_ref().is_none_or(is_live) {
            paths.rewrite(line.text, line.start, subject, &mut edits);
        }
        let Some(map) = subject.filter(is_live).map(|milestone| &maps[milestone]) else {
            continue;
        };
        if let Some(entry) = entry {
            let spelling = &outline.source.text()[entry.id_span.clone()];
            edits.offer(
                entry.id_span.clone(),
                map.phase(&entry.id).map(|new| respelled(spelling, new)),
            );
        }
        let found = references::in_line(line.text)
            .into_iter()
            .chain(listing.into_iter().flatten());
        for reference in found.filter(|reference| reference.kind != Kind::Total) {
            edits.offer(line.range_of(reference.spelling), map.respell(&reference));
        }
    }
    edits
}

/// A range or list under `Phase` or `Phases`, where a lone number may be a count; and any id under `Depends on`.
fn in_columns<'a>(header: &Row, row: &Row<'a>) -> Vec<Reference<'a>> {
    let has_several = |cell: &str| {
        let separators = ['-', '–', ','];
        cell.contains(separators) && cell.split(separators).all(|id| PhaseId::parse(id.trim()).is_some())
    };
    let cells = header.cells.iter().zip(&row.cells).filter(|(title, cell)| {
        let title = words::skip_symbols(title);
        let after_phase = words::strip_any(title, &["phase range", "phases", "phase"]).map(words::skip_symbols);
        words::strip_prefix(title, "depend").is_some() || (matches!(after_phase, Some("" | "s)")) && has_several(cell))
    });
    cells.flat_map(|(_, cell)| references::in_list(cell)).collect()
}

struct Subjects<'s> {
    milestones: &'s Milestones<'s>,
    /// The versions in `## Milestones`, some of which may have no block.
    listed: HashSet<&'s Version>,
    current: Option<usize>,
}

impl Subjects<'_> {
    /// The milestone whose numbers a line uses.
    fn of(&self, line: &Line, entry: Option<&EntryLine>, owner: Option<usize>) -> Option<usize> {
        match (entry, owner) {
            (Some(_), Some(owner)) => Some(owner),
            (Some(entry), None) => self.milestones.subject_of(entry).or_else(|| self.by_id_alone(entry)),
            (None, _) => {
                // Any other version is that of some tool, unless it is said to have the phase.
                let is_milestone = |(version, spelling): &(Version, &str)| {
                    self.milestones.with_version(version).is_some()
                        || self.listed.contains(version)
                        || words::before(line.text, spelling)
                            .strip_suffix(" of ")
                            .is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()))
                };
                Version::mentions(line.text)
                    .find(is_milestone)
                    .map_or(owner, |(version, _)| self.milestones.with_version(&version))
            }
        }
    }

    /// The current milestone, unless the entry may be history that the roadmap no longer lists.
    fn by_id_alone(&self, entry: &EntryLine) -> Option<usize> {
        let roster = &self.milestones.roster;
        self.current.filter(|&current| {
            roster.with_id(&entry.id).iter().all(|&milestone| milestone == current)
                && roster.agrees(current, entry)
                && self.milestones.versions_beside(entry).next().is_none()
        })
    }
}
