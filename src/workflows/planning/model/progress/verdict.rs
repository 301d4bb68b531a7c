//! Judges each phase once, from its own directory, so that no stale document excuses another.

use std::collections::HashSet;

use super::proof::is_clear_success;
use crate::repair::Grade;
use crate::text::words;
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::phase::completion::Completion;
use crate::workflows::planning::model::phase::verification::VerificationReports;
use crate::workflows::planning::model::phase::{Phase, PhaseVerdict};
use crate::workflows::planning::model::roadmap::{EntryLine, SignalKind};
use crate::workflows::planning::model::tree::PlanningTree;

impl PlanningTree {
    /// Returns the verdict on a phase, or `None` if it is not known to be finished.
    pub fn verdict(&self, phase: &Phase) -> Option<PhaseVerdict> {
        *phase.verdict.get_or_init(|| {
            let mut grade = self.grade(phase)?;
            let is_held = self.is_held(phase);
            let has_hint = phase.summary_short_of(Grade::Sure).is_some();
            if !is_held
                && (has_hint || !phase.is_named_as_on_roadmap() || self.doubt_on_roadmap(phase, Grade::Sure).is_some())
            {
                grade = Grade::Likely;
            }
            Some(PhaseVerdict { grade, is_held })
        })
    }

    /// Returns the grade of the repairs that may call the phase finished, if any may.
    pub fn finished_grade(&self, phase: &Phase) -> Option<Grade> {
        let verdict = self.verdict(phase)?;
        (!verdict.is_held).then_some(verdict.grade)
    }

    /// Says why a phase that has a verdict is taken to be finished.
    pub fn evidence_for(&self, phase: &Phase) -> String {
        let verification = if phase.has_passed_verification() {
            "its verification passed"
        } else if phase.has_verification() {
            "its verification awaits a person"
        } else {
            "it has no verification"
        };
        let sign = match self.later_phase_with_summary(phase) {
            _ if phase.is_done() => ", and the roadmap calls it done".to_owned(),
            Some(later) => format!(", and work on phase {later} has followed"),
            None => String::new(),
        };
        format!("each plan of phase {} has a summary, {verification}{sign}", phase.id)
    }

    /// Returns the current phase, if nothing vouches for it and it is not the next number either.
    pub fn unknown_current_phase(&self) -> Option<&PhaseId> {
        // With no roadmap here or in the archive, the fault is the missing file.
        let has_roadmap = self.roadmap.is_some() || (!self.has("ROADMAP.md") && self.archive.has_roadmap());
        let id = self.current_id().filter(|id| has_roadmap && !self.knows_phase(id))?;
        let listed = self.roadmap.iter().flat_map(|roadmap| roadmap.highest());
        let on_disk = self.checked_phases().map(|phase| phase.id.number);
        let highest = listed.chain(on_disk).chain(self.archive.highest()).max().unwrap_or(0);
        (id.number != highest + 1).then_some(id)
    }

    fn grade(&self, phase: &Phase) -> Option<Grade> {
        if !phase.leaves_nothing_open() || !(phase.has_run() || phase.is_vouched_for()) {
            return None;
        }
        // With no plans, nothing shows that the summaries cover the whole phase.
        if phase.pairing.plans.is_empty() && !phase.is_marked_done_everywhere() {
            return Some(Grade::Likely);
        }
        let awaits_person = phase.reports().any(|report| phase.awaits_person(report));
        if phase.has_passed_verification() && !awaits_person {
            return Some(Grade::Sure);
        }
        if !phase.has_verification() && !awaits_person && self.is_left_behind(phase) {
            return Some(Grade::Sure);
        }
        (phase.is_done() || self.later_phase_with_summary(phase).is_some()).then_some(Grade::Likely)
    }

    /// A position that names no real phase is no evidence, and a handoff says that the work was only paused.
    fn is_left_behind(&self, phase: &Phase) -> bool {
        let is_named = self.handoffs().any(|handoff| handoff.phase == phase.id);
        let has_note = phase
            .directories
            .iter()
            .any(|directory| directory.handoff_note.is_some());
        if !self.state_has_moved_past(&phase.id) || (!phase.is_done() && (is_named || has_note)) {
            return false;
        }
        let is_known = self.current_id().is_some_and(|id| self.knows_phase(id));
        is_known || self.stated.is_milestone_closed() || self.unknown_current_phase().is_none()
    }

    /// An inserted phase such as 2.1 may run in the middle of phase 2, so it does not count as later.
    pub fn later_phase_with_summary(&self, phase: &Phase) -> Option<&PhaseId> {
        let later = &self.phases[self.phases.partition_point(|other| other.id <= phase.id)..];
        let follows = |other: &&Phase| {
            let is_inserted = other.id.number == phase.id.number && !phase.id.is_decimal();
            other.is_live() && !other.id.is_backlog() && !is_inserted && other.pairing.has_summary()
        };
        Some(&later.iter().find(follows)?.id)
    }

    /// Tells whether anything in the phase's reach keeps a repair from calling it finished.
    pub fn is_held(&self, phase: &Phase) -> bool {
        if !self.is_wholly_read() || self.has_unreadable_in(phase) || !self.owns_its_entry(phase) {
            return true;
        }
        let is_understood = match phase.completion() {
            Completion::Finished => true,
            Completion::Unclear(_) => false,
            // Some projects keep the summaries of a phase that is done, and not its plans.
            Completion::PlansToRun if !phase.is_vouched_for() => false,
            _ => phase.leaves_nothing_open() && !phase.has_unclear_file(),
        };
        let mut lines = phase.entry.iter().flat_map(|entry| &entry.lines);
        !is_understood
            || self.owes_requirement(&phase.id)
            || lines.any(|line| self.awaits_more_plans(line, phase))
            || self.doubt_about(phase).is_some()
    }

    /// Tells whether the phase's entry is surely about it, and about no other.
    pub fn owns_its_entry(&self, phase: &Phase) -> bool {
        let Some(entry) = &phase.entry else { return false };
        // Two boxes with one number may be two phases, or a phase and a reminder about it.
        let boxes = entry.signals().filter(|signal| signal.kind == SignalKind::Checkbox);
        // Numbers restart, so a directory of another name may be a shipped milestone's.
        let may_be_shipped = entry.is_live() && !entry.has_name_like(&phase.slug) && self.index().is_shipped(&phase.id);
        let is_ambiguous = phase.shares_id || boxes.count() > 1 || !entry.conflicting_names().is_empty();
        let is_the_same = phase.is_named_as_on_roadmap() || phase.verifies_its_requirements();
        is_the_same && !may_be_shipped && !is_ambiguous
    }

    /// Tells whether REQUIREMENTS.md says that the phase fell short of something that no later work will take up.
    pub fn owes_requirement(&self, id: &PhaseId) -> bool {
        let has_run = |id| self.phases_with(id).iter().any(|phase| phase.pairing.has_summary());
        let mut unmet = self.requirements.iter().flat_map(|file| &file.unmet_phases);
        unmet.any(|phases| phases.contains(id) && phases.iter().all(has_run))
    }

    /// `2/4` beside two summaries is up to date, and knows of plans that were never written. `0/4` is an old estimate.
    fn awaits_more_plans(&self, line: &EntryLine, phase: &Phase) -> bool {
        let (Some(roadmap), Some(fraction)) = (&self.roadmap, line.plan_fraction.clone()) else {
            return false;
        };
        let Some((done, _)) = words::number(&roadmap.source.text()[fraction]) else {
            return false;
        };
        let plans = phase.known_plans() as u64;
        let written = plans + phase.pairing.dropped.len() as u64;
        done >= plans && line.announced_plans > Some(done.max(written))
    }
}

impl Phase {
    /// Tells whether the roadmap or a verification calls it finished. A phase that kept no plans needs one of the two.
    fn is_vouched_for(&self) -> bool {
        self.is_done() || self.has_passed_verification()
    }

    /// Tells whether its verification judges every requirement that the roadmap gives it, as that of no other phase does.
    fn verifies_its_requirements(&self) -> bool {
        let lines = self.entry.iter().flat_map(|entry| &entry.lines);
        let mut given = lines.flat_map(|line| &line.requirements).peekable();
        let judged: HashSet<&str> = self.judged_requirements().into_iter().map(|(id, _)| id).collect();
        given.peek().is_some() && given.all(|id| judged.contains(id.as_str()))
    }

    /// Lists each requirement that its latest verification judges, and whether that passes it.
    pub fn judged_requirements(&self) -> Vec<(&str, bool)> {
        let mut judged = Vec::new();
        for report in VerificationReports::for_phase(self).latest {
            for (id, status) in &report.body.requirement_statuses {
                let as_pass = status
                    .to_lowercase()
                    .replace("satisfied", "passed")
                    .replace("covered", "passed");
                judged.push((id.as_str(), is_clear_success(&as_pass)));
            }
        }
        judged
    }
}
