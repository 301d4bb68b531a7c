//! The BMAD Method, version 6.
//!
//! A story's status is kept twice: in the tracker, `sprint-status.yaml`, and in the story's own file. The tracker
//! decides what is built next, so no repair changes a status there.

mod name;
mod pairing;
mod rules;
mod search;
mod sprint;
mod status;
mod story;
mod tasks;
mod tracker;

use crate::disk::Files;
use crate::report::{Failure, Finding, Threshold};
use crate::workflow::{About, Context, Marker, Workflow};
pub use sprint::Sprint;

impl Workflow for Sprint {
    const ABOUT: About = About {
        name: "bmad",
        title: "BMAD",
        known_by: tracker::FILE_NAME,
        markers: &[Marker::File(tracker::FILE_NAME)],
        fails_on: Threshold::Error,
        rules: &[rules::RULES],
        command_rules: &[],
        branch_rules: &[],
    };

    fn load(files: &dyn Files, at: &Context) -> Result<Option<Self>, Failure> {
        Ok(Some(Self::read(files, at.path, at.root)))
    }

    fn check(&self) -> Vec<Finding> {
        rules::check(self)
    }
}
