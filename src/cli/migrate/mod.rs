//! `plan-doctor migrate`.

#[cfg(test)]
mod interruption;

use std::io;

use super::health;
use super::session::{Consent, Session};
use crate::disk::journal::Operation;
use crate::disk::{Disk, lock};
use crate::git;
use crate::policy::ProfileChoice;
use crate::report::{Failure, Finding, Report, Threshold};
use crate::workflows::planning::migrate::summary::{self, Restraint};
use crate::workflows::planning::migrate::{Kind, Outcome, Proposal, Status, Step, Wanted, Writer, faults};
use crate::workflows::planning::model::tree::Tree;
use crate::workflows::planning::rules::structure::migration_interrupted;
use crate::workflows::planning::{self, Planning};

/// Convert a Kata project's old roadmap, and give each phase directory a number of its own
///
/// The roadmap's lines are moved under milestones, never reworded. The halves of a split phase are merged; phases that
/// share a number are renumbered, along with their files and the references to them. Each repair is shown and
/// confirmed first, and gets its own commit. If a run is killed, the next one finishes it.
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

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let Some(home) = session.project.find_upward(planning::DIRECTORY_NAME) else {
        let message = "found no .planning/ here or above; run this inside a Kata project";
        return Err(Failure::new("planning_dir_missing", message).exiting_like_findings());
    };
    // A hook of a migration's own commit would otherwise wait for that migration, which waits for the hook.
    let arguments = &Arguments { dry_run: arguments.dry_run || git::is_within_our_commit(), ..*arguments };
    let _lock =
        (!arguments.dry_run).then(|| lock::patiently(&home, || session.notice("waiting for another migration to end")));
    Ok(Run { arguments, session, perform: &|operation| operation.perform() }.report())
}

struct Run<'a> {
    arguments: &'a Arguments,
    session: &'a Session,
    perform: &'a dyn Fn(Operation) -> io::Result<()>,
}

impl Run<'_> {
    fn report(&self) -> Report {
        let (home, profile) = (health::nearest(&self.session.project), self.session.profile(self.arguments.profile));
        let load = || Planning::read(&Disk, &home, profile);
        let (mut planning, mut outcome) = (load(), Outcome::default());
        let mut goes_on = true;
        if let Some(interrupted) = migration_interrupted(&planning.root) {
            if self.arguments.dry_run {
                return self.summarise(&planning, outcome, vec![interrupted]);
            }
            goes_on = self.writer(&planning).resume(&mut outcome);
            planning = load();
        }
        if goes_on && self.repair(&planning, &mut outcome) {
            planning = load();
        }
        self.summarise(&planning, outcome, faults(&planning.root))
    }

    /// Computes both repairs and asks for both before it writes. True if it began to write.
    fn repair(&self, planning: &Planning, outcome: &mut Outcome) -> bool {
        let writer = self.writer(planning);
        let (proposal, converted) = Proposal::for_roadmap(&planning.root, &self.wanted(&planning.root));
        let (roadmap, is_declined) = self.approve(Kind::Roadmap, proposal, &writer, outcome);
        // Converting the roadmap settles which milestones have shipped, and so which numbers are used again.
        let converted = converted.filter(|_| !is_declined).map(|roadmap| planning.root.with_roadmap(roadmap));
        let tree = converted.as_ref().unwrap_or(&planning.root);
        let proposal = Proposal::for_phases(tree, &self.wanted(tree));
        let (phases, _) = self.approve(Kind::Phases, proposal, &writer, outcome);
        let writes = roadmap.is_some() || phases.is_some();
        if roadmap.is_none_or(|step| writer.make(step, outcome))
            && let Some(step) = phases
        {
            writer.make(step, outcome);
        }
        writes
    }

    fn wanted(&self, tree: &Tree) -> Wanted {
        let found = faults(tree);
        Wanted::new(&found, &self.session.policy.screen(found.clone()).kept)
    }

    /// The step, if it is to be made; and whether the user turned it down.
    fn approve(&self, kind: Kind, proposal: Proposal, writer: &Writer, outcome: &mut Outcome) -> (Option<Step>, bool) {
        let step = match proposal {
            Proposal::Ready(step) => step,
            Proposal::Settled(status) => {
                outcome.settle(kind, status);
                return (None, false);
            }
        };
        outcome.settle(kind, Status::Needed);
        let (Arguments { yes, auto, dry_run, .. }, project) = (*self.arguments, &self.session.project);
        let may_write = !dry_run && (yes || !auto || kind == Kind::Roadmap);
        if may_write && let Err(failure) = writer.require_safe(&step.changes) {
            outcome.settle(kind, Status::Failed(failure));
            return (None, false);
        }
        if may_write && (yes || auto) {
            return (Some(step), false);
        }
        let diff = if auto && !dry_run { String::new() } else { step.rewrites.diff(project) };
        let (preview, question) = summary::prompt(&step);
        let consent = (!dry_run && !auto).then(|| self.session.confirm(&preview, &diff, question));
        match consent {
            Some(Consent::Given) => return (Some(step), false),
            Some(Consent::Declined) => {}
            Some(Consent::NoTerminal) | None => {
                outcome.errors.extend(consent.and_then(|consent| consent.require().err()));
                outcome.diff.push_str(&diff);
            }
        }
        if kind == Kind::Phases {
            outcome.proposed = step.changes;
            outcome.warnings.extend(step.warnings);
        }
        (None, consent == Some(Consent::Declined))
    }

    fn writer<'w>(&'w self, planning: &'w Planning) -> Writer<'w> {
        Writer {
            planning,
            project: &self.session.project,
            may_commit: !self.arguments.no_commit,
            perform: self.perform,
        }
    }

    fn summarise(&self, planning: &Planning, mut outcome: Outcome, mut findings: Vec<Finding>) -> Report {
        findings.append(&mut outcome.warnings);
        let mut report = self.session.report(self.session.policy.screen(findings), Threshold::Never);
        let restraint = match self.arguments {
            Arguments { dry_run: true, .. } => Restraint::DryRun,
            Arguments { auto: true, .. } => Restraint::Auto,
            _ => Restraint::NoConsent,
        };
        summary::describe(&outcome, &planning.profile, restraint, &mut report);
        report
    }
}
