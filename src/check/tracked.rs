//! `--tracked-only`. No commit holds plans that git does not track, so `--base` would find their faults new for ever.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::base::WORK_VANISHED;
use crate::disk::is_absent;
use crate::report::Finding;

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
