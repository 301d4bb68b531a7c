//! Where a project stands by its tracker: stories, in their epics.

use std::collections::{HashMap, HashSet};

use super::name::dotted;
use super::status::Stage;
use super::tracker::{Entry, Tracker};
use crate::progress::{Item, Next, Overview, State, Tally};

/// Stands for the epic of a story that has neither a number nor an epic above it.
const NO_EPIC: &str = "other";

struct Epic<'a> {
    id: &'a str,
    stage: Option<Stage>,
    stories: Vec<&'a Entry>,
}

pub fn of(tracker: &Tracker) -> Option<Overview> {
    let epics = epics(tracker);
    let live = epics.iter().filter(|epic| epic.stage != Some(Stage::Dropped));
    let mut stories = live.flat_map(|epic| &epic.stories);
    let next = stories
        .find(|story| story.stage != Some(Stage::Done))
        .map(|story| &story.key.value);
    let next = next.map(|key| Next {
        id: key.clone(),
        description: key.clone(),
    });
    (!epics.is_empty()).then(|| Overview::of_parts("stories", epics.iter().map(Epic::item).collect(), next))
}

/// In the tracker's order, and less the dropped stories. A key that is written twice counts once.
fn epics(tracker: &Tracker) -> Vec<Epic<'_>> {
    let stages: HashMap<&str, Option<Stage>> = tracker.epics().map(|(id, epic)| (id, epic.stage)).collect();
    let (mut epics, mut places, mut seen) = (Vec::new(), HashMap::new(), HashSet::new());
    let mut above = NO_EPIC;
    for entry in tracker.entries.iter().filter(|entry| seen.insert(entry.name.as_str())) {
        let is_story = entry.name.is_story();
        above = entry.name.epic_id().unwrap_or(above);
        let id = match entry.name.parent_id() {
            Some(parent) if stages.contains_key(parent) => parent,
            // `1-2-404-page` is in epic 1.
            Some(parent) => parent.split('-').next().unwrap_or(parent),
            None => above,
        };
        if !is_story && entry.name.epic_id().is_none() {
            continue;
        }
        let place = *places.entry(id).or_insert(epics.len());
        if place == epics.len() {
            epics.push(Epic {
                id,
                stage: stages.get(id).copied().flatten(),
                stories: Vec::new(),
            });
        }
        if is_story && entry.stage != Some(Stage::Dropped) {
            epics[place].stories.push(entry);
        }
    }
    epics
}

impl Epic<'_> {
    fn item(&self) -> Item {
        let mut parts = Tally::default();
        for story in &self.stories {
            parts.count(story.stage == Some(Stage::Done));
        }
        let is_begun = self
            .stories
            .iter()
            .any(|story| story.stage.is_some_and(Stage::is_under_way));
        let state = match self.stage {
            Some(Stage::Dropped) => State::Dropped,
            Some(Stage::Done) if self.stories.is_empty() => State::Done,
            _ if is_begun => State::Active,
            _ => State::of(parts),
        };
        let id = dotted(self.id);
        Item {
            title: if id == NO_EPIC {
                String::new()
            } else {
                format!("Epic {id}")
            },
            id,
            state,
            parts,
        }
    }
}
