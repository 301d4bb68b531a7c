//! `plan-doctor migrate`.

#[cfg(test)]
mod interruption_tests;

use std::io;

use super::health;
use super::session::{Consent, Session};
use crate::disk::{Disk, lock};
use crate::git;
use crate::policy::ProfileChoice;
use crate::repair::journal::Operation;
use crate::report::{Failure, Finding, Report, Threshold};
use crate::workflows::planning::migrate::summary::{self, Restraint};
use crate::workflows::planning::migrate::{Kind, Migration, Proposal, Status, Step, Wanted, Writer, faults};
use crate::workflows::planning::model::tree::Tree;
use crate::workflows::planning::rules::structure::migration_interrupted;
use crate::workflows::planning::{self, Planning};

/// Convert a Kata project's old roadmap, and give each phase directory a number of its own
///
/// The roadmap's lines are moved under milestones, never reworded. The halves of a split phase are merged; phases that
/// share a number are renumbered, along with their files and the references to them. Each repair is shown and
/// confirmed first, and gets its own commit unless that would take in your uncommitted work. If a run is killed, the
/// next one finishes it.
///
/// GSD and Towline projects are left alone. Exits 1 if a repair is refused, declined or held back by --auto.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor migrate --dry-run            Show the diff and the renames, and write nothing
  plan-doctor migrate                      Show each repair and ask
  plan-doctor migrate --yes --no-commit    Repair, and leave the commit to you
  plan-doctor migrate --profile kata       Convert an early Kata project that bears no marker")]
pub struct Arguments {
    /// Make both repairs without asking
    #[arg(short, long)]
    yes: bool,
    /// Convert the roadmap without asking, and only report collisions
    #[arg(long)]
    auto: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not commit the repairs
    #[arg(long)]
    no_commit: bool,
    /// The workflow that wrote the files [default: auto]
    #[arg(long)]
    profile: Option<ProfileChoice>,
}

/// What the flags say to do with a repair that is needed.
#[derive(Clone, Copy)]
enum Handling {
    Make,
    Ask,
    /// Only show its diff.
    Show,
    /// Only say that it is needed.
    Mention,
}

impl Arguments {
    fn handling_of(&self, kind: Kind) -> Handling {
        if self.dry_run {
            Handling::Show
        } else if self.yes || (self.auto && kind == Kind::Roadmap) {
            Handling::Make
        } else if self.auto {
            Handling::Mention
        } else {
            Handling::Ask
        }
    }
}

enum Answer {
    Approved(Step),
    Declined,
    /// It is not needed, not safe, or nobody was asked.
    Held,
}

impl Answer {
    fn into_step(self) -> Option<Step> {
        match self {
            Self::Approved(step) => Some(step),
            Self::Declined | Self::Held => None,
        }
    }
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let Some(home) = session.project.find_upward(planning::DIRECTORY_NAME) else {
        let message = "found no .planning/ here or above; run this inside a Kata project";
        return Err(Failure::new("planning_dir_missing", message).exiting_like_findings());
    };
    // A hook of a migration's own commit would otherwise wait for that migration, which waits for the hook.
    let arguments = &Arguments {
        dry_run: arguments.dry_run || git::is_within_our_commit(),
        ..*arguments
    };
    let _lock =
        (!arguments.dry_run).then(|| lock::patiently(&home, || session.notice("waiting for another migration to end")));
    Ok(Run {
        arguments,
        session,
        perform: &|operation| operation.perform(),
    }
    .report())
}

struct Run<'a> {
    arguments: &'a Arguments,
    session: &'a Session,
    perform: &'a dyn Fn(Operation) -> io::Result<()>,
}

impl Run<'_> {
    fn report(&self) -> Report {
        let (home, profile) = (
            health::nearest(&self.session.project),
            self.session.profile(self.arguments.profile),
        );
        let load = || Planning::read(&Disk, &home, profile);
        let (mut planning, mut migration) = (load(), Migration::default());
        let mut goes_on = true;
        if let Some(interrupted) = migration_interrupted(&planning.root) {
            if self.arguments.dry_run {
                return self.summarise(&planning, migration, vec![interrupted]);
            }
            goes_on = self.writer(&planning).resume(&mut migration);
            planning = load();
        }
        if goes_on && self.repair(&planning, &mut migration) {
            planning = load();
        }
        self.summarise(&planning, migration, faults(&planning.root))
    }

    /// Computes both repairs and asks for both before it writes. True if it began to write.
    fn repair(&self, planning: &Planning, migration: &mut Migration) -> bool {
        let writer = self.writer(planning);
        let (proposal, converted) = Proposal::for_roadmap(&planning.root, &self.wanted(&planning.root));
        let answer = self.approve(Kind::Roadmap, proposal, &writer, migration);
        let is_declined = matches!(answer, Answer::Declined);
        // Converting the roadmap settles which milestones have shipped, and so which numbers are used again.
        let converted = converted
            .filter(|_| !is_declined)
            .map(|roadmap| planning.root.with_roadmap(roadmap));
        let tree = converted.as_ref().unwrap_or(&planning.root);
        let proposal = Proposal::for_phases(tree, &self.wanted(tree));
        let (roadmap, phases) = (
            answer.into_step(),
            self.approve(Kind::Phases, proposal, &writer, migration).into_step(),
        );
        let writes = roadmap.is_some() || phases.is_some();
        if roadmap.is_none_or(|step| writer.make(step, migration))
            && let Some(step) = phases
        {
            writer.make(step, migration);
        }
        writes
    }

    fn wanted(&self, tree: &Tree) -> Wanted {
        Wanted::new(tree, &self.session.policy)
    }

    fn approve(&self, kind: Kind, proposal: Proposal, writer: &Writer, migration: &mut Migration) -> Answer {
        let step = match proposal {
            Proposal::Ready(step) => step,
            Proposal::Settled(status) => {
                migration.settle(kind, status);
                return Answer::Held;
            }
        };
        if let Err(failure) = step.require_included(&writer.planning.root.path, &self.session.policy) {
            migration.settle(kind, Status::Failed(failure));
            return Answer::Held;
        }
        migration.settle(kind, Status::Needed);
        let (handling, project) = (self.arguments.handling_of(kind), &self.session.project);
        if matches!(handling, Handling::Make | Handling::Ask)
            && let Err(failure) = writer.require_safe(&step.changes)
        {
            migration.settle(kind, Status::Failed(failure));
            return Answer::Held;
        }
        let mut answer = Answer::Held;
        match handling {
            Handling::Make => return Answer::Approved(step),
            Handling::Mention => {}
            Handling::Show => migration.diff += &step.rewrites.diff(project),
            Handling::Ask => {
                let ((preview, question), mut diff) = (summary::prompt(&step), step.rewrites.diff(project));
                match self.session.confirm(&preview, &mut diff, question) {
                    Consent::Given => return Answer::Approved(step),
                    Consent::Declined => answer = Answer::Declined,
                    Consent::NoTerminal => migration.errors.extend(Consent::NoTerminal.require().err()),
                }
                migration.diff += &diff;
            }
        }
        if kind == Kind::Phases {
            migration.proposed = step.changes;
            migration.warnings.extend(step.warnings);
        }
        answer
    }

    fn writer<'w>(&'w self, planning: &'w Planning) -> Writer<'w> {
        Writer {
            planning,
            project: &self.session.project,
            may_commit: !self.arguments.no_commit,
            perform: self.perform,
        }
    }

    fn summarise(&self, planning: &Planning, mut migration: Migration, mut findings: Vec<Finding>) -> Report {
        findings.append(&mut migration.warnings);
        let mut report = self
            .session
            .report(self.session.policy.screen(findings), Threshold::Never);
        let restraint = match self.arguments {
            Arguments { dry_run: true, .. } => Restraint::DryRun,
            Arguments { auto: true, .. } => Restraint::Auto,
            _ => Restraint::NoConsent,
        };
        summary::describe(&migration, &planning.profile, restraint, &mut report);
        report
    }
}
