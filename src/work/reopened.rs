//! `progress_regressed` for any workflow that lists its items: finished items that are open again, and nothing says why.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::compared::{ComparedItem, ListKind, parent_ids};
use super::comparison::WorkComparison;
use crate::base::{Base, PROGRESS_REGRESSED};
use crate::disk::{Files, Source, file_name};
use crate::report::text::{agree, listed};
use crate::report::{Finding, Location};
use crate::text::item::Item;
use crate::text::words::plain_words;

/// One item that is unticked is ordinary work.
const FEWEST_UNEXPLAINED: usize = 2;
/// With this many reopened and nothing finished left, the list was written anew, whatever else it says.
const FEWEST_WIPED: usize = 3;
/// A status with no remark has no more words, as in `Status: Ready for Review`.
const MOST_WORDS_OF_STATUS: usize = 4;
/// Words after one of these are a remark, however few, as in `Status: Open (leaks)`.
const REMARK_OPENERS: [&str; 7] = ["(", "（", "—", "–", " - ", ",", ";"];

/// An item that was finished at the merge base, and is open now.
struct ReopenedItem<'a> {
    old: &'a ComparedItem,
    new: &'a ComparedItem,
}

impl<'a> WorkComparison<'a> {
    /// Returns at most one finding for each feature, sprint or board.
    pub fn regressions(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        for group in 0..self.old.groups.len() {
            findings.extend(self.reopened_list(group).or_else(|| self.unticked_story(group)));
        }
        findings
    }

    fn reopened_list(&self, group: usize) -> Option<Finding> {
        let lists = self.reopened_items(group);
        let explained = self.explained_items(&lists);
        for (kind, reopened) in &lists {
            let unexplained = reopened
                .iter()
                .filter(|item| !explained.contains(&*item.new.id))
                .count();
            let first = reopened[0].new;
            let parents = parent_ids(self.new_items(Some(first.group)));
            let mut items_now = self.new_items(Some(first.group));
            let has_finished =
                items_now.any(|(_, item)| item.kind == *kind && item.is_done() && !parents.contains(&*item.id));
            let is_wiped = !has_finished && (unexplained > 0 || reopened.len() >= FEWEST_WIPED);
            if unexplained < FEWEST_UNEXPLAINED && !is_wiped {
                continue;
            }
            let ids: Vec<&str> = reopened.iter().map(|item| item.new.id.as_str()).collect();
            let message = format!(
                "{} of {} {} finished {}, and {} open again ({}){}",
                kind.counted(ids.len()),
                self.new.groups[first.group].title,
                agree(ids.len(), "was", "were"),
                self.base.merge_base_phrase(),
                agree(ids.len(), "is", "are"),
                listed(&ids),
                if has_finished { "" } else { "; nothing finished is left" },
            );
            let all: Vec<&ReopenedItem> = lists.values().flatten().collect();
            return self.regression(first, message, &all);
        }
        None
    }

    /// A parent is left out, since it is rightly unticked when it gains a subtask.
    fn reopened_items(&self, group: usize) -> BTreeMap<ListKind, Vec<ReopenedItem<'a>>> {
        let mut lists: BTreeMap<ListKind, Vec<ReopenedItem>> = BTreeMap::new();
        let mut parents_by_group = HashMap::new();
        for (index, old) in self.old_items(group) {
            if old.is_done()
                && old.kind != ListKind::Epics
                && let Some(new) = self.successor(index)
                && new.is_open()
                && self.new.expects(new)
            {
                let find_parents = || parent_ids(self.new_items(Some(new.group)));
                let parents = parents_by_group.entry(new.group).or_insert_with(find_parents);
                if !parents.contains(&*new.id) {
                    lists.entry(old.kind).or_default().push(ReopenedItem { old, new });
                }
            }
        }
        lists
    }

    /// Returns the ids of the items that have a word of why. A story's may stand in the tracker or in its own file.
    fn explained_items(&self, lists: &BTreeMap<ListKind, Vec<ReopenedItem<'a>>>) -> HashSet<&'a str> {
        let mut explained = HashSet::new();
        for reopened in lists.values() {
            for of_one_file in reopened.chunk_by(|a, b| a.old.path == b.old.path && a.new.path == b.new.path) {
                let first = &of_one_file[0];
                let Some(edit) = FileEdit::read(self.base, &first.old.path, &first.new.path) else {
                    continue;
                };
                let has_note = first.new.kind != ListKind::Tracker && edit.has_note();
                for item in of_one_file {
                    if has_note || edit.remarks_on(item) {
                        explained.insert(item.new.id.as_str());
                    }
                }
            }
        }
        if let Some(entries) = lists.get(&ListKind::Tracker) {
            let ids: HashSet<&str> = entries.iter().map(|entry| entry.new.id.as_str()).collect();
            for (_, story) in self.new_items(Some(entries[0].new.group)) {
                if story.kind == ListKind::StoryFiles
                    && ids.contains(&*story.id)
                    && FileEdit::read(self.base, &story.path, &story.path).is_some_and(|edit| edit.has_note())
                {
                    explained.insert(story.id.as_str());
                }
            }
        }
        explained
    }

    /// Finds the story files that have lost all their ticks, as when a story is created anew.
    fn unticked_story(&self, group: usize) -> Option<Finding> {
        let mut names = Vec::new();
        let mut stories = Vec::new();
        for (index, old) in self.old_items(group) {
            if old.kind == ListKind::StoryFiles
                && let Some(new) = self.successor(index)
                && FileEdit::read(self.base, &old.path, &new.path).is_some_and(|edit| edit.wipes_ticks())
            {
                names.push(file_name(&new.path));
                stories.push(ReopenedItem { old, new });
            }
        }
        let when = self.base.merge_base_phrase();
        let message = format!("{} had ticked tasks {when}, and none is ticked now", listed(&names));
        let all: Vec<&ReopenedItem> = stories.iter().collect();
        self.regression(stories.first()?.new, message, &all)
    }

    /// The finding stands at `first`, and its advice restores the files of all the `reopened` items.
    fn regression(&self, first: &ComparedItem, message: String, reopened: &[&ReopenedItem]) -> Option<Finding> {
        let location = Location::line(&self.base.current.source(&first.path).ok()?, first.line);
        let advice = "unless this was meant, mark the work as finished again, or the next agent will do it once more";
        let mut finding = Finding::new(&PROGRESS_REGRESSED, location, message, advice);
        // A file that has moved would be restored at its old place.
        if reopened.iter().all(|item| item.old.path == item.new.path) {
            let files: BTreeSet<&Path> = reopened.iter().map(|item| &*item.old.path).collect();
            let paths: Vec<PathBuf> = files.into_iter().map(Path::to_owned).collect();
            finding.advice = self.base.advice_unless_meant(&paths);
        } else if let Some(command) = self.base.show_command(&reopened[0].old.path) {
            finding.advice.text += &format!("; `{command}` shows what was finished");
        }
        Some(finding.of_size(reopened.len()))
    }
}

/// A file that has changed, as it was and as it is.
struct FileEdit {
    old: Source,
    new: Source,
    /// These are the old lines, [`without_digits`].
    old_lines: HashSet<String>,
}

impl FileEdit {
    fn read(base: &Base, old_path: &Path, new_path: &Path) -> Option<Self> {
        let old = base.merge_base.source(old_path).ok()?;
        let new = base.current.source(new_path).ok()?;
        if old.text() == new.text() {
            return None;
        }
        let old_lines = old.lines().map(|line| without_digits(line.text)).collect();
        Some(Self { old, new, old_lines })
    }

    fn is_new(&self, line: &str) -> bool {
        let words = without_digits(line);
        !words.is_empty() && !self.old_lines.contains(&words)
    }

    /// Whether it has a new line that is neither a task nor a bare status.
    fn has_note(&self) -> bool {
        let mut is_below_status_label = false;
        for line in self.new.lines() {
            let words = without_digits(line.text);
            if words.is_empty() {
                continue;
            }
            let is_status = is_below_status_label || words.starts_with("status");
            let is_bare_status =
                is_status && words.split(' ').count() <= MOST_WORDS_OF_STATUS && !has_remark(line.text);
            let is_task = Item::parse_text(line.text).is_some_and(|item| item.mark.is_some());
            if !is_task && !is_bare_status && !self.old_lines.contains(&words) {
                return true;
            }
            is_below_status_label = words == "status";
        }
        false
    }

    /// Whether a task's line has gained words, or an entry of a tracker a comment on or beside it.
    fn remarks_on(&self, item: &ReopenedItem) -> bool {
        let number = item.new.line;
        let line = self.new.line_text(number);
        let old_line = without_digits(self.old.line_text(item.old.line));
        let old_words: HashSet<&str> = old_line.split(' ').collect();
        let has_new_word = |text| {
            without_digits(text)
                .split_whitespace()
                .any(|word| !old_words.contains(word))
        };
        match item.new.kind {
            ListKind::Tasks => has_new_word(line),
            ListKind::Tracker => {
                let is_new_comment = |text: &str| text.trim_start().starts_with('#') && self.is_new(text);
                let comment = line.split_once('#').map_or("", |(_, comment)| comment);
                has_new_word(comment)
                    || is_new_comment(self.new.line_text(number - 1))
                    || is_new_comment(self.new.line_text(number + 1))
            }
            _ => false,
        }
    }

    fn wipes_ticks(&self) -> bool {
        if boxes(&self.new).any(|item| item.is_ticked()) {
            return false;
        }
        let open: HashSet<String> = boxes(&self.new).map(|item| plain_words(item.text)).collect();
        let reopened = boxes(&self.old).filter(|item| item.is_ticked() && open.contains(&plain_words(item.text)));
        reopened.count() >= FEWEST_WIPED
    }
}

fn has_remark(status: &str) -> bool {
    let mut parts = REMARK_OPENERS
        .iter()
        .filter_map(|opener| status.trim().split_once(opener));
    parts.any(|(_, remark)| remark.contains(char::is_alphabetic))
}

fn boxes(source: &Source) -> impl Iterator<Item = Item<'_>> {
    let items = source.lines().filter_map(|line| Item::parse_text(line.text));
    items.filter(|item| item.mark.is_some())
}

/// Returns a line's [`plain_words`] without digits, since a changed count or date explains nothing.
fn without_digits(line: &str) -> String {
    plain_words(&line.replace(|c: char| c.is_ascii_digit(), "").replace("[US]", ""))
}
