//! Finds what keeps a repair from knowing which milestones have shipped.

use super::stages::Judge;
use crate::report::Failure;
use crate::workflows::planning::model::MilestoneStage;

impl Judge<'_> {
    /// Refuses unless all that is said of each milestone is understood, and agrees with its stage.
    pub(super) fn require_certain(&self, stages: &[MilestoneStage]) -> Result<(), Failure> {
        let current = stages.iter().position(|stage| *stage == MilestoneStage::Current);
        for (milestone, &stage) in stages.iter().enumerate() {
            let lies_ahead = stage == MilestoneStage::Planned
                && current.is_some_and(|current| self.version(milestone) > self.version(current));
            let mut doubt = self.contradiction(milestone);
            if doubt.is_none() && !lies_ahead && self.mark(milestone).is_none() {
                doubt = self.lack_of_status(milestone, stage);
            }
            if let Some(doubt) = doubt {
                let label = &self.milestones.all[milestone].label;
                let message = format!("cannot tell whether {label} has shipped: {doubt}, then run the command again");
                return Err(Failure::new("ambiguous_milestone", message));
            }
        }
        self.require_phases_in_place(stages)
    }

    fn contradiction(&self, milestone: usize) -> Option<String> {
        let statements = &self.statements[milestone];
        let is_named_current = self.named_current() == Some(milestone);
        if let Some(mixed) = statements.iter().find(|each| each.mark.is_mixed) {
            return Some(format!(
                "{} says both that it has and that work is left; keep one status there",
                mixed.place
            ));
        }
        let shipped = &statements.iter().find(|each| each.mark.is_shipped())?.place;
        let objection = if let Some(open) = statements.iter().find(|each| each.mark.is_open()) {
            format!("{} says that it has not", open.place)
        } else if is_named_current && self.has_phases(self.loose) {
            "`## Current Milestone:` names it, so other phases would join it".to_owned()
        } else if self.is_collapsed(milestone) && !is_named_current {
            // A milestone is often folded away with some of its boxes open.
            return None;
        } else {
            let mut phases = self.milestones.roster.phases(milestone);
            let (id, _) = phases.find(|(_, phase)| phase.progress.is_some() && !phase.is_done())?;
            format!("the roadmap has its phase {id} as unfinished")
        };
        Some(format!(
            "{shipped} says that it has, but {objection}; correct the one that is wrong"
        ))
    }

    /// Nothing gives the milestone a stage, so its phases must, and no word on it may say something else.
    fn lack_of_status(&self, milestone: usize, stage: MilestoneStage) -> Option<String> {
        const ADVICE: &str = "add `(shipped)`, `(in progress)` or `(planned)` to its heading";
        let statements = &self.statements[milestone];
        if let Some(set_aside) = statements.iter().find(|each| each.mark.is_blocked_or_dropped) {
            return Some(format!("{} calls it blocked or dropped; {ADVICE}", set_aside.place));
        }
        if self.phase_states(milestone).contains(&Some(false)) {
            return None;
        }
        if let Some(unread) = statements.iter().find(|each| each.mark.has_unread_words) {
            return Some(format!("{} has words that are no known status; {ADVICE}", unread.place));
        }
        let stated = self.stated.as_ref()?;
        let is_passed = stage == MilestoneStage::Current && stated.version.as_ref() > self.version(milestone);
        let is_known = stated
            .version
            .as_ref()
            .is_some_and(|version| self.milestones.with_version(version).is_some());
        (is_passed && is_known).then(|| format!("it has no status, and STATE.md is at {}; {ADVICE}", stated.spelling))
    }

    /// Blocks are cut only at headings with a version, while a heading such as `Milestone 1 (shipped)` ships phases too.
    fn require_phases_in_place(&self, stages: &[MilestoneStage]) -> Result<(), Failure> {
        let outline = &self.milestones.outline;
        for (index, milestone) in self.milestones.all.iter().enumerate() {
            let is_shipped = stages.get(index) == Some(&MilestoneStage::Shipped);
            for block in milestone.blocks.iter().map(|&block| &outline.blocks[block]) {
                let opened = block
                    .label
                    .as_ref()
                    .and(outline.scopes.scope_of(block.lines.start + 1).milestone);
                for line in outline.entries_in(&block.lines) {
                    let is_elsewhere = line.scope.milestone != opened;
                    let entries = self.roadmap.entries_with(&line.id);
                    let entry = entries
                        .iter()
                        .find(|entry| entry.lines.iter().any(|each| each.line == line.line));
                    let Some(entry) = entry.filter(|_| !line.is_row()) else {
                        continue;
                    };
                    let is_in_shipped_range = entry.is_history && !line.scope.is_history;
                    let problem = if is_shipped && opened.is_some() && is_elsewhere && !entry.is_finished() {
                        (!entry.is_history).then_some("is not finished, and would join a milestone that has shipped")
                    } else {
                        let has_shipped =
                            (is_elsewhere && line.scope.is_history) || (index == self.loose && is_in_shipped_range);
                        (has_shipped && !is_shipped).then_some("has shipped, and would join a milestone that has not")
                    };
                    if let Some(problem) = problem {
                        let message = format!(
                            "phase {} at line {} of ROADMAP.md {problem}; put it below a heading that starts with its \
                             milestone's version, such as `### v1.0 Name`, then run the command again",
                            line.id, line.line,
                        );
                        return Err(Failure::new("ambiguous_milestone", message));
                    }
                }
            }
        }
        Ok(())
    }
}
