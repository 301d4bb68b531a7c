//! Copies of a checkout's plan files, which the agent hook compares with and `restore` takes files from.

mod capture;
mod git_changes;
mod lost_files;
mod positions;
mod restoration;
mod snapshot;
mod store;

pub use capture::Capture;
pub use git_changes::PatchedBases;
pub use lost_files::latest_loss;
pub use positions::CheckoutPositions;
pub use restoration::Restoration;
pub use snapshot::{Snapshot, SnapshotKind};
pub use store::SnapshotStore;
