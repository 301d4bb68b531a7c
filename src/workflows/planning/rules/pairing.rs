//! The check `plan_summary_pairing`: finished plans have summaries, and summaries have plans.

use std::collections::HashSet;

use super::wording::{not_run, texts};
use crate::report::text::{agree, listed, numbered};
use crate::report::{Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::phase::Phase;
use crate::workflows::planning::model::plan_file::PlanFile;
use crate::workflows::planning::model::profile::Action;
use crate::workflows::planning::model::roadmap::Entry;
use crate::workflows::planning::model::tree::Tree;

pub static SUMMARY_ORPHAN: Rule = Rule {
    id: "summary_orphan",
    severity: Severity::Warning,
    naming_keys: &["phase", "plan"],
    summary: "A summary has no plan.",
    why: "The workflows measure progress by counting summaries against plans, so a stray summary can make a phase \
          look finished. Files are paired on the plan's number. There is one finding for each phase; in strict mode \
          there is an error for each summary. Phases with no plan at all were done by hand, or their plans were not \
          committed: they are one finding together, and only info.",
    bad: "phases/02-import/02-01-PLAN.md\nphases/02-import/02-02-SUMMARY.md",
    good: "phases/02-import/02-01-PLAN.md\nphases/02-import/02-01-SUMMARY.md",
};

pub static SUMMARY_MISSING: Rule = Rule {
    id: "summary_missing",
    severity: Severity::Warning,
    naming_keys: &["phase", "plan"],
    summary: "A phase is done, and one of its plans has no summary.",
    why: "Either the plan was never run, or the record of it is lost; the workflow will offer to run it again. A \
          summary whose status is `blocked`, `halted` or `failed` does not count. A plan \
          whose `status` is `skipped`, `superseded` or the like needs none, nor does a phase that has as many \
          summaries as the roadmap announces plans. There is one finding for each phase; in strict mode, for each plan.",
    bad: "ROADMAP.md:  - [x] Phase 1: Store\nphases/01-store/01-01-PLAN.md",
    good: "ROADMAP.md:  - [x] Phase 1: Store\nphases/01-store/01-01-PLAN.md\nphases/01-store/01-01-SUMMARY.md",
};

pub static PLAN_NUMBER_DUPLICATE: Rule = Rule {
    id: "plan_number_duplicate",
    severity: Severity::Warning,
    naming_keys: &["phase", "plan"],
    summary: "Two plans of an unfinished phase have the same number.",
    why: "One summary will pass for both, so one of them may never run, and `depends_on` cannot tell them apart.",
    bad: "phases/02-import/02-01-csv-PLAN.md\nphases/02-import/02-01-ofx-PLAN.md",
    good: "phases/02-import/02-01-csv-PLAN.md\nphases/02-import/02-02-ofx-PLAN.md",
};

const IF_DONE_BY_HAND: &str = "nothing, if the work was done by hand; otherwise commit or restore the plans";

static PHASES_WITHOUT_PLANS: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| (format!("{} have summaries and no plans", numbered("phase", ids)), IF_DONE_BY_HAND.to_owned()),
};

pub fn check(tree: &Tree) -> Vec<Finding> {
    let is_strict = tree.profile.is_strict();
    let files_per_finding = if is_strict { 1 } else { usize::MAX };
    let mut findings = Vec::new();
    for phase in tree.checked_phases() {
        let orphans: Vec<&PlanFile> = phase.work.orphans.iter().collect();
        findings.extend(orphans.chunks(files_per_finding).map(|files| summary_orphan(tree, phase, files)));
        let expected = phase.entry.as_ref().and_then(|entry| entry.expected_plans());
        let has_all_announced = expected == Some(phase.work.summaries.len() as u64) && phase.work.stopped.is_empty();
        let is_ticked = !is_strict && phase.entry.as_ref().is_some_and(|entry| are_all_plans_ticked(phase, entry));
        if (phase.is_done() || is_ticked) && (is_strict || !has_all_announced) {
            let plans: Vec<&PlanFile> = phase.work.unsummarised().collect();
            findings.extend(plans.chunks(files_per_finding).map(|files| summary_missing(tree, phase, files)));
        }
        if phase.is_open() && !is_strict {
            findings.extend(duplicates(phase));
        }
    }
    findings
}

/// With no other status, that makes the phase done. A plan written since then reopens it.
fn are_all_plans_ticked(phase: &Phase, entry: &Entry) -> bool {
    let ticked: HashSet<_> = entry.plans().map(|plan| plan.number).collect();
    entry.done_by_plans().is_some() && phase.work.plans.iter().all(|plan| ticked.contains(&plan.file.number))
}

fn summary_orphan(tree: &Tree, phase: &Phase, summaries: &[&PlanFile]) -> Finding {
    if !tree.profile.is_strict() && phase.work.plans.is_empty() && phase.work.dropped.is_empty() {
        let message =
            format!("phase {} has {} and no plan", phase.id, agree(summaries.len(), "a summary", "summaries"));
        return about_files(&SUMMARY_ORPHAN, phase, summaries, message, IF_DONE_BY_HAND.to_owned())
            .severity(Severity::Info)
            .member_of(&PHASES_WITHOUT_PLANS, &tree.path, phase.id.to_string());
    }
    let count = summaries.len();
    let message = match summaries {
        [only] => format!("{} in phase {} has no plan", only.document.name, phase.id),
        _ => format!("phase {} has {count} summaries with no plan: {}", phase.id, listed(&numbers(summaries))),
    };
    let fix = format!(
        "rename {} after its real plan or move it out of the phase; or restore the {}, if version control has {}",
        agree(count, "the summary", "each summary"),
        agree(count, "plan", "plans"),
        agree(count, "it", "them"),
    );
    let severity = if tree.profile.is_strict() { Severity::Error } else { Severity::Warning };
    about_files(&SUMMARY_ORPHAN, phase, summaries, message, fix).severity(severity)
}

fn summary_missing(tree: &Tree, phase: &Phase, plans: &[&PlanFile]) -> Finding {
    let id = &phase.id;
    let subject = numbered("plan", &numbers(plans));
    let message = format!("phase {id} is done, but {subject} {}", not_run(&phase.work, plans));
    let run = format!("run `{} {id}`", tree.profile.command(Action::Execute));
    let skip = "a plan that was called off takes `status: skipped`";
    let fix = match phase {
        _ if tree.profile.is_strict() => format!("{run} or mark the phase unfinished"),
        // Running shipped work again, or a number that leads elsewhere, would do harm.
        Phase { is_history: true, .. } | Phase { is_twin: true, .. } => {
            format!("write what is missing, or restore it if version control has it; {skip}")
        }
        _ => format!("{run} or, if the work was done, write its summary; {skip}"),
    };
    let finding = about_files(&SUMMARY_MISSING, phase, plans, message, fix);
    match (&tree.roadmap, phase.entry.as_ref().filter(|entry| entry.is_done() || entry.done_by_plans().is_some())) {
        (Some(roadmap), Some(entry)) => finding.related(roadmap.locate(entry), "marked done here"),
        _ => finding,
    }
}

fn duplicates(phase: &Phase) -> impl Iterator<Item = Finding> {
    let same_number = phase.work.plans.chunk_by(|a, b| a.file.number == b.file.number);
    same_number.filter(|plans| plans.len() > 1).map(|plans| {
        let (second, names) = (&plans[1].file, texts(plans.iter().map(|plan| &plan.file.document.name)));
        let message = format!("{} share the plan number {}", listed(&names), second.number);
        let fix = "give each plan a number of its own";
        Finding::new(&PLAN_NUMBER_DUPLICATE, Location::path(&second.document.path), message, fix)
            .with("phase", phase.id.to_string())
            .with("plan", second.number.to_string())
            .of_size(plans.len())
    })
}

/// One finding that stands for several files, at the first of them.
fn about_files(rule: &'static Rule, phase: &Phase, files: &[&PlanFile], message: String, fix: String) -> Finding {
    Finding::new(rule, Location::path(&files[0].document.path), message, fix)
        .with("phase", phase.id.to_string())
        .with("plan", files[0].number.to_string())
        .with("plans", numbers(files))
}

fn numbers(files: &[&PlanFile]) -> Vec<String> {
    texts(files.iter().map(|file| file.number))
}
