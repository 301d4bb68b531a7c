//! Where a target stands, for `status`: how much of its work is done, and what comes next.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::list::{DoneCount, WorkItem, WorkList, WorkState, WorkUnit};
use super::next::NextItem;

/// The figures of a [`WorkList`], and its other fields. It keeps no parts, so that those of many projects fit in memory.
pub struct TargetProgress {
    pub unit: WorkUnit,
    /// Its `unread` also counts each item that is unread as a whole.
    pub count: DoneCount,
    /// Each phase, feature, epic or lane comes with the count of its parts.
    pub items: Vec<(WorkItem, DoneCount)>,
    pub next: Option<NextItem>,
    pub project: PathBuf,
    pub flavor: Option<&'static str>,
    pub scope: Option<&'static str>,
    pub remark: Option<String>,
}

impl TargetProgress {
    /// Returns `None` if the list has nothing to count.
    pub fn new(mut list: WorkList) -> Option<Self> {
        let unit = list.unit?;
        list.items.retain(|item| item.is_counted);
        forget_needless_groups(&mut list.items);
        let count = count_units(&list.items, unit);
        let next = NextItem::find(&list.items, unit);
        let mut items = Vec::new();
        for mut item in list.items {
            item.id = item.id_in_group();
            let parts = std::mem::take(&mut item.parts);
            items.push((item, DoneCount::new(&parts)));
        }
        Some(Self {
            unit,
            count,
            items,
            next,
            project: list.project,
            flavor: list.flavor,
            scope: list.scope,
            remark: list.remark,
        })
    }

    /// Whether it has an item that `later` lacks, or one with more parts or more finished ones.
    pub fn has_more_than(&self, later: Option<&Self>) -> bool {
        let left = later.map(Self::parts_by_item).unwrap_or_default();
        self.parts_by_item().iter().any(|(id, had)| match left.get(id) {
            Some(left) => left.done < had.done || left.total < had.total,
            None => true,
        })
    }

    fn parts_by_item(&self) -> HashMap<&str, DoneCount> {
        let mut counts: HashMap<&str, DoneCount> = HashMap::new();
        for (item, parts) in &self.items {
            let count = counts.entry(&item.id).or_default();
            count.done += parts.done;
            count.total += parts.total;
        }
        counts
    }
}

/// An id needs its group only if an item of another group has it too.
fn forget_needless_groups(items: &mut [WorkItem]) {
    let mut groups_by_id: HashMap<String, HashSet<Option<String>>> = HashMap::new();
    for item in items.iter() {
        groups_by_id
            .entry(item.id.clone())
            .or_default()
            .insert(item.group.clone());
    }
    for item in items {
        if groups_by_id[&item.id].len() == 1 {
            item.group = None;
        }
    }
}

fn count_units(items: &[WorkItem], unit: WorkUnit) -> DoneCount {
    let mut count = if unit == WorkUnit::Phases {
        DoneCount::new(items.iter().filter(|item| !is_of_unknown_size(item)))
    } else {
        let kept = items.iter().filter(|item| item.state != WorkState::Dropped);
        DoneCount::new(kept.flat_map(|item| &item.parts))
    };
    count.unread += items.iter().filter(|item| is_of_unknown_size(item)).count();
    count
}

/// Nobody knows how much work such an item hides, so it is in no total.
fn is_of_unknown_size(item: &WorkItem) -> bool {
    item.state == WorkState::Unread && DoneCount::new(&item.parts).unread == 0
}
