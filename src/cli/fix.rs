//! `fix`: every repair that has exactly one right form, in one preview and one question.

use std::path::PathBuf;

use serde_json::Value;

use super::session::Session;
use super::{check as check_command, health};
use crate::check::{self, NOTHING_TO_CHECK, Request};
use crate::disk::Disk;
use crate::fix::{self, Proposal, Settled};
use crate::policy::ProfileChoice;
use crate::report::text::{Line, Page, Tone, counted, tally};
use crate::report::{Failure, Finding, Report};
use crate::workflow::Workflow;
use crate::workflows::planning::{self, Planning};
use crate::workflows::{self, WORKFLOWS};

/// Repair what has exactly one right repair
///
/// Corrects the plan files to match the evidence, changing the fewest characters. It shows the diff and asks first.
/// The findings and the exit code are those of `check` afterwards.
///
/// With no PATH it repairs only the nearest .planning/, and reports as `health` does. If there is none, it is `fix .`
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor fix .              show the change to every workflow here, and ask
  plan-doctor fix . --dry-run    only show it
  plan-doctor fix . --yes        apply it, in a script or a hook")]
pub struct Arguments {
    /// Repair every workflow at or below PATH
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Apply the change without asking
    #[arg(short, long)]
    yes: bool,
    /// The workflow that wrote .planning/ [default: auto]
    #[arg(long)]
    profile: Option<ProfileChoice>,
}

/// What came of offering a proposal.
#[derive(Default)]
struct Attempt {
    /// Empty if the question has shown it already.
    diff: String,
    files_written: usize,
    refusal: Option<Failure>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    if !arguments.paths.is_empty() {
        return every_workflow(&arguments.paths, arguments, session);
    }
    if session.project.find_upward(planning::DIRECTORY_NAME).is_none() {
        match every_workflow(&[PathBuf::from(".")], arguments, session) {
            // Callers of the bare command expect the finding that `.planning/` is missing.
            Err(failure) if failure.code == NOTHING_TO_CHECK => {}
            outcome => return outcome,
        }
    }
    Ok(nearest_planning(arguments, session))
}

fn every_workflow(paths: &[PathBuf], arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let request = Request { fail_on: session.fail_on, profile: arguments.profile, ..Request::new(WORKFLOWS, paths) };
    let (proposal, refusals) = check::propose(&request, &session.policy, &workflows::rules())?;
    let mut attempt = offer(&proposal, arguments, session);
    let outcome = check::run(&request, &session.policy)?;
    for notice in &outcome.notices {
        session.notice(notice);
    }
    for refusal in refusals {
        match attempt.refusal {
            None => attempt.refusal = Some(refusal),
            Some(_) => session.notice(&refusal.message),
        }
    }
    let mut report = check_command::report(outcome, &request, session);
    let is_done = attempt.refusal.is_none() && attempt.files_written == proposal.repair.file_count();
    if is_done && report.findings.iter().any(Finding::is_fixable) {
        session.notice("what a checkout's own plan-doctor.toml turns off, ignores or excludes is not repaired");
    }
    report.failed &= !arguments.dry_run;
    Ok(completed(report, &proposal, attempt, session))
}

fn nearest_planning(arguments: &Arguments, session: &Session) -> Report {
    let (home, profile) = (health::nearest(&session.project), session.profile(arguments.profile));
    let planning = Planning::read(&Disk, &home, profile);
    let settled = fix::propose(
        &home,
        &planning,
        |files| Some(Planning::read(files, &home, profile)),
        |planning| session.policy.screen(planning.check()).kept,
    );
    let Settled { proposal, repaired } = match settled {
        Ok(settled) => settled,
        Err(error) => {
            let attempt = Attempt { refusal: Some(Failure::of_repair(&error, &session.project)), ..Attempt::default() };
            return completed(health::report(&planning, session), &Proposal::default(), attempt, session);
        }
    };
    let attempt = offer(&proposal, arguments, session);
    let is_repaired = attempt.files_written == proposal.repair.file_count();
    let mut report = health::report(repaired.as_ref().filter(|_| is_repaired).unwrap_or(&planning), session);
    report.failed &= !(arguments.dry_run && planning.exists);
    completed(report, &proposal, attempt, session)
}

/// Shows the change, asks unless told not to, and writes.
fn offer(proposal: &Proposal, arguments: &Arguments, session: &Session) -> Attempt {
    let mut attempt = Attempt { diff: proposal.repair.diff(&session.project), ..Attempt::default() };
    if arguments.dry_run || proposal.repair.is_empty() {
        return attempt;
    }
    if !arguments.yes {
        attempt.refusal =
            session.confirm(&[], &mut attempt.diff, &format!("Change {}?", extent(proposal))).require().err();
    }
    if attempt.refusal.is_none() {
        (attempt.files_written, attempt.refusal) = session.apply(&proposal.repair);
    }
    attempt
}

/// `3 lines`, or `3 lines in 2 files`.
fn extent(proposal: &Proposal) -> String {
    let lines = counted(proposal.changes.len(), "line");
    match proposal.repair.file_count() {
        0 | 1 => lines,
        files => format!("{lines} in {files} files"),
    }
}

/// Adds the changes to the report of `check` or `health`, and leaves their tables out of the text.
fn completed(mut report: Report, proposal: &Proposal, attempt: Attempt, session: &Session) -> Report {
    let (extent, left) = (extent(proposal), tally(&report.findings));
    let (written, files) = (attempt.files_written, proposal.repair.file_count());
    let closing = match attempt.refusal {
        _ if 0 < written && written < files => vec![Line::plain(format!("Changed only {written} of {files} files"))],
        _ if written > 0 => {
            vec![Line::new(Tone::Good, format!("Changed {extent}")).then(Tone::Plain, format!("; {left} left"))]
        }
        Some(_) => Vec::new(),
        None if !proposal.repair.is_empty() => {
            vec![Line::plain(format!("Would change {extent}; run without --dry-run to apply"))]
        }
        None if report.findings.is_empty() => vec![Line::plain("Nothing to repair")],
        None => vec![Line::plain(format!("Nothing has exactly one right repair; {left} left"))],
    };
    report.set("changes", proposal.changes.iter().map(|change| change.to_json(&session.project)).collect::<Value>());
    report.set("changed", written > 0);
    report.text = Page { layout: report.text.layout, diff: Some(attempt.diff), closing, ..Page::default() };
    Report { refusal: attempt.refusal, ..report }
}
