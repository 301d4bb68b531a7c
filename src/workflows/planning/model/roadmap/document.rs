//! A whole roadmap.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::entry::{RoadmapEntry, merge};
use super::line::EntryLine;
use super::range::{CoveredNumbers, PhaseRange, phase_ranges};
use super::scan::{entry_lines, unread_ids};
use super::shipped::{mark_shipped, unfold_unshipped};
use crate::disk::Source;
use crate::report::Location;
use crate::text::markdown::{Markdown, Unclosed};
use crate::text::words::Spanned;
use crate::workflows::planning::model::id::{PhaseId, Version};
use crate::workflows::planning::model::profile::Mode;

/// This is ROADMAP.md: the lines that declare phases, and the entries that they add up to.
#[derive(Debug)]
pub struct Roadmap {
    pub source: Arc<Source>,
    /// Before merging, in file order.
    pub lines: Vec<Arc<EntryLine>>,
    /// These are in id order.
    pub entries: Vec<Arc<RoadmapEntry>>,
    /// These phases are no entries, since their ids are no numbers.
    pub unread_ids: Vec<Spanned<String>>,
    /// Strict mode reads none.
    pub ranges: Vec<PhaseRange>,
    /// These ranges stand for their phases. The milestone in progress must list its own.
    pub in_vouching_range: CoveredNumbers,
    pub in_shipped_range: CoveredNumbers,
    pub format: RoadmapFormat,
    /// A fence or comment that hides the rest of the file.
    pub unclosed: Option<Unclosed>,
}

impl Roadmap {
    /// `current` is the milestone that STATE.md names. `archived` gives the versions that the archive calls shipped.
    pub fn parse(
        source: Arc<Source>,
        mode: Mode,
        current: Option<Version>,
        archived: impl FnOnce() -> HashSet<Version>,
    ) -> Self {
        let markdown = Markdown::parse(&source);
        let mut lines = entry_lines(&markdown);
        if mode == Mode::Native {
            let archived = LazyCell::new(archived);
            unfold_unshipped(&markdown, &mut lines, current, |version| archived.contains(version));
            mark_shipped(&markdown, &mut lines, |version| archived.contains(version));
        }
        let unread_ids = unread_ids(&markdown, &lines);
        let lines: Vec<_> = lines.into_iter().map(Arc::new).collect();
        let ranges = if mode == Mode::Native {
            phase_ranges(&markdown)
        } else {
            Vec::new()
        };
        let in_shipped_range = CoveredNumbers::shipped(&ranges);
        let entries = merge(&lines, &in_shipped_range).into_iter().map(Arc::new).collect();
        let format = RoadmapFormat::read(&markdown);
        let unclosed = markdown.unclosed();
        Self {
            lines,
            entries,
            unread_ids,
            in_vouching_range: CoveredNumbers::new(ranges.iter().filter(|range| !range.is_in_progress())),
            in_shipped_range,
            ranges,
            format,
            unclosed,
            source,
        }
    }

    /// The entries with this id; the live one, if any, is last.
    pub fn entries_with(&self, id: &PhaseId) -> &[Arc<RoadmapEntry>] {
        let start = self.entries.partition_point(|entry| entry.id < *id);
        &self.entries[start..self.entries.partition_point(|entry| entry.id <= *id)]
    }

    pub fn live_entry(&self, id: &PhaseId) -> Option<&Arc<RoadmapEntry>> {
        self.entries_with(id).last().filter(|entry| entry.is_live())
    }

    /// Lists every entry but those of the backlog.
    pub fn phases(&self) -> impl Iterator<Item = &RoadmapEntry> {
        self.entries
            .iter()
            .map(Arc::as_ref)
            .filter(|entry| !entry.id.is_backlog())
    }

    pub fn live(&self) -> impl Iterator<Item = &RoadmapEntry> {
        self.phases().filter(|entry| entry.is_live())
    }

    /// Each id once, in order.
    pub fn ids(&self) -> Vec<&PhaseId> {
        let mut ids: Vec<_> = self.phases().map(|entry| &entry.id).collect();
        ids.dedup();
        ids
    }

    /// The highest number of an entry or a range, less the backlog.
    pub fn highest(&self) -> Option<u64> {
        self.phases()
            .map(|entry| entry.id.number)
            .chain(CoveredNumbers::new(&self.ranges).highest())
            .max()
    }

    /// Tells whether some milestone has started the numbering again.
    pub fn repeats_ids(&self) -> bool {
        self.ids().len() < self.phases().count()
    }

    /// Returns the version of the milestone that an entry stands in, with its spelling.
    pub fn milestone_version(&self, entry: &RoadmapEntry) -> Option<(Version, &str)> {
        Version::mentions(self.milestone_title(entry)?).next()
    }

    /// Returns the line that names the milestone that an entry stands in.
    pub fn milestone_title(&self, entry: &RoadmapEntry) -> Option<&str> {
        let opening = self.source.line(entry.milestone()?.line())?;
        let is_details = opening.text.contains("<details") && !opening.text.contains("<summary");
        let title = if is_details {
            self.source.line(opening.number + 1)?
        } else {
            opening
        };
        Some(title.text)
    }

    /// The place that gives an entry its progress, or else its first line.
    pub fn locate(&self, entry: &RoadmapEntry) -> Location {
        let signal = entry.signals().find(|signal| Some(signal.progress) == entry.progress);
        match signal
            .map(|signal| &signal.span)
            .or_else(|| Some(&entry.done_by_plans()?.span))
        {
            Some(span) => Location::span(&self.source, span.clone()),
            None => Location::line(&self.source, entry.lines.first().map_or(1, |line| line.line)),
        }
    }
}

/// This tells which of Kata's format headings a roadmap has.
#[derive(Clone, Copy, Debug, Default)]
pub struct RoadmapFormat {
    pub has_milestones: bool,
    pub has_current_milestone: bool,
    /// The line of the old format's `## Phases`.
    pub phases_line: Option<usize>,
}

impl RoadmapFormat {
    pub fn read(markdown: &Markdown) -> Self {
        let mut format = Self::default();
        for line in markdown.prose() {
            format.has_milestones |= line.text.starts_with("## Milestones");
            format.has_current_milestone |= line.text.starts_with("## Current Milestone:");
            if format.phases_line.is_none() && line.text.trim_end() == "## Phases" {
                format.phases_line = Some(line.number);
            }
        }
        format
    }

    pub fn is_current(&self) -> bool {
        self.has_milestones && self.has_current_milestone && self.phases_line.is_none()
    }
}
