//! What a line says of a milestone: which one it is, and whether it has shipped. Checks and repairs both ask here.

mod label;
mod name;
mod status;

pub use label::{MilestoneLabel, dates_in};
pub use status::{MilestoneStage, MilestoneStatus};
