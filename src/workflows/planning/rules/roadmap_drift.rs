//! These rules of the check `roadmap_state_sync` ask that the roadmap agrees with itself and with the files on disk.

use super::plan_boxes;
use super::wording::{not_run, summarised, texts};
use crate::repair::Grade;
use crate::report::text::{agree, numbered, shortened};
use crate::report::{Advice, AdviceKind, Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::{
    Completion, Doubt, Gaps, MilestoneAudit, Phase, PhaseId, PhaseProgress, PlanningTree, Roadmap, RoadmapEntry,
    Signal, SignalKind, WorkflowAction,
};
use crate::workflows::planning::repair::attach;
use crate::workflows::planning::repair::recount::Recount;
use crate::workflows::planning::repair::roadmap::RoadmapRepair;

/// The advice for several phases names this many that need more than a tick.
const MOST_STEPS: usize = 3;
const CLOSE_REQUIREMENTS: &str = "in REQUIREMENTS.md, mark what was built complete and the rest deferred";

pub static ROADMAP_BEHIND_DISK: Rule = Rule {
    id: "roadmap_behind_disk",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "The roadmap shows a phase as unfinished, though its own files show it finished.",
    why: "The workflow picks the next phase from the roadmap, and will offer this one again. The row of the phase \
          being executed may lag until its verification passes. An empty box is right while a summary or the \
          verification says that something is open. One finding stands for all such phases, and `fix` ticks each \
          that is surely or likely finished.",
    bad: "ROADMAP.md:  - [ ] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\nphases/01-store/01-01-SUMMARY.md",
    good: "ROADMAP.md:  - [x] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\nphases/01-store/01-01-SUMMARY.md",
};

pub static ROADMAP_STATUS_CONFLICT: Rule = Rule {
    id: "roadmap_status_conflict",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A phase's checkbox and its row in the progress table disagree about whether it is done.",
    why: "Some commands read the checklist and others the table. The current phase is left out until it \
          is finished, as the two are updated at different moments. `fix` brings the lagging side up to done \
          when the files prove that.",
    bad: "- [ ] Phase 1: Store\n\n| 1. Store | Complete |",
    good: "- [x] Phase 1: Store\n\n| 1. Store | Complete |",
};

pub static VERIFICATION_OPEN: Rule = Rule {
    id: "verification_open",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A phase is done on the roadmap, and its own verification found gaps.",
    why: "Later phases build on work that is known to fall short. The phase's latest verification has \
          `status: gaps_found`, `partial` or `failed` in its frontmatter, or its `UAT.md` has diagnosed a blocker \
          that no plan closes. A report on one topic, such as `02-SCHEMA-VERIFICATION.md`, is not the verdict. If the \
          phase's gap-closure plans have all run, or the milestone has passed its audit since, this is info: the gaps \
          were worked on, and not verified again. Shipped milestones are left alone.",
    bad: "ROADMAP.md:          - [x] Phase 2: Import\n02-VERIFICATION.md:  status: gaps_found",
    good: "ROADMAP.md:          - [x] Phase 2: Import\n02-VERIFICATION.md:  status: passed",
};

static LAGGING_PHASES: List = List {
    key: "phase",
    plural: "phases",
    words: |members, ids| {
        let message = format!(
            "{} are unfinished on the roadmap, but have summaries on disk",
            numbered("phase", ids)
        );
        (message, advice_for_all(members, ids))
    },
};

static CONFLICTING_PHASES: List = List {
    key: "phase",
    plural: "phases",
    words: |members, ids| (conflict_message(ids), advice_for_all(members, ids)),
};

pub fn check(tree: &PlanningTree, roadmap: &Roadmap) -> Vec<Finding> {
    let repair = RoadmapRepair::new(tree, roadmap.source.text(), roadmap.lines.iter().map(AsRef::as_ref));
    let mut findings = behind_disk(tree, roadmap, &repair, &Recount::new(tree));
    findings.extend(status_conflicts(tree, roadmap, &repair));
    for phase in tree.checked_phases() {
        findings.extend(verification_open(tree, roadmap, phase));
        findings.extend(plan_boxes::behind(tree, roadmap, phase, &repair));
        findings.extend(plan_boxes::ticked_early(tree, roadmap, phase));
    }
    findings
}

fn behind_disk(tree: &PlanningTree, roadmap: &Roadmap, repair: &RoadmapRepair, recount: &Recount) -> Vec<Finding> {
    let mut findings = Vec::new();
    for phase in tree.live() {
        let Some(entry) = phase.live_entry().filter(|entry| lags(tree, phase, entry)) else {
            continue;
        };
        let (Some(progress), Some(summary)) = (entry.progress, phase.pairing.summaries.last()) else {
            continue;
        };
        let work = if phase.pairing.plans.iter().any(|plan| plan.has_summary) {
            summarised(&phase.pairing)
        } else {
            "it has a summary".to_owned()
        };
        let message = format!("phase {} is {progress} on the roadmap, but {work}", phase.id);
        let location = roadmap.locate(entry);
        let advice = advice_for_lag(tree, phase);
        let mut finding = Finding::new(&ROADMAP_BEHIND_DISK, location, message, advice)
            .related(Location::path(&summary.document.path), "its last summary")
            .member_of(&LAGGING_PHASES, roadmap.source.path(), phase.id.to_string())
            .grouped_under(roadmap.source.path(), 0);
        finding.is_transient = awaits_verification(tree, phase) || !is_left_by_state(tree, phase);
        findings.push(recount.join(attach(finding, tree, &roadmap.source, repair.mark_done(phase))));
    }
    findings
}

/// Tells whether the phase's last plan has just run, in a project that verifies its phases before it ticks them.
fn awaits_verification(tree: &PlanningTree, phase: &Phase) -> bool {
    let is_current = tree.current_id() == Some(&phase.id) && !tree.stated.is_milestone_closed();
    is_current
        && phase.pairing.all_plans_ran()
        && !phase.has_verification()
        && tree.phases.iter().any(Phase::has_verification)
}

fn mark_done(ids: &[String]) -> String {
    format!("mark {} done in ROADMAP.md", numbered("phase", ids))
}

fn mark_done_with_requirements(ids: &[String]) -> String {
    format!("{}, and {CLOSE_REQUIREMENTS}", mark_done(ids))
}

/// Returns the advice for a phase that its own files prove finished.
fn advise_closing(tree: &PlanningTree, phase: &Phase) -> Advice {
    let id = &phase.id;
    if let Some(doubt) = tree.doubt_about(phase) {
        return advise_closing_despite(id, doubt).into();
    }
    let ids = [id.to_string()];
    let (kind, text) = if tree.owes_requirement(id) {
        (AdviceKind::RoutineWithFollowUp, mark_done_with_requirements(&ids))
    } else {
        (AdviceKind::Routine, mark_done(&ids))
    };
    Advice { kind, ..text.into() }
}

fn advise_closing_despite(id: &PhaseId, doubt: Doubt) -> String {
    match doubt {
        Doubt::File(file) => format!("mark phase {id} done in ROADMAP.md if {} bears that out", file.name),
        Doubt::RoadmapLine(line) => {
            format!("mark phase {id} done in ROADMAP.md if its line {line} leaves nothing open")
        }
    }
}

/// Says what the phase's files imply for its entry.
fn advice_for_lag(tree: &PlanningTree, phase: &Phase) -> Advice {
    let id = &phase.id;
    let unwritten = phase.unwritten_plans();
    let text = match phase.completion() {
        _ if tree.finished_grade(phase).is_some() => return advise_closing(tree, phase),
        Completion::PlansToRun if phase.pairing.all_plans_ran() => {
            let plan = tree.profile.command(WorkflowAction::Plan);
            let plans = numbered("plan", &unwritten);
            format!("run `{plan} {id}` to write {plans}, or strike that from ROADMAP.md")
        }
        Completion::Finished if awaits_verification(tree, phase) => {
            let advise_closing = advise_closing(tree, phase);
            format!("verify phase {id} as the others were, then {advise_closing}")
        }
        Completion::Finished => return advise_closing(tree, phase),
        Completion::Unclear(file) => advise_closing_despite(id, Doubt::File(file)),
        Completion::LeftOpenBy(file) => format!(
            "mark phase {id} in progress in ROADMAP.md, as {} leaves it open",
            file.name
        ),
        Completion::PlansToRun => {
            let plans: Vec<_> = phase.pairing.unsummarised().collect();
            if plans.is_empty() {
                return format!("mark phase {id} done in ROADMAP.md if its summaries cover all of it").into();
            }
            let subject = numbered("plan", &texts(plans.iter().map(|plan| plan.number)));
            let execute = tree.profile.command(WorkflowAction::Execute);
            format!("run `{execute} {id}`, as {subject} {}", not_run(&phase.pairing, &plans))
        }
    };
    text.into()
}

/// The finished phases are named together, after what each of the others needs.
fn advice_for_all(members: &[Finding], ids: &[String]) -> String {
    let mut finished = Vec::new();
    let mut owing = Vec::new();
    let mut steps = Vec::new();
    for (member, id) in members.iter().zip(ids) {
        match member.advice.kind {
            _ if member.fix.is_some() => finished.push(id.clone()),
            AdviceKind::Routine => finished.push(id.clone()),
            AdviceKind::RoutineWithFollowUp => owing.push(id.clone()),
            AdviceKind::Particular => steps.push(member.advice.text.clone()),
        }
    }
    if steps.len() > MOST_STEPS {
        steps.truncate(MOST_STEPS);
        steps[MOST_STEPS - 1] += " (the next run names the others like these)";
    }
    if !owing.is_empty() {
        steps.push(mark_done_with_requirements(&owing));
    }
    if !finished.is_empty() {
        steps.push(mark_done(&finished));
    }
    steps.join("; ")
}

/// Tells whether the entry says less than the phase's verdict or, where there is none, than the work on disk.
fn lags(tree: &PlanningTree, phase: &Phase, entry: &RoadmapEntry) -> bool {
    let Some(progress) = entry.progress.filter(|progress| *progress < PhaseProgress::Done) else {
        return false;
    };
    if tree.finished_grade(phase).is_some() {
        return true;
    }
    // A repair is held by any doubt. The finding is not, unless the roadmap's own words may explain that doubt.
    let is_unstarted = progress <= PhaseProgress::Planned;
    let is_left = is_left_by_state(tree, phase);
    let is_behind = match tree.verdict(phase) {
        _ if progress == PhaseProgress::Built => false,
        Some(verdict) if phase.is_named_as_on_roadmap() => {
            is_left || is_unstarted || (verdict.grade == Grade::Sure && progress == PhaseProgress::Active)
        }
        _ if phase.has_run() => is_left || (calls_unstarted(entry) && tree.current_id() != Some(&phase.id)),
        _ => is_left && is_unstarted && phase.pairing.has_summary(),
    };
    is_behind && (calls_unstarted(entry) || !is_rightly_open(phase))
}

/// Tells whether STATE.md has moved past the phase, or calls it done when its plans have run.
fn is_left_by_state(tree: &PlanningTree, phase: &Phase) -> bool {
    let is_closed = tree.current_id() == Some(&phase.id) && tree.stated.is(PhaseProgress::Done) && phase.has_run();
    is_closed || tree.state_has_moved_past(&phase.id)
}

/// An empty box says only "not done"; words say more.
fn calls_unstarted(entry: &RoadmapEntry) -> bool {
    entry.progress <= Some(PhaseProgress::Planned) && entry.signals().any(|signal| signal.kind != SignalKind::Checkbox)
}

fn is_rightly_open(phase: &Phase) -> bool {
    matches!(phase.completion(), Completion::LeftOpenBy(_))
        || !phase.pairing.stopped.is_empty()
        || !phase.gaps().is_empty()
}

fn status_conflicts(tree: &PlanningTree, roadmap: &Roadmap, repair: &RoadmapRepair) -> Vec<Finding> {
    let mut findings = Vec::new();
    let is_under_way =
        |entry: &RoadmapEntry| tree.current_id() == Some(&entry.id) && !tree.stated.is_milestone_closed();
    for entry in roadmap.live().filter(|entry| entry.is_done()) {
        let Some((done, lagging)) = disagreement(entry) else {
            continue;
        };
        let phase = tree.phase_of(entry);
        let edits = phase.and_then(|phase| repair.mark_done(phase));
        if is_under_way(entry) && edits.is_none() {
            continue;
        }
        let message = conflict_message(&[entry.id.to_string()]);
        let advice = advice_for_conflict(tree, entry, phase);
        let location = Location::span(&roadmap.source, lagging.span.clone());
        let mut finding = Finding::new(&ROADMAP_STATUS_CONFLICT, location, message, advice)
            .label(lagging.progress.to_string())
            .related(Location::span(&roadmap.source, done.span.clone()), "done")
            .member_of(&CONFLICTING_PHASES, roadmap.source.path(), entry.id.to_string())
            .grouped_under(roadmap.source.path(), 1);
        finding.is_transient = is_under_way(entry);
        findings.push(attach(finding, tree, &roadmap.source, edits));
    }
    findings
}

/// It names every phase that `fix` may edit, since behind `roadmap_behind_disk` nothing else of it is shown.
fn conflict_message(ids: &[String]) -> String {
    let phases = format!("{} {}", agree(ids.len(), "phase", "phases"), ids.join(", "));
    let are = agree(ids.len(), "is", "are");
    format!("the roadmap's checklist and table disagree on whether {phases} {are} done")
}

/// Says which side the phase's files bear out.
fn advice_for_conflict(tree: &PlanningTree, entry: &RoadmapEntry, phase: Option<&Phase>) -> Advice {
    let id = &entry.id;
    if let Some(phase) = phase {
        match phase.completion() {
            _ if phase.is_finished() || tree.finished_grade(phase).is_some() => return advise_closing(tree, phase),
            Completion::LeftOpenBy(file) => {
                let name = &file.name;
                return format!("settle what {name} leaves open, and mark phase {id} done in both").into();
            }
            _ if phase.pairing.unsummarised().next().is_some() => {
                let reason = summarised(&phase.pairing);
                return format!("untick phase {id} and mark it in progress in ROADMAP.md, as {reason}").into();
            }
            _ => {}
        }
    }
    if entry.lines.iter().any(|line| tree.archive.holds(id, &line.slug)) {
        return format!("mark phase {id} done in both, as its directory is archived").into();
    }
    format!("mark phase {id} done in both if it is, which its files do not show").into()
}

/// Compares an entry's checkbox and Status cell. If they disagree, returns the one that is done and the one that lags.
fn disagreement(entry: &RoadmapEntry) -> Option<(&Signal, &Signal)> {
    let furthest = |kind| {
        entry
            .signals()
            .filter(|signal| signal.kind == kind)
            .max_by_key(|signal| signal.progress)
    };
    let mut pair = [furthest(SignalKind::Checkbox)?, furthest(SignalKind::Cell)?];
    pair.sort_by_key(|signal| signal.progress);
    let [lagging, done] = pair;
    (done.progress == PhaseProgress::Done && lagging.progress <= PhaseProgress::Blocked).then_some((done, lagging))
}

fn verification_open(tree: &PlanningTree, roadmap: &Roadmap, phase: &Phase) -> Vec<Finding> {
    let Some(entry) = phase.live_entry().filter(|entry| entry.is_done()) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for gaps in phase.gaps() {
        let Gaps { report, status, .. } = gaps;
        let Some(source) = &report.head else { continue };
        let audit = tree.audit_since(report);
        let (severity, since, advice) = advice_for_gaps(tree, phase, audit);
        let fault = if gaps.is_blocker {
            format!("{} found a blocker that no plan closes", report.name)
        } else {
            format!("its verification says {}{since}", shortened(&status.value))
        };
        let message = format!("phase {} is done on the roadmap, but {fault}", phase.id);
        let mut finding = Finding::new(&VERIFICATION_OPEN, Location::span(source, status.span), message, advice)
            .severity(severity)
            .related(roadmap.locate(entry), "marked done here")
            .grouped_under(&phase.directory().path, 0)
            .with("phase", phase.id.to_string())
            .with("status", status.value);
        if let Some(audit) = audit {
            finding = finding.related(audit.location.clone(), "the later audit");
        }
        findings.push(finding);
    }
    findings
}

/// Returns the severity, a remark and the advice, by what has been done about the gaps.
fn advice_for_gaps(
    tree: &PlanningTree,
    phase: &Phase,
    later_audit: Option<&MilestoneAudit>,
) -> (Severity, &'static str, String) {
    let plans = phase.pairing.plans.iter();
    let closures: Vec<_> = plans.filter(|plan| plan.file.document.closes_gaps()).collect();
    let command = |action| format!("{} {}", tree.profile.command(action), phase.id);
    let reopen = "or reopen the phase in ROADMAP.md";
    let verify = format!("run `{}`", command(WorkflowAction::Verify));
    if later_audit.is_some() {
        (Severity::Info, " (the milestone has passed its audit since)", verify)
    } else if closures.is_empty() {
        let advise_closing = format!("run `{} --gaps` and execute its plans", command(WorkflowAction::Plan));
        let advice = format!("{advise_closing}, {reopen}; if the gaps are closed, verify it again");
        (Severity::Warning, "", advice)
    } else if closures.iter().all(|plan| plan.has_summary) {
        (Severity::Info, " (gap-closure plans have run since)", verify)
    } else {
        let execute = command(WorkflowAction::Execute);
        let advice = format!("run `{execute}` for its gap-closure plans, {reopen}");
        (Severity::Warning, "", advice)
    }
}
