//! The check `requirements_sync`: REQUIREMENTS.md agrees with itself and with the finished phases.

use std::collections::HashMap;

use super::requirement_tallies;
use crate::repair::{Edit, Grade};
use crate::report::text::{listed, numbered};
use crate::report::{Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::{Phase, PhaseId, PlanningTree, Requirement, RequirementsFile, Roadmap};
use crate::workflows::planning::repair::roadmap::{USUAL_WORDING, done_wording};
use crate::workflows::planning::repair::{GradedEdits, attach, replace_cell};

pub static REQUIREMENT_STATUS_CONFLICT: Rule = Rule {
    id: "requirement_status_conflict",
    severity: Severity::Warning,
    naming_keys: &["requirement"],
    summary: "A requirement's checkbox and its row in REQUIREMENTS.md disagree about whether it is met.",
    why: "The milestone's audit reads both. An empty box that says why, as with `deferred`, is fine. One finding \
          stands for all such requirements. `fix` brings the lagging side up to done once its phases are finished.",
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
          requirements. Its phases are those of its row and of the roadmap's `Requirements` lines. `fix` closes it if \
          the verification passes it by name, and `fix --likely` if that says nothing of it.",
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
    let mut judge = RequirementJudge::new(tree, roadmap);
    let mut findings = Vec::new();
    for requirement in &file.listed {
        let conflict = conflict(file, requirement);
        if conflict.is_none() && requirement.is_done {
            continue;
        }
        let Some(phases) = judge.finished_phases(requirement) else {
            if let Some(finding) = conflict {
                findings.push(attach(
                    finding,
                    tree,
                    &file.source,
                    judge.close_lagging_side(file, requirement),
                ));
            }
            continue;
        };
        let awaits_person = |phase: &&Phase| phase.reports().any(|report| phase.awaits_person(report));
        // While the person may still be at it, only the verification's own word closes a requirement.
        let is_being_checked = phases.iter().any(|phase| {
            awaits_person(phase)
                && tree.later_phase_with_summary(phase).is_none()
                && judge.passes(phase, &requirement.id) != Some(true)
        });
        let repair = if is_being_checked {
            None
        } else {
            judge.close(file, requirement, &phases)
        };
        let is_closed = |phase: &&Phase| phase.is_marked_done_everywhere() || tree.finished_grade(phase).is_some();
        let is_due = phases.iter().all(is_closed) && !phases.iter().any(awaits_person);
        let finding = match conflict {
            Some(finding) => finding,
            None if is_due || repair.is_some() => {
                let mut finding = behind(file, roadmap, requirement, &phases);
                // The workflow closes a phase's requirements when it ticks the phase.
                finding.is_transient = !is_due || !phases.iter().all(|phase| phase.is_marked_done_everywhere());
                finding
            }
            None => continue,
        };
        findings.push(attach(finding, tree, &file.source, repair));
    }
    findings.extend(requirement_tallies::check(tree, file));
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

fn behind(file: &RequirementsFile, roadmap: &Roadmap, requirement: &Requirement, phases: &[&Phase]) -> Finding {
    let ids: Vec<&PhaseId> = phases.iter().map(|phase| &phase.id).collect();
    let message = format!(
        "{} is still open, though the work of {} is finished",
        requirement.id,
        numbered("phase", &ids)
    );
    let advice = "tick it and mark it Complete in the table, or say that it is deferred";
    let location = Location::span(&file.source, requirement.status.clone());
    let mut finding = Finding::new(&REQUIREMENTS_BEHIND_ROADMAP, location, message, advice);
    if let Some(last) = phases.last().and_then(|phase| phase.entry.as_ref()) {
        finding = finding.related(roadmap.locate(last), format!("phase {} is finished", last.id));
    }
    finding.member_of(&PENDING, file.source.path(), &requirement.id)
}

/// Holds requirements against the verdicts on their phases.
struct RequirementJudge<'a> {
    tree: &'a PlanningTree,
    roadmap: &'a Roadmap,
    /// These are the live phases that the roadmap gives each requirement.
    phases_on_roadmap: HashMap<&'a str, Vec<&'a PhaseId>>,
    /// For each phase that was asked about, this says whether its verification passes each requirement that it names.
    passes: HashMap<&'a PhaseId, HashMap<&'a str, bool>>,
}

impl<'a> RequirementJudge<'a> {
    fn new(tree: &'a PlanningTree, roadmap: &'a Roadmap) -> Self {
        let mut phases_on_roadmap: HashMap<&str, Vec<&PhaseId>> = HashMap::new();
        for line in roadmap.lines.iter().filter(|line| !line.scope.is_history) {
            for id in &line.requirements {
                phases_on_roadmap.entry(id).or_default().push(&line.id);
            }
        }
        Self {
            tree,
            roadmap,
            phases_on_roadmap,
            passes: HashMap::new(),
        }
    }

    /// Returns the requirement's phases, if it has any and all of them are finished.
    fn finished_phases(&self, requirement: &Requirement) -> Option<Vec<&'a Phase>> {
        let phases = self.phases(requirement)?;
        phases
            .iter()
            .all(|phase| self.tree.verdict(phase).is_some())
            .then_some(phases)
    }

    fn phases(&self, requirement: &Requirement) -> Option<Vec<&'a Phase>> {
        let mut ids: Vec<&PhaseId> = requirement.phases.as_ref()?.iter().collect();
        ids.extend(
            self.phases_on_roadmap
                .get(requirement.id.as_str())
                .into_iter()
                .flatten(),
        );
        ids.sort();
        ids.dedup();
        let mut phases = Vec::new();
        for id in ids {
            // Numbers restart, so with two of either the row may mean the other.
            let ([_], [phase]) = (self.roadmap.entries_with(id), self.tree.phases_with(id)) else {
                return None;
            };
            phases.push(phase);
        }
        (!phases.is_empty()).then_some(phases)
    }

    /// Returns the edits of its box and its rows, unless something holds them.
    fn close(
        &mut self,
        file: &RequirementsFile,
        requirement: &Requirement,
        phases: &[&'a Phase],
    ) -> Option<GradedEdits> {
        if requirement.has_remark || !self.tree.may_edit_requirements() {
            return None;
        }
        let mut grade = Grade::Sure;
        let mut is_passed = false;
        for phase in phases {
            grade = grade.max(self.tree.finished_grade(phase)?);
            match self.passes(phase, &requirement.id) {
                Some(false) => return None,
                Some(true) => is_passed = true,
                None => {}
            }
        }
        Some(GradedEdits {
            grade: if is_passed { grade } else { Grade::Likely },
            evidence: self.tree.evidence_for(phases.last()?),
            edits: closing_edits(file, requirement),
        })
    }

    /// Returns the edits of a requirement that one side calls met already, in phases that the roadmap calls done and whose
    /// verifications pass it by name. A summary that is missing then says nothing against it.
    fn close_lagging_side(&mut self, file: &RequirementsFile, requirement: &Requirement) -> Option<GradedEdits> {
        for phase in self.phases(requirement)? {
            let is_done = phase.is_marked_done_everywhere()
                && phase.has_passed_verification()
                && phase.pairing.stopped.is_empty();
            let is_clear = self.tree.owns_its_entry(phase) && self.tree.doubt_about(phase).is_none();
            if !is_done || !is_clear || self.passes(phase, &requirement.id) != Some(true) {
                return None;
            }
        }
        (!requirement.has_remark && self.tree.may_edit_requirements()).then(|| GradedEdits {
            grade: Grade::Likely,
            evidence: format!("its phase is done, and the verification passes {}", requirement.id),
            edits: closing_edits(file, requirement),
        })
    }

    /// Tells whether the phase's verification passes the requirement, or returns `None` if it does not name it.
    fn passes(&mut self, phase: &'a Phase, requirement: &str) -> Option<bool> {
        let passes = self.passes.entry(&phase.id).or_insert_with(|| {
            let mut passes = HashMap::new();
            for (id, is_pass) in phase.judged_requirements() {
                *passes.entry(id).or_insert(true) &= is_pass;
            }
            passes
        });
        passes.get(requirement).copied()
    }
}

fn closing_edits(file: &RequirementsFile, requirement: &Requirement) -> Vec<Edit> {
    let mut edits = Vec::new();
    if let Some(checkbox) = requirement.checkbox.as_ref().filter(|checkbox| !checkbox.is_ticked) {
        edits.push(Edit::replace(checkbox.span.clone(), "[x]"));
    }
    if !requirement.is_done {
        let wording = file
            .done_wording
            .as_deref()
            .and_then(done_wording)
            .unwrap_or(USUAL_WORDING);
        for cell in &requirement.cells {
            edits.push(replace_cell(
                file.source.text(),
                cell.span.clone(),
                cell.is_aligned,
                wording.to_owned(),
            ));
        }
    }
    edits
}
