//! This module makes a repair: it writes its journal, applies it, commits, and deletes the journal.

use std::path::Path;

use super::migration::{Migration, StepStatus};
use super::repository::Repository;
use super::step::{MigrationStep, StepKind};
use crate::disk::Project;
use crate::repair::journal::{Changes, InvalidJournal, Journal, JournalDriver, JournalError, Perform};
use crate::report::{Failure, Finding, Location};
use crate::workflows::planning::Planning;
use crate::workflows::planning::model::JOURNAL_NAME;

/// Writes the steps of a migration, and records in a [`Migration`] what came of each.
pub struct StepWriter<'a> {
    pub planning: &'a Planning,
    pub project: &'a Project,
    /// This is false with `--no-commit`.
    pub may_commit: bool,
    pub perform: Perform<'a>,
}

impl StepWriter<'_> {
    /// Finishes the repair of an interrupted run, if there is one. Returns false if the run cannot go on.
    pub fn resume(&self, migration: &mut Migration) -> bool {
        let journal = match Journal::<StepKind>::read(self.home(), JOURNAL_NAME) {
            Ok(Some(journal)) => journal,
            Ok(None) => return true,
            Err(invalid) => {
                let failure = invalid_journal(&invalid);
                migration.roadmap = StepStatus::Failed(failure.clone());
                migration.set_status(StepKind::Phases, StepStatus::Failed(failure));
                return false;
            }
        };
        if let Err(failure) = self.require_safe(&journal.changes) {
            migration.set_status(journal.repair, StepStatus::Failed(failure));
            return false;
        }
        migration.resumed = true;
        self.finish(journal, migration)
    }

    /// Refuses while git is in a state in which the changes could lose work.
    pub fn require_safe(&self, changes: &Changes) -> Result<(), Failure> {
        self.repository()
            .map_or(Ok(()), |repository| repository.require_safe(changes))
    }

    /// Makes the steps in their order, and stops at the first that fails.
    pub fn make_all(&self, steps: Vec<MigrationStep>, migration: &mut Migration) {
        for step in steps {
            let kind = step.kind;
            let journal = match self.save_journal(step, migration) {
                Ok(journal) => journal,
                Err(failure) => return migration.set_status(kind, StepStatus::Failed(failure)),
            };
            if !self.finish(journal, migration) {
                return;
            }
        }
    }

    fn save_journal(&self, step: MigrationStep, migration: &mut Migration) -> Result<Journal<StepKind>, Failure> {
        step.rewrites
            .verify()
            .map_err(|error| Failure::of_repair(&error, self.project))?;
        migration
            .warnings
            .extend(self.at_new_paths(step.warnings, &step.changes));
        let mut commit_message = None;
        let mut ignored = Vec::new();
        if let Some(repository) = self.repository() {
            if self.may_commit && repository.takes_commits(migration) {
                commit_message = Some(step.kind.commit_message().to_owned());
            }
            ignored = repository.ignored_after(&step.changes);
        }
        let journal = Journal::new(step.kind, commit_message, ignored, step.changes);
        self.driver()
            .save(&journal)
            .map_err(|error| journal_failure(&error, "nothing of this repair was written"))?;
        Ok(journal)
    }

    /// Points the warnings at where their files will be once the changes are made.
    fn at_new_paths(&self, mut warnings: Vec<Finding>, changes: &Changes) -> Vec<Finding> {
        let destination = changes.destinations();
        for Finding { location, .. } in &mut warnings {
            let old_path = location.path.strip_prefix(self.home()).unwrap_or(&location.path);
            *location = Location::path(self.home().join(destination(old_path)));
        }
        warnings
    }

    /// Applies and commits a journal that is on disk. Returns false if the run cannot go on.
    fn finish(&self, mut journal: Journal<StepKind>, migration: &mut Migration) -> bool {
        let mut driver = self.driver();
        let mut outcome = driver.apply(&mut journal);
        if outcome.is_ok() {
            if let Some(repository) = self.repository() {
                repository.commit(&journal, self.may_commit, migration);
            }
            outcome = driver.close();
        }
        migration.changed |= driver.has_changed_files || outcome.is_ok();
        if journal.repair == StepKind::Phases && matches!(outcome, Ok(()) | Err(JournalError::EditedSince(_))) {
            migration.made.absorb(journal.changes);
        }
        let advice = "put that right and run the command again, which finishes the repair";
        match &outcome {
            Ok(()) => migration.set_status(journal.repair, StepStatus::Migrated),
            Err(error) => migration.set_status(journal.repair, StepStatus::Failed(journal_failure(error, advice))),
        }
        outcome.is_ok()
    }

    fn driver(&self) -> JournalDriver<'_> {
        JournalDriver::new(self.home(), JOURNAL_NAME, self.perform)
    }

    fn repository(&self) -> Option<Repository<'_>> {
        Repository::find(self.planning)
    }

    fn home(&self) -> &Path {
        &self.planning.root.path
    }
}

fn invalid_journal(invalid: &InvalidJournal) -> Failure {
    let advice = "if no migration of yours was interrupted, delete it";
    let message = format!("cannot apply .planning/{JOURNAL_NAME}: {invalid}; {advice}");
    Failure::new("journal_invalid", message)
}

fn journal_failure(error: &JournalError, advice_for_io_error: &str) -> Failure {
    let journal = format!(".planning/{JOURNAL_NAME}");
    let advice = match error {
        JournalError::Invalid(invalid) => return invalid_journal(invalid),
        JournalError::Io { .. } => return Failure::new("io_error", format!("{error}; {advice_for_io_error}")),
        JournalError::EditedSince(_) => {
            format!("the rest is done. Merge in the `after` text from {journal} by hand, then delete that file")
        }
        _ => format!("put that right and run the command again; {journal} lists what is left"),
    };
    Failure::new("journal_conflict", format!("{error}; {advice}"))
}
