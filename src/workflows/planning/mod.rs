//! `.planning/`, as Towline, Kata and GSD write it.
//!
//! [`Planning::load`] reads the model, [`audit`] runs the checks on it, and [`summary`] words the outcome.

pub mod branch;
mod check;
pub mod migrate;
pub mod model;
pub mod repair;
pub mod rules;
pub mod summary;

pub use check::audit;
pub use model::load::{DIRECTORY_NAME, Planning};
pub use rules::RULES;
