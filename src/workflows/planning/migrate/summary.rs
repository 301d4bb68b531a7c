//! Words a migration: its preview, the report's keys and the closing lines.

use serde_json::{Value, json};

use super::migration::{Migration, Status};
use super::step::{MigrationStep, StepKind};
use crate::repair::journal::Changes;
use crate::report::text::{Line, Tone, counted};
use crate::report::{Report, Severity};
use crate::workflows::planning::model::{Flavor, Profile, WorkflowAction};

/// Why a repair that is needed was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restraint {
    DryRun,
    Auto,
    NoConsent,
}

/// What to show above the diff, and the question to ask below it.
pub fn prompt(step: &MigrationStep) -> (Vec<Line>, &'static str) {
    if step.kind == StepKind::Roadmap {
        return (
            vec![
                Line::new(Tone::Strong, "ROADMAP.md is in Kata's old format."),
                Line::default(),
            ],
            "Convert it?",
        );
    }
    let mut lines = vec![
        Line::new(Tone::Strong, "Some phase directories share a number."),
        Line::default(),
    ];
    lines.extend(moves(&step.changes, ""));
    let warnings = step
        .warnings
        .iter()
        .map(|warning| Line::new(Tone::Of(Severity::Warning), "  note: ").then(Tone::Plain, &warning.message));
    lines.extend(warnings.chain([
        Line::default(),
        Line::plain(format!("Total: {}", total(&step.changes, false))),
    ]));
    (lines, "Proceed? Anything but y cancels.")
}

pub fn describe(migration: &Migration, profile: &Profile, restraint: Restraint, report: &mut Report) {
    let listed = if restraint == Restraint::DryRun {
        &migration.proposed
    } else {
        &migration.made
    };
    let pair = |from: &str, to: &str| json!({"from": label(from), "to": label(to)});
    report.set("profile", profile.flavor.as_str());
    report.set("roadmap", key(&migration.roadmap, "current", "old"));
    report.set("phases", key(&migration.phases, "no_collisions", "collisions"));
    report.set("changed", migration.changed);
    report.set("resumed", migration.resumed);
    report.set(
        "renames",
        listed
            .dirs
            .iter()
            .map(|each| pair(&each.from, &each.to))
            .collect::<Value>(),
    );
    report.set(
        "merges",
        listed
            .merges
            .iter()
            .map(|each| pair(&each.from, &each.to))
            .collect::<Value>(),
    );
    report.set("commits", migration.commits.clone());
    report.set("not_committed", migration.not_committed.clone());
    if restraint == Restraint::DryRun {
        report.set("diff", migration.diff.as_str());
    }
    report.refusal = migration.errors.first().cloned();
    report.failed |= migration.holds_back() && restraint != Restraint::DryRun;
    report.text.diff = Some(migration.diff.clone());
    report.text.closing = closing(migration, profile, restraint);
}

fn key(status: &Status, sound: &'static str, needed: &'static str) -> &'static str {
    match status {
        Status::Sound => sound,
        Status::Migrated => "migrated",
        Status::Needed => needed,
        Status::NotFound => "not_found",
        Status::Skipped => "skipped",
        Status::Failed(_) => "failed",
    }
}

fn closing(migration: &Migration, profile: &Profile, restraint: Restraint) -> Vec<Line> {
    let mut lines: Vec<Line> = moves(&migration.made, "").collect();
    lines.extend(
        migration
            .commits
            .iter()
            .map(|message| Line::new(Tone::Faint, "  committed: ").then(Tone::Plain, message)),
    );
    for note in &migration.not_committed {
        lines.push(Line::new(Tone::Of(Severity::Warning), "  not committed: ").then(Tone::Plain, note));
    }
    lines.extend(moves(&migration.proposed, "would "));
    // The report's own error is printed last; any other would go unsaid.
    lines.extend(
        migration
            .errors
            .iter()
            .skip(1)
            .filter(|error| error.message != migration.errors[0].message)
            .map(|error| {
                Line::new(Tone::Of(Severity::Error), format!("error[{}]", error.code))
                    .then(Tone::Plain, format!(": {}", error.message))
            }),
    );
    if migration.resumed {
        lines.insert(0, Line::plain("Resumed an interrupted migration."));
    }
    if !lines.is_empty() {
        lines.push(Line::default());
    }
    lines.extend([StepKind::Roadmap, StepKind::Phases].map(|kind| step_line(kind, migration, profile)));
    lines.extend(
        next(migration, profile, restraint)
            .into_iter()
            .map(|advice| Line::plain(format!("Next: {advice}"))),
    );
    lines
}

fn step_line(kind: StepKind, migration: &Migration, profile: &Profile) -> Line {
    let (title, status) = if kind == StepKind::Roadmap {
        ("Roadmap: ", &migration.roadmap)
    } else {
        ("Phases:  ", &migration.phases)
    };
    let warning = Tone::Of(Severity::Warning);
    let (tone, word, detail) = match (status, kind) {
        (Status::Sound, StepKind::Roadmap) => (Tone::Good, "current", String::new()),
        (Status::Sound, StepKind::Phases) => (Tone::Good, "no collisions", String::new()),
        (Status::Migrated, StepKind::Roadmap) => (Tone::Good, "migrated", " to the current format".to_owned()),
        (Status::Migrated, StepKind::Phases) => {
            (Tone::Good, "migrated", format!(" ({})", total(&migration.made, true)))
        }
        (Status::Needed, StepKind::Roadmap) => (warning, "old format", String::new()),
        (Status::Needed, StepKind::Phases) => (
            warning,
            "collisions",
            format!(" ({})", total(&migration.proposed, false)),
        ),
        (Status::NotFound, _) => (warning, "not found", String::new()),
        (Status::Failed(failure), _) => (Tone::Of(Severity::Error), "failed", format!(" ({})", failure.code)),
        (Status::Skipped, _) if profile.assumed => {
            (Tone::Faint, "skipped", " (the tree bears no Kata marker)".to_owned())
        }
        (Status::Skipped, _) if profile.flavor == Flavor::Kata => (Tone::Faint, "skipped", String::new()),
        (Status::Skipped, _) => (
            Tone::Faint,
            "skipped",
            format!(
                " (the profile is {}, and only Kata needs this)",
                profile.flavor.as_str()
            ),
        ),
    };
    Line::new(Tone::Strong, title)
        .then(tone, word)
        .then(Tone::Plain, detail)
}

fn next(migration: &Migration, profile: &Profile, restraint: Restraint) -> Vec<String> {
    let held_back = match restraint {
        _ if profile.assumed && !migration.resumed => {
            Some("if this is a Kata project, `plan-doctor migrate --profile kata` converts it")
        }
        _ if !migration.holds_back() => None,
        Restraint::DryRun => Some("nothing was written; run it without --dry-run to make these changes"),
        Restraint::Auto => Some("run `plan-doctor migrate` on a terminal to review and confirm the phase repair"),
        Restraint::NoConsent if migration.errors.is_empty() => {
            Some("what you declined was left as it is; run `plan-doctor migrate` again to repair it")
        }
        Restraint::NoConsent => None,
    };
    let progress = (migration.has_migrated() && profile.flavor == Flavor::Kata).then(|| {
        format!(
            "run {} to see where the project stands",
            profile.command(WorkflowAction::ShowProgress)
        )
    });
    held_back.map(str::to_owned).into_iter().chain(progress).collect()
}

/// `mood` goes before each verb.
fn moves(changes: &Changes, mood: &'static str) -> impl Iterator<Item = Line> {
    let line = move |verb: &str, from: &str, to: &str| {
        Line::new(Tone::Faint, format!("  {mood}{verb} ")).then(Tone::Plain, format!("{} → {}", label(from), label(to)))
    };
    let merges = changes
        .merges
        .iter()
        .map(move |each| line("merge ", &each.from, &each.to));
    merges.chain(
        changes
            .dirs
            .iter()
            .map(move |each| line("rename", &each.from, &each.to)),
    )
}

/// `1 directory merged, 2 directories and 3 files renamed, 4 files rewritten`.
fn total(changes: &Changes, is_made: bool) -> String {
    let directories = |count: usize| format!("{count} {}", if count == 1 { "directory" } else { "directories" });
    let (merges, dirs, files, writes) = (
        changes.merges.len(),
        changes.dirs.len(),
        changes.files.len(),
        changes.writes.len(),
    );
    let and_files = if files > 0 {
        format!(" and {}", counted(files, "file"))
    } else {
        String::new()
    };
    let parts = [
        (merges, directories(merges), ["to merge", "merged"]),
        (dirs + files, directories(dirs) + &and_files, ["to rename", "renamed"]),
        (writes, counted(writes, "file"), ["to rewrite", "rewritten"]),
    ];
    let parts = parts
        .iter()
        .filter(|(count, _, _)| *count > 0)
        .map(|(_, what, verb)| format!("{what} {}", verb[usize::from(is_made)]));
    parts.collect::<Vec<_>>().join(", ")
}

/// A journal's path, relative to `phases/`.
fn label(path: &str) -> &str {
    path.split_once('/').map_or(path, |(_, rest)| rest)
}
