//! STATE.md: where the project says that it is. Only the position counts; other mentions of a phase are prose.

mod document;
mod section;
mod standing;
mod values;

pub use document::State;
pub use standing::{Standing, looks_ahead};
pub use values::{Counter, LineCount, Unit, versions};
