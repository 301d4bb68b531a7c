//! Both repairs work from a roadmap read as milestones, each with its blocks of text and its phases.

mod ambiguity;
mod layout;
mod listed_phases;
mod reading;
mod stages;

pub use layout::{RoadmapLayout, RoadmapSection, SectionKind, Wrapping, is_obsolete_heading};
pub use listed_phases::ListedPhase;
pub use reading::Milestones;
pub use stages::milestone_in_state;
