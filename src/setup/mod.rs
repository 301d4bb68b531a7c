//! The files that `init` writes: the hook settings of coding agents, and git's pre-commit hook.

mod agent;
pub mod git_hook;
mod json_edit;

pub use agent::Agent;
