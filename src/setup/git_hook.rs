//! Sets up git's pre-commit hook.

use std::io;
use std::path::{Path, PathBuf};

use crate::disk::{Project, Source, is_absent};
use crate::git;
use crate::repair::Rewrite;
use crate::report::Failure;

const COMMAND: &str = "plan-doctor check --base HEAD --allow-no-plans --tracked-only";

/// What `init` finds at the place of git's pre-commit hook.
pub enum GitHook {
    /// There is no hook, and this writes ours.
    New(Rewrite),
    /// A hook is there that runs us.
    Present,
    /// A hook is there that does not run us. It is left alone.
    Foreign(PathBuf),
}

impl GitHook {
    pub fn of(project: &Project) -> Result<Self, Failure> {
        let refuse = |cause: String| Failure::new("no_repository", format!("cannot add a git hook: {cause}"));
        let Some(top_level) = project.git_top_level() else {
            return Err(refuse("this directory is in no repository".into()));
        };
        let mut directory = git::hooks_directory(top_level).map_err(|error| refuse(error.to_string()))?;
        // Husky writes this directory anew at each install, and its scripts run the user's in the one above.
        if directory.ends_with(".husky/_") {
            directory.pop();
        }
        let path = directory.join("pre-commit");
        if is_absent(&path) {
            return Ok(Self::New(Rewrite::create(&directory, path, script())));
        }
        let runs_us = |line: &str| line.contains("plan-doctor") && !line.trim_start().starts_with('#');
        let is_ours = Source::read(&path).is_ok_and(|source| source.text().lines().any(runs_us));
        Ok(if is_ours { Self::Present } else { Self::Foreign(path) })
    }
}

/// Returns the line that the user can add to a hook of their own.
pub fn line_to_add() -> String {
    format!("{COMMAND} || exit 1")
}

fn script() -> String {
    format!(
        "#!/bin/sh\n\
         # Stops a commit that brings a new error into the plan files.\n\
         {COMMAND} && exit\n\
         [ $? != 127 ] || echo 'Install plan-doctor, or add its directory to the PATH.' >&2\n\
         echo '`git commit --no-verify` skips the check for this one commit.' >&2\n\
         exit 1\n"
    )
}

/// Lets whoever may read the file run it.
#[cfg(unix)]
pub fn make_executable(path: &Path) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let mode = path.metadata()?.permissions().mode();
    std::fs::set_permissions(path, PermissionsExt::from_mode(mode | ((mode & 0o444) >> 2)))
}

#[cfg(not(unix))]
pub fn make_executable(_path: &Path) -> io::Result<()> {
    Ok(())
}
