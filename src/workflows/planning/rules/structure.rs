//! The check `structure`: the files are there, and can be read.

use crate::git;
use crate::report::{CHECK_BLOCKED, Finding, Location, Rule, Severity};
use crate::text::frontmatter::Flaw;
use crate::workflows::planning::model::load::{JOURNAL_NAME, Planning};
use crate::workflows::planning::model::profile::{Action, Profile};
use crate::workflows::planning::model::tree::Tree;

pub static PLANNING_DIR_MISSING: Rule = Rule {
    id: "planning_dir_missing",
    severity: Severity::Error,
    naming_keys: &[],
    summary: "There is no `.planning/` directory.",
    why: "Nothing could be checked. The search goes upward from the working directory, as far as the git top level.",
    bad: "README.md\nsrc/",
    good: "README.md\nsrc/\n.planning/",
};

pub static REQUIRED_FILE_MISSING: Rule = Rule {
    id: "required_file_missing",
    severity: Severity::Error,
    naming_keys: &["file"],
    summary: "A file that the workflow reads at every step is absent.",
    why: "Without STATE.md or ROADMAP.md an agent has to guess where the project stands. It is only a warning for \
          PROJECT.md, for Towline's config.json, and in a project that has not begun. A roadmap that was archived \
          with its milestone is info. In strict mode every absent file is an error.",
    bad: ".planning/ROADMAP.md\n.planning/phases/01-store/",
    good: ".planning/PROJECT.md\n.planning/ROADMAP.md\n.planning/STATE.md\n.planning/phases/01-store/",
};

pub static MIGRATION_INTERRUPTED: Rule = Rule {
    id: "migration_interrupted",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A run of `migrate` stopped halfway.",
    why: "Its journal is still there, so some directories may have their new numbers while the files that refer to \
          them have the old ones. Running `migrate` again finishes the work.",
    bad: ".planning/.plan-doctor-journal.json\n.planning/phases/active/tmp-1-api/",
    good: ".planning/phases/active/03-api/",
};

pub static FILE_NAME_CASE: Rule = Rule {
    id: "file_name_case",
    severity: Severity::Warning,
    naming_keys: &["file"],
    summary: "A required file exists only in another letter case.",
    why: "The workflow finds it on macOS and Windows, and not on Linux or in CI. It is read and checked all the same.",
    bad: ".planning/roadmap.md",
    good: ".planning/ROADMAP.md",
};

pub fn check(planning: &Planning, tree: &Tree) -> Vec<Finding> {
    if !planning.exists {
        return vec![planning_dir_missing(tree)];
    }
    let mut findings: Vec<_> =
        tree.unreadable.iter().map(|file| Finding::unreadable(&file.path, &file.cause)).collect();
    findings.extend(state_over_limit(tree));
    if !tree.is_unreadable() {
        findings.extend(planning.required_files(tree).filter_map(|name| required_file(tree, name)));
    }
    if !tree.profile.is_strict() {
        findings.extend(migration_interrupted(tree));
        findings.extend(conflicts(tree));
    }
    findings
}

fn state_over_limit(tree: &Tree) -> Option<Finding> {
    let state = tree.state.as_ref()?;
    let Some(Flaw::OverLimit(limit)) = state.frontmatter.flaw else { return None };
    Some(Finding::unreadable(state.source.path(), &format!("its frontmatter {limit}")))
}

fn planning_dir_missing(tree: &Tree) -> Finding {
    let start = match tree.profile {
        Profile { assumed: true, .. } => "/gsd-new-project, /kata-new-project or /dev:begin".to_owned(),
        profile => profile.command(Action::Start),
    };
    let fix = format!("run this inside the project, or start one with {start}");
    Finding::new(
        &PLANNING_DIR_MISSING,
        Location::path(&tree.path),
        "there is no .planning/ directory here or above",
        fix,
    )
}

fn required_file(tree: &Tree, name: &'static str) -> Option<Finding> {
    let finding = match tree.listing.find(name, tree.profile.mode.case()) {
        Some(entry) if entry.name() == name => return None,
        Some(entry) => {
            let message =
                format!("{name} is spelled {}, which a case-sensitive file system will not find", entry.name());
            Finding::new(&FILE_NAME_CASE, Location::path(&entry.path), message, format!("rename it to {name}"))
        }
        None => missing_file(tree, name),
    };
    Some(finding.with("file", name))
}

fn missing_file(tree: &Tree, name: &str) -> Finding {
    let (profile, is_roadmap) = (&tree.profile, name == "ROADMAP.md");
    let has_begun = tree.has("ROADMAP.md") || !tree.directories.is_empty();
    let start = profile.command(if is_roadmap { Action::WriteRoadmap } else { Action::Start });
    let restore = format!("restore {name} from version control, or write it; in a new project, run {start}");
    let (severity, message, fix) = match name {
        _ if profile.is_strict() => (Severity::Error, "is missing", format!("run {start}, or create {name}")),
        _ if is_roadmap && tree.archive.has_roadmap() => (
            Severity::Info,
            "is archived, as is usual between milestones",
            format!("run {} to start the next", profile.command(Action::StartMilestone)),
        ),
        "STATE.md" | "ROADMAP.md" if has_begun => (Severity::Error, "is missing", restore),
        "STATE.md" | "ROADMAP.md" => {
            (Severity::Warning, "is missing: the project has not begun", format!("run {start}"))
        }
        _ => (Severity::Warning, "is missing", restore),
    };
    Finding::new(&REQUIRED_FILE_MISSING, Location::path(tree.path.join(name)), format!("{name} {message}"), fix)
        .severity(severity)
}

pub fn migration_interrupted(tree: &Tree) -> Option<Finding> {
    let journal = tree.listing.find(JOURNAL_NAME, tree.profile.mode.case())?;
    // A migration keeps its journal until it has committed, and a hook that runs `check` must not block that commit.
    if git::is_within_our_commit() {
        return None;
    }
    let (message, fix) = ("a migration was interrupted", "run `plan-doctor migrate` to finish it");
    Some(
        Finding::new(&MIGRATION_INTERRUPTED, Location::path(&journal.path), message, fix)
            .names_command("plan-doctor migrate"),
    )
}

fn conflicts(tree: &Tree) -> impl Iterator<Item = Finding> {
    let documents = tree.directories.iter().flat_map(|directory| directory.documents());
    let in_phases =
        documents.filter_map(|document| Some(Location::line(document.source.as_ref()?, document.conflict_line?)));
    tree.conflicts.iter().cloned().chain(in_phases).map(Finding::merge_conflict)
}

pub fn check_blocked(tree: &Tree, title: &str, needs: &str) -> Finding {
    let entry = tree.listing.find(needs, tree.profile.mode.case());
    let path = entry.map_or_else(|| tree.path.join(needs), |entry| entry.path.clone());
    let fix = format!("{} {needs}, then run the command again", if entry.is_some() { "mend" } else { "supply" });
    Finding::new(&CHECK_BLOCKED, Location::path(path), format!("the check \"{title}\" cannot run without {needs}"), fix)
        .severity(if tree.profile.is_strict() { Severity::Error } else { Severity::Info })
        .with("needs", needs)
}
