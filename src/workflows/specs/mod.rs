//! Checks spec folders, which have a directory for each feature, with its requirements, its design and its tasks.
//!
//! Spec Kit and Kiro differ in their file names and ids. The search for features and the list of tasks are shared.

mod feature;
mod folder;
mod items;
pub mod kiro;
mod other_lists;
mod rules;
pub mod speckit;
pub mod task;

pub use kiro::Kiro;
pub use speckit::SpecKit;
