//! The check `phase_collisions`: each phase number leads to one directory.

use crate::report::text::{listed, numbered, shortened};
use crate::report::{Advice, Finding, List, Location, OwnCommand, Rule, Severity};
use crate::workflows::planning::model::{Flavor, Phase, PhaseDirectory, PhaseId, PlanningTree, Roadmap, RoadmapEntry};

pub static PHASE_SPLIT: Rule = Rule {
    id: "phase_split",
    severity: Severity::Error,
    naming_keys: &["phase"],
    summary: "One phase has several directories.",
    why: "The workflow reads only the first that it finds, and misses the plans or summaries in the others. They need \
          merging, never renumbering. For a phase that has shipped this is a warning.",
    bad: "phases/pending/03-api/03-01-PLAN.md\nphases/active/03-api/03-01-SUMMARY.md",
    good: "phases/active/03-api/03-01-PLAN.md\nphases/active/03-api/03-01-SUMMARY.md",
};

pub static PHASE_COLLISION: Rule = Rule {
    id: "phase_collision",
    severity: Severity::Error,
    naming_keys: &["phase"],
    summary: "Different phases have directories with the same number.",
    why: "The workflows find a phase by its number and take the first match, so work goes to the wrong directory. \
          `02` and `2` collide; `02` and `02.1` do not. When all of them have shipped this is a warning.",
    bad: "phases/02-import/\nphases/02-export/",
    good: "phases/02-import/\nphases/03-export/",
};

pub static PHASE_NUMBER_REUSED: Rule = Rule {
    id: "phase_number_reused",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A new Kata phase has no directory yet, and a shipped phase's directory has its number.",
    why: "Kata looks a phase up by its number, so planning the new phase writes into the shipped one. `migrate` gives \
          the new phases numbers of their own. One finding stands for all such phases.",
    bad: "ROADMAP.md:  - [ ] Phase 1: Sync\nphases/completed/01-store/",
    good: "ROADMAP.md:  - [ ] Phase 2: Sync\nphases/completed/01-store/",
};

const RENUMBER_FIRST: &str = "before you plan";

static REUSED_NUMBERS: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!(
            "the new {} have the numbers of shipped directories",
            numbered("phase", ids)
        );
        (message, RENUMBER_FIRST.to_owned())
    },
};

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    with_ids(tree).into_iter().map(|(_, finding)| finding).collect()
}

/// Returns each finding, with the phase id that it is about.
pub fn with_ids(tree: &PlanningTree) -> Vec<(&PhaseId, Finding)> {
    let is_kata = tree.profile.flavor == Flavor::Kata;
    let mut findings = Vec::new();
    for phase in &tree.phases {
        if phase.directories.len() > 1 {
            findings.push((&phase.id, split(phase, is_kata)));
        }
    }
    for phases in tree.phases.chunk_by(|a, b| a.id == b.id) {
        if phases.len() > 1 {
            findings.push((&phases[0].id, collision(phases, is_kata)));
        }
    }
    if is_kata && let Some(roadmap) = &tree.roadmap {
        for (entry, shipped) in reused_numbers(tree) {
            findings.push((&entry.id, reused(roadmap, entry, shipped)));
        }
    }
    findings
}

/// Returns each unfinished entry whose number leads only to another phase, which has shipped.
pub fn reused_numbers(tree: &PlanningTree) -> Vec<(&RoadmapEntry, &Phase)> {
    let mut found = Vec::new();
    let Some(roadmap) = &tree.roadmap else { return found };
    for entry in roadmap.live().filter(|entry| !entry.is_finished()) {
        let [phase] = tree.phases_with(&entry.id) else { continue };
        let has_own_entry = phase.entry.as_ref().is_some_and(|listed| listed.is_history);
        if has_own_entry || tree.is_from_earlier_milestone(phase, entry) {
            found.push((entry, phase));
        }
    }
    found
}

fn reused(roadmap: &Roadmap, entry: &RoadmapEntry, shipped: &Phase) -> Finding {
    let line = &entry.lines[0];
    let directory = shipped.directory();
    let message = format!(
        "phase {} (\"{}\") has the number of the shipped {}",
        entry.id,
        shortened(&line.name),
        directory.label
    );
    let location = Location::span(&roadmap.source, line.id_span.clone());
    Finding::new(&PHASE_NUMBER_REUSED, location, message, RENUMBER_FIRST)
        .related(Location::path(&directory.path), "its plans would be written here")
        .member_of(&REUSED_NUMBERS, roadmap.source.path(), entry.id.to_string())
        .mentioning(", run ", OwnCommand::Migrate, " to renumber the new milestone")
        .with("dirs", vec![directory.label.clone()])
}

fn split(phase: &Phase, is_kata: bool) -> Finding {
    let labels = labels(phase.directories.iter().map(AsRef::as_ref));
    let message = format!(
        "phase {} is split over {} directories: {}",
        phase.id,
        labels.len(),
        listed(&labels)
    );
    let merge = format!("move the files into phases/{}", phase.directory().label);
    let advice = if is_kata {
        Advice::run(OwnCommand::Migrate, &format!(", which will {merge}"))
    } else {
        merge.into()
    };
    let location = Location::path(&phase.directories[1].path);
    Finding::new(&PHASE_SPLIT, location, message, advice)
        .severity(severity(phase.is_history))
        .with("phase", phase.id.to_string())
        .of_size(labels.len())
        .with("dirs", labels)
}

fn collision(phases: &[Phase], is_kata: bool) -> Finding {
    let first = &phases[0];
    let labels = labels(phases.iter().map(Phase::directory));
    let message = format!(
        "{} directories share the phase number {}: {}",
        labels.len(),
        first.id,
        listed(&labels)
    );
    let all_shipped = phases.iter().all(|phase| phase.is_history);
    let empty: Vec<_> = phases
        .iter()
        .filter(|phase| phase.directory().files().next().is_none())
        .collect();
    let advice = if is_kata {
        Advice::run(OwnCommand::Migrate, " to renumber them")
    } else if phases.len() == 2 && empty.len() == 1 {
        let label = &empty[0].directory().label;
        format!("renumber {label}, which has no plans, or move it out of phases/").into()
    } else if all_shipped {
        // A new number would be in no roadmap, and would look like the latest work.
        "move the one that is older or abandoned out of phases/, as to milestones/VERSION-phases/".into()
    } else {
        "renumber one, or move it out of phases/ if it is abandoned".into()
    };
    let location = Location::path(&first.directory().path);
    Finding::new(&PHASE_COLLISION, location, message, advice)
        .severity(severity(all_shipped))
        .with("phase", first.id.to_string())
        .of_size(labels.len())
        .with("dirs", labels)
}

fn labels<'a>(directories: impl Iterator<Item = &'a PhaseDirectory>) -> Vec<String> {
    directories.map(|directory| directory.label.clone()).collect()
}

fn severity(has_shipped: bool) -> Severity {
    if has_shipped {
        Severity::Warning
    } else {
        Severity::Error
    }
}
