//! What is reviewed, and where its findings go.

use std::path::Path;

use super::findings_file::Destination;
use super::plan::Plan;
use super::session::{FLYWHEEL_DIRECTORY, SessionDirectory};
use crate::disk::{Disk, Project};
use crate::report::Failure;

pub struct Subject {
    pub plan: Plan,
    /// The session's slug, or the file name of a plan from outside it.
    pub name: String,
    pub destination: Option<Destination>,
}

impl Subject {
    /// The plan that the user typed, or else the active session's.
    pub fn load(project: &Project, typed: Option<&Path>) -> Result<Self, Failure> {
        let typed = typed.map(|typed| project.resolve(typed));
        let session = match typed.as_deref().and_then(SessionDirectory::holding) {
            Some(holder) => Some(holder),
            None => active_session(project)?,
        };
        let path = typed.or_else(|| session.as_ref().map(SessionDirectory::spec));
        let path = path.ok_or_else(|| Failure::new("no_active_session", "No active session. Run /plan first."))?;
        let plan = Plan::load(&path).map_err(|cause| {
            Failure::new("invalid_plan", format!("cannot review {}: {cause}", project.relative(&path)))
        })?;
        let owner = session.as_ref().filter(|session| project.resolve(&session.spec()) == project.resolve(&path));
        let file_name = || path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            plan,
            name: owner.map_or_else(file_name, SessionDirectory::slug),
            destination: session
                .as_ref()
                .map(|session| Destination { path: session.findings_file(), backs_up: owner.is_none() }),
        })
    }
}

fn active_session(project: &Project) -> Result<Option<SessionDirectory>, Failure> {
    let Some(flywheel) = project.find_upward(FLYWHEEL_DIRECTORY) else {
        return Ok(None);
    };
    let invalid = |message: &str| Failure::new("invalid_session", message);
    match SessionDirectory::active(&Disk, &flywheel).map_err(|broken| invalid(&broken.message))? {
        Some(session) if session.leaves(&flywheel) => {
            Err(invalid("the active session's directory is a link that leads out of .flywheel"))
        }
        session => Ok(session),
    }
}
