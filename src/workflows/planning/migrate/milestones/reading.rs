//! Gives each block and each entry of a roadmap to its milestone.

use std::collections::HashMap;

use super::outline::{Outline, SectionKind};
use super::roster::Roster;
use crate::workflows::planning::model::{EntryLine, MilestoneLabel, MilestoneStage, Slug, Version, dates_in};

#[derive(Debug)]
pub struct Milestone {
    pub label: MilestoneLabel,
    pub stage: MilestoneStage,
    /// In file order.
    pub blocks: Vec<usize>,
}

/// A milestone is known by its index in `all`.
pub struct Milestones<'a> {
    pub outline: Outline<'a>,
    pub all: Vec<Milestone>,
    pub roster: Roster,
    /// The lines of `## Milestones` that have a version, and are in no block, each with its index.
    pub listed: Vec<(usize, MilestoneLabel)>,
    /// For each line, the milestone whose block holds it. A line that repeats another milestone's entry has none.
    pub owners: Vec<Option<usize>>,
    by_version: HashMap<Version, usize>,
}

impl<'a> Milestones<'a> {
    /// The blocks that fall to the current milestone stand as a last one of their own, until [`Self::settle`].
    pub(super) fn provisional(outline: Outline<'a>) -> Self {
        let (listed, owners) = (listed(&outline), vec![None; outline.lines.len()]);
        let mut this = Self {
            outline,
            all: Vec::new(),
            roster: Roster::default(),
            listed,
            owners,
            by_version: HashMap::new(),
        };
        this.open_milestones();
        let loose = this.add(MilestoneLabel::default());
        this.place_loose_blocks(loose);
        this.enrol();
        this
    }

    /// `newcomer` is the current milestone, if none of the `stages` is.
    pub(super) fn settle(&mut self, stages: Vec<MilestoneStage>, newcomer: Option<MilestoneLabel>) {
        let blocks = self.all.pop().map(|loose| loose.blocks).unwrap_or_default();
        let loose = self.all.len();
        for (milestone, stage) in self.all.iter_mut().zip(stages) {
            milestone.stage = stage;
        }
        if let Some(label) = newcomer {
            let formed = self.add(label);
            self.all[formed].stage = MilestoneStage::Current;
        }
        let current = self.current();
        for owner in self.owners.iter_mut().filter(|owner| **owner == Some(loose)) {
            *owner = current;
        }
        if let Some(current) = current {
            self.all[current].blocks.extend(blocks);
        }
        for milestone in self.all.iter_mut() {
            milestone.blocks.sort_unstable();
        }
        self.enrol();
    }

    pub fn current(&self) -> Option<usize> {
        self.all
            .iter()
            .position(|milestone| milestone.stage == MilestoneStage::Current)
    }

    pub fn with_version(&self, version: &Version) -> Option<usize> {
        self.by_version.get(version).copied()
    }

    /// Shipped, current, planned; each kind by version.
    pub fn chronology(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.all.len()).collect();
        order.sort_by_key(|&index| (self.all[index].stage, &self.all[index].label.version));
        order
    }

    fn openers(&self, milestone: usize) -> impl Iterator<Item = &MilestoneLabel> {
        self.all[milestone]
            .blocks
            .iter()
            .filter_map(|&block| self.outline.blocks[block].label.as_ref())
    }

    /// The latest date in an opener marked shipped, else on the milestone's entries.
    pub fn shipping_date(&self, milestone: usize) -> Option<&str> {
        let marked = self.openers(milestone).filter(|label| label.mark.is_shipped());
        marked.filter_map(|label| label.date.as_deref()).max().or_else(|| {
            let blocks = self.all[milestone]
                .blocks
                .iter()
                .map(|&block| &self.outline.blocks[block]);
            let entries = blocks.flat_map(|block| self.outline.entries_in(&block.lines));
            let own = entries
                .map(|entry| entry.line - 1)
                .filter(|&line| self.owners[line] == Some(milestone));
            own.flat_map(|line| dates_in(self.outline.lines[line].text)).max()
        })
    }

    /// The milestone that an entry outside the blocks speaks of, by the version on its line or else by its name.
    pub fn subject_of(&self, entry: &EntryLine) -> Option<usize> {
        let versions: Vec<Version> = self.versions_beside(entry).collect();
        let named = versions.iter().find_map(|version| self.with_version(version));
        let lookalike = || self.roster.lookalike(entry).filter(|_| versions.is_empty());
        named.or_else(|| self.roster.namesake(entry)).or_else(lookalike)
    }

    /// The versions on an entry's line that are not part of its name.
    pub fn versions_beside(&self, entry: &EntryLine) -> impl Iterator<Item = Version> {
        let in_name = Version::mentions(&entry.name).count();
        Version::mentions(self.outline.lines[entry.line - 1].text)
            .skip(in_name)
            .map(|(version, _)| version)
    }

    /// The milestone of the label's version, which is new unless that is known.
    fn add(&mut self, label: MilestoneLabel) -> usize {
        let next = self.all.len();
        let index = label
            .version
            .clone()
            .map_or(next, |version| *self.by_version.entry(version).or_insert(next));
        match self.all.get_mut(index) {
            Some(known) if known.label.name.is_empty() => known.label.name = label.name,
            Some(_) => {}
            None => self.all.push(Milestone {
                label,
                stage: MilestoneStage::Planned,
                blocks: Vec::new(),
            }),
        }
        index
    }

    fn give(&mut self, block: usize, milestone: usize) {
        self.all[milestone].blocks.push(block);
        self.owners[self.outline.blocks[block].lines.clone()].fill(Some(milestone));
    }

    fn open_milestones(&mut self) {
        let labels = || {
            self.outline
                .blocks
                .iter()
                .enumerate()
                .filter_map(|(at, block)| Some((at, block.label.as_ref()?)))
        };
        let versioned = labels().filter(|(_, label)| label.version.is_some());
        let by_name: HashMap<Slug, &MilestoneLabel> =
            versioned.map(|(_, label)| (Slug::new(&label.name), label)).collect();
        // `## Current Milestone: Reports` means `### v1.1 Reports`, if there is such a heading.
        let namesake = |label: &MilestoneLabel| {
            by_name
                .get(&Slug::new(&label.name))
                .copied()
                .filter(|_| label.version.is_none())
        };
        let opened: Vec<_> = labels()
            .map(|(at, label)| (at, namesake(label).unwrap_or(label).clone()))
            .collect();
        for (block, label) in opened {
            let milestone = self.add(label);
            self.give(block, milestone);
        }
        // A table of all phases often trails the last milestone's text.
        let (rows, others): (Vec<_>, Vec<_>) = self.members().partition(|(_, entry)| entry.is_row());
        for (milestone, entry) in others.iter() {
            self.roster.add(*milestone, entry);
        }
        for (milestone, entry) in rows.iter() {
            self.disown_repeat(*milestone, entry);
        }
        self.enrol();
    }

    fn place_loose_blocks(&mut self, fallback: usize) {
        for block in 0..self.outline.blocks.len() {
            if self.outline.blocks[block].label.is_some() {
                continue;
            }
            let entries: Vec<&EntryLine> = self.outline.entries_in(&self.outline.blocks[block].lines).collect();
            let has_all = |milestone: &usize| entries.iter().all(|entry| self.roster.lists(*milestone, entry));
            let home = entries.first().and_then(|first| {
                let candidates = self.roster.listing(&first.id, &first.slug).iter().rev().copied();
                self.roster.namesake(first).into_iter().chain(candidates).find(has_all)
            });
            self.give(block, home.unwrap_or(fallback));
            for entry in entries.iter() {
                self.disown_repeat(home.unwrap_or(fallback), entry);
            }
        }
    }

    /// An entry that only repeats another milestone's makes no phase where it stands.
    fn disown_repeat(&mut self, milestone: usize, entry: &EntryLine) {
        let is_elsewhere = || {
            self.roster
                .namesake(entry)
                .is_some_and(|other| self.roster.agrees(other, entry))
        };
        if !entry.slug.is_empty() && !self.roster.lists(milestone, entry) && is_elsewhere() {
            self.owners[entry.line - 1] = None;
        }
    }

    fn members(&self) -> impl Iterator<Item = (usize, &'a EntryLine)> + use<'_, 'a> {
        self.owners
            .iter()
            .zip(&self.outline.entries)
            .filter_map(|(owner, entry)| owner.zip(*entry))
    }

    fn enrol(&mut self) {
        let mut roster = Roster::default();
        for (milestone, entry) in self.members() {
            roster.add(milestone, entry);
        }
        self.roster = roster;
        let strays = self
            .outline
            .entries
            .iter()
            .flatten()
            .filter(|entry| self.owners[entry.line - 1].is_none());
        let subjects: Vec<_> = strays
            .filter_map(|entry| Some((self.subject_of(entry)?, *entry)))
            .collect();
        for (milestone, entry) in subjects {
            self.roster.note_status(milestone, entry);
        }
    }
}

fn listed(outline: &Outline) -> Vec<(usize, MilestoneLabel)> {
    let mut in_block = vec![false; outline.lines.len()];
    for block in outline.blocks.iter() {
        in_block[block.lines.clone()].fill(true);
    }
    let sections = outline
        .sections
        .iter()
        .filter(|section| section.kind == SectionKind::Milestones);
    let lines = sections
        .flat_map(|section| section.lines.clone())
        .filter(|&at| !in_block[at])
        .map(|at| &outline.lines[at]);
    let mut listed = Vec::new();
    for line in lines.filter(|line| line.is_prose()) {
        // In this list, a ticked box says what the symbol does.
        let text = line.text.replace("[x]", "✅").replace("[X]", "✅");
        listed.extend(MilestoneLabel::first_in(&text).map(|label| (line.number - 1, label)));
    }
    listed
}
