//! ROADMAP.md: the lines that declare phases, and the phases that they add up to.

mod details;
mod document;
mod entry;
mod format;
mod line;
mod outline;
mod plan_item;
mod range;
mod recorded;
mod rivals;
mod row;
mod scan;
mod title;

pub use details::{Details, details_blocks};
pub use document::Roadmap;
pub use entry::Entry;
pub use format::Format;
pub use line::{EntryLine, Form, Signal, SignalKind};
pub use outline::Scopes;
pub use range::{Coverage, ranges};
pub use scan::entry_lines;
pub use title::Title;
