//! The BMAD Method, version 6.
//!
//! A story's status is kept twice: in the tracker, `sprint-status.yaml`, and in the story's own file. The tracker
//! decides what is built next, so no repair changes a status there.

mod claims;
mod name;
mod overview;
mod pairing;
mod rules;
mod search;
mod sprint;
mod status;
pub mod story;
mod tasks;
pub mod tracker;

use std::path::PathBuf;

use crate::claims::Finished;
use crate::disk::Files;
use crate::progress::Overview;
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

    fn finished(&self, files: &dyn Files, at: &Context) -> Finished {
        claims::finished(self, files, at)
    }

    fn progress(&self) -> Option<Overview> {
        overview::of(self.tracker.as_ref()?)
    }

    /// The target is a file, and its stories may lie beside its directory.
    fn home(&self, at: &Context) -> PathBuf {
        let mut directories = at.path.ancestors().skip(1);
        let home = directories.find(|home| self.stories.files.iter().all(|story| story.path.starts_with(home)));
        home.unwrap_or(at.root).to_owned()
    }
}
