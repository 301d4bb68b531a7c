//! Holds the rules that find what was left behind in `plans/`, `archived-plans/` and `worktrees/`.

use std::path::Path;

use super::archive::{ArchivedPlan, Confidence};
use super::finding::ScanFinding;
use super::layout::MarshallLayout;
use super::plan::{DEFINING_ARTIFACTS, IncompletePlan, MarshallPlan};
use super::plan_id::PlanId;
use super::reading::JsonFileError;
use crate::disk::ReadError;
use crate::report::{Finding, Location, Rule, Severity};

pub static RULES: &[&Rule] = &[
    &ORPHAN_PLAN_DIRECTORY,
    &STUCK_LOW_CONFIDENCE_ARCHIVE,
    &DANGLING_WORKTREE,
];

static ORPHAN_PLAN_DIRECTORY: Rule = Rule {
    id: "orphan_plan_directory",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A plan directory lacks what makes it a plan.",
    why: "A plan needs a readable status.json and at least one of request.md, references.json and \
          solution_outline.md. A directory without them is usually a start that was aborted, and it clutters every \
          listing of plans. The finding's `remediation` says what is safe: rm_rf when no file but status.json has \
          content, archive_with_reason when there are logs, and operator_review when deleting could lose work. \
          NO_PLAN is exempt.",
    bad: "plans/retry/status.json",
    good: "plans/retry/status.json\nplans/retry/request.md",
};

static STUCK_LOW_CONFIDENCE_ARCHIVE: Rule = Rule {
    id: "stuck_low_confidence_archive",
    severity: Severity::Info,
    naming_keys: &[],
    summary: "A plan was archived unrefined, with no reason given.",
    why: "The plan never reached the confidence it needed to leave 2-refine, and nobody recorded why it was dropped, \
          so the request behind it may have been forgotten rather than declined. The threshold is \
          plan.\"phase-2-refine\".confidence_threshold in marshal.json, or 95.",
    bad: "archived-plans/2026-05-18-retry/status.json    (every phase after 2-refine is pending)\n\
          \"metadata\": {\"confidence\": 47}",
    good: "archived-plans/2026-05-18-retry/status.json\n\
           \"metadata\": {\"confidence\": 47, \"archived_reason\": \"scope_changed\"}",
};

static DANGLING_WORKTREE: Rule = Rule {
    id: "dangling_worktree",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A worktree belongs to no live plan.",
    why: "Usually `git worktree remove` failed when the plan was finalized, often because of uncommitted changes, \
          which are then forgotten there. A plan is live if its directory is in plans/ or has moved into the worktree \
          to execute; an archive does not count.",
    bad: "worktrees/retry/\narchived-plans/2026-05-18-retry/",
    good: "archived-plans/2026-05-18-retry/",
};

pub fn orphan_plan_directory(plan: &MarshallPlan) -> Option<ScanFinding> {
    let id = &plan.id;
    if id.is_sentinel() {
        return None;
    }
    let directory = plan.directory.as_deref()?;
    let incomplete = plan.incomplete.as_ref()?;
    let message = match &incomplete.status_error {
        None => format!(
            "plan {id} has a status.json but none of {}",
            DEFINING_ARTIFACTS.join(", ")
        ),
        Some(JsonFileError::File(ReadError::NotFound)) => format!("plan {id} has no status.json"),
        Some(cause) => format!("plan {id} has a status.json that cannot be read: {cause}"),
    };
    let (remediation, advice) = remediation_and_advice(id, incomplete);
    let finding = Finding::new(&ORPHAN_PLAN_DIRECTORY, Location::path(directory), message, advice)
        .with("plan_id", id.as_str())
        .with("remediation", remediation);
    let title = format!("Orphan plan directory: {id}");
    let detail = format!(
        "Plan directory '{id}' lacks the minimum-viable plan artifacts (status.json + at least one of request.md / \
         references.json / solution_outline.md). Remediation: {remediation}."
    );
    Some(ScanFinding::with_record(finding, Some(directory), title, detail))
}

/// Says what is safe to do with an orphan directory, as a code for programs and as advice for people.
fn remediation_and_advice(id: &PlanId, plan: &IncompletePlan) -> (&'static str, String) {
    if plan.is_finalizing {
        let advice = "it stalled in 6-finalize, perhaps from a parallel run: archive it once its work has shipped";
        return ("operator_review", advice.to_owned());
    }
    if plan.has_logs {
        let first_step = match plan.status_error {
            Some(_) => "give it a readable status.json, then ",
            None => "",
        };
        let command = format!("manage-status archive --plan-id {id} --reason orphan-init-incomplete");
        return (
            "archive_with_reason",
            format!("keep its logs: {first_step}run `{command}`"),
        );
    }
    let has_damaged_status = !matches!(plan.status_error, None | Some(JsonFileError::File(ReadError::NotFound)));
    if has_damaged_status || plan.holds_work {
        let advice = "deleting it could lose work: restore what is missing, or save what it holds";
        return ("operator_review", advice.to_owned());
    }
    let advice = "delete the directory: it is an aborted start, with nothing to keep";
    ("rm_rf", advice.to_owned())
}

pub fn stuck_low_confidence_archive(
    archive: &ArchivedPlan,
    threshold: Confidence,
    layout: &MarshallLayout,
) -> Option<ScanFinding> {
    let ArchivedPlan { name, confidence, .. } = archive;
    if *confidence >= threshold || archive.has_reason || !archive.stopped_at_refine {
        return None;
    }
    let message = format!(
        "{name} was archived in 2-refine at confidence {}, below the threshold of {}, with no reason given",
        confidence.0, threshold.0
    );
    let advice = "restore the plan and refine it further, or record an `archived_reason` in its metadata";
    let finding = Finding::new(&STUCK_LOW_CONFIDENCE_ARCHIVE, archive.location.clone(), message, advice)
        .with("plan_id", name.as_str())
        .with("confidence", confidence.0)
        .with("threshold", threshold.0);
    // A record is filed only under a live plan that is named exactly like the archive.
    let Some(live_plan) = PlanId::new(name).and_then(|id| layout.plan_directory(&id)) else {
        return Some(ScanFinding::new(finding));
    };
    let title = format!("Stuck-low-confidence archive: {name}");
    let detail = format!(
        "Archived plan '{name}' reached confidence {confidence} (threshold {threshold}), never advanced past 2-refine, \
         and carries no archived_reason."
    );
    Some(ScanFinding::with_record(finding, Some(&live_plan), title, detail))
}

pub fn dangling_worktree(id: &PlanId, worktree: &Path, layout: &MarshallLayout) -> Option<ScanFinding> {
    if layout.plan_directory(id).is_some() {
        return None;
    }
    let message = format!("worktree {id} belongs to no live plan");
    let advice = "save its work first: `git status --ignored` in it lists what is in no commit, and \
                  `git worktree remove` deletes ignored files, such as plans, without asking";
    let finding = Finding::new(&DANGLING_WORKTREE, Location::path(worktree), message, advice);
    Some(ScanFinding::new(finding.with("plan_id", id.as_str())))
}
