//! `status.json`, the state of a plan.

use std::path::Path;

use super::json_file::{self, Unreadable};
use crate::disk::Files;
use crate::text::json::Object;

pub const STATUS_FILE: &str = "status.json";

/// The phases that a rule asks about.
#[derive(Clone, Copy)]
pub enum Phase {
    Refine,
    Finalize,
}

impl Phase {
    pub fn name(self) -> &'static str {
        match self {
            Self::Refine => "2-refine",
            Self::Finalize => "6-finalize",
        }
    }
}

/// What the rules need of a live plan's status.
pub struct Status {
    pub is_finalizing: bool,
}

impl Status {
    pub fn load(files: &dyn Files, plan_directory: &Path) -> Result<Self, Unreadable> {
        let text = json_file::read_text(files, &plan_directory.join(STATUS_FILE))?;
        let current = Object::parse(&text)?.get("current_phase");
        Ok(Self {
            is_finalizing: current.is_some_and(|phase| phase.is_text(Phase::Finalize.name())),
        })
    }
}
