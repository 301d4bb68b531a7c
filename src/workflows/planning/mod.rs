//! `.planning/`, as Towline, Kata and GSD write it.
//!
//! [`Planning::load`] reads the model, [`diagnose`] runs the checks on it, and [`summary`] words the outcome.

pub mod branch;
mod check;
mod diagnosis;
pub mod migrate;
pub mod model;
pub mod repair;
pub mod rules;
pub mod summary;

pub use check::{audit, diagnose};
pub use model::load::{DIRECTORY_NAME, Planning};
pub use rules::RULES;
