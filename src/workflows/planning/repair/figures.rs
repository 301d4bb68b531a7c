//! Brings STATE.md's counters, percentages and bar up to date, where the files determine them.

use std::ops::Range;

use super::bar;
use crate::repair::{Edit, Grade};
use crate::text::words::{self, Spanned};
use crate::workflows::planning::model::{
    CountUnit, LineCount, Phase, PlanningTree, ProgressCounts, Share, StateFile, Version, says_done, sole_value,
};

/// Figures that change together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FigureGroup {
    /// The frontmatter's `completed_…` and `total_…`.
    Counter(CountUnit),
    /// The frontmatter's percentage.
    Percent,
    /// The body's `Progress:` line.
    Line,
}

/// Works out what the figures in STATE.md should be, and the edits that make them so.
pub struct FigureRepair<'a> {
    tree: &'a PlanningTree,
    state: &'a StateFile,
    counts_by_scope: Vec<ProgressCounts>,
    /// What the frontmatter counts, if its totals show that.
    counts: Option<ProgressCounts>,
    nothing_is_left: bool,
    /// The parts that some finding is about.
    faulty: Vec<FigureGroup>,
}

impl<'a> FigureRepair<'a> {
    pub fn new(tree: &'a PlanningTree, state: &'a StateFile, faulty: Vec<FigureGroup>, grade: Grade) -> Self {
        let counts_by_scope = ProgressCounts::for_each_scope(tree, grade);
        let counts = ProgressCounts::matching_state(tree, state, grade);
        Self {
            tree,
            state,
            counts_by_scope,
            counts,
            nothing_is_left: tree.nothing_is_left(),
            faulty,
        }
    }

    /// Returns the edits for a finding about `wanted`, if the files determine all of it. Figures that no finding is
    /// about follow, so that the file agrees with itself. Those of another finding stay, since that one may be ignored.
    pub fn repair(&self, wanted: &[FigureGroup]) -> Vec<Edit> {
        if self.may_overcount_any() {
            return Vec::new();
        }
        let mut edits = Vec::new();
        for group in [
            FigureGroup::Counter(CountUnit::Phases),
            FigureGroup::Counter(CountUnit::Plans),
            FigureGroup::Percent,
            FigureGroup::Line,
        ] {
            match self.edits(group) {
                None if wanted.contains(&group) => return Vec::new(),
                Some(found) if wanted.contains(&group) || !self.faulty.contains(&group) => edits.extend(found),
                _ => {}
            }
        }
        edits.retain(|edit| self.tree.is_wholly_read() && self.state.source.text()[edit.range.clone()] != edit.text);
        edits
    }

    /// Returns the edits that bring a percentage, and the counts and bar beside it, up to the frontmatter's counters.
    pub fn follow_counters(&self, group: FigureGroup) -> Option<Vec<Edit>> {
        let state = self.state;
        let percent = percent_by_counters(state)?;
        let is_in_doubt = || has_work_left(self.tree) || self.may_overcount_any();
        if !self.tree.is_wholly_read() || (percent == 100 && is_in_doubt()) {
            return None;
        }
        if group == FigureGroup::Percent {
            return Some(vec![self.set_number(state.frontmatter_percent.as_ref()?, percent)?]);
        }
        let line = state
            .progress_line
            .as_ref()
            .filter(|line| !self.counts_other_work(line))?;
        let mut edits = vec![self.set_number(state.line_percent.as_ref()?, percent)?];
        for count in &state.line_counts {
            let unit = count.unit?;
            if state.total(unit)?.value != count.total.value {
                return None;
            }
            edits.push(self.set_number(&count.reached, state.completed(unit)?.value)?);
        }
        edits.extend(bar::redrawn(line, percent));
        // The frontmatter may hold the other share, and would then contradict the new bar.
        if let Some(figure) = state
            .frontmatter_percent
            .as_ref()
            .filter(|figure| figure.value != percent)
        {
            edits.extend(self.set_number(figure, percent));
        }
        Some(edits)
    }

    /// Returns the edits of a bar that has no counters beside it, and showed the share of phases before the position.
    pub fn follow_position(&self) -> Option<Vec<Edit>> {
        let state = self.state;
        let line = state.progress_line.as_ref()?;
        let figure = state.line_percent.as_ref()?;
        let has_counters = state.total(CountUnit::Phases).is_some()
            || state.total(CountUnit::Plans).is_some()
            || state.frontmatter_percent.is_some()
            || !state.line_counts.is_empty();
        if has_counters || line.value.matches('%').count() > 1 || names_other_version(state, line) {
            return None;
        }
        let position = self.tree.current_id()?;
        let entries = self.tree.roadmap.as_ref()?.live();
        let now = self.counts_by_scope.first()?.phases;
        let at_position = Share {
            done: entries.filter(|entry| entry.id < *position).count() as u64,
            total: now.total,
        };
        if figure.value != at_position.percent() || now.done <= at_position.done || self.may_overcount_any() {
            return None;
        }
        let mut edits = vec![self.set_number(figure, now.percent())?];
        edits.extend(bar::redrawn(line, now.percent()));
        Some(edits)
    }

    /// Returns the edit of a `completed_plans` that counted every summary, where the total is that of all plans on disk.
    pub fn without_stray_summaries(&self) -> Option<Edit> {
        let (run, plans) = self.tree.plan_counts();
        let counts_all = self.state.total(CountUnit::Plans)?.value == plans as u64;
        if !counts_all || !self.tree.is_wholly_read() {
            return None;
        }
        self.set_number(&self.state.completed(CountUnit::Plans)?, run as u64)
    }

    fn may_overcount_any(&self) -> bool {
        self.tree.live().any(|phase| self.may_overcount(phase))
    }

    /// Tells whether the figures would count as done a plan or a phase that is in doubt. A phase that its owner has
    /// marked done everywhere, and has left behind, is not.
    fn may_overcount(&self, phase: &Phase) -> bool {
        if phase.is_marked_done_everywhere() {
            return self.tree.current_id() == Some(&phase.id) && phase.unproven_summary().is_some();
        }
        phase.unproven_summary().is_some() || (phase.is_done() && self.tree.doubt_about(phase).is_some())
    }

    /// Returns what the frontmatter's counter should say.
    pub fn share(&self, unit: CountUnit) -> Option<Share> {
        self.counts?
            .corrected(unit, self.state.completed(unit).map_or(0, |stated| stated.value))
    }

    /// Returns what the percentage of this group should be.
    pub fn percent(&self, group: FigureGroup) -> Option<u64> {
        let percent = if self.nothing_is_left {
            100
        } else {
            self.counted_percent(group)?
        };
        (percent < 100 || self.tree.first_file_denying_done().is_none()).then_some(percent)
    }

    fn counted_percent(&self, group: FigureGroup) -> Option<u64> {
        let mut shares = Vec::new();
        if group == FigureGroup::Line && !self.state.line_counts.is_empty() {
            for count in &self.state.line_counts {
                shares.push(self.line_share(count)?);
            }
        } else {
            for unit in [CountUnit::Phases, CountUnit::Plans] {
                if self.state.total(unit).is_some() {
                    shares.push(self.share(unit)?);
                }
            }
        }
        // GSD takes the lower of the two shares.
        shares.into_iter().map(Share::percent).min()
    }

    fn edits(&self, group: FigureGroup) -> Option<Vec<Edit>> {
        let state = self.state;
        match group {
            FigureGroup::Counter(unit) => {
                self.set_share(&state.completed(unit)?, &state.total(unit)?, self.share(unit)?)
            }
            FigureGroup::Percent if self.has_other_base() => None,
            FigureGroup::Percent => Some(vec![
                self.set_number(state.frontmatter_percent.as_ref()?, self.percent(group)?)?,
            ]),
            FigureGroup::Line => self.line_edits(),
        }
    }

    /// Tells whether the percentage follows from counters that we cannot correct, and so would contradict them.
    fn has_other_base(&self) -> bool {
        let stated = self.state.frontmatter_percent.as_ref().map(|figure| figure.value);
        self.counts.is_none() && stated.is_some() && stated == percent_by_counters(self.state)
    }

    fn line_edits(&self) -> Option<Vec<Edit>> {
        let state = self.state;
        let line = self.state.progress_line.as_ref()?;
        if self.counts_other_work(line) {
            return None;
        }
        let mut edits = Vec::new();
        for count in &state.line_counts {
            if !(self.nothing_is_left && count.reached.value == count.total.value) {
                edits.extend(self.set_share(&count.reached, &count.total, self.line_share(count)?)?);
            }
        }
        let percent = self.percent(FigureGroup::Line)?;
        let mut has_changed = !edits.is_empty();
        if let Some(figure) = &state.line_percent {
            edits.push(self.set_number(figure, percent)?);
            has_changed = figure.value != percent;
        }
        if has_changed {
            edits.extend(bar::redrawn(line, percent));
        }
        Some(edits)
    }

    /// Tells whether the line may count other work than the frontmatter does. `40% | overall 80%` counts two things,
    /// and the `0% (v2.0)` beside a shipped phase is the next milestone's.
    fn counts_other_work(&self, line: &Spanned<String>) -> bool {
        let state = self.state;
        let in_frontmatter = state.frontmatter_percent.as_ref().map(|figure| figure.value);
        let in_line = state.line_percent.as_ref().map(|figure| figure.value);
        let is_shipped = self.tree.current_phase().is_none_or(|phase| phase.is_history);
        let may_be_next = is_shipped || in_frontmatter == Some(0) || in_line == Some(0) || !self.nothing_is_left;
        let is_tied =
            self.nothing_is_left || !state.line_counts.is_empty() || (in_line.is_some() && in_frontmatter == in_line);
        line.value.matches('%').count() > 1
            || (names_other_version(state, line) && may_be_next)
            || !(is_tied || self.faulty.contains(&FigureGroup::Line))
    }

    /// Returns what a `6 of 10 plans` should say, or `None` if nothing in the project comes to 10.
    fn line_share(&self, count: &LineCount) -> Option<Share> {
        let unit = count.unit?;
        let written = Share {
            done: count.reached.value,
            total: count.total.value,
        };
        if self.state.total(unit).is_some_and(|total| total.value == written.total) && self.share(unit).is_some() {
            return self.share(unit);
        }
        let shares = self
            .counts_by_scope
            .iter()
            .filter_map(|counts| counts.corrected(unit, written.done));
        if written.done > written.total {
            return sole_value(shares.filter(|share| share.done == written.done));
        }
        let has_total = |share: &Share| share.total == written.total;
        let share = sole_value(shares.filter(has_total))?;
        // The line may count the current phase alone. That its total fits is no proof of it, since phases are of like size.
        if unit == CountUnit::Plans
            && let Some(phase) = self.tree.current_phase()
        {
            let of_phase = Share::from_plans(phase);
            if has_total(&of_phase) && of_phase != share {
                return None;
            }
        }
        Some(share)
    }

    fn set_share(&self, done: &Spanned<u64>, total: &Spanned<u64>, share: Share) -> Option<Vec<Edit>> {
        Some(vec![
            self.set_number(done, share.done)?,
            self.set_number(total, share.total)?,
        ])
    }

    /// Replaces the number and keeps any quotes. Returns `None` unless the place holds a plain number.
    fn set_number(&self, figure: &Spanned<u64>, value: u64) -> Option<Edit> {
        let written = self.state.source.text().get(figure.span.clone())?;
        let number = written.trim_matches(['"', '\'']);
        number.parse::<f64>().ok()?;
        let text = if figure.value == value {
            written.to_owned()
        } else {
            written.replace(number, &value.to_string())
        };
        Some(Edit::replace(figure.span.clone(), text))
    }
}

/// Tells whether a phase or a plan is still open, so that counters that are all full are themselves stale.
pub fn has_work_left(tree: &PlanningTree) -> bool {
    let (run, plans) = tree.plan_counts();
    let mut entries = tree.roadmap.iter().flat_map(|roadmap| roadmap.live());
    run < plans || tree.first_file_denying_done().is_some() || entries.any(|entry| !entry.is_finished())
}

/// Returns the lower of the frontmatter's two shares, if that is above nothing and possible.
pub fn percent_by_counters(state: &StateFile) -> Option<u64> {
    let mut percents = Vec::new();
    for unit in [CountUnit::Phases, CountUnit::Plans] {
        if let Some(done) = state.completed(unit)
            && let Some(total) = state.total(unit)
        {
            let share = Share {
                done: done.value,
                total: total.value,
            };
            percents.push(share.percent());
        }
    }
    percents.into_iter().min().filter(|percent| (1..=100).contains(percent))
}

/// Tells whether the line or its label names a milestone that is not the frontmatter's.
pub fn names_other_version(state: &StateFile, line: &Spanned<String>) -> bool {
    let before = &state.source.text()[..line.span.start];
    let label = before.rsplit('\n').next().unwrap_or_default();
    let milestone = state.milestone().map(|(version, _)| version);
    let mut mentions = Version::mentions(label).chain(Version::mentions(&line.value));
    mentions.any(|(version, _)| Some(version) != milestone)
}

/// Raises the B of `Plan: A of B` to the number of plans on disk. Returns `None` where that is not safe.
pub fn raise_plan_total(tree: &PlanningTree, state: &StateFile, phase: &Phase) -> Option<Vec<Edit>> {
    if !tree.is_wholly_read() {
        return None;
    }
    let counter = state.plan_counter.as_ref()?;
    let text = state.source.text();
    let plans = phase.pairing.plans.len();
    let mut edits = vec![replace_digits(text, counter.total.span.clone(), plans)?];
    // With every plan run, `2 of 2 complete` becomes `3 of 3 complete`, since `2 of 3 complete` is false.
    let rest = text[counter.span.end..].lines().next().unwrap_or_default();
    if phase.pairing.all_plans_ran() && counter.reached == counter.total.value && says_done(rest) {
        let (_, after) = words::number(&text[counter.span.clone()])?;
        if after.starts_with('-') || phase.unproven_summary().is_some() {
            return None;
        }
        let reached = counter.span.start..counter.span.end - after.len();
        edits.push(replace_digits(text, reached, plans)?);
    }
    Some(edits)
}

/// Keeps any leading zeros. Returns `None` unless the span holds only digits.
pub fn replace_digits(text: &str, span: Range<usize>, value: usize) -> Option<Edit> {
    let written = &text[span.clone()];
    if !written.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let width = if written.starts_with('0') { written.len() } else { 0 };
    Some(Edit::replace(span, format!("{value:0width$}")))
}
