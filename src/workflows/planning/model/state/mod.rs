//! STATE.md: where the project says that it is, and what comes next. Other mentions of a phase are prose.

mod document;
mod next_step;
mod section;
mod standing;
mod values;

pub use document::State;
pub use standing::{Standing, closing_progress, looks_ahead};
pub use values::{Counter, LineCount, Unit, versions};
