//! `--tracked-only`: where the files on disk, which are checked, differ from those that a commit will have.
//!
//! No commit holds plans that git does not track, so `--base` would find their faults new for ever.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::WORK_VANISHED;
use crate::disk::reader::has_plan_extension;
use crate::disk::{Project, is_absent};
use crate::git::GitError;
use crate::git::paths::ignored_among;
use crate::process::shell;
use crate::report::{Finding, Location};

/// One file that is deleted is never lost work, here or on disk.
const FEWEST_DELETED: usize = 2;

/// The files in git's index, and the directories that hold them.
pub struct TrackedFiles<'a> {
    top_level: &'a Path,
    files: HashSet<&'a Path>,
    directories: HashSet<&'a Path>,
}

impl<'a> TrackedFiles<'a> {
    pub fn new(top_level: &'a Path, files: &'a [PathBuf]) -> Self {
        let directories = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        Self {
            top_level,
            files: files.iter().map(PathBuf::as_path).collect(),
            directories,
        }
    }

    /// A file that is missing concerns git if its target does. Lost work always does, since a commit had it.
    pub fn is_concerned_by(&self, finding: &Finding, target: &Path) -> bool {
        let path = &finding.location.path;
        finding.rule == &WORK_VANISHED || self.has(path) || (is_absent(path) && self.has(target))
    }

    /// A submodule or a link is one entry, which stands for all that lies below it.
    fn has(&self, path: &Path) -> bool {
        let Ok(path) = path.strip_prefix(self.top_level) else {
            return false;
        };
        self.directories.contains(path) || path.ancestors().any(|above| self.files.contains(above))
    }
}

/// Files that were restored after `git rm`, and not staged again, pass every check and are lost all the same.
/// `deleted` is relative to the project's root.
pub fn deleted_in_index(deleted: &[PathBuf], target: &Path, project: &Project) -> Result<Option<Finding>, GitError> {
    let mut files: Vec<PathBuf> = deleted.iter().map(|file| project.root().join(file)).collect();
    files.retain(|file| file.starts_with(target) && has_plan_extension(&file.to_string_lossy()) && file.is_file());
    if files.len() >= FEWEST_DELETED {
        // An owner who stops committing the plans has git ignore them.
        let names: Vec<String> = files.iter().map(|file| project.relative(file)).collect();
        let ignored = ignored_among(project.root(), names.iter())?;
        files.retain(|file| !ignored.contains(&project.relative(file)));
    }
    if files.len() < FEWEST_DELETED {
        return Ok(None);
    }
    let holds_all = |folder: &&Path| files.iter().all(|file| file.starts_with(folder));
    let common = files[0].ancestors().find(holds_all).unwrap_or(target);
    let count = files.len();
    let folder = project.relative(common);
    let message = format!("{count} files in {folder} are on disk, but the next commit would delete them");
    let command = format!("git add -- {}", shell::quote(&project.typed(common)));
    let advice = format!("stage them again, as `{command}` does; or, to keep them out of git, list them in .gitignore");
    let finding = Finding::new(&WORK_VANISHED, Location::path(common), message, advice);
    Ok(Some(finding))
}
