//! This module decides where each block of the old roadmap goes, and where the new sections stand.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::piece::Piece;
use super::wording;
use crate::workflows::planning::migrate::milestones::{
    Milestones, RoadmapLayout, RoadmapSection, SectionKind, Wrapping, is_obsolete_heading,
};
use crate::workflows::planning::model::MilestoneStage::{self, Current, Shipped};

/// A section of the new roadmap.
struct NewSection {
    kind: SectionKind,
    pieces: Vec<Piece>,
}

/// The blocks of one milestone that are to stand together in the section of its stage.
struct BlockGroup {
    stage: MilestoneStage,
    /// Blocks of no milestone go to the current section.
    milestone: Option<usize>,
    blocks: Vec<usize>,
}

/// Returns the new roadmap, from top to bottom.
pub fn pieces(milestones: &Milestones) -> Vec<Piece> {
    let layout = &milestones.layout;
    let mut kinds = Vec::new();
    for section in &layout.sections {
        kinds.push(new_kind(milestones, section));
    }

    // A group gathers at its first block that is in the right section. If it has none, it moves as a whole.
    let mut replacements = BTreeMap::new();
    let mut moving: BTreeMap<MilestoneStage, Vec<BlockGroup>> = BTreeMap::new();
    for group in block_groups(milestones, &kinds) {
        for &block in &group.blocks {
            replacements.insert(block, Vec::new());
        }
        let is_in_place = |&block: &usize| kinds[layout.blocks[block].section] == SectionKind::Stage(group.stage);
        if let Some(block) = group.blocks.iter().copied().find(is_in_place) {
            replacements.insert(block, group_pieces(milestones, &group));
        } else {
            moving.entry(group.stage).or_default().push(group);
        }
    }

    let mut sections = replace_blocks(layout, &kinds, replacements);
    add_moving_groups(milestones, &mut sections, moving);
    add_required_sections(milestones, &mut sections);
    let mut pieces: Vec<Piece> = sections.into_iter().flat_map(|section| section.pieces).collect();
    keep_lines(layout, layout.footer..layout.lines.len(), &mut pieces);
    pieces
}

/// Tells what an old section is in the new roadmap: the list of milestones, a stage's section, or `Other`.
fn new_kind(milestones: &Milestones, section: &RoadmapSection) -> SectionKind {
    let heading = milestones.layout.raw_line(section.lines.start);
    let names_no_current = heading.starts_with(wording::CURRENT) && is_obsolete_heading(heading);
    match section.kind {
        SectionKind::Milestones if heading.starts_with(wording::MILESTONES) => section.kind,
        SectionKind::Stage(_) => section.kind,
        // `## Current Milestone: None` stays for as long as it is true.
        SectionKind::Obsolete if names_no_current && milestones.current().is_none() => SectionKind::Stage(Current),
        _ => SectionKind::Other,
    }
}

/// Groups the blocks that may have to move. The groups are in the order of their first blocks.
fn block_groups(milestones: &Milestones, kinds: &[SectionKind]) -> Vec<BlockGroup> {
    let layout = &milestones.layout;
    let mut owners = vec![None; layout.blocks.len()];
    for (index, milestone) in milestones.all.iter().enumerate() {
        for &block in &milestone.blocks {
            owners[block] = Some(index);
        }
    }
    let mut groups: HashMap<Option<usize>, BlockGroup> = HashMap::new();
    for (index, block) in layout.blocks.iter().enumerate() {
        let milestone = owners[index];
        let stage = milestone.map_or(Current, |milestone| milestones.all[milestone].stage);
        let section = &layout.sections[block.section];
        let suits_current_section = stage == Current || block.lines.start == section.lines.start;
        let opens_current_milestone = stage == Current && block.label.is_some();
        let stays = block.is_nested
            || (kinds[block.section] == SectionKind::Stage(Current) && suits_current_section)
            || (section.kind == SectionKind::Other && !opens_current_milestone);
        if !stays {
            let empty = BlockGroup {
                stage,
                milestone,
                blocks: Vec::new(),
            };
            groups.entry(milestone).or_insert(empty).blocks.push(index);
        }
    }
    let mut groups: Vec<BlockGroup> = groups.into_values().collect();
    groups.sort_by_key(|group| group.blocks[0]);
    groups
}

/// Returns a group's blocks in their new order. A shipped milestone gets a `<details>` if it has none.
fn group_pieces(milestones: &Milestones, group: &BlockGroup) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut needs_heading = group.stage != Current;
    for &index in &group.blocks {
        let block = &milestones.layout.blocks[index];
        pieces.push(Piece::Moved(block.lines.clone()));
        // The milestone's heading goes first, as a block above it would read as part of the milestone before.
        if needs_heading && block.label.is_some() {
            pieces.rotate_right(1);
            needs_heading = false;
        }
    }
    if let Some(milestone) = group.milestone
        && group.stage == Shipped
        && milestones
            .blocks(milestone)
            .all(|block| block.wrapping == Wrapping::Bare)
    {
        let summary = wording::summary(milestones, milestone);
        pieces.insert(0, Piece::New(vec!["<details>".to_owned(), summary]));
        pieces.push(Piece::New(vec!["</details>".to_owned()]));
    }
    pieces
}

/// Returns the old sections without their obsolete headings, and with other pieces in the place of some blocks.
fn replace_blocks(
    layout: &RoadmapLayout,
    kinds: &[SectionKind],
    replacements: BTreeMap<usize, Vec<Piece>>,
) -> Vec<NewSection> {
    let mut replacements = replacements.into_iter().peekable();
    let mut sections = Vec::new();
    for (index, section) in layout.sections.iter().enumerate() {
        let kind = kinds[index];
        let mut next_line = section.lines.start;
        let is_obsolete = section.kind == SectionKind::Obsolete && kind == SectionKind::Other;
        if is_obsolete && is_obsolete_heading(layout.raw_line(next_line)) {
            next_line += 1;
        }
        let mut pieces = Vec::new();
        while let Some((block, replacement)) = replacements.next_if(|(block, _)| layout.blocks[*block].section == index)
        {
            keep_lines(layout, next_line..layout.blocks[block].lines.start, &mut pieces);
            pieces.extend(replacement);
            next_line = layout.blocks[block].lines.end;
        }
        keep_lines(layout, next_line..section.lines.end, &mut pieces);
        sections.push(NewSection { kind, pieces });
    }
    sections
}

/// Appends the groups to the sections of their stages. A missing section is made below the one its first block left.
fn add_moving_groups(
    milestones: &Milestones,
    sections: &mut Vec<NewSection>,
    moving: BTreeMap<MilestoneStage, Vec<BlockGroup>>,
) {
    let mut created = BTreeMap::new();
    for (stage, groups) in moving {
        let section = match position(sections, SectionKind::Stage(stage)) {
            Some(index) => &mut sections[index],
            None => created
                .entry(groups[0].blocks[0])
                .or_insert(empty_section(milestones, stage)),
        };
        for group in &groups {
            section.pieces.extend(group_pieces(milestones, group));
        }
    }
    // Inserting from the bottom keeps the indices above valid.
    for (first_block, section) in created.into_iter().rev() {
        sections.insert(milestones.layout.blocks[first_block].section + 1, section);
    }
}

/// Adds `## Milestones`, its lines and an empty current section, where they are missing.
fn add_required_sections(milestones: &Milestones, sections: &mut Vec<NewSection>) {
    let old_list = position(sections, SectionKind::Milestones);
    let first_stage = sections.iter().position(|section| section.kind != SectionKind::Other);
    let list = old_list.or(first_stage).unwrap_or(sections.len());
    if old_list.is_none() {
        let kind = SectionKind::Milestones;
        let pieces = vec![Piece::New(vec![wording::MILESTONES.to_owned()])];
        sections.insert(list, NewSection { kind, pieces });
    }
    let is_filled = !milestones.listed.is_empty() && matches!(sections[list].pieces[0], Piece::Kept(_));
    if !is_filled && !milestones.all.is_empty() {
        let lines = Piece::New(wording::list(milestones));
        append_above_rule(&milestones.layout, &mut sections[list].pieces, lines);
    }
    if position(sections, SectionKind::Stage(Current)).is_none() {
        sections.insert(list + 1, empty_section(milestones, Current));
    }
}

fn position(sections: &[NewSection], kind: SectionKind) -> Option<usize> {
    sections.iter().position(|section| section.kind == kind)
}

fn empty_section(milestones: &Milestones, stage: MilestoneStage) -> NewSection {
    let kind = SectionKind::Stage(stage);
    let pieces = vec![Piece::New(vec![wording::heading(milestones, stage)])];
    NewSection { kind, pieces }
}

/// Appends to a section, but keeps a closing `---` last.
fn append_above_rule(layout: &RoadmapLayout, pieces: &mut Vec<Piece>, new: Piece) {
    if let Some(&Piece::Kept(Range { start, end })) = pieces.last()
        && layout.raw_line(end - 1).trim() == "---"
    {
        pieces.pop();
        keep_lines(layout, start..end - 1, pieces);
        pieces.extend([new, Piece::Kept(end - 1..end)]);
    } else {
        pieces.push(new);
    }
}

/// Appends old lines, without the blank ones at either end.
fn keep_lines(layout: &RoadmapLayout, lines: Range<usize>, pieces: &mut Vec<Piece>) {
    let lines = layout.trimmed(lines);
    if !lines.is_empty() {
        pieces.push(Piece::Kept(lines));
    }
}
