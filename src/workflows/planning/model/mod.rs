//! What a `.planning/` holds, as types. It judges nothing.

pub mod archive;
pub mod completion;
pub mod config;
mod detect;
pub mod directory;
pub mod id;
mod limits;
pub mod load;
pub mod logs;
pub mod pairing;
pub mod phase;
pub mod phase_index;
pub mod plan_file;
pub mod profile;
pub mod roadmap;
pub mod state;
pub mod status;
pub mod tree;
pub mod verification;
