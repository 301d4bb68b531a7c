//! This module gives each block and each entry of a roadmap to its milestone.

use std::collections::HashMap;

use super::layout::{MilestoneBlock, RoadmapLayout, SectionKind};
use super::listed_phases::ListedPhases;
use crate::workflows::planning::model::MilestoneStage::{self, Current, Planned};
use crate::workflows::planning::model::{EntryLine, MilestoneLabel, Slug, Version, dates_in};

/// One milestone, with the blocks of the roadmap that belong to it.
#[derive(Debug)]
pub struct RoadmapMilestone {
    pub label: MilestoneLabel,
    pub stage: MilestoneStage,
    /// These are indices into the layout's blocks, in file order.
    pub blocks: Vec<usize>,
}

/// The milestones of a roadmap. Everywhere else, a milestone is given by its index in `all`.
pub struct Milestones<'a> {
    pub layout: RoadmapLayout<'a>,
    pub all: Vec<RoadmapMilestone>,
    pub phases: ListedPhases,
    /// These are the lines of `## Milestones` that have a version and are in no block, each with its index.
    pub listed: Vec<(usize, MilestoneLabel)>,
    /// Each line is owned by the milestone whose block holds it, unless it repeats another milestone's entry.
    pub owners: Vec<Option<usize>>,
    by_version: HashMap<Version, usize>,
}

impl<'a> Milestones<'a> {
    /// Until [`Self::set_stages`], the last milestone is a placeholder that holds the blocks of no other.
    pub(super) fn without_stages(layout: RoadmapLayout<'a>) -> Self {
        let mut milestones = Self {
            listed: listed_milestones(&layout),
            owners: vec![None; layout.lines.len()],
            layout,
            all: Vec::new(),
            phases: ListedPhases::default(),
            by_version: HashMap::new(),
        };
        milestones.assign_labelled_blocks();
        milestones.disown_repeated_rows();
        milestones.collect_phases();
        let placeholder = milestones.find_or_add(MilestoneLabel::default());
        milestones.assign_unlabelled_blocks(placeholder);
        milestones.collect_phases();
        milestones
    }

    /// Sets the stages, and gives the placeholder's blocks to the current milestone, which may be `new_current`.
    pub(super) fn set_stages(&mut self, stages: Vec<MilestoneStage>, new_current: Option<MilestoneLabel>) {
        let Some(removed) = self.all.pop() else { return };
        let placeholder = self.all.len();
        for (milestone, stage) in self.all.iter_mut().zip(stages) {
            milestone.stage = stage;
        }
        if let Some(label) = new_current {
            let index = self.find_or_add(label);
            self.all[index].stage = Current;
        }
        let current = self.current();
        for owner in self.owners.iter_mut().filter(|owner| **owner == Some(placeholder)) {
            *owner = current;
        }
        if let Some(current) = current {
            self.all[current].blocks.extend(removed.blocks);
        }
        for milestone in &mut self.all {
            milestone.blocks.sort_unstable();
        }
        self.collect_phases();
    }

    pub fn current(&self) -> Option<usize> {
        self.all.iter().position(|milestone| milestone.stage == Current)
    }

    pub fn with_version(&self, version: &Version) -> Option<usize> {
        self.by_version.get(version).copied()
    }

    pub fn with_version_of(&self, label: &MilestoneLabel) -> Option<usize> {
        self.with_version(label.version.as_ref()?)
    }

    pub fn version(&self, milestone: usize) -> Option<&Version> {
        self.all[milestone].label.version.as_ref()
    }

    pub fn has_phases(&self, milestone: usize) -> bool {
        self.phases.in_milestone(milestone).next().is_some()
    }

    pub fn blocks(&self, milestone: usize) -> impl Iterator<Item = &MilestoneBlock> {
        let indices = &self.all[milestone].blocks;
        indices.iter().map(|&index| &self.layout.blocks[index])
    }

    /// Returns the shipped milestones, the current one and the planned ones, each kind by version.
    pub fn chronology(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.all.len()).collect();
        order.sort_by_key(|&index| (self.all[index].stage, self.version(index)));
        order
    }

    /// Returns the latest date in a heading or summary that is marked shipped, or else on the milestone's entries.
    pub fn shipping_date(&self, milestone: usize) -> Option<&str> {
        let mut on_labels = None;
        let mut on_entries = None;
        for block in self.blocks(milestone) {
            if let Some(label) = block.label.as_ref().filter(|label| label.mark.is_shipped()) {
                on_labels = on_labels.max(label.date.as_deref());
            }
            for entry in self.layout.entries_in(&block.lines) {
                if self.owners[entry.line - 1] == Some(milestone) {
                    on_entries = on_entries.max(dates_in(self.layout.lines[entry.line - 1].text).max());
                }
            }
        }
        on_labels.or(on_entries)
    }

    /// Returns the milestone that an entry outside the blocks speaks of, by a version on its line or else by its name.
    pub fn milestone_of_entry(&self, entry: &EntryLine) -> Option<usize> {
        let versions = self.versions_beside(entry);
        let by_version = versions.iter().find_map(|version| self.with_version(version));
        match by_version.or_else(|| self.phases.milestone_by_name(entry)) {
            None if versions.is_empty() => self.phases.milestone_by_similar_name(entry),
            found => found,
        }
    }

    /// Returns the versions on an entry's line that are not part of its name.
    pub fn versions_beside(&self, entry: &EntryLine) -> Vec<Version> {
        let in_name = Version::mentions(&entry.name).count();
        let on_line = Version::mentions(self.layout.lines[entry.line - 1].text);
        on_line.skip(in_name).map(|(version, _)| version).collect()
    }

    /// Returns the milestone of the label's version, which is added if there is none.
    fn find_or_add(&mut self, label: MilestoneLabel) -> usize {
        if let Some(index) = self.with_version_of(&label) {
            if self.all[index].label.name.is_empty() {
                self.all[index].label.name = label.name;
            }
            return index;
        }
        if let Some(version) = &label.version {
            self.by_version.insert(version.clone(), self.all.len());
        }
        self.all.push(RoadmapMilestone {
            label,
            stage: Planned,
            blocks: Vec::new(),
        });
        self.all.len() - 1
    }

    fn assign_block(&mut self, block: usize, milestone: usize) {
        self.all[milestone].blocks.push(block);
        self.owners[self.layout.blocks[block].lines.clone()].fill(Some(milestone));
    }

    fn assign_labelled_blocks(&mut self) {
        let mut versioned_by_name = HashMap::new();
        for label in self.layout.blocks.iter().filter_map(|block| block.label.as_ref()) {
            if label.version.is_some() {
                versioned_by_name.insert(Slug::new(&label.name), label.clone());
            }
        }
        for block in 0..self.layout.blocks.len() {
            let Some(label) = &self.layout.blocks[block].label else {
                continue;
            };
            let label = match versioned_by_name.get(&Slug::new(&label.name)) {
                // `## Current Milestone: Reports` means `### v1.1 Reports`, if there is such a heading.
                Some(versioned) if label.version.is_none() => versioned,
                _ => label,
            };
            let milestone = self.find_or_add(label.clone());
            self.assign_block(block, milestone);
        }
    }

    /// A table of all phases often trails the last milestone's text, and its rows are not that milestone's phases.
    fn disown_repeated_rows(&mut self) {
        let mut rows = Vec::new();
        for &entry in self.layout.entries.iter().flatten() {
            match self.owners[entry.line - 1] {
                Some(milestone) if entry.is_row() => rows.push((milestone, entry)),
                Some(milestone) => self.phases.add(milestone, entry),
                None => {}
            }
        }
        for (milestone, row) in rows {
            self.disown_if_repeated(milestone, row);
        }
    }

    /// Gives each block without a label to a milestone that lists all its phases, or else to the placeholder.
    fn assign_unlabelled_blocks(&mut self, placeholder: usize) {
        for block in 0..self.layout.blocks.len() {
            if self.layout.blocks[block].label.is_some() {
                continue;
            }
            let entries: Vec<&EntryLine> = self.layout.entries_in(&self.layout.blocks[block].lines).collect();
            let milestone = self.milestone_listing_all(&entries).unwrap_or(placeholder);
            self.assign_block(block, milestone);
            for entry in entries {
                self.disown_if_repeated(milestone, entry);
            }
        }
    }

    fn milestone_listing_all(&self, entries: &[&EntryLine]) -> Option<usize> {
        let first = entries.first()?;
        let lists_all = |milestone: &usize| entries.iter().all(|entry| self.phases.contains(*milestone, entry));
        let likeliest = self.phases.milestone_by_name(first).filter(lists_all);
        let candidates = self.phases.milestones_with_name(&first.id, &first.slug);
        likeliest.or_else(|| candidates.iter().copied().rfind(lists_all))
    }

    /// An entry that only repeats another milestone's makes no phase where it stands.
    fn disown_if_repeated(&mut self, milestone: usize, entry: &EntryLine) {
        if !entry.slug.is_empty()
            && !self.phases.contains(milestone, entry)
            && let Some(other) = self.phases.milestone_by_name(entry)
            && self.phases.progress_agrees(other, entry)
        {
            self.owners[entry.line - 1] = None;
        }
    }

    /// Builds `phases` anew from the entries. One that no milestone owns adds only its progress.
    fn collect_phases(&mut self) {
        self.phases = ListedPhases::default();
        let mut unowned = Vec::new();
        for &entry in self.layout.entries.iter().flatten() {
            match self.owners[entry.line - 1] {
                Some(milestone) => self.phases.add(milestone, entry),
                None => unowned.push(entry),
            }
        }
        // Progress helps to tell an entry's milestone, so all are told before any is added.
        let milestones: Vec<_> = unowned.iter().map(|entry| self.milestone_of_entry(entry)).collect();
        for (entry, milestone) in unowned.into_iter().zip(milestones) {
            if let Some(milestone) = milestone {
                self.phases.add_progress(milestone, entry);
            }
        }
    }
}

fn listed_milestones(layout: &RoadmapLayout) -> Vec<(usize, MilestoneLabel)> {
    let mut is_in_list = vec![false; layout.lines.len()];
    for section in &layout.sections {
        is_in_list[section.lines.clone()].fill(section.kind == SectionKind::Milestones);
    }
    for block in &layout.blocks {
        is_in_list[block.lines.clone()].fill(false);
    }
    let mut listed = Vec::new();
    for (index, line) in layout.lines.iter().enumerate() {
        if is_in_list[index] && line.is_prose() {
            // In this list, a ticked box says what the symbol does.
            let text = line.text.replace("[x]", "✅").replace("[X]", "✅");
            if let Some(label) = MilestoneLabel::first_in(&text) {
                listed.push((index, label));
            }
        }
    }
    listed
}
