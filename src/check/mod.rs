//! Runs the read-only side of every workflow that a repository holds. It names no workflow, and prints nothing.

mod base_targets;
mod checkouts;
mod commits;
mod fenced_conflicts;
mod outcome;
mod pipeline;
mod repairs;
mod request;
mod search;
mod snapshot;
mod suppressions;
mod target;

pub use outcome::{CheckSection, PipelineOutcome};
pub use pipeline::{INVALID_BASE, run};
pub use repairs::propose;
pub use request::Request;
pub use search::Search;
pub use snapshot::take_snapshot;
pub use suppressions::Counts;
pub use target::{CheckTarget, starting_point};
