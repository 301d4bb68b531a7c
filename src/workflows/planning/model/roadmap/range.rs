//! `Phases 1-4`: phases that are mentioned together, and not declared.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::details::details_blocks;
use crate::text::labels::Labelled;
use crate::text::markdown::{Block, Line, Markdown};
use crate::text::words;
use crate::workflows::planning::model::id::{PhaseId, Version};
use crate::workflows::planning::model::milestone::{MilestoneLabel, MilestoneStage, MilestoneStatus};

/// A range is one mention of several phases, such as `Phases 1-4`.
#[derive(Clone, Debug)]
pub struct PhaseRange {
    /// Decimals are covered with their number.
    pub numbers: RangeInclusive<u64>,
    /// This is the first phase, with its decimals.
    first: PhaseId,
    pub line: usize,
    /// This is the stage of the milestone whose heading, list item, row or `<summary>` gives the range.
    pub stage: Option<MilestoneStage>,
}

impl PhaseRange {
    fn new(ids: RangeInclusive<PhaseId>, line: usize, stage: Option<MilestoneStage>) -> Self {
        let (first, last) = ids.into_inner();
        Self {
            numbers: first.number..=last.number,
            first,
            line,
            stage,
        }
    }

    pub fn is_shipped(&self) -> bool {
        self.stage == Some(MilestoneStage::Shipped)
    }

    pub fn is_in_progress(&self) -> bool {
        self.stage == Some(MilestoneStage::Current)
    }
}

/// These words make "complete" a condition, and no report.
const CONDITIONS: &[&str] = &[
    "when", "once", "after", "until", "before", "if", "must", "needs", "requires",
];

/// The milestones that are listed below one of these need no mark of their own.
const SHIPPED_HEADINGS: &[&str] = &["completed milestones", "shipped milestones", "archived milestones"];

/// Returns the ranges that a roadmap mentions, other than as dependencies.
pub fn phase_ranges(markdown: &Markdown) -> Vec<PhaseRange> {
    let mut ranges = Vec::new();
    let mut is_below_shipped_heading = false;
    for line in markdown.prose() {
        if let Some((_, title)) = line.heading() {
            is_below_shipped_heading = words::strip_any(words::skip_symbols(title), SHIPPED_HEADINGS).is_some();
        }
        let mut found: Vec<_> = ranges_in(line.text).collect();
        if found.is_empty() {
            found.extend(sole_shipped_phase(&line));
        }
        if found.is_empty() || Labelled::parse(line.text).is_some_and(|labelled| labelled.is("depends on")) {
            continue;
        }
        let is_listed_as_shipped = is_below_shipped_heading && is_unmarked_milestone_item(&line);
        let stage = if is_listed_as_shipped || is_shipped_milestone(&line) {
            Some(MilestoneStage::Shipped)
        } else {
            open_stage(&line)
        };
        ranges.extend(found.into_iter().map(|ids| PhaseRange::new(ids, line.number, stage)));
    }
    for block in details_blocks(markdown) {
        if MilestoneStatus::from_line(&block.summary).is_shipped() {
            let line = block.first_line;
            let stage = Some(MilestoneStage::Shipped);
            ranges.extend(ranges_in(&block.summary).map(|ids| PhaseRange::new(ids, line, stage)));
        }
    }
    ranges
}

/// Reads `- ✅ v2.2 Export — Phase 41`, which is the range of a milestone with one phase.
fn sole_shipped_phase(line: &Line) -> Option<RangeInclusive<PhaseId>> {
    Version::strip(words::skip_symbols(line.text))?;
    let (id, _) = PhaseId::mentions(line.text).next()?;
    let is_sole = PhaseId::mentions(line.text).count() == 1 && id == PhaseId::from_number(id.number);
    (is_sole && is_shipped_milestone(line)).then_some(id.clone()..=id)
}

fn is_unmarked_milestone_item(line: &Line) -> bool {
    let is_milestone = Version::strip(words::skip_symbols(line.text)).is_some();
    matches!(line.block, Block::Item(_)) && is_milestone && MilestoneStatus::from_line(line.text).stage.is_none()
}

/// Returns the stage of a line that starts with a milestone which is under way or yet to come.
fn open_stage(line: &Line) -> Option<MilestoneStage> {
    let mark = MilestoneLabel::from_heading(line.text)?.mark;
    if mark.is_open() { mark.stage } else { None }
}

/// Tells whether the line is a shipped milestone's heading, list item or table row. A sentence ships nothing.
fn is_shipped_milestone(line: &Line) -> bool {
    let text = line.text;
    let is_listed = matches!(line.block, Block::Item(_)) || text.trim_start().starts_with('|');
    let is_release = text.contains('✅') || words::says(text, &["shipped", "archived"]);
    let names_milestone = Version::mentions(text).next().is_some() || words::says(text, &["milestone"]);
    let is_condition = words::says(text, CONDITIONS) && !text.contains('✅') && !(is_release && names_milestone);
    let is_milestone = line.heading().is_some() || (is_listed && (is_release || names_milestone));
    is_milestone && MilestoneStatus::from_line(text).is_shipped() && !is_condition
}

pub(super) fn first_range(text: &str) -> Option<RangeInclusive<u64>> {
    ranges_in(text).next().map(|ids| ids.start().number..=ids.end().number)
}

fn ranges_in(text: &str) -> impl Iterator<Item = RangeInclusive<PhaseId>> {
    words::tails(text).filter_map(leading_range)
}

/// Returns the range that `text` starts with. `Phase 2 – 3 plans` and `move Phase 2 to 5` are none.
fn leading_range(text: &str) -> Option<RangeInclusive<PhaseId>> {
    let (text, separators): (_, &[&str]) = match words::strip_phrase(text, "phases") {
        Some(rest) => (rest, &["-", "–", "—", " – ", " through ", " to "]),
        None => (words::strip_phrase(text, "phase")?, &["-", "–"]),
    };
    let (first, rest) = PhaseId::strip(text.trim_start_matches([' ', ':', '*']))?;
    let rest = separators.iter().find_map(|separator| rest.strip_prefix(separator))?;
    let (last, _) = PhaseId::strip(rest)?;
    (first <= last).then_some(first..=last)
}

/// This holds the numbers that some range covers.
#[derive(Debug, Default)]
pub struct CoveredNumbers {
    /// These are sorted, and do not overlap.
    spans: Vec<RangeInclusive<u64>>,
    /// A covered number's decimals are not covered from this one on.
    cut_off_at: HashMap<u64, PhaseId>,
}

impl CoveredNumbers {
    /// Covers the shipped ranges. `Phases 1-4` holds phase 4.1, unless the next milestone has `Phases 4.1-7`.
    pub fn shipped(ranges: &[PhaseRange]) -> Self {
        let mut covered = Self::new(ranges.iter().filter(|range| range.is_shipped()));
        for range in ranges.iter().filter(|range| range.first.is_decimal()) {
            if !covered.covers(&PhaseId::from_number(*range.numbers.end())) {
                covered.cut_off_at.insert(range.first.number, range.first.clone());
            }
        }
        covered
    }

    pub fn new<'a>(ranges: impl IntoIterator<Item = &'a PhaseRange>) -> Self {
        let mut spans: Vec<_> = ranges.into_iter().map(|range| range.numbers.clone()).collect();
        spans.sort_by_key(|span| *span.start());
        let mut joined: Vec<RangeInclusive<u64>> = Vec::new();
        for span in spans {
            match joined.last_mut() {
                Some(last) if span.start() <= last.end() => *last = *last.start()..=*last.end().max(span.end()),
                _ => joined.push(span),
            }
        }
        Self {
            spans: joined,
            cut_off_at: HashMap::new(),
        }
    }

    pub fn covers(&self, id: &PhaseId) -> bool {
        let is_cut_off = self.cut_off_at.get(&id.number).is_some_and(|first| id >= first);
        let candidate = self.spans.partition_point(|span| *span.end() < id.number);
        !is_cut_off && self.spans.get(candidate).is_some_and(|span| span.contains(&id.number))
    }

    /// Returns the highest number at which a range ends, other than in the backlog.
    pub fn highest(&self) -> Option<u64> {
        let mut ends = self.spans.iter().map(|span| *span.end());
        ends.rfind(|end| !PhaseId::from_number(*end).is_backlog())
    }
}
