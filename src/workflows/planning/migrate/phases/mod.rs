//! The phase repair merges the halves of split phases, then renumbers until each id leads to one directory.

mod documents;
mod id_map;
mod matching;
mod merged;
mod numbering;
mod paths;
mod references;
mod renaming;
mod rewriting;
mod roadmap;

use std::collections::HashSet;

use super::milestones::Milestones;
use super::refusal;
use super::step::{MigrationStep, StepKind};
use crate::disk::relative_to;
use crate::repair::journal::Changes;
use crate::report::{Failure, Finding, Location, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::{PhaseId, PlanningTree, StateFolder};
use crate::workflows::planning::rules::collisions::reused_numbers;
use id_map::IdMap;
use merged::MergedDirectory;
use renaming::Renumbering;
use rewriting::ReferenceRewriter;

pub static PHASE_DIR_UNMATCHED: Rule = Rule {
    id: "phase_dir_unmatched",
    severity: Severity::Warning,
    naming_keys: &["dir"],
    summary: "While renumbering, `migrate` found no phase in the roadmap for a directory.",
    why: "Its place in the order of phases is unknown, so it keeps its number if that is free, and otherwise takes the \
          next one above all others. Only `migrate` reports this, and only when it renumbers.",
    bad: "phases/pending/07-spike/\n\n- [ ] Phase 2: Export",
    good: "phases/pending/02-export/\n\n- [ ] Phase 2: Export",
};

/// Refuses when the directories on disk may not be all that there are.
pub fn require_all_directories(tree: &PlanningTree) -> Result<(), Failure> {
    let mut leftovers = Vec::new();
    for directory in &tree.directories {
        let numbered = directory.name.strip_prefix("tmp-").and_then(words::number);
        if numbered.is_some_and(|(_, rest)| rest.starts_with('-')) {
            leftovers.push(directory.label.as_str());
        }
    }
    if !leftovers.is_empty() {
        let message = format!(
            "an earlier migration was cut short and left no journal; give phases/{} its phase number back, then run the command again",
            leftovers.join(", phases/"),
        );
        return Err(Failure::new("leftover_temp_dirs", message).with("dirs", leftovers));
    }
    for unreadable in &tree.unreadable {
        let name = relative_to(&tree.path, &unreadable.path);
        let holds_phases = match words::strip_prefix(&name, "phases") {
            Some(rest) => rest.is_empty() || rest.strip_prefix('/').and_then(StateFolder::named).is_some(),
            None => name.is_empty(),
        };
        if holds_phases {
            let message = format!("cannot list .planning/{name}: {}", unreadable.cause);
            return Err(Failure::new("io_error", message));
        }
    }
    Ok(())
}

/// Returns the repair of a tree with collisions. The ids whose collisions are `accepted` stay as they are.
pub fn plan(tree: &PlanningTree, accepted: &HashSet<PhaseId>) -> Result<MigrationStep, Failure> {
    let home = &tree.path;
    let roadmap = required(tree, "ROADMAP.md", tree.roadmap.as_deref())?;
    let state = required(tree, "STATE.md", tree.state.as_deref())?;
    let markdown = Markdown::parse(&roadmap.source);
    refusal::require_well_formed(tree, &markdown)?;
    let (milestones, certainty) = Milestones::read(tree, roadmap, &markdown);
    let directories = MergedDirectory::all(tree, &milestones, accepted)?;
    let mut changes = Changes::default();
    for merged in &directories {
        changes.merges.extend(merged.merges(home)?);
    }
    let reuses_number = reused_numbers(tree)
        .iter()
        .any(|(entry, _)| !accepted.contains(&entry.id));
    let collide = |pair: &[MergedDirectory]| pair[0].id() == pair[1].id() && !pair[0].is_accepted;
    if !reuses_number && !directories.windows(2).any(collide) {
        return MigrationStep::new(StepKind::Phases, home, changes, Vec::new());
    }
    certainty?;

    let phases = matching::pair(home, &milestones, &directories)?;
    let new_ids = numbering::assign(&phases, &directories);
    let renumberings = Renumbering::all(home, &directories, &phases, new_ids.directories)?;
    renaming::add_renames(home, &renumberings, &mut changes)?;
    let rewriter = ReferenceRewriter {
        tree,
        milestones: &milestones,
        maps: IdMap::all(milestones.all.len(), &phases, &new_ids.phases, &renumberings),
        renumberings: &renumberings,
    };
    let mut step = MigrationStep::new(StepKind::Phases, home, changes, rewriter.rewrites(&markdown, state)?)?;
    step.warnings = renumberings.iter().filter_map(unmatched_warning).collect();
    Ok(step)
}

fn required<'a, T>(tree: &PlanningTree, name: &str, file: Option<&'a T>) -> Result<&'a T, Failure> {
    refusal::require_readable(tree, name)?;
    let message = format!("cannot repair the phase numbers without {name}");
    file.ok_or_else(|| Failure::new("required_file_missing", message).with("file", name))
}

fn unmatched_warning(renumbering: &Renumbering) -> Option<Finding> {
    if renumbering.milestone.is_some() {
        return None;
    }
    let consequence = match renumbering.new_name() {
        Some(name) => format!("its number is taken, so it becomes {name}"),
        None if renumbering.new_id.is_backlog() => return None,
        None => "it keeps its number".to_owned(),
    };
    let directory = renumbering.merged.kept();
    let message = format!("{} matches no phase in ROADMAP.md; {consequence}", directory.label);
    let advice = "add it to the roadmap, or move it out of phases/ if it is abandoned";
    let finding = Finding::new(&PHASE_DIR_UNMATCHED, Location::path(&directory.path), message, advice);
    Some(finding.with("dir", directory.name.as_str()))
}
