//! Marks a phase done in the roadmap, in the words that the roadmap already uses.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::repair::Edit;
use crate::text::words;
use crate::workflows::planning::model::{
    EntryForm, EntryLine, PairedPlans, Phase, PhaseId, PhaseProgress, PlanningTree, Roadmap, RoadmapEntry, Signal,
    SignalKind, is_routine_stage,
};

const USUAL_WORDING: &str = "Complete";

/// Works out the edits that mark phases done in one roadmap.
pub struct RoadmapRepair<'a> {
    tree: &'a PlanningTree,
    text: &'a str,
    /// How each table last says "done"; `None` stands for the `**Status**:` lines.
    wordings: HashMap<Option<usize>, &'a str>,
    with_open_requirement: HashSet<&'a PhaseId>,
}

impl<'a> RoadmapRepair<'a> {
    pub fn new(tree: &'a PlanningTree, roadmap: &'a Roadmap) -> Self {
        let text = roadmap.source.text();
        let mut wordings = HashMap::new();
        for line in &roadmap.lines {
            for signal in &line.signals {
                if signal.progress == PhaseProgress::Done
                    && matches!(signal.kind, SignalKind::Cell | SignalKind::StatusLine)
                    && let Some(wording) = done_wording(&text[signal.span.clone()])
                {
                    wordings.insert(line.table(), wording);
                }
            }
        }
        Self {
            tree,
            text,
            wordings,
            with_open_requirement: with_open_requirement(tree),
        }
    }

    /// REQUIREMENTS.md says that the phase owes something, and no file proves a requirement met.
    pub fn owes_requirement(&self, id: &PhaseId) -> bool {
        self.with_open_requirement.contains(id)
    }

    /// Returns the edits, if the files prove the phase finished and each lagging place has exactly one right wording.
    pub fn mark_done(&self, phase: &Phase) -> Option<Vec<Edit>> {
        let entry = phase.live_entry()?;
        if !self.is_proven_finished(phase) || !self.is_entry_of(entry, phase) {
            return None;
        }
        let plans = phase.pairing.plans.len();
        let mut edits = Vec::new();
        for line in &entry.lines {
            if self.awaits_more_plans(line, &phase.pairing) {
                return None;
            }
            let mut is_behind = line.is_row() && line.progress().is_none();
            for signal in &line.signals {
                if signal.progress < PhaseProgress::Done {
                    edits.push(self.mark_signal_done(line, signal)?);
                    is_behind = true;
                }
            }
            if is_behind && let Some(fraction) = line.plan_fraction.clone() {
                edits.push(self.replace(line, fraction, format!("{plans}/{plans}")));
            }
        }
        edits.retain(|edit| self.text[edit.range.clone()] != edit.text);
        Some(edits)
    }

    fn is_proven_finished(&self, phase: &Phase) -> bool {
        let is_read = self.tree.is_wholly_read() && !self.tree.has_unreadable_in(phase);
        let is_held = self.is_paused(phase) || self.owes_requirement(&phase.id);
        is_read && !is_held && phase.is_finished() && self.tree.doubt_about(phase).is_none()
    }

    /// Tells whether the entry is surely about this phase, and about no other.
    fn is_entry_of(&self, entry: &RoadmapEntry, phase: &Phase) -> bool {
        // Two boxes with one number may be two phases, or a phase and a reminder about it.
        let boxes = entry.signals().filter(|signal| signal.kind == SignalKind::Checkbox);
        // Numbers restart, so a directory of another name may be a shipped milestone's.
        let may_be_shipped = !entry.has_name_like(&phase.slug) && self.tree.index().is_shipped(&phase.id);
        boxes.count() <= 1 && entry.conflicting_names().is_empty() && !may_be_shipped && !phase.shares_id
    }

    /// A handoff says that work was left in it. Once the roadmap calls the phase done, it is the handoff that is stale.
    fn is_paused(&self, phase: &Phase) -> bool {
        let is_named = matches!(&self.tree.handoff, Some(Ok(handoff)) if handoff.phase == phase.id);
        let mut directories = phase.directories.iter();
        let has_note = directories.any(|directory| directory.handoff_note.is_some());
        !phase.is_done() && (is_named || has_note)
    }

    /// `2/4` beside two summaries is up to date, and knows of plans that were never written. `0/4` is an old estimate.
    fn awaits_more_plans(&self, line: &EntryLine, pairing: &PairedPlans) -> bool {
        let Some(fraction) = line.plan_fraction.clone() else {
            return false;
        };
        let Some((done, _)) = words::number(&self.text[fraction]) else {
            return false;
        };
        let written = (pairing.plans.len() + pairing.dropped.len()) as u64;
        done >= pairing.plans.len() as u64 && line.announced_plans > Some(done.max(written))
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

    /// In an aligned table, keeps the next pipe in its column where there is room.
    fn replace(&self, line: &EntryLine, span: Range<usize>, text: String) -> Edit {
        let after = &self.text[span.end..];
        let padding = after.len() - after.trim_start_matches(' ').len();
        let is_aligned = matches!(line.form, EntryForm::Row { aligned: true, .. });
        if !is_aligned || padding == 0 || !after[padding..].starts_with('|') {
            return Edit::replace(span, text);
        }
        let width = self.text[span.clone()].chars().count() + padding - 1;
        Edit::replace(span.start..span.end + padding - 1, format!("{text:width$}"))
    }
}

/// Returns the phases of each open requirement that no later work will take up.
fn with_open_requirement(tree: &PlanningTree) -> HashSet<&PhaseId> {
    let has_run = |id| tree.phases_with(id).iter().any(|phase| phase.pairing.has_summary());
    let owed = tree.requirements.iter().flat_map(|file| &file.unmet_phases);
    owed.filter(|phases| phases.iter().all(has_run)).flatten().collect()
}

/// Returns the `✓ Complete` of `✓ Complete (2026-01-09)`. Words that claim a release are not lent to another phase.
fn done_wording(status: &str) -> Option<&str> {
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
