//! This module holds what a `.planning/` says, as types. It makes no findings.
//!
//! Each part uses only those listed before it:
//!
//! - `id`, `status` and `profile` are the terms that all files share.
//! - `milestone`, `roadmap` and `state` read a milestone's line, ROADMAP.md and STATE.md.
//! - `phase` reads the phase directories and the archive, and joins them to the roadmap.
//! - `side_files` reads config.json, REQUIREMENTS.md, the handoff, the audit and the logs.
//! - `tree` holds all of these for the root or for one workstream.
//! - `progress` works out from a tree how far the work is.
//! - `load` reads a whole `.planning/`.

mod id;
mod limits;
mod load;
mod milestone;
mod phase;
mod profile;
mod progress;
mod roadmap;
mod side_files;
mod state;
mod status;
mod tree;

pub use id::{PhaseId, PlanNumber, Slug, Version, share_a_word};
pub use load::{DIRECTORY_NAME, JOURNAL_NAME, Planning};
pub use milestone::{MilestoneLabel, MilestoneStage, MilestoneStatus, dates_in};
pub use phase::archive::ArchivedDirectory;
pub use phase::completion::Completion;
pub use phase::directory::{DirectoryName, PhaseDirectory, StateFolder};
pub use phase::document::{DocumentRole, PhaseDocument};
pub use phase::pairing::PairedPlans;
pub use phase::plan_file::{PlanFile, PlanFileKind, split_kind};
pub use phase::share::Share;
pub use phase::verification::{Gaps, VerificationReports};
pub use phase::{Phase, verification};
pub use profile::{Flavor, Mode, Profile, WorkflowAction};
pub use progress::counts::{ProgressCounts, sole_value};
pub use progress::position::{ActualPosition, NeededStep};
pub use progress::proof::Doubt;
pub use roadmap::{
    CoveredNumbers, DetailsBlock, EntryForm, EntryLine, MilestoneScopes, PlanItem, Roadmap, RoadmapEntry,
    RoadmapFormat, Signal, SignalKind, details_blocks, entry_lines, phase_ranges,
};
pub use side_files::audit::MilestoneAudit;
pub use side_files::config::WorkflowConfig;
pub use side_files::logs::{Decision, HookLog, RECENT_HOOK_LINES};
pub use side_files::requirements::{Requirement, RequirementsFile};
pub use side_files::tallies::TallyKind;
pub use state::{CountUnit, LineCount, PositionCounter, StateFile, closing_progress, looks_ahead, versions_in};
pub use status::{PhaseProgress, ReportedOutcome, is_routine_stage, says_done};
pub use tree::PlanningTree;
#[cfg(any(test, fuzzing))]
pub use {phase::roadmap_notes::RoadmapNotes, side_files::handoff::Handoff, state::StatedProgress};
