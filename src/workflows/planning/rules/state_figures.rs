//! These rules of the check `state_accuracy` ask that the counters and percentages of STATE.md can be right.

use super::roadmap_shape::overwritten;
use super::state_conflict::STATE_CONFLICT;
use super::state_position::STATE_BEHIND_DISK;
use super::wording::summarised;
use crate::repair::Grade;
use crate::report::text::{agree, counted};
use crate::report::{Finding, Location, Rule, Severity};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::{CountUnit, LineCount, PlanningTree, ProgressCounts, StateFile};
use crate::workflows::planning::repair::bar::find_bar;
use crate::workflows::planning::repair::figures::{
    FigureGroup, FigureRepair, has_work_left, names_other_version, percent_by_counters,
};
use crate::workflows::planning::repair::{GradedEdits, attach};

/// A figure from here up is taken to mean "finished".
const NEARLY_ALL: u64 = 95;
/// `completed_phases` lags by one in the ordinary course of work.
const USUAL_LAG: u64 = 1;
/// A bar is drawn in steps of this many points.
const BAR_STEP: u64 = 10;

pub static STATE_COUNTER_IMPOSSIBLE: Rule = Rule {
    id: "state_counter_impossible",
    severity: Severity::Warning,
    naming_keys: &["field"],
    summary: "A counter in STATE.md is above its own total.",
    why: "One of the two numbers was not updated, and any progress worked out from them is wrong. `fix` corrects them \
          where the other figures show which phases are counted. `Phase: 12 of 2` is fine when the milestone has two \
          phases.",
    bad: "progress:\n  total_plans: 3\n  completed_plans: 5",
    good: "progress:\n  total_plans: 6\n  completed_plans: 5",
};

pub static STATE_PROGRESS_WRONG: Rule = Rule {
    id: "state_progress_wrong",
    severity: Severity::Warning,
    naming_keys: &[],
    summary: "A progress figure in STATE.md cannot be right.",
    why: "Projects count phases or plans, of a milestone or of all time, so a figure is judged only when it is below \
          95% with nothing left to do, or 100% while the current phase has a plan to run. In strict mode it must be \
          within a point of the share of plans that have a summary, and this is an error.",
    bad: "ROADMAP.md:  every phase ticked\nSTATE.md:    Progress: [████░░░░░░] 40%",
    good: "ROADMAP.md:  every phase ticked\nSTATE.md:    Progress: [██████████] 100%",
};

/// A finding that still lacks its advice and repair, which depend on what else is wrong.
struct FigureFault {
    finding: Finding,
    groups: Vec<FigureGroup>,
    grade: Grade,
}

impl FigureFault {
    fn new(rule: &'static Rule, location: Location, message: String, group: FigureGroup) -> Self {
        Self {
            finding: Finding::new(rule, location, message, ""),
            groups: vec![group],
            grade: Grade::Sure,
        }
    }

    /// Marks a figure that only lags. The workflow writes it anew as it goes, and may count in a way of its own.
    fn lagging(mut self) -> Self {
        self.grade = Grade::Likely;
        self.finding.is_transient = true;
        self
    }

    fn with(mut self, key: &'static str, value: &str) -> Self {
        self.finding = self.finding.with(key, value);
        self
    }
}

pub fn check(tree: &PlanningTree, state: &StateFile) -> Vec<Finding> {
    let faults = [
        zero_percent(tree, state),
        counter_above_total(state, CountUnit::Phases),
        counter_above_total(state, CountUnit::Plans),
        percent_above_100(state),
        line_above_total(state),
        uncounted_phases(tree, state),
        impossible_progress(tree, state),
    ];
    let mut faults: Vec<FigureFault> = faults.into_iter().flatten().collect();
    // The repair of those brings every figure along, so one that only lags is reported when they are right.
    if faults.is_empty() {
        let lagging = lagging_counter(tree, state).or_else(|| bar_behind_counters(tree, state));
        faults.extend(lagging.map(FigureFault::lagging));
    }
    if faults.is_empty() {
        return Vec::new();
    }
    let faulty = faults.iter().flat_map(|fault| fault.groups.clone()).collect();
    let figures = FigureRepair::new(tree, state, faulty, Grade::Sure);
    let mut findings = Vec::new();
    for mut fault in faults {
        fault.finding.advice = advice(tree, state, &figures, fault.groups[0]).into();
        let repair = if has_lost_phases(tree) {
            None
        } else {
            repair(&figures, &fault)
        };
        findings.push(attach(fault.finding, tree, &state.source, repair));
    }
    findings
}

/// Corrects the figures by the files or, where those do not show what is counted, a percentage by the counters.
fn repair(figures: &FigureRepair, fault: &FigureFault) -> Option<GradedEdits> {
    let mut repair = GradedEdits {
        grade: fault.grade,
        evidence: fault.finding.message.clone(),
        edits: figures.repair(&fault.groups),
    };
    if repair.edits.is_empty()
        && fault.finding.rule == &STATE_CONFLICT
        && let [group @ (FigureGroup::Percent | FigureGroup::Line)] = fault.groups[..]
    {
        repair.grade = Grade::Likely;
        repair.edits = figures.follow_counters(group)?;
    }
    if repair.edits.is_empty()
        && fault.finding.rule == &STATE_COUNTER_IMPOSSIBLE
        && fault.groups == [FigureGroup::Counter(CountUnit::Plans)]
    {
        repair.grade = Grade::Likely;
        repair.edits = vec![figures.without_stray_summaries()?];
    }
    Some(repair)
}

fn lagging_counter(tree: &PlanningTree, state: &StateFile) -> Option<FigureFault> {
    let counts = ProgressCounts::matching_state(tree, state, Grade::Sure)?;
    let fault = uncounted_plans(tree, state, counts).or_else(|| counted_directories(state, counts))?;
    // A summary that is in doubt may be why a counter is low.
    let figures = FigureRepair::new(tree, state, Vec::new(), Grade::Sure);
    if figures.repair(&fault.groups).is_empty() {
        return None;
    }
    Some(fault)
}

fn uncounted_plans(tree: &PlanningTree, state: &StateFile, counts: ProgressCounts) -> Option<FigureFault> {
    let stated = state.completed(CountUnit::Plans)?;
    let plans = counts.plans?;
    // The total goes stale with the counter, so the phases may show what both count, unless that is a single phase.
    let total = state.total(CountUnit::Plans)?.value;
    let may_be_of_phase = tree
        .current_phase()
        .is_some_and(|phase| phase.pairing.plans.len() as u64 == total);
    let has_same_base =
        total == plans.total || (total < plans.total && !may_be_of_phase && is_total_of_first_phases(tree, total));
    if !has_same_base || stated.value + USUAL_LAG >= plans.done {
        return None;
    }
    let message = format!(
        "STATE.md has `completed_plans: {}`, but {} of {} plans have a summary",
        stated.value, plans.done, plans.total
    );
    let fault = FigureFault::new(
        &STATE_BEHIND_DISK,
        state.locate(&stated.span),
        message,
        FigureGroup::Counter(CountUnit::Plans),
    );
    Some(fault.with("phase", &tree.current_id()?.to_string()))
}

/// Tells whether the live phases had this many plans before the later ones were planned.
fn is_total_of_first_phases(tree: &PlanningTree, total: u64) -> bool {
    let mut plans = 0;
    for phase in tree.live() {
        plans += phase.pairing.plans.len() as u64;
        if plans >= total {
            break;
        }
    }
    total > 0 && plans == total
}

/// Finds a `total_phases` that leaves out the phases that have no directory yet, and so makes the work look further on.
fn counted_directories(state: &StateFile, counts: ProgressCounts) -> Option<FigureFault> {
    let stated = state.total(CountUnit::Phases)?;
    if stated.value != counts.on_disk || stated.value >= counts.phases.total {
        return None;
    }
    let message = format!(
        "STATE.md has `total_phases: {}`, which counts directories, but the roadmap has {}",
        stated.value, counts.phases.total
    );
    let fault = FigureFault::new(
        &STATE_CONFLICT,
        state.locate(&stated.span),
        message,
        FigureGroup::Counter(CountUnit::Phases),
    );
    Some(fault.with("field", "total_phases"))
}

fn bar_behind_counters(tree: &PlanningTree, state: &StateFile) -> Option<FigureFault> {
    let line = state.progress_line.as_ref()?;
    find_bar(&line.value)?;
    let figure = state.line_percent.as_ref()?;
    let by_counters = percent_by_counters(state).filter(|percent| *percent < 100 || !has_work_left(tree))?;
    let counts_the_same = |count: &LineCount| {
        let total = count.unit.and_then(|unit| state.total(unit));
        total.is_some_and(|total| total.value == count.total.value)
    };
    let is_of_a_part = words::says(&line.value, &["phase"]) || !state.line_counts.iter().all(counts_the_same);
    let has_both = state.total(CountUnit::Phases).is_some() && state.total(CountUnit::Plans).is_some();
    if figure.value + BAR_STEP >= by_counters || !has_both || is_of_a_part || names_other_version(state, line) {
        return None;
    }
    let message = format!(
        "STATE.md puts progress at {}%, but its counters come to {by_counters}%",
        figure.value
    );
    let fault = FigureFault::new(&STATE_CONFLICT, state.locate(&figure.span), message, FigureGroup::Line);
    Some(fault.with("field", "progress"))
}

/// Tells whether the roadmap was overwritten. STATE.md's figures are then the only sign of the other phases.
fn has_lost_phases(tree: &PlanningTree) -> bool {
    tree.roadmap
        .as_deref()
        .is_some_and(|roadmap| overwritten(tree, roadmap).is_some())
}

/// Says what the files imply. Where STATE.md does not show what it counts, the whole project is counted.
fn advice(tree: &PlanningTree, state: &StateFile, figures: &FigureRepair, group: FigureGroup) -> String {
    let (run, plans) = tree.plan_counts();
    let on_disk = format!(
        "{run} of {} on disk {} a summary",
        counted(plans, "plan"),
        agree(run, "has", "have")
    );
    if let FigureGroup::Counter(unit) = group {
        let [completed, total] = unit.keys();
        return match figures.share(unit) {
            Some(share) => format!(
                "by the files, write `{completed}: {}` and `{total}: {}`",
                share.done, share.total
            ),
            None if unit == CountUnit::Plans => format!("{on_disk}; write those numbers, or this milestone's"),
            None => format!("count this milestone's phases in ROADMAP.md for `{completed}` and `{total}`"),
        };
    }
    // Counters that are all full are as stale as the figure while a plan is left to run.
    let by_counters = percent_by_counters(state).filter(|percent| *percent < 100 || run == plans);
    match (figures.percent(group), by_counters) {
        _ if tree.nothing_is_left() => match tree.first_file_denying_done() {
            Some(file) => format!(
                "{on_disk}, so this is 100% once what {} leaves open is settled",
                file.name
            ),
            None => format!("{on_disk}, so this is 100%"),
        },
        (Some(percent), _) => format!("by the phases and plans that are done, this is {percent}%"),
        (None, Some(percent)) => format!("by the counters beside it, this is {percent}%"),
        (None, None) => format!(
            "{on_disk}, so this is {}%, or less if you count phases",
            tree.actual_progress()
        ),
    }
}

/// Finds a 0% beside finished work, in the frontmatter or else in the body. With nothing left to do, the body's
/// is `state_progress_wrong` instead.
fn zero_percent(tree: &PlanningTree, state: &StateFile) -> Option<FigureFault> {
    let is_zero = |percent: &Spanned<u64>| percent.value == 0;
    let head = state.frontmatter.count("progress.percent").filter(is_zero);
    let is_of_the_whole = |line: &Spanned<String>| {
        !(names_other_version(state, line) || words::says(&line.value, &["phase"]) || tree.nothing_is_left())
    };
    let (percent, group) = match head {
        Some(percent) => (percent, FigureGroup::Percent),
        None if state.progress_line.as_ref().is_some_and(is_of_the_whole) && state.line_counts.is_empty() => {
            (state.line_percent.clone().filter(is_zero)?, FigureGroup::Line)
        }
        None => return None,
    };
    let finished = |unit| state.completed(unit).filter(|count| count.value > 0);
    let plans = finished(CountUnit::Plans)?;
    finished(CountUnit::Phases)?;
    let message = format!("STATE.md puts progress at 0%, and completed plans at {}", plans.value);
    let mut fault = FigureFault::new(&STATE_CONFLICT, state.locate(&percent.span), message, group);
    fault.finding = fault.finding.related(state.locate(&plans.span), "contradicted here");
    Some(fault.with("field", "percent"))
}

fn counter_above_total(state: &StateFile, unit: CountUnit) -> Option<FigureFault> {
    Some(FigureFault {
        finding: above_total(state, unit.keys(), "")?,
        groups: vec![FigureGroup::Counter(unit)],
        grade: Grade::Sure,
    })
}

/// Reports a counter of the frontmatter that is above its total.
pub fn above_total(state: &StateFile, [field, total_field]: [&'static str; 2], advice: &str) -> Option<Finding> {
    let reached = state.count(field)?;
    let total = state
        .count(total_field)
        .filter(|total| total.value > 0 && reached.value > total.value)?;
    let message = format!(
        "STATE.md has `{field}: {}` above `{total_field}: {}`",
        reached.value, total.value
    );
    let finding = Finding::new(&STATE_COUNTER_IMPOSSIBLE, state.locate(&reached.span), message, advice);
    let finding = finding.related(state.locate(&total.span), "the total");
    Some(finding.with("field", field))
}

fn percent_above_100(state: &StateFile) -> Option<FigureFault> {
    Some(figure_above_100(state, state.frontmatter_percent.as_ref()?, FigureGroup::Percent)?.with("field", "percent"))
}

fn line_above_total(state: &StateFile) -> Option<FigureFault> {
    let mut counts = state
        .line_counts
        .iter()
        .filter(|count| count.unit.is_some() && count.total.value > 0);
    let fault = match counts.find(|count| count.reached.value > count.total.value) {
        Some(count) => {
            let message = format!(
                "STATE.md puts progress at {} of only {}",
                count.reached.value, count.total.value
            );
            let place = state.locate(&(count.reached.span.start..count.total.span.end));
            FigureFault::new(&STATE_COUNTER_IMPOSSIBLE, place, message, FigureGroup::Line)
        }
        None => figure_above_100(state, state.line_percent.as_ref()?, FigureGroup::Line)?,
    };
    Some(fault.with("field", "progress"))
}

fn figure_above_100(state: &StateFile, figure: &Spanned<u64>, group: FigureGroup) -> Option<FigureFault> {
    let percent = figure.value;
    if percent <= 100 {
        return None;
    }
    let message = format!("STATE.md puts progress at {percent}%, which is more than all of the work");
    let location = state.locate(&figure.span);
    Some(FigureFault::new(&STATE_COUNTER_IMPOSSIBLE, location, message, group))
}

fn uncounted_phases(tree: &PlanningTree, state: &StateFile) -> Option<FigureFault> {
    let stated = state.completed(CountUnit::Phases)?;
    let counts = ProgressCounts::matching_state(tree, state, Grade::Sure)
        .filter(|counts| counts.has_stated_total(state, CountUnit::Phases))?;
    let done = counts.phases.done;
    let total = counts.phases.total;
    // A new milestone's counters start at 0 before its phases are on the roadmap.
    let may_be_next = stated.value == 0 && done == total && tree.current_entry().is_none();
    if stated.value + USUAL_LAG >= done.min(counts.ticked) || may_be_next {
        return None;
    }
    let message = format!(
        "STATE.md has `completed_phases: {}`, but {done} of those {total} phases are done",
        stated.value
    );
    let group = FigureGroup::Counter(CountUnit::Phases);
    let fault = FigureFault::new(&STATE_BEHIND_DISK, state.locate(&stated.span), message, group);
    Some(match tree.current_id() {
        Some(id) => fault.with("phase", &id.to_string()),
        None => fault,
    })
}

/// The frontmatter's figure and the body's are judged alike, and give one finding.
fn impossible_progress(tree: &PlanningTree, state: &StateFile) -> Option<FigureFault> {
    let to_run = tree
        .current_phase()
        .filter(|phase| phase.is_open() && phase.pairing.unsummarised().next().is_some());
    // Between milestones STATE.md may keep the last phase beside the 0% of the next milestone.
    let may_be_next = tree
        .current_phase()
        .is_none_or(|phase| phase.is_history && tree.stated.progress.is_none());
    let nothing_is_left = tree.nothing_is_left() && !has_lost_phases(tree);
    // A figure may rightly leave out a ticked phase whose own files leave something open.
    let is_share_of_phases = |value| {
        ProgressCounts::for_each_scope(tree, Grade::Sure)
            .iter()
            .any(|counts| counts.phases.percent() == value)
    };
    let is_wrong = |figure: &Spanned<u64>| match figure.value {
        0 => nothing_is_left && !may_be_next,
        100 => to_run.is_some(),
        value => {
            nothing_is_left
                && value < NEARLY_ALL
                && !(tree.first_file_denying_done().is_some() && is_share_of_phases(value))
        }
    };
    let mut wrong = Vec::new();
    if let Some(figure) = &state.frontmatter_percent
        && is_wrong(figure)
    {
        wrong.push((figure, FigureGroup::Percent));
    }
    if let Some(figure) = &state.line_percent
        && is_wrong(figure)
        && !is_about_other_work(state, figure)
    {
        wrong.push((figure, FigureGroup::Line));
    }
    let evidence = match to_run {
        Some(phase) => format!("phase {} is not over: {}", phase.id, summarised(&phase.pairing)),
        None => "every phase is finished and every plan has a summary".to_owned(),
    };
    let mut finding = wrong_progress(tree, state, wrong.first()?.0, &evidence);
    if let [_, (other, _)] = wrong.as_slice() {
        finding = finding.related(state.locate(&other.span), format!("{}% here", other.value));
    }
    Some(FigureFault {
        finding,
        groups: wrong.into_iter().map(|(_, group)| group).collect(),
        grade: Grade::Sure,
    })
}

/// Tells whether the body's figure may be that of another milestone, or of the phase before.
fn is_about_other_work(state: &StateFile, figure: &Spanned<u64>) -> bool {
    let Some(line) = &state.progress_line else { return false };
    let is_of_a_part = figure.value == 100 && words::says(&line.value, &["phase", "planned", "planning"]);
    is_of_a_part || (names_other_version(state, line) && (figure.value == 100 || state.frontmatter_percent.is_some()))
}

pub fn wrong_progress(tree: &PlanningTree, state: &StateFile, figure: &Spanned<u64>, evidence: &str) -> Finding {
    let actual = tree.actual_progress();
    let message = format!("STATE.md puts progress at {}%, but {evidence}", figure.value);
    let location = state.locate(&figure.span);
    let advice = format!("change the figure to {actual}");
    Finding::new(&STATE_PROGRESS_WRONG, location, message, advice)
        .with("stated", figure.value)
        .with("actual", actual)
}
