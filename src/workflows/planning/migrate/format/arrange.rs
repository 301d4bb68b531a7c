//! Decides where each block goes, and where the new sections stand.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::piece::Piece;
use super::wording;
use crate::workflows::planning::migrate::milestones::{Milestones, Outline, Section, SectionKind, Wrapping};
use crate::workflows::planning::model::MilestoneStage;

/// A section of the new roadmap.
struct Part {
    role: Option<Role>,
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Milestones,
    Gathering(MilestoneStage),
}

/// Blocks that travel together: those of one shipped or planned milestone, or those bound for the current section.
struct Group {
    stage: MilestoneStage,
    milestone: Option<usize>,
    blocks: Vec<usize>,
}

pub fn pieces(milestones: &Milestones) -> Vec<Piece> {
    let outline = &milestones.outline;
    let roles: Vec<_> = outline
        .sections
        .iter()
        .map(|section| role(milestones, section))
        .collect();
    // What stands in the place of each block that leaves, and the groups that are bound for another section.
    let (mut replaced, mut arriving) = (BTreeMap::new(), BTreeMap::<MilestoneStage, Vec<Group>>::new());
    for group in groups(milestones, &roles) {
        replaced.extend(group.blocks.iter().map(|&block| (block, Vec::new())));
        let is_home = |block: &&usize| roles[outline.blocks[**block].section] == Some(Role::Gathering(group.stage));
        match group.blocks.iter().find(is_home) {
            Some(&block) => _ = replaced.insert(block, group.pieces(milestones)),
            None => arriving.entry(group.stage).or_default().push(group),
        }
    }
    let mut parts = remainders(outline, &roles, replaced);
    let mut created = Vec::new();
    for (stage, groups) in arriving {
        let (role, pieces) = (
            Some(Role::Gathering(stage)),
            groups.iter().flat_map(|group| group.pieces(milestones)),
        );
        match parts.iter_mut().find(|part| part.role == role) {
            Some(existing) => existing.pieces.extend(pieces),
            None => created.push((groups[0].blocks[0], Part::new(milestones, stage, pieces))),
        }
    }
    created.sort_by_key(|(first_block, _)| *first_block);
    for (first_block, part) in created.into_iter().rev() {
        parts.insert(outline.blocks[first_block].section + 1, part);
    }
    complete(milestones, &mut parts);
    parts
        .into_iter()
        .flat_map(|part| part.pieces)
        .chain(kept(outline, outline.footer..outline.lines.len()))
        .collect()
}

fn role(milestones: &Milestones, section: &Section) -> Option<Role> {
    let heading = milestones.outline.raw(section.lines.start);
    match section.kind {
        SectionKind::Milestones if heading.starts_with(wording::MILESTONES) => Some(Role::Milestones),
        SectionKind::Gathering(stage) => Some(Role::Gathering(stage)),
        // `## Current Milestone: None` stays for as long as it is true.
        SectionKind::Obsolete if heading.starts_with(wording::CURRENT) && Outline::is_dispensable(heading) => {
            milestones
                .current()
                .is_none()
                .then_some(Role::Gathering(MilestoneStage::Current))
        }
        _ => None,
    }
}

/// The blocks to gather, in the order of each group's first.
fn groups(milestones: &Milestones, roles: &[Option<Role>]) -> Vec<Group> {
    let outline = &milestones.outline;
    let owned = milestones
        .all
        .iter()
        .enumerate()
        .flat_map(|(index, each)| each.blocks.iter().map(move |&block| (block, index)));
    let owners: HashMap<usize, usize> = owned.collect();
    let (mut groups, mut positions) = (Vec::<Group>::new(), HashMap::new());
    for (index, block) in outline.blocks.iter().enumerate() {
        let (milestone, section) = (owners.get(&index).copied(), &outline.sections[block.section]);
        let stage = milestone.map_or(MilestoneStage::Current, |milestone| milestones.all[milestone].stage);
        let is_in_current = roles[block.section] == Some(Role::Gathering(MilestoneStage::Current));
        let stays = block.is_nested
            || (is_in_current && (stage == MilestoneStage::Current || block.lines.start == section.lines.start))
            || (section.kind == SectionKind::Other && !(stage == MilestoneStage::Current && block.label.is_some()));
        if !stays {
            let position = *positions.entry(milestone).or_insert_with(|| {
                groups.push(Group {
                    stage,
                    milestone,
                    blocks: Vec::new(),
                });
                groups.len() - 1
            });
            groups[position].blocks.push(index);
        }
    }
    groups
}

impl Group {
    fn pieces(&self, milestones: &Milestones) -> Vec<Piece> {
        let all_blocks = &milestones.outline.blocks;
        let mut blocks: Vec<_> = self.blocks.iter().map(|&block| &all_blocks[block]).collect();
        // Above its opener, a loose block would read as part of the milestone before.
        if let Some(opener) = blocks
            .iter()
            .position(|block| block.label.is_some())
            .filter(|_| self.stage != MilestoneStage::Current)
        {
            blocks[..=opener].rotate_right(1);
        }
        let moved = blocks.into_iter().map(|block| Piece::Moved(block.lines.clone()));
        let is_bare = |index: &usize| {
            milestones.all[*index]
                .blocks
                .iter()
                .all(|&block| all_blocks[block].wrapping == Wrapping::Bare)
        };
        match self
            .milestone
            .filter(|_| self.stage == MilestoneStage::Shipped)
            .filter(is_bare)
        {
            Some(milestone) => {
                let opening = Piece::New(vec!["<details>".to_owned(), wording::summary(milestones, milestone)]);
                [opening]
                    .into_iter()
                    .chain(moved)
                    .chain([Piece::New(vec!["</details>".to_owned()])])
                    .collect()
            }
            None => moved.collect(),
        }
    }
}

impl Part {
    fn new(milestones: &Milestones, stage: MilestoneStage, pieces: impl IntoIterator<Item = Piece>) -> Self {
        let heading = Piece::New(vec![wording::heading(milestones, stage)]);
        Self {
            role: Some(Role::Gathering(stage)),
            pieces: [heading].into_iter().chain(pieces).collect(),
        }
    }
}

/// What is left of each section.
fn remainders(outline: &Outline, roles: &[Option<Role>], replaced: BTreeMap<usize, Vec<Piece>>) -> Vec<Part> {
    let mut replaced = replaced
        .into_iter()
        .map(|(block, pieces)| (&outline.blocks[block], pieces))
        .peekable();
    let parts = outline
        .sections
        .iter()
        .zip(roles)
        .enumerate()
        .map(|(index, (section, &role))| {
            let loses_heading = section.kind == SectionKind::Obsolete
                && role.is_none()
                && Outline::is_dispensable(outline.raw(section.lines.start));
            let (mut pieces, mut from) = (Vec::new(), section.lines.start + usize::from(loses_heading));
            while let Some((block, replacement)) = replaced.next_if(|(block, _)| block.section == index) {
                pieces.extend(kept(outline, from..block.lines.start).into_iter().chain(replacement));
                from = block.lines.end;
            }
            pieces.extend(kept(outline, from..section.lines.end));
            Part { role, pieces }
        });
    parts.collect()
}

/// Adds `## Milestones`, its lines and an empty current section, where they are wanting.
fn complete(milestones: &Milestones, parts: &mut Vec<Part>) {
    let list = parts
        .iter()
        .position(|part| part.role == Some(Role::Milestones))
        .unwrap_or_else(|| {
            let at = parts.iter().position(|part| part.role.is_some()).unwrap_or(parts.len());
            parts.insert(
                at,
                Part {
                    role: Some(Role::Milestones),
                    pieces: vec![Piece::New(vec![wording::MILESTONES.to_owned()])],
                },
            );
            at
        });
    let is_filled = !milestones.listed.is_empty() && matches!(parts[list].pieces[0], Piece::Kept(_));
    if !is_filled && !milestones.all.is_empty() {
        insert_above_rule(
            &milestones.outline,
            &mut parts[list].pieces,
            Piece::New(wording::list(milestones)),
        );
    }
    if parts
        .iter()
        .all(|part| part.role != Some(Role::Gathering(MilestoneStage::Current)))
    {
        parts.insert(list + 1, Part::new(milestones, MilestoneStage::Current, []));
    }
}

/// Appends to a section, but keeps a closing `---` last.
fn insert_above_rule(outline: &Outline, pieces: &mut Vec<Piece>, new: Piece) {
    let ends_in_rule =
        |piece: &mut Piece| matches!(piece, Piece::Kept(lines) if outline.raw(lines.end - 1).trim() == "---");
    match pieces.pop_if(ends_in_rule) {
        Some(Piece::Kept(Range { start, end })) => {
            pieces.extend(
                kept(outline, start..end - 1)
                    .into_iter()
                    .chain([new, Piece::Kept(end - 1..end)]),
            );
        }
        _ => pieces.push(new),
    }
}

fn kept(outline: &Outline, lines: Range<usize>) -> Option<Piece> {
    Some(outline.trimmed(lines))
        .filter(|lines| !lines.is_empty())
        .map(Piece::Kept)
}
