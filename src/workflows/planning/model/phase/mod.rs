//! A phase on disk: its directories, joined to its roadmap entry.

pub mod archive;
mod assembly;
pub mod body;
pub mod completion;
pub mod directory;
pub mod document;
pub mod pairing;
pub mod plan_file;
pub mod roadmap_notes;
mod roadmap_words;
pub mod share;
pub mod verification;
pub mod work_left;

pub use assembly::{Phase, PhaseVerdict, assemble};
