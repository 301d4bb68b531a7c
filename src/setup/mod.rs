//! The files that `init` writes: the hook settings of coding agents, and git's hooks.

mod agent;
pub mod git_hook;
mod hook_entries;
mod hook_manager;
pub mod hook_script;
mod installation;
mod json_edit;

pub use agent::Agent;
pub use hook_manager::HandEdit;
pub use installation::Installation;
