//! `.planning/`, as Towline, Kata and GSD write it.
//!
//! [`Planning::load`] reads the model, [`diagnose`] runs the checks on it, and [`summary`] words the outcome.

pub mod archive;
pub mod branch;
mod check;
pub mod config;
mod detect;
mod diagnosis;
pub mod directory;
pub mod files;
pub mod frontmatter;
pub mod id;
mod limits;
mod load;
mod logs;
pub mod migrate;
pub mod pairing;
pub mod phase;
pub mod plan_file;
pub mod profile;
pub mod record;
pub mod repair;
pub mod roadmap;
pub mod rules;
pub mod state;
pub mod status;
pub mod summary;
pub mod tree;
mod verification;
pub mod words;

pub use check::{audit, diagnose};
pub use load::{DIRECTORY_NAME, Planning};
pub use rules::RULES;
