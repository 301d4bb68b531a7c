//! The position, read from the frontmatter and, for each value that it lacks, from the body.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::next_step;
use super::section::PositionSection;
use super::values::{self, CountUnit, LineCount, PositionCounter};
use crate::disk::Source;
use crate::report::Location;
use crate::text::frontmatter::Frontmatter;
use crate::text::markdown::{Markdown, Unclosed};
use crate::text::words::Spanned;
use crate::workflows::planning::model::id::{PhaseId, PlanNumber, Version};

#[derive(Debug)]
pub struct StateFile {
    pub source: Arc<Source>,
    pub frontmatter: Frontmatter,
    /// A key of the frontmatter, where a second block right below it gives it again.
    pub repeated_key: Option<Spanned<String>>,
    /// A fence or comment that never closes, if no position was found outside it.
    pub unclosed: Option<Unclosed>,
    /// The line of `## Current Position`.
    pub heading: Option<usize>,
    /// Every phase that `current_phase`, the `Phase:` lines and a status `Executing Phase 2` name.
    pub named_phases: Vec<Spanned<PhaseId>>,
    /// The current phase; its span is the id as spelled.
    pub phase: Option<Spanned<PhaseId>>,
    pub phase_counter: Option<PositionCounter>,
    pub plan: Option<Spanned<PlanNumber>>,
    pub plan_counter: Option<PositionCounter>,
    /// `Plan: 2 of 3` may mean "two are done", so it need not name a plan that exists.
    pub plan_is_count: bool,
    /// The frontmatter's percentage, and the figures of the body's `Progress:` line.
    pub frontmatter_percent: Option<Spanned<u64>>,
    pub line_percent: Option<Spanned<u64>>,
    pub line_counts: Vec<LineCount>,
    /// The values of the body's labelled lines.
    pub phase_line: Option<Spanned<String>>,
    pub status_line: Option<Spanned<String>>,
    pub progress_line: Option<Spanned<String>>,
    pub milestone_line: Option<Spanned<String>>,
    /// For each `Next step:` line or the like, the phase that it says to plan or run.
    pub next_steps: Vec<Option<Spanned<PhaseId>>>,
}

impl StateFile {
    pub fn parse(source: Arc<Source>) -> Self {
        let frontmatter = Frontmatter::parse(source.text());
        let (repeated_key, body_start) = stacked_blocks(source.text(), &frontmatter);
        let markdown = Markdown::parse(&source);
        let section = PositionSection::read(&markdown, body_start);

        let phase_lines = section.phase_values();
        let head_phase = frontmatter.scalar("current_phase").and_then(values::phase);
        let body_phase = phase_lines.first().and_then(values::phase);
        let status_line = section.value("status");
        let statuses = status_line.iter().chain(frontmatter.scalar("status"));
        let executed: Vec<_> = statuses.filter_map(values::executed_phase).collect();
        let phase = head_phase
            .iter()
            .chain(&body_phase)
            .find_map(|claim| claim.named.clone());
        let phase = phase.or_else(|| executed.first().filter(|_| phase_lines.is_empty()).cloned());
        let all_claims = head_phase
            .into_iter()
            .chain(phase_lines.iter().filter_map(values::phase));
        let named_alone = all_claims
            .filter(|claim| !claim.is_one_of_two)
            .filter_map(|claim| claim.named);

        let read_plan = |text: &Spanned<String>| values::plan(text, phase.as_ref().map(|phase| &phase.value));
        let head_plan = frontmatter.scalar("current_plan").and_then(read_plan);
        let plans: Vec<_> = head_plan
            .into_iter()
            .chain(section.value("plan").as_ref().and_then(read_plan))
            .collect();

        let plan = plans.iter().find_map(|claim| claim.named.clone());
        let is_current = |named: &Spanned<PlanNumber>| plan.as_ref().is_some_and(|plan| plan.value == named.value);
        let plan_is_count = plans
            .iter()
            .any(|claim| claim.is_count && claim.named.as_ref().is_some_and(is_current));

        let progress_line = section.value("progress");
        let head_percentage = frontmatter
            .scalar("progress_percent")
            .or_else(|| frontmatter.scalar("progress.percent"));
        Self {
            repeated_key,
            unclosed: markdown
                .unclosed()
                .filter(|_| phase_lines.is_empty() && status_line.is_none()),
            heading: section.heading,
            named_phases: named_alone.chain(executed).collect(),
            phase_counter: body_phase.and_then(|claim| claim.counter),
            plan,
            plan_counter: plans.iter().find_map(|claim| claim.counter.clone()),
            plan_is_count,
            frontmatter_percent: head_percentage.and_then(values::bare_percentage),
            line_percent: progress_line.as_ref().and_then(values::percentage),
            line_counts: progress_line.as_ref().map(values::line_counts).unwrap_or_default(),
            phase,
            phase_line: phase_lines.into_iter().next(),
            status_line,
            progress_line,
            milestone_line: section.value("milestone"),
            next_steps: next_step::ordered_phases(&markdown, body_start),
            frontmatter,
            source,
        }
    }

    pub fn current_phase(&self) -> Option<&PhaseId> {
        self.phase.as_ref().map(|phase| &phase.value)
    }

    /// A number of the frontmatter. GSD nests its counters under `progress`; Towline does not.
    pub fn count(&self, key: &str) -> Option<Spanned<u64>> {
        self.frontmatter
            .count(&format!("progress.{key}"))
            .or_else(|| self.frontmatter.count(key))
    }

    pub fn completed(&self, unit: CountUnit) -> Option<Spanned<u64>> {
        self.count(unit.keys()[0])
    }

    pub fn total(&self, unit: CountUnit) -> Option<Spanned<u64>> {
        self.count(unit.keys()[1])
    }

    /// The frontmatter's milestone, with its spelling.
    pub fn milestone(&self) -> Option<(Version, &str)> {
        values::versions_in(self.frontmatter.text("milestone")?)
            .into_iter()
            .next()
    }

    pub fn locate(&self, span: &Range<usize>) -> Location {
        Location::span(&self.source, span.clone())
    }

    /// The current phase where it is named, or else where the position belongs.
    pub fn locate_position(&self) -> Location {
        match (&self.phase, &self.phase_line) {
            (Some(Spanned { span, .. }), _) | (_, Some(Spanned { span, .. })) => self.locate(span),
            _ => Location::line(&self.source, self.heading.unwrap_or(1)),
        }
    }
}

/// Some versions of GSD write a new block above the old one. Returns the first key repeated, and where the body starts.
fn stacked_blocks(text: &str, first: &Frontmatter) -> (Option<Spanned<String>>, usize) {
    let keys: HashSet<&str> = first.fields.iter().map(|field| field.key.value.as_str()).collect();
    let (mut repeated, mut end) = (None, first.end);
    while !keys.is_empty() {
        let next = Frontmatter::parse_at(text, text.len() - text[end..].trim_start().len());
        let Some(field) = next
            .fields
            .into_iter()
            .find(|field| keys.contains(field.key.value.as_str()))
        else {
            break;
        };
        repeated.get_or_insert(field.key);
        end = next.end;
    }
    (repeated, end)
}
