//! The `health` command checks one `.planning/`, and reports a row for each check.

use std::path::{Path, PathBuf};

use super::advice;
use super::session::Session;
use crate::check::{CheckTarget, Search, starting_point};
use crate::contract::{TargetContext, Workflow};
use crate::disk::{Disk, Project};
use crate::policy::ProfileChoice;
use crate::report::text::PageLine;
use crate::report::{Advice, Failure, OwnCommand, Report, Threshold};
use crate::workflows::WORKFLOWS;
use crate::workflows::planning::{self, Planning, summary};

/// Check the .planning/ directory of a Towline, Kata or GSD project
///
/// Runs twelve checks on the nearest .planning/, from the working directory up to the git top level, and changes
/// nothing. Exits 1 if a check fails; a warning does not fail it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor health                      check the project you are in
  plan-doctor health --fail-on warning    in CI, fail on warnings too
  plan-doctor health --profile towline    apply Towline's rules to the letter")]
pub struct HealthArguments {
    /// A project, or its .planning/ [default: the working directory]
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// The workflow that wrote the files [default: auto]
    #[arg(long)]
    profile: Option<ProfileChoice>,
}

pub fn run(arguments: &HealthArguments, session: &Session) -> Result<Report, Failure> {
    let directory = match &arguments.path {
        Some(typed) => planning_at(typed, &session.project)?,
        None => nearest(&session.project),
    };
    let planning = Planning::read(&Disk, &directory, session.profile(arguments.profile));
    let is_nearest = directory == nearest(&session.project);
    let mut screened = session.policy.screen(planning.check());
    session.policy.withdraw_forbidden_fixes(&mut screened.kept, &directory);
    let mut report = session.report(screened, Threshold::Error);
    for finding in &mut report.findings {
        // The nearest `.planning/` may lie above the working directory, where `fix` does not look.
        if is_nearest && finding.advice.call().is_some_and(|call| call.command.is_fix()) {
            advice::name_path(finding, &directory, &session.project);
        }
    }
    if !planning.exists {
        advise_check(&mut report, &directory, session);
    }
    summary::describe(&planning, &mut report);
    // The process is about to end, which frees a large model far sooner than dropping its parts does.
    std::mem::forget(planning);
    if let Some(holder) = directory.parent()
        && !is_nearest
    {
        send_commands_to(holder, &mut report, &session.project);
    }
    Ok(report)
}

/// In a project of another workflow, starting a `.planning/` is not what the user came for.
fn advise_check(report: &mut Report, absent: &Path, session: &Session) {
    let Some(holder) = absent.parent() else { return };
    let search = Search::new(WORKFLOWS, &session.policy).within_checkout();
    let is_target = |target: &&CheckTarget| {
        let context = TargetContext::new(&target.path, &session.policy);
        (target.workflow.is_target)(&Disk, &context)
    };
    let targets = search.run(&[holder.to_owned()]).targets;
    let Some(target) = targets.iter().find(is_target) else {
        return;
    };
    let found = session.project.relative(&target.path);
    for finding in &mut report.findings {
        finding.advice = Advice::run(OwnCommand::Check, &format!(", which reads {found}"));
    }
}

/// Run from here, the commands that the report names would work on another `.planning/`.
fn send_commands_to(holder: &Path, report: &mut Report, project: &Project) {
    for finding in &mut report.findings {
        advice::add_directory_flag(finding, holder, project);
    }
    if report.findings.iter().any(|finding| finding.advice.mention.is_some()) {
        let flag = advice::directory_flag(holder, project);
        report.text.closing.push(PageLine::plain(format!(
            "From here, each plan-doctor command needs `{flag}`"
        )));
    }
}

/// Returns the nearest `.planning/` or, if there is none, the place where it belongs.
pub(super) fn nearest(project: &Project) -> PathBuf {
    project
        .find_upward(planning::DIRECTORY_NAME)
        .unwrap_or_else(|| project.root().join(planning::DIRECTORY_NAME))
}

/// Returns the `.planning/` that `typed` lies in, or else the nearest from there.
fn planning_at(typed: &Path, project: &Project) -> Result<PathBuf, Failure> {
    typed
        .metadata()
        .map_err(|error| Failure::path_not_found(typed, &error))?;
    let path = starting_point(typed, project, WORKFLOWS);
    let around = path
        .ancestors()
        .find(|directory| directory.ends_with(planning::DIRECTORY_NAME));
    Ok(around.map_or_else(|| nearest(&Project::containing(path.clone())), Path::to_owned))
}
