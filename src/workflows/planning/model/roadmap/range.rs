//! `Phases 1-4`: phases that are mentioned together, and not declared.

use std::ops::RangeInclusive;

use crate::text::markdown::Markdown;
use crate::text::words::{self, Labelled};
use crate::workflows::planning::model::id::PhaseId;
use crate::workflows::planning::model::status::is_shipped;

#[derive(Clone, Debug)]
pub struct PhaseRange {
    /// Decimals are covered with their number.
    pub numbers: RangeInclusive<u64>,
    pub is_shipped: bool,
}

pub fn ranges(markdown: &Markdown) -> Vec<PhaseRange> {
    let mut ranges = Vec::new();
    for line in markdown.prose().map(|line| line.text) {
        if Labelled::parse(line).is_some_and(|labelled| labelled.is("depends on")) {
            continue;
        }
        let found: Vec<_> = words::tails(line).filter_map(numbers).collect();
        let is_shipped = !found.is_empty() && is_shipped(line);
        ranges.extend(found.into_iter().map(|numbers| PhaseRange { numbers, is_shipped }));
    }
    ranges
}

/// The range that `text` starts with. `Phase 2 – 3 plans` and `move Phase 2 to 5` are none.
fn numbers(text: &str) -> Option<RangeInclusive<u64>> {
    let (text, links): (_, &[&str]) = match words::strip_phrase(text, "phases") {
        Some(rest) => (rest, &["-", "–", "—", " – ", " through ", " to "]),
        None => (words::strip_phrase(text, "phase")?, &["-", "–"]),
    };
    let (first, rest) = PhaseId::strip(text.trim_start_matches([' ', ':', '*']))?;
    let rest = links.iter().find_map(|link| rest.strip_prefix(link))?;
    let (last, _) = PhaseId::strip(rest)?;
    (first <= last).then_some(first.number..=last.number)
}

/// The numbers that some range covers.
#[derive(Debug, Default)]
pub struct Coverage(Vec<RangeInclusive<u64>>);

impl Coverage {
    pub fn of<'a>(ranges: impl IntoIterator<Item = &'a PhaseRange>) -> Self {
        let mut spans: Vec<_> = ranges.into_iter().map(|range| range.numbers.clone()).collect();
        spans.sort_by_key(|span| *span.start());
        spans.dedup_by(|next, kept| {
            let overlaps = next.start() <= kept.end();
            if overlaps {
                *kept = *kept.start()..=*kept.end().max(next.end());
            }
            overlaps
        });
        Self(spans)
    }

    pub fn covers(&self, id: &PhaseId) -> bool {
        let candidate = self.0.partition_point(|span| *span.end() < id.number);
        self.0.get(candidate).is_some_and(|span| span.contains(&id.number))
    }

    pub fn highest(&self) -> Option<u64> {
        self.0.iter().map(|span| PhaseId::whole(*span.end())).rfind(|id| !id.is_backlog()).map(|id| id.number)
    }
}
