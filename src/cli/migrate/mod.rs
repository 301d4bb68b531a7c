//! `plan-doctor migrate` converts a Kata project's roadmap, and renumbers its phases.

#[cfg(test)]
mod interruption_tests;

use super::health;
use super::offer::{Consent, Offer, WriteMode};
use super::session::Session;
use crate::disk::{Disk, lock};
use crate::git;
use crate::policy::ProfileChoice;
use crate::repair::journal::{Operation, Perform};
use crate::report::{Failure, Finding, Report, Threshold};
use crate::workflows::planning::migrate::summary::{self, HoldReason};
use crate::workflows::planning::migrate::{
    Migration, MigrationStep, StepKind, StepProposal, StepStatus, StepWriter, repairable_findings,
};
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
  plan-doctor migrate --dry-run            Show the changes, and write nothing
  plan-doctor migrate                      Show each repair and ask
  plan-doctor migrate --yes --no-commit    Repair, and leave the commit to you
  plan-doctor migrate --profile kata       An early Kata project with no marker")]
pub struct MigrateArguments {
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

impl MigrateArguments {
    /// Returns `None` if the repair is only to be mentioned, without its diff.
    fn write_mode(&self, step: &MigrationStep) -> Option<WriteMode> {
        if self.dry_run {
            Some(WriteMode::Preview)
        } else if self.yes || (self.auto && step.kind == StepKind::Roadmap) {
            Some(WriteMode::WriteWithoutDiff)
        } else if self.auto {
            None
        } else {
            let (summary, question) = summary::prompt(step);
            Some(WriteMode::Ask {
                summary,
                question: question.to_owned(),
            })
        }
    }

    fn hold_reason(&self) -> HoldReason {
        if self.dry_run {
            HoldReason::DryRun
        } else if self.auto {
            HoldReason::Auto
        } else {
            HoldReason::NoConsent
        }
    }
}

/// Whether one of the two repairs is to be made.
enum Approval {
    Given(MigrationStep),
    Declined,
    /// The repair is not needed or not safe, or nobody was asked.
    NotAsked,
}

pub fn run(arguments: &MigrateArguments, session: &Session) -> Result<Report, Failure> {
    let Some(home) = session.project.find_upward(planning::DIRECTORY_NAME) else {
        let message = "found no .planning/ here or above; run this inside a Kata project";
        return Err(Failure::new("planning_dir_missing", message).exiting_like_findings());
    };
    // A hook of a migration's own commit would otherwise wait for that migration, which waits for the hook.
    let arguments = &MigrateArguments {
        dry_run: arguments.dry_run || git::is_within_our_commit(),
        ..*arguments
    };
    let say_waiting = || session.notice("waiting for another migration to end");
    let _lock = if arguments.dry_run {
        None
    } else {
        lock::patiently(&home, say_waiting)
    };
    Ok(MigrateRun {
        arguments,
        session,
        perform: &|operation: Operation| operation.perform(),
    }
    .report())
}

struct MigrateRun<'a> {
    arguments: &'a MigrateArguments,
    session: &'a Session,
    perform: Perform<'a>,
}

impl MigrateRun<'_> {
    fn report(&self) -> Report {
        let home = health::nearest(&self.session.project);
        let load = || Planning::read(&Disk, &home, self.session.profile(self.arguments.profile));
        let mut planning = load();
        let mut migration = Migration::default();
        let mut can_go_on = true;
        if let Some(interrupted) = migration_interrupted(&planning.root) {
            if self.arguments.dry_run {
                return self.summarise(&planning, migration, vec![interrupted]);
            }
            can_go_on = self.writer(&planning).resume(&mut migration);
            planning = load();
        }
        if can_go_on {
            let steps = self.approved_steps(&planning, &mut migration);
            if !steps.is_empty() {
                self.writer(&planning).make_all(steps, &mut migration);
                planning = load();
            }
        }
        self.summarise(&planning, migration, repairable_findings(&planning.root))
    }

    /// Computes both repairs and asks for both, before anything is written.
    fn approved_steps(&self, planning: &Planning, migration: &mut Migration) -> Vec<MigrationStep> {
        let policy = &self.session.policy;
        let mut steps = Vec::new();
        let (proposal, mut new_roadmap) = StepProposal::for_roadmap(&planning.root, policy);
        match self.approve(StepKind::Roadmap, proposal, planning, migration) {
            Approval::Given(step) => steps.push(step),
            Approval::Declined => new_roadmap = None,
            Approval::NotAsked => {}
        }
        // Converting the roadmap settles which milestones have shipped, and so which numbers are used again.
        let converted = new_roadmap.map(|roadmap| planning.root.with_roadmap(roadmap));
        let tree = converted.as_ref().unwrap_or(&planning.root);
        let proposal = StepProposal::for_phases(tree, policy);
        if let Approval::Given(step) = self.approve(StepKind::Phases, proposal, planning, migration) {
            steps.push(step);
        }
        steps
    }

    fn approve(
        &self,
        kind: StepKind,
        proposal: StepProposal,
        planning: &Planning,
        migration: &mut Migration,
    ) -> Approval {
        let status = match proposal {
            StepProposal::NothingToApply(status) => status,
            StepProposal::Ready(step) => match self.offer(step, planning, migration) {
                Ok(approval) => return approval,
                Err(failure) => StepStatus::Failed(failure),
            },
        };
        migration.set_status(kind, status);
        Approval::NotAsked
    }

    /// Shows a repair and asks, as the flags say. What is not to be made goes into the report as a proposal.
    fn offer(&self, step: MigrationStep, planning: &Planning, migration: &mut Migration) -> Result<Approval, Failure> {
        step.require_included(&planning.root.path, &self.session.policy)?;
        migration.set_status(step.kind, StepStatus::Needed);
        let mut approval = Approval::NotAsked;
        if let Some(mode) = self.arguments.write_mode(&step) {
            if !self.arguments.dry_run {
                self.writer(planning).require_safe(&step.changes)?;
            }
            let offer = Offer::present(&step.rewrites, mode, &self.session.project);
            match offer.consent {
                Consent::Given => return Ok(Approval::Given(step)),
                Consent::Declined => approval = Approval::Declined,
                Consent::NoTerminal | Consent::NotAsked => migration.errors.extend(offer.refusal),
            }
            migration.diff += &offer.unshown_diff;
        }
        if step.kind == StepKind::Phases {
            migration.proposed = step.changes;
            migration.warnings.extend(step.warnings);
        }
        Ok(approval)
    }

    fn writer<'w>(&'w self, planning: &'w Planning) -> StepWriter<'w> {
        let may_commit = !self.arguments.no_commit;
        StepWriter {
            planning,
            project: &self.session.project,
            may_commit,
            perform: self.perform,
        }
    }

    fn summarise(&self, planning: &Planning, mut migration: Migration, mut findings: Vec<Finding>) -> Report {
        findings.append(&mut migration.warnings);
        let mut report = self
            .session
            .report(self.session.policy.screen(findings), Threshold::Never);
        summary::describe(&migration, &planning.profile, self.arguments.hold_reason(), &mut report);
        report
    }
}
