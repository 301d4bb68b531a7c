//! The work that a target plans, in a form that fits every workflow, and what follows from it.

mod list;
mod new_claims;
mod progress;

pub use list::{DoneCount, WorkItem, WorkList, WorkState, WorkUnit};
pub use new_claims::NewClaims;
pub use progress::TargetProgress;
