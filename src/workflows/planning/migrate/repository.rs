//! This module asks git whether a repair may be made now, and commits it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::migration::Migration;
use super::step::StepKind;
use crate::disk::{Project, relative_to};
use crate::git;
use crate::repair::journal::{Changes, Journal};
use crate::report::Failure;
use crate::text::markdown::conflict_line;
use crate::workflows::planning::Planning;

/// The checkout that tracks a `.planning/`.
pub struct Repository<'a> {
    planning: &'a Planning,
    top_level: PathBuf,
}

impl<'a> Repository<'a> {
    /// Returns `None` outside a repository, and when git ignores the whole directory.
    pub fn find(planning: &'a Planning) -> Option<Self> {
        let home = &planning.root.path;
        let project = Project::containing(dunce::canonicalize(home).ok()?);
        let top_level = project.git_top_level()?.to_owned();
        (!git::is_ignored(home)).then_some(Self { planning, top_level })
    }

    pub fn require_safe(&self, changes: &Changes) -> Result<(), Failure> {
        let Some(hazard) = git::hazard(&self.top_level, self.home(), &paths(changes)) else {
            return Ok(());
        };
        let message = format!("cannot repair .planning/ now: {hazard}");
        Err(Failure::new("unsafe_input", message))
    }

    /// Tells whether a repair is to be committed. A reason that the user did not choose goes into the migration.
    pub fn takes_commits(&self, migration: &mut Migration) -> bool {
        let reason = if self.is_config_in_doubt() {
            "config.json cannot be read, and may set `commit_docs` to false"
        } else if self.are_commits_turned_off() {
            return false;
        } else if git::is_within_a_commit() {
            "git is making another commit (GIT_INDEX_FILE is set)"
        } else {
            return true;
        };
        let note = format!("the repair, because {reason}; commit it by hand if it belongs in git");
        if !migration.not_committed.contains(&note) {
            migration.not_committed.push(note);
        }
        false
    }

    /// Returns the new names of the ignored files that `changes` will move. An ignore rule may name the old.
    pub fn ignored_after(&self, changes: &Changes) -> Vec<String> {
        let destination = changes.destinations();
        let mut moved = Vec::new();
        for file in git::ignored_files(self.home()).unwrap_or_default() {
            let new_name = destination(&file);
            if new_name != file {
                moved.push(relative_to(self.home(), &new_name));
            }
        }
        moved
    }

    /// Commits a repair that has been applied, and records what is left out.
    pub fn commit(&self, journal: &Journal<StepKind>, may_commit: bool, migration: &mut Migration) {
        let exposed = self.no_longer_ignored(journal);
        for file in &exposed {
            let name = relative_to(self.home(), file);
            let note = format!("{name}, which git ignored under its old name; update the ignore rule");
            migration.not_committed.push(note);
        }
        let Some(message) = &journal.commit else { return };
        if !may_commit || !self.takes_commits(migration) {
            return;
        }
        let changes = &journal.changes;
        let withheld = exposed.into_iter().collect();
        let paths = paths(changes);
        let committed = match git::unsaved_work(self.home(), changes, &paths, &withheld) {
            Ok(Some(file)) => {
                let name = relative_to(self.home(), &file);
                migration.not_committed.push(format!(
                    "the repair, because {name} has changes that were not committed before it; review and commit it by hand"
                ));
                return;
            }
            Ok(None) => git::commit(self.home(), message, &paths, &withheld, changes.destinations()),
            Err(error) => Err(error),
        };
        match committed {
            Ok(true) => migration.commits.push(message.clone()),
            Ok(false) => {}
            Err(error) => {
                let said = error.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
                let message =
                    format!("the repair is made, but git did not commit it; commit it by hand. Git said: {said}");
                migration.errors.push(Failure::new("commit_failed", message));
            }
        }
    }

    fn no_longer_ignored(&self, journal: &Journal<StepKind>) -> Vec<PathBuf> {
        let ignored: HashSet<&String> = journal.ignored.iter().collect();
        let mut files = git::untracked_files(self.home()).unwrap_or_default();
        files.retain(|file| ignored.contains(&relative_to(self.home(), file)));
        files
    }

    fn is_config_in_doubt(&self) -> bool {
        let tree = &self.planning.root;
        match &self.planning.config {
            Some(config) => config.parsed.is_err() || conflict_line(&config.source).is_some(),
            None => tree.listing.find("config.json", tree.profile.mode.case()).is_some(),
        }
    }

    fn are_commits_turned_off(&self) -> bool {
        let Some(config) = &self.planning.config else {
            return false;
        };
        let is_off = |key: &str| config.get(key).is_some_and(|value| value == false || value == "false");
        is_off("commit_docs") || is_off("planning.commit_docs")
    }

    fn home(&self) -> &Path {
        &self.planning.root.path
    }
}

fn paths(changes: &Changes) -> HashSet<&Path> {
    changes.paths().map(Path::new).collect()
}
