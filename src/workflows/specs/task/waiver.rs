//! The words by which a file says that a task need not be done.

use std::sync::LazyLock;

use super::{Task, TaskList};
use crate::progress::DROPPED_WORDS;
use crate::text::labels::Labelled;
use crate::text::remark::says_in_remark;
use crate::text::words::says;

static DROPPED: LazyLock<Vec<&str>> = LazyLock::new(|| [DROPPED_WORDS, &["obsolete", "n/a"]].concat());
const OPTIONAL: &[&str] = &["optional", "opcional"];
/// With no spaces to go by, these count wherever they stand.
const OPTIONAL_UNSPACED: &[&str] = &["可选", "可選", "任意"];

impl TaskList {
    /// Whether the file says that nobody expects the task to be done.
    pub fn is_waived(&self, task: &Task) -> bool {
        self.is_dropped(task) || self.says(task, OPTIONAL) || self.is_optional_in_unspaced_script(task)
    }

    /// Waived, and not merely optional.
    pub fn is_dropped(&self, task: &Task) -> bool {
        let is_blocked = |line: &str| line.contains("_Blocked:") || line.contains("_Blocked：");
        task.is_struck || self.says(task, &DROPPED) || self.body(task).any(is_blocked)
    }

    /// In a remark on its own line, or in a `Status` line of its body.
    fn says(&self, task: &Task, any_of: &[&str]) -> bool {
        says_in_remark(self.text(task), any_of) || self.statuses(task).any(|status| says(status, any_of))
    }

    fn is_optional_in_unspaced_script(&self, task: &Task) -> bool {
        let mut texts = self.statuses(task).chain([self.text(task)]);
        texts.any(|text| OPTIONAL_UNSPACED.iter().any(|word| text.contains(word)))
    }

    fn statuses(&self, task: &Task) -> impl Iterator<Item = &str> {
        let labels = self.body(task).filter_map(Labelled::parse);
        labels.filter(|labelled| labelled.is("status")).map(|status| status.value)
    }
}
