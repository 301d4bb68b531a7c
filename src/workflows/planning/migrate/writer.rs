//! Makes a repair: writes its journal, applies it, commits, and deletes the journal.

use std::io;
use std::path::Path;

use super::migration::{Migration, Status};
use super::repository::Repository;
use super::step::{Kind, Step};
use crate::disk::Project;
use crate::repair::journal::{Application, ApplyError, Changes, Invalid, Journal, Operation};
use crate::report::{Failure, Finding, Location};
use crate::workflows::planning::Planning;
use crate::workflows::planning::model::load::JOURNAL_NAME;

pub struct Writer<'a> {
    pub planning: &'a Planning,
    pub project: &'a Project,
    /// False with `--no-commit`.
    pub may_commit: bool,
    pub perform: &'a dyn Fn(Operation) -> io::Result<()>,
}

impl Writer<'_> {
    /// Finishes the repair of an interrupted run, if there is one. False if the run cannot go on.
    pub fn resume(&self, migration: &mut Migration) -> bool {
        match Journal::<Kind>::read(self.home(), JOURNAL_NAME) {
            Ok(None) => true,
            Ok(Some(journal)) => {
                if let Err(failure) = self.require_safe(&journal.changes) {
                    migration.settle(journal.repair, Status::Failed(failure));
                    return false;
                }
                migration.resumed = true;
                self.carry_out(journal, migration)
            }
            Err(invalid) => {
                let failure = invalid_journal(&invalid);
                migration.roadmap = Status::Failed(failure.clone());
                migration.settle(Kind::Phases, Status::Failed(failure));
                false
            }
        }
    }

    /// Refuses while git is in a state in which the changes could lose work.
    pub fn require_safe(&self, changes: &Changes) -> Result<(), Failure> {
        self.repository()
            .map_or(Ok(()), |repository| repository.require_safe(changes))
    }

    /// False if the run cannot go on.
    pub fn make(&self, step: Step, migration: &mut Migration) -> bool {
        if let Err(error) = step.rewrites.verify() {
            migration.settle(step.kind, Status::Failed(Failure::of_repair(&error, self.project)));
            return false;
        }
        let destination = step.changes.destinations();
        let follow = |finding: Finding| {
            let now = finding
                .location
                .path
                .strip_prefix(self.home())
                .unwrap_or(&finding.location.path);
            Finding {
                location: Location::path(self.home().join(destination(now))),
                ..finding
            }
        };
        migration.warnings.extend(step.warnings.into_iter().map(follow));
        drop(destination);
        let (mut message, mut ignored) = (None, Vec::new());
        if let Some(repository) = self.repository() {
            let commits = self.may_commit && repository.takes_commits(migration);
            message = commits.then(|| step.kind.commit_message().to_owned());
            ignored = repository.ignored_after(&step.changes);
        }
        let journal = Journal::new(step.kind, message, ignored, step.changes);
        let mut perform = self.perform;
        if let Err(error) = Application::new(self.home(), JOURNAL_NAME, &mut perform).save(&journal) {
            migration.settle(
                step.kind,
                Status::Failed(stopped(&error, "nothing of this repair was written")),
            );
            return false;
        }
        self.carry_out(journal, migration)
    }

    /// Applies a journal that is on disk.
    fn carry_out(&self, mut journal: Journal<Kind>, migration: &mut Migration) -> bool {
        let mut changed = false;
        let mut perform = |operation: Operation| {
            (self.perform)(operation).inspect(|()| changed |= !operation.path().ends_with(JOURNAL_NAME))
        };
        let mut application = Application::new(self.home(), JOURNAL_NAME, &mut perform);
        let ended = application.apply(&mut journal).and_then(|()| {
            if let Some(repository) = self.repository() {
                repository.commit(&journal, self.may_commit, migration);
            }
            application.close()
        });
        migration.changed |= changed || ended.is_ok();
        if journal.repair == Kind::Phases && matches!(ended, Ok(()) | Err(ApplyError::EditedSince(_))) {
            migration.made.absorb(journal.changes);
        }
        let status = match &ended {
            Ok(()) => Status::Migrated,
            Err(error) => Status::Failed(stopped(
                error,
                "put that right and run the command again, which finishes the repair",
            )),
        };
        migration.settle(journal.repair, status);
        ended.is_ok()
    }

    fn repository(&self) -> Option<Repository<'_>> {
        Repository::of(self.planning)
    }

    fn home(&self) -> &Path {
        &self.planning.root.path
    }
}

fn invalid_journal(invalid: &Invalid) -> Failure {
    let advice = "if no migration of yours was interrupted, delete it";
    Failure::new(
        "journal_invalid",
        format!("cannot apply .planning/{JOURNAL_NAME}: {invalid}; {advice}"),
    )
}

fn stopped(error: &ApplyError, after_io_error: &str) -> Failure {
    let (code, advice) = match error {
        ApplyError::Invalid(invalid) => return invalid_journal(invalid),
        ApplyError::Io { .. } => ("io_error", after_io_error.to_owned()),
        ApplyError::EditedSince(_) => (
            "journal_conflict",
            format!(
                "the rest is done. Merge in the `after` text from .planning/{JOURNAL_NAME} by hand, then delete that file"
            ),
        ),
        _ => (
            "journal_conflict",
            format!("put that right and run the command again; .planning/{JOURNAL_NAME} lists what is left"),
        ),
    };
    Failure::new(code, format!("{error}; {advice}"))
}
