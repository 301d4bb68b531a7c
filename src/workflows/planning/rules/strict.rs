//! Strict mode (`--profile towline`): Towline's own health checks, to the letter.
//!
//! Each function stands in for the check that it is named after. It reports under the same rules, but makes no
//! allowance for how projects really keep their files, and most of what it finds is an error.

use std::collections::HashSet;

use serde_json::Value;

use super::config::{self, CONFIG_FIELD_MISSING, CONFIG_RECOMMENDED_MISSING};
use super::{consistency, frontmatter, pairing, state, state_figures, sync};
use crate::report::text::counted;
use crate::report::{Finding, Severity};
use crate::text::frontmatter::Flaw;
use crate::workflows::planning::model::{
    PhaseDocument, PhaseProgress, Planning, PlanningTree, Profile, WorkflowAction,
};

pub fn config_validity(planning: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    let Some(file) = planning.config.as_deref().filter(|file| file.parsed.is_ok()) else {
        return config::validity(planning);
    };
    let project = tree.path.parent().and_then(|parent| parent.file_name());
    let project_name = project.unwrap_or_default().to_string_lossy();
    let phase_count = tree.roadmap.as_ref().map_or(0, |roadmap| roadmap.ids().len());
    let current_phase = tree.current_id().map_or(1, |id| id.number);
    let mut findings = Vec::new();
    for (rule, field, value) in [
        (&CONFIG_FIELD_MISSING, "projectName", Value::from(project_name)),
        (&CONFIG_FIELD_MISSING, "version", Value::from(2)),
        (&CONFIG_RECOMMENDED_MISSING, "phases", Value::from(phase_count)),
        (&CONFIG_RECOMMENDED_MISSING, "currentPhase", Value::from(current_phase)),
    ] {
        if file.get(field).is_some() {
            continue;
        }
        let message = format!("config.json lacks `{field}`");
        let mut advice = format!("add `\"{field}\": {value}`");
        if *rule == CONFIG_RECOMMENDED_MISSING {
            advice += "; some skills may misbehave without it";
        }
        findings.push(Finding::new(rule, file.locate(field), message, advice).with("field", field));
    }
    findings
}

pub fn config_completeness(planning: &Planning, _: &PlanningTree) -> Vec<Finding> {
    with_severity(config::completeness(planning), Severity::Warning)
}

pub fn phase_consistency(_: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    let Some(roadmap) = tree.roadmap.as_deref() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for phase in tree.phases.iter().filter(|phase| phase.entry.is_none()) {
        findings.push(consistency::orphan(phase.directory(), roadmap));
    }
    for directory in tree.directories.iter().filter(|directory| directory.id().is_none()) {
        findings.push(consistency::orphan(directory, roadmap));
    }
    let begun = [PhaseProgress::Active, PhaseProgress::Built, PhaseProgress::Done];
    findings.extend(consistency::missing_directories(tree, roadmap, &begun));
    with_severity(findings, Severity::Error)
}

pub fn plan_summary_pairing(_: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    let mut findings = Vec::new();
    for phase in tree.checked_phases() {
        for summary in &phase.pairing.orphans {
            findings.push(pairing::stray_summary(phase, summary).severity(Severity::Error));
        }
        if phase.is_done() {
            let execute = tree.profile.command(WorkflowAction::Execute);
            let advice = format!("run `{execute} {}` or mark the phase unfinished", phase.id);
            for plan in phase.pairing.unsummarised() {
                findings.push(pairing::summary_missing(tree, phase, plan, &advice));
            }
        }
    }
    findings
}

pub fn state_accuracy(_: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    let Some(state) = tree.state.as_deref() else {
        return Vec::new();
    };
    let mut errors = Vec::new();
    if tree.current_id().is_some_and(|id| !tree.is_on_disk(id)) {
        errors.extend(state::stale_phase(tree, state, "has no directory"));
    }
    if let Some(phase) = tree.current_phase()
        && let Some(stated) = &state.plan
        && !phase.pairing.plans.iter().any(|plan| plan.file.number == stated.value)
    {
        errors.extend(state::stale_plan(tree, state, phase));
    }
    let actual = tree.actual_progress();
    if let Some(figure) = state.frontmatter_percent.as_ref().or(state.line_percent.as_ref())
        && figure.value.abs_diff(actual) > 1
    {
        let (summarised, total) = tree.plan_counts();
        let evidence = format!("{summarised} of {} run is {actual}%", counted(total, "plan"));
        errors.push(state_figures::wrong_progress(tree, state, figure, &evidence));
    }
    let mut findings = with_severity(errors, Severity::Error);
    if let Some(finding) = state::no_position(state, state::ADD_A_POSITION) {
        findings.push(finding.severity(Severity::Warning));
    }
    findings
}

pub fn frontmatter_validity(_: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    let mut findings = Vec::new();
    for directory in &tree.directories {
        let summarised: HashSet<_> = directory.summaries.iter().map(|summary| summary.number).collect();
        for plan in &directory.plans {
            let has_run = summarised.contains(&plan.number);
            let status = if has_run { "complete" } else { "planned" };
            findings.extend(title_and_status(&plan.document, status, &tree.profile));
        }
        for summary in &directory.summaries {
            findings.extend(title_and_status(&summary.document, "complete", &tree.profile));
        }
    }
    with_severity(findings, Severity::Error)
}

/// Checks that the frontmatter is valid YAML with a `title` and a `status`. The advice suggests `status` as the value.
fn title_and_status(document: &PhaseDocument, status: &str, profile: &Profile) -> Vec<Finding> {
    let Some(source) = document.head.as_deref() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    match document.flaw() {
        Some(Flaw::Absent) => findings.push(frontmatter::missing(document, source, "`title` and `status`")),
        Some(_) => findings.extend(frontmatter::malformed(document, profile)),
        None => {
            let file_stem = document.name.trim_end_matches(".md").trim();
            let title = format!("{:?}", document.title.as_deref().unwrap_or(file_stem));
            for (field, value) in [("title", title.as_str()), ("status", status)] {
                if !document.frontmatter().has(field) {
                    findings.push(frontmatter::missing_field(document, source, field, value));
                }
            }
        }
    }
    findings
}

pub fn roadmap_state_sync(_: &Planning, tree: &PlanningTree) -> Vec<Finding> {
    let (Some(state), Some(roadmap)) = (tree.state.as_deref(), tree.roadmap.as_deref()) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    if let Some(entry) = tree.current_entry()
        && entry.is_live()
        && entry.is_done() != tree.stated.is(PhaseProgress::Done)
        && let Some(finding) = sync::mismatch(tree, state, roadmap, entry, sync::correct_either_file(entry))
    {
        findings.push(finding.severity(Severity::Error));
    }
    for entry in roadmap.live() {
        if entry.is_done() && tree.current_id().is_some_and(|id| entry.id > *id) {
            findings.extend(sync::behind_roadmap(tree, state, roadmap, &[entry]));
        }
    }
    findings
}

fn with_severity(mut findings: Vec<Finding>, severity: Severity) -> Vec<Finding> {
    for finding in &mut findings {
        finding.severity = severity;
    }
    findings
}
