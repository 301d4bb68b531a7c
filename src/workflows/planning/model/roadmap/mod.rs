//! ROADMAP.md: the lines that declare phases, and the phases that they add up to.

mod details;
mod document;
mod entry;
pub mod id_convention;
mod line;
mod name_conflicts;
mod outline;
mod range;
mod row;
mod scan;
mod shipped;
mod title;

pub use details::{DetailsBlock, details_blocks};
pub use document::{Roadmap, RoadmapFormat};
pub use entry::RoadmapEntry;
pub use line::{EntryForm, EntryLine, PlanItem, Signal, SignalKind, is_placeholder};
pub use outline::MilestoneScopes;
pub use range::{CoveredNumbers, phase_ranges};
pub use scan::entry_lines;
pub use title::PhaseTitle;
