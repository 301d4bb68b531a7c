//! The check `structure`: the files are there, and can be read.

use crate::disk::Source;
use crate::git;
use crate::report::{Advice, CHECK_BLOCKED, Finding, Location, OwnCommand, Rule, Severity};
use crate::text::frontmatter::Flaw;
use crate::text::markdown::Unclosed;
use crate::text::words::is_among;
use crate::workflows::planning::model::{Flavor, JOURNAL_NAME, Planning, PlanningTree, Profile, WorkflowAction};

#[rustfmt::skip]
const SIDE_FOLDERS: &[&str] = &[
    "debug", "todos", "codebase", "quick", "notes", "seeds", "threads", "intel", "spikes", "sketches", "graphs", "reports",
    "issues",
];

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
    summary: "A file that the workflow reads at every step is absent or empty.",
    why: "Without STATE.md or ROADMAP.md an agent has to guess where the project stands. It is only a warning for \
          PROJECT.md, for Towline's config.json, and in a project that has not begun. It is info for a roadmap that was archived \
          with its milestone, in a new workstream, in a Kata project before its first milestone, for an \
          empty PROJECT.md, and where there are only side folders such as `debug/`. In strict \
          mode every absent file is an error.",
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

pub static BLOCK_UNCLOSED: Rule = Rule {
    id: "block_unclosed",
    severity: Severity::Warning,
    naming_keys: &["file"],
    summary: "A code fence or comment in ROADMAP.md, REQUIREMENTS.md or STATE.md never closes.",
    why: "What follows it reads as code or comment, so it was not checked. Nothing that depends on such a roadmap is \
          repaired. The closing line may be missing from an earlier block.",
    bad: "<!-- to be ordered\n\n### Phase 2: Import",
    good: "<!-- to be ordered -->\n\n### Phase 2: Import",
};

pub static PHASE_IDS_UNREAD: Rule = Rule {
    id: "phase_ids_unread",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "The phase ids are more than numbers, so the checks of phases were skipped.",
    why: "GSD's `phase_id_convention` can be `milestone-prefixed` or `bracket`, and its `phase_naming` can be `custom`. \
          Such ids are not read, and a check that did not run must not look like one that passed. The required files \
          and config.json are still checked.",
    bad: "### Phase 1-02: Import\n### [LED.01] 02: Import",
    good: "### Phase 2: Import",
};

pub fn check(planning: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    let mut findings = check_files(planning, tree);
    if planning.exists {
        findings.extend(migration_interrupted(tree));
        findings.extend(conflicts(tree));
        findings.extend(unread_entry(tree));
    }
    findings
}

/// Checks that the files are there and were read whole. Strict mode runs only this part.
pub fn check_files(planning: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    if !planning.exists {
        return vec![planning_dir_missing(planning)];
    }
    let mut findings = Vec::new();
    for file in &tree.unreadable {
        findings.push(Finding::unreadable(&file.path, &file.cause));
    }
    findings.extend(state_over_limit(tree));
    if holds_only_side_work(planning, tree) {
        findings.push(no_project_yet(planning, tree));
    } else if !tree.is_unreadable() {
        for name in planning.required_files(tree) {
            findings.extend(misspelled_file(tree, name));
            findings.extend(missing_file(planning, tree, name));
        }
    }
    if let Some(state) = &tree.state {
        findings.extend(unclosed(&state.source, state.unclosed));
    }
    if let Some(roadmap) = &tree.roadmap {
        findings.extend(unclosed(&roadmap.source, roadmap.unclosed));
    }
    if let Some(requirements) = &tree.requirements {
        findings.extend(unclosed(&requirements.source, requirements.unclosed));
    }
    findings.extend(unread_ids(tree));
    // An agent reads a handoff as prose, so one that does not parse still does its job.
    if let Some(Err(handoff)) = &tree.handoff {
        findings.push(Finding::unreadable(&handoff.path, &handoff.cause).severity(Severity::Info));
    }

    findings
}

/// Tells whether the tree holds only what commands write that need no project, such as the notes of a debugging run.
fn holds_only_side_work(planning: &Planning, tree: &PlanningTree) -> bool {
    let mut folders = tree.listing.directories().peekable();
    let mut files = tree.listing.files();
    !tree.profile.is_strict()
        && planning.workstreams.is_empty()
        && folders.peek().is_some()
        && folders.all(|folder| is_among(&folder.name(), SIDE_FOLDERS))
        && files.all(|file| file.name() == "config.json" || file.name().starts_with('.'))
}

fn no_project_yet(planning: &Planning, tree: &PlanningTree) -> Finding {
    let message = "there is no ROADMAP.md: .planning/ holds only notes and side work";
    let advice = format!("nothing, or run {} to plan a project", start_command(planning, tree));
    let location = Location::path(tree.path.join("ROADMAP.md"));
    let finding = Finding::new(&REQUIRED_FILE_MISSING, location, message, advice);
    finding.severity(Severity::Info).with("file", "ROADMAP.md")
}

fn state_over_limit(tree: &PlanningTree) -> Option<Finding> {
    let state = tree.state.as_ref()?;
    let Some(Flaw::OverLimit(limit)) = state.frontmatter.flaw else {
        return None;
    };
    Some(Finding::unreadable(
        state.source.path(),
        &format!("its frontmatter {limit}"),
    ))
}

fn planning_dir_missing(planning: &Planning) -> Finding {
    let tree = &planning.root;
    let start = match tree.profile {
        Profile { assumed: true, .. } => "/gsd-new-project, /kata-new-project or /dev:begin".to_owned(),
        profile => profile.command(WorkflowAction::Start),
    };
    let advice = format!("run this inside the project, or start one with {start}");
    let location = Location::path(&tree.path);
    if planning.is_of_other_workflow {
        let message = ".planning/ holds the plans of planning-with-files, which are not read";
        return Finding::new(
            &PLANNING_DIR_MISSING,
            location,
            message,
            "run this in a GSD, Kata or Towline project",
        );
    }
    let message = "there is no .planning/ directory here or above";
    Finding::new(&PLANNING_DIR_MISSING, location, message, advice)
}

fn misspelled_file(tree: &PlanningTree, name: &'static str) -> Option<Finding> {
    let entry = tree
        .listing
        .find(name, tree.profile.mode.case())
        .filter(|entry| entry.name() != name)?;
    let message = format!(
        "{name} is spelled {}, which a case-sensitive file system will not find",
        entry.name()
    );
    let location = Location::path(&entry.path);
    let advice = format!("rename it to {name}");
    let finding = Finding::new(&FILE_NAME_CASE, location, message, advice);
    Some(finding.with("file", name))
}

fn missing_file(planning: &Planning, tree: &PlanningTree, name: &'static str) -> Option<Finding> {
    let (path, fault) = match tree.listing.find(name, tree.profile.mode.case()) {
        None => (tree.path.join(name), "is missing"),
        // An empty config.json has a finding of its own, as it does not parse.
        Some(entry) if name != "config.json" && tree.is_empty_file(name) => (entry.path.clone(), "is empty"),
        Some(_) => return None,
    };
    let start = start_command(planning, tree);
    let is_written_by_start = matches!(name, "STATE.md" | "ROADMAP.md");
    let write = format!("write {name}, or restore it if version control has it");
    let is_expected = is_written_by_start && !tree.has_begun();
    let mut message = format!("{name} {fault}");
    let (severity, advice) = if tree.profile.is_strict() {
        (Severity::Error, format!("run {start}, or create {name}"))
    } else if name == "ROADMAP.md" && tree.is_between_milestones() {
        message = format!("{name} is archived, as is usual between milestones");
        (Severity::Info, format!("run {start}"))
    } else if is_expected && awaits_first_milestone(planning, tree) {
        message += &format!(" until {start} starts the first milestone");
        (Severity::Info, format!("run {start}"))
    } else if is_expected {
        message += ": the project has not begun";
        (Severity::Warning, format!("run {start}"))
    } else if name == "PROJECT.md" && tree.has(name) {
        // It is background for an agent, and no step depends on what it says.
        (Severity::Info, write)
    } else if is_written_by_start {
        (Severity::Error, write)
    } else {
        (Severity::Warning, write)
    };
    let location = Location::path(path);
    let finding = Finding::new(&REQUIRED_FILE_MISSING, location, message, advice);
    Some(finding.severity(severity).with("file", name))
}

/// Tells whether the tree is as creating a workstream or a Kata project leaves it, before anything is planned.
fn awaits_first_milestone(planning: &Planning, tree: &PlanningTree) -> bool {
    let is_new_kata = tree.profile.flavor == Flavor::Kata && planning.root.has("PROJECT.md");
    (is_new_kata || (tree.workstream.is_some() && !tree.is_named_project))
        && tree.current_id().is_none()
        && tree.archive.is_empty()
}

/// Returns the command that writes the roadmap and STATE.md. Kata refuses to start a project that has a PROJECT.md,
/// while GSD resumes a start that was interrupted before any milestone.
fn start_command(planning: &Planning, tree: &PlanningTree) -> String {
    let has_project = planning.root.has("PROJECT.md") || tree.has("PROJECT.md");
    let is_started = match tree.profile.flavor {
        Flavor::Towline => false,
        Flavor::Kata => has_project,
        Flavor::Gsd => has_project && !tree.archive.is_empty(),
    };
    let is_workstream = tree.workstream.is_some() && !tree.is_named_project;
    let is_milestone = (is_started || is_workstream || tree.archive.has_roadmap()) && !tree.profile.is_strict();
    let command = tree.profile.command(if is_milestone {
        WorkflowAction::StartMilestone
    } else {
        WorkflowAction::Start
    });
    let Some(name) = &tree.workstream else {
        return format!("`{command}`");
    };
    match name.split_once('/') {
        Some((project, workstream)) => format!("`{command} --ws {workstream}` with GSD_PROJECT set to {project}"),
        None if is_workstream => format!("`{command} --ws {name}`"),
        None => format!("`{command}` with GSD_PROJECT set to {name}"),
    }
}

fn unclosed(source: &Source, block: Option<Unclosed>) -> Option<Finding> {
    let block = block?;
    let line = block.line();
    let what = block.name();
    let advice = format!("close it, or the earlier {what} that was left open");
    let name = source.path().file_name()?.to_string_lossy();
    let message = format!("a {what} in {name} never closes, so what follows it was not checked");
    Some(
        Finding::new(&BLOCK_UNCLOSED, Location::line(source, line), message, advice)
            .with("file", name)
            .unchecked(),
    )
}

fn unread_ids(tree: &PlanningTree) -> Option<Finding> {
    let message = format!(
        "ids such as `{}` are not read, so the phases were not checked",
        tree.unsupported_ids?.example()
    );
    let advice = format!("run `{}` to check them with GSD itself", tree.profile.spell("health"));
    Some(Finding::new(&PHASE_IDS_UNREAD, Location::path(&tree.path), message, advice).unchecked())
}

/// Reports the first phase whose id was not read, in a roadmap whose other phases were.
fn unread_entry(tree: &PlanningTree) -> Option<Finding> {
    let roadmap = tree.roadmap.as_ref()?;
    let id = roadmap.unread_ids.first()?;
    if tree.unsupported_ids.is_some() || roadmap.entries.is_empty() {
        return None;
    }
    let message = format!("phase {} was not checked, as its id is no number", id.value);
    let location = Location::span(&roadmap.source, id.span.clone());
    Some(Finding::new(&PHASE_IDS_UNREAD, location, message, "give the phase a number").unchecked())
}

pub fn migration_interrupted(tree: &PlanningTree) -> Option<Finding> {
    let journal = tree.listing.find(JOURNAL_NAME, tree.profile.mode.case())?;
    // A migration keeps its journal until it has committed, and a hook that runs `check` must not block that commit.
    if git::is_within_our_commit() {
        return None;
    }
    let message = "a migration was interrupted";
    let advice = Advice::run(OwnCommand::Migrate, " to finish it");
    let location = Location::path(&journal.path);
    Some(Finding::new(&MIGRATION_INTERRUPTED, location, message, advice))
}

fn conflicts(tree: &PlanningTree) -> impl Iterator<Item = Finding> {
    let documents = tree.directories.iter().flat_map(|directory| directory.documents());
    let in_phases = documents.filter_map(|document| document.conflict.as_deref().cloned());
    tree.conflicts
        .iter()
        .cloned()
        .chain(in_phases)
        .map(Finding::merge_conflict)
}

pub fn check_blocked(tree: &PlanningTree, title: &str, needs: &str) -> Finding {
    let entry = tree.listing.find(needs, tree.profile.mode.case());
    let path = entry.map_or_else(|| tree.path.join(needs), |entry| entry.path.clone());
    let advice = match entry {
        Some(_) => format!("correct {needs}, then run the command again"),
        None if needs == "ROADMAP.md" && tree.is_between_milestones() => "nothing, until the next milestone".to_owned(),
        None => format!("supply {needs}, then run the command again"),
    };
    let message = format!("the check \"{title}\" cannot run without {needs}");
    let mut finding = Finding::new(&CHECK_BLOCKED, Location::path(path), message, advice).severity(Severity::Info);
    if tree.profile.is_strict() {
        finding.severity = Severity::Error;
    }
    finding.with("needs", needs)
}
