//! Drives the real executable, a module per command.

mod bmad;
mod board;
mod check;
mod explain;
mod fix;
mod health;
mod init;
mod marshall;
mod migrate;
mod openspec;
mod plugins;
mod promises;
mod restore;
mod review;
mod rule_examples;
mod snapshots;
mod specs;
mod status;
mod support;
