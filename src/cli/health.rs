use super::session::Session;
use crate::disk::Disk;
use crate::policy::ProfileChoice;
use crate::report::{Failure, Report, Threshold};
use crate::workflow::Workflow;
use crate::workflows::planning::{self, Planning, summary};

/// Check the .planning/ directory of a Towline, Kata or GSD project
///
/// Runs eleven checks on the nearest .planning/, from the working directory up to the git top level, and changes
/// nothing. Exits 1 if a check fails; a warning does not fail it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor health                      check the project you are in
  plan-doctor health --fail-on warning    in CI, fail on warnings too
  plan-doctor health --profile towline    hold the tree to the letter of Towline's own rules")]
pub struct Arguments {
    /// The workflow that wrote the files [default: auto]
    #[arg(long)]
    profile: Option<ProfileChoice>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    Ok(report(&load(arguments.profile, session), session))
}

/// The nearest `.planning/`; if there is none, an empty model of where it belongs.
pub(super) fn load(profile: Option<ProfileChoice>, session: &Session) -> Planning {
    let nearest = session.project.find_upward(planning::DIRECTORY_NAME);
    let path = nearest.unwrap_or_else(|| session.project.root().join(planning::DIRECTORY_NAME));
    Planning::read(&Disk, &path, session.profile(profile))
}

pub(super) fn report(planning: &Planning, session: &Session) -> Report {
    let mut report = session.report(session.policy.screen(planning.check()), Threshold::Error);
    summary::describe(planning, &mut report);
    report
}
