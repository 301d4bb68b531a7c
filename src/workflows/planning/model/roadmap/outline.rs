//! Which milestone each line of a roadmap belongs to, and whether that milestone is history.

use std::collections::HashMap;

use super::details::{DetailsBlock, details_blocks};
use super::range::first_range;
use super::title::PhaseTitle;
use crate::text::markdown::Markdown;
use crate::text::words;
use crate::workflows::planning::model::id::Version;
use crate::workflows::planning::model::milestone::MilestoneStatus;

/// A milestone, known by the first line that opens it. Headings and summaries with one version open one milestone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MilestoneKey(usize);

impl MilestoneKey {
    pub(super) fn line(self) -> usize {
        self.0
    }
}

/// A scope tells which milestone a line stands in, and whether that has shipped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MilestoneScope {
    pub milestone: Option<MilestoneKey>,
    /// The line is inside a collapsed `<details>`, or below the heading of a shipped milestone.
    pub is_history: bool,
    /// It is history for no other reason than a collapsed `<details>` that states no status.
    pub is_only_folded: bool,
    /// These are the first and last phase that the `<summary>` around it calls shipped.
    pub shipped_as: Option<(u64, u64)>,
}

/// This holds each line at which the scope changes, with the scope from there on.
pub struct MilestoneScopes(Vec<(usize, MilestoneScope)>);

impl MilestoneScopes {
    pub fn read(markdown: &Markdown) -> Self {
        let mut blocks = details_blocks(markdown).into_iter().peekable();
        let mut walk = OpenScopes::default();
        let mut changes = vec![(0, MilestoneScope::default())];
        for line in markdown.prose() {
            walk.close_details_before(line.number);
            while let Some(block) = blocks.next_if(|block| block.first_line <= line.number) {
                walk.open_details(&block);
            }
            if let Some((level, text)) = line.heading() {
                walk.heading(line.number, level, text);
            }
            if changes.last().is_some_and(|(_, scope)| *scope != walk.scope()) {
                changes.push((line.number, walk.scope()));
            }
        }
        Self(changes)
    }

    pub fn scope_of(&self, line: usize) -> MilestoneScope {
        let next_change = self.0.partition_point(|(start, _)| *start <= line);
        let (_, scope) = self.0[next_change.saturating_sub(1)];
        scope
    }
}

#[derive(Default)]
struct OpenScopes {
    /// The enclosing milestone headings and `<details>`, innermost last.
    open: Vec<(Opener, MilestoneScope)>,
    /// The last line of each enclosing `<details>`, with its place in `open`.
    details: Vec<(usize, usize)>,
    versions: HashMap<Version, MilestoneKey>,
}

#[derive(Clone, Copy)]
enum Opener {
    Heading(u8),
    Details,
}

impl OpenScopes {
    fn scope(&self) -> MilestoneScope {
        self.open.last().map(|(_, scope)| *scope).unwrap_or_default()
    }

    fn heading(&mut self, line: usize, level: u8, text: &str) {
        let is_entry = PhaseTitle::parse(text).is_some();
        while let Some((Opener::Heading(ended), scope)) = self
            .open
            .pop_if(|(opener, _)| matches!(opener, Opener::Heading(above) if *above >= level))
        {
            // A phase at its milestone's own level belongs to it, but is not below it.
            if is_entry && ended == level {
                let is_history = self.scope().is_history;
                self.open
                    .push((Opener::Heading(level), MilestoneScope { is_history, ..scope }));
                break;
            }
        }
        let names_milestone =
            Version::mentions(text).next().is_some() || words::says(text, &["milestone", "milestones"]);
        if level >= 2 && names_milestone && !is_entry {
            // A milestone is often folded away with the 🚧 still in its heading.
            let is_folded = self
                .details
                .last()
                .is_some_and(|(_, depth)| self.open[*depth].1.is_history);
            let mark = MilestoneStatus::from_line(text);
            let is_history = is_folded || mark.is_shipped() || (self.scope().is_history && !mark.is_open());
            self.enter(Opener::Heading(level), line, text, is_history, mark);
        }
    }

    fn open_details(&mut self, block: &DetailsBlock) {
        let Some(last_line) = block.last_line else { return };
        self.details.push((last_line, self.open.len()));
        let mark = MilestoneStatus::from_line(&block.summary);
        let is_past = !block.is_expanded || mark.is_shipped() || self.scope().is_history;
        self.enter(
            Opener::Details,
            block.first_line,
            &block.summary,
            is_past && !mark.is_open(),
            mark,
        );
        if let (Some((_, scope)), Some(range)) = (self.open.last_mut(), first_range(&block.summary))
            && mark.is_shipped()
        {
            scope.shipped_as = Some(range.into_inner());
        }
    }

    fn close_details_before(&mut self, line: usize) {
        while let Some((_, depth)) = self.details.pop_if(|(last_line, _)| *last_line < line) {
            self.open.truncate(depth);
        }
    }

    fn enter(&mut self, opener: Opener, line: usize, text: &str, is_history: bool, mark: MilestoneStatus) {
        let milestone = match Version::mentions(text).next() {
            Some((version, _)) => Some(*self.versions.entry(version).or_insert(MilestoneKey(line))),
            None if words::says(text, &["milestone"]) => Some(MilestoneKey(line)),
            None => self.scope().milestone,
        };
        let mut scope = self.scope();
        scope.milestone = milestone;
        let is_called_past = mark.is_shipped() || mark.is_blocked_or_dropped;
        let lies_in_past = scope.is_history && !scope.is_only_folded;
        scope.is_only_folded = is_history && !is_called_past && !lies_in_past;
        scope.is_history = is_history;
        self.open.push((opener, scope));
    }
}
