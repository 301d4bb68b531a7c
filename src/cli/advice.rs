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
    } else if call.command != OwnCommand::Restore && project.working_directory() != target.holder {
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
    mention.call.says_yes = !matches!(mention.call.command, OwnCommand::Review | OwnCommand::Restore);
    if mention.call.command == OwnCommand::Migrate {
        mention.after += "; it may rename directories and commit, so ask the user first";
    }
}

/// Makes a command that was written for `directory` work wherever an agent has gone.
pub fn run_from_anywhere(finding: &mut Finding, directory: &Path) {
    let quoted = |path: &Path| shell::quote(&path.to_string_lossy()).into_owned();
    let git_there = format!("`git -C {} ", quoted(directory));
    finding.advice.text = finding.advice.text.replace("`git ", &git_there);
    if let Some(mention) = &mut finding.advice.mention {
        // A shell joins the two quoted parts into one word.
        let mut start = quoted(directory);
        if let Some(below) = &mention.call.directory {
            start += &format!("/{below}");
        }
        mention.call.directory = Some(start);
    }
}

fn quoted(path: &Path, project: &Project) -> String {
    shell::quote(&project.typed(path)).into_owned()
}
