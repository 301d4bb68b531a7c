//! This module words a migration: its preview, the report's keys and the closing lines.

use serde_json::{Value, json};

use super::migration::{Migration, StepStatus};
use super::step::{MigrationStep, StepKind};
use crate::repair::journal::Changes;
use crate::report::text::{PageLine, Tone, counted};
use crate::report::{Report, Severity};
use crate::workflows::planning::model::{Flavor, Profile, WorkflowAction};

const WARNING: Tone = Tone::Of(Severity::Warning);
const ERROR: Tone = Tone::Of(Severity::Error);

/// Why a repair that is needed was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoldReason {
    DryRun,
    Auto,
    NoConsent,
}

/// Returns what to show above the diff, and the question to ask below it.
pub fn prompt(step: &MigrationStep) -> (Vec<PageLine>, &'static str) {
    if step.kind == StepKind::Roadmap {
        let title = PageLine::new(Tone::Strong, "ROADMAP.md is in Kata's old format.");
        return (vec![title, PageLine::default()], "Convert it?");
    }
    let title = PageLine::new(Tone::Strong, "Some phase directories share a number.");
    let mut lines = vec![title, PageLine::default()];
    lines.extend(move_lines(&step.changes, ""));
    for warning in &step.warnings {
        lines.push(PageLine::new(WARNING, "  note: ").then(Tone::Plain, &warning.message));
    }
    lines.push(PageLine::default());
    lines.push(PageLine::plain(format!("Total: {}", total(&step.changes, false))));
    (lines, "Proceed? Anything but y cancels.")
}

/// Fills in the report of a run.
pub fn describe(migration: &Migration, profile: &Profile, hold_reason: HoldReason, report: &mut Report) {
    let is_dry_run = hold_reason == HoldReason::DryRun;
    let changes = if is_dry_run {
        &migration.proposed
    } else {
        &migration.made
    };
    let pair = |from: &str, to: &str| json!({"from": below_phases(from), "to": below_phases(to)});
    let renames: Value = changes.dirs.iter().map(|dir| pair(&dir.from, &dir.to)).collect();
    let merges: Value = changes.merges.iter().map(|half| pair(&half.from, &half.to)).collect();
    report.set("profile", profile.flavor.as_str());
    report.set("roadmap", status_key(&migration.roadmap, "current", "old"));
    report.set("phases", status_key(&migration.phases, "no_collisions", "collisions"));
    report.set("changed", migration.changed);
    report.set("resumed", migration.resumed);
    report.set("renames", renames);
    report.set("merges", merges);
    report.set("commits", migration.commits.clone());
    report.set("not_committed", migration.not_committed.clone());
    if is_dry_run {
        report.set("diff", migration.diff.as_str());
    }
    report.refusal = migration.errors.first().cloned();
    report.failed |= migration.has_unmade_repair() && !is_dry_run;
    report.text.diff = Some(migration.diff.clone());
    report.text.closing = closing_lines(migration, profile, hold_reason);
}

fn status_key(status: &StepStatus, not_needed: &'static str, needed: &'static str) -> &'static str {
    match status {
        StepStatus::NotNeeded => not_needed,
        StepStatus::Migrated => "migrated",
        StepStatus::Needed => needed,
        StepStatus::NotFound => "not_found",
        StepStatus::Skipped => "skipped",
        StepStatus::Failed(_) => "failed",
    }
}

fn closing_lines(migration: &Migration, profile: &Profile, hold_reason: HoldReason) -> Vec<PageLine> {
    let mut lines = Vec::new();
    if migration.resumed {
        lines.push(PageLine::plain("Resumed an interrupted migration."));
    }
    lines.extend(move_lines(&migration.made, ""));
    for message in &migration.commits {
        lines.push(PageLine::new(Tone::Faint, "  committed: ").then(Tone::Plain, message));
    }
    for note in &migration.not_committed {
        lines.push(PageLine::new(WARNING, "  not committed: ").then(Tone::Plain, note));
    }
    lines.extend(move_lines(&migration.proposed, "would "));
    // The report prints the first error at its end; any other would go unsaid.
    for error in &migration.errors {
        if error.message != migration.errors[0].message {
            let code = PageLine::new(ERROR, format!("error[{}]", error.code));
            lines.push(code.then(Tone::Plain, format!(": {}", error.message)));
        }
    }
    if !lines.is_empty() {
        lines.push(PageLine::default());
    }
    lines.push(status_line(StepKind::Roadmap, migration, profile));
    lines.push(status_line(StepKind::Phases, migration, profile));
    if let Some(advice) = advice_on_unmade_repair(migration, profile, hold_reason) {
        lines.push(PageLine::plain(format!("Next: {advice}")));
    }
    if migration.has_migrated() && profile.flavor == Flavor::Kata {
        let command = profile.command(WorkflowAction::ShowProgress);
        lines.push(PageLine::plain(format!(
            "Next: run {command} to see where the project stands"
        )));
    }
    lines
}

fn status_line(kind: StepKind, migration: &Migration, profile: &Profile) -> PageLine {
    use StepKind::{Phases, Roadmap};
    let (title, status) = match kind {
        Roadmap => ("Roadmap: ", &migration.roadmap),
        Phases => ("Phases:  ", &migration.phases),
    };
    let (tone, word) = match (status, kind) {
        (StepStatus::NotNeeded, Roadmap) => (Tone::Good, "current"),
        (StepStatus::NotNeeded, Phases) => (Tone::Good, "no collisions"),
        (StepStatus::Migrated, _) => (Tone::Good, "migrated"),
        (StepStatus::Needed, Roadmap) => (WARNING, "old format"),
        (StepStatus::Needed, Phases) => (WARNING, "collisions"),
        (StepStatus::NotFound, _) => (WARNING, "not found"),
        (StepStatus::Failed(_), _) => (ERROR, "failed"),
        (StepStatus::Skipped, _) => (Tone::Faint, "skipped"),
    };
    let detail = match (status, kind) {
        (StepStatus::Migrated, Roadmap) => " to the current format".to_owned(),
        (StepStatus::Migrated, Phases) => format!(" ({})", total(&migration.made, true)),
        (StepStatus::Needed, Phases) => format!(" ({})", total(&migration.proposed, false)),
        (StepStatus::Failed(failure), _) => format!(" ({})", failure.code),
        (StepStatus::Skipped, _) if profile.assumed => " (the tree bears no Kata marker)".to_owned(),
        (StepStatus::Skipped, _) if profile.flavor != Flavor::Kata => {
            let flavor = profile.flavor.as_str();
            format!(" (the profile is {flavor}, and only Kata needs this)")
        }
        _ => String::new(),
    };
    let line = PageLine::new(Tone::Strong, title);
    line.then(tone, word).then(Tone::Plain, detail)
}

fn advice_on_unmade_repair(migration: &Migration, profile: &Profile, hold_reason: HoldReason) -> Option<&'static str> {
    if profile.assumed && !migration.resumed {
        return Some("if this is a Kata project, `plan-doctor migrate --profile kata` converts it");
    }
    if !migration.has_unmade_repair() {
        return None;
    }
    match hold_reason {
        HoldReason::DryRun => Some("nothing was written; run it without --dry-run to make these changes"),
        HoldReason::Auto => Some("run `plan-doctor migrate` on a terminal to review and confirm the phase repair"),
        HoldReason::NoConsent if migration.errors.is_empty() => {
            Some("what you declined was left as it is; run `plan-doctor migrate` again to repair it")
        }
        HoldReason::NoConsent => None,
    }
}

/// Returns a line for each merged or renamed directory. `prefix` goes before each verb.
fn move_lines(changes: &Changes, prefix: &str) -> Vec<PageLine> {
    let line = |verb: &str, from: &str, to: &str| {
        let paths = format!("{} → {}", below_phases(from), below_phases(to));
        PageLine::new(Tone::Faint, format!("  {prefix}{verb} ")).then(Tone::Plain, paths)
    };
    let merges = changes.merges.iter().map(|half| line("merge ", &half.from, &half.to));
    let renames = changes.dirs.iter().map(|dir| line("rename", &dir.from, &dir.to));
    merges.chain(renames).collect()
}

/// Returns a text such as `1 directory merged, 2 directories and 3 files renamed, 4 files rewritten`.
fn total(changes: &Changes, is_made: bool) -> String {
    let directories = |count: usize| format!("{count} {}", if count == 1 { "directory" } else { "directories" });
    let mut parts = Vec::new();
    if !changes.merges.is_empty() {
        let verb = if is_made { "merged" } else { "to merge" };
        parts.push(format!("{} {verb}", directories(changes.merges.len())));
    }
    let verb = if is_made { "renamed" } else { "to rename" };
    if !changes.files.is_empty() {
        let files = counted(changes.files.len(), "file");
        parts.push(format!("{} and {files} {verb}", directories(changes.dirs.len())));
    } else if !changes.dirs.is_empty() {
        parts.push(format!("{} {verb}", directories(changes.dirs.len())));
    }
    if !changes.writes.is_empty() {
        let verb = if is_made { "rewritten" } else { "to rewrite" };
        parts.push(format!("{} {verb}", counted(changes.writes.len(), "file")));
    }
    parts.join(", ")
}

/// Returns a journal's path relative to `phases/`.
fn below_phases(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}
