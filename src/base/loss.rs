//! Work that the merge base has and the working tree lacks.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Base;
use crate::disk::{Disk, Entry, EntryKind, Files, ReadError, relative_to, typed_in};
use crate::git::SnapshotBase;
use crate::git::paths::ignored_among;
use crate::process::shell;
use crate::report::{Advice, Finding, Location, OwnCommand, Rule, Severity};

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
        if let Some(snapshot) = self.snapshot() {
            let finding = Finding::new(
                &WORK_VANISHED,
                location,
                message,
                self.advice_to_agent(snapshot, &paths),
            );
            return Loss { finding, paths };
        }
        let command = self.restore_command(&paths);
        let advice = if self.is_staged && self.differs_on_disk(&paths) {
            // The files on disk may be whole, or newer, so they stay as they are.
            let command = command.replacen(" restore ", " restore --staged ", 1);
            format!("the files on disk differ from those that are staged; run `{command}`, which mends only the commit")
        } else if paths
            .iter()
            .any(|path| self.current.is_file(path) && !is_blank(self.current, path))
        {
            format!("keep what is new in the file, run `{command}`, and add that again")
        } else {
            // After `git rm` the deletion stays staged, and the next commit would still lose the files.
            format!("run `{command}` and stage the files")
        };
        Loss {
            finding: Finding::new(&WORK_VANISHED, location, message, advice),
            paths,
        }
    }

    /// The user's own edits look like the agent's, so the advice leaves room for a removal that was meant.
    pub fn advice_to_agent(&self, snapshot: &SnapshotBase, paths: &[PathBuf]) -> Advice {
        // Files that were restored would make the stash fail to apply.
        let stashed: HashSet<&PathBuf> = snapshot.stashed.iter().collect();
        let mut opening = "unless this was meant, ";
        let mut unstashed = Vec::new();
        for path in paths {
            let files = self.merge_base.below(path);
            let in_stash = files.iter().filter(|file| stashed.contains(file)).count();
            if in_stash > 0 {
                opening = "unless this was meant, run `git stash pop`, since part of the work is in the stash, then ";
            }
            if in_stash == 0 || in_stash < files.len() {
                unstashed.push(path);
            }
        }
        if unstashed.is_empty() {
            return "unless this was meant, run `git stash pop`, since the work is in the stash".into();
        }
        let mut arguments = format!("--from {}", snapshot.id);
        let mut afterwards = String::new();
        for &path in &unstashed {
            let mut old_path = path.clone();
            if let Some((new_place, old_place)) = self.merge_base.move_of(path) {
                old_path = old_place.join(path.strip_prefix(new_place).unwrap_or(path));
                afterwards = format!(", and move the files to {}", self.project.relative(new_place));
            }
            arguments += &format!(" {}", shell::quote(&self.project.typed(&old_path)));
        }
        if unstashed.iter().any(|path| path.is_file() && !is_blank(&Disk, path)) {
            afterwards += ", then add again what was new in the file; the command prints the text that it replaces";
        }
        let mut advice = Advice::from(opening);
        advice.mention("run ", OwnCommand::Restore, &afterwards);
        if let Some(mention) = &mut advice.mention {
            mention.call.path = Some(arguments);
        }
        advice
    }

    /// Builds a loss of a kind that is more often meant than not, and so is only a warning.
    pub fn likely_meant_loss(&self, location: Location, message: String, paths: Vec<PathBuf>) -> Loss {
        let mut loss = self.loss(location, message, paths);
        loss.finding.severity = Severity::Warning;
        // The advice to an agent begins so anyway.
        if self.snapshot().is_none() {
            loss.finding.advice.text.insert_str(0, "unless this was meant, ");
        }
        loss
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

    /// Only the index of the project's own checkout can be restored by itself, and only under the same paths.
    fn differs_on_disk(&self, paths: &[PathBuf]) -> bool {
        let (checkout, _) = self.merge_base.origin_of(&paths[0]);
        if checkout != self.project.root() || self.merge_base.move_of(&paths[0]).is_some() {
            return false;
        }
        let mut files = paths.iter().flat_map(|path| Disk.below(path));
        files.any(|file| Disk.fingerprint(&file) != self.current.fingerprint(&file))
    }

    /// Returns the command that prints a file of the merge base, unless that is the agent hook's snapshot.
    pub fn show_command(&self, file: &Path) -> Option<String> {
        if self.snapshot().is_some() {
            return None;
        }
        let (checkout, commit) = self.merge_base.origin_of(file);
        let old_path = relative_to(&checkout, &self.merge_base.path_before_moves(file));
        let mut command = "git".to_owned();
        if checkout != self.project.root() {
            command += &format!(" -C {}", shell::quote(&self.project.typed(&checkout)));
        }
        let object = format!("{}:{old_path}", commit.as_str());
        Some(format!("{command} show {}", shell::quote(&object)))
    }

    fn restore_command(&self, paths: &[PathBuf]) -> String {
        let (checkout, commit) = self.merge_base.origin_of(&paths[0]);
        let mut source = commit.as_str().to_owned();
        let mut command = "git".to_owned();
        let mut directory = self.project.working_directory();
        if let Some((new_path, old_path)) = self.merge_base.move_of(&paths[0]) {
            // Git restores a file under its old path, unless both ends are rooted at the directory that moved.
            command += &format!(" -C {} --work-tree=.", shell::quote(&self.project.typed(new_path)));
            source += &format!(":{}", relative_to(&checkout, old_path));
            directory = new_path;
        } else if checkout != self.project.root() {
            command += &format!(" -C {}", shell::quote(&self.project.typed(&checkout)));
            directory = &checkout;
        }
        command += &format!(" restore --source={} --", shell::quote(&source));
        for path in paths {
            command += &format!(" {}", shell::quote(&typed_in(directory, path)));
        }
        command
    }

    /// The fewest paths that name the `lost` files below `directory`, and nothing that is there now.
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

    /// The disk as it would be once the losses were restored.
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

fn is_blank(files: &dyn Files, file: &Path) -> bool {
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
