//! These rules of the check `roadmap_state_sync` ask that the roadmap agrees with itself and with the files on disk.

use super::state::unknown_current_phase;
use super::wording::{not_run, summarised, texts};
use crate::report::text::{agree, numbered, shortened};
use crate::report::{Advice, AdviceKind, Finding, List, Location, Rule, Severity};
use crate::workflows::planning::model::{
    Completion, Doubt, Gaps, MilestoneAudit, Phase, PhaseId, PhaseProgress, PlanningTree, Roadmap, RoadmapEntry,
    Signal, SignalKind, WorkflowAction,
};
use crate::workflows::planning::repair::roadmap::RoadmapRepair;

/// The advice for several phases names this many that need more than a tick.
const MOST_STEPS: usize = 3;
const CLOSE_REQUIREMENTS: &str = "in REQUIREMENTS.md, mark what was built complete and the rest deferred";

pub static ROADMAP_BEHIND_DISK: Rule = Rule {
    id: "roadmap_behind_disk",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "The roadmap shows a phase as unfinished, though it was run and the work has moved on.",
    why: "The workflow picks the next phase from the roadmap, and will offer this one again. The row of the phase \
          being executed may lag. An empty box is right while a summary or the verification says that something \
          is open. One finding stands for all such phases, and `fix` ticks each that its files prove finished and \
          that lies behind STATE.md's position.",
    bad: "ROADMAP.md:  - [ ] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\nphases/01-store/01-01-SUMMARY.md",
    good: "ROADMAP.md:  - [x] Phase 1: Store\nSTATE.md:    Phase: 2 of 3\nphases/01-store/01-01-SUMMARY.md",
};

pub static ROADMAP_STATUS_CONFLICT: Rule = Rule {
    id: "roadmap_status_conflict",
    severity: Severity::Warning,
    naming_keys: &["phase"],
    summary: "A phase's checkbox and its row in the progress table disagree about whether it is done.",
    why: "Some commands read the checklist and others the table. The current phase is left out until the \
          milestone is over, as the two are updated at different moments. `fix` brings the lagging side up to done \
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
    let repair = RoadmapRepair::new(tree, roadmap);
    let mut findings = behind_disk(tree, roadmap, &repair);
    findings.extend(status_conflicts(tree, roadmap, &repair));
    for phase in tree.checked_phases() {
        findings.extend(verification_open(tree, roadmap, phase));
    }
    findings
}

fn behind_disk(tree: &PlanningTree, roadmap: &Roadmap, repair: &RoadmapRepair) -> Vec<Finding> {
    // A position that names no real phase is no evidence.
    let is_trusted = tree.stated.is_milestone_closed() || unknown_current_phase(tree).is_none();
    let last_with_summary = tree
        .live()
        .rfind(|phase| phase.pairing.has_summary())
        .map(|phase| &phase.id);
    let mut findings = Vec::new();
    for phase in tree.live() {
        let Some(entry) = phase.live_entry() else { continue };
        if !lags(tree, phase, entry, last_with_summary) {
            continue;
        }
        let (Some(progress), Some(summary)) = (entry.progress, phase.pairing.summaries.last()) else {
            continue;
        };
        let message = format!(
            "phase {} is {progress} on the roadmap, but {}",
            phase.id,
            summarised(&phase.pairing)
        );
        let mut edits = None;
        if is_trusted && tree.state_has_moved_past(&phase.id) {
            edits = repair.mark_done(phase);
        }
        let location = roadmap.locate(entry);
        let advice = advice_for_lag(tree, phase, repair);
        let mut finding = Finding::new(&ROADMAP_BEHIND_DISK, location, message, advice)
            .related(Location::path(&summary.document.path), "its last summary")
            .member_of(&LAGGING_PHASES, roadmap.source.path(), phase.id.to_string())
            .grouped_under(roadmap.source.path(), 0)
            .repaired_by(tree.profile.fix_command(), &roadmap.source, edits.unwrap_or_default());
        finding.is_transient = awaits_verification(tree, phase);
        findings.push(finding);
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
fn advise_closing(tree: &PlanningTree, phase: &Phase, repair: &RoadmapRepair) -> Advice {
    let id = &phase.id;
    if let Some(doubt) = tree.doubt_about(phase) {
        return advise_closing_despite(id, doubt).into();
    }
    let ids = [id.to_string()];
    let (kind, text) = if repair.owes_requirement(id) {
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
fn advice_for_lag(tree: &PlanningTree, phase: &Phase, repair: &RoadmapRepair) -> Advice {
    let id = &phase.id;
    let text = match phase.completion() {
        Completion::Finished if awaits_verification(tree, phase) => {
            let advise_closing = advise_closing(tree, phase, repair);
            format!("verify phase {id} as the others were, then {advise_closing}")
        }
        Completion::Finished => return advise_closing(tree, phase, repair),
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
            _ if member.is_fixable() => finished.push(id.clone()),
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

/// Tells whether the entry is unfinished, though its phase was run and the work has moved on.
fn lags(tree: &PlanningTree, phase: &Phase, entry: &RoadmapEntry, last_with_summary: Option<&PhaseId>) -> bool {
    let all_plans_ran = phase.pairing.all_plans_ran();
    let is_current = tree.current_id() == Some(&phase.id);
    let state_has_left =
        tree.state_has_moved_past(&phase.id) || (all_plans_ran && is_current && tree.stated.is(PhaseProgress::Done));
    // With no position, the last phase with work may be the one being executed, whose box is ticked last.
    let is_last_and_open = last_with_summary == Some(&phase.id) && !calls_unstarted(entry);
    let disk_has_left = all_plans_ran && !is_current && !is_last_and_open;
    let is_behind = match entry.progress {
        Some(PhaseProgress::Unstarted | PhaseProgress::Planned) => {
            phase.pairing.has_summary() && (state_has_left || disk_has_left)
        }
        Some(PhaseProgress::Active | PhaseProgress::Blocked) => all_plans_ran && state_has_left,
        _ => false,
    };
    is_behind && (calls_unstarted(entry) || !is_rightly_open(phase))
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
    for entry in roadmap.live().filter(|entry| entry.is_done() && !is_under_way(entry)) {
        let Some((done, lagging)) = disagreement(entry) else {
            continue;
        };
        let phase = tree.phase_of(entry);
        let message = conflict_message(&[entry.id.to_string()]);
        let advice = advice_for_conflict(tree, entry, phase, repair);
        let edits = phase.and_then(|phase| repair.mark_done(phase));
        let location = Location::span(&roadmap.source, lagging.span.clone());
        let finding = Finding::new(&ROADMAP_STATUS_CONFLICT, location, message, advice)
            .label(lagging.progress.to_string())
            .related(Location::span(&roadmap.source, done.span.clone()), "done")
            .member_of(&CONFLICTING_PHASES, roadmap.source.path(), entry.id.to_string())
            .grouped_under(roadmap.source.path(), 1)
            .repaired_by(tree.profile.fix_command(), &roadmap.source, edits.unwrap_or_default());
        findings.push(finding);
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
fn advice_for_conflict(
    tree: &PlanningTree,
    entry: &RoadmapEntry,
    phase: Option<&Phase>,
    repair: &RoadmapRepair,
) -> Advice {
    let id = &entry.id;
    if let Some(phase) = phase {
        match phase.completion() {
            Completion::Finished => return advise_closing(tree, phase, repair),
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
