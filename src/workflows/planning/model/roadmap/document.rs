//! A whole roadmap.

use std::collections::HashSet;
use std::sync::Arc;

use super::entry::{Entry, merge};
use super::format::Format;
use super::line::EntryLine;
use super::range::{Coverage, PhaseRange, ranges};
use super::recorded::mark_shipped;
use super::scan::entry_lines;
use crate::disk::Source;
use crate::report::Location;
use crate::text::markdown::{Markdown, Unclosed};
use crate::workflows::planning::model::id::{PhaseId, Version};
use crate::workflows::planning::model::profile::Mode;

#[derive(Debug)]
pub struct Roadmap {
    pub source: Arc<Source>,
    /// Before merging, in file order.
    pub lines: Vec<Arc<EntryLine>>,
    /// In id order.
    pub entries: Vec<Arc<Entry>>,
    /// Strict mode reads none.
    pub ranges: Vec<PhaseRange>,
    pub in_range: Coverage,
    pub in_shipped_range: Coverage,
    pub format: Format,
    /// A fence or comment that hides the rest of the file.
    pub unclosed: Option<Unclosed>,
}

impl Roadmap {
    /// `archived` gives the versions that the archive calls shipped.
    pub fn parse(source: Arc<Source>, mode: Mode, archived: impl FnOnce() -> HashSet<Version>) -> Self {
        let markdown = Markdown::parse(&source);
        let mut lines = entry_lines(&markdown);
        if mode == Mode::Native {
            mark_shipped(&markdown, &mut lines, archived);
        }
        let lines: Vec<_> = lines.into_iter().map(Arc::new).collect();
        let ranges = if mode == Mode::Native {
            ranges(&markdown)
        } else {
            Vec::new()
        };
        let in_shipped_range = Coverage::of(ranges.iter().filter(|range| range.is_shipped));
        let entries = merge(&lines, &in_shipped_range).into_iter().map(Arc::new).collect();
        let (format, unclosed) = (Format::of(&markdown), markdown.unclosed());
        Self {
            lines,
            entries,
            in_range: Coverage::of(&ranges),
            in_shipped_range,
            ranges,
            format,
            unclosed,
            source,
        }
    }

    /// The entries with this id; the live one, if any, is last.
    pub fn entries_with(&self, id: &PhaseId) -> &[Arc<Entry>] {
        let start = self.entries.partition_point(|entry| entry.id < *id);
        &self.entries[start..self.entries.partition_point(|entry| entry.id <= *id)]
    }

    pub fn live_entry(&self, id: &PhaseId) -> Option<&Arc<Entry>> {
        self.entries_with(id).last().filter(|entry| entry.is_live())
    }

    /// Less the backlog.
    pub fn phases(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .map(Arc::as_ref)
            .filter(|entry| !entry.id.is_backlog())
    }

    pub fn live(&self) -> impl Iterator<Item = &Entry> {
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
            .chain(self.in_range.highest())
            .max()
    }

    /// Whether some milestone has started the numbering again.
    pub fn repeats_ids(&self) -> bool {
        self.ids().len() < self.phases().count()
    }

    /// The place that gives an entry its progress, or else its first line.
    pub fn locate(&self, entry: &Entry) -> Location {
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
