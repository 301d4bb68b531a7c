//! The one way in which files are changed. It knows no workflow and no finding.
//!
//! A finding carries a [`Fix`]. [`propose`] makes the fixes in memory, which gives a [`Repair`]: a [`Rewrite`] of each
//! file, to be shown as a diff and then written. A repair that also moves directories is written through a [`journal`].

mod fix;
pub mod journal;
pub mod line_diff;
mod overlay;
mod propose;
mod rewrite;
mod scope;
mod write;

pub use fix::{Edit, FileFix, Fix, Grade, edited};
pub use propose::{ChangedLine, Proposal, propose};
pub use rewrite::{Refusal, RepairError, Rewrite};
pub use scope::{Exclusions, OffLimits, WriteScope, protection};
pub use write::Repair;
