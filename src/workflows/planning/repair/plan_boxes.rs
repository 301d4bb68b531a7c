//! Ticks the plans that have run, and raises the roadmap's counts of them.

use std::ops::Range;
use std::sync::Arc;

use super::GradedEdits;
use super::roadmap::RoadmapRepair;
use crate::repair::{Edit, Grade};
use crate::report::text::counted;
use crate::text::item::Item;
use crate::text::words;
use crate::workflows::planning::model::{
    EntryLine, Phase, PhaseProgress, PlanFile, PlanItem, PlanNumber, Roadmap, SignalKind, is_routine_stage,
};

impl RoadmapRepair<'_> {
    /// Returns the edits that tick the plans that have run, and raise the counts of them.
    pub fn tick_plans(&self, roadmap: &Roadmap, phase: &Phase) -> Option<GradedEdits> {
        for grade in [Grade::Sure, Grade::Likely] {
            if grade == Grade::Sure && !phase.is_named_as_on_roadmap() {
                continue;
            }
            let edits = self.plan_edits(roadmap, phase, grade);
            if !edits.is_empty() {
                let evidence = format!(
                    "these plans of phase {} have a summary that leaves nothing open",
                    phase.id
                );
                return Some(GradedEdits { grade, evidence, edits });
            }
        }
        None
    }

    fn plan_edits(&self, roadmap: &Roadmap, phase: &Phase, grade: Grade) -> Vec<Edit> {
        let Some(entry) = &phase.entry else { return Vec::new() };
        let is_unticked =
            |item: &&PlanItem| !(item.is_ticked || item.is_struck || item.is_placeholder || item.is_stray_copy);
        let has_low_count =
            |line: &Arc<EntryLine>| self.low_count(line, phase, grade).or(low_total(line, phase)).is_some();
        let is_behind = entry.lines.iter().any(has_low_count) || entry.plans().any(|item| is_unticked(&item));
        if !is_behind || !self.tree.is_wholly_read() || !self.tree.owns_its_entry(phase) {
            return Vec::new();
        }
        let is_held = !self.may_tick_plans(phase, grade);
        let mut finished = self.finished_plans(phase, grade);
        if is_held && !(grade == Grade::Likely && self.counts_all_complete(phase)) {
            finished.retain(|number| self.answers_verification(phase, *number));
        }
        // Once the phase is marked done, what describes a plan is no reason for its empty box.
        let is_remarked = |item: &PlanItem| match (phase.is_marked_done_everywhere(), grade) {
            (true, Grade::Likely) => item.has_remark(roadmap, grade) && item.may_tell_of_trouble(roadmap),
            (true, Grade::Sure) => item.has_remark(roadmap, Grade::Likely),
            (false, _) => item.has_remark(roadmap, grade),
        };
        let mut edits = Vec::new();
        let mut has_remark = false;
        for item in entry
            .plans()
            .filter(is_unticked)
            .filter(|item| finished.contains(&item.number))
        {
            if is_remarked(item) {
                has_remark = true;
            } else if let Some(span) =
                Item::parse_text(&self.text[item.span.clone()]).and_then(|item| item.checkbox_span())
            {
                edits.push(Edit::replace(
                    item.span.start + span.start..item.span.start + span.end,
                    "[x]",
                ));
            }
        }
        // A sure tick of the phase brings its counts along.
        let is_about_to_be_ticked = phase.progress().is_some()
            && !phase.is_marked_done_everywhere()
            && self.tree.finished_grade(phase) == Some(Grade::Sure);
        if is_held || has_remark || is_about_to_be_ticked {
            return edits;
        }
        let total = phase.plan_total();
        for line in &entry.lines {
            // `9/10` beside `Complete` would make the row contradict itself.
            let falls_short = line.is_row() && line.progress() == Some(PhaseProgress::Done) && finished.len() < total;
            if let Some(span) = self.low_count(line, phase, grade)
                && !falls_short
                && words::number(&self.text[span.clone()]).is_some_and(|(stated, _)| stated < finished.len() as u64)
            {
                edits.push(self.replace(line, span, format!("{}/{total}", finished.len())));
                if let Some(cell) = self.unstarted_cell(line) {
                    edits.push(self.replace(line, cell, "In progress".to_owned()));
                }
            }
            if let Some(span) = low_total(line, phase) {
                edits.push(Edit::replace(span, counted(total, "plan")));
            }
        }
        edits
    }

    /// Returns the place of a line's `N/M`, if more plans have run than N. Before all of them have, only a likely repair
    /// raises M, or the status of a row that is not started.
    fn low_count(&self, line: &EntryLine, phase: &Phase, grade: Grade) -> Option<Range<usize>> {
        let span = line.plan_fraction.clone()?;
        let (stated, _) = words::number(&self.text[span.clone()])?;
        let total = Some(phase.plan_total() as u64);
        // Once STATE.md has left a phase, the plans with no summary may as well have been done by hand.
        let is_under_way = grade == Grade::Likely
            && phase.pairing.unsummarised().next().is_some()
            && phase.is_open()
            && !self.tree.state_has_moved_past(&phase.id);
        let has_right_total =
            line.announced_plans == total || (line.announced_plans < total && (phase.has_run() || is_under_way));
        // A row that says "Not started" would contradict its own count.
        let has_begun = !line.is_row() || line.progress().is_none_or(|progress| progress > PhaseProgress::Planned);
        let may_begin = is_under_way && self.unstarted_cell(line).is_some();
        (has_right_total && (has_begun || may_begin) && stated < phase.pairing.summaries.len() as u64).then_some(span)
    }

    /// Returns the place of a row's status, if that says no more than that the work has not begun.
    fn unstarted_cell(&self, line: &EntryLine) -> Option<Range<usize>> {
        let cell = line.signals.iter().find(|signal| signal.kind == SignalKind::Cell)?;
        let is_unstarted = cell.progress <= PhaseProgress::Planned && is_routine_stage(&self.text[cell.span.clone()]);
        is_unstarted.then(|| cell.span.clone())
    }

    /// The last tick would make a phase look finished, so whatever holds the phase holds that too.
    fn may_tick_plans(&self, phase: &Phase, grade: Grade) -> bool {
        if phase.is_marked_done_everywhere() {
            return true;
        }
        if phase.has_run() || phase.pairing.plans.is_empty() {
            return !self.tree.is_held(phase) && self.tree.doubt_on_roadmap(phase, grade).is_none();
        }
        phase.is_open() && phase.progress() != Some(PhaseProgress::Blocked)
    }

    /// Tells whether the roadmap's own count has every plan complete, so that their boxes would say nothing new. The
    /// phase's box or status keeps it open all the same.
    fn counts_all_complete(&self, phase: &Phase) -> bool {
        let plans = phase.pairing.plans.len() as u64;
        let is_full = |line: &Arc<EntryLine>| {
            let stated = line
                .plan_fraction
                .clone()
                .and_then(|span| words::number(&self.text[span]));
            line.announced_plans == Some(plans) && stated.is_some_and(|(done, _)| done == plans)
        };
        let is_unblocked = phase
            .progress()
            .is_some_and(|progress| progress != PhaseProgress::Blocked);
        is_unblocked && phase.gaps().is_empty() && phase.entry.iter().flat_map(|entry| &entry.lines).any(is_full)
    }

    /// A plan that closes gaps comes after the verification that found them, so it is ticked as in any open phase.
    fn answers_verification(&self, phase: &Phase, number: PlanNumber) -> bool {
        let mut plans = phase.pairing.plans.iter().map(|plan| &plan.file);
        plans.any(|plan| plan.number == number && plan.document.closes_gaps())
            && !phase.gaps().is_empty()
            && phase
                .progress()
                .is_some_and(|progress| progress < PhaseProgress::Blocked)
    }

    /// A plan that is not autonomous may have its summary before a person has done their part.
    fn finished_plans(&self, phase: &Phase, grade: Grade) -> Vec<PlanNumber> {
        let is_over = phase.is_done() || self.tree.finished_grade(phase).is_some_and(|found| found <= grade);
        let is_clean =
            |summary: &PlanFile| summary.document.is_fully_readable() && phase.is_proved_by(&summary.document, grade);
        let mut finished = Vec::new();
        for plan in phase.pairing.plans.iter().filter(|plan| plan.has_summary) {
            let autonomous = plan.file.document.declared("autonomous");
            let needs_person = autonomous.is_some_and(|flag| flag.value.eq_ignore_ascii_case("false"));
            let summaries = phase.pairing.summaries.iter();
            let mut its_own = summaries.filter(|summary| summary.number == plan.file.number || summary.is_for_phase);
            if its_own.all(is_clean) && (is_over || !needs_person) {
                finished.push(plan.file.number);
            }
        }
        // A plan that was never committed has left its summary, and its line on the roadmap.
        if grade == Grade::Likely && is_over {
            let orphans = phase.listed_orphans().filter(|summary| is_clean(summary));
            finished.extend(orphans.map(|summary| summary.number));
        }
        finished
    }
}

/// Returns the place of a `TBD` beside plans that are written, or of a `3 plans` that is short of those that have run.
fn low_total(line: &EntryLine, phase: &Phase) -> Option<Range<usize>> {
    let span = line.plan_total.clone()?;
    let is_low = match line.announced_plans {
        Some(announced) => phase.has_run() && announced < phase.plan_total() as u64,
        None => !phase.pairing.plans.is_empty(),
    };
    is_low.then_some(span)
}
