//! Where a project stands, in words that fit every workflow.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Todo,
    Active,
    Done,
    Dropped,
}

impl State {
    /// That of an item which is no more than its parts.
    pub fn of(parts: Tally) -> Self {
        match parts.done {
            0 => Self::Todo,
            done if done < parts.total => Self::Active,
            _ => Self::Done,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Todo => "todo",
            Self::Active => "active",
            Self::Done => "done",
            Self::Dropped => "dropped",
        }
    }
}

/// What is dropped, waived, or optional and open counts in neither figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub done: usize,
    pub total: usize,
}

impl Tally {
    pub fn count(&mut self, is_done: bool) {
        self.done += usize::from(is_done);
        self.total += 1;
    }
}

/// A phase, feature, epic, lane or plan.
#[derive(Debug)]
pub struct Item {
    pub id: String,
    pub title: String,
    pub state: State,
    /// Its plans, tasks, stories or tickets.
    pub parts: Tally,
}

/// The first thing still to do.
#[derive(Debug)]
pub struct Next {
    /// As the workflow writes it, as `T002`.
    pub id: String,
    /// For a reader, as `004-search T002`.
    pub description: String,
}

#[derive(Debug)]
pub struct Overview {
    /// What `tally` counts: `phases`, `tasks`, `stories` or `tickets`.
    pub unit: &'static str,
    pub tally: Tally,
    pub items: Vec<Item>,
    pub next: Option<Next>,
    /// A better name for the workflow, as `gsd` for `planning`.
    pub flavor: Option<&'static str>,
    /// What matters more to a reader than `next`, as `2 await the owner`.
    pub remark: Option<String>,
}

impl Overview {
    /// Counts the parts of the items, as the tasks of features.
    pub fn of_parts(unit: &'static str, items: Vec<Item>, next: Option<Next>) -> Self {
        let mut tally = Tally::default();
        for item in items.iter().filter(|item| item.state != State::Dropped) {
            tally.done += item.parts.done;
            tally.total += item.parts.total;
        }
        Self {
            unit,
            tally,
            items,
            next,
            flavor: None,
            remark: None,
        }
    }

    /// Counts the items themselves, as phases.
    pub fn of_items(unit: &'static str, items: Vec<Item>, next: Option<Next>) -> Self {
        let mut tally = Tally::default();
        for item in items.iter().filter(|item| item.state != State::Dropped) {
            tally.count(item.state == State::Done);
        }
        Self {
            unit,
            tally,
            items,
            next,
            flavor: None,
            remark: None,
        }
    }
}
