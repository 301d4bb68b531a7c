//! Has six models review a plan. Only the `review` command uses this.
//!
//! A `subject` is loaded and put into `prompt`s. `dispatch` collects the answers, `prose` reads them and `intake`
//! numbers their findings. The `judge`, or else `similarity`, decides which belong together, and `synthesis` turns
//! that into what `findings_file` holds.

mod agent;
mod answer;
mod dispatch;
mod fault;
mod findings_file;
mod intake;
mod judge;
mod place;
mod plan;
mod plan_record;
mod project_documents;
mod prompt;
pub mod prose;
mod published;
mod questions;
mod reviewer;
mod saved;
mod similarity;
mod subject;
mod summary;
mod synthesis;

pub use agent::{ReviewAgent, Runner};
pub use answer::{Answer, Completeness};
pub use dispatch::{Dispatcher, ModelProgress, ModelRole};
pub use intake::Intake;
pub use judge::Judgement;
pub use plan::ReviewedPlan;
pub use project_documents::ProjectDocuments;
pub use prompt::Prompts;
pub use reviewer::Reviewer;
pub use saved::{ReviewSaver, SavedReviews};
pub use subject::ReviewSubject;
pub use summary::ReviewSummary;
pub use synthesis::Synthesis;

use crate::report::Rule;

/// Only a run of the reviewers gives these rules.
pub static REVIEW_RULES: &[&Rule] = &[
    &published::REVIEW_FINDING,
    &fault::REVIEWER_INCOMPLETE,
    &fault::WRONG_LOCATION_TIER,
];
