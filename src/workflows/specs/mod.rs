//! Spec folders: a directory for each feature, with its requirements, its design and its tasks.
//!
//! Spec Kit and Kiro differ in their file names and ids. The search for features and the list of tasks are shared.

mod feature;
mod folder;
mod items;
pub mod kiro;
mod outline;
mod rules;
pub mod speckit;
pub mod task;
pub mod task_id;

pub use kiro::Kiro;
pub use speckit::SpecKit;
