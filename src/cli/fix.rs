//! `fix`: every repair that has exactly one right form, in one preview and one question.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::check as check_command;
use super::session::Session;
use crate::check::{self, Outcome, Request};
use crate::policy::ProfileChoice;
use crate::repair::Proposal;
use crate::report::text::{Line, Page, Tone, counted, tally};
use crate::report::{Failure, Report, Severity};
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
pub struct Arguments {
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

/// What came of offering a proposal.
#[derive(Default)]
struct Attempt {
    /// Empty if the question has shown it already.
    diff: String,
    files_written: usize,
    refusal: Option<Failure>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let paths = &arguments.paths;
    let request = Request {
        fail_on: session.fail_on,
        profile: arguments.profile,
        ..Request::new(WORKFLOWS, paths)
    };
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
    let is_done = attempt.refusal.is_none() && attempt.files_written == proposal.repair.file_count();
    if is_done && has_repairs_left(&outcome, &proposal) {
        session.notice("what a checkout's own plan-doctor.toml turns off or ignores is not repaired");
    }
    let mut report = check_command::report(outcome, &request, session);
    report.failed &= !arguments.dry_run;
    Ok(completed(report, &proposal, attempt, session))
}

/// Whether the check offers a repair that was neither made nor held back.
fn has_repairs_left(outcome: &Outcome, proposal: &Proposal) -> bool {
    let findings = outcome.sections.iter().flat_map(|section| &section.findings);
    findings
        .filter(|finding| finding.fix.is_some())
        .any(|finding| !finding.fixed_files().any(|file| proposal.held_back.contains_key(file)))
}

/// Shows the change, asks unless told not to, and writes.
fn offer(proposal: &Proposal, arguments: &Arguments, session: &Session) -> Attempt {
    let mut attempt = Attempt {
        diff: proposal.repair.diff(&session.project),
        ..Attempt::default()
    };
    if arguments.dry_run || proposal.repair.is_empty() {
        return attempt;
    }
    if !arguments.yes {
        attempt.refusal = session
            .confirm(&[], &mut attempt.diff, &format!("Change {}?", extent(proposal)))
            .require()
            .err();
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

/// Adds the changes to the report of `check`, and leaves its table out of the text.
fn completed(mut report: Report, proposal: &Proposal, attempt: Attempt, session: &Session) -> Report {
    let (extent, left) = (extent(proposal), tally(&report.findings));
    let (written, files) = (attempt.files_written, proposal.repair.file_count());
    let mut closing = match attempt.refusal {
        _ if 0 < written && written < files => vec![Line::plain(format!("Changed only {written} of {files} files"))],
        _ if written > 0 => {
            vec![Line::new(Tone::Good, format!("Changed {extent}")).then(Tone::Plain, format!("; {left} left"))]
        }
        Some(_) => Vec::new(),
        None if !proposal.repair.is_empty() => {
            vec![Line::plain(format!(
                "Would change {extent}; run without --dry-run to apply"
            ))]
        }
        None if !proposal.held_back.is_empty() => vec![Line::plain(format!("Changed nothing; {left} left"))],
        None if report.findings.is_empty() => vec![Line::plain("Nothing to repair")],
        None => vec![Line::plain(format!(
            "Nothing has exactly one right repair; {left} left"
        ))],
    };
    let mut held_back = Vec::new();
    for (file, reason) in &proposal.held_back {
        let path = session.project.relative(file);
        closing.push(Line::new(
            Tone::Of(Severity::Warning),
            format!("Not repaired: {path} is {reason}"),
        ));
        held_back.push(json!({"path": path, "message": format!("it is {reason}")}));
    }
    report.set("held_back", held_back);
    report.set("changes", proposal.changes.iter().map(|change| json!({"rule": change.rule, "path": session.project.relative(&change.path), "line": change.line})).collect::<Value>());
    report.set("changed", written > 0);
    report.text = Page {
        layout: report.text.layout,
        diff: Some(attempt.diff),
        closing,
        ..Page::default()
    };
    Report {
        refusal: attempt.refusal,
        ..report
    }
}
