//! The work of one revision, in the flat form in which two revisions are compared.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::list::{WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};
use crate::disk::{Files, Source};
use crate::report::text::counted;
use crate::text::words::{is_among, plain_words};

/// The items of one target in one revision, each in its group.
#[derive(Default)]
pub struct ComparedWork {
    pub groups: Vec<WorkGroup>,
    pub items: Vec<ComparedItem>,
    /// This knows the workflow's unfilled templates, which hold nobody's work.
    pub is_blank_form: Option<fn(&Source) -> bool>,
}

/// A feature, a sprint or a board. Each rule gives at most one finding for it.
pub struct WorkGroup {
    /// Messages call it this, as `001-seats` or `the sprint`.
    pub title: String,
    /// This is a feature's folder, or else the target.
    pub path: PathBuf,
    pub is_archived: bool,
    /// These files are worth keeping for their text, whether or not they hold items.
    pub documents: Vec<PathBuf>,
}

/// What an item is. The items of one kind in one group form a list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ListKind {
    Phases,
    Tasks,
    Tickets,
    Tracker,
    /// These repeat the tracker's stories, one in each file.
    StoryFiles,
    /// These repeat the tracker's stories as headings, which state no progress.
    Epics,
}

/// A phase, task, ticket or story, with what makes it the same in another revision.
pub struct ComparedItem {
    /// This is an index into [`ComparedWork::groups`].
    pub group: usize,
    pub kind: ListKind,
    pub id: String,
    /// The name is in [`plain_words`].
    pub name: String,
    pub state: WorkState,
    pub path: Arc<Path>,
    pub line: usize,
}

impl ComparedWork {
    /// `target` is the path of the list's target, and `files` are those of its revision.
    pub fn from_list(list: &WorkList, target: &Path, files: &dyn Files) -> Self {
        let mut work = Self::default();
        let kind = match list.unit {
            None => return work,
            Some(WorkUnit::Tasks) => {
                for feature in &list.items {
                    work.add_feature(feature, list.document_names, files);
                }
                return work;
            }
            Some(WorkUnit::Phases) => ListKind::Phases,
            Some(WorkUnit::Stories) => ListKind::Tracker,
            Some(WorkUnit::Tickets) => ListKind::Tickets,
        };
        let title = if kind == ListKind::Tickets {
            "the board"
        } else {
            "the plan"
        };
        work.add_group(title, target);
        for item in list.items.iter().filter(|item| item.is_counted) {
            if kind != ListKind::Phases {
                work.add_items(kind, &item.parts);
            } else if item.state != WorkState::Unread {
                work.add_item(kind, item);
            }
        }
        work
    }

    /// Adds a group, to which the items that are added next belong.
    pub fn add_group(&mut self, title: &str, path: &Path) -> &mut WorkGroup {
        let index = self.groups.len();
        self.groups.push(WorkGroup {
            title: title.to_owned(),
            path: path.to_owned(),
            is_archived: false,
            documents: Vec::new(),
        });
        &mut self.groups[index]
    }

    pub fn add_items(&mut self, kind: ListKind, items: &[WorkItem]) {
        for item in items {
            self.add_item(kind, item);
        }
    }

    fn add_item(&mut self, kind: ListKind, item: &WorkItem) {
        let Some(location) = &item.location else { return };
        self.items.push(ComparedItem {
            group: self.groups.len() - 1,
            kind,
            id: item.id.clone(),
            name: plain_words(&item.name),
            state: if item.is_counted {
                item.state
            } else {
                WorkState::Dropped
            },
            path: Arc::clone(&location.path),
            line: location.line.unwrap_or(1),
        });
    }

    fn add_feature(&mut self, feature: &WorkItem, document_names: &[&str], files: &dyn Files) {
        let folder = match &feature.location {
            Some(WorkLocation { path, line: None }) => path,
            Some(WorkLocation { path, .. }) => path.parent().unwrap_or(path),
            None => return,
        };
        let group = self.add_group(&feature.id, folder);
        group.is_archived = !feature.is_counted;
        if feature.is_counted {
            for entry in files.list(folder).unwrap_or_default() {
                if is_among(&entry.name(), document_names) {
                    group.documents.push(entry.path);
                }
            }
        }
        self.add_items(ListKind::Tasks, &feature.parts);
    }

    /// Returns the indexes of each group's items.
    pub(super) fn items_by_group(&self) -> Vec<Vec<usize>> {
        let mut by_group = vec![Vec::new(); self.groups.len()];
        for (index, item) in self.items.iter().enumerate() {
            by_group[item.group].push(index);
        }
        by_group
    }

    /// Whether the item is expected of anybody: it is neither waived nor archived.
    pub(super) fn expects(&self, item: &ComparedItem) -> bool {
        item.state != WorkState::Dropped && !self.groups[item.group].is_archived
    }
}

impl ListKind {
    fn noun(self) -> &'static str {
        match self {
            Self::Phases => "phase",
            Self::Tasks => "task",
            Self::Tickets => "ticket",
            Self::Tracker => "story",
            Self::StoryFiles => "story file",
            Self::Epics => "story heading",
        }
    }

    /// Returns `1 story`, `2 stories`.
    pub fn counted(self, count: usize) -> String {
        match (self, count) {
            (Self::Tracker, 0 | 2..) => format!("{count} stories"),
            _ => counted(count, self.noun()),
        }
    }

    pub(super) fn has_file_per_item(self) -> bool {
        matches!(self, Self::Tickets | Self::StoryFiles)
    }

    pub(super) fn repeats_tracker(self) -> bool {
        matches!(self, Self::StoryFiles | Self::Epics)
    }
}

impl ComparedItem {
    pub(super) fn is_done(&self) -> bool {
        self.state == WorkState::Done
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.state, WorkState::Todo | WorkState::Active | WorkState::Waiting)
    }
}

/// Returns the `2` of each task `2.1`.
pub(super) fn parent_ids<'a>(items: impl Iterator<Item = (usize, &'a ComparedItem)>) -> HashSet<&'a str> {
    let mut parents = HashSet::new();
    for (_, item) in items {
        if item.kind == ListKind::Tasks
            && let Some((parent, _)) = item.id.rsplit_once('.')
        {
            parents.insert(parent);
        }
    }
    parents
}
