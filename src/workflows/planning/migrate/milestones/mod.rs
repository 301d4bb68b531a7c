//! A roadmap as milestones, each with its blocks of text and its phases. Both repairs work from this.

mod doubts;
mod outline;
mod reading;
mod roster;
mod stages;

pub use outline::{Outline, Section, SectionKind, Wrapping};
pub use reading::Milestones;
pub use roster::Phase;
pub use stages::stated_milestone;
