//! Where a file says that a task need not be done.

use super::{Task, TaskList};
use crate::text::labels::Labelled;
use crate::text::vocabulary::Waiver;

impl TaskList {
    /// Whether the file says that nobody expects the task to be done.
    pub fn is_waived(&self, task: &Task) -> bool {
        task.is_struck || self.waivers(task).next().is_some()
    }

    /// Waived, and not merely optional.
    pub fn is_dropped(&self, task: &Task) -> bool {
        task.is_struck || self.waivers(task).any(|waiver| waiver == Waiver::Dropped)
    }

    /// Those in a remark on its own line, and in the `Status` lines of its body.
    fn waivers(&self, task: &Task) -> impl Iterator<Item = Waiver> {
        let labels = self.body(task).filter_map(Labelled::parse);
        let statuses = labels
            .filter(|labelled| labelled.is("status"))
            .map(|status| status.value);
        statuses.chain([self.text(task)]).filter_map(Waiver::of)
    }
}
