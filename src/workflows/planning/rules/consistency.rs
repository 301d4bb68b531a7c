//! The check `phase_consistency`: the roadmap and the phase directories describe the same phases.

use std::collections::HashSet;

use super::roadmap_shape;
use super::wording::MOST_PER_LIST;
use crate::report::text::numbered;
use crate::report::{Finding, Location, Rule, Severity};
use crate::workflows::planning::model::{
    Phase, PhaseDirectory, PhaseProgress, PlanningTree, Roadmap, RoadmapEntry, StateFolder,
};

pub static PHASE_DIR_ORPHAN: Rule = Rule {
    id: "phase_dir_orphan",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A phase directory is in no roadmap.",
    why: "The workflow goes by the roadmap, so this work is never planned, run or counted. A directory is accounted \
          for by an entry, a range such as `Phases 1-4`, or an archived milestone. In strict mode only an entry \
          counts, and this is an error.",
    bad: "ROADMAP.md:  - [ ] Phase 1: Store\nphases/07-themes/",
    good: "ROADMAP.md:  - [ ] Phase 1: Store\n             - [ ] Phase 7: Themes\nphases/07-themes/",
};

pub static ROADMAP_NO_PHASES: Rule = Rule {
    id: "roadmap_no_phases",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "There are phase directories, and the roadmap declares no phase at all.",
    why: "The workflow finds a phase by a heading, checklist item or table row that reads `Phase N`. A roadmap in \
          another form is empty to it. This one finding stands for all the directories.",
    bad: "### Step one: Store",
    good: "### Phase 1: Store",
};

pub static PHASE_DIR_MISSING: Rule = Rule {
    id: "phase_dir_missing",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "The roadmap has a phase under way that has no directory.",
    why: "Its plans are lost, or the status is wrong. Future phases need no directory, and neither do finished ones. \
          In strict mode a finished phase needs one too, here or in the archive, and this is an error.",
    bad: "ROADMAP.md:  | 2. Import | In progress |\nphases/01-store/",
    good: "ROADMAP.md:  | 2. Import | In progress |\nphases/01-store/\nphases/02-import/",
};

pub static PHASE_DIR_MISNAMED: Rule = Rule {
    id: "phase_dir_misnamed",
    severity: Severity::Warning,
    naming_keys: &["dir"],
    summary: "A directory holds plans, and its name has no phase number.",
    why: "The workflow looks a phase up by the number that starts its directory's name, so it never finds these \
          plans. A directory of notes, or one in `completed/`, is fine.",
    bad: "phases/spike/PLAN.md",
    good: "phases/04-spike/PLAN.md",
};

pub static PHASE_DEPENDENCY_UNKNOWN: Rule = Rule {
    id: "phase_dependency_unknown",
    severity: Severity::Warning,
    naming_keys: &["phase", "target"],
    summary: "An unfinished phase depends on a phase that exists nowhere.",
    why: "The dependency is in neither the roadmap, the archive nor `phases/`. It was probably renumbered or removed, \
          and what this phase really waits for is no longer written down.",
    bad: "### Phase 2: Import\n### Phase 3: Reports\n**Depends on**: Phase 8",
    good: "### Phase 2: Import\n### Phase 3: Reports\n**Depends on**: Phase 2",
};

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let Some(roadmap) = tree.roadmap.as_deref() else {
        return Vec::new();
    };

    let mut findings = orphans(tree, roadmap);
    if let Some(cause) = roadmap_shape::overwritten(tree, roadmap) {
        let phases = tree.path.join("phases");
        findings = findings
            .into_iter()
            .map(|orphan| orphan.grouped_under(&phases, 1))
            .collect();
        findings.insert(0, cause.grouped_under(&phases, 0));
    }
    if !tree.phases.is_empty() {
        let under_way = [PhaseProgress::Active, PhaseProgress::Built];
        findings.extend(missing_directories(tree, roadmap, &under_way));
    }
    findings.extend(tree.directories.iter().filter_map(|directory| misnamed(directory)));
    findings.extend(roadmap_shape::check(tree, roadmap));
    for entry in roadmap.live().filter(|entry| !entry.is_finished()) {
        findings.extend(unknown_dependencies(tree, roadmap, entry));
    }
    findings
}

fn orphans(tree: &PlanningTree, roadmap: &Roadmap) -> Vec<Finding> {
    let is_orphan = |phase: &&Phase| phase.entry.is_none() && !phase.shares_id && !tree.index().is_known(&phase.id);
    let orphans: Vec<&Phase> = tree.live().filter(is_orphan).collect();
    if orphans.is_empty() || !roadmap.entries.is_empty() || !roadmap.ranges.is_empty() {
        return orphans.iter().map(|phase| orphan(phase.directory(), roadmap)).collect();
    }
    let ids: Vec<_> = orphans.iter().map(|phase| &phase.id).collect();
    let message = format!(
        "ROADMAP.md declares no phase, but phases/ holds {}",
        numbered("phase", &ids)
    );
    let advice = format!("give each phase a heading such as `### Phase {}: Name`", ids[0]);
    let finding = Finding::new(&ROADMAP_NO_PHASES, Location::line(&roadmap.source, 1), message, advice);
    vec![with_likely_cause(finding, roadmap)]
}

pub fn orphan(directory: &PhaseDirectory, roadmap: &Roadmap) -> Finding {
    let phase = directory
        .id()
        .map_or_else(|| directory.name.clone(), ToString::to_string);
    let message = format!("phases/{} is not in the roadmap", directory.label);
    let advice = format!("add phase {phase} to ROADMAP.md, or move the directory out of phases/ if it is abandoned");
    let finding = Finding::new(&PHASE_DIR_ORPHAN, Location::path(&directory.path), message, advice);
    with_likely_cause(finding, roadmap).with("phase", phase)
}

fn with_likely_cause(finding: Finding, roadmap: &Roadmap) -> Finding {
    let Some(unclosed) = roadmap.unclosed else {
        return finding;
    };
    let opening = Location::line(&roadmap.source, unclosed.line());
    finding.related(opening, "this never closes, so it hides the rest of the roadmap")
}

pub fn missing_directories(tree: &PlanningTree, roadmap: &Roadmap, needing_one: &[PhaseProgress]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for entry in roadmap.live() {
        let id = &entry.id;
        let Some(progress) = entry.progress else { continue };
        if needing_one.contains(&progress) && !tree.is_on_disk(id) && !tree.archive.has_directory(id) {
            let message = format!("phase {id} is {progress} on the roadmap, but has no directory");
            let advice = "restore or create its directory under phases/, or correct its status in ROADMAP.md";
            let finding = Finding::new(&PHASE_DIR_MISSING, roadmap.locate(entry), message, advice);
            findings.push(finding.with("phase", id.to_string()));
        }
    }
    findings
}

fn misnamed(directory: &PhaseDirectory) -> Option<Finding> {
    let holds_work = directory.files().next().is_some();
    if directory.id().is_some() || directory.folder == StateFolder::Completed || !holds_work {
        return None;
    }
    let label = &directory.label;
    let message = format!("phases/{label} holds plans or summaries, but its name has no phase number");
    let advice = "rename it to start with its phase's number, as in `04-name`";
    let finding = Finding::new(&PHASE_DIR_MISNAMED, Location::path(&directory.path), message, advice);
    Some(finding.with("dir", &*directory.name))
}

fn unknown_dependencies(tree: &PlanningTree, roadmap: &Roadmap, entry: &RoadmapEntry) -> Vec<Finding> {
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for dependency in entry.lines.iter().flat_map(|line| &line.depends_on) {
        let target = &dependency.value;
        if findings.len() == MOST_PER_LIST {
            break;
        }
        if !seen.insert(target) || tree.knows_phase(target) {
            continue;
        }
        let location = Location::span(&roadmap.source, dependency.span.clone());
        let message = format!("phase {} depends on phase {target}, which does not exist", entry.id);
        let advice = "name the phase that it really waits for, or add the missing phase to the roadmap";
        let finding =
            Finding::new(&PHASE_DEPENDENCY_UNKNOWN, location, message, advice).with("phase", entry.id.to_string());
        findings.push(finding.with("target", target.to_string()));
    }
    findings
}
