//! The edits of `fix`. Files on disk are the evidence; the documents are corrected to match them, never the reverse.

mod bar;
pub mod figures;

pub mod roadmap;
