//! What git has to do with a repair: whether it may be made now, and what of it is committed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::migration::Migration;
use super::refusal::within;
use super::step::StepKind;
use crate::disk::Project;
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
    /// `None` outside a repository, and when git ignores the whole directory.
    pub fn of(planning: &'a Planning) -> Option<Self> {
        let home = &planning.root.path;
        let top_level = Project::containing(dunce::canonicalize(home).ok()?)
            .git_top_level()?
            .to_owned();
        (!git::is_ignored(home)).then_some(Self { planning, top_level })
    }

    pub fn require_safe(&self, changes: &Changes) -> Result<(), Failure> {
        match git::hazard(&self.top_level, self.home(), &paths(changes)) {
            Some(hazard) => Err(Failure::new(
                "unsafe_input",
                format!("cannot repair .planning/ now: {hazard}"),
            )),
            None => Ok(()),
        }
    }

    /// Whether a repair is to be committed. A reason that the user did not choose goes into the migration.
    pub fn takes_commits(&self, migration: &mut Migration) -> bool {
        let reason = if self.is_config_in_doubt() {
            "config.json cannot be read, and may set `commit_docs` to false"
        } else if self.is_turned_off() {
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

    /// The files that git ignores now and `changes` will move, by their new names. An ignore rule may name the old.
    pub fn ignored_after(&self, changes: &Changes) -> Vec<String> {
        let destination = changes.destinations();
        let mut moved = Vec::new();
        for file in git::ignored_files(self.home()).unwrap_or_default() {
            let new_name = destination(&file);
            if new_name != file {
                moved.push(within(self.home(), &new_name));
            }
        }
        moved
    }

    /// Ends a repair that has been applied.
    pub fn commit(&self, journal: &Journal<StepKind>, may_commit: bool, migration: &mut Migration) {
        let exposed = self.no_longer_ignored(journal);
        for file in &exposed {
            let name = within(self.home(), file);
            migration.not_committed.push(format!(
                "{name}, which git ignored under its old name; update the ignore rule"
            ));
        }
        let Some(message) = journal
            .commit
            .as_ref()
            .filter(|_| may_commit && self.takes_commits(migration))
        else {
            return;
        };
        let (changes, withheld) = (&journal.changes, exposed.into_iter().collect());
        let paths = paths(changes);
        let committed = match git::unsaved_work(self.home(), changes, &paths, &withheld) {
            Ok(Some(file)) => {
                migration.not_committed.push(format!(
                    "the repair, because {} has changes that were not committed before it; review and commit it by hand",
                    within(self.home(), &file)
                ));
                return;
            }
            Ok(None) => git::commit(self.home(), message, &paths, &withheld, changes.destinations()),
            Err(error) => Err(error),
        };
        match committed {
            Ok(committed) => migration.commits.extend(committed.then(|| message.clone())),
            Err(error) => {
                let said: Vec<_> = error.to_string().split_whitespace().map(str::to_owned).collect();
                let message = format!(
                    "the repair is made, but git did not commit it; commit it by hand. Git said: {}",
                    said.join(" ")
                );
                migration.errors.push(Failure::new("commit_failed", message));
            }
        }
    }

    fn no_longer_ignored(&self, journal: &Journal<StepKind>) -> Vec<PathBuf> {
        let ignored: HashSet<&String> = journal.ignored.iter().collect();
        let mut files = git::untracked_files(self.home()).unwrap_or_default();
        files.retain(|file| ignored.contains(&within(self.home(), file)));
        files
    }

    fn is_config_in_doubt(&self) -> bool {
        let tree = &self.planning.root;
        match &self.planning.config {
            Some(config) => config.parsed.is_err() || conflict_line(&config.source).is_some(),
            None => tree.listing.find("config.json", tree.profile.mode.case()).is_some(),
        }
    }

    fn is_turned_off(&self) -> bool {
        let setting = |key: &&str| self.planning.config.as_ref()?.get(key);
        let is_off = |value: &Value| value == false || value == "false";
        ["commit_docs", "planning.commit_docs"]
            .iter()
            .filter_map(setting)
            .any(is_off)
    }

    fn home(&self) -> &Path {
        &self.planning.root.path
    }
}

fn paths(changes: &Changes) -> HashSet<&Path> {
    changes.paths().map(Path::new).collect()
}
