//! Checks and repairs the plan files of coding-agent workflows.
//!
//! The command line is the public interface; this library exports only [`run`].

mod board;
mod check;
mod cli;
mod disk;
mod marshall;
mod planning;
mod policy;
mod registry;
mod render;
mod report;
mod review;

pub use cli::run;
#[cfg(fuzzing)]
pub use cli::run_with;
