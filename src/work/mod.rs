//! The work that a target plans, in a form that fits every workflow, and what follows from it.

mod list;
mod new_claims;
mod next;
mod progress;

pub use list::{DoneCount, WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};
pub use new_claims::NewClaims;
pub use next::NextItem;
pub use progress::TargetProgress;
