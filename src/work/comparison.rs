//! What a change did to a target's items: which were added, finished, reopened and removed.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::compared::{ComparedItem, ComparedWork, ListKind};
use super::list::WorkState;
use super::pairing::{WorkPairs, folder_name};
use crate::base::{Base, GainedText, is_markdown_or_yaml, worded_lines};
use crate::disk::{Files, Source};
use crate::text::markdown::Markdown;
use crate::text::words::plain_words;

/// How many phases, tasks, tickets or stories a change touched. An item that arrives finished counts twice.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct PlanChanges {
    /// This says what is counted. It is `None` if neither revision has items.
    pub kind: Option<ListKind>,
    pub added: usize,
    pub finished: usize,
    pub reopened: usize,
    pub removed: usize,
    /// These are among the removed ones.
    pub removed_open: usize,
}

/// One target's work at the merge base and in the working tree, paired.
pub struct WorkComparison<'a> {
    pub(super) old: &'a ComparedWork,
    pub(super) new: &'a ComparedWork,
    pub(super) base: &'a Base<'a>,
    pub(super) pairs: WorkPairs,
    /// For each old item, this says whether it is nowhere any more.
    pub(super) is_removed: Vec<bool>,
    /// This counts the items that went from an old group to a new one. The key holds the indexes of both.
    paired_counts: HashMap<(usize, usize), usize>,
    pub(super) old_by_group: Vec<Vec<usize>>,
    pub(super) new_by_group: Vec<Vec<usize>>,
    home: &'a Path,
    /// The project is searched only once something is missing.
    arrivals: OnceCell<Arrivals<'a>>,
}

/// What has turned up in the project since the merge base.
struct Arrivals<'a> {
    text: GainedText<'a>,
    file_names: HashSet<OsString>,
    /// Each new file's name comes with the [`folder_name`] of each directory above it.
    in_folders: HashSet<(String, OsString)>,
}

impl<'a> Arrivals<'a> {
    fn read(base: &'a Base, home: &Path) -> Self {
        let text = GainedText::read(base, home);
        let mut file_names = HashSet::new();
        let mut in_folders = HashSet::new();
        for file in text.new_files() {
            let name = file.file_name().unwrap_or_default();
            file_names.insert(name.to_owned());
            let folders = file.ancestors().skip(1);
            for folder in folders.take_while(|folder| !base.merge_base.is_dir(folder)) {
                in_folders.insert((folder_name(folder), name.to_owned()));
            }
        }
        Self {
            text,
            file_names,
            in_folders,
        }
    }
}

impl<'a> WorkComparison<'a> {
    /// `home` is the directory that holds the target's files.
    pub fn new(old: &'a ComparedWork, new: &'a ComparedWork, base: &'a Base<'a>, home: &'a Path) -> Self {
        let mut comparison = Self {
            old,
            new,
            base,
            pairs: WorkPairs::new(old, new),
            is_removed: vec![false; old.items.len()],
            paired_counts: HashMap::new(),
            old_by_group: old.items_by_group(),
            new_by_group: new.items_by_group(),
            home,
            arrivals: OnceCell::new(),
        };
        for (item, partner) in old.items.iter().zip(&comparison.pairs.new_item) {
            if let Some(partner) = partner {
                let groups = (item.group, new.items[*partner].group);
                *comparison.paired_counts.entry(groups).or_default() += 1;
            }
        }
        for index in comparison.removed_items() {
            comparison.is_removed[index] = true;
        }
        comparison
    }

    /// `shipped` returns the ids of the items that have left the list because they shipped.
    pub fn changes(&self, shipped: impl FnOnce() -> HashSet<String>) -> PlanChanges {
        let mut changes = PlanChanges::default();
        let mut kinds = self.new.items.iter().chain(&self.old.items).map(|item| item.kind);
        changes.kind = kinds.find(|kind| !kind.repeats_tracker());
        let has_unpaired = self.pairs.new_item.contains(&None);
        let shipped = if has_unpaired { shipped() } else { HashSet::new() };
        for (index, item) in self.old.items.iter().enumerate() {
            if item.kind.repeats_tracker() {
                continue;
            }
            if let Some(now) = self.successor(index) {
                changes.finished += usize::from(!item.is_done() && now.is_done());
                changes.reopened += usize::from(item.is_done() && now.is_open());
            } else if shipped.contains(&item.id) {
                changes.finished += usize::from(item.is_open());
            } else if self.is_removed[index] {
                changes.removed += 1;
                changes.removed_open += usize::from(!item.is_done());
            }
        }
        for (item, was_there) in self.new.items.iter().zip(&self.pairs.was_there) {
            // Work may be first committed when it is already archived.
            if !was_there && !item.kind.repeats_tracker() && item.state != WorkState::Dropped {
                changes.added += 1;
                changes.finished += usize::from(item.is_done());
            }
        }
        changes
    }

    /// Returns what an old item has become. Any two lists share some chores, so an item with another id or in another
    /// group counts only if half of its list went there too.
    pub(super) fn successor(&self, index: usize) -> Option<&'a ComparedItem> {
        let item = &self.old.items[index];
        let now = &self.new.items[self.pairs.new_item[index]?];
        let is_in_place = self.pairs.new_group[item.group] == Some(now.group) && item.id == now.id;
        if is_in_place || self.paired_counts[&(item.group, now.group)] * 2 >= self.old_by_group[item.group].len() {
            return Some(now);
        }
        None
    }

    /// Returns the indexes of the unpaired old items that nothing accounts for.
    fn removed_items(&self) -> Vec<usize> {
        let mut unpaired_by_file: HashMap<&Path, Vec<usize>> = HashMap::new();
        for (index, item) in self.old.items.iter().enumerate() {
            if self.pairs.new_item[index].is_none() && self.old.expects(item) {
                unpaired_by_file.entry(&item.path).or_default().push(index);
            }
        }
        if unpaired_by_file.is_empty() {
            return Vec::new();
        }
        let mut kept = HashSet::new();
        for item in &self.new.items {
            kept.insert((Some(item.group), copy_key(item)));
        }
        let ignored = self.base.newly_ignored(unpaired_by_file.keys().copied());
        let mut removed = Vec::new();
        for (file, mut indexes) in unpaired_by_file {
            indexes.retain(|&index| {
                let item = &self.old.items[index];
                !kept.contains(&(self.pairs.new_group[item.group], copy_key(item)))
            });
            if !indexes.is_empty() && !ignored.contains(file) {
                removed.extend(self.removed_from(file, indexes));
            }
        }
        removed
    }

    /// Returns those of a file's unpaired items that are neither in it in some other form, nor have moved.
    fn removed_from(&self, file: &Path, mut indexes: Vec<usize>) -> Vec<usize> {
        let Ok(old) = self.base.merge_base.source(file) else {
            return Vec::new();
        };
        let first = &self.old.items[indexes[0]];
        if self.base.is_gone(file) {
            let name = file.file_name().unwrap_or_default();
            let is_filed_elsewhere = first.kind.has_file_per_item() && self.arrivals().file_names.contains(name);
            if is_filed_elsewhere || self.has_moved(&old, first.group) {
                return Vec::new();
            }
        }
        if first.kind.has_file_per_item() {
            return if self.base.is_gone(file) { indexes } else { Vec::new() };
        }
        let lines_left = match self.base.current.source(file) {
            Ok(new) => lines_outside_comments(&new, first.kind),
            Err(_) if self.base.is_gone(file) => HashSet::new(),
            // The checks report a file that cannot be read.
            Err(_) => return Vec::new(),
        };
        indexes.retain(|&index| {
            let item = &self.old.items[index];
            let line = plain_words(old.line_text(item.line));
            if lines_left.contains(&line) {
                return false;
            }
            let gained = &self.arrivals().text;
            !gained.has_line(&line) && !gained.has_name(&item.name)
        });
        indexes
    }

    /// Whether the text of `old`, a file of `group`, lives on: the group is archived, the file lies in another folder of
    /// the same name, or half its lines have turned up in other files.
    pub(super) fn has_moved(&self, old: &Source, group: usize) -> bool {
        if self.pairs.new_group[group].is_some_and(|now| self.new.groups[now].is_archived) {
            return true;
        }
        let arrivals = self.arrivals();
        let name = old.path().file_name().unwrap_or_default().to_owned();
        let place = (folder_name(&self.old.groups[group].path), name);
        arrivals.in_folders.contains(&place) || arrivals.text.has_half_of(old)
    }

    /// Whether each text file that is gone from the target has turned up elsewhere.
    pub fn has_home_moved(&self) -> bool {
        let mut gone = self.base.merge_base.below(self.home);
        gone.retain(|file| is_markdown_or_yaml(file) && self.base.is_gone(file));
        let has_moved = |file: &PathBuf| {
            let old = self.base.merge_base.source(file);
            old.is_ok_and(|old| self.arrivals().text.has_half_of(&old))
        };
        !gone.is_empty() && gone.iter().all(has_moved)
    }

    fn arrivals(&self) -> &Arrivals<'a> {
        self.arrivals.get_or_init(|| Arrivals::read(self.base, self.home))
    }

    /// Returns the old items of a group, each with its index.
    pub(super) fn old_items(&self, group: usize) -> impl Iterator<Item = (usize, &'a ComparedItem)> {
        let indexes = self.old_by_group[group].iter();
        indexes.map(|&index| (index, &self.old.items[index]))
    }

    /// Returns the items of a new group, each with its index.
    pub(super) fn new_items(&self, group: Option<usize>) -> impl Iterator<Item = (usize, &'a ComparedItem)> {
        let indexes = group.into_iter().flat_map(|group| &self.new_by_group[group]);
        indexes.map(|&index| (index, &self.new.items[index]))
    }
}

/// Returns a list's lines in [`plain_words`]. An item that is commented out is no longer in the plan.
fn lines_outside_comments(source: &Source, kind: ListKind) -> HashSet<String> {
    if kind == ListKind::Tracker {
        let entries = source.lines().filter(|line| !line.text.trim_start().starts_with('#'));
        return entries.map(|line| plain_words(line.text)).collect();
    }
    let markdown = Markdown::parse(source);
    // The checks report these faults, and what they hide is still there.
    if markdown.may_hide_prose() {
        return worded_lines(source);
    }
    let mut lines = HashSet::new();
    for (line, written) in markdown.lines().zip(source.lines()) {
        if !plain_words(line.text).is_empty() {
            lines.insert(plain_words(written.text));
        }
    }
    lines
}

/// Returns what the copies of one item in a group share. Any file with a story's id is that story's.
fn copy_key(item: &ComparedItem) -> (ListKind, &str, &str) {
    match item.kind {
        ListKind::StoryFiles => (item.kind, &item.id, ""),
        _ => (item.kind, &item.id, &item.name),
    }
}

impl PlanChanges {
    /// Returns each figure under its key in a report.
    pub fn fields(self) -> [(&'static str, usize); 5] {
        [
            ("added", self.added),
            ("finished", self.finished),
            ("reopened", self.reopened),
            ("removed", self.removed),
            ("removed_open", self.removed_open),
        ]
    }

    /// Returns `2 tasks added, 1 finished, 0 reopened, 3 removed (2 still open)`, or `None` if nothing changed.
    pub fn in_words(self) -> Option<String> {
        if self.added + self.finished + self.reopened + self.removed == 0 {
            return None;
        }
        let added = self.kind?.counted(self.added);
        let mut words = format!(
            "{added} added, {} finished, {} reopened, {} removed",
            self.finished, self.reopened, self.removed
        );
        if self.removed_open > 0 {
            words += &format!(" ({} still open)", self.removed_open);
        }
        Some(words)
    }
}
