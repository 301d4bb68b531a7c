//! Which files belong to which story of the tracker.

use std::collections::{HashMap, HashSet};

use super::name::Name;
use super::story::Story;
use super::tracker::Tracker;

/// For each story of the tracker, the places of its files: those of its name or, failing that, those that it was
/// evidently renamed from.
pub fn files_by_entry(tracker: &Tracker, files: &[Story], tracked_elsewhere: &[Name]) -> Vec<Vec<usize>> {
    let names = || tracker.stories().map(|entry| &entry.name);
    let keys: HashSet<&str> = names().chain(tracked_elsewhere).map(Name::as_str).collect();
    let mut entries_with_id: HashMap<&str, usize> = HashMap::new();
    for id in names().filter_map(Name::id) {
        *entries_with_id.entry(id).or_default() += 1;
    }

    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut unclaimed_by_id: HashMap<&str, Vec<usize>> = HashMap::new();
    for (place, file) in files.iter().enumerate() {
        if keys.contains(file.name.as_str()) {
            by_name.entry(file.name.as_str()).or_default().push(place);
        } else if let Some(id) = file.name.id().filter(|_| file.is_story_file) {
            unclaimed_by_id.entry(id).or_default().push(place);
        }
    }

    let mut by_entry = Vec::new();
    for name in names() {
        let mut places = by_name.remove(name.as_str()).unwrap_or_default();
        if let Some(id) = name.id().filter(|id| places.is_empty() && entries_with_id[id] == 1) {
            places = unclaimed_by_id.remove(id).unwrap_or_default();
            places.retain(|&place| name.resembles(&files[place].name));
        }
        by_entry.push(places);
    }
    by_entry
}
