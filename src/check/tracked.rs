//! `--tracked-only`. No commit holds plans that git does not track, so `--base` would find their faults new for ever.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::pipeline::Outcome;
use crate::base::WORK_VANISHED;
use crate::disk::{Project, is_absent};
use crate::git;
use crate::report::{Failure, Finding, Severity};

pub fn leave_out_untracked(outcome: &mut Outcome, project: &Project) -> Result<(), Failure> {
    let no_repository = || Failure::new("no_repository", "--tracked-only needs a git repository, and this is in none");
    let top_level = project.git_top_level().ok_or_else(no_repository)?;
    if outcome.sections.iter().all(|section| section.findings.is_empty()) {
        return Ok(());
    }
    let files = git::tracked_files(top_level).context("cannot list the files that git tracks")?;
    let index = Index::of(top_level, &files);
    let mut left_out = Vec::new();
    for section in &mut outcome.sections {
        let target = section.target.as_ref().map_or(top_level, |target| &target.path);
        left_out.extend(section.findings.extract_if(.., |finding| !index.is_concerned_by(finding, target)));
    }
    if left_out.iter().any(|finding| finding.severity > Severity::Info) {
        let notice = "left out the faults in files that git does not track; `plan-doctor check` shows them";
        outcome.notices.push(notice.to_owned());
    }
    Ok(())
}

struct Index<'a> {
    top_level: &'a Path,
    files: HashSet<&'a Path>,
    directories: HashSet<&'a Path>,
}

impl<'a> Index<'a> {
    fn of(top_level: &'a Path, files: &'a [PathBuf]) -> Self {
        let directories = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        Self { top_level, files: files.iter().map(PathBuf::as_path).collect(), directories }
    }

    /// A file that is missing concerns git if its target does. Lost work always does, since a commit had it.
    fn is_concerned_by(&self, finding: &Finding, target: &Path) -> bool {
        let path = &finding.location.path;
        finding.rule == &WORK_VANISHED || self.has(path) || (is_absent(path) && self.has(target))
    }

    /// A submodule or a link is one entry, which stands for all that lies below it.
    fn has(&self, path: &Path) -> bool {
        let Ok(path) = path.strip_prefix(self.top_level) else { return false };
        self.directories.contains(path) || path.ancestors().any(|above| self.files.contains(above))
    }
}
