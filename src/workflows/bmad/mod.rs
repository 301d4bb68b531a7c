//! The BMAD Method, version 6.
//!
//! A story's status is kept twice: in the tracker, `sprint-status.yaml`, and in the story's own file. The tracker
//! decides what is built next, so no repair changes a status there.

pub mod closing;
mod items;
mod name;
mod pairing;
mod rules;
mod search;
mod sprint;
mod status;
pub mod story;
mod tickets;
pub mod tracker;

use std::path::PathBuf;

use crate::contract::{Marker, RevisionPair, TargetContext, Workflow, WorkflowInfo};
use crate::disk::Files;
use crate::disk::archives::is_put_away;
use crate::report::{Failure, Finding, Threshold};
use crate::work::WorkList;
use sprint::Sprint;

/// Early releases of version 6 keep the live tracker in a dot directory, such as `.bmad-ephemeral`.
const OWN_DOT_PREFIX: &str = ".bmad";

/// What a BMAD project keeps its statuses in.
pub enum Bmad {
    Sprint(Box<Sprint>),
    /// The highest `tickets.toml` of a tree.
    Tickets(PathBuf),
}

impl Workflow for Bmad {
    const INFO: WorkflowInfo = WorkflowInfo {
        name: "bmad",
        title: "BMAD",
        known_by: "a sprint-status.yaml outside archives and dot directories",
        markers: &[Marker::File(tracker::FILE_NAME), Marker::File(tickets::FILE_NAME)],
        fails_on: Threshold::Error,
        rules: &[rules::RULES, &[&tickets::TICKETS_NOT_READ]],
        command_rules: &[],
        branch_rules: &[],
    };

    fn load(files: &dyn Files, context: &TargetContext) -> Result<Option<Self>, Failure> {
        if is_put_away(
            context.path.parent().unwrap_or(context.path),
            context.root,
            OWN_DOT_PREFIX,
        ) {
            return Ok(None);
        }
        if context.path.ends_with(tickets::FILE_NAME) {
            return Ok(tickets::is_top_of_tree(files, context.path, context.root)
                .then(|| Self::Tickets(context.path.to_owned())));
        }
        Ok(Some(Self::Sprint(Box::new(Sprint::read(
            files,
            context.path,
            context.root,
        )))))
    }

    fn check(&self) -> Vec<Finding> {
        match self {
            Self::Sprint(sprint) => rules::check(sprint),
            Self::Tickets(path) => vec![tickets::not_read(path)],
        }
    }

    fn items(&self, context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        let Self::Sprint(sprint) = self else {
            return WorkList::default();
        };
        items::list(sprint, context, pair.map(|pair| pair.files))
    }

    /// The target is a file, and its stories may lie beside its directory.
    fn home(&self, context: &TargetContext) -> PathBuf {
        let Self::Sprint(sprint) = self else {
            return context.path.to_owned();
        };
        let mut directories = context.path.ancestors().skip(1);
        let home = directories.find(|home| sprint.stories.files.iter().all(|story| story.path.starts_with(home)));
        home.unwrap_or(context.root).to_owned()
    }
}
