//! Where the features stand, for `status`.

use super::feature::Feature;
use super::outline::Outline;
use super::task::{Checkbox, Task, TaskList};
use crate::progress::{Item, Next, Overview, State, Tally};

/// `None` if no feature has a task that could be read.
pub fn of(features: &[Feature]) -> Option<Overview> {
    features.iter().find(|feature| has_tasks(feature))?;
    let (mut items, mut next) = (Vec::new(), None);
    for feature in features {
        let (mut parts, mut is_started) = (Tally::default(), false);
        if let Some(list) = &feature.tasks {
            for task in counted_tasks(list) {
                parts.count(task.is_done());
                is_started |= matches!(task.checkbox, Checkbox::Started | Checkbox::Other);
                if !task.is_done() && next.is_none() {
                    let id = list.id(task);
                    next = Some(Next {
                        id: id.to_owned(),
                        description: format!("{} {id}", feature.name),
                    });
                }
            }
        }
        let state = match State::of(parts) {
            State::Todo if is_started => State::Active,
            State::Todo if parts.total == 0 && has_tasks(feature) => State::Dropped,
            state => state,
        };
        items.push(Item {
            id: feature.name.clone(),
            title: String::new(),
            state,
            parts,
        });
    }
    Some(Overview::of_parts("tasks", items, next))
}

fn has_tasks(feature: &Feature) -> bool {
    feature.tasks.as_ref().is_some_and(|list| !list.tasks.is_empty())
}

/// Leaves out what nobody expects to be done, and parents that only serve as headings.
fn counted_tasks(list: &TaskList) -> Vec<&Task> {
    let outline = Outline::of(list);
    let mut parents = list
        .tasks
        .iter()
        .filter(|task| outline.is_parent(task) && !outline.is_repeated(task));
    let parents_are_headings = !outline.ticks_parents() && parents.any(|parent| outline.is_all_done_below(parent));
    let mut tasks: Vec<&Task> = list.tasks.iter().collect();
    tasks.retain(|task| {
        let is_excused = if task.is_done() {
            list.is_dropped(task)
        } else {
            task.is_starred || list.is_waived(task)
        };
        !(is_excused || (parents_are_headings && outline.is_parent(task)))
    });
    tasks
}
