//! Tells a file that has moved within its target from one that is gone.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::file_names::name_without_number;
use super::revisions::Base;
use crate::disk::{Files, Fingerprint};

/// An index of a target's files, in which a file of the merge base can be found under another path.
pub struct MovedFiles<'a> {
    base: &'a Base<'a>,
    pub target: &'a Path,
    /// The target's files that the merge base lacks.
    pub arrived: Vec<PathBuf>,
    arrived_names: HashSet<String>,
    arrived_contents: OnceCell<HashSet<Fingerprint>>,
    /// The other files, by their name without its number.
    stayed: HashMap<String, Vec<PathBuf>>,
}

impl<'a> MovedFiles<'a> {
    pub fn new(base: &'a Base<'a>, target: &'a Path) -> Self {
        let mut arrived = Vec::new();
        let mut arrived_names = HashSet::new();
        let mut stayed: HashMap<_, Vec<_>> = HashMap::new();
        for file in base.current.below(target) {
            let name = name_without_number(&file, target);
            if base.merge_base.is_file(&file) {
                stayed.entry(name).or_default().push(file);
            } else {
                arrived_names.insert(name);
                arrived.push(file);
            }
        }
        Self {
            base,
            target,
            arrived,
            arrived_names,
            arrived_contents: OnceCell::new(),
            stayed,
        }
    }

    /// Whether a file of the merge base is gone or blanked, and has not come back in another folder or under another number.
    pub fn is_name_lost(&self, file: &Path) -> bool {
        self.base.is_gone_or_blanked(file) && !self.arrived_names.contains(&name_without_number(file, self.target))
    }

    /// Whether a file of the merge base is nowhere in the target any more.
    pub fn is_lost(&self, file: &Path) -> bool {
        if !self.is_name_lost(file) {
            return false;
        }
        let Some(content) = self.base.merge_base.fingerprint(file) else {
            return true;
        };
        let current = self.base.current;
        let read_arrived = || self.arrived.iter().filter_map(|new| current.fingerprint(new)).collect();
        if self.arrived_contents.get_or_init(read_arrived).contains(&content) {
            return false;
        }
        // It may have been a spare copy of a file that stays.
        let name = name_without_number(file, self.target);
        let mut namesakes = self.stayed.get(&name).into_iter().flatten();
        !namesakes.any(|other| current.fingerprint(other) == Some(content))
    }
}
