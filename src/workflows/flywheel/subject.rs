//! What is reviewed, and where its findings go.

use std::path::Path;

use super::findings_file::Destination;
use super::plan::Plan;
use super::plugin::{self, Closed, Plugin};
use super::session::SessionDirectory;
use crate::disk::{Disk, Project};
use crate::process::shell;
use crate::report::Failure;

pub struct Subject {
    pub plan: Plan,
    /// The session's slug, or the file name of a plan from outside it.
    pub name: String,
    pub destination: Option<Destination>,
    pub notices: Vec<String>,
}

impl Subject {
    /// The plan that the user typed, or else the active session's.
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
        let plan = Plan::load(&path).map_err(|cause| {
            Failure::new(
                "invalid_plan",
                format!("cannot review {}: {cause}", project.relative(&path)),
            )
        })?;
        let owner = session.filter(|session| project.resolve(&session.spec()) == project.resolve(&path));
        let file_name = || path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            plan,
            name: owner.map_or_else(file_name, SessionDirectory::slug),
            destination: session.map(|session| Destination {
                path: session.findings_file(),
                plugin: session.plugin,
                is_of_another_plan: owner.is_none(),
            }),
            notices: sessions
                .iter()
                .skip(1)
                .map(|other| passed_over(other, project))
                .collect(),
        })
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
    let (link, target) = (project.relative(path), project.typed(&target));
    let message = format!("{link} is a link to {target}; to send that file to the reviewers, name it instead");
    Err(Failure::new("invalid_plan", message))
}

fn passed_over(session: &SessionDirectory, project: &Project) -> String {
    let spec = project.typed(&session.spec());
    format!(
        "{} has an active session too; to review that one, name {}",
        session.plugin.directory(),
        shell::quote(&spec)
    )
}

/// Those of the nearest directory that has either plugin's files.
fn active_sessions(project: &Project) -> Result<Vec<SessionDirectory>, Failure> {
    for directory in project.upward() {
        let (mut sessions, mut is_nearest) = (Vec::new(), false);
        for plugin in Plugin::ALL {
            let home = directory.join(plugin.directory());
            let closed = |Closed { path, cause }| invalid(format!("cannot read {}: {cause}", project.relative(&path)));
            if plugin::is_installed(&Disk, &home).map_err(closed)? {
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
