use std::path::PathBuf;

use super::scan::ScanOptions;
use super::session::Session;
use crate::report::{Failure, Report};
use crate::workflows::marshall::Purpose;

/// Check one plan-marshall task file for phantom lesson ids
///
/// The file may have any name and lie anywhere, so a draft can be checked before it joins a plan. Findings are filed
/// in the plan's Q-Gate store unless --no-emit is given. Exits 1 on any finding or error.
#[derive(Debug, clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Examples:
  plan-doctor scan-task-file --plan-id retry-budget --task-file .plan/temp/draft.json --no-emit"
)]
pub struct Arguments {
    /// The plan that labels the findings and whose Q-Gate store takes them
    #[arg(long, value_name = "ID")]
    plan_id: String,
    /// The file, relative to the working directory or, failing that, to the directory that holds .plan
    #[arg(long, value_name = "PATH")]
    task_file: PathBuf,
    #[command(flatten)]
    options: ScanOptions,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let Arguments {
        plan_id,
        task_file,
        options,
    } = arguments;
    let purpose = if options.no_emit {
        Purpose::ReportOnly
    } else {
        Purpose::FileRecords
    };
    options.run(session, |scanner| {
        scanner.task_file(plan_id.parse()?, task_file, purpose)
    })
}
