//! Pairs the groups and items of the merge base with those of the working tree, in time that grows with their number.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::Path;

use super::compared::{ComparedItem, ComparedWork, ListKind};
use crate::disk::file_name;

/// Where many items share an id, an item is held against only the first few that are still unpaired.
const MOST_CANDIDATES: usize = 8;

/// Which groups and items are the same in two revisions. All values are indexes.
pub struct WorkPairs {
    /// For each old group, this is the new one at its path, or the one that it was archived or renumbered as.
    pub new_group: Vec<Option<usize>>,
    /// For each old item, this is what it has become.
    pub new_item: Vec<Option<usize>>,
    /// For each new item, this says whether it was there before.
    pub was_there: Vec<bool>,
}

/// What two items must share to be paired. The surest comes first.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Likeness {
    IdAndName,
    Name,
    IdAndHalfTheName,
    NameInAnyGroup,
}

#[derive(PartialEq, Eq, Hash)]
struct PairingKey<'a> {
    group: Option<usize>,
    kind: ListKind,
    id: &'a str,
    name: &'a str,
}

impl Likeness {
    /// `group` is the item's group among the new ones. Returns `None` if the item cannot be paired in this way.
    fn key(self, item: &ComparedItem, group: Option<usize>) -> Option<PairingKey<'_>> {
        let (group, id, name) = match self {
            Self::Name | Self::NameInAnyGroup if item.name.is_empty() => return None,
            Self::IdAndName => (Some(group?), &*item.id, &*item.name),
            Self::Name => (Some(group?), "", &*item.name),
            Self::IdAndHalfTheName => (Some(group?), &*item.id, ""),
            Self::NameInAnyGroup => (None, "", &*item.name),
        };
        let kind = item.kind;
        Some(PairingKey { group, kind, id, name })
    }
}

impl WorkPairs {
    pub fn new(old: &ComparedWork, new: &ComparedWork) -> Self {
        let mut pairs = Self {
            new_group: pair_groups(old, new),
            new_item: vec![None; old.items.len()],
            was_there: vec![false; new.items.len()],
        };
        pairs.pair_by(Likeness::IdAndName, old, new);
        pairs.pair_by(Likeness::Name, old, new);
        pairs.pair_by(Likeness::IdAndHalfTheName, old, new);
        pairs.pair_by(Likeness::NameInAnyGroup, old, new);
        pairs
    }

    fn pair_by(&mut self, likeness: Likeness, old: &ComparedWork, new: &ComparedWork) {
        let mut unpaired: HashMap<PairingKey, VecDeque<usize>> = HashMap::new();
        for (index, item) in new.items.iter().enumerate() {
            if !self.was_there[index]
                && let Some(key) = likeness.key(item, Some(item.group))
            {
                unpaired.entry(key).or_default().push_back(index);
            }
        }
        for (item, partner) in old.items.iter().zip(&mut self.new_item) {
            let fits = |&index: &usize| {
                likeness != Likeness::IdAndHalfTheName || share_half_the_words(&item.name, &new.items[index].name)
            };
            if partner.is_none()
                && let Some(key) = likeness.key(item, self.new_group[item.group])
                && let Some(candidates) = unpaired.get_mut(&key)
                && let Some(position) = candidates.iter().take(MOST_CANDIDATES).position(fits)
                && let Some(index) = candidates.remove(position)
            {
                *partner = Some(index);
                self.was_there[index] = true;
            }
        }
    }
}

fn pair_groups(old: &ComparedWork, new: &ComparedWork) -> Vec<Option<usize>> {
    let old_paths: HashSet<&Path> = old.groups.iter().map(|group| &*group.path).collect();
    let mut by_path = HashMap::new();
    let mut elsewhere_by_name = HashMap::new();
    for (index, group) in new.groups.iter().enumerate() {
        by_path.insert(&group.path, index);
        if group.is_archived || !old_paths.contains(&*group.path) {
            elsewhere_by_name.insert(folder_name(&group.path), index);
        }
    }
    let mut new_groups = Vec::new();
    for group in &old.groups {
        let in_place = by_path.get(&group.path).copied();
        new_groups.push(in_place.or_else(|| elsewhere_by_name.remove(&folder_name(&group.path))));
    }
    new_groups
}

/// Returns a folder's name, less a leading number or date.
pub fn folder_name(folder: &Path) -> String {
    let name = file_name(folder).to_lowercase();
    match name.trim_start_matches(|c: char| !c.is_alphabetic()) {
        "" => name,
        words => words.to_owned(),
    }
}

/// Whether half the words of the shorter name are in the other.
fn share_half_the_words(old: &str, new: &str) -> bool {
    let old: HashSet<&str> = old.split_whitespace().collect();
    let new: HashSet<&str> = new.split_whitespace().collect();
    old.intersection(&new).count() * 2 >= old.len().min(new.len())
}
