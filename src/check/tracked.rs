//! `--tracked-only`: where the files on disk, which are checked, differ from those that a commit will have.
//!
//! No commit holds plans that git does not track, so `--base` would find their faults new for ever.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::WORK_VANISHED;
use crate::disk::reader::is_text;
use crate::disk::{Project, is_absent};
use crate::git;
use crate::process::shell;
use crate::report::{Finding, Location};

pub struct Index<'a> {
    top_level: &'a Path,
    files: HashSet<&'a Path>,
    directories: HashSet<&'a Path>,
}

impl<'a> Index<'a> {
    pub fn of(top_level: &'a Path, files: &'a [PathBuf]) -> Self {
        let directories = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        Self { top_level, files: files.iter().map(PathBuf::as_path).collect(), directories }
    }

    /// A file that is missing concerns git if its target does. Lost work always does, since a commit had it.
    pub fn is_concerned_by(&self, finding: &Finding, target: &Path) -> bool {
        let path = &finding.location.path;
        finding.rule == &WORK_VANISHED || self.has(path) || (is_absent(path) && self.has(target))
    }

    /// A submodule or a link is one entry, which stands for all that lies below it.
    fn has(&self, path: &Path) -> bool {
        let Ok(path) = path.strip_prefix(self.top_level) else { return false };
        self.directories.contains(path) || path.ancestors().any(|above| self.files.contains(above))
    }
}

/// Files that were restored after `git rm`, and not staged again, pass every check and are lost all the same.
/// `deleted` is relative to the project's root.
pub fn deleted_in_index(deleted: &[PathBuf], target: &Path, project: &Project) -> Option<Finding> {
    let is_on_disk = |file: &PathBuf| file.starts_with(target) && is_text(&file.to_string_lossy()) && file.is_file();
    let files: Vec<PathBuf> = deleted.iter().map(|file| project.root().join(file)).filter(is_on_disk).collect();
    // An owner who stops committing the plans has git ignore them.
    if files.len() < 2 || git::would_ignore(project.root(), &files[0]) {
        return None;
    }
    let common = files[0].ancestors().find(|folder| files.iter().all(|file| file.starts_with(folder)))?;
    let (count, folder) = (files.len(), project.relative(common));
    let message = format!("{count} files in {folder} are on disk, but the next commit would delete them");
    let command = format!("git add -- {}", shell::quote(&project.typed(common)));
    let advice = format!("run `{command}`; or, to keep them out of git, list them in .gitignore");
    Some(Finding::new(&WORK_VANISHED, Location::path(common), message, advice))
}
