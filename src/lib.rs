//! Checks and repairs the plan files of coding-agent workflows.
//!
//! The command line is the public interface; this library exports only [`run`].

#![warn(clippy::unwrap_used, clippy::print_stdout, clippy::print_stderr)]

mod base;
mod check;
mod claims;
mod cli;
mod contract;
mod disk;
#[cfg(any(test, fuzzing))]
#[path = "../fuzz/targets.rs"]
pub mod fuzz;
mod git;
mod policy;
mod process;
mod render;
mod repair;
mod report;
mod setup;
mod snapshots;
mod text;
mod work;
mod workflows;

pub use cli::run;
