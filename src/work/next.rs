//! Chooses the work that comes next.
//!
//! Projects leave old items open for good, so the first open one is seldom the answer. Work goes on where it stopped.

use std::path::Path;

use super::list::{WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};
use crate::git;

/// The work that comes next.
pub struct NextItem {
    /// This is the id of the phase, task, story or ticket. It is `None` for a feature that has no task yet.
    pub id: Option<String>,
    /// This is the id of the item at the top of the list that holds it.
    pub item: String,
    pub title: String,
    pub location: Option<WorkLocation>,
    /// These words are for a person, as `004-search T002 Add the index`.
    pub description: String,
    /// This gives its stage, or says why it is held.
    pub note: Option<String>,
    /// This many items before it in the list are open too.
    pub earlier_open: usize,
}

impl NextItem {
    pub(super) fn find(items: &[WorkItem], unit: WorkUnit) -> Option<Self> {
        let index = next_index(items)?;
        let item = &items[index];
        let part = next_part(&item.parts);
        let step = part.unwrap_or(item);
        // A phase is itself the unit of progress, and its plan only says where to go on.
        let named = if unit == WorkUnit::Phases { item } else { step };
        let usual_words = match (unit, part) {
            // Each feature or plan numbers its tasks anew.
            (WorkUnit::Tasks, Some(task)) => format!("{} {} {}", item.id_in_group(), task.id, task.name),
            (WorkUnit::Stories, Some(story)) => story.id.clone(),
            (WorkUnit::Stories, None) => item.name.clone(),
            (WorkUnit::Tasks, None) => format!("{} {}", item.id_in_group(), item.name),
            _ => format!("{} {}", named.id, named.name),
        };
        let note = step.note.as_deref();
        let note_location = note.and_then(|note| note.location.as_ref());
        let has_id = part.is_some() || unit == WorkUnit::Phases;
        Some(Self {
            id: has_id.then(|| named.id.clone()),
            item: item.id_in_group(),
            title: named.name.clone(),
            location: note_location.or(step.location.as_ref()).cloned(),
            description: step.description.as_deref().unwrap_or(usual_words.trim_end()).to_owned(),
            note: note.map(|note| note.text.clone()),
            earlier_open: items[..index].iter().filter(|item| item.is_open()).count(),
        })
    }
}

impl WorkList {
    /// Prefers the open items whose files were committed last, for a workflow whose items have no order. This asks git
    /// once, about files below `folder`. Without an answer, nothing changes.
    pub fn prefer_last_committed(&mut self, folder: &Path) {
        let mut open: Vec<&mut WorkItem> = self.items.iter_mut().collect();
        open.retain(|item| item.is_open() && item.has_open_part());
        if open.len() < 2 {
            return;
        }
        let locations = open.iter().filter_map(|item| item.location.as_ref());
        let files: Vec<&Path> = locations.map(|location| &*location.path).collect();
        let committed = git::last_committed(folder, &files).unwrap_or_default();
        for item in open {
            if let Some(location) = &item.location {
                item.is_preferred = committed.contains(&*location.path);
            }
        }
    }
}

/// Among the preferred items, or else among all, this takes the begun one with most open parts after its last done
/// part. If none has begun, it takes the first that has an open part, or else the first.
fn next_index(items: &[WorkItem]) -> Option<usize> {
    let has_preferred = items.iter().any(|item| item.is_open() && item.is_preferred);
    let mut best = None;
    for (index, item) in items.iter().enumerate() {
        if !item.is_open() || (has_preferred && !item.is_preferred) {
            continue;
        }
        let mut parts_ahead = 0;
        if item.state == WorkState::Active {
            parts_ahead = after_last_done(&item.parts)
                .iter()
                .filter(|part| part.is_open())
                .count();
        }
        let rank = (parts_ahead, item.state == WorkState::Active, item.has_open_part());
        if best.is_none_or(|(best_rank, _)| rank > best_rank) {
            best = Some((rank, index));
        }
    }
    best.map(|(_, index)| index)
}

/// Returns the preferred part, or else the first open one after the last done one, or else the first open one.
fn next_part(parts: &[WorkItem]) -> Option<&WorkItem> {
    if let Some(preferred) = parts.iter().find(|part| part.is_open() && part.is_preferred) {
        return Some(preferred);
    }
    first_open_leaf(after_last_done(parts)).or_else(|| first_open_leaf(parts))
}

fn after_last_done(parts: &[WorkItem]) -> &[WorkItem] {
    let is_done = |part: &WorkItem| part.is_counted && part.state == WorkState::Done;
    match parts.iter().rposition(is_done) {
        Some(last) => &parts[last + 1..],
        None => parts,
    }
}

/// Returns the first open part, going down from a task such as `3` to its open subtask `3.1`.
fn first_open_leaf(parts: &[WorkItem]) -> Option<&WorkItem> {
    let mut open = parts.iter().filter(|part| part.is_open());
    let mut leaf = open.next()?;
    for part in open {
        if !part.id.strip_prefix(&leaf.id).is_some_and(|rest| rest.starts_with('.')) {
            break;
        }
        leaf = part;
    }
    Some(leaf)
}
