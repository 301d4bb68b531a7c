use serde_json::{Value, json};

use super::health;
use super::session::{Consent, Session};
use crate::disk::repair::{Repair, RepairError};
use crate::fix::{self, Change, Proposal};
use crate::policy::ProfileChoice;
use crate::report::text::{Line, Page, Tone, counted, tally};
use crate::report::{Failure, Report};
use crate::workflow::Workflow;
use crate::workflows::planning::Planning;

/// Repair the .planning/ drift that has exactly one right repair
///
/// Corrects STATE.md and ROADMAP.md to match the plans and summaries on disk, changing the fewest characters. It shows
/// the diff and asks first. The findings and the exit code are those of `health` afterwards.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  plan-doctor fix              show the change and ask
  plan-doctor fix --dry-run    only show it
  plan-doctor fix --yes        apply it, in a script or a hook")]
pub struct Arguments {
    /// Show the diff and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Apply the change without asking
    #[arg(short, long)]
    yes: bool,
    /// The workflow that wrote the files [default: auto]
    #[arg(long)]
    profile: Option<ProfileChoice>,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let planning = health::load(arguments.profile, session);
    let Proposal { repair, changes, repaired } = match propose(&planning, arguments, session) {
        Ok(proposal) => proposal,
        Err(error) => {
            let refusal = Some(Failure::of_repair(&error, &session.project));
            return Ok(Report { refusal, ..report(&planning, &[], session) });
        }
    };
    let (diff, lines) = (repair.diff(&session.project), counted(changes.len(), "line"));
    let (mut was_shown, mut refusal, mut changed) = (false, None, false);
    if !arguments.dry_run && !repair.is_empty() {
        let mut consent = Consent::Given;
        if !arguments.yes {
            consent = session.confirm(&[], &diff, &format!("Change {lines}?"));
            was_shown = consent != Consent::NoTerminal;
        }
        refusal = write(&repair, consent, session).err();
        changed = refusal.is_none();
    }

    let mut report = report(repaired.as_ref().filter(|_| changed).unwrap_or(&planning), &changes, session);
    let left = tally(&report.findings);
    let closing = match &refusal {
        Some(_) => None,
        None if changed => {
            Some(Line::new(Tone::Good, format!("Changed {lines}")).then(Tone::Plain, format!("; {left} left")))
        }
        None if repair.is_empty() && report.findings.is_empty() => Some(Line::plain("Nothing to repair")),
        None if repair.is_empty() => Some(Line::plain(format!("Nothing has exactly one right repair; {left} left"))),
        None => Some(Line::plain(format!("Would change {lines}; run without --dry-run to apply"))),
    };
    report.text.diff = (!was_shown).then_some(diff);
    report.text.closing.extend(closing);
    report.set("changed", changed);
    Ok(Report { failed: report.failed && !(arguments.dry_run && planning.exists), refusal, ..report })
}

fn propose(planning: &Planning, arguments: &Arguments, session: &Session) -> Result<Proposal<Planning>, RepairError> {
    let (home, profile) = (&planning.root.path, session.profile(arguments.profile));
    fix::propose(
        home,
        planning,
        |files| Planning::read(files, home, profile),
        |planning| session.policy.screen(planning.check()).kept,
    )
}

fn write(repair: &Repair, consent: Consent, session: &Session) -> Result<(), Failure> {
    consent.require()?;
    repair.apply().map_err(|error| Failure::of_repair(&error, &session.project))
}

/// The report of `health`, with the changes, and without its table of checks in the text.
fn report(planning: &Planning, changes: &[Change], session: &Session) -> Report {
    let mut report = health::report(planning, session);
    let changes = changes
        .iter()
        .map(|Change { rule, path, line }| json!({"rule": rule, "path": session.project.relative(path), "line": line}));
    report.set("changes", changes.collect::<Value>());
    report.set("changed", false);
    report.text = Page { layout: std::mem::take(&mut report.text.layout), ..Page::default() };
    report
}
