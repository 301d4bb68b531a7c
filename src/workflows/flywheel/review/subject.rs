//! Finds the plan to review, and the file that its findings go to.

use std::path::Path;

use super::findings_file::FindingsFile;
use super::plan::ReviewedPlan;
use crate::disk::{Disk, Project, file_name};
use crate::process::shell;
use crate::report::Failure;
use crate::workflows::flywheel::plugin::{self, Plugin, UnreadableHome};
use crate::workflows::flywheel::session::SessionDirectory;

/// The plan under review, with the findings file of its session if there is one.
pub struct ReviewSubject {
    pub plan: ReviewedPlan,
    /// This is the session's slug, or the file name of a plan from outside it.
    pub name: String,
    pub findings_file: Option<FindingsFile>,
    pub notices: Vec<String>,
}

impl ReviewSubject {
    /// Loads the plan that the user typed, or else the active session's.
    pub fn load(project: &Project, named: Option<&Path>) -> Result<Self, Failure> {
        let typed = named.map(|typed| project.resolve(typed));
        let sessions = match typed.as_deref().and_then(SessionDirectory::holding) {
            Some(holder) => vec![holder],
            None => active_sessions(project)?,
        };
        let session = sessions.first();
        let path = typed.or_else(|| session.map(SessionDirectory::spec));
        let path = path.ok_or_else(|| Failure::new("no_active_session", "No active session. Run /plan first."))?;
        let link = named.map_or_else(|| path.clone(), |named| project.working_directory().join(named));
        refuse_a_misleading_link(&link, project)?;
        let plan = ReviewedPlan::load(&path).map_err(|cause| {
            let message = format!("cannot review {}: {cause}", project.relative(&path));
            Failure::new("invalid_plan", message)
        })?;
        let mut subject = Self {
            plan,
            name: file_name(&path).into_owned(),
            findings_file: None,
            notices: sessions.iter().skip(1).map(|it| passed_over(it, project)).collect(),
        };
        if let Some(session) = session {
            let is_sessions_plan = project.resolve(&session.spec()) == project.resolve(&path);
            if is_sessions_plan {
                subject.name = session.slug();
            }
            subject.findings_file = Some(FindingsFile {
                path: session.findings_file(),
                name: project.relative(&session.findings_file()),
                plugin: session.plugin,
                is_of_another_plan: !is_sessions_plan,
            });
        }
        Ok(subject)
    }
}

/// The plan is sent to a model, and in a stranger's project `PLAN.md` can be a link to a private file.
fn refuse_a_misleading_link(path: &Path, project: &Project) -> Result<(), Failure> {
    let directory = project.resolve(path.parent().unwrap_or(path));
    if !path.is_symlink() || !directory.starts_with(project.root()) {
        return Ok(());
    }
    let target = project.resolve(path);
    if target.starts_with(project.root()) && target.extension() == path.extension() {
        return Ok(());
    }
    let link = project.relative(path);
    let target = project.typed(&target);
    let message = format!("{link} is a link to {target}; to send that file to the reviewers, name it instead");
    Err(Failure::new("invalid_plan", message))
}

/// Words the notice about an active session that is not the one under review.
fn passed_over(session: &SessionDirectory, project: &Project) -> String {
    let home = session.plugin.directory();
    let spec = shell::quote(&project.typed(&session.spec())).to_string();
    format!("{home} has an active session too; to review that one, name {spec}")
}

/// Returns the active sessions of the nearest directory that has either plugin's files.
fn active_sessions(project: &Project) -> Result<Vec<SessionDirectory>, Failure> {
    for directory in project.upward() {
        let mut sessions = Vec::new();
        let mut is_nearest = false;
        for plugin in Plugin::ALL {
            let home = directory.join(plugin.directory());
            let unreadable =
                |UnreadableHome { path, cause }| invalid(format!("cannot read {}: {cause}", project.relative(&path)));
            if plugin::is_installed(&Disk, &home).map_err(unreadable)? {
                is_nearest = true;
                sessions.extend(active_session(&home, plugin)?);
            }
        }
        if is_nearest {
            return Ok(sessions);
        }
    }
    Ok(Vec::new())
}

fn active_session(home: &Path, plugin: Plugin) -> Result<Option<SessionDirectory>, Failure> {
    let name = plugin.directory();
    match SessionDirectory::active(&Disk, home, plugin).map_err(|broken| invalid(format!("in {name}, {broken}")))? {
        Some(session) if session.leaves(home) => Err(invalid(format!(
            "the active session's directory is a link that leads out of {name}"
        ))),
        session => Ok(session),
    }
}

fn invalid(message: String) -> Failure {
    Failure::new("invalid_session", message)
}
