//! The check `plan_summary_pairing`: finished plans have summaries, and summaries have plans.

use std::collections::HashSet;

use serde_json::Value;

use super::wording::{not_run, texts};
use crate::report::text::{agree, listed, numbered};
use crate::report::{Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::{Phase, PlanFile, PlanNumber, PlanningTree, RoadmapEntry, WorkflowAction};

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
          summaries as the roadmap announces plans. There is one finding for each phase; in strict mode, for each plan. \
          Three or more phases with no summary at all are one finding together, and only info if they have shipped.",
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

pub static PLAN_PHASE_MISMATCH: Rule = Rule {
    id: "plan_phase_mismatch",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A plan that is still to run bears the number of another phase than its directory's.",
    why: "The directory was renumbered, and its plans were not. The workflow then names the summary, the commits and \
          the roadmap's tick after the old phase.",
    bad: "phases/02-import/01-01-PLAN.md",
    good: "phases/02-import/02-01-PLAN.md",
};

const IF_DONE_BY_HAND: &str = "nothing, if the work was done by hand; otherwise commit or restore the plans";

static PHASES_WITHOUT_PLANS: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!("{} have summaries and no plans", numbered("phase", ids));
        (message, IF_DONE_BY_HAND.to_owned())
    },
};

/// With this many done phases that have no summary at all, the project keeps none.
const FEWEST_WITHOUT_SUMMARIES: usize = 3;
const WRITE_SUMMARIES: &str = "write or restore the summaries if the work was done, or the workflow will offer to run it again; \
                               otherwise reopen the phases in ROADMAP.md";
const IF_NONE_ARE_KEPT: &str =
    "nothing, if the project keeps no summaries; otherwise restore them from version control";

static PHASES_WITHOUT_SUMMARIES: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!("{} have shipped with no summary", numbered("phase", ids));
        (message, IF_NONE_ARE_KEPT.to_owned())
    },
};

static LIVE_PHASES_WITHOUT_SUMMARIES: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!("{} are done, but have no summary at all", numbered("phase", ids));
        (message, WRITE_SUMMARIES.to_owned())
    },
};

static STRAY_SUMMARIES: List = List {
    key: "plan",
    plural: "plans",
    words: |members, numbers| {
        let phase = phase_of(members);
        let count = numbers.len();
        let message = format!("phase {phase} has {count} summaries with no plan: {}", listed(numbers));
        let advice = "rename each summary after its real plan or move it out of the phase; or restore the plans, if \
                      version control has them";
        (message, advice.to_owned())
    },
};

static UNSUMMARISED_PLANS: List = List {
    key: "plan",
    plural: "plans",
    words: |members, numbers| plans_left(members, numbers, "have no summary"),
};

/// One or more of them have a summary that says that the plan was stopped.
static UNFINISHED_PLANS: List = List {
    key: "plan",
    plural: "plans",
    words: |members, numbers| plans_left(members, numbers, "did not finish"),
};

fn plans_left(members: &[Finding], numbers: &[String], fault: &str) -> (String, String) {
    let message = format!(
        "phase {} is done, but {} {fault}",
        phase_of(members),
        numbered("plan", numbers)
    );
    (message, members[0].advice.text.clone())
}

fn phase_of(members: &[Finding]) -> &str {
    members[0].key("phase").and_then(Value::as_str).unwrap_or_default()
}

pub fn check(tree: &PlanningTree) -> Vec<Finding> {
    let lack_summaries = |is_shipped| {
        let phases = tree.checked_phases().filter(|phase| phase.is_history == is_shipped);
        phases.filter(|phase| is_done_without_summaries(phase)).count() >= FEWEST_WITHOUT_SUMMARIES
    };
    let shipped_lack_summaries = lack_summaries(true);
    let live_lack_summaries = lack_summaries(false);
    let mut findings = Vec::new();
    for phase in tree.checked_phases() {
        findings.extend(orphans(tree, phase));
        let keeps_no_summaries = if phase.is_history {
            shipped_lack_summaries
        } else {
            live_lack_summaries
        };
        if keeps_no_summaries && is_done_without_summaries(phase) {
            findings.push(no_summaries_kept(tree, phase));
        } else if needs_every_summary(phase) {
            findings.extend(missing_summaries(tree, phase));
        }
        if phase.is_open() {
            findings.extend(duplicates(phase));
            findings.extend(phase_mismatch(phase));
        }
    }
    findings
}

/// An inserted phase such as 2.1 often names its plans `02-01` or `021-01`.
fn phase_mismatch(phase: &Phase) -> Option<Finding> {
    let digits = phase.id.to_string().replace('.', "");
    for plan in phase.pairing.unsummarised() {
        if let Some((named, ..)) = PlanNumber::strip_with_phase(&plan.stem)
            && named.number != phase.id.number
            && named.to_string() != digits
        {
            let id = &phase.id;
            let message = format!(
                "{} is named for phase {named}, but lies in phase {id}",
                plan.document.name
            );
            let advice = format!(
                "give the plans in {} the number {id}, in their names and frontmatter",
                phase.directory().name
            );
            let finding = Finding::new(
                &PLAN_PHASE_MISMATCH,
                Location::path(&plan.document.path),
                message,
                advice,
            );
            return Some(finding.with("phase", id.to_string()));
        }
    }
    None
}

/// A done phase needs a summary for each plan, unless it has as many as the roadmap announces plans.
fn needs_every_summary(phase: &Phase) -> bool {
    let Some(entry) = &phase.entry else {
        return phase.is_done();
    };
    let summaries = phase.pairing.summaries.len() as u64;
    let has_all_announced = entry.expected_plans() == Some(summaries) && phase.pairing.stopped.is_empty();
    (phase.is_done() || are_all_plans_ticked(phase, entry)) && !has_all_announced
}

fn is_done_without_summaries(phase: &Phase) -> bool {
    let pairing = &phase.pairing;
    phase.is_done() && !pairing.plans.is_empty() && !pairing.has_summary() && pairing.stopped.is_empty()
}

fn no_summaries_kept(tree: &PlanningTree, phase: &Phase) -> Finding {
    let id = phase.id.to_string();
    let about = |message, advice| {
        about_file(&SUMMARY_MISSING, phase, &phase.pairing.plans[0].file, message, advice)
            .standing_for("plans", texts(phase.pairing.unsummarised().map(|plan| plan.number)))
    };
    if phase.is_history {
        about(format!("phase {id} has shipped with no summary"), IF_NONE_ARE_KEPT)
            .severity(Severity::Info)
            .member_of(&PHASES_WITHOUT_SUMMARIES, &tree.path, id)
    } else {
        about(
            format!("phase {id} is done, but has no summary at all"),
            WRITE_SUMMARIES,
        )
        .member_of(&LIVE_PHASES_WITHOUT_SUMMARIES, tree.path.join("ROADMAP.md"), id)
    }
}

/// Where the roadmap has no other status, ticking every plan makes the phase done. A plan written since reopens it.
fn are_all_plans_ticked(phase: &Phase, entry: &RoadmapEntry) -> bool {
    let ticked: HashSet<_> = entry.plans().map(|plan| plan.number).collect();
    entry.done_by_plans().is_some()
        && phase
            .pairing
            .plans
            .iter()
            .all(|plan| ticked.contains(&plan.file.number))
}

fn orphans(tree: &PlanningTree, phase: &Phase) -> Vec<Finding> {
    let pairing = &phase.pairing;
    let Some(first) = pairing.orphans.first() else {
        return Vec::new();
    };
    if !pairing.plans.is_empty() || !pairing.dropped.is_empty() {
        let mut findings = Vec::new();
        for summary in &pairing.orphans {
            let number = summary.number.to_string();
            findings.push(stray_summary(phase, summary).member_of(&STRAY_SUMMARIES, &first.document.path, number));
        }
        return findings;
    }
    let message = format!(
        "phase {} has {} and no plan",
        phase.id,
        agree(pairing.orphans.len(), "a summary", "summaries")
    );
    let finding = about_file(&SUMMARY_ORPHAN, phase, first, message, IF_DONE_BY_HAND)
        .standing_for("plans", texts(pairing.orphans.iter().map(|summary| summary.number)))
        .severity(Severity::Info)
        .member_of(&PHASES_WITHOUT_PLANS, &tree.path, phase.id.to_string());
    vec![finding]
}

pub fn stray_summary(phase: &Phase, summary: &PlanFile) -> Finding {
    let message = format!("{} in phase {} has no plan", summary.document.name, phase.id);
    let advice = "rename the summary after its real plan or move it out of the phase; or restore the plan, if version \
                  control has it";
    about_file(&SUMMARY_ORPHAN, phase, summary, message, advice)
}

/// Returns a finding for each plan with no summary, as members of one list.
fn missing_summaries(tree: &PlanningTree, phase: &Phase) -> Vec<Finding> {
    let Some(first) = phase.pairing.unsummarised().next() else {
        return Vec::new();
    };
    let skip = "a plan that was called off takes `status: skipped`";
    let advice = if phase.is_history || phase.shares_id || phase.has_passed_verification() {
        // Running shipped or verified work again, or a number that leads elsewhere, would do harm.
        format!("write what is missing, or restore it if version control has it; {skip}")
    } else {
        let run = format!("run `{} {}`", tree.profile.command(WorkflowAction::Execute), phase.id);
        format!("{run} or, if the work was done, write its summary; {skip}")
    };
    let list = if phase.pairing.stopped.is_empty() {
        &UNSUMMARISED_PLANS
    } else {
        &UNFINISHED_PLANS
    };
    let mut findings = Vec::new();
    for plan in phase.pairing.unsummarised() {
        let finding = summary_missing(tree, phase, plan, &advice);
        findings.push(finding.member_of(list, &first.document.path, plan.number.to_string()));
    }
    findings
}

pub fn summary_missing(tree: &PlanningTree, phase: &Phase, plan: &PlanFile, advice: &str) -> Finding {
    let id = &phase.id;
    // The number in `17-PLAN.md` is the phase's.
    let subject = if plan.is_for_phase {
        plan.document.name.clone()
    } else {
        format!("plan {}", plan.number)
    };
    let message = format!("phase {id} is done, but {subject} {}", not_run(&phase.pairing, &[plan]));
    let finding = about_file(&SUMMARY_MISSING, phase, plan, message, advice);
    if let Some(roadmap) = &tree.roadmap
        && let Some(entry) = &phase.entry
        && (entry.is_done() || entry.done_by_plans().is_some())
    {
        return finding.related(roadmap.locate(entry), "marked done here");
    }
    finding
}

fn duplicates(phase: &Phase) -> Vec<Finding> {
    let mut findings = Vec::new();
    for plans in phase.pairing.plans.chunk_by(|a, b| a.file.number == b.file.number) {
        let [_, second, ..] = plans else { continue };
        let names = texts(plans.iter().map(|plan| &plan.file.document.name));
        let location = Location::path(&second.file.document.path);
        let message = format!("{} share the plan number {}", listed(&names), second.file.number);
        let advice = "give each plan a number of its own";
        let finding = Finding::new(&PLAN_NUMBER_DUPLICATE, location, message, advice)
            .with("phase", phase.id.to_string())
            .with("plan", second.file.number.to_string());
        findings.push(finding.of_size(plans.len()));
    }
    findings
}

fn about_file(rule: &'static Rule, phase: &Phase, file: &PlanFile, message: String, advice: &str) -> Finding {
    Finding::new(rule, Location::path(&file.document.path), message, advice)
        .with("phase", phase.id.to_string())
        .with("plan", file.number.to_string())
        .standing_for("plans", vec![file.number.to_string()])
}
