//! The check `requirements_sync`: REQUIREMENTS.md agrees with itself and with the finished phases.

use std::collections::HashMap;

use crate::report::text::{listed, numbered};
use crate::report::{Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::{
    PhaseId, PhaseProgress, PlanningTree, Requirement, RequirementsFile, Roadmap, RoadmapEntry,
};

pub static REQUIREMENT_STATUS_CONFLICT: Rule = Rule {
    id: "requirement_status_conflict",
    severity: Severity::Warning,
    naming_keys: &["requirement"],
    summary: "A requirement's checkbox and its row in REQUIREMENTS.md disagree about whether it is met.",
    why: "The milestone's audit reads both. An empty box that says why, as with `deferred`, is fine. One finding \
          stands for all such requirements. `fix` leaves them, since the files do not prove that one is met.",
    bad: "- [x] **AUTH-01**: sign up\n\n| AUTH-01 | Phase 1 | Pending |",
    good: "- [x] **AUTH-01**: sign up\n\n| AUTH-01 | Phase 1 | Complete |",
};

pub static REQUIREMENTS_BEHIND_ROADMAP: Rule = Rule {
    id: "requirements_behind_roadmap",
    severity: Severity::Warning,
    naming_keys: &["requirement"],
    summary: "A requirement is still pending, though its phases are finished.",
    why: "Either it was met and nobody said so, or it was dropped without a word and no phase will take it up. A \
          status that gives a reason, as `Pending (needs a device)` does, is fine. One finding stands for all such \
          requirements, and `fix` leaves them.",
    bad: "ROADMAP.md:       - [x] Phase 1: Accounts\nREQUIREMENTS.md:  | AUTH-01 | Phase 1 | Pending |",
    good: "ROADMAP.md:       - [x] Phase 1: Accounts\nREQUIREMENTS.md:  | AUTH-01 | Phase 1 | Complete |",
};

static CONFLICTING: List = List {
    key: "requirement",
    plural: "requirements",
    words: |_, ids| {
        let message = format!(
            "the checklist and the table disagree on whether {} are met",
            listed(ids)
        );
        (
            message,
            "tick the box and mark the row Complete for each that is met; reopen both for the others".to_owned(),
        )
    },
};

static PENDING: List = List {
    key: "requirement",
    plural: "requirements",
    words: |_, ids| {
        let message = format!("{} are still open, though their phases are finished", listed(ids));
        (
            message,
            "tick each and mark it Complete in the table, or say that it is deferred".to_owned(),
        )
    },
};

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let (Some(file), Some(roadmap)) = (tree.requirements.as_deref(), tree.roadmap.as_deref()) else {
        return Vec::new();
    };
    let mut finished = FinishedPhases {
        tree,
        roadmap,
        cache: HashMap::new(),
    };
    let mut findings = Vec::new();
    for requirement in &file.listed {
        findings.extend(conflict(file, requirement).or_else(|| behind(file, requirement, &mut finished)));
    }
    findings
}

fn conflict(file: &RequirementsFile, requirement: &Requirement) -> Option<Finding> {
    let checkbox = requirement
        .checkbox
        .as_ref()
        .filter(|checkbox| checkbox.is_ticked != requirement.is_done)?;
    let (in_checklist, in_table, advice) = if checkbox.is_ticked {
        let advice = "mark its row Complete if it is met, or else empty its box";
        ("ticked", "open", advice)
    } else {
        let advice = "tick its box if it is met, or else mark its row Pending";
        ("unticked", "done", advice)
    };
    let message = format!(
        "{} is {in_checklist} in the checklist, but {in_table} in the table",
        requirement.id
    );
    let location = Location::span(&file.source, requirement.status.clone());
    let finding = Finding::new(&REQUIREMENT_STATUS_CONFLICT, location, message, advice)
        .related(Location::span(&file.source, checkbox.span.clone()), in_checklist)
        .member_of(&CONFLICTING, file.source.path(), &requirement.id);
    Some(finding)
}

fn behind<'a>(
    file: &RequirementsFile,
    requirement: &'a Requirement,
    finished: &mut FinishedPhases<'a>,
) -> Option<Finding> {
    let phases = requirement.awaited_phases()?;
    let entries: Vec<&RoadmapEntry> = phases.iter().map(|id| finished.entry(id)).collect::<Option<_>>()?;
    let last = entries.last()?;
    let message = format!(
        "{} is still open, though the work of {} is finished",
        requirement.id,
        numbered("phase", phases)
    );
    let advice = "tick it and mark it Complete in the table, or say that it is deferred";
    let location = Location::span(&file.source, requirement.status.clone());
    let finding = Finding::new(&REQUIREMENTS_BEHIND_ROADMAP, location, message, advice)
        .related(finished.roadmap.locate(last), format!("phase {} is done", last.id))
        .member_of(&PENDING, file.source.path(), &requirement.id);
    Some(finding)
}

/// Many requirements name one phase, whose files are weighed once.
struct FinishedPhases<'a> {
    tree: &'a PlanningTree,
    roadmap: &'a Roadmap,
    cache: HashMap<&'a PhaseId, Option<&'a RoadmapEntry>>,
}

impl<'a> FinishedPhases<'a> {
    /// Returns the phase's entry, if the roadmap and the phase's own files agree that it is finished.
    fn entry(&mut self, id: &'a PhaseId) -> Option<&'a RoadmapEntry> {
        *self.cache.entry(id).or_insert_with(|| {
            // Numbers restart, so with two of either the row may mean the other.
            let ([entry], [phase]) = (self.roadmap.entries_with(id), self.tree.phases_with(id)) else {
                return None;
            };
            let all_say_done = entry
                .lines
                .iter()
                .filter_map(|line| line.progress())
                .all(|progress| progress == PhaseProgress::Done);
            (entry.is_done() && all_say_done && phase.leaves_nothing_open()).then_some(entry.as_ref())
        })
    }
}
