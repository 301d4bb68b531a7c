//! Loads a tracker and the files that may be its stories, and pairs each entry with its files.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::closing;
use super::name::CanonicalName;
use super::search::{is_file_put_away, search};
use super::status::SprintStage;
use super::story::{FinishedText, Story, StoryStatus};
use super::tracker::{Tracker, TrackerEntry, TrackerSyntax};
use crate::disk::Files;
use crate::disk::reader::{Reader, Unreadable};

/// A tracker with the story files around it.
#[derive(Default)]
pub struct Sprint {
    /// This is `None` if the tracker cannot be read.
    pub(super) tracker: Option<Tracker>,
    pub(super) syntax: TrackerSyntax,
    pub(super) stories: StoryFiles,
    pub(super) unreadable: Vec<Unreadable>,
}

/// The files near a tracker that may be its stories.
#[derive(Default)]
pub struct StoryFiles {
    /// A file is here if its name has an id or is a key of the tracker.
    pub files: Vec<Story>,
    /// For each story of the tracker, this holds the indexes of its files in `files`.
    by_entry: Vec<Vec<usize>>,
    /// These are the keys of the other trackers beside this one.
    pub tracked_elsewhere: Vec<CanonicalName>,
    pub archives: Vec<PathBuf>,
}

/// A story of the tracker, with its files.
pub struct StoryPair<'a> {
    pub entry: &'a TrackerEntry,
    pub files: Vec<&'a Story>,
}

impl<'a> StoryPair<'a> {
    /// Returns the file to compare with the entry. With several files or entries, nobody can tell which counts.
    pub fn file(&self) -> Option<&'a Story> {
        match self.files[..] {
            [file] if !self.entry.is_repeated => Some(file),
            _ => None,
        }
    }

    /// Returns the file, if its name leaves no doubt that it is the entry's. A repair needs that.
    pub fn certain_file(&self) -> Option<&'a Story> {
        self.file().filter(|file| self.entry.name.resembles(&file.name))
    }
}

impl Sprint {
    pub(super) fn read(files: &dyn Files, path: &Path, project_root: &Path) -> Self {
        let mut sprint = Self::default();
        let reader = Reader::new(files);
        if let Some(source) = reader.read(path) {
            let read_stories = || {
                let tracker = Tracker::parse(Arc::clone(&source));
                sprint.stories = StoryFiles::read(files, &reader, &tracker, project_root);
                sprint.tracker = Some(tracker);
            };
            rayon::join(read_stories, || sprint.syntax = TrackerSyntax::parse(source.text()));
        }
        sprint.unreadable = reader.into_unreadable();
        sprint
    }

    /// Returns each story with its files, in the tracker's order.
    pub(super) fn pairs(&self) -> Vec<StoryPair<'_>> {
        let entries = self.tracker.iter().flat_map(Tracker::stories);
        let mut pairs = Vec::with_capacity(self.stories.by_entry.len());
        for (entry, indexes) in entries.zip(&self.stories.by_entry) {
            let files = indexes.iter().map(|&index| &self.stories.files[index]).collect();
            pairs.push(StoryPair { entry, files });
        }
        pairs
    }
}

impl StoryFiles {
    fn read(files: &dyn Files, reader: &Reader, tracker: &Tracker, project_root: &Path) -> Self {
        let found = search(files, reader, tracker, project_root);
        let mut tracked_elsewhere = Vec::new();
        for source in found.other_trackers.iter().filter_map(|path| reader.read(path)) {
            tracked_elsewhere.extend(Tracker::parse(source).entries.into_iter().map(|entry| entry.name));
        }
        let story_reader = StoryReader::new(tracker, project_root);
        let paths = found.markdown.into_par_iter();
        let files: Vec<Story> = paths.filter_map(|path| story_reader.read(reader, path)).collect();
        let by_entry = files_by_entry(tracker, &files, &tracked_elsewhere);
        Self {
            files,
            by_entry,
            tracked_elsewhere,
            archives: found.archives,
        }
    }
}

/// A reader that decides from a file's name how much of it the rules will need.
struct StoryReader<'a> {
    keys: HashSet<&'a str>,
    /// This holds the ids of the stories that are done, or the names of those that have none.
    done: HashSet<&'a str>,
    project_root: &'a Path,
}

impl<'a> StoryReader<'a> {
    fn new(tracker: &'a Tracker, project_root: &'a Path) -> Self {
        let done = tracker.stories().filter(|entry| entry.stage == Some(SprintStage::Done));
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
            if self.may_close(&story) {
                let grade = closing::finished_grade(&source, &story.statuses);
                story.finished_text = grade.map(|grade| FinishedText { source, grade });
            }
        }
        Some(story)
    }

    /// Whether just one of the tracker and a live file says done, so that the other could be raised to that.
    fn may_close(&self, story: &Story) -> bool {
        let is_open = story.statuses.iter().any(StoryStatus::is_open);
        is_open == self.done.contains(id_or_name(&story.name))
            && story.conflict.is_none()
            && !is_file_put_away(&story.path, self.project_root)
    }
}

fn id_or_name(name: &CanonicalName) -> &str {
    name.id().unwrap_or(name.as_str())
}

/// Returns, for each story of the tracker, the indexes of its files: those of its name or, failing that, those
/// with its id.
fn files_by_entry(tracker: &Tracker, files: &[Story], tracked_elsewhere: &[CanonicalName]) -> Vec<Vec<usize>> {
    let mut keys: HashSet<&str> = tracked_elsewhere.iter().map(CanonicalName::as_str).collect();
    let mut entries_with_id: HashMap<&str, usize> = HashMap::new();
    for entry in tracker.stories() {
        keys.insert(entry.name.as_str());
        if let Some(id) = entry.name.id() {
            *entries_with_id.entry(id).or_default() += 1;
        }
    }

    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut unpaired_by_id: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, file) in files.iter().enumerate() {
        if keys.contains(file.name.as_str()) {
            by_name.entry(file.name.as_str()).or_default().push(index);
        } else if file.is_story_file
            && let Some(id) = file.name.id()
        {
            unpaired_by_id.entry(id).or_default().push(index);
        }
    }

    let slugs = LazyCell::new(|| tracker.stories().map(|entry| entry.name.slug()).collect::<HashSet<_>>());
    let mut by_entry = Vec::new();
    for entry in tracker.stories() {
        let mut indexes = by_name.remove(entry.name.as_str()).unwrap_or_default();
        if indexes.is_empty()
            && let Some(id) = entry.name.id()
            && entries_with_id[id] == 1
        {
            indexes = unpaired_by_id.remove(id).unwrap_or_default();
            let resembles = |index: &usize| entry.name.resembles(&files[*index].name);
            if indexes.iter().any(resembles) {
                indexes.retain(resembles);
            } else {
                // A file with the slug of another key is that story's, from before it was renumbered.
                indexes.retain(|&index| files[index].is_announced && !slugs.contains(files[index].name.slug()));
            }
        }
        by_entry.push(indexes);
    }
    by_entry
}
