//! This module decides which milestones are shipped, which one is current, and which are planned.

use super::layout::{MilestoneBlock, RoadmapLayout, RoadmapSection, SectionKind};
use super::reading::Milestones;
use crate::disk::relative_to;
use crate::report::Failure;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::MilestoneStage::{self, Current, Planned, Shipped};
use crate::workflows::planning::model::{
    MilestoneLabel, MilestoneStatus, PlanningTree, Roadmap, StateFile, StateFolder, Version,
};

impl<'a> Milestones<'a> {
    /// The failure says why the stages cannot be trusted. A repair that depends on them must end with it.
    pub fn read(tree: &PlanningTree, roadmap: &'a Roadmap, markdown: &'a Markdown) -> (Self, Result<(), Failure>) {
        let mut milestones = Self::without_stages(RoadmapLayout::read(roadmap, markdown));
        let evidence = StageEvidence::gather(tree, &milestones);
        let stages = evidence.stages();
        let certainty = evidence.require_certain(roadmap, &stages);
        let new_current = evidence.new_current_milestone(&stages);
        milestones.set_stages(stages, new_current);
        (milestones, certainty)
    }
}

/// Returns the milestone that STATE.md names, in its text or else in its frontmatter.
pub fn milestone_in_state(state: &StateFile) -> Option<MilestoneLabel> {
    let places = [state.milestone_line.as_ref(), state.frontmatter.scalar("milestone")];
    places.into_iter().flatten().find_map(|text| {
        // `milestone: 1.0` has no `v`.
        MilestoneLabel::first_in(&text.value).or_else(|| MilestoneLabel::first_in(&format!("v{}", text.value)))
    })
}

/// What one place says of a milestone's stage.
pub(super) struct StageStatement {
    /// It is worded for a message: `line 7 of ROADMAP.md`.
    pub place: String,
    pub status: MilestoneStatus,
}

impl StageStatement {
    /// `line` counts from 0.
    fn in_roadmap(line: usize, status: MilestoneStatus) -> Self {
        let place = format!("line {} of ROADMAP.md", line + 1);
        Self { place, status }
    }
}

/// What the roadmap, the archive, STATE.md and the phase directories say of each milestone.
pub(super) struct StageEvidence<'a> {
    tree: &'a PlanningTree,
    pub milestones: &'a Milestones<'a>,
    /// This is the index of the last milestone, a stand-in for the blocks that belong to no real one.
    pub placeholder: usize,
    /// Each milestone has its statements, and those in its own blocks come first.
    pub statements: Vec<Vec<StageStatement>>,
    /// These have shipped by `## Milestones` or the archive, whether or not they have a block.
    recorded_as_shipped: Vec<MilestoneLabel>,
    /// STATE.md names this milestone.
    pub in_state: Option<MilestoneLabel>,
}

impl<'a> StageEvidence<'a> {
    fn gather(tree: &'a PlanningTree, milestones: &'a Milestones<'a>) -> Self {
        let mut evidence = Self {
            tree,
            milestones,
            placeholder: milestones.all.len() - 1,
            statements: Vec::new(),
            recorded_as_shipped: Vec::new(),
            in_state: tree.state.as_deref().and_then(milestone_in_state),
        };
        for milestone in 0..milestones.all.len() {
            let blocks = milestones.blocks(milestone);
            let statements = blocks.flat_map(|block| statements_in(&milestones.layout, block));
            evidence.statements.push(statements.collect());
        }
        for (line, label) in &milestones.listed {
            evidence.add_statement(label.clone(), StageStatement::in_roadmap(*line, label.mark));
        }
        for (label, file) in tree.archive.shipped_milestones() {
            let place = relative_to(&tree.path, file);
            let status = MilestoneStatus {
                stage: Some(Shipped),
                ..MilestoneStatus::default()
            };
            evidence.add_statement(label, StageStatement { place, status });
        }
        evidence
    }

    fn add_statement(&mut self, label: MilestoneLabel, statement: StageStatement) {
        let milestone = self.milestones.with_version_of(&label);
        if statement.status.is_shipped() {
            self.recorded_as_shipped.push(label);
        }
        if let Some(milestone) = milestone {
            self.statements[milestone].push(statement);
        }
    }

    /// Returns the stage of each milestone but the placeholder.
    fn stages(&self) -> Vec<MilestoneStage> {
        let with_phases = (0..self.placeholder).filter(|&milestone| self.milestones.has_phases(milestone));
        let latest = with_phases
            .filter_map(|milestone| self.milestones.version(milestone))
            .max();
        let mut stages = vec![Shipped; self.placeholder];
        let mut unshipped: Vec<usize> = (0..self.placeholder).collect();
        unshipped.retain(|&milestone| !self.is_shipped(milestone, latest));
        for &milestone in &unshipped {
            stages[milestone] = Planned;
        }
        if let Some(current) = self.current_among(unshipped) {
            stages[current] = Current;
        }
        stages
    }

    /// Tells whether each phase is finished, by the roadmap or else by its directory. `None` is one that neither tells.
    pub fn finished_phases(&self, milestone: usize) -> Vec<Option<bool>> {
        let mut finished = Vec::new();
        for (id, phase) in self.milestones.phases.in_milestone(milestone) {
            let mut on_disk = Vec::from_iter(self.tree.phases_with(id));
            on_disk.retain(|candidate| phase.has_name_like(&candidate.slug));
            finished.push(match (phase.progress, on_disk.as_slice()) {
                (Some(progress), _) => Some(progress.is_finished()),
                (None, [only]) if only.directory().folder == StateFolder::Flat => Some(only.pairing.all_plans_ran()),
                (None, [only]) => Some(only.directory().folder == StateFolder::Completed),
                (None, _) => None,
            });
        }
        finished
    }

    /// Returns the milestone that `## Current Milestone:` names.
    pub fn named_current(&self) -> Option<usize> {
        let mut sections = self.milestones.layout.sections.iter();
        let section = sections.find(|section| section.kind == SectionKind::Stage(Current))?;
        self.milestones.owners[section.lines.start]
    }

    /// Returns the stage that is written down. Unless the first statement says shipped, the milestone's own heading
    /// counts most, then the section that it is in, then that statement.
    pub fn stated_stage(&self, milestone: usize) -> Option<MilestoneStage> {
        let first_stated = self.statements[milestone].iter().find_map(|said| said.status.stage);
        if first_stated == Some(Shipped) {
            return first_stated;
        }
        let mut by_heading = None;
        let mut by_section = None;
        for block in self.milestones.blocks(milestone) {
            let Some(label) = &block.label else { continue };
            let section = &self.milestones.layout.sections[block.section];
            by_heading = by_heading.or(label.mark.stage);
            by_section = by_section.or(self.stage_by_section(section, milestone));
        }
        by_heading.or(by_section).or(first_stated)
    }

    /// Returns the stage that a section gives a milestone that opens in it.
    fn stage_by_section(&self, section: &RoadmapSection, milestone: usize) -> Option<MilestoneStage> {
        let milestones = self.milestones;
        let heading = section.lines.start;
        match section.kind {
            // History often trails the current milestone with no heading of its own.
            SectionKind::Stage(Current) => {
                let named = milestones.owners[heading].and_then(|named| milestones.version(named));
                (milestones.version(milestone) >= named).then_some(Current)
            }
            SectionKind::Stage(stage) => Some(stage),
            SectionKind::Obsolete => {
                let (_, title) = milestones.layout.lines[heading].heading()?;
                let rest = words::strip_phrase(words::skip_symbols(title), "current milestone")?;
                words::skip_symbols(rest).is_empty().then_some(Current)
            }
            _ => None,
        }
    }

    /// `latest` is the highest version that has phases.
    fn is_shipped(&self, milestone: usize, latest: Option<&Version>) -> bool {
        if let Some(stage) = self.stated_stage(milestone) {
            return stage == Shipped;
        }
        // The last milestone stays open, every box ticked, until Kata's own command completes it.
        let is_followed = self.milestones.version(milestone) < latest || self.milestones.has_phases(self.placeholder);
        let is_finished = self.finished_phases(milestone).iter().all(|done| *done == Some(true));
        self.milestones.has_phases(milestone) && is_finished && is_followed
    }

    /// Returns the one that `## Current Milestone:` names, else the lowest marked current, else the lowest begun.
    fn current_among(&self, mut unshipped: Vec<usize>) -> Option<usize> {
        if let Some(named) = self.named_current() {
            return Some(named);
        }
        unshipped.sort_by_key(|&milestone| self.milestones.version(milestone));
        let is_marked = |milestone: &usize| self.stated_stage(*milestone) == Some(Current);
        let marked = unshipped.iter().copied().find(is_marked);
        marked.or_else(|| unshipped.into_iter().find(|&milestone| self.has_begun(milestone)))
    }

    fn has_begun(&self, milestone: usize) -> bool {
        let milestones = self.milestones;
        let version = milestones.version(milestone);
        let is_in_state = self.in_state.iter().any(|label| label.version.as_ref() == version);
        let has_done_phase = milestones
            .phases
            .in_milestone(milestone)
            .any(|(_, phase)| phase.is_finished());
        let is_planned = self.stated_stage(milestone) == Some(Planned);
        milestones.has_phases(milestone) && (!is_planned || has_done_phase || is_in_state)
    }

    /// If no milestone is current, returns the one that `## Milestones` marks so, or one for the placeholder's phases.
    fn new_current_milestone(&self, stages: &[MilestoneStage]) -> Option<MilestoneLabel> {
        if stages.contains(&Current) {
            return None;
        }
        let mut headings = self.milestones.layout.lines.iter().filter_map(|line| line.heading());
        let title = headings.find(|(level, _)| *level == 1).map_or("", |(_, text)| text);
        let mut candidates: Vec<_> = self.milestones.listed.iter().map(|(_, label)| label.clone()).collect();
        candidates.retain(|label| label.mark.stage == Some(Current));
        if self.milestones.has_phases(self.placeholder) {
            candidates.extend(self.in_state.clone());
            if let Some(mut in_title) = MilestoneLabel::first_in(title) {
                in_title.name.clear();
                candidates.push(in_title);
            }
            candidates.push(self.next_minor_version(stages));
        }
        let mut label = candidates
            .into_iter()
            .find(|label| !self.is_label_shipped(label, stages))?;
        if label.name.is_empty() {
            label.name = name_from_title(title);
        }
        Some(label)
    }

    fn is_label_shipped(&self, label: &MilestoneLabel, stages: &[MilestoneStage]) -> bool {
        if let Some(milestone) = self.milestones.with_version_of(label) {
            return stages[milestone] == Shipped;
        }
        let mut recorded = self.recorded_as_shipped.iter();
        label.version.is_some() && (label.mark.is_shipped() || recorded.any(|other| other.version == label.version))
    }

    /// Returns the first minor version after the highest shipped one that no milestone has.
    fn next_minor_version(&self, stages: &[MilestoneStage]) -> MilestoneLabel {
        let in_roadmap = self.milestones.all.iter().map(|milestone| &milestone.label);
        let known = self.in_state.iter().chain(in_roadmap).chain(&self.recorded_as_shipped);
        let shipped = known.filter(|label| self.is_label_shipped(label, stages));
        let highest = shipped.max_by_key(|label| &label.version);
        let (major, first_minor) = match highest.and_then(|label| label.version.as_ref()) {
            Some(Version(parts)) => (parts[0], parts.get(1).unwrap_or(&0) + 1),
            None => (1, 0),
        };
        let has_patch = highest.is_some_and(|label| label.spelling.matches('.').count() > 1);
        let patch = if has_patch { ".0" } else { "" };
        let mut labels =
            (first_minor..).map_while(|minor| MilestoneLabel::from_heading(&format!("v{major}.{minor}{patch}")));
        let free = labels.find(|label| self.milestones.with_version_of(label).is_none());
        free.unwrap_or_default()
    }
}

/// Reads a block's heading or summary, and a `Status:` line right below it.
fn statements_in(layout: &RoadmapLayout, block: &MilestoneBlock) -> Vec<StageStatement> {
    let Some(label) = &block.label else { return Vec::new() };
    let first = block.lines.start;
    let section = &layout.sections[block.section];
    let mut status = label.mark;
    if layout.scopes.scope_of(first + 1).is_history {
        status.stage = Some(Shipped);
    } else if section.lines.start == first && section.kind == SectionKind::Stage(Current) {
        // `## Current Milestone: v1.0 (complete)` is one that has yet to be closed.
        status = MilestoneStatus::default();
    }
    let mut statements = vec![StageStatement::in_roadmap(first, status)];
    for index in first + 1..block.lines.end {
        let line = &layout.lines[index];
        if status.stage.is_some() || line.heading().is_some() || layout.entries[index].is_some() {
            break;
        }
        if let Some(on_line) = MilestoneStatus::from_status_line(line) {
            statements.push(StageStatement::in_roadmap(index, on_line));
        }
    }
    statements
}

/// Returns the title without its version and the words Roadmap and Milestone.
fn name_from_title(title: &str) -> String {
    let mut kept = Vec::new();
    for word in title.split_whitespace() {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        if Version::strip(bare).is_none() && words::strip_any(bare, &["roadmap", "milestone"]) != Some("") {
            kept.push(word);
        }
    }
    kept.join(" ").trim_matches([' ', ':', '-', '–', '—', '*']).to_owned()
}
