//! Marks a phase done in the roadmap, in the words that the roadmap already uses.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::repair::Edit;
use crate::text::words;
use crate::workflows::planning::model::{
    EntryForm, EntryLine, PairedPlans, Phase, PhaseId, PhaseProgress, PlanningTree, Roadmap, Signal, SignalKind,
    is_routine_stage,
};

const USUAL_WORDING: &str = "Complete";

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
        let signals = roadmap
            .lines
            .iter()
            .flat_map(|line| line.signals.iter().map(move |signal| (line, signal)));
        let wordings = signals
            .filter(|(_, signal)| signal.progress == PhaseProgress::Done)
            .filter(|(_, signal)| matches!(signal.kind, SignalKind::Cell | SignalKind::StatusLine))
            .filter_map(|(line, signal)| Some((line.table(), done_wording(&text[signal.span.clone()])?)));
        Self {
            tree,
            text,
            wordings: wordings.collect(),
            with_open_requirement: with_open_requirement(tree),
        }
    }

    /// REQUIREMENTS.md says that the phase owes something, and no file proves a requirement met.
    pub fn owes_requirement(&self, id: &PhaseId) -> bool {
        self.with_open_requirement.contains(id)
    }

    /// The edits, if the files prove the phase finished and each lagging place has exactly one right wording.
    pub fn mark_done(&self, phase: &Phase) -> Option<Vec<Edit>> {
        let (entry, plans) = (phase.live_entry()?, phase.pairing.plans.len() as u64);
        // Two boxes with one number may be two phases, or a phase and a reminder about it.
        let has_one_box = entry
            .signals()
            .filter(|signal| signal.kind == SignalKind::Checkbox)
            .count()
            <= 1;
        // Numbers restart, so a directory of another name may be a shipped milestone's.
        let may_be_shipped = !entry.has_name_like(&phase.slug) && self.tree.index().is_shipped(&phase.id);
        let is_one_phase = has_one_box && entry.conflicting_names().is_empty() && !may_be_shipped;
        let awaits_more = entry
            .lines
            .iter()
            .any(|line| self.awaits_more_plans(line, &phase.pairing));
        let is_read = self.tree.is_wholly_read() && !self.tree.has_unreadable_in(phase);
        let is_proven = is_read && phase.is_finished() && self.tree.doubt_about(phase).is_none();
        let is_held = self.is_paused(phase) || self.owes_requirement(&phase.id);
        if !is_proven || is_held || phase.shares_id || !is_one_phase || awaits_more {
            return None;
        }
        let mut edits = Vec::new();
        for line in &entry.lines {
            let lagging: Vec<&Signal> = line
                .signals
                .iter()
                .filter(|signal| signal.progress < PhaseProgress::Done)
                .collect();
            for signal in &lagging {
                edits.push(self.finish(line, signal)?);
            }
            let is_behind = !lagging.is_empty() || (line.is_row() && line.progress().is_none());
            if let Some(tally) = line.plan_fraction.clone().filter(|_| is_behind) {
                edits.push(self.replace(line, tally, format!("{plans}/{plans}")));
            }
        }
        edits.retain(|edit| self.text[edit.range.clone()] != edit.text);
        Some(edits)
    }

    /// A handoff says that work was left in it. Once the roadmap calls the phase done, it is the handoff that is stale.
    fn is_paused(&self, phase: &Phase) -> bool {
        let is_named = matches!(&self.tree.handoff, Some(Ok(handoff)) if handoff.phase == phase.id);
        !phase.is_done()
            && (is_named
                || phase
                    .directories
                    .iter()
                    .any(|directory| directory.handoff_note.is_some()))
    }

    /// `2/4` beside two summaries is up to date, and knows of plans that were never written. `0/4` is an old estimate.
    fn awaits_more_plans(&self, line: &EntryLine, work: &PairedPlans) -> bool {
        let counted = line
            .plan_fraction
            .clone()
            .and_then(|tally| words::number(&self.text[tally]))
            .map(|(done, _)| done);
        counted >= Some(work.plans.len() as u64)
            && line.announced_plans > counted.max(Some((work.plans.len() + work.dropped.len()) as u64))
    }

    /// `None` where the status is someone's prose.
    fn finish(&self, line: &EntryLine, signal: &Signal) -> Option<Edit> {
        let (span, written) = (signal.span.clone(), &self.text[signal.span.clone()]);
        let wording = self.wordings.get(&line.table()).copied().unwrap_or(USUAL_WORDING);
        let replace_part = |part: &str, text: &str| Edit::replace(words::range_in(self.text, part), text);
        match signal.kind {
            SignalKind::Checkbox => Some(Edit::replace(span, "[x]")),
            SignalKind::StatusLine if written.contains('*') => None,
            SignalKind::Cell | SignalKind::StatusLine => {
                is_routine_stage(written).then(|| self.replace(line, span, wording.to_owned()))
            }
            SignalKind::Mark => written
                .matches(['🚧', '🔄', '⬜'])
                .next()
                .map(|mark| replace_part(mark, "✅")),
            SignalKind::Remark if !is_routine_stage(written) => None,
            SignalKind::Remark => PhaseProgress::from_bare_text(written)
                .and(PhaseProgress::first_word(written))
                .map(|(_, word)| replace_part(word, USUAL_WORDING)),
        }
    }

    /// In an aligned table, keeps the next pipe in its column where there is room.
    fn replace(&self, line: &EntryLine, span: Range<usize>, text: String) -> Edit {
        let after = &self.text[span.end..];
        let padding = after.len() - after.trim_start_matches(' ').len();
        if !matches!(line.form, EntryForm::Row { aligned: true, .. })
            || padding == 0
            || !after[padding..].starts_with('|')
        {
            return Edit::replace(span, text);
        }
        let width = self.text[span.clone()].chars().count() + padding - 1;
        Edit::replace(span.start..span.end + padding - 1, format!("{text:width$}"))
    }
}

/// The phases of each open requirement that no later work will take up.
fn with_open_requirement(tree: &PlanningTree) -> HashSet<&PhaseId> {
    let has_run = |id| tree.phases_with(id).iter().any(|phase| phase.pairing.has_summary());
    let owed = tree.requirements.iter().flat_map(|file| &file.unmet_phases);
    owed.filter(|phases| phases.iter().all(has_run)).flatten().collect()
}

/// The `✓ Complete` of `✓ Complete (2026-01-09)`. Words that claim a release are not lent to another phase.
fn done_wording(status: &str) -> Option<&str> {
    if words::says(status, &["shipped", "archived", "released", "deployed", "delivered"]) {
        return None;
    }
    if PhaseProgress::from_bare_text(status).is_some() {
        return Some(status);
    }
    let (_, word) = PhaseProgress::first_word(status)?;
    let wording = &status[..words::range_in(status, word).end];
    PhaseProgress::from_bare_text(wording)
        .filter(|_| !wording.contains(['*', '_', '`', '[', '(']))
        .map(|_| wording)
}
