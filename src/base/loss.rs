//! Work that the merge base has and the working tree lacks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::revisions::Base;
use crate::disk::{Entry, EntryKind, Files, ReadError};
use crate::git::paths::ignored_among;
use crate::report::{Finding, Location, Rule, Severity};

pub static WORK_VANISHED: Rule = Rule {
    id: "work_vanished",
    severity: Severity::Error,
    naming_keys: &["workstream", "phase"],
    summary: "Tasks, stories, tickets, phases or the documents that describe them are gone.",
    why: "An agent has overwritten a plan file, or a merge from a stale checkout has deleted work. In `.planning/` it \
          is an error when two or more summaries of phases that have not shipped are gone or empty, or two or more \
          phases of the roadmap that no range or archive accounts for. Other removals are often meant, so they are \
          warnings: a whole target; a document that is deleted, left with a tenth of its text or replaced by its \
          blank form; every plan of a phase that is still to run; and, beyond what new items make up for, three items \
          of a list, two that are half of it, or the last open one. A new finished item makes up for a finished one, \
          and any other for three open ones. Items of a feature, sprint or board that was all finished or never begun \
          are info, which the agent hook still says. Nothing is gone that has moved, is archived or is now ignored by \
          git. It stands in place of the findings that restoring the files would mend. Only `check --base` and the \
          agent hook report this.",
    bad: "merge base:  phases/02-import/02-01-SUMMARY.md, 02-02-SUMMARY.md\nthis branch: (neither)",
    good: "merge base:  phases/02-import/02-01-SUMMARY.md, 02-02-SUMMARY.md\nthis branch: milestones/v1.0-phases/02-import/",
};

pub static PROGRESS_REGRESSED: Rule = Rule {
    id: "progress_regressed",
    severity: Severity::Warning,
    naming_keys: &["workstream", "phase"],
    summary: "Work that was finished where the branch began is open again, and nothing says why.",
    why: "A stale or newly generated copy of the plan files has usually overwritten newer ones, and the next agent will \
          do the work again. One phase is enough, if it is unfinished again or lost a summary, unless it was reopened \
          for the gaps in its verification or for a new plan. Of tasks, stories and tickets it takes two without a \
          note or comment, or one if nothing finished is left; three with nothing finished left are reported whatever \
          is said. Archiving, renumbering and a new milestone that restarts its numbers are not regressions. Only \
          `check --base` and the agent hook report this.",
    bad: "merge base:  - [x] Phase 2: Import\nthis branch: - [ ] Phase 2: Import",
    good: "merge base:  - [x] Phase 2: Import\nthis branch: - [x] Phase 2: Import",
};

/// Work that has vanished since the merge base, and what would bring it back.
pub struct Loss {
    /// This is a finding of [`WORK_VANISHED`].
    pub finding: Finding,
    /// The files and directories to take from the merge base.
    pub paths: Vec<PathBuf>,
}

impl Base<'_> {
    /// Whether a file of the merge base is gone. One that a sparse checkout leaves out is not, nor is one that stayed
    /// behind when its target moved.
    pub fn is_gone(&self, file: &Path) -> bool {
        self.current.lacks(file)
            && self.current.lacks(&self.merge_base.path_before_moves(file))
            && !self.history.is_left_out_of_checkout(file)
    }

    /// A file of which only white space is left has lost as much as one that was deleted.
    pub fn is_gone_or_blanked(&self, file: &Path) -> bool {
        self.is_gone(file) || (is_blank(self.current, file) && !is_blank(&self.merge_base, file))
    }

    /// Builds a loss whose advice is the command that restores `paths`, which must not be empty.
    pub fn loss(&self, location: Location, message: String, paths: Vec<PathBuf>) -> Loss {
        let advice = match self.snapshot() {
            Some(snapshot) => self.advice_to_agent(snapshot, &paths),
            None => self.advice_with_git(&paths).into(),
        };
        let finding = Finding::new(&WORK_VANISHED, location, message, advice);
        Loss { finding, paths }
    }

    /// Builds a loss of a kind that is more often meant than not, and so is only a warning.
    pub fn likely_meant_loss(&self, location: Location, message: String, paths: Vec<PathBuf>) -> Loss {
        let advice = self.advice_unless_meant(&paths);
        let finding = Finding::new(&WORK_VANISHED, location, message, advice).severity(Severity::Warning);
        Loss { finding, paths }
    }

    /// Returns those of the files that are gone because their owner has stopped committing them. What an agent's
    /// session deletes is gone from the disk, whether or not git ignores it.
    pub fn newly_ignored<'p>(&self, files: impl Iterator<Item = &'p Path>) -> HashSet<PathBuf> {
        let absent = files.filter(|file| self.current.lacks(file));
        let names: Vec<String> = absent.map(|file| self.project.relative(file)).collect();
        if names.is_empty() || self.snapshot().is_some() {
            return HashSet::new();
        }
        let ignored = ignored_among(self.project.root(), names.iter()).unwrap_or_default();
        ignored.iter().map(|name| self.project.root().join(name)).collect()
    }

    /// Returns the fewest paths that name the `lost` files below `directory`, and nothing that is there now.
    pub fn paths_of(&self, lost: &HashSet<PathBuf>, directory: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        let mut is_all_lost = true;
        for Entry { path, kind } in self.merge_base.list(directory).unwrap_or_default() {
            if kind == EntryKind::Directory {
                paths.extend(self.paths_of(lost, &path));
            } else if lost.contains(&path) {
                paths.push(path.clone());
            }
            is_all_lost &= paths.last() == Some(&path);
        }
        if is_all_lost && self.current.lacks(directory) {
            vec![directory.to_owned()]
        } else {
            paths
        }
    }

    /// Returns the disk as it would be once the losses were restored.
    pub fn restored<'r>(&'r self, losses: &'r [Loss]) -> impl Files + 'r {
        let mut paths = HashSet::new();
        let mut ancestors = HashSet::new();
        for path in losses.iter().flat_map(|loss| &loss.paths) {
            paths.insert(path.as_path());
            ancestors.extend(path.ancestors());
        }
        RestoredDisk {
            current: self.current,
            merge_base: &self.merge_base,
            paths,
            ancestors,
        }
    }
}

pub(super) fn is_blank(files: &dyn Files, file: &Path) -> bool {
    files.source(file).is_ok_and(|source| source.is_blank())
}

/// The disk, with some paths read from the merge base.
struct RestoredDisk<'a> {
    current: &'a dyn Files,
    merge_base: &'a dyn Files,
    paths: HashSet<&'a Path>,
    /// The paths, and the directories that lead to them.
    ancestors: HashSet<&'a Path>,
}

impl RestoredDisk<'_> {
    /// Returns the merge base for a restored path, and the disk for any other.
    fn files_for(&self, path: &Path) -> &dyn Files {
        if path.ancestors().any(|above| self.paths.contains(above)) {
            self.merge_base
        } else {
            self.current
        }
    }
}

impl Files for RestoredDisk<'_> {
    fn list(&self, directory: &Path) -> Result<Vec<Entry>, ReadError> {
        let listed = self.files_for(directory).list(directory);
        if !self.ancestors.contains(directory) {
            return listed;
        }
        let mut entries = listed.unwrap_or_default();
        for entry in self.merge_base.list(directory)? {
            if self.ancestors.contains(entry.path.as_path()) {
                entries.push(entry);
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Ok(entries)
    }

    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.files_for(path).bytes(path)
    }

    fn is_dir(&self, path: &Path) -> bool {
        if self.ancestors.contains(path) {
            self.merge_base.is_dir(path)
        } else {
            self.files_for(path).is_dir(path)
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        self.files_for(path).is_file(path)
    }
}
