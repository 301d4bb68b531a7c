//! What a `.planning/` holds, as types. It judges nothing.

pub mod archive;
mod body;
pub mod completion;
pub mod config;
mod detect;
pub mod directory;
pub mod document;
pub mod frontier;
pub mod handoff;
pub mod id;
pub mod id_convention;
mod limits;
pub mod load;
pub mod logs;
mod odd_names;
pub mod pairing;
pub mod phase;
pub mod phase_index;
pub mod plan_file;
pub mod profile;
pub mod requirements;
pub mod roadmap;
pub mod state;
pub mod status;
pub mod tally;
pub mod tree;
pub mod verification;
