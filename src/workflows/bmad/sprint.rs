//! The model: a tracker, and the files that may be its stories.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::name::Name;
use super::search::search;
use super::status::Stage;
use super::story::Story;
use super::tracker::{Entry, Syntax, Tracker};
use super::{OWN_DOT_PREFIX, closing, pairing};
use crate::disk::archives::is_put_away;
use crate::disk::reader::{Reader, Unreadable};
use crate::disk::{Files, Source};

pub struct Sprint {
    /// `None` if it cannot be read.
    pub(super) tracker: Option<Tracker>,
    pub(super) syntax: Syntax,
    pub(super) stories: Stories,
    pub(super) unreadable: Vec<Unreadable>,
}

#[derive(Default)]
pub struct Stories {
    /// Each file whose name has an id or is a key.
    pub files: Vec<Story>,
    /// For each story of the tracker, the places of its files in `files`.
    by_entry: Vec<Vec<usize>>,
    /// The keys of the other trackers beside this one.
    pub tracked_elsewhere: Vec<Name>,
    pub archives: Vec<PathBuf>,
}

/// A story of the tracker, with its files.
pub struct Pair<'a> {
    pub entry: &'a Entry,
    pub files: Vec<&'a Story>,
}

impl<'a> Pair<'a> {
    /// The file to hold against the entry. With several files or several entries, nobody can tell which counts.
    pub fn file(&self) -> Option<&'a Story> {
        match self.files[..] {
            [file] if !self.entry.is_repeated => Some(file),
            _ => None,
        }
    }
}

impl Sprint {
    pub(super) fn read(files: &dyn Files, path: &Path, project_root: &Path) -> Self {
        let reader = Reader::new(files);
        let Some(source) = reader.read(path) else {
            let unreadable = reader.into_unreadable();
            return Self {
                tracker: None,
                syntax: Syntax::default(),
                stories: Stories::default(),
                unreadable,
            };
        };
        let read_stories = || {
            let tracker = Tracker::parse(Arc::clone(&source));
            (Stories::read(files, &reader, &tracker, project_root), tracker)
        };
        let ((stories, tracker), syntax) = rayon::join(read_stories, || Syntax::of(source.text()));
        Self {
            tracker: Some(tracker),
            syntax,
            stories,
            unreadable: reader.into_unreadable(),
        }
    }

    /// In the tracker's order.
    pub(super) fn pairs(&self) -> Vec<Pair<'_>> {
        let entries = self.tracker.iter().flat_map(Tracker::stories);
        let files_at = |places: &[usize]| places.iter().map(|&place| &self.stories.files[place]).collect();
        entries
            .zip(&self.stories.by_entry)
            .map(|(entry, places)| Pair {
                entry,
                files: files_at(places),
            })
            .collect()
    }
}

impl Stories {
    fn read(files: &dyn Files, reader: &Reader, tracker: &Tracker, project_root: &Path) -> Self {
        let found = search(files, reader, tracker, project_root);
        let mut tracked_elsewhere = Vec::new();
        for source in found.other_trackers.iter().filter_map(|path| reader.read(path)) {
            tracked_elsewhere.extend(Tracker::parse(source).entries.into_iter().map(|entry| entry.name));
        }
        let wanted = Wanted::by(tracker, project_root);
        let files: Vec<Story> = found
            .markdown
            .into_par_iter()
            .filter_map(|path| wanted.read(reader, path))
            .collect();
        let by_entry = pairing::files_by_entry(tracker, &files, &tracked_elsewhere);
        Self {
            files,
            by_entry,
            tracked_elsewhere,
            archives: found.archives,
        }
    }
}

/// Decides from a file's name how much of it the rules will need.
struct Wanted<'a> {
    keys: HashSet<&'a str>,
    /// The ids of the stories that are done, or the names of those that have none.
    done: HashSet<&'a str>,
    project_root: &'a Path,
}

impl<'a> Wanted<'a> {
    fn by(tracker: &'a Tracker, project_root: &'a Path) -> Self {
        let done = tracker.stories().filter(|entry| entry.stage == Some(Stage::Done));
        Self {
            keys: tracker.stories().map(|entry| entry.name.as_str()).collect(),
            done: done.map(|entry| id_or_name(&entry.name)).collect(),
            project_root,
        }
    }

    fn read(&self, reader: &Reader, path: PathBuf) -> Option<Story> {
        let mut story = Story::named(path);
        if story.name.id().is_none() && !self.keys.contains(story.name.as_str()) {
            return None;
        }
        if let Some(source) = reader.read(&story.path) {
            story.read(&source);
            story.ready_to_close = self.may_close(&story, &source).then_some(source);
        }
        Some(story)
    }

    fn may_close(&self, story: &Story, source: &Source) -> bool {
        self.done.contains(id_or_name(&story.name))
            && story.conflict.is_none()
            && closing::only_awaits_review(source, &story.statuses)
            && !is_put_away(
                story.path.parent().unwrap_or(&story.path),
                self.project_root,
                OWN_DOT_PREFIX,
            )
    }
}

fn id_or_name(name: &Name) -> &str {
    name.id().unwrap_or(name.as_str())
}
