//! Runs the `scan` and `scan-task-file` commands.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::session::Session;
use crate::contract::LoadPurpose;
use crate::disk::Disk;
use crate::policy::Screened;
use crate::report::{Failure, Report, Threshold};
use crate::workflows::marshall::qgate::{self, FilingReceipt};
use crate::workflows::marshall::{MarshallScan, MarshallScanner, PlanId, ScanEnvironment, summary};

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
  plan-doctor scan --all --no-emit --format text    Every plan; write nothing
  plan-doctor scan --plan-id retry-budget           One plan; file the findings"
)]
pub struct ScanArguments {
    /// Check the task files of this plan
    #[arg(long, value_name = "ID")]
    plan_id: Option<String>,
    /// Check every plan, and the plan, archive and worktree directories
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: ScanOptions,
}

/// Check one plan-marshall task file for phantom lesson ids
///
/// The file may have any name and lie anywhere, so a draft can be checked before it joins a plan. Findings are filed
/// in the plan's Q-Gate store unless --no-emit is given. Exits 1 on any finding or error.
#[derive(Debug, clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Examples:
  plan-doctor scan-task-file --plan-id retry-budget \\
    --task-file .plan/temp/draft.json --no-emit"
)]
pub struct ScanTaskFileArguments {
    /// The plan that labels the findings and whose Q-Gate store takes them
    #[arg(long, value_name = "ID")]
    plan_id: String,
    /// The file, relative to the working directory or, failing that, to the directory that holds .plan
    #[arg(long, value_name = "PATH")]
    task_file: PathBuf,
    #[command(flatten)]
    options: ScanOptions,
}

/// The options that `scan` and `scan-task-file` share.
#[derive(Debug, clap::Args)]
struct ScanOptions {
    /// File no Q-Gate record; write nothing at all
    #[arg(long, visible_alias = "dry-run")]
    no_emit: bool,
    /// Take the live lessons from this shell command's output, not from the store on disk
    #[arg(long, value_name = "CMD")]
    inventory_cmd: Option<String>,
}

pub fn run(arguments: &ScanArguments, session: &Session) -> Result<Report, Failure> {
    arguments.options.run(session, |scanner| {
        let plan_id = arguments.plan_id.as_deref().map(str::parse::<PlanId>).transpose()?;
        // This is not left to clap, because callers expect an error code on stdout.
        let conflict = match (plan_id, arguments.all) {
            (Some(id), false) => return scanner.scan_plan(id),
            (None, true) => return scanner.scan_all(),
            (Some(_), true) => "pass either --plan-id or --all, not both",
            (None, false) => "pass --plan-id ID to scan one plan, or --all to scan every plan",
        };
        Err(Failure::new("mutually_exclusive", conflict))
    })
}

pub fn run_task_file(arguments: &ScanTaskFileArguments, session: &Session) -> Result<Report, Failure> {
    let options = &arguments.options;
    options.run(session, |scanner| {
        scanner.scan_task_file(arguments.plan_id.parse()?, &arguments.task_file, !options.no_emit)
    })
}

impl ScanOptions {
    /// Screens what `scan` finds, files what is left, and reports it.
    fn run(
        &self,
        session: &Session,
        scan: impl Fn(&MarshallScanner) -> Result<MarshallScan, Failure>,
    ) -> Result<Report, Failure> {
        let scanner = MarshallScanner {
            files: &Disk,
            environment: ScanEnvironment::from_environment(&session.project),
            inventory_command: self.inventory_cmd.as_deref(),
            purpose: LoadPurpose::Check,
        };
        let scan = scan(&scanner).map_err(Failure::exiting_like_findings)?;
        for warning in &scan.warnings {
            session.notice(warning);
        }

        let Screened {
            kept: screened,
            ignored,
        } = session.policy.screen(scan.findings);
        let mut kept = Vec::with_capacity(screened.len());
        let mut records = Vec::new();
        for found in screened {
            kept.push(found.finding);
            records.extend(found.record);
        }
        let mut receipt = None;
        if !self.no_emit {
            let filed = qgate::file(records, scan.base.as_deref());
            warn_of_unfiled(&filed, session);
            receipt = Some(filed);
        }

        let mut report = session.report(Screened { kept, ignored }, Threshold::Info);
        summary::complete(&mut report, scan.coverage, receipt.as_ref(), &session.project);
        Ok(report)
    }
}

/// Only TOON and JSON have a table for these, so each cause is also said once on stderr.
fn warn_of_unfiled(receipt: &FilingReceipt, session: &Session) {
    let causes: BTreeSet<&str> = receipt.unfiled.iter().map(|(_, cause)| cause.as_str()).collect();
    for cause in causes {
        session.notice(&format!("not filed in the Q-Gate store: {cause}"));
    }
}
