//! The work that a target plans, in a form that fits every workflow, and what follows from it.

mod compared;
mod comparison;
mod list;
mod new_claims;
mod next;
mod pairing;
mod progress;
mod reopened;
mod vanished;

pub use compared::{ComparedWork, ListKind};
pub use comparison::{PlanChanges, WorkComparison};
pub use list::{DoneCount, WorkItem, WorkList, WorkLocation, WorkState, WorkUnit};
pub use new_claims::NewClaims;
pub use next::NextItem;
pub use progress::TargetProgress;
