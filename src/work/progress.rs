//! Where a target stands, for `status`: how much of its work is done, and what comes next.

use super::list::{DoneCount, WorkItem, WorkList, WorkState, WorkUnit};

/// The figures of a [`WorkList`]. It keeps no parts, so that those of many projects fit in memory.
pub struct TargetProgress {
    pub unit: WorkUnit,
    pub count: DoneCount,
    /// Each phase, feature, epic or lane comes with the count of its parts.
    pub items: Vec<(WorkItem, DoneCount)>,
    pub next: Option<NextItem>,
    pub flavor: Option<&'static str>,
    pub remark: Option<String>,
}

/// The first thing that is still to do.
pub struct NextItem {
    pub id: String,
    /// These words are for a person, as `004-search T002`.
    pub description: String,
}

impl TargetProgress {
    /// Returns `None` if the list has nothing to count.
    pub fn new(mut list: WorkList) -> Option<Self> {
        let unit = list.unit?;
        list.items.retain(|item| item.is_counted);
        let count = if unit == WorkUnit::Phases {
            DoneCount::new(&list.items)
        } else {
            let kept = list.items.iter().filter(|item| item.state != WorkState::Dropped);
            DoneCount::new(kept.flat_map(|item| &item.parts))
        };
        let next = list.items.iter().find_map(|item| next_in(item, unit));
        let mut items = Vec::new();
        for mut item in list.items {
            let parts = std::mem::take(&mut item.parts);
            items.push((item, DoneCount::new(&parts)));
        }
        Some(Self {
            unit,
            count,
            items,
            next,
            flavor: list.flavor,
            remark: list.remark,
        })
    }
}

/// Returns the first open unit of an item at the top of the list.
fn next_in(item: &WorkItem, unit: WorkUnit) -> Option<NextItem> {
    if !item.is_open() {
        return None;
    }
    let next = match unit {
        WorkUnit::Phases => item,
        _ => item.parts.iter().find(|part| part.is_open())?,
    };
    let usual_words = match unit {
        // Each feature or plan numbers its tasks anew.
        WorkUnit::Tasks => format!("{} {}", item.id, next.id),
        WorkUnit::Stories => next.id.clone(),
        WorkUnit::Phases | WorkUnit::Tickets => format!("{} {}", next.id, next.name),
    };
    Some(NextItem {
        id: next.id.clone(),
        description: next.description.clone().unwrap_or(usual_words),
    })
}
