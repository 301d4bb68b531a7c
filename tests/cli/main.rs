//! Drives the real executable, a module per command.

mod board;
mod check;
mod explain;
mod fix;
mod health;
mod marshall;
mod migrate;
mod review;
mod support;
