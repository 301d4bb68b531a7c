//! `plan-doctor fix` previews the repairs of every workflow, asks, and makes them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::json;

use super::check as check_command;
use super::offer::{self, Consent, Offer, WriteMode};
use super::session::Session;
use crate::check::{self, Request};
use crate::disk::Project;
use crate::policy::ProfileChoice;
use crate::repair::{Grade, Proposal};
use crate::report::text::{PageLine, Tone, counted, tally};
use crate::report::{Failure, Finding, Report, Severity, count_fixable};
use crate::workflows::WORKFLOWS;

/// Repair the plan files
///
/// Corrects the plan files to match the evidence, changing the fewest characters. It shows the diff and asks first.
/// The findings and the exit code are those of `check` afterwards.
///
/// A sure repair is the only right one. A likely repair is what the evidence points to: it gets a question of its own,
/// and --yes makes it only with --likely.
///
/// It writes only at or below PATH, and never to what is excluded or archived.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor fix              show the change to every workflow here, and ask
  plan-doctor fix .planning    only that of one workflow
  plan-doctor fix --dry-run    only show it
  plan-doctor fix --yes        apply the sure repairs, in a script or a hook
  plan-doctor fix --likely     show the likely repairs too, and ask once")]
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
    /// Make the likely repairs too
    #[arg(long)]
    likely: bool,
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
    let grade = if arguments.likely { Grade::Likely } else { Grade::Sure };
    let (mut proposal, refusals) = check::propose(&request, &session.policy, grade)?;
    let mut offer = put_to_user(&proposal, arguments, &session.project);
    let is_asked = !arguments.dry_run && !arguments.yes && offer::can_ask();
    if is_asked && grade == Grade::Sure && offer.refusal.is_none() {
        offer_likely_repairs(&mut proposal, &mut offer, &request, arguments, session)?;
    }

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
    if is_done && findings.any(|finding| was_passed_over(finding, &proposal, grade)) {
        session.notice("what a checkout's own plan-doctor.toml turns off or ignores is not repaired");
    }
    let mut report = check_command::report(outcome, &request, session);
    report.failed &= !arguments.dry_run;
    add_changes(&mut report, &proposal, offer, &session.project);
    Ok(report)
}

fn put_to_user(proposal: &Proposal, arguments: &FixArguments, project: &Project) -> Offer {
    let question = format!("Change {}?", extent(proposal));
    let mut mode = WriteMode::from_flags(arguments.dry_run, arguments.yes, question);
    if let WriteMode::Ask { summary, .. } = &mut mode {
        *summary = evidence_lines(proposal, project);
    }
    Offer::carry_out(&proposal.repair, mode, project)
}

/// Asks the second question, once the sure repairs are written, and adds what comes of it to theirs.
fn offer_likely_repairs(
    proposal: &mut Proposal,
    offer: &mut Offer,
    request: &Request,
    arguments: &FixArguments,
    session: &Session,
) -> Result<(), Failure> {
    let (likely, refusals) = check::propose(request, &session.policy, Grade::Likely)?;
    let second = put_to_user(&likely, arguments, &session.project);
    // To decline these is no failure, since the command did not ask for them.
    if second.consent != Consent::Given {
        return Ok(());
    }
    offer.refusal = second.refusal.or(refusals.into_iter().next());
    offer.files_written += second.files_written;
    proposal.append(likely);
    Ok(())
}

fn evidence_lines(proposal: &Proposal, project: &Project) -> Vec<PageLine> {
    let mut lines = Vec::new();
    if !proposal.evidence.is_empty() {
        lines.push(PageLine::new(Tone::Strong, "Likely repairs rest on this evidence:"));
    }
    for (file, evidence) in &proposal.evidence {
        lines.push(PageLine::plain(format!("  {}: {evidence}", project.relative(file))));
    }
    lines
}

/// Tells whether a finding has a fix, of a grade that was asked for, that was neither made nor held back.
fn was_passed_over(finding: &Finding, proposal: &Proposal, grade: Grade) -> bool {
    let was_asked_for = finding.fix.as_ref().is_some_and(|fix| fix.grade <= grade);
    was_asked_for && !finding.fixed_files().any(|file| proposal.held_back.contains_key(file))
}

/// Returns `3 lines`, or `3 lines in 2 files`.
fn extent(proposal: &Proposal) -> String {
    let lines = counted(proposal.changes.len(), "line");
    let files: BTreeSet<_> = proposal.changes.iter().map(|change| &change.path).collect();
    match files.len() {
        0 | 1 => lines,
        files => format!("{lines} in {files} files"),
    }
}

/// Adds the changes to the report of `check`, and leaves its table out of the text.
fn add_changes(report: &mut Report, proposal: &Proposal, offer: Offer, project: &Project) {
    let mut closing = Vec::from_iter(verdict(proposal, &offer, &report.findings));
    let likely = count_fixable(&report.findings, Grade::Likely);
    if likely > 0 && proposal.evidence.is_empty() {
        let findings = counted(likely, "finding");
        closing.push(PageLine::plain(format!("With --likely, it can also repair {findings}")));
    }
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
    let mut evidence = Vec::new();
    for (file, message) in &proposal.evidence {
        evidence.push(json!({"path": project.relative(file), "message": message}));
    }
    if !evidence.is_empty() {
        report.set("evidence", evidence);
    }
    report.set("held_back", held_back);
    report.set("changes", changes);
    report.set("changed", offer.files_written > 0);
    report.text.opening.clear();
    if !offer.unshown_diff.is_empty() {
        closing.splice(0..0, evidence_lines(proposal, project));
    }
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
        PageLine::plain(format!("Nothing to repair without your judgement; {left} left"))
    };
    Some(line)
}
