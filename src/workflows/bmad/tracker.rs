//! `sprint-status.yaml`, read line by line as agents read it, even where it is not valid YAML.

use std::collections::HashMap;
use std::sync::Arc;

use super::name::Name;
use super::status::{Stage, is_plain_done};
use crate::disk::Source;
use crate::report::Location;
use crate::text::conflict::Conflicts;
use crate::text::frontmatter::{Flaw, Frontmatter, loose};
use crate::text::item::indentation;
use crate::text::labels::COLONS;
use crate::text::unfinished::tells_of_work_left;
use crate::text::words::{Spanned, range_in};

pub const FILE_NAME: &str = "sprint-status.yaml";
pub const STATUS_KEY: &str = "development_status";

pub struct Tracker {
    pub source: Arc<Source>,
    pub entries: Vec<Entry>,
    pub story_location: Option<Spanned<String>>,
    pub conflict_line: Option<usize>,
}

pub struct Entry {
    /// As written.
    pub key: Spanned<String>,
    pub name: Name,
    pub status: Option<Spanned<String>>,
    pub stage: Option<Stage>,
    /// Its key is written twice, so nobody knows its status.
    pub is_repeated: bool,
}

/// What a YAML parser makes of a tracker.
#[derive(Default)]
pub struct Syntax {
    pub flaw: Option<Flaw>,
    pub has_status_key: bool,
}

impl Syntax {
    /// Sound YAML that lacks BMAD's key belongs to some other method.
    pub fn is_foreign(&self) -> bool {
        self.flaw.is_none() && !self.has_status_key
    }

    pub fn of(text: &str) -> Self {
        let yaml = Frontmatter::of_yaml(text, 0..text.len());
        Self {
            has_status_key: yaml.has(STATUS_KEY),
            flaw: yaml.flaw,
        }
    }
}

impl Entry {
    pub fn status_text(&self) -> &str {
        self.status.as_ref().map_or("", |status| &status.value)
    }

    /// The stage, if it can be held against anything else.
    pub fn settled_stage(&self) -> Option<Stage> {
        self.stage.filter(|_| !self.is_repeated)
    }
}

impl Tracker {
    /// Of a merge conflict, the first side is read.
    pub fn parse(source: Arc<Source>) -> Self {
        let conflicts = Conflicts::of(&source);
        let conflict_line = conflicts.as_ref().map(|conflicts| conflicts.first_line);
        let mut second_sides = conflicts
            .into_iter()
            .flat_map(|conflicts| conflicts.second_sides)
            .peekable();
        let mut scan = Scan {
            text: source.text(),
            ..Scan::default()
        };
        for line in source.lines() {
            while second_sides.next_if(|side| side.end <= line.start).is_some() {}
            if !second_sides.peek().is_some_and(|side| side.contains(&line.start)) {
                scan.read(line.text);
            }
        }
        let Scan {
            mut entries,
            story_location,
            ..
        } = scan;
        // With neither a status nor an id, a key only groups others.
        entries.retain(|entry| entry.status.is_some() || entry.name.id().is_some() || entry.name.epic_id().is_some());
        mark_repeated(&mut entries);
        Self {
            source,
            entries,
            story_location,
            conflict_line,
        }
    }

    pub fn stories(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.name.is_story())
    }

    /// Each with its id.
    pub fn epics(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries
            .iter()
            .filter_map(|entry| Some((entry.name.epic_id()?, entry)))
    }

    /// Whether the entry says "done" and no more, in a comment or in a nested line.
    pub fn says_only_done(&self, entry: &Entry) -> bool {
        // The other side of a conflict may not say done.
        if self.conflict_line.is_some() || !is_plain_done(entry.status_text()) {
            return false;
        }
        let text_of = |number: usize| self.source.line(number).map_or("", |line| line.text);
        let first = self.source.line_of(entry.key.span.start);
        let last = entry
            .status
            .as_ref()
            .map_or(first, |status| self.source.line_of(status.span.start));
        let has_comment = |number: usize| text_of(number).contains(" #") || text_of(number).contains("\t#");
        let has_nested_line = last > first + 1 || indentation(text_of(last + 1)) > indentation(text_of(first));
        if has_comment(first) || has_comment(last) || has_nested_line {
            return false;
        }
        // A comment on a line of its own usually names the next epic.
        let neighbours = [text_of(first - 1), text_of(last + 1)];
        !neighbours
            .iter()
            .any(|line| line.trim_start().starts_with('#') && tells_of_work_left(line))
    }

    /// The entry's status, or its key if it has none.
    pub fn locate(&self, entry: &Entry) -> Location {
        Location::span(&self.source, entry.status.as_ref().unwrap_or(&entry.key).span.clone())
    }
}

fn mark_repeated(entries: &mut [Entry]) {
    let mut places = HashMap::with_capacity(entries.len());
    let mut repeated = Vec::new();
    for (place, entry) in entries.iter().enumerate() {
        if let Some(earlier) = places.insert(entry.name.as_str(), place) {
            repeated.extend([earlier, place]);
        }
    }
    for place in repeated {
        entries[place].is_repeated = true;
    }
}

#[derive(Default)]
struct Scan<'a> {
    text: &'a str,
    entries: Vec<Entry>,
    story_location: Option<Spanned<String>>,
    /// The keys that the next line may be nested in, each with its indent.
    open: Vec<(usize, Role)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// A key outside `development_status`.
    Elsewhere,
    StatusKey,
    /// With its place in the list.
    Entry(usize),
    /// Any other key inside `development_status`.
    Detail,
    /// Its value is the text on the lines below.
    Prose,
}

impl Scan<'_> {
    fn read(&mut self, line: &str) {
        let content = line.trim();
        let item = loose::item(content);
        let Some((key, value)) = key_and_value(item.unwrap_or(content)) else {
            return;
        };
        let indent = range_in(line, item.unwrap_or(content)).start;
        while self.open.pop_if(|(open, _)| *open >= indent).is_some() {}

        let scalar = loose::scalar(self.text, value);
        let role = match self.open.last().map(|(_, role)| *role) {
            Some(Role::Prose) => Role::Prose,
            _ if value.starts_with(['|', '>']) => Role::Prose,
            None | Some(Role::Elsewhere) if key == STATUS_KEY => Role::StatusKey,
            None if key == "story_location" => {
                self.story_location = self.story_location.take().or(scalar);
                Role::Elsewhere
            }
            None | Some(Role::Elsewhere) => Role::Elsewhere,
            Some(Role::StatusKey) if item.is_none() && key != "status" => self.add(key, scalar),
            Some(Role::Entry(parent)) if key == "status" && self.entries[parent].status.is_none() => {
                self.set_status(parent, scalar);
                Role::Detail
            }
            Some(_) if Name::parse(key).id().is_some() => self.add(key, scalar),
            Some(_) => Role::Detail,
        };
        // The later keys of a list item are nested in it, though they line up with its first.
        self.open.push((if item.is_some() { indent - 1 } else { indent }, role));
    }

    fn add(&mut self, key: &str, status: Option<Spanned<String>>) -> Role {
        let span = range_in(self.text, key);
        let (name, key) = (Name::parse(key), Spanned::new(key.to_owned(), span));
        let place = self.entries.len();
        self.entries.push(Entry {
            key,
            name,
            status: None,
            stage: None,
            is_repeated: false,
        });
        self.set_status(place, status);
        Role::Entry(place)
    }

    fn set_status(&mut self, place: usize, status: Option<Spanned<String>>) {
        let entry = &mut self.entries[place];
        entry.stage = status.as_ref().and_then(|status| Stage::of(&status.value));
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
