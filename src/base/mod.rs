//! The revisions that `--base` compares the working tree with, and what is gone or has moved since.

mod advice;
mod change_tracking;
mod file_gains;
mod file_names;
mod gained_text;
mod loss;
mod moved_files;
mod moved_findings;
mod revisions;
mod taken_numbers;

use crate::report::{Finding, Rule};
use taken_numbers::NUMBER_TAKEN_ON_BASE;

pub use change_tracking::ChangeTrackingFiles;
pub use file_gains::{is_markdown_or_yaml, worded_lines};
pub use file_names::name_without_number;
pub use gained_text::{GainedText, holds_half_of, is_gutted};
pub use loss::{Loss, PROGRESS_REGRESSED, WORK_VANISHED};
pub use moved_files::MovedFiles;
pub use revisions::Base;

/// The rules that need a base, and that any workflow may give.
pub static RULES: &[&Rule] = &[&WORK_VANISHED, &PROGRESS_REGRESSED, &NUMBER_TAKEN_ON_BASE];

/// Whether a finding of any workflow says that work is gone or undone, which a commit's trailer can accept.
pub fn is_removal(finding: &Finding) -> bool {
    matches!(
        finding.rule.id,
        "work_vanished" | "progress_regressed" | "requirement_dropped"
    )
}
