//! This workflow is the BMAD Method, version 6.
//!
//! A story's status is kept twice: in the tracker, `sprint-status.yaml`, and in the story's own file. The tracker
//! decides what is built next, so a repair that calls work done there is never more than likely.

pub mod closing;
mod compared;
mod items;
mod name;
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
use crate::report::{Failure, Finding, Threshold};
use crate::work::{ComparedWork, WorkList};
use sprint::Sprint;

/// A BMAD project, by the kind of file in which it keeps its statuses.
pub enum Bmad {
    Sprint(Box<Sprint>),
    /// This is the path of the highest `tickets.toml` in a tree of BMAD 7.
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
        if search::is_target_put_away(context) {
            return Ok(None);
        }
        if !context.path.ends_with(tickets::FILE_NAME) {
            let sprint = Sprint::read(files, context.path, context.root);
            return Ok(Some(Self::Sprint(Box::new(sprint))));
        }
        if !tickets::is_top_of_tree(files, context.path, context.root) {
            return Ok(None);
        }
        Ok(Some(Self::Tickets(context.path.to_owned())))
    }

    fn check(&self) -> Vec<Finding> {
        match self {
            Self::Sprint(sprint) => rules::check(sprint),
            Self::Tickets(path) => vec![tickets::not_read(path)],
        }
    }

    fn items(&self, context: &TargetContext, pair: Option<RevisionPair<Self>>) -> WorkList {
        match self {
            Self::Sprint(sprint) => items::list(sprint, context, pair.map(|pair| pair.files)),
            Self::Tickets(_) => items::unread_tickets(context),
        }
    }

    fn compared_work(&self, _list: &WorkList, context: &TargetContext, files: &dyn Files) -> ComparedWork {
        match self {
            Self::Sprint(sprint) => compared::work(sprint, context, files),
            Self::Tickets(_) => ComparedWork::default(),
        }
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
