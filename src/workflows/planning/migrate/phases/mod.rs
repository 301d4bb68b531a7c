//! The phase repair: merges the halves of split phases, then renumbers until each id leads to one directory.

mod documents;
mod map;
mod matching;
mod merged;
mod numbering;
mod paths;
mod references;
mod renaming;
mod rewriting;
mod roadmap;

use std::collections::{HashMap, HashSet};

use super::milestones::Milestones;
use super::refusal;
use super::step::{MigrationStep, StepKind};
use crate::repair::journal::Changes;
use crate::report::{Failure, Finding, Location, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::{PhaseId, PlanningTree, StateFile, StateFolder};
use crate::workflows::planning::rules::collisions::reused_numbers;
use map::Map;
use merged::MergedDirectory;
use renaming::Renumbering;
use rewriting::Rewriting;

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
pub fn require_whole(tree: &PlanningTree) -> Result<(), Failure> {
    let is_temporary = |name: &str| {
        name.strip_prefix("tmp-")
            .and_then(words::number)
            .is_some_and(|(_, rest)| rest.starts_with('-'))
    };
    let leftovers: Vec<&str> = tree
        .directories
        .iter()
        .filter(|each| is_temporary(&each.name))
        .map(|each| each.label.as_str())
        .collect();
    if !leftovers.is_empty() {
        let message = format!(
            "an earlier migration was cut short and left no journal; give {} its phase number back, then run the command again",
            leftovers
                .iter()
                .map(|label| format!("phases/{label}"))
                .collect::<Vec<_>>()
                .join(", "),
        );
        return Err(Failure::new("leftover_temp_dirs", message).with("dirs", leftovers));
    }
    let holds_phases = |name: &str| match words::strip_prefix(name, "phases") {
        Some(rest) => rest.is_empty() || rest.strip_prefix('/').and_then(StateFolder::named).is_some(),
        None => name.is_empty(),
    };
    let unreadable = tree
        .unreadable
        .iter()
        .map(|each| (refusal::within(&tree.path, &each.path), &each.cause));
    match unreadable.into_iter().find(|(name, _)| holds_phases(name)) {
        Some((name, cause)) => Err(Failure::new(
            "io_error",
            format!("cannot list .planning/{name}: {cause}"),
        )),
        None => Ok(()),
    }
}

/// The repair of a tree with collisions. The ids whose collisions are `accepted` stay as they are.
pub fn plan(tree: &PlanningTree, accepted: &HashSet<PhaseId>) -> Result<MigrationStep, Failure> {
    let (roadmap, state) = (
        required(tree, "ROADMAP.md", tree.roadmap.as_deref())?,
        required(tree, "STATE.md", tree.state.as_deref())?,
    );
    let markdown = Markdown::parse(&roadmap.source);
    refusal::require_sound(tree, &markdown)?;
    let (milestones, certainty) = Milestones::read(tree, roadmap, &markdown);
    let directories = MergedDirectory::all(tree, &milestones, accepted)?;
    let mut changes = Changes::default();
    for merged in &directories {
        changes.merges.extend(merged.merges(&tree.path)?);
    }
    let will_collide = reused_numbers(tree)
        .iter()
        .any(|(entry, _)| !accepted.contains(&entry.id));
    if will_collide
        || directories
            .windows(2)
            .any(|pair| pair[0].id() == pair[1].id() && !pair[0].is_accepted)
    {
        certainty?;
        renumber(tree, &markdown, state, &milestones, &directories, changes)
    } else {
        MigrationStep::new(StepKind::Phases, &tree.path, changes, Vec::new(), Vec::new())
    }
}

fn required<'a, T>(tree: &PlanningTree, name: &str, file: Option<&'a T>) -> Result<&'a T, Failure> {
    refusal::require_readable(tree, name)?;
    let message = format!("cannot repair the phase numbers without {name}");
    file.ok_or_else(|| Failure::new("required_file_missing", message).with("file", name))
}

fn renumber(
    tree: &PlanningTree,
    markdown: &Markdown,
    state: &StateFile,
    milestones: &Milestones,
    directories: &[MergedDirectory],
    mut changes: Changes,
) -> Result<MigrationStep, Failure> {
    let home = &tree.path;
    let phases = matching::pair(home, milestones, directories)?;
    let numbers = numbering::assign(&phases, directories);
    let by_directory: HashMap<usize, _> = phases
        .iter()
        .filter_map(|phase| Some((phase.directory?, phase)))
        .collect();
    let mut renumberings = Vec::new();
    for (index, (merged, id)) in directories.iter().zip(numbers.directories).enumerate() {
        renumberings.push(Renumbering::new(home, merged, by_directory.get(&index).copied(), id)?);
    }
    renaming::record(home, &renumberings, &mut changes)?;

    let maps = Map::all(milestones.all.len(), &phases, &numbers.phases, &renumberings);
    let rewrites = Rewriting {
        tree,
        milestones,
        maps,
        renumberings: &renumberings,
    }
    .rewrites(markdown, state)?;
    MigrationStep::new(
        StepKind::Phases,
        home,
        changes,
        rewrites,
        renumberings.iter().filter_map(unmatched).collect(),
    )
}

fn unmatched(renumbering: &Renumbering) -> Option<Finding> {
    let directory = renumbering.merged.kept();
    let consequence = match renumbering.new_name() {
        _ if renumbering.milestone.is_some() => return None,
        Some(name) => format!("its number is taken, so it becomes {name}"),
        None if renumbering.id.is_backlog() => return None,
        None => "it keeps its number".to_owned(),
    };
    let message = format!("{} matches no phase in ROADMAP.md; {consequence}", directory.label);
    let advice = "add it to the roadmap, or move it out of phases/ if it is abandoned";
    Some(
        Finding::new(&PHASE_DIR_UNMATCHED, Location::path(&directory.path), message, advice)
            .with("dir", directory.name.as_str()),
    )
}
