//! Tells whether a milestone has shipped where its heading or `<summary>` does not say.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::details::details_blocks;
use super::line::EntryLine;
use super::outline::MilestoneKey;
use crate::text::markdown::{Line, Markdown};
use crate::text::words;
use crate::workflows::planning::model::id::Version;
use crate::workflows::planning::model::milestone::{MilestoneLabel, MilestoneStatus};

/// Makes live each milestone that is only folded away in a `<details>`. Nothing calls it shipped, and either it is the
/// `current` one of STATE.md, or it has an open phase and comes after all that is live.
pub fn unfold_unshipped(
    markdown: &Markdown,
    entries: &mut [EntryLine],
    current: Option<Version>,
    is_archived: impl Fn(&Version) -> bool,
) {
    if !entries.iter().any(|entry| entry.scope.is_only_folded) {
        return;
    }
    let called_shipped = LazyCell::new(|| versions_called_shipped(markdown));
    let is_live = |entry: &&EntryLine| !entry.scope.is_history && !entry.is_row() && !entry.id.is_backlog();
    let last_live = entries.iter().filter(is_live).map(|entry| entry.id.clone()).max();
    let mut read_up_to = 0;
    let mut blocks = details_blocks(markdown).into_iter().peekable();
    while let Some(block) = blocks.next() {
        let Some(last_line) = block.last_line else { continue };
        let version = Version::mentions(&block.summary).next().map(|(version, _)| version);
        let only_wraps_others = version.is_none() && blocks.peek().is_some_and(|next| next.first_line < last_line);
        if block.first_line <= read_up_to || only_wraps_others {
            continue;
        }
        read_up_to = last_line;
        if let Some(version) = &version {
            let is_older = current.as_ref().is_some_and(|current| version < current);
            if is_older || called_shipped.contains(version) || is_archived(version) {
                continue;
            }
        }
        let start = entries.partition_point(|entry| entry.line < block.first_line);
        let end = entries.partition_point(|entry| entry.line <= last_line);
        let mut folded: Vec<&mut EntryLine> = entries[start..end].iter_mut().collect();
        folded.retain(|entry| entry.scope.is_only_folded);
        let is_current = version.is_some() && version == current;
        let is_open = |entry: &&mut EntryLine| entry.progress().is_some_and(|progress| !progress.is_finished());
        let comes_last = folded.iter().all(|entry| Some(&entry.id) > last_live.as_ref());
        if is_current || (comes_last && folded.iter().any(is_open)) {
            for entry in folded {
                entry.scope.is_history = false;
            }
        }
    }
}

fn versions_called_shipped(markdown: &Markdown) -> HashSet<Version> {
    let mut versions = HashSet::new();
    for line in markdown.prose() {
        if let Some(label) = MilestoneLabel::from_heading(line.text)
            && label.mark.is_shipped()
        {
            versions.extend(label.version);
        }
    }
    versions
}

/// Makes history of each milestone that a `Status:` line or the archive calls shipped, unless a phase of it is open.
///
/// `is_archived` tells whether the archive calls a version shipped. It is asked only where the roadmap does not tell.
pub fn mark_shipped(markdown: &Markdown, entries: &mut [EntryLine], is_archived: impl Fn(&Version) -> bool) {
    let mut has_open_phase: HashMap<MilestoneKey, bool> = HashMap::new();
    for entry in entries.iter().filter(|entry| !entry.scope.is_history) {
        if let Some(milestone) = entry.scope.milestone {
            let is_open = entry.progress().is_some_and(|progress| !progress.is_finished());
            *has_open_phase.entry(milestone).or_default() |= is_open;
        }
    }
    has_open_phase.retain(|_, is_open| !*is_open);
    if has_open_phase.is_empty() {
        return;
    }

    let lines: Vec<Line> = markdown.lines().collect();
    let declarations: HashSet<usize> = entries.iter().map(|entry| entry.line).collect();
    let mut shipped = HashSet::new();
    for milestone in has_open_phase.into_keys() {
        let Some((opener, below)) = lines[milestone.line() - 1..].split_first() else {
            continue;
        };
        let Some(version) = unmarked_version(opener) else {
            continue;
        };
        let is_introduction = |line: &&Line| line.heading().is_none() && !declarations.contains(&line.number);
        let introduction = below.iter().take_while(is_introduction);
        let mut statuses = introduction.filter_map(MilestoneStatus::from_status_line);
        let is_shipped = match statuses.find(|mark| mark.stage.is_some()) {
            Some(mark) => mark.is_shipped() && !mark.is_mixed,
            None => is_archived(&version),
        };
        if is_shipped {
            shipped.insert(milestone);
        }
    }
    for entry in entries {
        if let Some(milestone) = entry.scope.milestone {
            entry.scope.is_history |= shipped.contains(&milestone);
        }
    }
}

/// Returns the version of a milestone's heading that states no stage. `## Current Milestone:` has yet to be closed.
fn unmarked_version(opener: &Line) -> Option<Version> {
    let (_, text) = opener.heading()?;
    let label = MilestoneLabel::from_heading(text)?;
    if label.mark.stage.is_some() || words::says(text, &["current milestone"]) {
        return None;
    }
    label.version
}
