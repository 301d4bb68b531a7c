//! The edits of `fix`. Files on disk are the evidence; the documents are corrected to match them, never the reverse.

pub mod plan_total;
pub mod progress;
pub mod ticking;
