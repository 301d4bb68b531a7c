//! One module a rule.

pub mod dangling_worktree;
pub mod orphan_plan_directory;
pub mod phantom_lesson_id;
pub mod stuck_low_confidence_archive;
pub mod task_file_unreadable;

use crate::report::Rule;

pub static RULES: &[&Rule] = &[
    &phantom_lesson_id::RULE,
    &task_file_unreadable::RULE,
    &orphan_plan_directory::RULE,
    &stuck_low_confidence_archive::RULE,
    &dangling_worktree::RULE,
];
