//! Brings STATE.md's counters, percentages and bar up to date, where the files determine them.

use super::bar;
use crate::repair::Edit;
use crate::text::words::Spanned;
use crate::workflows::planning::model::{
    CountUnit, LineCount, Phase, PhaseProgress, PlanningTree, ProgressCounts, RoadmapEntry, Share, StateFile, Version,
    sole_value,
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

pub struct FigureRepair<'a> {
    tree: &'a PlanningTree,
    state: &'a StateFile,
    bases: Vec<ProgressCounts>,
    /// What the frontmatter counts, if its totals show that.
    tally: Option<ProgressCounts>,
    nothing_is_left: bool,
    /// The parts that some finding is about.
    faulty: Vec<FigureGroup>,
}

impl<'a> FigureRepair<'a> {
    pub fn new(tree: &'a PlanningTree, state: &'a StateFile, faulty: Vec<FigureGroup>) -> Self {
        let (bases, tally) = (
            ProgressCounts::for_each_scope(tree),
            ProgressCounts::matching_state(tree, state),
        );
        Self {
            tree,
            state,
            bases,
            tally,
            nothing_is_left: tree.nothing_is_left(),
            faulty,
        }
    }

    /// The edits for a finding about `own`, if the files determine all of it. Figures that no finding is about follow,
    /// so that the file agrees with itself. Those of another finding stay, since that one may be ignored.
    pub fn repair(&self, own: &[FigureGroup]) -> Vec<Edit> {
        if self.tree.live().any(|phase| self.may_overcount(phase)) {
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
                None if own.contains(&group) => return Vec::new(),
                Some(found) if own.contains(&group) || !self.faulty.contains(&group) => edits.extend(found),
                _ => {}
            }
        }
        edits.retain(|edit| self.tree.is_wholly_read() && self.state.source.text()[edit.range.clone()] != edit.text);
        edits
    }

    /// Whether the figures would count as done a plan or a phase that is in doubt. A phase that its owner has marked
    /// done everywhere, and has left behind, is not.
    fn may_overcount(&self, phase: &Phase) -> bool {
        let lags = |entry: &RoadmapEntry| entry.signals().any(|signal| signal.progress < PhaseProgress::Done);
        let is_marked_done = phase.is_done() && !phase.live_entry().is_some_and(lags);
        if is_marked_done {
            return self.tree.current_id() == Some(&phase.id) && phase.unproven_summary().is_some();
        }
        phase.unproven_summary().is_some() || (phase.is_done() && self.tree.doubt_about(phase).is_some())
    }

    /// What the frontmatter's counter should say.
    pub fn share(&self, unit: CountUnit) -> Option<Share> {
        self.tally?
            .corrected(unit, self.state.completed(unit).map_or(0, |stated| stated.value))
    }

    /// What the percentage of this part should be.
    pub fn percent(&self, group: FigureGroup) -> Option<u64> {
        let percent = if self.nothing_is_left {
            100
        } else {
            self.counted_percent(group)?
        };
        (percent < 100 || self.tree.first_file_denying_done().is_none()).then_some(percent)
    }

    fn counted_percent(&self, group: FigureGroup) -> Option<u64> {
        let in_line = self.state.line_counts.iter().map(|count| self.line_share(count));
        let counted = [CountUnit::Phases, CountUnit::Plans]
            .into_iter()
            .filter(|unit| self.state.total(*unit).is_some());
        let shares: Option<Vec<Share>> = if group == FigureGroup::Line && !self.state.line_counts.is_empty() {
            in_line.collect()
        } else {
            counted.map(|unit| self.share(unit)).collect()
        };
        // GSD takes the lower of the two shares.
        shares?.into_iter().map(Share::percent).min()
    }

    fn edits(&self, group: FigureGroup) -> Option<Vec<Edit>> {
        let state = self.state;
        match group {
            FigureGroup::Counter(unit) => {
                self.set_share(&state.completed(unit)?, &state.total(unit)?, self.share(unit)?)
            }
            FigureGroup::Percent => Some(vec![
                self.set(state.frontmatter_percent.as_ref()?, self.percent(group)?)?,
            ]),
            FigureGroup::Line => self.line_edits(),
        }
    }

    fn line_edits(&self) -> Option<Vec<Edit>> {
        let (state, line) = (self.state, self.state.progress_line.as_ref()?);
        if self.has_base_of_its_own(line) {
            return None;
        }
        let mut edits = Vec::new();
        for count in &state.line_counts {
            if !(self.nothing_is_left && count.reached.value == count.total.value) {
                edits.extend(self.set_share(&count.reached, &count.total, self.line_share(count)?)?);
            }
        }
        let percent = self.percent(FigureGroup::Line)?;
        if let Some(figure) = &state.line_percent {
            edits.push(self.set(figure, percent)?);
        }
        if state
            .line_percent
            .as_ref()
            .map_or(!edits.is_empty(), |figure| figure.value != percent)
        {
            edits.extend(bar::redrawn(line, percent));
        }
        Some(edits)
    }

    /// `40% | overall 80%` has two bases, and the `0% (v2.0)` beside a shipped phase is the next milestone's.
    fn has_base_of_its_own(&self, line: &Spanned<String>) -> bool {
        let state = self.state;
        let [head, own] =
            [&state.frontmatter_percent, &state.line_percent].map(|figure| figure.as_ref().map(|at| at.value));
        let is_shipped = self.tree.current_phase().is_none_or(|phase| phase.is_history);
        let may_be_next = is_shipped || head == Some(0) || own == Some(0) || !self.nothing_is_left;
        let is_tied = self.nothing_is_left || !state.line_counts.is_empty() || (head.is_some() && head == own);
        line.value.matches('%').count() > 1
            || (names_other_version(state, line) && may_be_next)
            || !(is_tied || self.faulty.contains(&FigureGroup::Line))
    }

    /// What a `6 of 10 plans` should say; `None` if nothing in the project comes to 10.
    fn line_share(&self, count: &LineCount) -> Option<Share> {
        let (unit, written) = (
            count.unit?,
            Share {
                done: count.reached.value,
                total: count.total.value,
            },
        );
        if self.state.total(unit).is_some_and(|total| total.value == written.total) && self.share(unit).is_some() {
            return self.share(unit);
        }
        let shares: Vec<Share> = self
            .bases
            .iter()
            .filter_map(|tally| tally.corrected(unit, written.done))
            .collect();
        if written.done > written.total {
            return sole_value(shares.into_iter().filter(|share| share.done == written.done));
        }
        let has_total = |share: &Share| share.total == written.total;
        let share = sole_value(shares.into_iter().filter(has_total))?;
        // The line may count the current phase alone. That its total fits is no proof of it, since phases are of like size.
        let own_plans = self
            .tree
            .current_phase()
            .filter(|_| unit == CountUnit::Plans)
            .map(Share::from_plans);
        own_plans
            .filter(has_total)
            .is_none_or(|own| own == share)
            .then_some(share)
    }

    fn set_share(&self, done: &Spanned<u64>, total: &Spanned<u64>, share: Share) -> Option<Vec<Edit>> {
        Some(vec![self.set(done, share.done)?, self.set(total, share.total)?])
    }

    /// Keeps any quotes; `None` unless the place holds a plain number.
    fn set(&self, figure: &Spanned<u64>, value: u64) -> Option<Edit> {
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

/// Whether the line or its label names a milestone that is not the frontmatter's.
pub fn names_other_version(state: &StateFile, line: &Spanned<String>) -> bool {
    let label = state.source.text()[..line.span.start]
        .rsplit('\n')
        .next()
        .unwrap_or_default();
    let own = state.milestone().map(|(version, _)| version);
    [label, &line.value]
        .into_iter()
        .flat_map(Version::mentions)
        .any(|(version, _)| Some(version) != own)
}
