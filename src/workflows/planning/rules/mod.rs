//! The rules of each check: pure functions from the model to findings.

pub mod collisions;
pub mod config;
pub mod consistency;

pub mod dependencies;
pub mod frontmatter;
mod handoff;
pub mod hooks;
pub mod pairing;
mod plan_boxes;
mod requirement_tallies;
pub mod requirements;
mod roadmap_drift;
pub mod roadmap_format;
mod roadmap_shape;
pub mod state;
mod state_conflict;
mod state_figures;
mod state_plan;
mod state_position;
pub mod strict;
pub mod structure;
pub mod sync;
mod wording;

use crate::report::Rule;

pub static RULES: &[&[&Rule]] = &[
    STRUCTURE,
    CONFIG_VALIDITY,
    PHASE_CONSISTENCY,
    PLAN_SUMMARY_PAIRING,
    STATE_ACCURACY,
    FRONTMATTER_VALIDITY,
    ROADMAP_STATE_SYNC,
    HOOK_LOG,
    CONFIG_COMPLETENESS,
    ROADMAP_FORMAT,
    PHASE_COLLISIONS,
    REQUIREMENTS_SYNC,
];

/// These compare files that one step of the workflow writes one after another. `roadmap_behind_disk` is not among them,
/// since it waits by itself until STATE.md has left the phase.
pub static MID_STEP: &[&[&Rule]] = &[
    STATE_ACCURACY,
    REQUIREMENTS_SYNC,
    &[
        &sync::STATUS_MISMATCH,
        &sync::STATE_BEHIND_ROADMAP,
        &roadmap_drift::ROADMAP_STATUS_CONFLICT,
        &plan_boxes::PLAN_BOX_BEHIND,
        &handoff::HANDOFF_STALE,
        &consistency::PHASE_DIR_ORPHAN,
        &dependencies::DEPENDENCY_UNKNOWN,
    ],
];

pub static STRUCTURE: &[&Rule] = &[
    &structure::PLANNING_DIR_MISSING,
    &structure::REQUIRED_FILE_MISSING,
    &structure::MIGRATION_INTERRUPTED,
    &structure::FILE_NAME_CASE,
    &structure::BLOCK_UNCLOSED,
    &structure::PHASE_IDS_UNREAD,
];
pub static CONFIG_VALIDITY: &[&Rule] = &[
    &config::CONFIG_INVALID_JSON,
    &config::CONFIG_FIELD_MISSING,
    &config::CONFIG_RECOMMENDED_MISSING,
    &config::CONFIG_VALUE_INVALID,
];
pub static PHASE_CONSISTENCY: &[&Rule] = &[
    &consistency::PHASE_DIR_ORPHAN,
    &consistency::ROADMAP_NO_PHASES,
    &consistency::PHASE_DIR_MISSING,
    &consistency::PHASE_DIR_MISNAMED,
    &roadmap_shape::ROADMAP_PHASE_DUPLICATE,
    &roadmap_shape::ROADMAP_OVERWRITTEN,
    &roadmap_shape::PHASE_IN_SHIPPED_BLOCK,
    &roadmap_shape::STATUS_UNREAD,
    &roadmap_shape::ROADMAP_ROW_SHIFTED,
    &consistency::PHASE_DEPENDENCY_UNKNOWN,
];
pub static PLAN_SUMMARY_PAIRING: &[&Rule] = &[
    &pairing::SUMMARY_ORPHAN,
    &pairing::SUMMARY_MISSING,
    &pairing::PLAN_NUMBER_DUPLICATE,
    &pairing::PLAN_PHASE_MISMATCH,
];
pub static STATE_ACCURACY: &[&Rule] = &[
    &state::STATE_PHASE_STALE,
    &state_conflict::STATE_CONFLICT,
    &state_figures::STATE_COUNTER_IMPOSSIBLE,
    &state_position::STATE_BEHIND_DISK,
    &state_position::STATE_AHEAD_OF_DISK,
    &state::STATE_PLAN_STALE,
    &state::STATE_PLAN_COUNT_WRONG,
    &state_figures::STATE_PROGRESS_WRONG,
    &state_position::STATE_NEXT_STEP_STALE,
    &state::STATE_NO_POSITION,
];
pub static FRONTMATTER_VALIDITY: &[&Rule] = &[
    &frontmatter::FRONTMATTER_MISSING,
    &frontmatter::FRONTMATTER_MALFORMED,
    &frontmatter::FRONTMATTER_FIELD_MISSING,
    &dependencies::DEPENDENCY_UNKNOWN,
    &dependencies::DEPENDENCY_CYCLE,
    &dependencies::WAVE_ORDER,
];
pub static ROADMAP_STATE_SYNC: &[&Rule] = &[
    &sync::STATUS_MISMATCH,
    &sync::STATE_BEHIND_ROADMAP,
    &roadmap_drift::ROADMAP_BEHIND_DISK,
    &roadmap_drift::ROADMAP_STATUS_CONFLICT,
    &roadmap_drift::VERIFICATION_OPEN,
    &plan_boxes::PLAN_BOX_BEHIND,
    &plan_boxes::PLAN_TICKED_EARLY,
    &handoff::HANDOFF_STALE,
];
pub static HOOK_LOG: &[&Rule] = &[&hooks::HOOK_ERRORS, &hooks::HOOK_LOG_ABSENT];
pub static CONFIG_COMPLETENESS: &[&Rule] = &[&config::CONFIG_OPTION_MISSING];
pub static ROADMAP_FORMAT: &[&Rule] = &[&roadmap_format::ROADMAP_OLD_FORMAT];
pub static PHASE_COLLISIONS: &[&Rule] = &[
    &collisions::PHASE_SPLIT,
    &collisions::PHASE_COLLISION,
    &collisions::PHASE_NUMBER_REUSED,
];
pub static REQUIREMENTS_SYNC: &[&Rule] = &[
    &requirements::REQUIREMENT_STATUS_CONFLICT,
    &requirements::REQUIREMENTS_BEHIND_ROADMAP,
    &requirement_tallies::REQUIREMENT_COUNT_BEHIND,
];
