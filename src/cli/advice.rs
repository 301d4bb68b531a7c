//! Advice names our commands as they are run in a target's own project, which may not be where the user stands.

use std::path::Path;

use crate::check::Target;
use crate::disk::Project;
use crate::fix::FIX_HERE;
use crate::process::shell;
use crate::report::Finding;

/// Makes the command that the advice names reach `target` from the working directory.
pub fn aimed_at(mut finding: Finding, target: Option<&Target>, project: &Project) -> Finding {
    let (Some(target), Some(start)) = (target, command_start(&finding)) else { return finding };
    if finding.command == Some(FIX_HERE) {
        if !target.path.starts_with(project.working_directory()) {
            let dot = start + FIX_HERE.len() - ".".len();
            finding.advice.replace_range(dot..=dot, &shell::quote(&project.typed(&target.path)));
        }
        return finding;
    }
    // A command looks for an ordinary name throughout the project, and for a reserved one where it stands.
    let is_reached = if target.has_ordinary_name() {
        project.owns(&target.path)
    } else {
        project.working_directory() == target.holder
    };
    if !is_reached {
        add_directory_flag(&mut finding, &target.holder, project);
    }
    finding
}

pub fn add_directory_flag(finding: &mut Finding, directory: &Path, project: &Project) {
    if let Some(start) = command_start(finding) {
        finding.advice.insert_str(start + "plan-doctor ".len(), &format!("{} ", directory_flag(directory, project)));
    }
}

pub fn directory_flag(directory: &Path, project: &Project) -> String {
    format!("-C {}", shell::quote(&project.typed(directory)))
}

/// The last mention is ours. An earlier one may be among the user's quoted words.
fn command_start(finding: &Finding) -> Option<usize> {
    let tick = finding.advice.rfind(&format!("`{}", finding.command?))?;
    Some(tick + "`".len())
}
