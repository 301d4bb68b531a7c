//! A phase as the roadmap has it: the lines that declare it, taken together.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::line::{EntryLine, PlanItem, Signal};
use super::outline::MilestoneKey;
use super::range::CoveredNumbers;
use crate::workflows::planning::model::id::{PhaseId, Slug};
use crate::workflows::planning::model::status::PhaseProgress;

/// An entry is one phase of the roadmap, with every line that declares it.
#[derive(Debug)]
pub struct RoadmapEntry {
    pub id: PhaseId,
    /// This is never empty.
    pub lines: Vec<Arc<EntryLine>>,
    /// This is the furthest progress that any of its lines states.
    pub progress: Option<PhaseProgress>,
    /// It is part of a shipped milestone. Every other entry is live.
    pub is_history: bool,
}

impl RoadmapEntry {
    fn new(lines: Vec<Arc<EntryLine>>, is_history: bool) -> Option<Self> {
        let progress = lines.iter().filter_map(|line| line.progress()).max();
        Some(Self {
            id: lines.first()?.id.clone(),
            lines,
            progress,
            is_history,
        })
    }

    pub fn is_live(&self) -> bool {
        !self.is_history
    }

    pub fn is_done(&self) -> bool {
        self.progress == Some(PhaseProgress::Done)
    }

    pub fn is_finished(&self) -> bool {
        self.progress.is_some_and(PhaseProgress::is_finished)
    }

    /// Returns the last milestone in which a heading or an item of it stands.
    pub fn milestone(&self) -> Option<MilestoneKey> {
        let mut declarations = self.lines.iter().rev().filter(|line| !line.is_row());
        declarations.find_map(|line| line.scope.milestone)
    }

    /// Tells whether one of its lines gives it about this name.
    pub fn has_name_like(&self, slug: &Slug) -> bool {
        self.lines.iter().any(|line| line.slug.resembles(slug))
    }

    pub fn signals(&self) -> impl Iterator<Item = &Signal> {
        self.lines.iter().flat_map(|line| &line.signals)
    }

    pub fn plans(&self) -> impl Iterator<Item = &PlanItem> {
        self.lines.iter().flat_map(|line| &line.plans)
    }

    /// Returns its last plan, if it has no status of its own and the boxes of its plans are all ticked.
    pub fn done_by_plans(&self) -> Option<&PlanItem> {
        let wanted: Vec<&PlanItem> = self.plans().filter(|plan| !plan.is_struck).collect();
        let lists_all = self.expected_plans() <= Some(self.plans().count() as u64);
        if self.progress.is_some() || !lists_all || wanted.iter().any(|plan| !plan.is_ticked) {
            return None;
        }
        wanted.last().copied()
    }

    /// Returns each number of plans that one of its lines announces.
    pub fn announced_plans(&self) -> impl Iterator<Item = u64> {
        self.lines.iter().filter_map(|line| line.announced_plans)
    }

    /// Returns the number of plans by its row or item, which are kept up to date, or else by its heading.
    pub fn expected_plans(&self) -> Option<u64> {
        let rows_and_items = self.lines.iter().filter(|line| !line.is_heading());
        let up_to_date = rows_and_items.filter_map(|line| line.announced_plans).max();
        up_to_date.or(self.announced_plans().max())
    }
}

/// Joins the lines of each phase. The entries are in the order of their ids, and of one id the live entry comes last.
pub fn merge(lines: &[Arc<EntryLine>], shipped: &CoveredNumbers) -> Vec<RoadmapEntry> {
    let mut by_id: BTreeMap<&PhaseId, Vec<Arc<EntryLine>>> = BTreeMap::new();
    for line in lines {
        by_id.entry(&line.id).or_default().push(Arc::clone(line));
    }
    let mut entries = Vec::new();
    for (id, lines) in by_id {
        entries.extend(merge_one_id(lines, shipped.covers(id)));
    }
    entries
}

fn merge_one_id(lines: Vec<Arc<EntryLine>>, in_shipped_range: bool) -> Vec<RoadmapEntry> {
    let (mut history, mut live): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.scope.is_history);
    if in_shipped_range || !history.is_empty() {
        history.extend(take_shipped_rows(&mut live));
    }
    let Some(live_entry) = RoadmapEntry::new(live, false) else {
        return merge_history(history);
    };
    if in_shipped_range && live_entry.is_finished() {
        history.extend(live_entry.lines);
        return merge_history(history);
    }
    let mut entries = merge_history(history);
    entries.push(live_entry);
    entries
}

/// The progress table keeps the rows of shipped phases, whose numbers a later milestone may use again. Such a row is
/// finished, and either a later row repeats its number or it has another name than the live phase.
fn take_shipped_rows(lines: &mut Vec<Arc<EntryLine>>) -> Vec<Arc<EntryLine>> {
    let live_declaration = lines.iter().find(|line| !line.is_row()).cloned();
    let last_rows: HashMap<_, _> = lines.iter().map(|line| (line.table(), line.line)).collect();
    let shipped = lines.extract_if(.., |line| {
        let is_finished_row = line.is_row() && line.progress().is_some_and(PhaseProgress::is_finished);
        let is_repeated = last_rows.get(&line.table()) != Some(&line.line);
        let has_live_name = matches!(&live_declaration, Some(live) if live.slug.resembles(&line.slug));
        is_finished_row && (is_repeated || !has_live_name)
    });
    shipped.collect()
}

/// History lines with one id are one phase if they share a milestone or a name.
fn merge_history(lines: Vec<Arc<EntryLine>>) -> Vec<RoadmapEntry> {
    let mut groups: Vec<Vec<Arc<EntryLine>>> = Vec::new();
    let mut by_milestone: HashMap<MilestoneKey, usize> = HashMap::new();
    let mut by_name: HashMap<Slug, usize> = HashMap::new();
    for line in lines {
        let milestone = line.scope.milestone;
        let group = if let Some(group) = by_name.get(&line.slug) {
            *group
        } else if let Some(group) = milestone.and_then(|milestone| by_milestone.get(&milestone)) {
            *group
        } else if milestone.is_none() && groups.len() == 1 {
            // A row of the progress table is in no milestone, and often shortens the name.
            0
        } else {
            groups.push(Vec::new());
            groups.len() - 1
        };
        by_name.insert(line.slug.clone(), group);
        if let Some(milestone) = milestone {
            by_milestone.insert(milestone, group);
        }
        groups[group].push(line);
    }
    let entries = groups.into_iter().filter_map(|lines| RoadmapEntry::new(lines, true));
    entries.collect()
}
