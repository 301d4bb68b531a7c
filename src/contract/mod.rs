//! The contract between the shared commands and a workflow: what a workflow implements, and how it is run.

mod runner;
mod workflow;

pub use runner::{
    RegisteredWorkflow, TARGET_FAILED, TargetAudit, add_claim_findings, branch_rules, register, target_failed,
};
pub use workflow::{LoadPurpose, Loaded, Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
