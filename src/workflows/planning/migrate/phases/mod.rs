//! The phase repair: merges the halves of split phases, then renumbers until each id leads to one directory.

mod documents;
mod map;
mod matching;
mod numbering;
mod paths;
mod place;
mod references;
mod renaming;
mod rewriting;
mod roadmap;

use std::collections::{HashMap, HashSet};

use super::milestones::{Milestones, Outline};
use super::refusal;
use super::step::{Kind, Step};
use crate::disk::journal::Changes;
use crate::report::{Failure, Finding, Location, Rule, Severity};
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::directory::Folder;
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::state::State;
use crate::workflows::planning::model::tree::Tree;
use crate::workflows::planning::rules::collisions::reused_numbers;
use map::Map;
use place::Place;
use renaming::Fate;
use rewriting::Rewriting;

pub static PHASE_DIR_UNMATCHED: Rule = Rule {
    id: "phase_dir_unmatched",
    severity: Severity::Warning,
    naming_keys: &["dir"],
    summary: "While renumbering, `migrate` found no phase in the roadmap for a directory.",
    why: "Its place in the order of phases is unknown, so it keeps its number if that is free, and otherwise takes the \
          next one above all others. Only `migrate` reports this, and only when it renumbers.",
    bad: "phases/pending/02-spike/\n\n- [ ] Phase 2: Export",
    good: "phases/pending/02-export/\n\n- [ ] Phase 2: Export",
};

/// Refuses when the directories on disk may not be all that there are.
pub fn require_whole(tree: &Tree) -> Result<(), Failure> {
    let is_temporary =
        |name: &str| name.strip_prefix("tmp-").and_then(words::number).is_some_and(|(_, rest)| rest.starts_with('-'));
    let leftovers: Vec<&str> =
        tree.directories.iter().filter(|each| is_temporary(&each.name)).map(|each| each.label.as_str()).collect();
    if !leftovers.is_empty() {
        let message = format!(
            "an earlier migration was cut short and left no journal; give {} its phase number back, then run the command again",
            leftovers.iter().map(|label| format!("phases/{label}")).collect::<Vec<_>>().join(", "),
        );
        return Err(Failure::new("leftover_temp_dirs", message).with("dirs", leftovers));
    }
    let holds_phases = |name: &str| match words::strip_prefix(name, "phases") {
        Some(rest) => rest.is_empty() || rest.strip_prefix('/').and_then(Folder::named).is_some(),
        None => name.is_empty(),
    };
    let unreadable = tree.unreadable.iter().map(|each| (refusal::within(&tree.path, &each.path), &each.cause));
    match unreadable.into_iter().find(|(name, _)| holds_phases(name)) {
        Some((name, cause)) => Err(Failure::new("io_error", format!("cannot list .planning/{name}: {cause}"))),
        None => Ok(()),
    }
}

/// The repair of a tree with collisions. The `spared` ids stay as they are.
pub fn plan(tree: &Tree, spared: &HashSet<PhaseId>) -> Result<Step, Failure> {
    let (roadmap, state) =
        (required(tree, "ROADMAP.md", tree.roadmap.as_deref())?, required(tree, "STATE.md", tree.state.as_deref())?);
    let markdown = Markdown::parse(&roadmap.source);
    refusal::require_sound(tree, &markdown)?;
    let milestones = Milestones::read(Outline::of(roadmap, &markdown), Some(state));
    let places = Place::all(tree, &milestones, spared)?;
    let mut changes = Changes::default();
    for place in &places {
        changes.merges.extend(place.merges(&tree.path)?);
    }
    let will_collide = reused_numbers(tree).iter().any(|(entry, _)| !spared.contains(&entry.id));
    if will_collide || places.windows(2).any(|pair| pair[0].id() == pair[1].id() && !pair[0].is_spared) {
        renumber(tree, &markdown, state, &milestones, &places, changes)
    } else {
        Step::new(Kind::Phases, &tree.path, changes, Vec::new(), Vec::new())
    }
}

fn required<'a, T>(tree: &Tree, name: &str, file: Option<&'a T>) -> Result<&'a T, Failure> {
    refusal::require_readable(tree, name)?;
    let message = format!("cannot repair the phase numbers without {name}");
    file.ok_or_else(|| Failure::new("required_file_missing", message).with("file", name))
}

fn renumber(
    tree: &Tree,
    markdown: &Markdown,
    state: &State,
    milestones: &Milestones,
    places: &[Place],
    mut changes: Changes,
) -> Result<Step, Failure> {
    let home = &tree.path;
    let slots = matching::pair(home, milestones, places)?;
    let numbers = numbering::assign(&slots, places);
    let seats: HashMap<usize, _> = slots.iter().filter_map(|slot| Some((slot.place?, slot))).collect();
    let fates = places.iter().zip(numbers.places).enumerate();
    let fates = fates.map(|(index, (place, id))| Fate::new(home, place, seats.get(&index).copied(), id));
    let fates: Vec<Fate> = fates.collect::<Result<_, _>>()?;
    renaming::record(home, &fates, &mut changes)?;

    let maps = Map::all(milestones.all.len(), &slots, &numbers.slots, &fates);
    let rewrites = Rewriting { tree, milestones, maps, fates: &fates }.rewrites(markdown, state)?;
    Step::new(Kind::Phases, home, changes, rewrites, fates.iter().filter_map(unmatched).collect())
}

fn unmatched(fate: &Fate) -> Option<Finding> {
    let directory = fate.place.directory();
    let outcome = match fate.new_name() {
        _ if fate.milestone.is_some() => return None,
        Some(name) => format!("its number is taken, so it becomes {name}"),
        None if fate.id.is_backlog() => return None,
        None => "it keeps its number".to_owned(),
    };
    let message = format!("{} matches no phase in ROADMAP.md; {outcome}", directory.label);
    let fix = "add it to the roadmap, or move it out of phases/ if it is abandoned";
    Some(
        Finding::new(&PHASE_DIR_UNMATCHED, Location::path(&directory.path), message, fix)
            .with("dir", directory.name.as_str()),
    )
}
