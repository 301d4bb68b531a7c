//! Words the commands that bring back lost files: git's for a commit, and our own for a snapshot.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::loss::is_blank;
use super::revisions::Base;
use crate::disk::{Disk, Files, relative_to, typed_in};
use crate::git::SnapshotBase;
use crate::process::shell;
use crate::report::{Advice, OwnCommand};

impl Base<'_> {
    /// Advises restoring `paths`, which must not be empty, after a change that may well have been meant.
    pub fn advice_unless_meant(&self, paths: &[PathBuf]) -> Advice {
        match self.snapshot() {
            Some(snapshot) => self.advice_to_agent(snapshot, paths),
            None => format!("unless this was meant, {}", self.advice_with_git(paths)).into(),
        }
    }

    pub(super) fn advice_with_git(&self, paths: &[PathBuf]) -> String {
        if self.is_staged && self.differs_on_disk(paths) {
            // The files on disk may be whole, or newer, so they stay as they are.
            let command = self.git_command("restore --staged", paths);
            return format!("run `{command}`, which leaves the files on disk alone, as they differ from those staged");
        }
        let command = self.git_command("restore", paths);
        let has_text = |path: &PathBuf| self.current.is_file(path) && !is_blank(self.current, path);
        if paths.iter().any(has_text) {
            return format!("keep what is new in the file, run `{command}`, and add that again");
        }
        // After `git rm` the deletion stays staged, and the next commit would still lose the files.
        format!("run `{command}` and stage the files")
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
        let mut arguments = Vec::new();
        let mut afterwards = String::new();
        for &path in &unstashed {
            let mut old_path = path.clone();
            if let Some((new_place, old_place)) = self.merge_base.move_of(path) {
                old_path = old_place.join(path.strip_prefix(new_place).unwrap_or(path));
                afterwards = format!(", and move the files to {}", self.project.relative(new_place));
            }
            arguments.push(shell::quote(&self.project.typed(&old_path)).into_owned());
        }
        if unstashed.iter().any(|path| path.is_file() && !is_blank(&Disk, path)) {
            afterwards += ", then add again what was new in the file; the command prints the text that it replaces";
        }
        let mut advice = Advice::from(opening);
        advice.mention("run ", OwnCommand::Restore, &afterwards);
        if let Some(mention) = &mut advice.mention {
            mention.call.snapshot = Some(snapshot.id.clone());
            mention.call.path = Some(arguments.join(" "));
        }
        advice
    }

    /// Only the index of the project's own checkout can be restored by itself, and only under the same paths.
    fn differs_on_disk(&self, paths: &[PathBuf]) -> bool {
        let (checkout, _) = self.merge_base.origin_of(&paths[0]);
        if checkout != self.project.root() || self.merge_base.move_of(&paths[0]).is_some() {
            return false;
        }
        // Git does not touch a file that it does not track.
        let is_tracked = |file: &PathBuf| self.merge_base.is_file(file) || self.current.is_file(file);
        let mut files = paths.iter().flat_map(|path| Disk.below(path)).filter(is_tracked);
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

    /// `action` is `restore`, with any flag of its own.
    fn git_command(&self, action: &str, paths: &[PathBuf]) -> String {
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
        command += &format!(" {action} --source={} --", shell::quote(&source));
        for path in paths {
            command += &format!(" {}", shell::quote(&typed_in(directory, path)));
        }
        command
    }
}
