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
use crate::text::labels::Labelled;
use crate::text::markdown::{Markdown, Unclosed};
use crate::text::words::Spanned;
use crate::workflows::planning::model::id::{PhaseId, PlanNumber, Version};
use crate::workflows::planning::model::roadmap::{EntryLine, entry_lines};

/// This is STATE.md, with the position and the figures that it states.
#[derive(Debug)]
pub struct StateFile {
    pub source: Arc<Source>,
    pub frontmatter: Frontmatter,
    /// This is a key of the frontmatter, where a second block right below it gives it again.
    pub repeated_key: Option<Spanned<String>>,
    /// These are those further blocks, if they have no key that the first lacks.
    pub outdated_blocks: Option<Range<usize>>,
    /// This is a fence or comment that never closes, if no position was found outside it.
    pub unclosed: Option<Unclosed>,
    /// This is the line of `## Current Position`.
    pub heading: Option<usize>,
    /// Every phase that `current_phase`, the `Phase:` lines and a status `Executing Phase 2` name.
    pub named_phases: Vec<Spanned<PhaseId>>,
    /// This is the current phase; its span is the id as spelled.
    pub phase: Option<Spanned<PhaseId>>,
    pub phase_counter: Option<PositionCounter>,
    pub plan: Option<Spanned<PlanNumber>>,
    pub plan_counter: Option<PositionCounter>,
    /// `Plan: 2 of 3` may mean "two are done", so it need not name a plan that exists.
    pub plan_is_count: bool,
    /// These are the frontmatter's percentage, and the figures of the body's `Progress:` line.
    pub frontmatter_percent: Option<Spanned<u64>>,
    pub line_percent: Option<Spanned<u64>>,
    pub line_counts: Vec<LineCount>,
    /// These are the values of the body's labelled lines.
    pub phase_line: Option<Spanned<String>>,
    /// These are all the `Phase:` lines, of which `phase_line` is the first.
    pub phase_lines: Vec<Spanned<String>>,
    pub plan_line: Option<Spanned<String>>,
    pub focus_line: Option<Spanned<String>>,
    pub stopped_line: Option<Spanned<String>>,
    pub status_line: Option<Spanned<String>>,
    pub progress_line: Option<Spanned<String>>,
    pub milestone_line: Option<Spanned<String>>,
    /// These are the rows of its own tables of phases.
    pub phase_rows: Vec<EntryLine>,
    /// For each `Next step:` line or the like, the phase that it says to plan or run.
    pub next_steps: Vec<Option<Spanned<PhaseId>>>,
}

impl StateFile {
    pub fn parse(source: Arc<Source>) -> Self {
        let frontmatter = Frontmatter::parse(source.text());
        let stacked = stacked_blocks(source.text(), &frontmatter);
        let body_start = stacked.end;
        let markdown = Markdown::parse(&source);
        let section = PositionSection::read(&markdown, body_start);

        let phase_lines = section.phase_values();
        let unclosed = markdown.unclosed();
        let mut state = Self {
            outdated_blocks: stacked.is_redundant.then_some(frontmatter.end..body_start),
            repeated_key: stacked.repeated_key,
            unclosed: None,
            heading: section.heading,
            named_phases: Vec::new(),
            phase: None,
            phase_counter: None,
            plan: None,
            plan_counter: None,
            plan_is_count: false,
            frontmatter_percent: None,
            line_percent: None,
            line_counts: Vec::new(),
            phase_line: phase_lines.first().cloned(),
            phase_lines: phase_lines.clone(),
            plan_line: section.value("plan"),
            focus_line: labelled_line(&markdown, body_start, "current focus"),
            stopped_line: labelled_line(&markdown, body_start, "stopped at"),
            phase_rows: entry_lines(&markdown).into_iter().filter(EntryLine::is_row).collect(),
            status_line: section.value("status"),
            progress_line: section.value("progress"),
            milestone_line: section.value("milestone"),
            next_steps: next_step::ordered_phases(&markdown, body_start),
            frontmatter,
            source,
        };
        if phase_lines.is_empty() && state.status_line.is_none() {
            state.unclosed = unclosed;
        }
        state.read_phase(&phase_lines);
        state.read_plan(state.plan_line.clone());
        state.read_progress();
        state
    }

    /// Takes the current phase from the frontmatter, the first `Phase:` line or, with no such line, the status.
    fn read_phase(&mut self, phase_lines: &[Spanned<String>]) {
        if let Some(stated) = phase_lines.first().and_then(values::phase) {
            self.phase = stated.named;
            self.phase_counter = stated.counter;
        }
        let in_frontmatter = self.frontmatter.scalar("current_phase");
        if let Some(stated) = in_frontmatter.and_then(values::phase) {
            self.phase = stated.named;
        }
        for text in in_frontmatter.into_iter().chain(phase_lines) {
            if let Some(stated) = values::phase(text)
                && !stated.is_one_of_two
            {
                self.named_phases.extend(stated.named);
            }
        }
        let statuses = [self.status_line.as_ref(), self.frontmatter.scalar("status")];
        for executed in statuses.into_iter().flatten().filter_map(values::executed_phase) {
            if self.phase.is_none() && phase_lines.is_empty() {
                self.phase = Some(executed.clone());
            }
            self.named_phases.push(executed);
        }
    }

    /// Takes the plan and its counter from the frontmatter or, where that lacks one, from the `Plan:` line.
    fn read_plan(&mut self, plan_line: Option<Spanned<String>>) {
        let texts = [self.frontmatter.scalar("current_plan"), plan_line.as_ref()];
        for text in texts.into_iter().flatten() {
            let Some(stated) = values::plan(text, self.current_phase()) else {
                continue;
            };
            if self.plan_counter.is_none() {
                self.plan_counter = stated.counter;
            }
            if let Some(named) = stated.named {
                let number = named.value;
                let current = self.plan.get_or_insert(named);
                self.plan_is_count |= stated.is_count && current.value == number;
            }
        }
    }

    fn read_progress(&mut self) {
        let percent = self.frontmatter.scalar("progress_percent");
        let percent = percent.or(self.frontmatter.scalar("progress.percent"));
        self.frontmatter_percent = percent.and_then(values::bare_percentage);
        if let Some(line) = &self.progress_line {
            self.line_percent = values::percentage(line);
            self.line_counts = values::line_counts(line);
        }
    }

    pub fn current_phase(&self) -> Option<&PhaseId> {
        self.phase.as_ref().map(|phase| &phase.value)
    }

    /// Returns a number of the frontmatter. GSD nests its counters under `progress`; Towline does not.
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

    /// Returns the version of the milestone in the frontmatter, or else on the `Milestone:` line.
    pub fn current_version(&self) -> Option<Version> {
        let on_line = || Version::mentions(&self.milestone_line.as_ref()?.value).next();
        self.milestone().or_else(on_line).map(|(version, _)| version)
    }

    /// Returns the frontmatter's milestone, with its spelling.
    pub fn milestone(&self) -> Option<(Version, &str)> {
        let versions = values::versions_in(self.frontmatter.text("milestone")?);
        versions.into_iter().next()
    }

    pub fn locate(&self, span: &Range<usize>) -> Location {
        Location::span(&self.source, span.clone())
    }

    /// Returns the current phase where it is named, or else where the position belongs.
    pub fn locate_position(&self) -> Location {
        match (&self.phase, &self.phase_line) {
            (Some(Spanned { span, .. }), _) | (_, Some(Spanned { span, .. })) => self.locate(span),
            _ => Location::line(&self.source, self.heading.unwrap_or(1)),
        }
    }
}

/// Returns the value of the body's line with this label, if there is only one. Several are a log.
fn labelled_line(markdown: &Markdown, body_start: usize, label: &str) -> Option<Spanned<String>> {
    let mut values = Vec::new();
    for line in markdown.prose().filter(|line| line.start >= body_start) {
        if let Some(pair) = Labelled::parse(line.text).filter(|pair| pair.is(label)) {
            values.push(Spanned::new(pair.value.to_owned(), line.range_of(pair.value)));
        }
    }
    if values.len() == 1 { values.pop() } else { None }
}

/// Some versions of GSD write a new block of frontmatter above the old one.
struct StackedBlocks {
    repeated_key: Option<Spanned<String>>,
    /// There are older blocks, and the first has all their keys.
    is_redundant: bool,
    /// The body starts here.
    end: usize,
}

fn stacked_blocks(text: &str, first: &Frontmatter) -> StackedBlocks {
    let keys: HashSet<&str> = first.fields.iter().map(|field| field.key.value.as_str()).collect();
    let mut repeated_key = None;
    let mut has_more = false;
    let mut end = first.end;
    while !keys.is_empty() {
        let next = Frontmatter::parse_at(text, text.len() - text[end..].trim_start().len());
        let Some(field) = next.fields.iter().find(|field| keys.contains(field.key.value.as_str())) else {
            break;
        };
        repeated_key.get_or_insert_with(|| field.key.clone());
        let is_figure = |key: &str| key.starts_with("progress.");
        let mut own_keys = next.fields.iter().map(|field| field.key.value.as_str());
        has_more |= next.flaw.is_some() || own_keys.any(|key| !keys.contains(key) && !is_figure(key));
        end = next.end;
    }
    StackedBlocks {
        is_redundant: repeated_key.is_some() && !has_more,
        repeated_key,
        end,
    }
}
