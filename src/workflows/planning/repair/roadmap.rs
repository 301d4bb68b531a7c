//! Marks phases and plans done, in the words that the document already uses.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{GradedEdits, replace_cell};
use crate::repair::{Edit, Grade};
use crate::report::text::counted;
use crate::text::item::Item;
use crate::text::words;
use crate::workflows::planning::model::{
    EntryForm, EntryLine, Phase, PhaseProgress, PlanFile, PlanItem, PlanNumber, PlanningTree, Roadmap, Signal,
    SignalKind, is_routine_stage,
};

pub const USUAL_WORDING: &str = "Complete";

/// Works out the edits that mark phases done in the roadmap, or in a table of STATE.md.
pub struct RoadmapRepair<'a> {
    tree: &'a PlanningTree,
    text: &'a str,
    /// How each table last says "done"; `None` stands for the `**Status**:` lines.
    wordings: HashMap<Option<usize>, &'a str>,
}

impl<'a> RoadmapRepair<'a> {
    /// `lines` are those of `text` that declare phases.
    pub fn new(tree: &'a PlanningTree, text: &'a str, lines: impl IntoIterator<Item = &'a EntryLine>) -> Self {
        let mut wordings = HashMap::new();
        for line in lines {
            for signal in &line.signals {
                if signal.progress == PhaseProgress::Done
                    && matches!(signal.kind, SignalKind::Cell | SignalKind::StatusLine)
                    && let Some(wording) = done_wording(&text[signal.span.clone()])
                {
                    wordings.insert(line.table(), wording);
                }
            }
        }
        Self { tree, text, wordings }
    }

    /// Returns the edits of its box, row and count, if the phase is finished and each of them has one right wording.
    pub fn mark_done(&self, phase: &Phase) -> Option<GradedEdits> {
        let entry = phase.live_entry()?;
        let grade = self.tree.finished_grade(phase)?;
        let mut edits = Vec::new();
        for line in &entry.lines {
            edits.extend(self.mark_line_done(line, phase)?);
        }
        Some(GradedEdits {
            grade,
            evidence: self.tree.evidence_for(phase),
            edits,
        })
    }

    pub fn mark_line_done(&self, line: &EntryLine, phase: &Phase) -> Option<Vec<Edit>> {
        let plans = phase.pairing.known_plans();
        let mut edits = Vec::new();
        let mut is_behind = line.is_row() && line.progress().is_none();
        for signal in &line.signals {
            if signal.progress < PhaseProgress::Done {
                edits.push(self.mark_signal_done(line, signal)?);
                is_behind = true;
            }
        }
        // Summaries with no plans may be fewer than the plans were.
        let is_counted = !phase.pairing.plans.is_empty() || line.announced_plans == Some(plans as u64);
        if is_behind
            && is_counted
            && let Some(fraction) = line.plan_fraction.clone()
        {
            edits.push(self.replace(line, fraction, format!("{plans}/{plans}")));
        }
        edits.retain(|edit| self.text[edit.range.clone()] != edit.text);
        Some(edits)
    }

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
        let is_empty =
            |item: &&PlanItem| !(item.is_ticked || item.is_struck || item.is_placeholder || item.is_stray_copy);
        let has_low_count = |line: &Arc<EntryLine>| self.low_count(line, phase).or(low_total(line, phase)).is_some();
        let is_behind = entry.lines.iter().any(has_low_count) || entry.plans().any(|item| is_empty(&item));
        if !is_behind || !self.tree.is_wholly_read() || !self.tree.owns_its_entry(phase) {
            return Vec::new();
        }
        let is_held = !self.may_tick_plans(phase, grade);
        let mut finished = self.finished_plans(phase, grade);
        if is_held && !(grade == Grade::Likely && self.counts_all_complete(phase)) {
            finished.retain(|number| self.answers_verification(phase, *number));
        }
        // Once the phase is marked done, technical detail on a plan's line is no reason for its empty box.
        let grade = if phase.is_marked_done_everywhere() {
            Grade::Likely
        } else {
            grade
        };
        let mut edits = Vec::new();
        let mut has_remark = false;
        for item in entry
            .plans()
            .filter(is_empty)
            .filter(|item| finished.contains(&item.number))
        {
            if item.has_remark(roadmap, grade) {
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
        finished.truncate(total);
        for line in &entry.lines {
            if let Some(span) = self.low_count(line, phase)
                && words::number(&self.text[span.clone()]).is_some_and(|(stated, _)| stated < finished.len() as u64)
            {
                edits.push(self.replace(line, span, format!("{}/{total}", finished.len())));
            }
            if let Some(span) = low_total(line, phase) {
                edits.push(Edit::replace(span, counted(total, "plan")));
            }
        }
        edits
    }

    /// Returns the place of a line's `N/M`, if more plans have run than N. M is raised only once all of them have.
    fn low_count(&self, line: &EntryLine, phase: &Phase) -> Option<Range<usize>> {
        let span = line.plan_fraction.clone()?;
        let (stated, _) = words::number(&self.text[span.clone()])?;
        let total = Some(phase.plan_total() as u64);
        let has_right_total = line.announced_plans == total || (line.announced_plans < total && phase.has_run());
        // A row that says "Not started" would contradict its own count.
        let has_begun = !line.is_row() || line.progress().is_none_or(|progress| progress > PhaseProgress::Planned);
        (has_right_total && has_begun && stated < phase.pairing.summaries.len() as u64).then_some(span)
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
            let listed = |summary: &&PlanFile| {
                let mut items = phase.entry.iter().flat_map(|entry| entry.plans());
                !summary.is_for_phase && items.any(|item| item.number == summary.number)
            };
            let orphans = phase.pairing.orphans.iter().filter(listed);
            finished.extend(
                orphans
                    .filter(|summary| is_clean(summary))
                    .map(|summary| summary.number),
            );
        }
        finished
    }

    /// Returns the edit that makes one signal say done, or `None` where the status is someone's prose.
    fn mark_signal_done(&self, line: &EntryLine, signal: &Signal) -> Option<Edit> {
        let span = signal.span.clone();
        let written = &self.text[signal.span.clone()];
        let wording = self.wordings.get(&line.table()).copied().unwrap_or(USUAL_WORDING);
        let replace_part = |part: &str, text: &str| Edit::replace(words::range_in(self.text, part), text);
        match signal.kind {
            SignalKind::Checkbox => Some(Edit::replace(span, "[x]")),
            SignalKind::StatusLine if written.contains('*') => None,
            SignalKind::Cell | SignalKind::StatusLine => {
                is_routine_stage(written).then(|| self.replace(line, span, wording.to_owned()))
            }
            SignalKind::Mark => Some(replace_part(written.matches(['🚧', '🔄', '⬜']).next()?, "✅")),
            SignalKind::Remark if !is_routine_stage(written) || PhaseProgress::from_bare_text(written).is_none() => {
                None
            }
            SignalKind::Remark => {
                let (_, word) = PhaseProgress::first_word(written)?;
                Some(replace_part(word, USUAL_WORDING))
            }
        }
    }

    fn replace(&self, line: &EntryLine, span: Range<usize>, text: String) -> Edit {
        let is_aligned = matches!(line.form, EntryForm::Row { aligned: true, .. });
        replace_cell(self.text, span, is_aligned, text)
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

/// Returns the edits that put the milestone back before a row's count, and drop the empty cell that is then left over.
pub fn restore_milestone(tree: &PlanningTree, roadmap: &Roadmap, row: &EntryLine) -> Option<GradedEdits> {
    let [entry] = roadmap.entries_with(&row.id) else {
        return None;
    };
    let is_in_current = tree
        .current_entry()
        .is_some_and(|current| current.is_live() && entry.is_live() && current.milestone() == entry.milestone());
    let in_state = tree.state.as_ref().and_then(|state| state.milestone());
    let in_state = in_state.filter(|_| is_in_current && entry.milestone().is_some());
    let (_, milestone) = roadmap.milestone_version(entry).or(in_state)?;

    let text = roadmap.source.text();
    let count = row.plan_fraction.clone()?;
    let mut edits = vec![Edit::replace(count.clone(), format!("{milestone} | {}", &text[count]))];
    let line = roadmap.source.line(row.line)?;
    let columns = roadmap.source.line(row.table()?)?.text.matches('|').count();
    if line.text.matches('|').count() >= columns {
        let (kept, last) = line.text.trim_end().strip_suffix('|')?.rsplit_once('|')?;
        if !last.chars().all(|c| " -–—".contains(c)) {
            return None;
        }
        let start = line.start + kept.len();
        edits.push(Edit::replace(start..start + last.len() + 1, ""));
    }
    tree.is_wholly_read().then(|| GradedEdits {
        grade: Grade::Likely,
        evidence: format!("the rows that have lost their milestone are of phases in {milestone}"),
        edits,
    })
}

/// Returns the `✓ Complete` of `✓ Complete (2026-01-09)`. Words that claim a release are not lent to another phase.
pub fn done_wording(status: &str) -> Option<&str> {
    if words::says(status, &["shipped", "archived", "released", "deployed", "delivered"]) {
        return None;
    }
    if PhaseProgress::from_bare_text(status).is_some() {
        return Some(status);
    }
    let (_, word) = PhaseProgress::first_word(status)?;
    let wording = &status[..words::range_in(status, word).end];
    let has_markup = wording.contains(['*', '_', '`', '[', '(']);
    (PhaseProgress::from_bare_text(wording).is_some() && !has_markup).then_some(wording)
}
