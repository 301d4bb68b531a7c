//! The edits of `fix`. Files on disk are the evidence; the documents are corrected to match them, never the reverse.

mod draft;
pub mod plan_total;
pub mod progress;
pub mod ticking;

pub use draft::{Change, Draft};
