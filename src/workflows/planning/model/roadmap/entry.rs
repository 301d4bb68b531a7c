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
    /// The furthest that any of its lines claims.
    pub progress: Option<PhaseProgress>,
    /// Part of a shipped milestone. Every other entry is live.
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

    /// The last that one of its lines stands in.
    pub fn milestone(&self) -> Option<MilestoneKey> {
        self.lines
            .iter()
            .rev()
            .filter(|line| !line.is_row())
            .find_map(|line| line.scope.milestone)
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

    /// Its last plan, if it has no status of its own and the boxes of its plans are all ticked.
    pub fn done_by_plans(&self) -> Option<&PlanItem> {
        let wanted: Vec<&PlanItem> = self.plans().filter(|plan| !plan.is_struck).collect();
        let lists_all = self.expected_plans() <= Some(self.plans().count() as u64);
        if self.progress.is_some() || !lists_all || wanted.iter().any(|plan| !plan.is_ticked) {
            return None;
        }
        wanted.last().copied()
    }

    /// Each number of plans that one of its lines announces.
    pub fn announced_plans(&self) -> impl Iterator<Item = u64> {
        self.lines.iter().filter_map(|line| line.announced_plans)
    }

    /// The number of plans by its row or item, which are kept up to date, or else by its heading.
    pub fn expected_plans(&self) -> Option<u64> {
        let counts = self
            .lines
            .iter()
            .filter_map(|line| Some((!line.is_heading(), line.announced_plans?)));
        counts.max().map(|(_, count)| count)
    }
}

/// In id order; of one id, the live entry comes last.
pub fn merge(lines: &[Arc<EntryLine>], shipped: &CoveredNumbers) -> Vec<RoadmapEntry> {
    let mut by_id: BTreeMap<&PhaseId, Vec<Arc<EntryLine>>> = BTreeMap::new();
    for line in lines {
        by_id.entry(&line.id).or_default().push(Arc::clone(line));
    }
    by_id
        .into_iter()
        .flat_map(|(id, lines)| merge_one_id(lines, shipped.covers(id)))
        .collect()
}

fn merge_one_id(lines: Vec<Arc<EntryLine>>, in_shipped_range: bool) -> Vec<RoadmapEntry> {
    let (mut history, mut live): (Vec<_>, Vec<_>) = lines.into_iter().partition(|line| line.scope.is_history);
    if in_shipped_range || !history.is_empty() {
        // The progress table keeps the rows of shipped phases, whose numbers a later milestone may use again.
        let live_name = live.iter().find(|line| !line.is_row()).map(|line| line.slug.clone());
        let last_rows: HashMap<_, _> = live.iter().map(|line| (line.table(), line.line)).collect();
        history.extend(live.extract_if(.., |line| {
            let is_repeated = last_rows.get(&line.table()) != Some(&line.line);
            line.is_row()
                && line.progress().is_some_and(PhaseProgress::is_finished)
                && (is_repeated || !live_name.as_ref().is_some_and(|name| name.resembles(&line.slug)))
        }));
    }
    match RoadmapEntry::new(live, false) {
        Some(entry) if in_shipped_range && entry.is_finished() => {
            history.extend(entry.lines);
            merge_history(history)
        }
        live => merge_history(history).into_iter().chain(live).collect(),
    }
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
    groups
        .into_iter()
        .filter_map(|lines| RoadmapEntry::new(lines, true))
        .collect()
}
