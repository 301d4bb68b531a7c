use serde_json::{Value, json};

use super::health;
use super::session::{Consent, Session};
use crate::disk::repair::{Repair, RepairError};
use crate::policy::ProfileChoice;
use crate::report::text::{Line, Page, Tone, counted, tally};
use crate::report::{Failure, Report};
use crate::workflows::planning::repair::{Change, Draft};
use crate::workflows::planning::{self, Planning};

/// Each round can uncover a finding that the last one's hid; there are fewer such rules than this.
const MAX_ROUNDS: usize = 8;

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

struct Proposal {
    repair: Repair,
    changes: Vec<Change>,
    /// The model once the repair is applied.
    repaired: Planning,
}

pub fn run(arguments: &Arguments, session: &Session) -> Result<Report, Failure> {
    let planning = health::load(arguments.profile, session);
    let refuse = |error: RepairError| Failure::of_repair(&error, &session.project);
    let Proposal { repair, changes, repaired } = match propose(&planning, session) {
        Ok(proposal) => proposal,
        Err(error) => return Ok(Report { refusal: Some(refuse(error)), ..report(&planning, &[], session) }),
    };
    let (diff, lines) = (repair.diff(&session.project), counted(changes.len(), "line"));
    let is_wanted = !arguments.dry_run && !repair.is_empty();
    let consent = (is_wanted && !arguments.yes).then(|| session.confirm(&[], &diff, &format!("Change {lines}?")));
    let write = || consent.map_or(Ok(()), Consent::require).and_then(|()| repair.apply().map_err(refuse));
    let refusal = is_wanted.then(write).and_then(Result::err);
    let changed = is_wanted && refusal.is_none();

    let mut report = report(if changed { &repaired } else { &planning }, &changes, session);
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
    let was_shown = consent.is_some_and(|consent| consent != Consent::NoTerminal);
    report.text.diff = (!was_shown).then_some(diff);
    report.text.closing.extend(closing);
    report.set("changed", changed);
    Ok(Report { failed: report.failed && !(arguments.dry_run && planning.exists), refusal, ..report })
}

/// Mends in memory until nothing fixable is left, so that a second run has nothing to do.
fn propose(planning: &Planning, session: &Session) -> Result<Proposal, RepairError> {
    let (mut draft, mut repaired) = (Draft::default(), planning.clone());
    for _ in 0..MAX_ROUNDS {
        let drafts = draft.add(&planning.root.path, &session.policy.screen(planning::diagnose(&repaired)).kept)?;
        if drafts.is_empty() {
            break;
        }
        repaired = repaired.revised(&drafts);
    }
    let (repair, changes) = draft.finish();
    Ok(Proposal { repair, changes, repaired })
}

/// The report of `health`, with the changes, and without its table of checks in the text.
fn report(planning: &Planning, changes: &[Change], session: &Session) -> Report {
    let mut report = health::report(planning, session);
    let changes = changes
        .iter()
        .map(|Change { rule, path, line }| json!({"rule": rule, "path": session.project.relative(path), "line": line}));
    report.set("changes", changes.collect::<Value>());
    report.set("changed", false);
    report.text = Page { listing: std::mem::take(&mut report.text.listing), ..Page::default() };
    report
}
