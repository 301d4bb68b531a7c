//! Decides which milestones are shipped, which one is current, and which are planned.

use super::outline::{Block, Outline, Section, SectionKind, Wrapping};
use super::reading::Milestones;
use crate::report::Failure;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::migrate::refusal;
use crate::workflows::planning::model::{
    MilestoneLabel, MilestoneStage, MilestoneStatus, PlanningTree, Roadmap, StateFile, StateFolder, Version,
};

impl<'a> Milestones<'a> {
    /// The failure says why the stages cannot be trusted. A repair that depends on them must end with it.
    pub fn read(tree: &PlanningTree, roadmap: &'a Roadmap, markdown: &'a Markdown) -> (Self, Result<(), Failure>) {
        let mut milestones = Self::provisional(Outline::of(roadmap, markdown));
        let judge = Judge::new(tree, roadmap, &milestones);
        let stages = judge.stages();
        let certainty = judge.require_certain(&stages);
        let newcomer = if stages.contains(&MilestoneStage::Current) {
            None
        } else {
            judge.newcomer(&stages)
        };
        milestones.settle(stages, newcomer);
        (milestones, certainty)
    }
}

/// The milestone that STATE.md names.
pub fn stated_milestone(state: &StateFile) -> Option<MilestoneLabel> {
    let values = state.milestone_line.iter().chain(state.frontmatter.scalar("milestone"));
    values.into_iter().find_map(|text| {
        // `milestone: 1.0` has no `v`.
        MilestoneLabel::first_in(&text.value).or_else(|| MilestoneLabel::first_in(&format!("v{}", text.value)))
    })
}

/// One place that speaks of a milestone's stage.
pub(super) struct Statement {
    /// It is worded for a message: `line 7 of ROADMAP.md`.
    pub place: String,
    pub mark: MilestoneStatus,
}

impl Statement {
    /// `line` counts from 0.
    fn in_roadmap(line: usize, mark: MilestoneStatus) -> Self {
        Self {
            place: format!("line {} of ROADMAP.md", line + 1),
            mark,
        }
    }
}

/// Weighs what the roadmap, the archive, STATE.md and the phase directories say of each milestone.
pub(super) struct Judge<'j> {
    tree: &'j PlanningTree,
    pub roadmap: &'j Roadmap,
    pub milestones: &'j Milestones<'j>,
    /// The provisional last milestone.
    pub loose: usize,
    /// For each milestone, the nearest come first.
    pub statements: Vec<Vec<Statement>>,
    /// The milestones that have shipped by `## Milestones` or the archive, whether or not they have a block.
    on_record: Vec<MilestoneLabel>,
    pub stated: Option<MilestoneLabel>,
}

impl<'j> Judge<'j> {
    fn new(tree: &'j PlanningTree, roadmap: &'j Roadmap, milestones: &'j Milestones<'j>) -> Self {
        let mut elsewhere = Vec::new();
        for (line, label) in &milestones.listed {
            elsewhere.push((label.clone(), Statement::in_roadmap(*line, label.mark)));
        }
        for (label, file) in tree.archive.shipped_milestones() {
            let mark = MilestoneStatus {
                stage: Some(MilestoneStage::Shipped),
                ..MilestoneStatus::default()
            };
            elsewhere.push((
                label,
                Statement {
                    place: refusal::within(&tree.path, file),
                    mark,
                },
            ));
        }
        let mut statements = Vec::new();
        for milestone in &milestones.all {
            let blocks = milestone.blocks.iter().map(|&block| &milestones.outline.blocks[block]);
            statements.push(
                blocks
                    .flat_map(|block| statements_in(&milestones.outline, block))
                    .collect::<Vec<_>>(),
            );
        }
        let mut on_record = Vec::new();
        for (label, statement) in elsewhere {
            let milestone = label
                .version
                .as_ref()
                .and_then(|version| milestones.with_version(version));
            if statement.mark.is_shipped() {
                on_record.push(label);
            }
            if let Some(milestone) = milestone {
                statements[milestone].push(statement);
            }
        }
        let stated = tree.state.as_deref().and_then(stated_milestone);
        Self {
            tree,
            roadmap,
            milestones,
            loose: milestones.all.len() - 1,
            statements,
            on_record,
            stated,
        }
    }

    fn stages(&self) -> Vec<MilestoneStage> {
        let latest = (0..self.loose)
            .filter(|&each| self.has_phases(each))
            .filter_map(|each| self.version(each))
            .max();
        let stage = |each| {
            if self.is_shipped(each, latest) {
                MilestoneStage::Shipped
            } else {
                MilestoneStage::Planned
            }
        };
        let mut stages: Vec<MilestoneStage> = (0..self.loose).map(stage).collect();
        if let Some(current) = self.current(&stages) {
            stages[current] = MilestoneStage::Current;
        }
        stages
    }

    pub fn version(&self, milestone: usize) -> Option<&Version> {
        self.milestones.all[milestone].label.version.as_ref()
    }

    pub fn has_phases(&self, milestone: usize) -> bool {
        self.milestones.roster.phases(milestone).next().is_some()
    }

    /// Tells whether each phase is finished, by the roadmap or else by its directory. `None` is one that neither tells.
    pub fn phase_states(&self, milestone: usize) -> Vec<Option<bool>> {
        let mut states = Vec::new();
        for (id, phase) in self.milestones.roster.phases(milestone) {
            let mut on_disk = Vec::from_iter(self.tree.phases_with(id));
            on_disk.retain(|each| phase.slugs.iter().any(|slug| slug.resembles(&each.slug)));
            states.push(match (phase.progress, on_disk.as_slice()) {
                (Some(progress), _) => Some(progress.is_finished()),
                (None, [only]) if only.directory().folder == StateFolder::Flat => Some(only.pairing.all_plans_ran()),
                (None, [only]) => Some(only.directory().folder == StateFolder::Completed),
                (None, _) => None,
            });
        }
        states
    }

    fn blocks(&self, milestone: usize) -> impl Iterator<Item = &Block> {
        self.milestones.all[milestone]
            .blocks
            .iter()
            .map(|&block| &self.milestones.outline.blocks[block])
    }

    pub fn is_collapsed(&self, milestone: usize) -> bool {
        self.blocks(milestone)
            .any(|block| block.wrapping == Wrapping::Collapsed)
    }

    /// The milestone that `## Current Milestone:` names.
    pub fn named_current(&self) -> Option<usize> {
        let mut sections = self.milestones.outline.sections.iter();
        let section = sections.find(|section| section.kind == SectionKind::Gathering(MilestoneStage::Current))?;
        self.milestones.owners[section.lines.start]
    }

    pub fn mark(&self, milestone: usize) -> Option<MilestoneStage> {
        let openers = self.blocks(milestone).filter(|block| block.label.is_some());
        let sections = openers.map(|block| &self.milestones.outline.sections[block.section]);
        let mut enclosing = sections.filter_map(|section| self.mark_within(section, milestone));
        let own = self
            .blocks(milestone)
            .find_map(|block| block.label.as_ref()?.mark.stage);
        match self.statements[milestone].iter().find_map(|each| each.mark.stage) {
            Some(MilestoneStage::Shipped) => Some(MilestoneStage::Shipped),
            stated => own.or_else(|| enclosing.next()).or(stated),
        }
    }

    /// The mark that a section gives a milestone that opens in it.
    fn mark_within(&self, section: &Section, milestone: usize) -> Option<MilestoneStage> {
        let heading = section.lines.start;
        match section.kind {
            // History often trails the current milestone with no heading of its own.
            SectionKind::Gathering(MilestoneStage::Current) => {
                let named = self.milestones.owners[heading].and_then(|named| self.version(named));
                (self.version(milestone) >= named).then_some(MilestoneStage::Current)
            }
            SectionKind::Gathering(stage) => Some(stage),
            SectionKind::Obsolete => {
                let (_, title) = self.milestones.outline.lines[heading].heading()?;
                let rest = words::strip_phrase(words::skip_symbols(title), "current milestone")?;
                words::skip_symbols(rest).is_empty().then_some(MilestoneStage::Current)
            }
            _ => None,
        }
    }

    /// `latest` is the highest version that has phases.
    fn is_shipped(&self, milestone: usize, latest: Option<&Version>) -> bool {
        match self.mark(milestone) {
            Some(stage) => stage == MilestoneStage::Shipped,
            // The last milestone stays open, every box ticked, until Kata's own command completes it.
            None => {
                let is_followed = self.version(milestone) < latest || self.has_phases(self.loose);
                let is_finished = self.phase_states(milestone).iter().all(|state| *state == Some(true));
                self.has_phases(milestone) && is_finished && is_followed
            }
        }
    }

    fn current(&self, stages: &[MilestoneStage]) -> Option<usize> {
        let lowest = |is_eligible: &dyn Fn(usize) -> bool| {
            let unshipped = (0..self.loose).filter(|&each| stages[each] != MilestoneStage::Shipped);
            unshipped
                .filter(|&each| is_eligible(each))
                .min_by_key(|&each| self.version(each))
        };
        let has_begun = |milestone: usize| {
            self.mark(milestone) != Some(MilestoneStage::Planned)
                || self
                    .milestones
                    .roster
                    .phases(milestone)
                    .any(|(_, phase)| phase.is_done())
                || self
                    .stated
                    .as_ref()
                    .is_some_and(|stated| stated.version.as_ref() == self.version(milestone))
        };
        self.named_current()
            .or_else(|| lowest(&|each| self.mark(each) == Some(MilestoneStage::Current)))
            .or_else(|| lowest(&|each| self.has_phases(each) && has_begun(each)))
    }

    /// The milestone that `## Milestones` marks current, or else the one that the loose phases form.
    fn newcomer(&self, stages: &[MilestoneStage]) -> Option<MilestoneLabel> {
        let is_shipped = |label: &MilestoneLabel| {
            label
                .version
                .as_ref()
                .is_some_and(|version| match self.milestones.with_version(version) {
                    Some(milestone) => stages[milestone] == MilestoneStage::Shipped,
                    None => label.mark.is_shipped() || self.on_record.iter().any(|each| each.version == label.version),
                })
        };
        let title = self
            .milestones
            .outline
            .lines
            .iter()
            .filter_map(|line| line.heading())
            .find(|(level, _)| *level == 1);
        let title = title.map_or("", |(_, text)| text);
        let titled = MilestoneLabel::first_in(title).map(|label| MilestoneLabel {
            name: String::new(),
            ..label
        });
        let marked = self
            .milestones
            .listed
            .iter()
            .map(|(_, label)| label)
            .filter(|label| label.mark.stage == Some(MilestoneStage::Current));
        let has_loose = self.has_phases(self.loose);
        let inferred = self.stated.iter().chain(&titled).filter(|_| has_loose);
        let label = marked.chain(inferred).find(|label| !is_shipped(label)).cloned();
        let label = label.or_else(|| has_loose.then(|| self.next_minor(is_shipped)))?;
        Some(if label.name.is_empty() {
            MilestoneLabel {
                name: default_name(title),
                ..label
            }
        } else {
            label
        })
    }

    /// After the highest shipped version, and past those that are spoken for.
    fn next_minor(&self, is_shipped: impl Fn(&MilestoneLabel) -> bool) -> MilestoneLabel {
        let opened = self.milestones.all.iter().map(|milestone| &milestone.label);
        let known = self.stated.iter().chain(opened).chain(&self.on_record);
        let highest = known
            .filter(|label| is_shipped(label))
            .max_by_key(|label| &label.version);
        let (major, first) = match highest.and_then(|label| label.version.as_ref()) {
            Some(Version(parts)) => (parts[0], parts.get(1).unwrap_or(&0) + 1),
            None => (1, 0),
        };
        let patch = if highest.is_some_and(|label| label.spelling.matches('.').count() > 1) {
            ".0"
        } else {
            ""
        };
        let candidates = (first..).map_while(|minor| MilestoneLabel::from_heading(&format!("v{major}.{minor}{patch}")));
        let is_taken = |version: &Version| self.milestones.with_version(version).is_some();
        candidates
            .into_iter()
            .find(|label| !label.version.as_ref().is_some_and(is_taken))
            .unwrap_or_default()
    }
}

/// Reads a block's heading or summary, and a `Status:` line right below it.
fn statements_in(outline: &Outline, block: &Block) -> Vec<Statement> {
    let Some(label) = &block.label else { return Vec::new() };
    let first = block.lines.start;
    let section = &outline.sections[block.section];
    let mut mark = label.mark;
    if outline.scopes.scope_of(first + 1).is_history {
        mark.stage = Some(MilestoneStage::Shipped);
    } else if section.lines.start == first && section.kind == SectionKind::Gathering(MilestoneStage::Current) {
        // `## Current Milestone: v1.0 (complete)` is one that has yet to be closed.
        mark = MilestoneStatus::default();
    }
    let mut statements = vec![Statement::in_roadmap(first, mark)];
    for at in first + 1..block.lines.end {
        let line = &outline.lines[at];
        if mark.stage.is_some() || line.heading().is_some() || outline.entries[at].is_some() {
            break;
        }
        statements.extend(MilestoneStatus::from_status_line(line).map(|mark| Statement::in_roadmap(at, mark)));
    }
    statements
}

/// The title, less its version and the word Roadmap.
fn default_name(title: &str) -> String {
    let is_filler = |word: &&str| {
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        Version::strip(bare).is_some() || words::strip_any(bare, &["roadmap", "milestone"]) == Some("")
    };
    let kept: Vec<&str> = title.split_whitespace().filter(|word| !is_filler(word)).collect();
    kept.join(" ").trim_matches([' ', ':', '-', '–', '—', '*']).to_owned()
}
