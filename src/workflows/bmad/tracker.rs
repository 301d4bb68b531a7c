//! Reads `sprint-status.yaml` line by line as agents do, even where it is not valid YAML.

use std::collections::HashMap;
use std::sync::Arc;

use super::name::CanonicalName;
use super::status::{SprintStage, is_plain, is_plain_done};
use crate::disk::Source;
use crate::repair::Edit;
use crate::report::Location;
use crate::text::conflict::Conflicts;
use crate::text::frontmatter::{Flaw, Frontmatter, loose};
use crate::text::item::indentation;
use crate::text::labels::COLONS;
use crate::text::unfinished::{flags_work_left, is_unreserved, tells_of_work_left};
use crate::text::waiver::says_blocked;
use crate::text::words::{Spanned, leading_date, range_in, says, tails};

pub const FILE_NAME: &str = "sprint-status.yaml";
pub const STATUS_KEY: &str = "development_status";

/// The contents of `sprint-status.yaml`.
pub struct Tracker {
    pub source: Arc<Source>,
    pub entries: Vec<TrackerEntry>,
    pub story_location: Option<Spanned<String>>,
    pub conflict_line: Option<usize>,
}

/// A key under `development_status`: a story, an epic or a note on an epic.
pub struct TrackerEntry {
    /// The key is as the file spells it.
    pub key: Spanned<String>,
    pub name: CanonicalName,
    pub status: Option<Spanned<String>>,
    pub stage: Option<SprintStage>,
    /// The key is written twice, so nobody knows its status.
    pub is_repeated: bool,
}

/// What a YAML parser makes of a tracker.
#[derive(Default)]
pub struct TrackerSyntax {
    pub flaw: Option<Flaw>,
    pub has_status_key: bool,
}

impl TrackerSyntax {
    /// Sound YAML that lacks BMAD's key belongs to some other method.
    pub fn is_of_other_method(&self) -> bool {
        self.flaw.is_none() && !self.has_status_key
    }

    pub fn parse(text: &str) -> Self {
        let yaml = Frontmatter::of_yaml(text, 0..text.len());
        Self {
            has_status_key: yaml.has(STATUS_KEY),
            flaw: yaml.flaw,
        }
    }
}

impl TrackerEntry {
    pub fn status_text(&self) -> &str {
        self.status.as_ref().map_or("", |status| &status.value)
    }

    /// Returns the stage, unless the key is written twice.
    pub fn certain_stage(&self) -> Option<SprintStage> {
        if self.is_repeated { None } else { self.stage }
    }
}

impl Tracker {
    /// Of a merge conflict, the first side is read.
    pub fn parse(source: Arc<Source>) -> Self {
        let conflicts = Conflicts::of(&source);
        let conflict_line = conflicts.as_ref().map(|conflicts| conflicts.first_line);
        let second_sides = conflicts.map(|conflicts| conflicts.second_sides).unwrap_or_default();
        let mut scanner = TrackerScanner::default();
        for line in source.lines() {
            let next_side = second_sides.get(second_sides.partition_point(|side| side.end <= line.start));
            if !next_side.is_some_and(|side| side.contains(&line.start)) {
                scanner.read_line(source.text(), line.text);
            }
        }
        let mut entries = scanner.entries;
        // With neither a status nor an id, a key only groups others.
        entries.retain(|entry| entry.status.is_some() || entry.name.id().is_some() || entry.name.epic_id().is_some());
        mark_repeated(&mut entries);
        Self {
            source,
            entries,
            story_location: scanner.story_location,
            conflict_line,
        }
    }

    pub fn stories(&self) -> impl Iterator<Item = &TrackerEntry> {
        self.entries.iter().filter(|entry| entry.name.is_story())
    }

    /// Returns each epic with its id.
    pub fn epics(&self) -> impl Iterator<Item = (&str, &TrackerEntry)> {
        let entries = self.entries.iter();
        entries.filter_map(|entry| Some((entry.name.epic_id()?, entry)))
    }

    pub fn has_comment(&self, entry: &TrackerEntry) -> bool {
        self.comments_on(entry).next().is_some()
    }

    /// Whether the entry gives its stage, and has no nested line and no comment but a title or a log.
    pub fn says_only_status(&self, entry: &TrackerEntry) -> bool {
        // The other side of a conflict may say something else.
        if self.conflict_line.is_some() || entry.is_repeated || !is_plain(entry.status_text()) {
            return false;
        }
        let (first, last) = self.lines_of(entry);
        let has_nested_line = last > first + 1
            || indentation(self.source.line_text(last + 1)) > indentation(self.source.line_text(first));
        let has_remark = self.comments_on(entry).any(|comment| is_remark(comment, entry));
        !has_nested_line && !has_remark && !self.has_remark_beside(entry)
    }

    /// Whether neither the status of a finished entry nor a comment on it takes anything back.
    pub fn is_settled(&self, entry: &TrackerEntry) -> bool {
        let is_done = is_plain_done(entry.status_text()) && self.comments_on(entry).map(last_of_log).all(is_unreserved);
        (is_done || entry.stage == Some(SprintStage::Dropped)) && !self.has_remark_beside(entry)
    }

    /// Returns the edit that writes `status` in place of the entry's own, within any quotes.
    pub fn set_status(&self, entry: &TrackerEntry, status: &str) -> Option<Edit> {
        let written = &self.source.text()[entry.status.as_ref()?.span.clone()];
        let span = range_in(self.source.text(), written.trim_matches(['"', '\'']));
        Some(Edit::replace(span, status))
    }

    /// Returns the edit that adds an entry below another, unless that is more than a plain line.
    pub fn add_below(&self, entry: &TrackerEntry, key: &str, status: &str) -> Option<Edit> {
        let (first, last) = self.lines_of(entry);
        let line = self.source.line(first)?;
        let indent = line.text.get(..entry.key.span.start.checked_sub(line.start)?)?;
        let has_nested_line = last > first || indentation(self.source.line_text(last + 1)) > indentation(line.text);
        let is_plain_key = key.chars().all(|c| c.is_alphanumeric() || c == '-');
        if self.conflict_line.is_some()
            || entry.status.is_none()
            || has_nested_line
            || !indent.trim().is_empty()
            || !is_plain_key
        {
            return None;
        }
        let end = line.start + line.text.len();
        let newline = match line.ending {
            "" => self.source.newline(),
            ending => ending,
        };
        Some(Edit::replace(end..end, format!("{newline}{indent}{key}: {status}")))
    }

    /// A comment on a line of its own usually names the next epic, so it counts only if it tells of open work.
    fn has_remark_beside(&self, entry: &TrackerEntry) -> bool {
        let (first, last) = self.lines_of(entry);
        let is_remark = |line: &str| line.trim_start().starts_with('#') && tells_of_work_left(line);
        is_remark(self.source.line_text(first - 1)) || is_remark(self.source.line_text(last + 1))
    }

    /// Returns the lines of the entry's key and of its status.
    fn lines_of(&self, entry: &TrackerEntry) -> (usize, usize) {
        let status = entry.status.as_ref().unwrap_or(&entry.key);
        (
            self.source.line_of(entry.key.span.start),
            self.source.line_of(status.span.start),
        )
    }

    fn comments_on(&self, entry: &TrackerEntry) -> impl Iterator<Item = &str> {
        let (first, last) = self.lines_of(entry);
        let lines = (first..=last).map(|number| self.source.line_text(number));
        lines.filter_map(|line| Some(line.split_once(" #").or(line.split_once("\t#"))?.1.trim()))
    }

    /// Locates the entry's status, or its key if it has none.
    pub fn locate(&self, entry: &TrackerEntry) -> Location {
        Location::span(&self.source, entry.status.as_ref().unwrap_or(&entry.key).span.clone())
    }
}

/// A title or a log starts with a capital or a date, and may repeat the entry's status.
fn is_remark(comment: &str, entry: &TrackerEntry) -> bool {
    const MORE_TO_COME: &[&str] = &["more", "open", "until", "before", "back", "still", "ask"];
    let is_title_or_log = comment.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit());
    let comment = last_of_log(comment).replace(entry.status_text(), "");
    !is_title_or_log || says(&comment, MORE_TO_COME) || !is_unreserved(&comment)
}

/// Returns the last step of a dated log, which says where the work stands. Any other comment is returned whole.
fn last_of_log(comment: &str) -> &str {
    let is_dated = tails(comment).any(|tail| leading_date(tail).is_some());
    if !is_dated || flags_work_left(comment) || says_blocked(comment) {
        return comment;
    }
    comment.rsplit([';', '→']).next().unwrap_or(comment)
}

fn mark_repeated(entries: &mut [TrackerEntry]) {
    let mut index_by_name = HashMap::with_capacity(entries.len());
    let mut repeated = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let first = *index_by_name.entry(entry.name.as_str()).or_insert(index);
        if first != index {
            repeated.push((first, index));
        }
    }
    for (first, later) in repeated {
        entries[first].is_repeated = true;
        entries[later].is_repeated = true;
        if entries[first].stage != entries[later].stage {
            entries[first].stage = None;
            entries[later].stage = None;
        }
    }
}

/// A reader of a tracker's lines, which follows their nesting by indentation.
#[derive(Default)]
struct TrackerScanner {
    entries: Vec<TrackerEntry>,
    story_location: Option<Spanned<String>>,
    /// The next line may be nested in these keys, each of which has its indent beside it.
    parents: Vec<(usize, KeyRole)>,
}

/// What a key means for the lines that are nested in it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyRole {
    /// The key is outside `development_status`.
    Elsewhere,
    /// The key is `development_status` itself.
    StatusKey,
    /// The key is the entry with this index.
    Entry(usize),
    /// The key's value, on the next line, is the status of the entry with this index.
    StatusOf(usize),
    /// The key is inside `development_status`, and is no entry.
    Detail,
    /// The key's value is the text on the lines below.
    Prose,
}

impl TrackerScanner {
    /// Reads a line, which is a slice of the tracker's whole `text`.
    fn read_line(&mut self, text: &str, line: &str) {
        let content = line.trim();
        let item = loose::item(content);
        let Some((key, value)) = key_and_value(item.unwrap_or(content)) else {
            if item.is_none() {
                self.read_value_line(text, line);
            }
            return;
        };
        let indent = range_in(line, item.unwrap_or(content)).start;
        while self
            .parents
            .pop_if(|(parent_indent, _)| *parent_indent >= indent)
            .is_some()
        {}

        let scalar = loose::scalar(text, value);
        let role = match self.parents.last().map(|(_, role)| *role) {
            Some(KeyRole::Prose) => KeyRole::Prose,
            Some(KeyRole::StatusKey) if value.starts_with(['|', '>']) && CanonicalName::parse(key).id().is_some() => {
                self.add_entry(text, key, None)
            }
            _ if value.starts_with(['|', '>']) => KeyRole::Prose,
            None | Some(KeyRole::Elsewhere) if key == STATUS_KEY => KeyRole::StatusKey,
            None if key == "story_location" => {
                self.story_location = self.story_location.take().or(scalar);
                KeyRole::Elsewhere
            }
            None | Some(KeyRole::Elsewhere) => KeyRole::Elsewhere,
            Some(KeyRole::StatusKey) if item.is_none() && key != "status" => self.add_entry(text, key, scalar),
            Some(KeyRole::Entry(parent)) if key == "status" && self.entries[parent].status.is_none() => {
                self.set_status(parent, scalar);
                KeyRole::StatusOf(parent)
            }
            Some(_) if CanonicalName::parse(key).id().is_some() => self.add_entry(text, key, scalar),
            Some(_) => KeyRole::Detail,
        };
        // The later keys of a list item are nested in it, though they line up with its first.
        let indent = if item.is_some() { indent - 1 } else { indent };
        self.parents.push((indent, role));
    }

    /// Reads a line with no key. It is the status of the entry above, if it is nested in that and none is known yet.
    fn read_value_line(&mut self, text: &str, line: &str) {
        if let Some(&(key_indent, KeyRole::Entry(index) | KeyRole::StatusOf(index))) = self.parents.last()
            && range_in(line, line.trim_start()).start > key_indent
            && self.entries[index].status.is_none()
        {
            self.set_status(index, loose::scalar(text, line.trim()));
        }
    }

    fn add_entry(&mut self, text: &str, key: &str, status: Option<Spanned<String>>) -> KeyRole {
        let index = self.entries.len();
        self.entries.push(TrackerEntry {
            key: Spanned::new(key.to_owned(), range_in(text, key)),
            name: CanonicalName::parse(key),
            status: None,
            stage: None,
            is_repeated: false,
        });
        self.set_status(index, status);
        KeyRole::Entry(index)
    }

    fn set_status(&mut self, index: usize, status: Option<Spanned<String>>) {
        let entry = &mut self.entries[index];
        entry.stage = status.as_ref().and_then(|status| SprintStage::parse(&status.value));
        entry.status = status;
    }
}

/// A key is made from a story's title, so it may hold any character, even a colon.
fn key_and_value(content: &str) -> Option<(&str, &str)> {
    let uncommented = loose::without_comment(content);
    let (key, _) = uncommented
        .split_once(": ")
        .or_else(|| uncommented.rsplit_once(COLONS))?;
    let value = content[key.len()..].strip_prefix(COLONS)?;
    Some((key.trim_end().trim_matches(['"', '\'']), value.trim()))
}
