//! STATE.md: where the project says that it is, and what comes next. Other mentions of a phase are prose.

mod document;
mod next_step;
mod section;
mod stated_progress;
mod values;

pub use document::StateFile;
pub use stated_progress::{StatedProgress, closing_progress, looks_ahead};
pub use values::{CountUnit, LineCount, PositionCounter, versions_in};
