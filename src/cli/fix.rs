//! `plan-doctor fix` makes every repair that has exactly one right form, in one preview and one question.

use std::path::PathBuf;

use serde_json::json;

use super::check as check_command;
use super::offer::{Offer, WriteMode};
use super::session::Session;
use crate::check::{self, Request};
use crate::disk::Project;
use crate::policy::ProfileChoice;
use crate::repair::Proposal;
use crate::report::text::{PageLine, Tone, counted, tally};
use crate::report::{Failure, Finding, Report, Severity};
use crate::workflows::{self, WORKFLOWS};

/// Repair what has exactly one right repair
///
/// Corrects the plan files to match the evidence, changing the fewest characters. It shows the diff and asks first.
/// The findings and the exit code are those of `check` afterwards.
///
/// It writes only at or below PATH, and never to what is excluded or archived.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor fix              show the change to every workflow here, and ask
  plan-doctor fix .planning    only that of one workflow
  plan-doctor fix --dry-run    only show it
  plan-doctor fix --yes        apply it, in a script or a hook")]
pub struct FixArguments {
    /// Repair every workflow at or below PATH
    #[arg(value_name = "PATH", default_value = ".")]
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

pub fn run(arguments: &FixArguments, session: &Session) -> Result<Report, Failure> {
    let paths = &arguments.paths;
    let request = Request {
        fail_on: session.fail_on,
        profile: arguments.profile,
        ..Request::new(WORKFLOWS, paths)
    };
    let (proposal, refusals) = check::propose(&request, &session.policy, &workflows::rules())?;
    let mode = WriteMode::from_flags(
        arguments.dry_run,
        arguments.yes,
        format!("Change {}?", extent(&proposal)),
    );
    let mut offer = Offer::carry_out(&proposal.repair, mode, &session.project);

    let outcome = check::run(&request, &session.policy)?;
    for notice in &outcome.notices {
        session.notice(notice);
    }
    for refusal in refusals {
        match offer.refusal {
            None => offer.refusal = Some(refusal),
            Some(_) => session.notice(&refusal.message),
        }
    }
    let is_done = offer.refusal.is_none() && offer.files_written == proposal.repair.file_count();
    let mut findings = outcome.sections.iter().flat_map(|section| &section.findings);
    if is_done && findings.any(|finding| was_passed_over(finding, &proposal)) {
        session.notice("what a checkout's own plan-doctor.toml turns off or ignores is not repaired");
    }
    let mut report = check_command::report(outcome, &request, session);
    report.failed &= !arguments.dry_run;
    add_changes(&mut report, &proposal, offer, &session.project);
    Ok(report)
}

/// Tells whether a finding has a fix that was neither made nor held back.
fn was_passed_over(finding: &Finding, proposal: &Proposal) -> bool {
    finding.fix.is_some() && !finding.fixed_files().any(|file| proposal.held_back.contains_key(file))
}

/// Returns `3 lines`, or `3 lines in 2 files`.
fn extent(proposal: &Proposal) -> String {
    let lines = counted(proposal.changes.len(), "line");
    match proposal.repair.file_count() {
        0 | 1 => lines,
        files => format!("{lines} in {files} files"),
    }
}

/// Adds the changes to the report of `check`, and leaves its table out of the text.
fn add_changes(report: &mut Report, proposal: &Proposal, offer: Offer, project: &Project) {
    let mut closing = Vec::from_iter(verdict(proposal, &offer, &report.findings));
    let mut held_back = Vec::new();
    for (file, reason) in &proposal.held_back {
        let path = project.relative(file);
        closing.push(PageLine::new(
            Tone::Of(Severity::Warning),
            format!("Not repaired: {path} is {reason}"),
        ));
        held_back.push(json!({"path": path, "message": format!("it is {reason}")}));
    }
    let mut changes = Vec::new();
    for change in &proposal.changes {
        changes.push(json!({"rule": change.rule, "path": project.relative(&change.path), "line": change.line}));
    }
    report.set("held_back", held_back);
    report.set("changes", changes);
    report.set("changed", offer.files_written > 0);
    report.text.opening.clear();
    report.text.table = None;
    report.text.diff = Some(offer.unshown_diff);
    report.text.closing = closing;
    report.refusal = offer.refusal;
}

/// Returns the line that sums up the run, or `None` if the refusal says it all.
fn verdict(proposal: &Proposal, offer: &Offer, findings: &[Finding]) -> Option<PageLine> {
    let files = proposal.repair.file_count();
    let left = tally(findings);
    let line = if files > 0 && offer.files_written == files {
        PageLine::new(Tone::Good, format!("Changed {}", extent(proposal))).then(Tone::Plain, format!("; {left} left"))
    } else if offer.files_written > 0 {
        PageLine::plain(format!("Changed only {} of {files} files", offer.files_written))
    } else if offer.refusal.is_some() {
        return None;
    } else if files > 0 {
        PageLine::plain(format!(
            "Would change {}; run without --dry-run to apply",
            extent(proposal)
        ))
    } else if !proposal.held_back.is_empty() {
        PageLine::plain(format!("Changed nothing; {left} left"))
    } else if findings.is_empty() {
        PageLine::plain("Nothing to repair")
    } else {
        PageLine::plain(format!("Nothing has exactly one right repair; {left} left"))
    };
    Some(line)
}
