//! Spec folders: a directory for each feature, with its requirements, its design and its tasks.
//!
//! Spec Kit and Kiro differ in their file names and ids. The search for features and the list of tasks are shared.

mod claims;
mod feature;
mod folder;
mod kiro;
mod outline;
mod overview;
mod rules;
mod speckit;
mod task;
mod task_id;

pub use kiro::Kiro;
pub use speckit::SpecKit;
