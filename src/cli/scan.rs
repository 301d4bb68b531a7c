use std::collections::BTreeSet;

use super::session::Session;
use crate::disk::Disk;
use crate::policy::Screened;
use crate::report::{Failure, Report, Threshold};
use crate::workflows::marshall::qgate::{self, Receipt};
use crate::workflows::marshall::{PlanId, Scan, Scanner, Surroundings, summary};

/// Check plan-marshall's .plan/ for phantom lesson ids and leftover directories
///
/// Finds tasks that cite a lesson which is not live, and task files that cannot be read. With --all it also finds
/// orphan plan directories, plans archived unrefined, and worktrees without a plan. Findings are filed in each plan's
/// Q-Gate store unless --no-emit is given. Exits 1 on any finding or error.
#[derive(Debug, clap::Args)]
#[command(
    args_override_self = true,
    override_usage = "plan-doctor scan (--plan-id <ID> | --all) [OPTIONS]",
    after_help = "Examples:
  plan-doctor scan --all --no-emit --format text    Look at every plan, and write nothing
  plan-doctor scan --plan-id retry-budget           Check one plan, and file what is found"
)]
pub struct Arguments {
    /// Check the task files of this plan
    #[arg(long, value_name = "ID")]
    plan_id: Option<String>,
    /// Check every plan, and the plan, archive and worktree directories
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: ScanOptions,
}

// What `scan` and `scan-task-file` share.
#[derive(Debug, clap::Args)]
pub struct ScanOptions {
    /// File no Q-Gate record; write nothing at all
    #[arg(long, visible_alias = "dry-run")]
    pub no_emit: bool,
    /// Take the live lessons from this shell command's output, not from the store on disk
    #[arg(long, value_name = "CMD")]
    inventory_cmd: Option<String>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    arguments.options.run(session, |scanner| {
        // Not left to clap: callers expect these as error codes on stdout.
        let conflict = |message| Err(Failure::new("mutually_exclusive", message));
        match (
            arguments.plan_id.as_deref().map(str::parse::<PlanId>).transpose()?,
            arguments.all,
        ) {
            (Some(id), false) => scanner.plan(id),
            (None, true) => scanner.all(),
            (Some(_), true) => conflict("pass either --plan-id or --all, not both"),
            (None, false) => conflict("pass --plan-id ID to scan one plan, or --all to scan every plan"),
        }
    })
}

impl ScanOptions {
    /// Screens what `scan` finds, files what is left, and reports it.
    pub fn run(&self, session: &Session, scan: impl Fn(&Scanner) -> Result<Scan, Failure>) -> Result<Report, Failure> {
        let surroundings = Surroundings::from_environment(&session.project);
        let scanner = Scanner {
            files: &Disk,
            surroundings,
            inventory_command: self.inventory_cmd.as_deref(),
        };
        let Scan {
            faults,
            warnings,
            coverage,
            base,
            ..
        } = scan(&scanner).map_err(Failure::exiting_like_findings)?;
        for warning in warnings.iter() {
            session.notice(warning);
        }

        let Screened { kept, ignored } = session.policy.screen(faults);
        let (kept, filings): (Vec<_>, Vec<_>) = kept.into_iter().map(|fault| (fault.finding, fault.filing)).unzip();
        let filings = filings.into_iter().flatten();
        let receipt = (!self.no_emit).then(|| qgate::file(filings.collect(), base.as_deref()));
        for receipt in receipt.iter() {
            warn_of_unfiled(receipt, session);
        }

        let mut report = session.report(Screened { kept, ignored }, Threshold::Info);
        summary::complete(&mut report, coverage, receipt.as_ref(), &session.project);
        Ok(report)
    }
}

/// Only TOON and JSON have a table for these, so each cause is also said once on stderr.
fn warn_of_unfiled(receipt: &Receipt, session: &Session) {
    let causes: BTreeSet<&str> = receipt.unfiled.iter().map(|unfiled| unfiled.message.as_str()).collect();
    for cause in causes {
        session.notice(&format!("not filed in the Q-Gate store: {cause}"));
    }
}
