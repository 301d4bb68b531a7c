//! This module finds what keeps a repair from knowing which milestones have shipped.

use super::layout::{MilestoneBlock, Wrapping};
use super::stages::StageEvidence;
use crate::report::Failure;
use crate::workflows::planning::model::MilestoneStage::{self, Current, Planned, Shipped};
use crate::workflows::planning::model::Roadmap;

impl StageEvidence<'_> {
    /// Refuses unless all that is said of each milestone is understood, and agrees with its stage.
    pub(super) fn require_certain(&self, roadmap: &Roadmap, stages: &[MilestoneStage]) -> Result<(), Failure> {
        let milestones = self.milestones;
        let current = stages.iter().position(|stage| *stage == Current);
        for (milestone, &stage) in stages.iter().enumerate() {
            let is_after_current =
                current.is_some_and(|current| milestones.version(milestone) > milestones.version(current));
            let mut doubt = self.contradiction(milestone);
            if doubt.is_none() && !(stage == Planned && is_after_current) && self.stated_stage(milestone).is_none() {
                doubt = self.doubt_without_status(milestone, stage);
            }
            if let Some(doubt) = doubt {
                let label = &milestones.all[milestone].label;
                let message = format!("cannot tell whether {label} has shipped: {doubt}, then run the command again");
                return Err(Failure::new("ambiguous_milestone", message));
            }
        }
        for milestone in 0..milestones.all.len() {
            for block in milestones.blocks(milestone) {
                self.require_phases_in_place(roadmap, block, stages.get(milestone).copied())?;
            }
        }
        Ok(())
    }

    /// Words the conflict, if the milestone is said both to have shipped and to be unfinished.
    fn contradiction(&self, milestone: usize) -> Option<String> {
        let statements = &self.statements[milestone];
        if let Some(mixed) = statements.iter().find(|said| said.status.is_mixed) {
            let place = &mixed.place;
            return Some(format!(
                "{place} says both that it has and that work is left; keep one status there"
            ));
        }
        let shipped = &statements.iter().find(|said| said.status.is_shipped())?.place;
        let is_named_current = self.named_current() == Some(milestone);
        let mut blocks = self.milestones.blocks(milestone);
        let objection = if let Some(open) = statements.iter().find(|said| said.status.is_open()) {
            format!("{} says that it has not", open.place)
        } else if is_named_current && self.milestones.has_phases(self.placeholder) {
            "`## Current Milestone:` names it, so other phases would join it".to_owned()
        } else if !is_named_current && blocks.any(|block| block.wrapping == Wrapping::Collapsed) {
            // A milestone is often folded away with some of its boxes open.
            return None;
        } else {
            let mut phases = self.milestones.phases.in_milestone(milestone);
            let (id, _) = phases.find(|(_, phase)| phase.progress.is_some() && !phase.is_finished())?;
            format!("the roadmap has its phase {id} as unfinished")
        };
        Some(format!(
            "{shipped} says that it has, but {objection}; correct the one that is wrong"
        ))
    }

    /// When nothing gives the milestone a stage, its phases must, and no word on it may say something else.
    fn doubt_without_status(&self, milestone: usize, stage: MilestoneStage) -> Option<String> {
        const ADVICE: &str = "add `(shipped)`, `(in progress)` or `(planned)` to its heading";
        let statements = &self.statements[milestone];
        if let Some(dropped) = statements.iter().find(|said| said.status.is_blocked_or_dropped) {
            return Some(format!("{} calls it blocked or dropped; {ADVICE}", dropped.place));
        }
        if self.finished_phases(milestone).contains(&Some(false)) {
            return None;
        }
        if let Some(unread) = statements.iter().find(|said| said.status.has_unread_words) {
            return Some(format!("{} has words that are no known status; {ADVICE}", unread.place));
        }
        let in_state = self.in_state.as_ref()?;
        let is_passed = stage == Current && in_state.version.as_ref() > self.milestones.version(milestone);
        if !is_passed || self.milestones.with_version_of(in_state).is_none() {
            return None;
        }
        let version = &in_state.spelling;
        Some(format!("it has no status, and STATE.md is at {version}; {ADVICE}"))
    }

    /// Refuses when the repair would change whether a phase has shipped. Blocks are cut only at headings with a
    /// version, while a heading such as `Milestone 1 (shipped)` ships phases too. The placeholder has no `stage`.
    fn require_phases_in_place(
        &self,
        roadmap: &Roadmap,
        block: &MilestoneBlock,
        stage: Option<MilestoneStage>,
    ) -> Result<(), Failure> {
        let layout = &self.milestones.layout;
        let block_scope = layout.scopes.scope_of(block.lines.start + 1);
        let opened = block.label.as_ref().and(block_scope.milestone);
        for line in layout.entries_in(&block.lines).filter(|line| !line.is_row()) {
            let entries = roadmap.entries_with(&line.id);
            let Some(entry) = entries
                .iter()
                .find(|entry| entry.lines.iter().any(|other| other.line == line.line))
            else {
                continue;
            };
            let is_elsewhere = line.scope.milestone != opened;
            let is_open = !entry.is_finished() && !entry.is_history;
            let is_in_shipped_range = entry.is_history && !line.scope.is_history;
            let has_shipped = (is_elsewhere && line.scope.is_history) || (stage.is_none() && is_in_shipped_range);
            let problem = if stage == Some(Shipped) && opened.is_some() && is_elsewhere && is_open {
                "is not finished, and would join a milestone that has shipped"
            } else if stage != Some(Shipped) && has_shipped {
                "has shipped, and would join a milestone that has not"
            } else {
                continue;
            };
            let message = format!(
                "phase {} at line {} of ROADMAP.md {problem}; put it below a heading that starts with its \
                 milestone's version, such as `### v1.0 Name`, then run the command again",
                line.id, line.line,
            );
            return Err(Failure::new("ambiguous_milestone", message));
        }
        Ok(())
    }
}
