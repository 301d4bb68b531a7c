//! ROADMAP.md: the lines that declare phases, and the phases that they add up to.

mod details;
mod document;
mod entry;
mod format;
pub mod id_convention;
mod line;
mod name_conflicts;
mod outline;
mod plan_item;
mod range;
mod row;
mod scan;
mod shipped;
mod title;

pub use details::{DetailsBlock, details_blocks};
pub use document::Roadmap;
pub use entry::RoadmapEntry;
pub use format::RoadmapFormat;
pub use line::{EntryForm, EntryLine, Signal, SignalKind};
pub use outline::MilestoneScopes;
pub use range::{CoveredNumbers, phase_ranges};
pub use scan::entry_lines;
pub use title::PhaseTitle;
