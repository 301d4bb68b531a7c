//! Marks phases done, in the words that the document already uses.

use std::collections::HashMap;
use std::ops::Range;

use super::{GradedEdits, replace_cell};
use crate::repair::{Edit, Grade};
use crate::text::words;
use crate::workflows::planning::model::{
    EntryForm, EntryLine, Phase, PhaseProgress, PlanningTree, Roadmap, Signal, SignalKind, is_routine_stage,
};

pub const USUAL_WORDING: &str = "Complete";

/// Works out the edits that mark phases done in the roadmap, or in a table of STATE.md.
pub struct RoadmapRepair<'a> {
    pub(super) tree: &'a PlanningTree,
    pub(super) text: &'a str,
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
        let plans = phase.known_plans();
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

    pub(super) fn replace(&self, line: &EntryLine, span: Range<usize>, text: String) -> Edit {
        let is_aligned = matches!(line.form, EntryForm::Row { aligned: true, .. });
        replace_cell(self.text, span, is_aligned, text)
    }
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
