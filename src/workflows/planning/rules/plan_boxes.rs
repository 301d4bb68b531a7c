//! These rules of the check `roadmap_state_sync` ask that the roadmap's list of plans agrees with their summaries.

use super::wording::summarised;
use crate::report::text::{counted, numbered};
use crate::report::{Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::{Phase, PlanningTree, Roadmap};
use crate::workflows::planning::repair::attach;
use crate::workflows::planning::repair::roadmap::RoadmapRepair;

pub static PLAN_BOX_BEHIND: Rule = Rule {
    id: "plan_box_behind",
    severity: Severity::Info,
    naming_keys: &["phase"],
    summary: "The roadmap's boxes or count of a phase's plans leave out plans that are written or have run.",
    why: "The workflow goes by the summaries, so only a reader is misled, and many projects never tick these. `fix` \
          ticks each plan whose summary leaves nothing open, and raises the count; `--likely` also marks its row in \
          progress. A plan with `autonomous: false` waits until its phase is done. One finding stands for all such phases.",
    bad: "ROADMAP.md:  - [ ] Phase 1: Store\n             - [ ] 01-01-PLAN.md\nphases/01-store/01-01-SUMMARY.md",
    good: "ROADMAP.md:  - [ ] Phase 1: Store\n             - [x] 01-01-PLAN.md\nphases/01-store/01-01-SUMMARY.md",
};

pub static PLAN_TICKED_EARLY: Rule = Rule {
    id: "plan_ticked_early",
    severity: Severity::Warning,
    naming_keys: &["phase", "plan"],
    summary: "The roadmap ticks a plan that has no summary, in a phase that is still open.",
    why: "A reader skips the plan, and the workflow runs it. A phase in which no plan has a summary is left alone, \
          since some projects tick a plan when it is written. In a phase that is done, this is `summary_missing`.",
    bad: "ROADMAP.md:  - [ ] Phase 1: Store\n             - [x] 01-02-PLAN.md\nphases/01-store/01-02-PLAN.md",
    good: "ROADMAP.md:  - [ ] Phase 1: Store\n             - [ ] 01-02-PLAN.md\nphases/01-store/01-02-PLAN.md",
};

const TICK: &str = "tick the plans that have run, and raise the count";

static LAGGING_PHASES: List = List {
    key: "phase",
    plural: "phases",
    words: |_, ids| {
        let message = format!(
            "the roadmap's boxes or count of plans lag in {}",
            numbered("phase", ids)
        );
        (message, TICK.to_owned())
    },
};

static EARLY_PLANS: List = List {
    key: "plan",
    plural: "plans",
    words: |members, numbers| {
        let message = format!(
            "{} are ticked on the roadmap, but have no summary",
            numbered("plan", numbers)
        );
        (message, members[0].advice.text.clone())
    },
};

pub fn behind(tree: &PlanningTree, roadmap: &Roadmap, phase: &Phase, repair: &RoadmapRepair) -> Option<Finding> {
    let ticks = repair.tick_plans(roadmap, phase)?;
    let location = Location::span(&roadmap.source, ticks.edits.first()?.range.clone());
    let (fact, advice) = if phase.pairing.has_summary() {
        (summarised(&phase.pairing), TICK)
    } else {
        let written = counted(phase.pairing.plans.len(), "plan");
        (format!("it has {written} by now"), "write the number of plans")
    };
    let message = format!(
        "the roadmap's boxes or count of plans lag in phase {}: {fact}",
        phase.id
    );
    let finding = Finding::new(&PLAN_BOX_BEHIND, location, message, advice).member_of(
        &LAGGING_PHASES,
        roadmap.source.path(),
        phase.id.to_string(),
    );
    Some(attach(finding, tree, &roadmap.source, Some(ticks)))
}

pub fn ticked_early(tree: &PlanningTree, roadmap: &Roadmap, phase: &Phase) -> Vec<Finding> {
    let mut findings = Vec::new();
    let Some(entry) = phase.live_entry() else {
        return findings;
    };
    let pairing = &phase.pairing;
    if !phase.is_open() || !pairing.has_summary() || entry.done_by_plans().is_some() || !tree.owns_its_entry(phase) {
        return findings;
    }
    for plan in pairing.unsummarised() {
        let was_stopped = pairing.stopped.iter().any(|summary| summary.number == plan.number);
        if let Some(item) = entry.plans().find(|item| item.is_ticked && item.number == plan.number)
            && !was_stopped
        {
            let message = format!("{} is ticked on the roadmap, but has no summary", plan.document.name);
            let advice = format!(
                "write the summary if the work of phase {} was done; otherwise empty the box",
                phase.id
            );
            let location = Location::span(&roadmap.source, item.span.clone());
            let finding = Finding::new(&PLAN_TICKED_EARLY, location, message, advice)
                .related(Location::path(&plan.document.path), "this has no summary")
                .with("phase", phase.id.to_string())
                .member_of(&EARLY_PLANS, &phase.directory().path, plan.number.to_string());
            findings.push(finding);
        }
    }
    findings
}
