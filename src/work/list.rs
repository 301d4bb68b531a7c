//! The list of work items that each workflow makes of its model.

use std::path::PathBuf;

use crate::claims::ClaimSource;

/// All the work of one target, in one revision.
#[derive(Default)]
pub struct WorkList {
    /// This is `None` where nothing can be counted.
    pub unit: Option<WorkUnit>,
    pub items: Vec<WorkItem>,
    /// Claimed paths start at this directory, which holds the workflow's folder.
    pub project: PathBuf,
    /// This is a better name for the workflow, as `gsd` is for `planning`.
    pub flavor: Option<&'static str>,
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
    /// The name is empty if the item has nothing but an id.
    pub name: String,
    pub state: WorkState,
    pub parts: Vec<WorkItem>,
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
}

/// How many of some items are done. Dropped items are in neither figure.
#[derive(Clone, Copy)]
pub struct DoneCount {
    pub done: usize,
    pub total: usize,
}

impl WorkItem {
    pub fn new(id: impl Into<String>, name: impl Into<String>, state: WorkState) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            state,
            parts: Vec::new(),
            is_counted: true,
            description: None,
            finished_keys: Vec::new(),
            claims: None,
        }
    }

    /// Makes an item whose state follows from those of its parts.
    pub fn with_parts(id: impl Into<String>, name: impl Into<String>, parts: Vec<Self>) -> Self {
        let count = DoneCount::new(&parts);
        let mut counted = parts.iter().filter(|part| part.is_counted);
        let has_active_part = counted.any(|part| part.state == WorkState::Active);
        let state = if count.done == 0 && !has_active_part {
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

    /// Returns whether work on the item could go on now.
    pub fn is_open(&self) -> bool {
        self.is_counted && matches!(self.state, WorkState::Todo | WorkState::Active)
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
        }
    }
}

impl DoneCount {
    pub fn new<'a>(items: impl IntoIterator<Item = &'a WorkItem>) -> Self {
        let mut count = Self { done: 0, total: 0 };
        for item in items {
            if item.is_counted && item.state != WorkState::Dropped {
                count.done += usize::from(item.state == WorkState::Done);
                count.total += 1;
            }
        }
        count
    }
}
