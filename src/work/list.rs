//! The list of work items that each workflow makes of its model.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::claims::ClaimSource;
use crate::disk::Project;
use crate::report::text::{agree, counted};

/// All the work of one target, in one revision.
#[derive(Default)]
pub struct WorkList {
    /// This is `None` where nothing can be counted.
    pub unit: Option<WorkUnit>,
    pub items: Vec<WorkItem>,
    /// Claimed paths start at this directory, which holds the workflow's folder.
    pub project: PathBuf,
    /// `--base` reports a file of one of these names that is deleted from a feature's folder, or gutted.
    pub document_names: &'static [&'static str],
    /// This is a better name for the workflow, as `gsd` is for `planning`.
    pub flavor: Option<&'static str>,
    /// This follows the unit where the count leaves work out, as in `of this milestone`.
    pub scope: Option<&'static str>,
    /// `status` says this before it names the next item, as in `2 await the owner`.
    pub remark: Option<String>,
}

/// What a target's progress is counted in. Phases stand at the top of the list, and the others are parts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkUnit {
    Phases,
    Tasks,
    Stories,
    Tickets,
}

/// A phase, feature, epic or lane, or one of its plans, tasks, stories or tickets.
pub struct WorkItem {
    /// The id is spelled as the workflow writes it, as `T002`.
    pub id: String,
    /// This is the workstream or the folder of features that holds it. It tells two items with one id apart.
    pub group: Option<String>,
    /// The name is empty if the item has nothing but an id.
    pub name: String,
    pub state: WorkState,
    /// This is where the item is written down.
    pub location: Option<WorkLocation>,
    pub parts: Vec<WorkItem>,
    /// The workflow's own rule would take this item next, before the others of its list. Without such an item, work is
    /// taken to go on after the last part that is done.
    pub is_preferred: bool,
    pub note: Option<Box<WorkNote>>,
    /// `status` passes over an item that is not counted, such as an archived feature or a task that is only a heading.
    pub is_counted: bool,
    /// This replaces the usual words in which `status` names the item as next.
    pub description: Option<String>,
    /// A finished item is the same as any in another revision with which it shares one of these. They do not change
    /// when its directory moves. Only a list that is made for a comparison has them.
    pub finished_keys: Vec<String>,
    /// This says where a finished item names its files.
    pub claims: Option<ClaimSource>,
}

/// A line of a file, or a whole directory. The items of one file share its path.
#[derive(Clone)]
pub struct WorkLocation {
    /// The path is absolute.
    pub path: Arc<Path>,
    /// Lines start at 1. A directory has none.
    pub line: Option<usize>,
}

/// What `status` adds when it names an item: its stage, why it is held, or why it is unread.
pub struct WorkNote {
    pub text: String,
    /// This is the place that says so, if that is not the item's own.
    pub location: Option<WorkLocation>,
}

/// How far a work item has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkState {
    Todo,
    Active,
    /// The item is under way, but it is the owner's turn, so it is never next.
    Waiting,
    Done,
    /// Nobody expects the item to be done: it is dropped, waived, or optional and open.
    Dropped,
    /// The item, or a part of it, could not be read, so it is neither to do nor done.
    Unread,
}

/// How many of some items are done. Dropped items are in no figure.
#[derive(Clone, Copy, Default)]
pub struct DoneCount {
    pub done: usize,
    pub total: usize,
    /// These are in the total too.
    pub unread: usize,
}

impl WorkList {
    /// Explains an empty list by the number of items that are archived. `noun` names one, as `feature`.
    pub fn remark_on_archive(&mut self, archived: usize, noun: &str) {
        if self.items.is_empty() && archived > 0 {
            let are = agree(archived, "is", "are");
            self.remark = Some(format!("no live {noun}; {} {are} archived", counted(archived, noun)));
        }
    }
}

impl WorkItem {
    pub fn new(id: impl Into<String>, name: impl Into<String>, state: WorkState) -> Self {
        Self {
            id: id.into(),
            group: None,
            name: name.into(),
            state,
            location: None,
            parts: Vec::new(),
            is_preferred: false,
            note: None,
            is_counted: true,
            description: None,
            finished_keys: Vec::new(),
            claims: None,
        }
    }

    /// Makes an item whose state follows from those of its parts.
    pub fn with_parts(id: impl Into<String>, name: impl Into<String>, parts: Vec<Self>) -> Self {
        let count = DoneCount::new(&parts);
        let mut counted_parts = parts.iter().filter(|part| part.is_counted);
        let has_active_part = counted_parts.any(|part| part.state == WorkState::Active);
        let state = if count.unread > 0 && count.done + count.unread == count.total {
            WorkState::Unread
        } else if count.done == 0 && !has_active_part {
            WorkState::Todo
        } else if count.done < count.total {
            WorkState::Active
        } else {
            WorkState::Done
        };
        Self {
            parts,
            ..Self::new(id, name, state)
        }
    }

    /// Makes a finished item that `status` does not count, such as a summary. Its id is also its key.
    pub fn finished(id: String, claims: Option<ClaimSource>) -> Self {
        let mut item = Self::new(&id, "", WorkState::Done);
        item.is_counted = false;
        item.finished_keys.push(id);
        item.claims = claims;
        item
    }

    /// Makes an item for work that could not be read. `cause` is a clause, as in `its tasks have no ids`.
    pub fn unread(id: impl Into<String>, cause: impl Into<String>) -> Self {
        Self::new(id, "", WorkState::Unread).noted(cause, None)
    }

    /// Makes an item for a feature or a change whose tasks are still to be written.
    pub fn without_tasks(id: impl Into<String>) -> Self {
        Self::new(id, "", WorkState::Todo).noted("has no tasks yet", None)
    }

    /// Says that its parts do not tell how far it is. `cause` is a clause, as for [`Self::unread`].
    pub fn marked_unread(mut self, cause: &str, location: Option<WorkLocation>) -> Self {
        self.state = WorkState::Unread;
        self.noted(cause, location)
    }

    pub fn at(mut self, location: WorkLocation) -> Self {
        self.location = Some(location);
        self
    }

    pub fn noted(mut self, text: impl Into<String>, location: Option<WorkLocation>) -> Self {
        let text = text.into();
        self.note = Some(Box::new(WorkNote { text, location }));
        self
    }

    /// Returns the id after its group, as in `api/2`.
    pub(super) fn id_in_group(&self) -> String {
        match &self.group {
            Some(group) => format!("{group}/{}", self.id),
            None => self.id.clone(),
        }
    }

    pub fn has_open_part(&self) -> bool {
        self.parts.iter().any(Self::is_open)
    }

    /// Returns whether work on the item could go on now.
    pub fn is_open(&self) -> bool {
        self.is_counted && matches!(self.state, WorkState::Todo | WorkState::Active)
    }
}

impl WorkLocation {
    /// Pass an `Arc` to share the path among items. An item that is a whole file is at line 1.
    pub fn line(path: impl Into<Arc<Path>>, line: usize) -> Self {
        let path = path.into();
        Self { path, line: Some(line) }
    }

    pub fn directory(path: &Path) -> Self {
        let path = path.into();
        Self { path, line: None }
    }

    /// Returns `path:line` as reports show it, or the path alone.
    pub fn shown(&self, project: &Project) -> String {
        let path = project.relative(&self.path);
        match self.line {
            Some(line) => format!("{path}:{line}"),
            None => path,
        }
    }
}

impl WorkUnit {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Phases => "phases",
            Self::Tasks => "tasks",
            Self::Stories => "stories",
            Self::Tickets => "tickets",
        }
    }
}

impl WorkState {
    pub fn done_if(is_done: bool) -> Self {
        if is_done { Self::Done } else { Self::Todo }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Todo => "todo",
            Self::Active | Self::Waiting => "active",
            Self::Done => "done",
            Self::Dropped => "dropped",
            Self::Unread => "unread",
        }
    }
}

impl DoneCount {
    pub fn new<'a>(items: impl IntoIterator<Item = &'a WorkItem>) -> Self {
        let mut count = Self::default();
        for item in items {
            if item.is_counted && item.state != WorkState::Dropped {
                count.done += usize::from(item.state == WorkState::Done);
                count.unread += usize::from(item.state == WorkState::Unread);
                count.total += 1;
            }
        }
        count
    }
}
