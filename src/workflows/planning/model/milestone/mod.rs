//! What a line says of a milestone: which one it is, and whether it has shipped. Checks and repairs both ask here.

mod label;
mod mark;
mod name;

pub use label::{Label, dates};
pub use mark::{Mark, Stage};
