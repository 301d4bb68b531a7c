//! This folder reads the files that lie beside STATE.md and ROADMAP.md.

pub mod audit;
pub mod config;
pub mod handoff;
pub mod logs;
pub mod requirements;
pub mod tallies;
