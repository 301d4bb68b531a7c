//! Advice names our commands as they are run in a target's own project, which may not be where the user stands.

use std::path::Path;

use crate::check::CheckTarget;
use crate::disk::Project;
use crate::process::shell;
use crate::report::{Finding, OwnCommand};

/// Makes the command that the advice names reach `target` from the working directory. `home` holds all that its
/// repairs write.
pub fn aimed_at(mut finding: Finding, target: Option<&CheckTarget>, home: Option<&Path>, project: &Project) -> Finding {
    let (Some(target), Some(call)) = (target, finding.advice.call()) else {
        return finding;
    };
    if call.command.is_fix() {
        name_path(&mut finding, home.unwrap_or(&target.path), project);
    } else if project.working_directory() != target.holder {
        add_directory_flag(&mut finding, &target.holder, project);
    }
    finding
}

/// Gives the command the path that it is to repair.
pub fn name_path(finding: &mut Finding, path: &Path, project: &Project) {
    if let Some(mention) = &mut finding.advice.mention {
        mention.call.path = Some(quoted(path, project));
    }
}

pub fn add_directory_flag(finding: &mut Finding, directory: &Path, project: &Project) {
    if let Some(mention) = &mut finding.advice.mention {
        mention.call.directory = Some(quoted(directory, project));
    }
}

pub fn directory_flag(directory: &Path, project: &Project) -> String {
    format!("-C {}", quoted(directory, project))
}

/// Adds `--yes` to a command that would ask, since an agent has no terminal to answer on. A likely repair is a
/// person's to accept, so its command is left out.
pub fn add_consent(finding: &mut Finding) {
    if finding.advice.call().is_some_and(|call| call.is_likely) {
        finding.withdraw_fix();
    }
    let Some(mention) = &mut finding.advice.mention else {
        return;
    };
    mention.call.says_yes = mention.call.command != OwnCommand::Review;
    if mention.call.command == OwnCommand::Migrate {
        mention.after += "; it may rename directories and commit, so ask the user first";
    }
}

fn quoted(path: &Path, project: &Project) -> String {
    shell::quote(&project.typed(path)).into_owned()
}
